"""The edit summary, which tells the site's reviewers what was done."""

from collections.abc import Iterable, Sequence
from enum import Enum

from bot.review.editing.fix import Fix, Kind

MAX_TAG = 35  # the sites' limit; with it, no summary reaches theirs of 300 characters


class TitleOrigin(Enum):
    """Who wrote the new title, and how the summary says so."""

    OWN = "Clearer title"
    DRAFT_CHECKED = "Clearer title (machine-drafted, checked by me)"
    DRAFT_EDITED = "Clearer title (machine-drafted, edited by me)"


_REMOVED = {
    Kind.GREETING: "a greeting",
    Kind.THANKS: "thanks",
    Kind.PLEA: "a plea for help",
    Kind.BACKGROUND: "personal remarks",
    Kind.SIGNATURE: "a signature",
}
_FIXED = {
    Kind.CAPITALS: "capitalization",
    Kind.NAME: "product names",
    Kind.SPELLING: "spelling",
    Kind.APOSTROPHE: "apostrophes",
    Kind.PUNCTUATION: "punctuation",
}


def _listed(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def edit_summary(title: TitleOrigin, fixes: Iterable[Fix] = (), tag: str = "") -> str:
    """Say what became of the title, which kinds of `fixes` are on, and which `tag` was added."""
    kinds = {fix.kind for fix in fixes}
    parts = [title.value]
    for verb, wording in (("removed", _REMOVED), ("fixed", _FIXED)):
        if names := [name for kind, name in wording.items() if kind in kinds]:
            parts.append(f"{verb} {_listed(names)}")
    if tag:
        parts.append(f"added the {tag[:MAX_TAG]} tag")
    return "; ".join(parts)
