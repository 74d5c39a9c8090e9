"""The parts of a card, as lines."""

from collections.abc import Iterator, Sequence

from bot.reports.wording import author, readers, shown_title
from bot.review import wording
from bot.review.card import Card
from bot.review.diff import Mark, Run, word_diff
from bot.review.terminal.choices import Choices
from bot.review.terminal.lines import Line, labelled, paragraph, rule, styled, wrap
from bot.stackexchange.policy import DraftPolicy
from model.text.visible import one_line
from storage.log import Entry
from storage.work import Typed

PASSAGE_LINES = 2


def _marked(runs: list[Run], mark: Mark) -> Line:
    line: Line = []
    for run in runs:
        line += styled([(mark if run.changed else Mark.KEPT, run.text), (Mark.KEPT, " ")])
    return line[:-1]


def titles(card: Card, draft: str, width: int) -> list[Line]:
    """The asker's title, and how the draft changes it if there is one."""
    old = shown_title(card.entry.title)
    if not draft:
        return labelled("Now", old, width)
    was, now = word_diff(old, draft)
    before, after = _marked(was, Mark.REMOVED), _marked(now, Mark.ADDED)
    label = "Guess" if card.is_unsure else "Draft"
    return labelled("Now", before, width) + labelled(label, after, width)


def typed(titles: Sequence[Typed], hint: str, width: int) -> Iterator[Line]:
    for title in titles:
        yield from labelled("Yours", [("bold", one_line(title.text)), ("", hint)], width)


def alternatives(choices: Choices, width: int, brief: bool) -> Iterator[Line]:
    card, drafts = choices.card, choices.card.entry.titles
    if drafts and card.is_unsure:
        yield from paragraph(wording.UNSURE, width, "bold")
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
    parts = [_tags(entry), *wording.facts(entry, now), f"by {author(entry)}", card.link]
    return paragraph(" · ".join(filter(None, parts)), width)


def related(card: Card, width: int) -> Iterator[Line]:
    entry = card.entry
    if entry.related:
        yield rule(width, "Related")
    for other in entry.related:
        link = "" if card.demo else other.link
        yield from wrap([("", one_line(f"· {other.title} {link}"))], width, "  ")
