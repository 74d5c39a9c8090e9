"""One reviewer at one screen: a terminal, a browser's tab or a script's command.

Leases and the reviewer's work are in the database, so a session can last an hour in a terminal, or
be made anew for each web request. Every action names its card, and is safe to repeat.
"""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace

from sqlite_utils import Database

from bot.errors import BotError
from bot.home import Home
from bot.reports import health
from bot.review import site_review
from bot.review.card import Card, card_of
from bot.review.choices import Choices
from bot.review.freshness import REPEAT_AFTER, refresh_one, why_gone
from bot.review.handover import Edit, Handover, approval, hand_over, judged_draft
from bot.review.own_words import respelt
from bot.stackexchange.policy import DraftPolicy
from model.text.visible import one_line
from storage import log, outcomes, queue, shown_drafts, suggested_edits, verdicts, work
from storage.database import writing
from storage.log import Entry
from storage.queue import View
from storage.states import REVIEWABLE, State
from storage.verdicts import Action, Reason, Verdict
from storage.work import Typed, Work

SKIP = "skip"  # what can be undone besides a verdict's action


class Unavailable(BotError):
    """The card is on another screen, or can take no verdict."""

    def __init__(self, entry: Entry, why: str) -> None:
        super().__init__(f"question {entry.question_id} takes no verdict: {why}")
        self.why = why


@dataclass(frozen=True)
class Elsewhere:
    """What a reviewer with no card could turn to."""

    held_by_others: int
    skipped: int
    in_other_tags: int
    in_second_tier: int
    held_back: int = 0  # by pending edits


