"""The comparison as text, 80 columns wide."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from textwrap import wrap

from bot.reports.impact import phrases
from bot.reports.impact.comparing import Comparison, Estimate, Impact
from model.text.visible import one_line

WIDTH = 80
HALF_PLOT = 10  # columns on each side of zero
WEEKS = 12


def _plot(estimate: Estimate, reach: float) -> str:
    low, middle, high = (
        HALF_PLOT + round(HALF_PLOT * value / reach)
        for value in (estimate.interval[0], estimate.difference, estimate.interval[1])
    )
    cells = ["─" if low <= place <= high else " " for place in range(2 * HALF_PLOT + 1)]
    cells[HALF_PLOT] = "┼" if low <= HALF_PLOT <= high else "│"
    cells[middle] = "●"
    return "".join(cells)


def _overall(kind: str, spans: Sequence[Comparison]) -> Iterator[str]:
    if any(one.measures for one in spans):
        heads = f"{'Edited':>7}{'Left alone':>11}{'Difference':>16}"
        yield f"{phrases.KINDS[kind]:<24}{heads} {'0':^{2 * HALF_PLOT + 1}}"
    else:
        yield phrases.KINDS[kind]
    for one in spans:
        if not one.measures:
            yield f"{phrases.label(one)}, {phrases.too_few(one)}"
            continue
        yield f"{phrases.label(one)}, {phrases.pairs(one)}"
        for name, estimate in one.measures.items():
            yield (
                f"  {phrases.MEASURES[name]:<17}{phrases.change(name, estimate.edited):>12}"
                f"{phrases.change(name, estimate.left_alone):>11}"
                f"{phrases.difference(name, estimate):>16} "
                f"{_plot(estimate, phrases.reach(name, spans))}"
            )
    for one in spans:
        yield from wrap(phrases.left_out(one), WIDTH, subsequent_indent="  ")


def _differences(tables: Mapping[str, Sequence[Comparison]]) -> Iterator[str]:
    """The figures get the room that they need. A label that then has none gets its own line."""
    rows = []
    for heading, comparisons in tables.items():
        rows.append([heading, "Pairs", *phrases.MEASURES.values()])
        for one in comparisons:
            cells = [phrases.difference(*measure) for measure in one.measures.items()]
            rows.append([one_line(phrases.label(one)), f"{one.n:,}", *(cells or ["too few"])])
    _, *widths = (max(map(len, column)) + 1 for column in zip_longest(*rows, fillvalue=""))
    room = WIDTH - sum(widths)
    for label, *cells in rows:
        if len(label) > room:
            yield label
            label = ""
        yield label.ljust(room) + "".join(map(str.rjust, cells, widths))


def _lines(impact: Impact, days: int) -> Iterator[str]:
    yield from wrap(phrases.edits(impact), WIDTH)
    for kind in impact.kinds:
        yield ""
        yield from _overall(kind, impact.spans(kind))
        if not any(one.measures and one.days == days for one in impact.spans(kind)):
            continue
        sites, weeks = (
            [one for one in rows if (one.kind, one.days) == (kind, days)]
            for rows in (impact.by_site, impact.by_week)
        )
        yield ""
        yield f"{phrases.KINDS[kind]}: the differences after {phrases.span(days)}"
        yield from _differences({"Site": sites, "Week of": weeks[:WEEKS]})
        if len(weeks) > WEEKS:
            yield f"These are the last {WEEKS} of {len(weeks)} weeks; --json and the page have all."
    yield ""
    if any(one.measures for one in impact.overall):
        yield from wrap(f"{phrases.METHOD} ± gives the 95% interval.", WIDTH)
    yield from wrap(phrases.CAVEAT, WIDTH)


def as_text(impact: Impact, days: int) -> str:
    """`days` is the span of the tables by site and by week."""
    return "\n".join(line.rstrip() for line in _lines(impact, days))
