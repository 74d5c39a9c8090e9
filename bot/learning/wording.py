"""What `bot learn` says."""

from dataclasses import asdict
from typing import Any

from bot.learning.applying import Change
from bot.learning.fitting import FEWEST_VERDICTS, Check, Fit, Pattern
from bot.reports.wording import fault_text
from model.text.visible import one_line


def _group(signal: str) -> str:
    kind, _, detail = signal.partition(":")
    if kind == "fault":
        return f"cards where {fault_text([detail]).lower()}"
    groups = {
        "tag": f"cards tagged {detail}",
        "site": f"cards from {detail}",
        "tier": "cards of the second tier",
        "warned": "cards with a close warning",
    }
    return one_line(groups[kind])


def _pattern(pattern: Pattern) -> str:
    where = "Higher" if pattern.favoured else "Lower"
    return f"  {where}: {_group(pattern.signal)} ({pattern.accepted:,} of {pattern.of:,} accepted)"


def _checked(check: Check) -> list[str]:
    return [
        "Tried on verdicts that it had not seen:",
        f"  Below the line: {check.rejected_below_line:,} of {check.rejected:,} rejected cards, "
        f"and {check.accepted_below_line:,} of {check.accepted:,} accepted ones.",
        f"  Rejected among the first {check.first_half:,} cards: {check.rejected_in_first_half:,}, "
        f"against {check.rejected_in_first_half_before:,} in the models' order.",
    ]


def headline(change: Change) -> str:
    found = change.fit
    if found and found.ranking:
        return f"The queue now follows your team's last {found.verdicts:,} verdicts."
    after = "The models' own order is back" if change.was_in_effect else "Nothing changed"
    if found is None:
        return f"{after}. Daily learning starts afresh."
    if found.check is None:
        return f"{after}: learning needs {FEWEST_VERDICTS} verdicts, and has {found.verdicts}."
    return f"{after}: {found.verdicts:,} verdicts show no clear gain."


def moves(change: Change) -> str:
    down, up = change.moved_down, change.moved_up
    return f"Waiting cards moved: {down:,} to the second tier, {up:,} to the queue."


def lines(change: Change) -> list[str]:
    said, found = [headline(change)], change.fit
    if found and found.ranking and found.check:
        said += map(_pattern, found.patterns)
        said += [*_checked(found.check), moves(change)]
        said += ["`bot list --unsure` shows the second tier; `bot learn --reset` undoes this."]
    elif change.moved_down or change.moved_up:
        said.append(moves(change))
    return said


def as_json(change: Change) -> dict[str, Any]:
    found = change.fit or Fit(0)
    return {
        "in_effect": change.in_effect,
        "summary": headline(change),
        "verdicts": found.verdicts,
        "patterns": list(map(asdict, found.patterns)),
        "check": asdict(found.check) if found.check else None,
        "moved_down": change.moved_down,
        "moved_up": change.moved_up,
    }
