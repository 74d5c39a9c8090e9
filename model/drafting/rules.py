"""The site's rules for any title, and how a new title compares with the old one."""

import re
from collections.abc import Iterable

from model.text.visible import visible
from model.text.words import split

MIN_LENGTH, MAX_LENGTH = 15, 150
REFUSED_WORDS = ("problem", "help", "question", "please", "urgent", "solved")

# What a site adds to the title of a question that is closed or moved.
STATUSES = "closed|duplicate|on hold|migrated"
STATUS_SUFFIX = re.compile(rf" ?\[(?:{STATUSES})\]\s*$", re.IGNORECASE)
_TAG_IN_BRACKETS = re.compile(r"\s*\[[^\]]+\] ")


def broken_rule(title: str) -> str | None:
    """Why the site would refuse this title, if it would."""
    if visible(title) != title.translate(str.maketrans("’‘“”", "''\"\"")) or "\n" in title:
        return "it has invisible or control characters"
    if len(title.strip()) < MIN_LENGTH:
        return f"it is shorter than {MIN_LENGTH} characters"
    if len(title.encode("utf-16-le")) // 2 > MAX_LENGTH:
        return f"it is longer than {MAX_LENGTH} characters"
    if STATUS_SUFFIX.search(title):
        return "it ends in a status mark, which the site adds by itself"
    if _TAG_IN_BRACKETS.match(title):
        return "it starts with a tag in brackets"
    return None


def without_status(title: str) -> str:
    return STATUS_SUFFIX.sub("", title)


def refused_word(title: str, refused: Iterable[str]) -> str | None:
    words = split(title.lower())
    return next((word for word in refused if word.lower() in words), None)


def is_cosmetic(old: str, new: str) -> bool:
    """True if the titles differ in case, spacing or punctuation alone."""
    return len({re.sub(r"[^\w#+]", "", title.lower()) for title in (old, new)}) == 1
