"""The card in hand, what is open over it, and the verdicts. Nothing here draws."""

import math
import time
from enum import Enum, auto

from prompt_toolkit.output import Output

from bot.errors import BotError
from bot.reports.links import question_link
from bot.review import wording
from bot.review.card import Card
from bot.review.session import ReviewSession
from bot.review.terminal import desktop
from bot.review.terminal.choices import Choices
from bot.review.terminal.editor import TitleEditor
from bot.review.terminal.handing import Handing
from bot.stackexchange.policy import DraftPolicy
from storage.verdicts import REASONS, Reason


class Mode(Enum):
    CARD = auto()
    EMPTY = auto()
    EDIT = auto()
    REJECT = auto()
    FIXES = auto()
    PENDING = auto()  # the accepted edits that are not yet live
    HELP = auto()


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

    def _show(self, card: Card | None, notice: str) -> None:
        self.in_hand, self.notice = Choices(card) if card else None, notice
        self.open(None)
        self._count()

    def advance(self, notice: str = "") -> None:
        self._show(self.session.next_card(), notice)

    def catch_up(self, reading_time: float = 0) -> bool:
        """Keep the lease, and show the card as it is now. True if that changed the screen."""
        old = self.in_hand
        today = self.session.card(old.card.entry.id) if old else None
        held = today and not today.entry.missing_since and self.session.renew(today.entry.id)
        if old and today and held:
            if changed := _what_changed(old.card, today):
                self.in_hand, self.notice, self.cursor = old.carried_to(today), changed, 0
        elif self.overlay:  # were it closed under someone's hands, their letters would be verdicts
            changed = ""
        else:
            changed = "That card was dealt with elsewhere." if old else "A new card has come."
            self.advance(self.notice)
            if old or self.in_hand:
                self.notice = changed
            else:
                changed = ""
        self._count()
        if changed:
            self.seen_at, self.reading_time, self.offers_handover = math.inf, reading_time, False
        return bool(changed)

    def drawn(self) -> None:
        self.seen_at = min(self.seen_at, time.monotonic() + self.reading_time)

    def _seen_id(self) -> int:
        """The card's id, provided that the reviewer has seen it as it is now."""
        if self.catch_up():
            raise BotError(self.notice[0].lower() + self.notice[1:].rstrip("."))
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
        self.editor.open_on_draft(self.choices.draft)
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
        handover = self.session.approve(self._seen_id(), self.choices.edit(title, draft))
        self.handing.take(handover)
        banned = "That is the generated draft, so write the title on the site."
        self.advance(f"Accepted. {self.handing.copy_next() if handover.title else banned}")
        self.offers_handover = True

    def ask_why(self) -> None:
        self.open(Mode.REJECT)
        self.notice = "Why reject? Esc goes back."

    def reject(self, reason: Reason) -> None:
        self.session.reject(self._seen_id(), reason, self.choices.draft)
        self.advance(f"Rejected: {REASONS[reason]}.")

    def skip(self) -> None:
        self.session.skip(self._seen_id())
        self.advance("Skipped.")

    def undo(self) -> None:
        card, action = self.session.undo()
        self.handing.take(None)
        self._show(card, f"Undid your {action}.")

    def pick(self, number: int) -> None:
        if number < len(self.card.entry.titles):
            self.choices.number = number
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
        url = question_link(self.card.entry)
        if desktop.browse(url):
            self.notice = "Opened in your browser."
        else:
            self.notice = f"{desktop.copy('link', url, self.terminal)} {url}"

    def show_pending(self) -> None:
        self.handing.list_pending()
        self.open(Mode.PENDING)

    def hand(self, said: str) -> None:
        """Show what a key of the hand-over had to say."""
        self.notice, self.offers_handover = said, True