class ReviewSession:
    """Cards are named by `Entry.id`. A session holds at most one at a time."""

    def __init__(
        self, home: Home, db: Database, view: View, holder: str = "", demo: bool = False
    ) -> None:
        """`holder` names the screen, not the person, who may have two open."""
        self.home, self.db, self.view, self.demo = home, db, view, demo
        self.holder = holder or secrets.token_hex(16)
        self.trouble = ""  # why the site could not be asked about the last card checked
        self._last_asked = (0, 0.0)  # about which card, and when

    @property
    def reviewer(self) -> str:
        return self.view.reviewer

    def _now(self) -> float:
        return self.home.clock.now()

    def card(self, id_: int) -> Card:
        """To look at, with no lease."""
        entry = log.get(self.db, id_)
        card = card_of(self.db, self.home.config, entry, self.reviewer, self.demo)
        warnings = (
            () if self.demo else site_review.warnings(self.home, self.db, entry, self.reviewer)
        )
        return replace(card, warnings=dict(warnings))

    def next_card(self) -> Card | None:
        entry = queue.claim(self.db, self.view, self.holder, self._now())
        return self.card(entry.id) if entry else None

    def _obstacle(self, entry: Entry) -> str:
        """Why this screen cannot have the card; empty if it can."""
        if verdict := verdicts.standing(self.db, entry.id):
            who = "you" if verdict.reviewer == self.reviewer else verdict.reviewer
            return f"it is {entry.state} already, by {who}"
        if entry.state not in REVIEWABLE:
            return f"the question {why_gone(entry) or f'is {entry.note}'}"
        other = queue.other_holder(self.db, entry.id, self.holder, self._now())
        if other == self.reviewer:
            return "you have it open in another tab or terminal"
        return "" if other is None else "another reviewer has it"

    def why_lost(self, id_: int) -> str:
        """Why this screen could not accept the card, as of the last check. Empty if it could."""
        entry = log.get(self.db, id_)
        gone = why_gone(entry) if entry.state in REVIEWABLE else ""
        return f"the question {gone}" if gone else self._obstacle(entry)

    def require(self, id_: int) -> None:
        """Raise `Unavailable` if the card is lost to this screen."""
        if why := self.why_lost(id_):
            raise Unavailable(log.get(self.db, id_), why)

    def take(self, id_: int) -> Card:
        """Lease this card or renew its lease, in or out of the view. A failure changes nothing."""
        with writing(self.db):
            self.require(id_)
            self.release()
            queue.hold(self.db, id_, self.holder, self.reviewer, self._now())
        return self.card(id_)

    def is_on_own_screen(self, id_: int) -> bool:
        """Whether another screen of the same reviewer holds the card."""
        return queue.other_holder(self.db, id_, self.holder, self._now()) == self.reviewer

    def on_own_screens(self) -> list[int]:
        """The view's cards that the reviewer's other screens hold."""
        return queue.held_elsewhere(self.db, self.view, self.holder, self._now())

    def typed_on_own_screens(self) -> list[int]:
        return [id_ for id_ in self.on_own_screens() if self.work(id_).names]

    def take_over(self, id_: int) -> Card:
        """As `take`, even from another of the reviewer's screens."""
        with writing(self.db):
            queue.release_card(self.db, id_, self.reviewer)
            return self.take(id_)

    def release(self) -> None:
        queue.release(self.db, self.holder)

    def work(self, id_: int) -> Work:
        return work.get(self.db, id_, self.reviewer)

    def keep(self, id_: int, done: Work, known: Collection[str] = ()) -> None:
        """Save the reviewer's work, even on a lost card, in place of what `known` names."""
        work.put(self.db, id_, self.reviewer, done, known)

    def choices(self, card: Card) -> Choices:
        return Choices(card, self.work(card.entry.id))

    def note_drafts_seen(self, id_: int) -> None:
        """From now on, a near copy of the card's drafts is refused if its site bans them."""
        card = self.card(id_)
        draft = card.best_draft or shown_drafts.latest(self.db, id_, self.reviewer)
        if card.drafts is DraftPolicy.SHOWN and draft:
            shown_drafts.record(self.db, {id_: draft}, self.reviewer)

    def unfold(self, id_: int) -> Card:
        """The card with the drafts that its site bans."""
        with writing(self.db):
            self.note_drafts_seen(id_)
            self.keep(id_, replace(self.work(id_), unfolded=True))
        return self.card(id_)

    def check(self, id_: int) -> Card:
        """The card as its site has it now. The site is not asked twice within a minute, and if it
        cannot be asked, `trouble` says why and the last check stands."""
        entry, (asked, at) = log.get(self.db, id_), self._last_asked
        if entry.state in REVIEWABLE and (asked != id_ or abs(self._now() - at) >= REPEAT_AFTER):
            self._last_asked = (id_, self._now())
            self.trouble = refresh_one(self.home, self.db, entry)
        return self.card(id_)

    def _close_editor(self, id_: int) -> None:
        if (done := self.work(id_)).editing:
            self.keep(id_, replace(done, editing=False))

    def _give(self, id_: int, verdict: Verdict) -> None:
        """Call it in a transaction. The verdict that stands already is not given twice."""
        repeated = verdicts.standing(self.db, id_) == verdict
        if not repeated and not verdicts.give(self.db, id_, verdict, self.holder, self._now()):
            entry = log.get(self.db, id_)
            raise Unavailable(entry, self._obstacle(entry))
        self._close_editor(id_)
        work.forget_oldest(self.db)

    def approve(self, id_: int, edit: Edit) -> Handover:
        """The one rule for what may be accepted: a valid edit of the post that was shown, of a
        question that its site still has, open and under its old title."""
        card = self.card(id_)
        approval(card, edit, self.reviewer)  # a refusal here costs no request
        if edit.version is None:
            edit = replace(edit, version=card.version)
        if not self._obstacle(card.entry):
            self.check(id_)
        with writing(self.db):
            card = self.card(id_)
            if card.entry.state is not State.ACCEPTED:
                self.require(id_)
            verdict = approval(card, edit, self.reviewer)
            self._give(id_, verdict)
        return hand_over(card, verdict)

    def reject(self, id_: int, reason: Reason, draft: str = "") -> None:
        """`draft` is the one that was on screen."""
        with writing(self.db):
            judged = judged_draft(self.card(id_), draft)
            self._give(id_, Verdict(self.reviewer, Action.REJECT, "", reason, judged))

    def skip(self, id_: int) -> None:
        """A verdict whose reply was lost may stand, and must not pass for a skip."""
        with writing(self.db):
            if (verdict := verdicts.standing(self.db, id_)) and verdict.reviewer == self.reviewer:
                self.require(id_)
            queue.skip(self.db, id_, self.reviewer, self._now())
            self._close_editor(id_)
            self.release()

    def withdraw(self, id_: int) -> Action | None:
        """Take back the reviewer's own verdict on the card, if there is one."""
        with writing(self.db):
            verdict = verdicts.standing(self.db, id_)
            if not (verdict and verdicts.undo(self.db, id_, self.reviewer, self._now())):
                return None
            done = self.work(id_)
            at_hand = map(one_line, [*done.texts, respelt(self.card(id_), verdict.draft)])
            if verdict.action is Action.EDIT and one_line(verdict.title) not in at_hand:
                # A script's title was typed on no screen.
                self.keep(id_, replace(done, titles=[Typed("", verdict.title), *done.titles]))
            entry = log.get(self.db, id_)
            if entry.deleted or entry.closed or entry.retitled:  # since the verdict
                why = "deleted" if entry.deleted else "closed" if entry.closed else "retitled"
                outcomes.drop(self.db, id_, why)
            return verdict.action

    def undo(self, id_: int) -> str:
        """Take back the reviewer's verdict or skip of this card, and lease it if it can take a
        verdict. Returns what was undone, if anything was. A failure changes nothing."""
        with writing(self.db):
            action = self.withdraw(id_) or (
                SKIP if queue.unskip(self.db, id_, self.reviewer) else ""
            )
            entry = log.get(self.db, id_)
            if entry.state in REVIEWABLE and not why_gone(entry):
                self.take_over(id_)
            else:
                self.release()
        return action

    def handover(self, id_: int) -> Handover | None:
        """None unless the card stands accepted."""
        verdict = verdicts.standing(self.db, id_)
        if not verdict or verdict.action is Action.REJECT:
            return None
        return replace(hand_over(self.card(id_), verdict), status=self.edit_status(id_))

    def edit_status(self, id_: int) -> str:
        return site_review.status(suggested_edits.fate_of(self.db, id_))

    def not_yet_live(self) -> list[Entry]:
        return verdicts.not_yet_live(self.db, self.reviewer)

    def suggested_record(self) -> str:
        return site_review.record(self.db, self.reviewer, self._now())

    def take_news(self) -> str:
        return site_review.take_news(self.db, self.reviewer)

    def waiting(self) -> int:
        return queue.waiting(self.db, self.view, self._now())

    def polling(self) -> health.Polling:
        """A screen must never pass off a dead poller as an empty queue."""
        return health.polling(self.home, self.db)

    def elsewhere(self) -> Elsewhere:
        def waiting_in(view: View) -> int:
            return queue.waiting(self.db, view, self._now())

        here, view = self.waiting(), self.view
        second_tier = replace(view, state=State.UNSURE)
        return Elsewhere(
            held_by_others=here - len(self.on_own_screens()),
            skipped=waiting_in(replace(view, reviewer="")) - here,
            in_other_tags=waiting_in(replace(view, tags=())) - here,
            in_second_tier=0 if view == second_tier else waiting_in(second_tier),
            held_back=suggested_edits.count_held_back(self.db, self._now()),
        )
