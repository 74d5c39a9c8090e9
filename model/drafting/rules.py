"""The site's rules for any title, and how a new title compares with the old one."""

import re
from collections.abc import Iterable

from model.text.visible import visible
from model.text.words import FUNCTION_WORDS, NEGATIONS, is_word, split

MIN_LENGTH, MAX_LENGTH = 15, 150
REFUSED_WORDS = ("problem", "help", "question", "please", "urgent", "solved")

# What a site adds to the title of a question that is closed or moved.
STATUSES = "closed|duplicate|on hold|migrated"
STATUS_SUFFIX = re.compile(rf" ?\[(?:{STATUSES})\]\s*$", re.IGNORECASE)
_TAG_IN_BRACKETS = re.compile(r"\s*\[[^\]]+\] ")

_NEGATIVE = frozenset(
    """fail fails failing failed error errors exception instead only ignored ignore ignores
    missing empty null undefined wrong incorrect invalid stop stops prevent avoid
    exclude except nothing none stuck disappear disappears blank unavailable still stays
    crash crashes""".split()
)
_INABILITY = re.compile(
    r"\b(?:can ?'?t|can ?not|unable|not able|could ?n'?o?t|(?:not|n'?t) (?:work|know|understand))"
)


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


def drops_negation(old: str, new: str) -> bool:
    """True if something that the old title denies is affirmed in the new one."""
    was, now = split(old.lower()), split(new.lower())
    still_denied = NEGATIONS.intersection(now) or _NEGATIVE.intersection(now).difference(was)
    if still_denied or (now[:1] == ["how"] and _INABILITY.search(old.lower())):
        return False
    stems = {word[:4] for word in now}
    for i, word in enumerate(was):
        if word in NEGATIONS:
            denied = [w for w in was[i + 1 :] if w not in FUNCTION_WORDS and is_word(w)]
            if denied and denied[0][:4] in stems:
                return True
    return False


def is_cosmetic(old: str, new: str) -> bool:
    """True if the titles differ in case, spacing or punctuation alone."""
    return len({re.sub(r"[^\w#+]", "", title.lower()) for title in (old, new)}) == 1
