"""How many words two titles share."""

import re


def tokens(title: str) -> list[str]:
    return re.findall(r"[a-z0-9_]+[#+]*", title.lower())


def jaccard(first: str, second: str) -> float:
    """The share of the two titles' words that are in both, from 0 to 1."""
    a, b = set(tokens(first)), set(tokens(second))
    return len(a & b) / len(a | b) if a or b else 1.0


def is_rewrite(title: str, reference: str) -> bool:
    return jaccard(title, reference) < 0.5


def is_close(title: str, other: str) -> bool:
    """Whether one title is the other, lightly edited."""
    return jaccard(title, other) >= 0.6
