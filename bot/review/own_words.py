"""A title in the reviewer's own words: help in typing it, and telling it from a copied draft."""

from functools import lru_cache
from typing import TYPE_CHECKING

from bot.review.card import Card
from model.drafting.rules import MAX_LENGTH, is_cosmetic
from model.editing import mend_title
from model.questions.question import MAX_BODY
from model.text.extract import extract
from model.text.overlap import is_close, jaccard, tokens

if TYPE_CHECKING:
    from bot.review.asker_words.completion import Completer

_mended = lru_cache(maxsize=256)(mend_title)


def respelt(card: Card, title: str) -> str:
    """The title with its spelling mended. It is never reworded."""
    return _mended(title, tuple(card.entry.tags), card.markdown or "")


def spelling_offer(card: Card, typed: str) -> str:
    """The title that is being typed, mended; empty if there is nothing to mend."""
    title = " ".join(typed.split())
    mended = respelt(card, title) if len(title) <= MAX_LENGTH else title
    return "" if mended == title else mended + " " * typed.endswith(" ")


@lru_cache(maxsize=16)
def _completer(title: str, tags: tuple[str, ...], body: str) -> "Completer":
    from bot.review.asker_words.completion import (
        Completer,  # slow to import, so no card waits for it
    )

    return Completer(title, tags, body)


def completions(card: Card, typed: str) -> list[tuple[str, str]]:
    """Up to three ways to go on: what to show, and the whole title once it is taken."""
    completer = _completer(card.entry.title, tuple(card.entry.tags), card.body[:MAX_BODY])
    return [(offer.label, offer.text) for offer in completer.complete(typed)]


def _has_another_source(card: Card, title: str, likeness: float) -> bool:
    """Whether the title quotes, or is at least that like, something that the asker wrote, or that
    the reviewer did before they were shown a draft."""
    content = extract(card.body[:MAX_BODY])
    theirs = [card.entry.title, *content.sentences, *content.errors, *card.unprompted]
    theirs += [point.text for point in card.starting_points]
    words = f" {' '.join(tokens(title))} "
    return any(
        words in f" {' '.join(tokens(text))} " or jaccard(title, text) >= likeness
        for text in theirs
        if tokens(text)
    )


def is_near_copy(card: Card, title: str, drafts: tuple[str, ...]) -> bool:
    """Whether the title is one of the drafts, lightly edited, and not a person's own words."""
    likenesses = [
        1.0 if is_cosmetic(title, draft) else jaccard(title, draft)
        for draft in drafts
        if is_cosmetic(title, draft) or (tokens(title) and is_close(title, draft))
    ]
    return bool(likenesses) and not _has_another_source(card, title, max(likenesses))
