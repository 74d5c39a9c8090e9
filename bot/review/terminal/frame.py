"""One picture of the screen: what is pinned at the top and the bottom, and what scrolls between."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from prompt_toolkit.utils import get_cwidth

from bot.review import wording
from bot.review.choices import MAX_TAGS
from bot.review.rendering import marked_post
from bot.review.site_review import PENDING
from bot.review.terminal import card, panels
from bot.review.terminal.desk import Desk, Mode
from bot.review.terminal.keys import COMPLETION_KEYS, TYPING, key_bar
from bot.review.terminal.lines import LABEL, Line, labelled, paragraph, rule
from bot.review.terminal.post import body_lines
from bot.stackexchange.policy import drafts_on
from model.text.visible import one_line

ROOMY_WIDTH, ROOMY_HEIGHT = 60, 22  # below either, the body comes before a card's lesser parts
LEAST_ROOM = 6  # lines; titles are pinned only if they leave this many to scroll in


@dataclass(frozen=True)
class Frame:
    """The editor, if it is open, goes between `upper` and `lower`."""

    upper: list[Line]
    editor_height: int
    lower: list[Line]
    room: int  # for the part that scrolls


class _Layout:
    def __init__(self, desk: Desk, width: int, height: int) -> None:
        self.desk, self.width = desk, width
        self.small = width < ROOMY_WIDTH or height < ROOMY_HEIGHT

    def headline(self) -> list[Line]:
        desk, width = self.desk, self.width
        stale = f"Cards may be stale: {desk.trouble}" if desk.trouble else ""
        warning = paragraph(stale, width, "bold")[: 1 if self.small else 2]
        return paragraph(desk.headline, width, "reverse") + warning + paragraph(desk.news, width)

    def pinned(self) -> list[Line]:
        desk = self.desk
        if desk.mode in (Mode.CARD, Mode.REJECT, Mode.TAGS):
            return card.titles(desk.card, desk.choices.title, self.width)
        if desk.mode is Mode.FIXES:
            on = [switch.on for switch in desk.choices.switches]
            return [rule(self.width, f"Fixes: {sum(on)} of {len(on)} on")]
        own_title = desk.mode in (Mode.EDIT, Mode.LOST)
        return card.titles(desk.card, "", self.width) if own_title else []

    def _card(self) -> Iterator[Line]:
        desk, width, entry = self.desk, self.width, self.desk.card.entry
        about = card.about(desk.card, desk.session.home.clock.now(), width)
        brief = self.small or desk.mode in TYPING
        if desk.mode not in TYPING:
            key = "e" if desk.card.has_usable_draft else "a"
            yield from card.typed(desk.editor.typed[:1], f" ({key} goes on)", width)
            yield from card.alternatives(desk.choices, width, brief)
            yield from labelled("Fault", wording.fault(desk.card), width)
            yield from card.extras(desk.choices, width)
            yield from card.notices(desk.notices, width)
        else:  # the status line tells of it only until the next letter
            yield from card.notices([n for n in desk.notices if n.label == PENDING], width)
        yield rule(width, card.in_brief(entry))
        yield from body_lines(marked_post(desk.choices), entry.tags, width)
        yield rule(width)
        yield from labelled("Summary", one_line(wording.summary(desk.choices)), width)
        yield from card.passage(entry, width) + about
        yield from card.related(desk.card, width)

    def _fixes(self, room: int) -> Iterable[Line]:
        desk = self.desk
        rows = panels.fix_rows(desk.choices, desk.cursor, self.width)
        top = sum(map(len, rows[: desk.cursor]))
        bottom = sum(map(len, rows[: desk.cursor + 1]))
        desk.scroll = min(top, max(desk.scroll, bottom - room))  # the cursor stays in view
        return chain(*rows)

    def scrolling(self, room: int) -> Iterable[Line]:
        desk, width = self.desk, self.width
        match desk.mode:
            case Mode.EMPTY:
                return [[], *paragraph(desk.why_empty, width)]
            case Mode.LOST:
                why = paragraph(desk.why_lost, width, "bold")
                body = "the body, as you edited it" if desk.choices.work.rewrites else ""
                kept = labelled("Yours", body, width) if body else []
                return [*card.typed(desk.editor.typed, "", width), *kept, [], *why]
            case Mode.HELP:
                config = desk.session.home.config
                drafts = desk.card.drafts if desk.in_hand else drafts_on(config.first_site, config)
                return panels.help_page(drafts, width)
            case Mode.BODY:
                return [[], *paragraph("The body is open in your editor.", width)]
            case Mode.FIXES:
                return self._fixes(room)
            case Mode.PENDING:
                return panels.pending_page(desk.handing, width)
        return self._card()

    def above_editor(self) -> list[Line]:
        """The starting points that Shift-Tab leads to."""
        shown = self.desk.mode is Mode.EDIT and not self.small
        others = [one_line(t.text) for t in self.desk.editor.titles[1:] if shown and t.text]
        lines = (
            labelled("  or" if place else "Swap", text, self.width)[:1]
            for place, text in enumerate(others)
        )
        return [rule(self.width), *chain(*lines)]

    def _offers(self) -> list[Line]:
        """One line, or on a narrow screen one for each, so that the editor does not jump."""
        desk, width = self.desk, self.width
        if desk.mode is Mode.EDIT and desk.editor.draft:
            return []
        labels = [one_line(label) for label, _ in desk.offers]
        offers = list(zip(COMPLETION_KEYS.values(), labels, strict=False))
        if self.small:
            lines = [labelled(key, label, width)[0] for key, label in offers]
            return lines + [[]] * (len(COMPLETION_KEYS) - len(lines))
        line = [part for key, label in offers for part in (("reverse", key), ("", f" {label}   "))]
        return (labelled("", line, width) + [[]])[:2]

    def _status(self) -> list[Line]:
        desk, width = self.desk, self.width
        if desk.mode is Mode.TAGS:
            said = desk.notice or f"{len(desk.choices.tags)} of at most {MAX_TAGS} tags"
            return self._offers() + paragraph(said, width, "bold")
        if desk.mode is Mode.EDIT:
            refused = desk.session.home.config.model.refused_words
            said = desk.notice or wording.typing_status(desk.card, desk.editor.title, refused)
            if mended := desk.spelling:
                said += f" · Ctrl-S: {wording.respelling(desk.editor.title, mended)}"
            return self._offers() + paragraph(said, width, "bold")
        lines = paragraph(desk.notice, width, "bold")
        if desk.offers_handover and desk.handing.handover and not desk.overlay:
            link = desk.handing.handover.link
            roomy = link and not self.small and link not in desk.notice
            page = f"open {link}" if roomy else "edit page"
            parts = [name for name in ("body", "summary") if name in desk.handing.handover.to_copy]
            copy = "  ".join(f"{name[0].upper()} copy {name}" for name in parts)
            lines += paragraph(f"g {page}  {copy}" + "  p all" * (not self.small), width)
        return lines

    def bottom(self) -> list[Line]:
        desk, lines = self.desk, self._status()
        if desk.mode not in TYPING:
            has_drafts = desk.mode is Mode.CARD and desk.card.best_draft
            policy = wording.POLICIES[desk.card.drafts] if has_drafts else ""
            fits = len(policy) + len("─  ") <= self.width
            lines = [rule(self.width, policy if fits else policy.partition(":")[0]), *lines]
        return lines + [[("reverse", row)] for row in key_bar(desk, self.width)]


def frame(desk: Desk, width: int, height: int) -> Frame:
    """It also brings `desk.scroll` within what there is to see."""
    layout, editing = _Layout(desk, width, height), desk.mode in TYPING
    top, pinned, lower = layout.headline(), layout.pinned(), layout.bottom()
    above_editor = layout.above_editor() if editing else []
    typed = LABEL + get_cwidth(desk.line.text)
    editor_height = min(typed // width + 1, height // 3) if editing else 0
    room = max(1, height - len(top) - len(above_editor) - editor_height - len(lower))
    if room - len(pinned) >= LEAST_ROOM:
        top, pinned, room = top + pinned, [], room - len(pinned)
    scrolling = chain(pinned, layout.scrolling(room))
    lines = list(islice(scrolling, desk.scroll + room))
    desk.scroll = max(0, len(lines) - room)
    shown = lines[desk.scroll :]
    blank: list[Line] = [[]] * (room - len(shown))
    return Frame(top + shown + blank + above_editor, editor_height, lower, room)
