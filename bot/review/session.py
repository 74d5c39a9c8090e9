"""One reviewer at one screen. Leases and the steps to undo are in the database, so a session can
last an hour in a terminal, or be made anew for each web request."""

import secrets
from dataclasses import dataclass, replace

from sqlite_utils import Database

from bot.errors import BotError
from bot.home import Home
from bot.reports import health
from bot.review.card import Card, card_of
from bot.review.handover import Edit, Handover, approval, hand_over, judged_draft
from storage import log, queue, verdicts
from storage.database import writing
from storage.log import Entry
from storage.queue import View
from storage.states import REVIEWABLE, State
from storage.verdicts import Action, Reason, Verdict

SKIP = "skip"  # a step that is not a verdict


class Unavailable(BotError):
    """The card is another reviewer's, or can take no verdict."""

    def __init__(self, entry: Entry) -> None:
        if entry.state in REVIEWABLE:
            why = "another reviewer has it"
        else:
            why = f"it is {entry.note if entry.state is State.DROPPED else entry.state}"
        super().__init__(f"question {entry.question_id} takes no verdict: {why}")


@dataclass(frozen=True)
class Elsewhere:
    """What a reviewer with no card could turn to."""

    held_by_others: int
    skipped: int
    in_other_tags: int
    in_second_tier: int


class ReviewSession:
    """Cards are named by `Entry.id`. A session holds at most one at a time."""

    def __init__(self, home: Home, db: Database, view: View, holder: str = "") -> None:
        """`holder` names the screen, not the person, who may have two open."""
        self.home, self.db, self.view = home, db, view
        self.holder = holder or secrets.token_hex(16)

    def card(self, id_: int) -> Card:
        """To look at, with no lease."""
        return card_of(self.db, self.home.config, log.get(self.db, id_))

    def next_card(self) -> Card | None:
        entry = queue.claim(self.db, self.view, self.holder, self.home.clock.now())
        return card_of(self.db, self.home.config, entry) if entry else None

    def take(self, id_: int) -> Card:
        """Lease this card, in or out of the view."""
        with writing(self.db):
            self.release()
            if not self.renew(id_):
                raise Unavailable(log.get(self.db, id_))
        return self.card(id_)

    def renew(self, id_: int) -> bool:
        """Keep the lease. False if the card has gone meanwhile."""
        return queue.hold(self.db, id_, self.holder, self.view.reviewer, self.home.clock.now())

    def release(self) -> None:
        queue.release(self.db, self.holder)

    def _give(self, id_: int, verdict: Verdict) -> None:
        with writing(self.db):
            if not verdicts.give(self.db, id_, verdict, self.holder, self.home.clock.now()):
                raise Unavailable(log.get(self.db, id_))
            queue.push_step(self.db, self.holder, id_, verdict.action)

    def approve(self, id_: int, edit: Edit) -> Handover:
        card = self.card(id_)
        verdict = approval(card, edit, self.view.reviewer)
        self._give(id_, verdict)
        return hand_over(card, verdict)

    def reject(self, id_: int, reason: Reason, draft: str = "") -> None:
        """`draft` is the one that was on screen."""
        judged = judged_draft(self.card(id_), draft)
        self._give(id_, Verdict(self.view.reviewer, Action.REJECT, "", reason, judged))

    def skip(self, id_: int) -> None:
        with writing(self.db):
            queue.skip(self.db, id_, self.view.reviewer, self.home.clock.now())
            queue.push_step(self.db, self.holder, id_, SKIP)
            self.release()

    def undo(self) -> tuple[Card, str]:
        """Take back the last step, and lease its card again. Returns the card and the action."""
        with writing(self.db):
            if not (step := queue.pop_step(self.db, self.holder)):
                raise BotError("nothing to undo; for earlier verdicts use `bot verdict ID undo`")
            id_, action = step
            if action == SKIP:
                queue.unskip(self.db, id_, self.view.reviewer)
            else:
                verdicts.undo(self.db, id_, self.view.reviewer, self.home.clock.now())
        return self.take(id_), action

    def steps(self) -> list[tuple[int, str]]:
        """The cards and actions that stand, oldest first."""
        return queue.steps(self.db, self.holder)

    def handover(self, id_: int) -> Handover | None:
        """None unless the card stands accepted."""
        verdict = verdicts.standing(self.db, id_)
        accepted = verdict and verdict.action is not Action.REJECT
        return hand_over(self.card(id_), verdict) if verdict and accepted else None

    def not_yet_live(self) -> list[Entry]:
        return verdicts.not_yet_live(self.db, self.view.reviewer)

    def waiting(self) -> int:
        return queue.waiting(self.db, self.view, self.home.clock.now())

    def polling(self) -> health.Polling:
        """A screen must never pass off a dead poller as an empty queue."""
        return health.polling(self.home, self.db)

    def elsewhere(self) -> Elsewhere:
        def more_in(view: View) -> int:
            return queue.waiting(self.db, view, self.home.clock.now()) - here

        here, view = self.waiting(), self.view
        return Elsewhere(
            held_by_others=here,
            skipped=more_in(replace(view, reviewer="")),
            in_other_tags=more_in(replace(view, tags=())),
            in_second_tier=more_in(replace(view, state=State.UNSURE)) + here,
        )
