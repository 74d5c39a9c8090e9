"""What can be opened over a card, as lines: the help, the body's fixes and the pending edits."""

from collections.abc import Iterator

from bot.reports.wording import shown_title
from bot.review import wording
from bot.review.diff import fix_diff
from bot.review.terminal.choices import Choices
from bot.review.terminal.handing import Handing
from bot.review.terminal.lines import Line, labelled, paragraph, rule, styled, wrap
from bot.stackexchange.policy import DraftPolicy

_TERMINAL_KEYS = {
    "↓ ↑": "Scroll. Also j, k, Space and Page Up.",
    "q": "Quit. Everything is saved already.",
}
_NOTES = (
    '[-words-] leave and {+words+} join. "Accepted 3 of 4" counts cards with the same fault.'
    " Retitle never edits the site: you make each edit, under its rules."
    " Over SSH, copying needs a terminal with OSC 52 (in tmux: set -g set-clipboard on)."
)


def help_page(drafts: DraftPolicy, width: int) -> Iterator[Line]:
    for key, does in (wording.key_help(drafts) | _TERMINAL_KEYS).items():
        yield from labelled(key, does, width)
    yield []
    yield from paragraph(_NOTES, width)


def fix_rows(choices: Choices, cursor: int, width: int) -> list[list[Line]]:
    """The lines of each fix."""
    rows = []
    for index, fix in enumerate(choices.card.fixes):
        mark = f"{'>' if index == cursor else ' '} [{'x' if choices.is_on(fix) else ' '}] "
        rows.append(list(wrap([("bold", mark), *styled(fix_diff(fix))], width, " " * len(mark))))
    return rows


def pending_page(handing: Handing, width: int) -> Iterator[Line]:
    pending, place, handover = handing.pending, handing.place, handing.handover
    if not pending:
        yield from paragraph("None of your accepted edits is waiting to be made.", width)
        return
    yield rule(width, f"Not yet live: {place + 1} of {len(pending)}")
    yield from labelled("Now", shown_title(pending[place].title), width)
    if handover:
        yield from labelled("Link", handover.link or wording.NO_SITE, width)
        for label, text in wording.handover_parts(handover):
            yield from labelled(label, text, width)
    if others := pending[place + 1 :] + pending[:place]:
        yield rule(width, "Next")
    for entry in others:
        yield from wrap([("", f"· {shown_title(entry.title)}")], width, "  ")
