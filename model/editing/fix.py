"""A fix is a replacement at a known place in the asker's Markdown."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """What a fix does. Reviewers switch each kind as a group."""

    BLOCK = "block"
    INLINE = "inline"
    TAG = "tag"
    SPELLING = "spelling"
    CAPITALS = "capitals"
    APOSTROPHE = "apostrophe"
    SPACING = "spacing"
    NOISE = "noise"

    @property
    def label(self) -> str:
        """The name of the kind's switch."""
        return _WORDS[self][0]

    @property
    def summary(self) -> str:
        """What an edit summary says of it."""
        return _WORDS[self][1]


_WORDS = {
    Kind.BLOCK: ("Code blocks", "formatted code"),
    Kind.INLINE: ("Inline code", "formatted code"),
    Kind.TAG: ("Hidden tags", "made hidden tags visible"),
    Kind.SPELLING: ("Spelling", "fixed spelling"),
    Kind.CAPITALS: ("Capitals", "fixed capitals"),
    Kind.APOSTROPHE: ("Apostrophes", "fixed punctuation"),
    Kind.SPACING: ("Spacing", "fixed punctuation"),
    Kind.NOISE: ("Noise", "removed noise"),
}


@dataclass(frozen=True)
class Fix:
    """`markdown[start:end]`, which is `old`, becomes `new`. `on` is false for an unsure fix."""

    id: int
    kind: Kind
    start: int
    end: int
    old: str
    new: str
    on: bool


@dataclass(frozen=True)
class Tidied:
    """Fixes in reading order, of which none overlap and any may be left out; and what remains."""

    fixes: list[Fix]
    todo: list[str]


class Change(NamedTuple):
    """A fix as its finder proposes it, before overlaps are settled."""

    start: int
    end: int
    new: str
    kind: Kind
    on: bool = True


def apply_fixes(markdown: str, fixes: Iterable[Fix]) -> str:
    """The text with all of these fixes, whether or not they start switched on."""
    parts, done = [], 0
    for fix in sorted(fixes, key=lambda fix: fix.start):
        if fix.start < done or markdown[fix.start : fix.end] != fix.old:
            raise ValueError(f"fix {fix.id} was not made for this text")
        parts += [markdown[done : fix.start], fix.new]
        done = fix.end
    return "".join(parts) + markdown[done:]


def summary_of(fixes: Iterable[Fix]) -> str:
    """An edit summary's words for these fixes, such as "formatted code; fixed spelling"."""
    kinds = {fix.kind for fix in fixes}
    return "; ".join(dict.fromkeys(kind.summary for kind in Kind if kind in kinds))
