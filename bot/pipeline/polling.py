"""Fetch each site's new questions into the log."""

import logging
from dataclasses import dataclass

from sqlite_utils import Database

from bot.config import Site
from bot.entries import as_row
from bot.home import Home
from bot.stackexchange.client import Client
from model.questions.question import Question
from storage import facts, log
from storage.database import writing

OVERLAP = 120  # seconds fetched again, for questions that the API's caches showed late
logger = logging.getLogger("bot")


@dataclass
class Polled:
    fetched: int = 0
    logged: int = 0
    caught_up: bool = False


def wanted(question: Question, site: Site) -> bool:
    tags = set(question.tags)
    in_tags = (not site.tags or not tags.isdisjoint(site.tags)) and tags.isdisjoint(
        site.exclude_tags
    )
    return in_tags and not question.closed and (question.score or 0) <= site.max_score


def poll_site(home: Home, db: Database, client: Client, name: str, since: float | None) -> Polled:
    """Pages are walked by date, not by offset, so a deletion cannot make us skip a question."""
    site, api, now = home.config.sites[name], home.config.api, home.clock.now()
    end = int(now - site.min_age_minutes * 60)
    first = int(end - api.first_poll_hours * 3600 if since is None else now - since)
    start, page = facts.get(db, f"cursor {name}", [first, 1])
    if since is not None and first < start:
        start, page = first, 1
    start = max(start, 0)
    facts.put(db, f"cursor {name}", [start, page])  # a failed first poll must not lose its window
    tag = site.tags[0] if len(site.tags) == 1 else None  # several would mean all of them
    polled = Polled(caught_up=start > end)
    for _ in range(api.max_pages):
        if polled.caught_up or home.clock.stopping.is_set():
            break
        reply = client.created(name, start, end, page, tag)
        if reply.unreadable:
            logger.warning("%s: %d items were not readable questions", name, reply.unreadable)
        newest = max((q.creation_date or 0 for q in reply.questions), default=start)
        polled.caught_up = not reply.has_more
        if polled.caught_up:
            # Should our clock run fast, the cursor must still not pass the site's present.
            start, page = int(min(end, client.server_time - site.min_age_minutes * 60)) - OVERLAP, 1
        elif newest > start:
            start, page = newest, 1
        else:  # a whole page from one second
            page += 1
        rows = [as_row(question) for question in reply.questions if wanted(question, site)]
        with writing(db):
            polled.logged += log.add(db, rows, "pending", now)
            facts.put(db, f"cursor {name}", [start, page])
        polled.fetched += len(reply.questions)
    return polled
