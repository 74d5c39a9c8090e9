"""One change to a post's prose: as a rule finds it, and as a reviewer is offered it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    GREETING = "greeting"
    THANKS = "thanks"
    PLEA = "plea"
    BACKGROUND = "background"
    SIGNATURE = "signature"
    CAPITALS = "capitals"
    NAME = "name"
    SPELLING = "spelling"
    APOSTROPHE = "apostrophe"
    PUNCTUATION = "punctuation"


class Change(NamedTuple):
    """Put `new` in place of `text[start:end]`."""

    start: int
    end: int
    new: str
    kind: Kind


@dataclass(frozen=True)
class Fix:
    """Put `new` in place of `old` where it stands between `before` and `after`.

    The context is the post's own text as it is displayed, so the place can be found in the
    Markdown too. It is empty only at the start or the end of a line. No two fixes overlap.
    """

    id: int
    kind: Kind
    old: str
    new: str
    before: str
    after: str
