"""The bot's recurring jobs. Each opens its own connection, since they run on pool threads."""

import logging
import math
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice

from sqlite_utils import Database

from bot.channels.delivery import DeliveryWorker
from bot.errors import EXPECTED, BotError, describe
from bot.home import Home
from bot.learning import applying, wording
from bot.pipeline import duplicates, following
from bot.pipeline.drafting import Drafting
from bot.pipeline.polling import look_again, poll_site
from bot.pipeline.writer_process import HARMLESS, WriterFailed
from bot.reports.digest.schedule import enqueue_when_due, is_too_new
from bot.stackexchange.client import ApiError, Client
from bot.stackexchange.quota import Allowance
from storage import bodies, drafts, facts, polls
from storage.database import writing
from storage.facts import Poller, Serving

FOLLOW_UP_EVERY = 2 * 3600  # rarely enough that each call has many ids to ask about
ASLEEP_AFTER = 600  # seconds without a job, after which the machine is taken to have slept
DRAFT_BATCHES = 4  # after each poll; the rest is the drafting job's
WRITER_SECONDS = 90  # for each `bot poll`, so that it ends before the next is due
SERVER_SECONDS = 30  # likewise, for starting requests to a model server
INDEX_BATCHES = 8  # of missing vectors, after each poll
logger = logging.getLogger("bot")


