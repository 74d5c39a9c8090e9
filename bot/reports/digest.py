"""Gather the daily digest's facts, and queue it once a day."""

import json
from dataclasses import asdict
from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import Any, Literal
from zoneinfo import ZoneInfo

from sqlite_utils import Database

from bot.home import Home
from bot.reports import health
from bot.reports.wording import REASONS, duration
from storage import figures, outbox, polls, queue, verdicts
from storage.database import writing

DAY = 86400


def local_time(home: Home) -> datetime:
    return datetime.fromtimestamp(home.clock.now(), ZoneInfo(home.config.digest.zone))


def _gaps(home: Home, db: Database) -> str:
    now = home.clock.now()
    spans = (
        later - earlier
        for site in home.config.sites
        for earlier, later in pairwise([*polls.good_times(db, site, now - DAY, now), now])
    )
    gaps = [span for span in spans if span > health.stale_after(home, db)]
    return f"{len(gaps)} in 24 h, the longest {duration(max(gaps))}" if gaps else "none in 24 h"


def gather(home: Home, db: Database) -> dict[str, Any]:
    now = home.clock.now()
    status = health.status(home, db)
    misses = []
    for entry in figures.worst_misses(db, now - 7 * DAY, 3):
        verdict = verdicts.standing(db, entry.id)
        why = REASONS[verdict.reason] if verdict and verdict.reason else "rolled back"
        misses.append({"entry": asdict(entry), "why": why})
    kinds: tuple[Literal["fault", "model"], ...] = ("fault", "model")
    daily = figures.daily(db, now - 30 * DAY + 1)
    return {
        "day": local_time(home).date().isoformat(),
        "healthy": status.healthy,
        "health": [*health.status_lines(status, now), ("Gaps", _gaps(home, db))],
        "open": status.backlog["open"],
        "best": [asdict(entry) for entry in queue.best(db, queue.View(), now, 5)],
        "funnel": {f"{days}": figures.funnel(db, now - days * DAY) for days in (1, 7)},
        "acceptance": {
            by: {f"{days}": figures.acceptance(db, by, now - days * DAY) for days in (7, 30)}
            for by in kinds
        },
        "rejected": figures.blame(db, now - 7 * DAY),
        "trend": [daily.get(day, [0, 0]) for day in range(30)],
        "misses": misses,
    }


def enqueue(home: Home, db: Database, again: bool = False) -> bool:
    """Queue today's digest on every channel that takes it. False if that was done already."""
    facts, now = gather(home, db), home.clock.now()
    with writing(db):
        first = outbox.claim_digest(db, facts["day"])
        if first or again:
            facts["name"] = f"digest-{facts['day']}" + ("" if first else f"-{now:.0f}")
            for name, channel in home.config.channels.items():
                if channel.digest:
                    outbox.enqueue(db, name, facts["name"], now, payload=json.dumps(facts))
    return first or again


def enqueue_when_due(home: Home, db: Database) -> None:
    """Keyed by the local date, so a repeated or skipped hour and a restart change nothing."""
    local = local_time(home)
    due = local.time() >= time.fromisoformat(home.config.digest.time).replace(tzinfo=None)
    if due and not outbox.has_digest(db, local.date().isoformat()):
        outbox.release_digests_after(db, (local.date() + timedelta(days=1)).isoformat())
        enqueue(home, db)
