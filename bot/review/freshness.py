"""Ask the site about cards before they are shown: it may have deleted, closed or changed them."""

from collections.abc import Callable, Sequence

from sqlite_utils import Database

from bot.home import Home
from bot.pipeline import outcomes, suggested_edits
from bot.stackexchange.client import LOOKUP_SIZE, ApiError, Client
from model.questions.sites import is_public
from storage import log, queue
from storage.log import Entry
from storage.outcomes import missing
from storage.suggested_edits import Fate, accepted_by, asked_at, in_hand, unsettled

FRESH_SECONDS = 600
REPEAT_AFTER = 60  # the API counts the same request within a minute as abuse
NEXT_FEW = 20
TIMEOUT = 2.0
WATCHED = 20  # pending edits, and as many of the reviewer's that the site has not shown yet
DAY = 86400
Check = Callable[[Home, Database, Client, Sequence[Entry]], int | None]


def _check(
    home: Home, db: Database, entries: Sequence[Entry], check: Check = outcomes.check
) -> tuple[int, str]:
    client = Client(home, db, patience=0, timeout=TIMEOUT)
    if not client.allowance.can_spare():
        return 0, "the API quota is nearly spent"
    try:
        return check(home, db, client, entries) or 0, ""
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


def refresh_edits(home: Home, view: queue.View) -> str:
    """Ask which of the best cards have a pending edit, and how the reviewer's own edits fare, if
    that is stale for one that matters soon. No card may wait for this. Returns why it failed."""
    with home.connect() as db:
        now = home.clock.now()
        accepted = accepted_by(db, view.reviewer, now - DAY)
        unseen = [
            e.question for e in accepted if e.fate is Fate.UNSEEN and now - e.at > REPEAT_AFTER
        ]
        own = list(log.get_many(db, unseen[:WATCHED]))
        watched = [*in_hand(db, view.reviewer), *own, *unsettled(db, now, WATCHED)]
        best = queue.best(db, view, now, LOOKUP_SIZE - len(watched))
        askable = (entry for entry in [*watched, *best] if is_public(entry.site))
        ages = {entry.id: abs(now - asked_at(db, entry.id)) for entry in askable}
        if all(ages.get(entry.id, 0) <= FRESH_SECONDS for entry in [*watched, *best[:NEXT_FEW]]):
            return ""
        due = list(log.get_many(db, [id_ for id_, age in ages.items() if age >= REPEAT_AFTER]))
        if trouble := _check(home, db, due, suggested_edits.check)[1]:
            return trouble
        # An approved edit has left its question stale, and one of their own may be live at once.
        changed = [
            entry
            for entry in log.get_many(db, [entry.id for entry in due])
            if abs(now - entry.checked_at) > (REPEAT_AFTER if entry.id in unseen else FRESH_SECONDS)
        ]
        return _check(home, db, changed)[1] if changed else ""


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