class Jobs:
    def __init__(self, home: Home) -> None:
        self.home, self.drafting = home, Drafting(home)
        self.workers = [DeliveryWorker(home, name) for name in home.config.channels]
        self.has_polled, self.awake_at = False, home.clock.now()
        self.turn = threading.Lock()  # so that two jobs do not draft the same questions
        small = self.drafting.small
        with home.connect() as db, writing(db):
            if facts.SERVING.get(db).small != small.version:
                drafts.retry_failed(db)
            serving = Serving(small.version, small.encoder_version, small.provider, small.note)
            facts.SERVING.put(db, serving)
            self._note_interval(db)

    def close(self) -> None:
        self.drafting.close()

    def _note_interval(self, db: Database) -> None:
        self.interval = Allowance(self.home, db).poll_interval()
        facts.POLLER.put(db, Poller(bool(self.home.api_key), self.interval))

    def _draft(self, db: Database, batches: int | None = DRAFT_BATCHES) -> int:
        """Run the small model, unless another job does. Returns how many were reported."""
        if not self.turn.acquire(blocking=False):
            return 0
        failure = ""
        try:
            reported = sum(count for _, count in islice(self.drafting.with_small(db), batches))
        except BotError as error:
            failure = describe(error)
            raise
        finally:
            self.turn.release()
            if failure != facts.SMALL_FAILURE.get(db):
                facts.SMALL_FAILURE.put(db, failure)
        return reported + self.drafting.release_held_back(db)

    def draft(self) -> None:
        """For what a poll did not bring or has left, and for a writer that is late."""
        with self.home.connect() as db:
            self._draft(db, batches=None)

    def write(
        self, seconds: float = math.inf, after_each: Callable[[], None] = lambda: None
    ) -> None:
        """Have the writer read what awaits it, calling `after_each` batch."""
        read = reported = 0
        with self.home.connect() as db:
            for batch in self.drafting.with_writer(db, seconds=seconds):
                read, reported = read + batch.read, reported + batch.reported
                after_each()
        if read:
            logger.info("the writer read %d, and %d were reported", read, reported)

    def ask_server(self, seconds: float = math.inf) -> None:
        """Have the model server, if there is one, draft for the unclear titles."""
        with self.home.connect() as db:
            batches = list(self.drafting.with_server(db, seconds=seconds))
        read, reported = sum(b.read for b in batches), sum(b.reported for b in batches)
        if read:
            logger.info("the model server read %d, and %d were reported", read, reported)

    def keep_writing(self) -> None:
        """For the daemon, which loads and tries the writer even when there is no work, so that a
        fault shows at once and a repair is noticed."""
        self.write()
        writer = self.drafting.writer
        if writer.may_try and not writer.has_drafted:
            with suppress(WriterFailed):
                writer.suggest([HARMLESS])
            self.write()  # which stores the outcome for `bot status`

    def poll(self, since: float | None = None) -> None:
        """Poll every site and draft what came. Raises if a site failed, after doing the rest."""
        home, failures, fetched = self.home, [], {}
        with home.connect() as db:
            client = Client(home, db)
            for site in home.config.sites:
                try:
                    fetched[site] = poll_site(home, db, client, site, since)
                except ApiError as error:
                    failures.append(f"{site}: {error}")
                    polls.record(db, site, home.clock.now(), str(error))
            self.has_polled, self.awake_at = True, home.clock.now()
            self._note_interval(db)
            for site, polled in fetched.items():
                more = "" if polled.caught_up else "; more to fetch in the next poll"
                logger.info(
                    "%s: %d fetched, %d logged%s", site, polled.fetched, polled.logged, more
                )
            if reported := self._draft(db):
                logger.info("%d reported", reported)
            for _ in islice(self.drafting.index.catch_up(db), INDEX_BATCHES):
                if home.clock.stopping.is_set():
                    break
        if failures:
            raise BotError("; ".join(failures))

    def follow_up(self) -> None:
        """Outcomes, second looks and retention, when they are due."""
        home, now = self.home, self.home.clock.now()
        with home.connect() as db:
            client = Client(home, db)
            if 0 <= now - facts.FOLLOWED_UP.get(db) < FOLLOW_UP_EVERY:
                following.confirm_deletions(home, db, client)
                return
            facts.LOOKUPS.clear(db)  # they hold bodies, and are of use for only a minute
            if days := home.config.storage.keep_bodies_days:
                # This cannot be undone, so both clocks must agree that the time has come.
                bodies.forget(db, min(now, facts.API_TIME.get(db)) - days * 86400)
            following.follow(home, db, client)
            for site in home.config.sites:
                try:
                    if client.allowance.can_spare() and look_again(home, db, client, site):
                        self._draft(db)
                except ApiError as error:
                    logger.warning("%s: the second look failed: %s", site, error)
            facts.FOLLOWED_UP.put(db, now)

    def cycle(self, since: float | None = None) -> None:
        try:
            self.poll(since)
        finally:
            self.follow_up()

    def digest(self) -> None:
        """Queue the digest if it is due. After a start, or after the machine has slept, it waits
        for a poll: until then the last poll is old, and the digest would call the poller dead."""
        now = self.home.clock.now()
        if abs(now - self.awake_at) > ASLEEP_AFTER:
            self.has_polled = False
        self.awake_at = now
        if self.has_polled:
            with self.home.connect() as db:
                if not is_too_new(self.home, db):
                    enqueue_when_due(self.home, db)

    def learn(self) -> None:
        """Fit the queue to the team's verdicts, if that is due."""
        with self.home.connect() as db:
            change = applying.learn_when_due(db, self.home.clock.now())
        if change and (change.in_effect or change.was_in_effect):
            logger.info("%s %s", wording.headline(change), wording.moves(change))

    def search(self) -> None:
        """Look for duplicates of the cards that reviewers will see next."""
        try:
            duplicates.search_ahead(self.home, self.drafting.small.embed)
        except ApiError as error:
            logger.warning("the search for duplicates failed: %s", error)

    def deliver(self) -> None:
        for worker in self.workers:
            worker.deliver()

    def once(self, since: float | None = None, writer_seconds: float = WRITER_SECONDS) -> None:
        """Poll, draft with every model and deliver, even if the poll fails. What a model does not
        reach in its time goes out with an earlier one's draft, and awaits the next run."""
        failures = []
        for job in (partial(self.cycle, since), self.draft):
            try:
                job()
            except EXPECTED as error:
                failures.append(error)
            self.deliver()
        self.write(writer_seconds, after_each=self.deliver)
        self.ask_server(SERVER_SECONDS)
        with self.home.connect() as db:
            self.drafting.release_held_back(db, at_once=True)
        self.deliver()
        self.learn()
        self.search()
        if failures:
            raise failures[0]
