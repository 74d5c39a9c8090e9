"""Find out what became of reported questions on their site."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sqlite_utils import Database

from bot.errors import BotError
from bot.home import Home
from model.drafting.rules import is_cosmetic, without_status
from model.questions.question import Question
from model.text.overlap import jaccard
from storage import log, queue, verdicts
from storage.database import writing
from storage.log import Entry

if TYPE_CHECKING:
    from bot.stackexchange.client import Client

CHECK_AFTER = (3600, 86400, 3 * 86400, 7 * 86400, 30 * 86400)  # seconds after it was first seen
PER_ROUND = 1000  # questions of one site


def _likeness(title: str, ours: Sequence[str]) -> str:
    if any(is_cosmetic(title, draft) for draft in ours):
        return "draft"
    return "close" if any(jaccard(title, draft) >= 0.6 for draft in ours) else "other"


def _changes(entry: Entry, live: Question | None, chosen: str) -> dict[str, Any]:
    if live is None:
        return {"deleted": True}
    title = without_status(live.title)
    changes: dict[str, Any] = {"deleted": False, "closed": live.closed}
    changes["answered"] = live.answer_count > 0
    if title != without_status(entry.title):
        likeness = _likeness(title, entry.titles)
        if likeness == "other" and chosen and _likeness(title, [chosen]) != "other":
            likeness = "close"  # a reviewer's edit of our draft
        changes |= {"current_title": title, "retitled": likeness, "rolled_back": False}
    elif entry.retitled:
        changes |= {"current_title": "", "retitled": "", "rolled_back": True}
    return changes


def _record(db: Database, id_: int, live: Question | None, now: float) -> bool:
    entry, verdict = log.get(db, id_), verdicts.standing(db, id_)
    changes = _changes(entry, live, verdict.title if verdict else "")
    later = (entry.seen_at + age for age in CHECK_AFTER if entry.seen_at + age > now)
    next_check = next(later, None) if live and (entry.report or verdict) else None
    log.update(db, id_, checked_at=now, next_check=next_check, **changes)
    why = next((name for name in ("deleted", "closed", "retitled") if changes.get(name)), "")
    return bool(why) and queue.drop(db, id_, why)


def check(home: Home, db: Database, client: "Client", entries: Sequence[Entry]) -> int:
    """Record each entry's outcome. Returns how many left the queue as already dealt with."""
    by_site = defaultdict(list)
    for entry in entries:
        by_site[entry.site].append(entry)
    dropped = 0
    for site, group in by_site.items():
        live = client.by_ids(site, [entry.question_id for entry in group])
        with writing(db):
            for entry in group:
                if entry.question_id in live:
                    dropped += _record(db, entry.id, live[entry.question_id], home.clock.now())
    return dropped


def follow(home: Home, db: Database, client: "Client") -> None:
    """Check what is due, 100 ids a call, for as long as the quota can spare it."""
    for site in home.config.sites:
        due = log.due_for_check(db, site, home.clock.now(), PER_ROUND)
        try:
            for start in range(0, len(due), 100):
                if client.can_spare() and not home.clock.stopping.is_set():
                    check(home, db, client, due[start : start + 100])
        except BotError as error:
            logging.getLogger("bot").warning("%s: outcomes were not checked: %s", site, error)
