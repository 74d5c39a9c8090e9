"""Work that no page waits for: asking the site about cards, and the daemon's work if none runs."""

import logging
import threading
from collections.abc import Callable

from bot.errors import EXPECTED, describe
from bot.pipeline.duplicates import ScreenSearch
from bot.review import freshness
from bot.web.models import Models
from storage import handoff, log
from storage.handoff import Awaits
from storage.queue import View


def _reported(work: Callable[[], None]) -> None:
    try:
        work()
    except EXPECTED as error:
        logging.getLogger("bot").warning("%s", describe(error))
    except Exception:
        logging.getLogger("bot").exception("Work in the background failed")


class Background:
    def __init__(self, models: Models) -> None:
        self.models, self.home = models, models.home
        self.trouble = ""  # why the last check failed, if it did
        self._failed_at = 0.0
        self._checking, self._drafting = threading.Lock(), threading.Lock()
        self._checks: dict[str, threading.Thread] = {}  # each reviewer's latest
        self._search, self._searching = ScreenSearch(self.home), threading.Lock()
        self._closed = False

    def _start(self, work: Callable[[], None], turn: threading.Lock) -> threading.Thread:
        def run() -> None:
            with turn:
                if not self._closed:
                    _reported(work)

        thread = threading.Thread(target=run, daemon=True)  # a stop does not wait for it
        thread.start()
        return thread

    def check(self, view: View, card: int | None) -> None:
        """Ask the site about the view's best cards and the one on screen, if they are stale."""
        latest = self._checks.get(view.reviewer)
        resting = abs(self.home.clock.now() - self._failed_at) < freshness.REPEAT_AFTER
        if not resting and not (latest and latest.is_alive()):
            self._checks[view.reviewer] = self._start(
                lambda: self._check(view, card), self._checking
            )

    def _check(self, view: View, card: int | None) -> None:
        _, trouble = freshness.refresh(self.home, view)
        if card and not trouble:  # a link may lead to a card that is not among the best
            with self.home.connect() as db:
                entry = log.get(db, card)
                if abs(self.home.clock.now() - entry.checked_at) > freshness.FRESH_SECONDS:
                    trouble = freshness.refresh_one(self.home, db, entry)
        trouble = trouble or freshness.refresh_edits(self.home, view)
        self.trouble, self._failed_at = trouble, self.home.clock.now() if trouble else 0
        with self.home.connect() as db:  # a question that its asker changed has lost its drafts
            if handoff.count(db, Awaits.SMALL) and not self._drafting.locked():
                self.draft()
        if not self._searching.locked():
            self._start(self._search.run, self._searching)

    def draft(self) -> None:
        """See that the questions which await drafts get them."""
        self._start(self.models.draft_backlog, self._drafting)

    def finish(self, seconds: float) -> None:
        """Start no more work, and wait up to this long for each kind that is under way."""
        self._closed = True
        for turn in (self._checking, self._drafting, self._searching):
            if turn.acquire(timeout=seconds):
                turn.release()

    def close(self) -> None:
        self._closed = True
        self._search.close()
        self.models.close()
