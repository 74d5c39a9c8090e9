"""Ask the site about cards before they are shown: it may have deleted, closed or changed them."""

from collections.abc import Sequence

from sqlite_utils import Database

from bot.home import Home
from bot.pipeline import outcomes
from bot.stackexchange.client import LOOKUP_SIZE, ApiError, Client
from storage import queue
from storage.log import Entry
from storage.outcomes import missing

FRESH_SECONDS = 600
REPEAT_AFTER = 60  # the API counts the same request within a minute as abuse
NEXT_FEW = 20
TIMEOUT = 2.0


def _check(home: Home, db: Database, entries: Sequence[Entry]) -> tuple[int, str]:
    client = Client(home, db, patience=0, timeout=TIMEOUT)
    if not client.allowance.can_spare():
        return 0, "the API quota is nearly spent"
    try:
        return outcomes.check(home, db, client, entries), ""
    except ApiError as error:
        return 0, str(error)


def refresh(home: Home, view: queue.View) -> tuple[int, str]:
    """Check a page of the best cards if one of the next few is stale, and any that went missing.

    Returns how many turned out to be dealt with, and why the check failed if it did.
    """
    total, trouble = 0, ""
    with home.connect() as db:
        for _ in range(5):  # dropping cards brings unchecked ones forward
            now = home.clock.now()
            best = queue.best(db, view, now, LOOKUP_SIZE)
            stale = [entry for entry in best if abs(now - entry.checked_at) > FRESH_SECONDS]
            due = stale if stale and stale[0] in best[:NEXT_FEW] else []
            due += missing(db, now, REPEAT_AFTER)[:LOOKUP_SIZE]
            gone, trouble = _check(home, db, due) if due else (0, "")
            total += gone
            if not gone:
                break
    return total, trouble


def refresh_one(home: Home, db: Database, entry: Entry) -> str:
    """Check one question, unless that has just been done. Returns why it failed, if it did."""
    fresh = abs(home.clock.now() - entry.checked_at) < REPEAT_AFTER
    return "" if fresh else _check(home, db, [entry])[1]


def why_gone(entry: Entry) -> str:
    """Why there is no title left to fix, as of the last check. Empty if there is one."""
    gone = {
        "seems to be deleted": entry.deleted or entry.missing_since is not None,
        "is closed": entry.closed,
        "has been retitled": bool(entry.retitled),
    }
    return next((why for why in gone if gone[why]), "")
