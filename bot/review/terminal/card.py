"""The parts of a card, as lines."""

from collections.abc import Iterator

from bot.reports.links import question_link
from bot.reports.wording import author, readers, shown_title
from bot.review import wording
from bot.review.card import Card
from bot.review.diff import Mark, Run, word_diff
from bot.review.terminal.choices import Choices
from bot.review.terminal.lines import Line, labelled, paragraph, rule, styled, wrap
from bot.stackexchange.policy import DraftPolicy
from model.text.visible import one_line
from storage.log import Entry

PASSAGE_LINES = 2


def _marked(runs: list[Run], mark: Mark) -> Line:
    line: Line = []
    for run in runs:
        line += styled([(mark if run.changed else Mark.KEPT, run.text), (Mark.KEPT, " ")])
    return line[:-1]


def titles(entry: Entry, draft: str, width: int) -> list[Line]:
    """The asker's title, and how the draft changes it if there is one."""
    old = shown_title(entry.title)
    if not draft:
        return labelled("Now", old, width)
    was, now = word_diff(old, draft)
    before, after = _marked(was, Mark.REMOVED), _marked(now, Mark.ADDED)
    return labelled("Now", before, width) + labelled("Draft", after, width)


def alternatives(choices: Choices, width: int, brief: bool) -> Iterator[Line]:
    card, drafts = choices.card, choices.card.entry.titles
    if not drafts and card.drafts is not DraftPolicy.HIDDEN:
        yield from labelled(
            "Draft", [("italic", "none yet" if card.entry.awaits else "none")], width
        )
    if brief and len(drafts) > 1:
        yield from labelled(
            "", f"{choices.number + 1} of {len(drafts)}; 1-{len(drafts)} pick", width
        )
        return
    for number, title in enumerate(drafts):
        if number != choices.number:
            yield from labelled(f"  or {number + 1}", title, width)


def extras(choices: Choices, width: int) -> list[Line]:
    """What the edit will change besides the title."""
    parts, total, on = [], len(choices.card.fixes), len(choices.fixes_on)
    if total:
        some = "" if on == total else f"{on} of "
        parts.append(f"{some}{wording.counted(total, 'body fix', 'body fixes')} (f)")
    if tag := one_line(choices.card.entry.missing_tag):
        parts.append(f"{'add' if choices.add_tag else 'do not add'} the tag [{tag}] (t)")
    return labelled("Also", " · ".join(parts), width) if parts else []


def passage(entry: Entry, width: int) -> list[Line]:
    quoted = labelled("From", [("italic", f"“{one_line(entry.passage)}”")], width - len("…"))
    if quoted[PASSAGE_LINES:]:
        quoted[PASSAGE_LINES - 1].append(("italic", "…"))
    return quoted[:PASSAGE_LINES] if entry.passage else []


def _tags(entry: Entry) -> str:
    return one_line(" ".join(f"[{tag}]" for tag in entry.tags)) or "no tags"


def in_brief(entry: Entry) -> str:
    return " · ".join(filter(None, [readers(entry), _tags(entry)]))


def about(card: Card, now: float, width: int) -> list[Line]:
    entry = card.entry
    parts = [_tags(entry), *wording.facts(entry, now), f"by {author(entry)}", question_link(entry)]
    return paragraph(" · ".join(parts), width)


def related(entry: Entry, width: int) -> Iterator[Line]:
    if entry.related:
        yield rule(width, "Related")
    for other in entry.related:
        yield from wrap([("", one_line(f"· {other.title} {other.link}"))], width, "  ")
