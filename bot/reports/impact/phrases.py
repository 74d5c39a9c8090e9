"""The comparison in words and numbers, for every layout."""

from collections.abc import Iterable
from datetime import date

from bot.reports.impact.comparing import MIN_PAIRS, Comparison, Estimate, Impact
from storage.suggested_edits import Fate

CAVEAT = (
    "Reviewers choose what they edit, and may choose questions that would have done better anyway. "
    "So this is no proof that the edits caused a difference."
)
METHOD = (
    "Each edited question is paired with a reported one that was left alone: of the same site, and "
    "of the same age or, if old, as much viewed. A deleted question has gained nothing, and counts "
    "as closed. Closed and deleted differ by percentage points."
)
KINDS = {"new": "New questions", "old": "Old questions"}
MEASURES = {
    "answers": "Answers",
    "score": "Score",
    "views": "Views",
    "closed": "Closed",
    "deleted": "Deleted",
}
_SHARES = ("closed", "deleted")
_FATES = {
    Fate.LIVE: "live",
    Fate.PENDING: "pending",
    Fate.REJECTED: "rejected on the site",
    Fate.ROLLED_BACK: "rolled back",
    Fate.GONE: "deleted, closed or retitled by others",
    Fate.UNSEEN: "not seen on the site",
}
_LEFT_OUT = {
    "too_recent": "too recent",
    "not_live": "not live by then",
    "no_partner": "without a like question",
    "partner_edited": "whose partner was edited too",
    "not_on_time": "with a late or missed check",
    "no_start": "not checked at the verdict",
}


def span(days: int) -> str:
    return "1 day" if days == 1 else f"{days} days"


def pairs(one: Comparison) -> str:
    return f"{one.n:,} pair{'' if one.n == 1 else 's'}"


def too_few(one: Comparison) -> str:
    return f"too few edits to compare: {one.n} of the {MIN_PAIRS} pairs needed"


def _decimals(size: float) -> int:
    return 2 if size < 1 else 1 if size < 10 else 0


def change(measure: str, value: float) -> str:
    return f"{value:.1%}" if measure in _SHARES else f"{value:+z,.{_decimals(abs(value) / 10)}f}"


def difference(measure: str, estimate: Estimate) -> str:
    """With its interval, as in `+0.12 ±0.05`."""
    unit = 100 if measure in _SHARES else 1
    middle, margin = unit * estimate.difference, unit * estimate.margin
    decimals = _decimals(max(margin, abs(middle) / 10, unit / 100))
    return f"{middle:+z,.{decimals}f} ±{margin:,.{decimals}f}"


def reach(measure: str, shown: Iterable[Comparison]) -> float:
    """How far from zero a plot of these must go."""
    bounds = (bound for one in shown if one.measures for bound in one.measures[measure].interval)
    return max(map(abs, bounds), default=1)


def label(one: Comparison) -> str:
    if one.week:
        monday = date.fromisoformat(one.week)
        return f"{monday.day} {monday:%b %Y}"
    return one.site or f"After {span(one.days)}"


def edits(impact: Impact) -> str:
    if not (total := sum(impact.edits.values())):
        return "No edit has been accepted yet, so there are too few edits to compare."
    fates = (f"{count:,} {_FATES[fate]}" for fate, count in impact.edits.items() if count)
    return f"Accepted edits: {total:,}. Of these, {'; '.join(fates)}."


def left_out(one: Comparison) -> str:
    whys = [
        f"{one.left_out[why]:,} {text}" for why, text in _LEFT_OUT.items() if why in one.left_out
    ]
    return f"Left out after {span(one.days)}: {', '.join(whys)}." if whys else ""


def digest_line(one: Comparison) -> str:
    """It fits 80 columns."""
    if not one.measures:
        return f"Impact: {too_few(one)}"
    answers = difference("answers", one.measures["answers"])
    edited = "edited" if one.kind == "new" else "old edited"
    return (
        f"Impact, {span(one.days)}: {edited} {answers} answers vs left alone, n={one.n}; no proof"
    )
