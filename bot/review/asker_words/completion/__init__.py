"""Completes the words and phrases of a title from the asker's own text."""

from bot.review.asker_words.completion.completer import Completer, Completion

__all__ = ["Completer", "Completion"]
