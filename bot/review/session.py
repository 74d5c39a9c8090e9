"""One reviewer's sitting: the card in hand, and its decisions, each saved at once."""

import uuid
from dataclasses import replace

from sqlite_utils import Database

from bot.entries import permitted
from bot.errors import BotError
from bot.home import Home
from bot.reports import health
from bot.reports.wording import ago, one_line
from bot.review import decisions
from bot.review.decisions import Handover
from storage import log, queue, verdicts
from storage.database import writing
from storage.log import Entry
from storage.verdicts import Verdict


class Sitting:
    def __init__(self, home: Home, db: Database, view: queue.View) -> None:
        self.home, self.db, self.view = home, db, view
        self.holder = uuid.uuid4().hex  # not the name: one person may have two screens open
        self.entry: Entry | None = None
        self.body = ""
        self.record = (0, 0)
        self.waiting = self.dropped = 0
        self.done: list[tuple[int, str]] = []  # (card, action), to undo
        self.handovers: dict[int, Handover] = {}

    def _show(self, entry: Entry | None) -> None:
        self.entry = entry and permitted(entry, self.home.config)
        self.waiting = queue.waiting(self.db, self.view, self.home.clock.now())
        if entry:
            self.body = log.body(self.db, entry.id)
            self.record = verdicts.record_of(self.db, "".join(entry.faults[:1]))

    def advance(self) -> None:
        self.release()
        self._show(queue.claim(self.db, self.view, self.holder, self.home.clock.now()))

    def release(self) -> None:
        if self.entry:
            queue.release(self.db, self.entry.id, self.holder)

    def renew(self) -> bool:
        """Keep the lease. False if there is no card, or it has gone meanwhile."""
        now = self.home.clock.now()
        return self.entry is not None and queue.hold(self.db, self.entry.id, self.holder, now)

    def _decide(self, verdict: Verdict) -> Handover | None:
        assert self.entry
        entry, now = self.entry, self.home.clock.now()
        try:
            handover = decisions.record(self.db, entry, verdict, self.holder, now)
        except BotError:
            self.advance()
            raise
        self.done.append((entry.id, verdict.action))
        if handover:
            self.handovers[entry.id] = handover
        self.entry = None  # the verdict ended its lease
        self.advance()
        return handover

    def approve(self, title: str) -> Handover | None:
        assert self.entry
        return self._decide(decisions.approval(self.entry, self.view.reviewer, title))

    def reject(self, reason: str) -> None:
        self._decide(Verdict(self.view.reviewer, "reject", reason=reason))

    def skip(self) -> None:
        assert self.entry
        with writing(self.db):
            queue.skip(self.db, self.entry.id, self.view.reviewer, self.home.clock.now())
            self.done.append((self.entry.id, "skip"))
            self.advance()

    def undo(self) -> str:
        """Bring back the last card. Returns the action that was undone."""
        if not self.done:
            raise BotError("nothing to undo; for earlier verdicts use `bot verdict ID undo`")
        (id_, action), now = self.done[-1], self.home.clock.now()
        with writing(self.db):
            queue.unskip(self.db, id_, self.view.reviewer)
            verdicts.undo(self.db, id_, self.view.reviewer, now)
            held = queue.hold(self.db, id_, self.holder, now)
        self.done.pop()
        self.handovers.pop(id_, None)
        if not held:
            raise BotError("that card has gone to another reviewer")
        if self.entry and self.entry.id != id_:
            self.release()
        self._show(log.get(self.db, id_))
        return action

    def headline(self) -> str:
        last, healthy = health.last_good_poll(self.home, self.db)
        polled = f"polled {ago(last, self.home.clock.now())}" if last else "never polled"
        tier = " in the second tier" if self.view.state == "unsure" else ""
        parts = [f"{self.waiting} waiting{tier}{' in your tags' if self.view.tags else ''}"]
        parts.append(polled if healthy else f"POLLER DOWN: {polled}")
        parts += [f"{self.dropped} dropped as already fixed"] if self.dropped else []
        return " · ".join(parts)

    def why_empty(self) -> str:
        now, view = self.home.clock.now(), self.view
        if not health.last_good_poll(self.home, self.db)[1]:
            return (
                "No cards, but the poller is not working, so there may be more. See `bot status`."
            )
        if self.waiting:
            return "Other reviewers hold the remaining cards."
        others = queue.waiting(self.db, replace(view, tags=()), now)
        unsure = queue.waiting(self.db, replace(view, state="unsure"), now)
        skipped = queue.waiting(self.db, replace(view, reviewer=""), now)
        text = f"All done in {one_line(', '.join(view.tags))}." if view.tags else "All done."
        if skipped:
            text += f" The {skipped} that you skipped will come back within 12 hours."
        if others:
            text += f" {others} more wait in other tags: `bot review --tags all`."
        if unsure:
            text += f" {unsure} unclear titles have no trusted draft: `bot review --unsure`."
        return text
