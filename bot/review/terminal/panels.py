"""What can be opened over a card, as lines: the help, the body's fixes and the pending edits."""

from collections.abc import Iterator

from bot.reports.wording import shown_title
from bot.review import wording
from bot.review.choices import Choices
from bot.review.terminal.desk import switch_rows
from bot.review.terminal.handing import Handing
from bot.review.terminal.lines import Line, labelled, paragraph, rule, styled, wrap
from bot.stackexchange.policy import DraftPolicy

_TERMINAL_KEYS = {
    "↓ ↑": "Scroll. Also j, k, Space and Page Up.",
    "q": "Quit. Everything is saved already.",
}
_NOTES = (
    "[-words-] leave and {+words+} join. A + marks a new block of code."
    ' "Accepted 3 of 4" counts cards with the same fault.'
    " Retitle never edits the site: you make each edit, under its rules."
    " Over SSH, copying needs a terminal with OSC 52 (in tmux: set -g set-clipboard on)."
)


def help_page(drafts: DraftPolicy, width: int) -> Iterator[Line]:
    for key, does in (wording.key_help(drafts) | _TERMINAL_KEYS).items():
        yield from labelled(key, does, width)
    yield []
    yield from paragraph(_NOTES, width)


def fix_rows(choices: Choices, cursor: int, width: int) -> list[list[Line]]:
    """The lines of each of `switch_rows`."""
    rows = []
    for index, (label, switches) in enumerate(switch_rows(choices)):
        box = "[x]" if any(switch.on for switch in switches) else "[ ]"
        mark = f"{'>' if index == cursor else ' '} {'' if label else '  '}{box} "
        line = [("bold", label)] if label else styled(switches[0].diff)
        if not label and switches[0].locked:
            line.append(("italic", " (typed over)"))
        rows.append(list(wrap([("bold", mark), *line], width, " " * len(mark))))
    return rows


def pending_page(handing: Handing, width: int) -> Iterator[Line]:
    pending, place, handover = handing.pending, handing.place, handing.handover
    yield from paragraph(handing.record, width)
    if not pending:
        yield from paragraph("None of your accepted edits is waiting to be made.", width)
        return
    yield rule(width, f"Not yet live: {place + 1} of {len(pending)}")
    yield from labelled("Now", shown_title(pending[place].title), width)
    if handover:
        yield from labelled("Status", handover.status, width) if handover.status else ()
        yield from labelled("Link", handover.link or wording.NO_SITE, width)
        for label, text in wording.handover_parts(handover):
            yield from labelled(label, text, width)
    if others := pending[place + 1 :] + pending[:place]:
        yield rule(width, "Next")
    for entry in others:
        status = handing.statuses[entry.id]
        label = f"{status}: " if status else ""
        yield from wrap([("", f"· {label}{shown_title(entry.title)}")], width, "  ")
