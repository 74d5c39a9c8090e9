"""Edited questions beside their partners: mean changes, and intervals for the differences."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sqlite_utils import Database

from storage import readings, suggested_edits
from storage.readings import MEASURES, SPANS, Sums
from storage.suggested_edits import Fate

MIN_PAIRS = 20
KINDS = ("new", "old")  # polled; swept or added


@dataclass(frozen=True)
class Estimate:
    """Mean changes. For `closed` and `deleted` they are shares, from 0 to 1."""

    edited: float
    left_alone: float
    difference: float
    interval: tuple[float, float]  # 95%, of the difference

    @property
    def margin(self) -> float:
        return self.interval[1] - self.difference


@dataclass(frozen=True)
class Comparison:
    kind: str
    days: int
    site: str | None = None  # None stands for all
    week: str | None = None  # its Monday
    n: int = 0  # pairs
    measures: dict[str, Estimate] = field(default_factory=dict)  # empty with too few pairs
    left_out: dict[str, int] = field(default_factory=dict)  # accepted edits, by why


@dataclass(frozen=True)
class Impact:
    edits: dict[Fate, int]
    overall: list[Comparison]
    by_site: list[Comparison]
    by_week: list[Comparison]  # the newest first

    def spans(self, kind: str) -> list[Comparison]:
        return [one for one in self.overall if one.kind == kind]

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in KINDS if self.spans(kind)]

    @property
    def usual_days(self) -> int:
        """A week, unless only the first day has enough pairs."""
        return headline(self.overall).days


def _estimate(n: int, edited: float, left_alone: float, squares: float) -> Estimate:
    """A paired t interval. One is added to the sum of squares, as Agresti and Min do for shares:
    otherwise a rare event that no pair had would get an interval of no width."""
    difference = (edited - left_alone) / n
    variance = (max(squares - n * difference**2, 0) + 1) / (n - 1)
    student = 1.96 + 2.5 / (n - 1)  # within 0.01 of the exact quantile, from 20 pairs on
    margin = student * math.sqrt(variance / n)
    return Estimate(
        edited / n, left_alone / n, difference, (difference - margin, difference + margin)
    )


def _compare(
    parts: Sequence[Sums], kind: str, days: int, site: str | None, week: str | None
) -> Comparison:
    counts: Counter[str] = Counter()
    for part in parts:
        counts[part.status] += part.pairs
    n, measures = counts.pop("compared", 0), {}
    if n >= MIN_PAIRS:
        for place, name in enumerate(MEASURES):
            totals = (part.measures[place] for part in parts if part.status == "compared")
            measures[name] = _estimate(n, *map(sum, zip(*totals, strict=True)))
    return Comparison(kind, days, site, week, n, measures, dict(counts))


def comparisons(db: Database, now: float, spans: Iterable[int]) -> list[Comparison]:
    """For each kind and span: of all edits, of each site's and of each week's."""
    groups: dict[tuple[str, int, str | None, str | None], list[Sums]] = defaultdict(list)
    for days in spans:
        for part in readings.sums(db, days, now):
            for site, week in ((None, None), (part.site, None), (None, part.week)):
                groups[KINDS[part.old], days, site, week].append(part)
    return [_compare(parts, *key) for key, parts in groups.items()]


def headline(found: Sequence[Comparison]) -> Comparison:
    """The one to give if there is room for one: after a week if it can be, else after a day."""
    overall = [one for one in found if one.days <= 7 and not (one.site or one.week)]
    enough = [one for one in overall if one.measures]
    if enough:
        return max(enough, key=lambda one: (one.days, one.n))
    return max(overall, key=lambda one: one.n, default=Comparison(KINDS[0], 1))


def gather_headline(db: Database, now: float) -> Comparison:
    week = headline(comparisons(db, now, [7]))
    return week if week.measures else headline(comparisons(db, now, [1]))


def gather(db: Database, now: float) -> Impact:
    found = comparisons(db, now, SPANS)
    return Impact(
        suggested_edits.fates(db),
        overall=[one for one in found if not (one.site or one.week)],
        by_site=sorted((one for one in found if one.site), key=lambda one: one.site or ""),
        by_week=sorted((o for o in found if o.week), key=lambda one: one.week or "", reverse=True),
    )
