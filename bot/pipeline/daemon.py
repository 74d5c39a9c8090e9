"""The scheduler that runs the jobs."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from bot.clock import duration
from bot.errors import EXPECTED, describe
from bot.home import Home
from bot.pipeline.jobs import Jobs
from bot.pipeline.writer_process import installed
from bot.reports.health import GET_THE_WRITER, why_the_older_serves
from model.text.visible import one_line
from storage import handoff
from storage.database import writing

DELIVER_EVERY, DRAFT_EVERY, DIGEST_EVERY = 2.0, 5.0, 30.0  # seconds
LEARN_EVERY = 600.0  # seconds between looks at whether the daily fit is due
TICK = 1  # seconds between looks at the clock
CLOCK_STEP = 30  # seconds; a smaller jump is not taken for a change of the clock
logger = logging.getLogger("bot")


def _guarded(job: Callable[[], object]) -> Callable[[], None]:
    """Log a job's failure, but not over and over."""
    last_failure = ""

    def run() -> None:
        nonlocal last_failure
        try:
            job()
        except EXPECTED as error:
            if (failure := one_line(describe(error))) != last_failure:
                logger.error("%s", failure)
            last_failure = failure
        else:
            last_failure = ""

    return run


def _introduce(home: Home, jobs: Jobs) -> None:
    small = jobs.drafting.small
    why = f" ({small.note})" if small.note else ""
    logger.info("small model %s on %s%s", small.version, small.provider, why)
    if home.config.model.writer and not installed(home):
        logger.info("the small model serves; %s", GET_THE_WRITER)
    if home.has_older_writer():
        logger.info("the writer: %s", why_the_older_serves())
    if server := home.config.model.server:
        logger.info("unclear titles go to %s at %s", server.name, server.url)
    logger.info("polling %s every %s", ", ".join(home.config.sites), duration(jobs.interval))


def run(jobs: Jobs, since: float | None = None) -> None:
    """Until the home's clock is told to stop."""
    home, windows = jobs.home, iter([since])
    _introduce(home, jobs)
    with home.connect() as db, writing(db):
        handoff.try_again(db)

    def cycle() -> None:
        try:
            jobs.cycle(next(windows, None))
        finally:
            jobs.digest()

    every: list[tuple[Callable[[], object], float]] = [
        (cycle, interval := jobs.interval),
        (jobs.draft, DRAFT_EVERY),
        (jobs.keep_writing, DRAFT_EVERY),
        (jobs.ask_server, DRAFT_EVERY),
        (jobs.digest, DIGEST_EVERY),
        (jobs.learn, LEARN_EVERY),
        (jobs.search, DRAFT_EVERY),
        *((worker.deliver, DELIVER_EVERY) for worker in jobs.workers),
    ]
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # a slow job may skip a turn
    scheduler = BackgroundScheduler(
        timezone=UTC,
        executors={"default": ThreadPoolExecutor(len(every))},
        job_defaults={"misfire_grace_time": None},
    )
    polling, *_ = scheduled = [
        scheduler.add_job(
            _guarded(job), "interval", seconds=seconds, next_run_time=datetime.now(UTC)
        )
        for job, seconds in every
    ]
    scheduler.start()
    last_tick = time.time()
    while not home.clock.stopping.wait(TICK):
        if jobs.interval != interval:
            interval = jobs.interval
            polling.reschedule("interval", seconds=interval)
        elapsed, last_tick = time.time() - last_tick, time.time()
        # The scheduler goes by the wall clock, and would sit out the hour that it was set back.
        if abs(elapsed) > CLOCK_STEP:
            for job in scheduled:
                job.modify(next_run_time=datetime.now(UTC))
    jobs.close()
    scheduler.shutdown()
