"""The card in hand, what is open over it, and the verdicts. Nothing here draws."""

import math
import time
from enum import Enum, auto

from prompt_toolkit.output import Output

from bot.errors import BotError
from bot.review import wording
from bot.review.card import Card
from bot.review.session import ReviewSession, Unavailable
from bot.review.terminal import desktop
from bot.review.terminal.choices import Choices
from bot.review.terminal.editor import TitleEditor
from bot.review.terminal.handing import Handing
from bot.stackexchange.policy import DraftPolicy
from storage.verdicts import REASONS, Reason
from storage.work import Work

ACCEPTED, REJECTED, SKIPPED = "accepted", "rejected", "skipped"


class Mode(Enum):
    CARD = auto()
    EMPTY = auto()
    EDIT = auto()
    REJECT = auto()
    FIXES = auto()
    PENDING = auto()  # the accepted edits that are not yet live
    HELP = auto()
    LOST = auto()  # why the card takes no verdict, and what was typed on it


def _what_changed(old: Card, new: Card) -> str:
    was, now = old.entry, new.entry
    if (old.body, was.title, was.tags) != (new.body, now.title, now.tags):
        return "The asker has changed this question; this is today's."
    if was.titles != now.titles:
        return "The drafts have just changed."
    return "The missing tag has just changed." if was.missing_tag != now.missing_tag else ""


class Desk:
    def __init__(self, session: ReviewSession, terminal: Output) -> None:
        self.session, self.terminal = session, terminal
        self.in_hand: Choices | None = None
        self.overlay: Mode | None = None
        self.editor = TitleEditor()
        self.handing = Handing(session, terminal)
        self.steps: list[tuple[int, str]] = []  # each card and what was done with it, to undo
        self.saved = Work()  # on the card in hand
        self.why_lost = ""
        self.movable: list[int] = []  # the cards to offer that the reviewer's other screens hold
        self.scroll = self.cursor = self.dropped = 0
        self.headline = self.why_empty = self.notice = self.trouble = ""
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
        return Work(titles, editing, choices.picked, dict(choices.fixes), choices.add_tag)

    def keep_work(self) -> None:
        """Save what has been typed and switched since the last save."""
        if self.in_hand and (work := self._work()) != self.saved:
            self.session.keep(self.card.entry.id, work, self.saved.texts)
            self.saved = work

    def _show(self, card: Card | None, notice: str) -> None:
        self.saved = self.session.work(card.entry.id) if card else Work()
        self.in_hand, self.notice = Choices.of(card, self.saved) if card else None, notice
        self.editor.load(self.saved.titles)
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
        if self.editor.typed or self.session.is_on_own_screen(self.card.entry.id):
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
            self.in_hand, self.notice, self.cursor = old.carried_to(today), changed, 0
        return changed

    def catch_up(self, reading_time: float = 0) -> bool:
        """Keep the lease, and show the card as it is now. True if that changed the screen."""
        changed = ""
        if self.in_hand and self.mode is not Mode.LOST:
            changed = self._renew(self.in_hand)
        elif self.mode is Mode.EMPTY and (card := self.session.next_card()):
            self._show(card, changed := "A new card has come.")
        self._count()
        if changed:
            self.seen_at, self.reading_time, self.offers_handover = math.inf, reading_time, False
        return bool(changed)

    def drawn(self) -> None:
        self.seen_at = min(self.seen_at, time.monotonic() + self.reading_time)

    def _seen_id(self) -> int:
        """The card's id, provided that the reviewer has seen it as it is now."""
        self.keep_work()
        if self.catch_up():
            said = self.notice or "The card has gone."
            raise BotError(said[0].lower() + said[1:].rstrip("."))
        if time.monotonic() < self.seen_at:
            raise BotError("the card has only just changed; look at it, and press the key again")
        return self.card.entry.id

    def write(self) -> None:
        self.editor.open_on_askers_words(self.card)
        self.open(Mode.EDIT)

    @property
    def can_use_draft(self) -> bool:
        return self.card.drafts is DraftPolicy.HANDED_OVER and bool(self.choices.draft)

    def edit(self) -> None:
        if not self.can_use_draft:
            return self.write()
        self.editor.open_on_draft(self.choices.draft, self.card)
        return self.open(Mode.EDIT)

    def accept(self) -> None:
        if not self.can_use_draft:
            return self.write()
        return self._approve(self.choices.draft, self.choices.draft)

    def save(self) -> None:
        # Where a draft cannot be used, the verdict is still about the one that was picked.
        judged = self.editor.draft or ("" if self.can_use_draft else self.choices.draft)
        self._approve(self.editor.title, judged)

    def _approve(self, title: str, draft: str) -> None:
        id_ = self._seen_id()
        try:
            handover = self.session.approve(id_, self.choices.edit(title, draft))
        except Unavailable as lost:
            self.lose(lost.why)
            self.seen_at = math.inf
            return
        except BotError:
            self.catch_up()  # the check of the site may have brought a newer body
            raise
        self.steps.append((id_, ACCEPTED))
        self.handing.take(handover)
        said = ["Accepted.", "" if handover.title else wording.BANNED, self.handing.copy_next()]
        self.advance(" ".join(filter(None, [*said, wording.unchecked(self.session.trouble)])))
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

    def copy_typed(self) -> None:
        """Each press copies the next of the titles that were typed."""
        typed = self.editor.typed
        self.notice = desktop.copy("title", typed[self.cursor % len(typed)].text, self.terminal)
        self.cursor += 1

    def pick(self, number: int) -> None:
        if number < len(self.card.entry.titles):
            self.choices.picked = self.card.entry.titles[number]
        elif self.card.drafts is not DraftPolicy.HIDDEN:
            self.notice = f"There is no draft {number + 1}."

    def show_fixes(self) -> None:
        if not self.card.fixes:
            self.notice = "The rules found nothing to fix in the body."
        else:
            self.open(Mode.FIXES)

    def switch_tag(self) -> None:
        if not self.card.entry.missing_tag:
            self.notice = "No missing tag was found."
        else:
            self.choices.add_tag = not self.choices.add_tag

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
