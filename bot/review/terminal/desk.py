"""The card in hand, what is open over it, and the verdicts. Nothing here draws."""

import math
import time
from dataclasses import replace
from enum import Enum, auto

from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.output import Output

from bot.errors import BotError
from bot.review import own_words, tagging, wording
from bot.review.body_edit import Switch
from bot.review.card import Card
from bot.review.choices import Choices
from bot.review.handover import Edit
from bot.review.notices import NO_MARKDOWN, Notice, notices
from bot.review.session import ReviewSession, Unavailable
from bot.review.site_review import ANOTHERS_EDIT, PENDING
from bot.review.terminal import desktop
from bot.review.terminal.editor import Field, TitleEditor, put
from bot.review.terminal.handing import Handing
from bot.stackexchange.policy import DraftPolicy
from model.text.visible import one_line
from storage.verdicts import REASONS, Reason
from storage.work import Work

ACCEPTED, REJECTED, SKIPPED = "accepted", "rejected", "skipped"
UNCHANGED = "The body is unchanged. An editor with its own window must wait, as `code --wait` does."

_TYPED_ELSEWHERE = "A card that you typed on is open in another tab or terminal."


class Mode(Enum):
    CARD = auto()
    EMPTY = auto()
    EDIT = auto()
    REJECT = auto()
    FIXES = auto()
    TAGS = auto()
    BODY = auto()  # the terminal is lent to the reviewer's own editor
    PENDING = auto()  # the accepted edits that are not yet live
    HELP = auto()
    LOST = auto()  # why the card takes no verdict, and what was typed on it


def _what_changed(old: Card, new: Card) -> str:
    was, now = old.entry, new.entry
    if (old.body, was.title, was.tags) != (new.body, now.title, now.tags):
        return "The asker has changed this question; this is today's."
    if old.markdown != new.markdown:
        return "The site has sent other Markdown for this post; these are its fixes."
    if was.titles != now.titles:
        return "The drafts have just changed."
    if PENDING in new.warnings and PENDING not in old.warnings:
        return ANOTHERS_EDIT
    return "The missing tag has just changed." if was.missing_tag != now.missing_tag else ""


def switch_rows(choices: Choices) -> list[tuple[str, list[Switch]]]:
    """What the list of fixes can switch: each kind, under its label, and then each of its fixes."""
    rows = []
    for group in choices.groups:
        rows += [(group.label, group.switches), *(("", [switch]) for switch in group.switches)]
    return rows


