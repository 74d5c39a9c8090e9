"""The parts of a card, as lines."""

from collections.abc import Iterator, Sequence

from bot.reports.wording import author, readers, shown_title
from bot.review import wording
from bot.review.card import Card
from bot.review.choices import Choices
from bot.review.diff import Mark, Run, word_diff
from bot.review.notices import Notice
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
    if card.folded:
        said = "seen, so a title like it is refused" if card.seen else "folded away"
        yield from labelled("Draft", [("italic", said), ("", " (d shows it)")], width)
    elif not drafts and card.drafts is not DraftPolicy.HIDDEN:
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
    if not choices.body:
        return []
    switches = choices.switches
    total, on = len(switches), sum(switch.on for switch in switches)
    fixes = ("" if on == total else f"{on} of ") + wording.counted(total, "fix", "fixes")
    tags = [f"+{tag}" for tag in choices.added_tags] + [f"-{tag}" for tag in choices.removed_tags]
    parts = [
        f"{fixes} (f)" if total else "no fixes",
        one_line(" ".join(["tags", *tags, "(t)"])),
        "body edited (b)" if choices.body.rewrite else "body (b)",
    ]
    return labelled("Also", " · ".join(parts), width)


def notices(told: Sequence[Notice], width: int) -> Iterator[Line]:
    for notice in told:
        text = one_line(f"{notice.text} {notice.link}")
        yield from labelled(notice.label, [("bold" if notice.caution else "", text)], width)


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
    if others := wording.related(card):
        yield rule(width, "Related")
    for other in others:
        link = "" if card.demo else other.link
        yield from wrap([("", one_line(f"· {other.title} {link}"))], width, "  ")
