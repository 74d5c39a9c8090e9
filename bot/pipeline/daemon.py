"""The bot's recurring jobs, and the scheduler that runs them."""

import logging
import signal
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import islice

from bot.channels.delivery import Courier
from bot.errors import EXPECTED, BotError, describe
from bot.home import Home
from bot.pipeline import outcomes
from bot.pipeline.drafting import draft_pending
from bot.pipeline.polling import poll_site
from bot.pipeline.related import Index
from bot.reports.digest import enqueue_when_due
from bot.reports.health import poll_interval
from bot.reports.wording import duration, one_line
from bot.stackexchange.client import ApiError, Client
from storage import facts, log, polls

OUTCOMES_EVERY = 2 * 3600  # rarely enough that each call has many ids to ask about
DELIVER_EVERY = 2
INDEX_BATCHES = 8  # of missing vectors, in each cycle
logger = logging.getLogger("bot")


class Jobs:
    """Each job opens its own connection, since the scheduler runs them on pool threads."""

    def __init__(self, home: Home) -> None:
        self.home, self.drafter = home, home.drafter()
        self.index = Index(self.drafter)
        self.couriers = [Courier(home, name) for name in home.config.channels]
        drafter = self.drafter
        used = {"version": drafter.version, "provider": drafter.provider, "note": drafter.note}
        with home.connect() as db:
            if facts.get(db, "model", {}).get("version") != self.drafter.version:
                log.retry_failed(db)
            facts.put(db, "model", used)
            facts.put(db, "keyed", bool(home.api_key))

    def poll(self, since: float | None = None) -> None:
        """Poll every site and draft what came. Raises if a site failed, after doing the rest."""
        home, failures = self.home, []
        with home.connect() as db:
            client = Client(home, db)
            for site in home.config.sites:
                try:
                    polled = poll_site(home, db, client, site, since)
                except ApiError as error:
                    polled = None
                    failures.append(f"{site}: {error}")
                    polls.record(db, site, home.clock.now(), str(error))
                try:
                    reported = draft_pending(home, db, self.drafter, self.index)
                except BotError as error:
                    polls.record(db, site, home.clock.now(), str(error))
                    raise
                if polled:
                    polls.record(db, site, home.clock.now())
                    more = "" if polled.caught_up else "; more to fetch in the next poll"
                    counts = (
                        f"{polled.fetched} fetched, {polled.logged} logged, {reported} reported"
                    )
                    logger.info("%s: %s%s", site, counts, more)
            for _ in islice(self.index.catch_up(db), INDEX_BATCHES):
                if home.clock.stopping.is_set():
                    break
        if failures:
            raise BotError("; ".join(failures))

    def follow_up(self) -> None:
        """Outcomes and retention, when they are due."""
        home, now = self.home, self.home.clock.now()
        with home.connect() as db:
            if 0 <= now - facts.get(db, "followed up", 0) < OUTCOMES_EVERY:
                return
            if days := home.config.storage.keep_bodies_days:
                log.forget_bodies(db, now - days * 86400)
            outcomes.follow(home, db, Client(home, db))
            facts.put(db, "followed up", now)

    def cycle(self, since: float | None = None) -> None:
        try:
            self.poll(since)
        finally:
            self.follow_up()

    def digest(self) -> None:
        with self.home.connect() as db:
            enqueue_when_due(self.home, db)

    def deliver(self) -> None:
        for courier in self.couriers:
            courier.deliver()


def _guarded(job: Callable[[], object]) -> Callable[[], None]:
    def run() -> None:
        try:
            job()
        except EXPECTED as error:
            logger.error("%s", one_line(describe(error)))

    return run


def run(home: Home, since: float | None = None) -> None:
    """Until SIGTERM or Ctrl-C."""
    from apscheduler.schedulers.background import BackgroundScheduler

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: home.clock.stopping.set())
    jobs, interval = Jobs(home), poll_interval(home)
    drafter = jobs.drafter
    why = f" ({drafter.note})" if drafter.note else ""
    logger.info("model %s on %s%s", jobs.drafter.version, drafter.provider, why)
    logger.info("polling %s every %s", ", ".join(home.config.sites), duration(interval))
    windows = iter([since])

    def cycle() -> None:
        _guarded(lambda: jobs.cycle(next(windows, None)))()
        jobs.digest()  # after the first poll, so that a start does not report a dead poller

    every: list[tuple[Callable[[], object], float]] = [
        (cycle, interval),
        *((courier.deliver, DELIVER_EVERY) for courier in jobs.couriers),
    ]
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # a slow job may skip a turn
    scheduler = BackgroundScheduler(timezone=UTC, job_defaults={"misfire_grace_time": None})
    for job, seconds in every:
        scheduler.add_job(
            _guarded(job), "interval", seconds=seconds, next_run_time=datetime.now(UTC)
        )
    scheduler.add_job(_guarded(jobs.digest), "interval", seconds=30)
    scheduler.start()
    while not home.clock.stopping.wait(1):
        pass
    scheduler.shutdown()
    logger.info("stopped")
