"""Work that no page waits for: asking the site about cards, and drafting when no daemon runs."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from bot.errors import EXPECTED, describe
from bot.review import freshness
from bot.web.models import Models
from storage import log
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
        self._closed = False
        self._checker, self._drafter = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._checks: dict[str, Future[None]] = {}  # each reviewer's latest

    def check(self, view: View, card: int | None) -> None:
        """Ask the site about the view's best cards and the one on screen, if they are stale."""
        latest = self._checks.get(view.reviewer)
        resting = abs(self.home.clock.now() - self._failed_at) < freshness.REPEAT_AFTER
        if not resting and (latest is None or latest.done()):
            job = self._checker.submit(_reported, lambda: self._check(view, card))
            self._checks[view.reviewer] = job

    def _check(self, view: View, card: int | None) -> None:
        _, trouble = freshness.refresh(self.home, view)
        if card and not trouble:  # a link may lead to a card that is not among the best
            with self.home.connect() as db:
                entry = log.get(db, card)
                if abs(self.home.clock.now() - entry.checked_at) > freshness.FRESH_SECONDS:
                    trouble = freshness.refresh_one(self.home, db, entry)
        self.trouble, self._failed_at = trouble, self.home.clock.now() if trouble else 0

    def draft(self) -> None:
        """See that the questions which await drafts get them."""
        self._drafter.submit(_reported, self._draft)

    def _draft(self) -> None:
        if not self.home.poller_is_running():
            for _ in self.models.draft_backlog():
                if self._closed:
                    return

    def close(self) -> None:
        self._closed = True
        for worker in (self._checker, self._drafter):
            worker.shutdown(cancel_futures=True)
