"""Queue the digest once a day."""

from dataclasses import replace
from datetime import datetime, time, timedelta

import msgspec
from sqlite_utils import Database

from bot.home import Home
from bot.reports.digest.gathering import Digest, gather, local_time
from storage import outbox, polls
from storage.database import writing

FIRST_AFTER = 3600  # seconds of polling, before which a digest would have nothing to say


def enqueue(home: Home, db: Database, again: bool = False) -> bool:
    """Queue today's digest on every channel that takes it. False if that was done already."""
    digest, now = gather(home, db), home.clock.now()
    with writing(db):
        first = outbox.claim_digest(db, digest.day)
        if first or again:
            key = f"digest-{digest.day}" + ("" if first else f"-{now:.0f}")
            payload = msgspec.json.encode(replace(digest, name=key)).decode()
            for name, channel in home.config.channels.items():
                if channel.digest:
                    outbox.enqueue(db, name, key, now, payload=payload)
    return first or again


def queued(payload: str) -> Digest:
    return msgspec.json.decode(payload, type=Digest)


def _due_today(home: Home) -> datetime:
    local, at = local_time(home, home.clock.now()), time.fromisoformat(home.config.digest.time)
    return datetime.combine(local.date(), at, local.tzinfo)


def is_too_new(home: Home, db: Database) -> bool:
    """Whether polling began too late for today's digest. The first one then goes tomorrow."""
    began = polls.first(db) or 0
    return _due_today(home).timestamp() - FIRST_AFTER < began <= home.clock.now()


def enqueue_when_due(home: Home, db: Database) -> None:
    """Keyed by the local date, so a repeated or skipped hour and a restart change nothing."""
    local = local_time(home, home.clock.now())
    if local >= _due_today(home) and not outbox.has_digest(db, local.date().isoformat()):
        outbox.release_digests_after(db, (local.date() + timedelta(days=1)).isoformat())
        enqueue(home, db)
