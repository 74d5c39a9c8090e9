"""The digest on one screen of a terminal."""

from collections.abc import Iterable
from textwrap import wrap

from bot.reports.digest import phrases
from bot.reports.digest.gathering import BESIDE, Digest, Miss
from bot.reports.digest.phrases import PERIODS, counts, share
from bot.reports.links import question_link
from bot.reports.wording import POLICY, shown_title
from model.text.visible import one_line
from storage.log import Entry

ROWS = 23  # the last row of 24 is the prompt's
INDENT = "  "


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _as_many_as_fit(label: str, parts: Iterable[str], width: int) -> list[str]:
    """One row, or none. A rate is never cut off from its n."""
    row = ""
    for part in parts:
        if len(longer := f"{row}; {part}" if row else f"{label} {part}") <= width:
            row = longer
    return [row] if row else []


def _health(digest: Digest, width: int) -> list[str]:
    """Problems and warnings come first, so that only good news is left out."""
    urgent = [*digest.problems, *(text for name, text in digest.health if name == "Warning")]
    others = sorted(digest.health, key=lambda line: line[0] != "Held back")
    facts = [f"{name}: {text}" for name, text in others if name != "Warning"]
    texts = [*(text[0].upper() + text[1:] for text in urgent), *facts]
    return wrap(one_line(" · ".join(texts)), width, max_lines=3, placeholder=" …")


def _figures(digest: Digest, width: int) -> list[str]:
    rows = [f"{PERIODS[days]}: {counts(funnel)}" for days, funnel in digest.funnel.items()]
    rows.append(f"Verdicts in 7 days: {counts(digest.verdicts['7'])}")
    if digest.verdicts["7"].rejected:
        rows.append(phrases.rejections(digest))
    rows += phrases.impact(digest)
    for by, periods in digest.acceptance.items():
        label, used = "Drafts used, 30 days:", periods["30"]
        rates = [f"{phrases.group_name(digest, by, key)} {share(used[key])}" for key in used]
        if BESIDE in used:  # half of a comparison is of no use, and a server's model has a name
            rows.append(f"{label} {'; '.join(rates)}")
        else:
            rows += _as_many_as_fit(label, map(str.lower, rates), width)
    return [line for row in rows for line in wrap(row, width, subsequent_indent=INDENT)]


def _item(entry: Entry, width: int) -> list[str]:
    return [
        _cut(f"{INDENT}{question_link(entry)}  {shown_title(entry.title)}", width),
        _cut(f"{INDENT}  → {one_line(phrases.remedy(entry))}", width),
    ]


def _miss(miss: Miss, width: int) -> str:
    return _cut(f"Worst miss: {question_link(miss.entry)}  {miss.why}", width)


def one_screen(digest: Digest, width: int) -> str:
    """The figures, then as many of the best items and the worst misses as there is room for."""
    top = [phrases.subject(digest), *_health(digest, width)]
    figures = _figures(digest, width)
    bottom = wrap(POLICY, width) if any(entry.titles for entry in digest.best) else []
    room = ROWS - len(top) - len(figures) - len(bottom)
    shown = digest.best[: max(room - 1, 0) // 2]
    best = [row for entry in shown for row in _item(entry, width)]
    best = ["Best open items", *best] if best else []
    misses = [_miss(miss, width) for miss in digest.misses[: max(room - len(best), 0)]]
    return "\n".join([*top, *best, *figures, *misses, *bottom])