class Desk:
    def __init__(self, session: ReviewSession, terminal: Output) -> None:
        self.session, self.terminal = session, terminal
        self.in_hand: Choices | None = None
        self.overlay: Mode | None = None
        self.editor = TitleEditor()
        self.tag_line = Field(multiline=False, on_text_changed=lambda _: self._read_tags())
        self.notices: list[Notice] = []
        self.handing = Handing(session, terminal)
        self.steps: list[tuple[int, str]] = []  # each card and what was done with it, to undo
        self.saved = Work()  # on the card in hand
        self.why_lost = ""
        self.movable: list[int] = []  # the cards to offer that the reviewer's other screens hold
        self.scroll = self.cursor = self.dropped = 0
        self.headline = self.why_empty = self.notice = self.trouble = self.news = ""
        self._steps_at_news = 0
        self.offers_handover = False  # the notice is about the hand-over, so its keys are named
        # A card that changed by itself takes no verdict until it has been on screen a while.
        self.seen_at = self.reading_time = 0.0

    @property
    def mode(self) -> Mode:
        return self.overlay or (Mode.CARD if self.in_hand else Mode.EMPTY)

    @property
    def choices(self) -> Choices:
        assert self.in_hand, "only the keys of a card ask for its choices"
        return self.in_hand

    @property
    def card(self) -> Card:
        return self.choices.card

    def _choose(self, choices: Choices) -> None:
        self.in_hand, self.notices = choices, notices(self.session.db, choices)

    def open(self, overlay: Mode | None) -> None:
        self.overlay, self.cursor = overlay, 0
        if overlay is not Mode.REJECT:
            self.scroll = 0

    def _count(self) -> None:
        self.headline = wording.headline(self.session, self.dropped)
        if not self.in_hand:
            hints = ": `bot review --tags all`", ": `bot review --unsure`"
            self.why_empty = wording.why_empty(self.session, *hints)
            self.movable = self.session.on_own_screens()

    def _work(self) -> Work:
        choices, editing = self.choices, self.mode is Mode.EDIT
        titles = [t for n, t in enumerate(self.editor.titles) if t.touched or (editing and n == 0)]
        return replace(choices.work, titles=titles, editing=editing)

    def keep_work(self) -> None:
        """Save what has been typed and switched since the last save."""
        if self.in_hand and (work := self._work()) != self.saved:
            self.session.keep(self.card.entry.id, work, [*self.saved.names, *self.saved.tags])
            self.saved = work

    def _take_up(self, card: Card | None, stored: Work) -> None:
        self.in_hand, self.saved = None, stored
        if card:
            self._choose(Choices(card, stored))
        self.editor.load(stored.titles)

    def _show(self, card: Card | None, notice: str) -> None:
        self._take_up(card, self.session.work(card.entry.id) if card else Work())
        # A terminal that was killed holds its card until the lease lapses.
        self.movable = self.session.typed_on_own_screens()
        self.notice = notice or (_TYPED_ELSEWHERE if card and self.movable else "")
        self.open(Mode.EDIT if self.saved.editing and self.saved.titles else None)
        self._count()

    def advance(self, notice: str = "") -> None:
        self._show(self.session.next_card(), notice)

    def move_on(self) -> None:
        self.keep_work()
        self.advance()

    def _show_lost(self, why: str) -> None:
        id_ = self.card.entry.id
        self.why_lost = wording.lost(why)
        self.movable = [id_] if self.session.is_on_own_screen(id_) else []
        self.open(Mode.LOST)

    def lose(self, why: str) -> None:
        """Leave a card that takes no verdict. One that was typed on stays, to be copied from."""
        self.keep_work()
        if self.to_copy or self.session.is_on_own_screen(self.card.entry.id):
            self._show_lost(why)
        else:
            self.advance(f"That card has gone: {why}.")

    def _renew(self, old: Choices) -> str:
        """Keep the lease. Returns what to say if that changed the screen."""
        try:
            today = self.session.take(old.card.entry.id)
        except Unavailable as lost:
            if self.overlay:
                # The editor or a panel stays open: on the next card, the keys that the reviewer is
                # still typing would be commands, such as `a` for accept. Enter will show the loss.
                if self.overlay is Mode.EDIT:
                    self.notice = wording.lost(lost.why)
                return ""
            self.lose(lost.why)
            return self.notice or self.why_lost
        if changed := _what_changed(old.card, today):
            self.notice, self.cursor = changed, 0
        self._choose(Choices(today, old.work))
        if changed and self.mode is Mode.TAGS:
            self.edit_tags()
        if not self.overlay and (stored := self.session.work(today.entry.id)) != self.saved:
            self._take_up(today, stored)
            self.notice = changed = changed or "Your work from another screen is here."
        return changed

    def catch_up(self, reading_time: float = 0) -> bool:
        """Keep the lease, and show the card as it is now. True if that changed the screen."""
        changed = ""
        if self.in_hand and self.mode is not Mode.LOST:
            self.keep_work()
            changed = self._renew(self.in_hand)
        elif self.mode is Mode.EMPTY and (card := self.session.next_card()):
            self._show(card, changed := "A new card has come.")
        self._count()
        if changed:
            self.seen_at, self.reading_time, self.offers_handover = math.inf, reading_time, False
        return bool(changed)

    def take_news(self) -> None:
        """News is told once, so it stays until a verdict or skip shows that someone was there."""
        unread = self.news if len(self.steps) == self._steps_at_news else ""
        self.news = f"{unread} {self.session.take_news()}".strip()
        self._steps_at_news = len(self.steps)

    def drawn(self) -> None:
        self.seen_at = min(self.seen_at, time.monotonic() + self.reading_time)

    def _seen_id(self) -> int:
        """The card's id, provided that the reviewer has seen it as it is now."""
        if self.catch_up():
            said = self.notice or "The card has gone."
            raise BotError(said[0].lower() + said[1:].rstrip("."))
        if time.monotonic() < self.seen_at:
            raise BotError("the card has only just changed; look at it, and press the key again")
        return self.card.entry.id

    def write(self) -> None:
        self.editor.open_to_write(self.card)
        self.open(Mode.EDIT)

    def edit(self) -> None:
        if not self.card.has_usable_draft:
            return self.write()
        self.editor.open_on_draft(self.choices)
        return self.open(Mode.EDIT)

    def accept(self) -> None:
        if not self.card.has_usable_draft:
            return self.write()
        return self._approve(self.choices.title, self.choices.draft)

    def save(self) -> None:
        # Where a draft cannot be used, the verdict is still about the one that was picked.
        judged = self.editor.draft or ("" if self.card.has_usable_draft else self.choices.draft)
        self._approve(self.editor.title, judged)

    def _approve(self, title: str, draft: str) -> None:
        id_ = self._seen_id()
        edit = Edit(title, draft, self.choices.work, self.card.version)
        try:
            handover = self.session.approve(id_, edit)
        except Unavailable as lost:
            self.lose(lost.why)
            self.seen_at = math.inf
            return
        except BotError:
            self.catch_up()  # the check of the site may have brought a newer body
            raise
        self.steps.append((id_, ACCEPTED))
        self.handing.take(handover)
        said = ["Accepted.", self.handing.copy("title"), wording.unchecked(self.session.trouble)]
        self.advance(" ".join(filter(None, said)))
        self.offers_handover = True

    def ask_why(self) -> None:
        self.open(Mode.REJECT)
        self.notice = "Why reject? Esc goes back."

    def reject(self, reason: Reason) -> None:
        id_ = self._seen_id()
        try:
            self.session.reject(id_, reason, self.choices.draft)
        except Unavailable as lost:
            self.lose(lost.why)
            self.seen_at = math.inf
            return
        self.steps.append((id_, REJECTED))
        self.advance(f"Rejected: {REASONS[reason]}.")

    def skip(self) -> None:
        id_ = self._seen_id()
        self.session.skip(id_)
        self.steps.append((id_, SKIPPED))
        self.advance("Skipped.")

    def undo(self) -> None:
        if not self.steps:
            raise BotError("nothing to undo; for earlier verdicts use `bot verdict ID undo`")
        self.keep_work()
        id_, _ = self.steps[-1]
        action = self.session.undo(id_)
        self.steps.pop()
        self.handing.take(None)
        self._show(self.session.card(id_), wording.undone(action))
        if why := self.session.why_lost(id_):
            self._show_lost(why)

    def take_over(self) -> None:
        self.keep_work()
        self._show(self.session.take_over(self.movable[0]), "Moved the card here.")

    @property
    def to_copy(self) -> list[tuple[str, str]]:
        """All that was typed on the card, by name."""
        titles = [("title", typed.text) for typed in self.editor.typed]
        return titles + [("body", rewrite.text) for rewrite in self.choices.work.rewrites]

    def _copy_in_turn(self, texts: list[tuple[str, str]]) -> None:
        self.notice = desktop.copy(*texts[self.cursor % len(texts)], self.terminal)
        self.cursor += 1

    def copy_typed(self) -> None:
        self._copy_in_turn(self.to_copy)

    def copy_set_aside(self) -> None:
        self._copy_in_turn([("earlier body", kept.text) for kept in self.choices.set_aside])

    def pick(self, number: int) -> None:
        if number < len(self.card.entry.titles):
            self._choose(self.choices.with_work(draft=self.card.entry.titles[number]))
        elif self.card.drafts is not DraftPolicy.HIDDEN and not self.card.folded:
            self.notice = f"There is no draft {number + 1}."

    def unfold(self) -> None:
        self.keep_work()
        self._show(self.session.unfold(self.card.entry.id), wording.SEEN)

    def show_fixes(self) -> None:
        if self.choices.groups:
            self.open(Mode.FIXES)
        else:
            self.notice = wording.NO_FIXES if self.choices.body else NO_MARKDOWN

    def switch(self, everything: bool = False) -> None:
        """Switch the row under the cursor, or all that was not typed by hand."""
        rows = switch_rows(self.choices)[self.cursor : self.cursor + 1]
        switches = self.choices.found if everything else [s for _, row in rows for s in row]
        if all(switch.locked for switch in switches):
            self.notice = wording.LOCKED
        self._choose(self.choices.switched(switches))

    def lend(self) -> Choices:
        """The choices whose body goes to the reviewer's editor. No other card comes meanwhile."""
        if not self.choices.body:
            raise BotError(NO_MARKDOWN[0].lower() + NO_MARKDOWN[1:-1])
        self.open(Mode.BODY)
        return self.choices

    def rewrite(self, lent: Choices, text: str) -> None:
        """What the editor saved is kept, even if the card has changed or gone meanwhile."""
        self._choose(Choices(self.card, lent.rewritten(text).work))
        self.keep_work()

    def take_back(self, lent: Choices) -> None:
        self.open(None)
        if self.choices.work == lent.work:
            self.notice = self.notice or UNCHANGED
        self.catch_up()

    def edit_tags(self) -> None:
        if not self.choices.body:
            self.notice = NO_MARKDOWN
            return
        self.tag_line.reset(Document(one_line(" ".join(self.choices.tags)) + " "))
        self.open(Mode.TAGS)

    def _read_tags(self) -> None:
        entry = self.card.entry
        tags = tagging.named(self.session.db, entry.site, self.tag_line.text, entry.tags)
        self._choose(self.choices.tagged(tags))

    @property
    def line(self) -> Buffer:
        """The one that is typed in."""
        return self.tag_line if self.mode is Mode.TAGS else self.editor.buffer

    @property
    def offers(self) -> list[tuple[str, str]]:
        """Ways to go on from the end of the line: what to show, and the whole line once taken."""
        text = self.line.text
        if not self.line.document.is_cursor_at_the_end:
            return []
        if self.mode is Mode.TAGS:
            head, space, begun = text.rpartition(" ")
            tags = tagging.completions(self.session.db, self.choices, begun)
            return [(tag, f"{head}{space}{tag} ") for tag in map(one_line, tags)]
        return [] if self.editor.draft else own_words.completions(self.card, text)

    def complete(self, number: int) -> None:
        for _, text in self.offers[number : number + 1]:
            put(self.line, text)

    @property
    def spelling(self) -> str:
        return own_words.spelling_offer(self.card, self.editor.buffer.text)

    def respell(self) -> None:
        put(self.editor.buffer, self.spelling or self.editor.buffer.text)

    def visit(self) -> None:
        if not (url := self.card.link):
            self.notice = wording.NO_SITE
        elif desktop.browse(url):
            self.notice = "Opened in your browser."
        else:
            self.notice = f"{desktop.copy('link', url, self.terminal)} {url}"

    def show_pending(self) -> None:
        self.handing.list_pending()
        self.open(Mode.PENDING)

    def hand(self, said: str) -> None:
        """Show what a key of the hand-over had to say."""
        self.notice, self.offers_handover = said, True
