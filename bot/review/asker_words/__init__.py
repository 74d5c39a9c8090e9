"""The asker's own words, from which a reviewer writes a title. None of it is generated text."""

from bot.review.asker_words.starts import StartingPoint, starting_points

__all__ = ["StartingPoint", "starting_points"]
