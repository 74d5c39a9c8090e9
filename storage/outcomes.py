"""What the sites say of logged questions, and when to ask them again."""

from dataclasses import dataclass

from sqlite_utils import Database

from storage import log
from storage.log import Entry
from storage.states import Event, State, move

LONGEST_WAIT = 31 * 86400  # a check that is further off was planned by a fast clock


@dataclass(frozen=True)
class Sighting:
    """A question as its site has it now."""

    closed: bool
    answered: bool
    current_title: str  # empty if it is the title first seen
    retitled: str
    rolled_back: bool


def record(db: Database, id_: int, seen: Sighting, now: float, next_check: float | None) -> None:
    checked = {"checked_at": now, "next_check": next_check}
    db.table("questions").update(id_, vars(seen) | checked | {"deleted": 0, "missing_since": None})


def record_missing(db: Database, id_: int, now: float, next_check: float) -> None:
    """A lookup lacked the question. That alone does not prove it deleted."""
    sql = """UPDATE questions SET checked_at = :now, next_check = :next_check,
        missing_since = min(coalesce(missing_since, :now), :now) WHERE id = :id"""
    db.execute(sql, {"now": now, "next_check": next_check, "id": id_})


def record_deleted(db: Database, id_: int, now: float, next_check: float | None) -> None:
    sql = """UPDATE questions SET deleted = 1, missing_since = NULL, checked_at = ?, next_check = ?
        WHERE id = ?"""
    db.execute(sql, [now, next_check, id_])


def drop(db: Database, id_: int, why: str) -> bool:
    """Take a card out of the queue, unless a verdict came first."""
    moved = move(db, id_, Event.DROP, State.DROPPED)
    db.execute("UPDATE questions SET note = ? WHERE id = ? AND state = 'dropped'", [why, id_])
    return moved


def reopen(db: Database, entry: Entry) -> bool:
    """Put a dropped card back in the tier that it came from."""
    moved = move(db, entry.id, Event.REOPEN, State.OPEN if entry.report else State.UNSURE)
    if moved:
        db.execute("UPDATE questions SET note = '' WHERE id = ?", [entry.id])
    return moved


def check_by(db: Database, id_: int, at: float) -> None:
    sql = "UPDATE questions SET next_check = min(coalesce(next_check, :at), :at) WHERE id = :id"
    db.execute(sql, {"id": id_, "at": at})


def make_stale(db: Database, id_: int, now: float) -> None:
    """Have both review and the daemon ask about the question again."""
    db.execute("UPDATE questions SET checked_at = 0, next_check = ? WHERE id = ?", [now, id_])


def due(db: Database, now: float, limit: int, among: str = "TRUE") -> list[Entry]:
    """The questions to ask about, with those whose check a fast clock put off. The limit is for
    each site, so that one which cannot be checked holds up no other."""
    planned_at = "iif(checked_at, checked_at, seen_at)"
    numbered = f"""SELECT id, row_number() OVER (PARTITION BY site ORDER BY next_check) AS place
        FROM questions INDEXED BY due WHERE next_check IS NOT NULL AND ({among})
        AND (next_check NOT BETWEEN :now + 0.001 AND :now + {LONGEST_WAIT}
            OR {planned_at} > :now + 3600)"""
    where = f"id IN (SELECT id FROM ({numbered}) WHERE place <= :limit)"
    return log.select(db, where, {"now": now, "limit": limit})


def due_edits(db: Database, now: float, limit: int) -> list[Entry]:
    """Of those that are due, the accepted ones and their partners."""
    return due(db, now, limit, "state = 'accepted' OR id IN (SELECT partner FROM pairs)")


def missing(db: Database, now: float, seconds: float) -> list[Entry]:
    """The questions that a lookup lacked, and that have not been asked about for `seconds`."""
    return log.select(db, "missing_since > 0 AND abs(? - checked_at) >= ?", [now, seconds])


def lately_alive(db: Database, site: str, limit: int) -> list[int]:
    """The ids of the site's newest questions that are not known to be gone."""
    sql = """SELECT question_id FROM questions WHERE site = ? AND question_id > 0
        AND NOT deleted AND missing_since IS NULL ORDER BY question_id DESC LIMIT ?"""
    return [question_id for (question_id,) in db.execute(sql, [site, limit])]
