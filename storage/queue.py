"""The review queue: its order, leases and skips, and the steps that can be undone."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from storage import log
from storage.database import writing
from storage.log import Entry
from storage.states import REVIEWABLE, State

LEASE_SECONDS = 600
SKIP_SECONDS = 12 * 3600
KEPT_STEPS = 10_000
_BEST_FIRST = "ORDER BY priority DESC, confidence DESC, id"
# A lease or a skip that ends later than any could was made under a fast clock, and has lapsed.
_FREE = f"(holder IS :holder OR held_until NOT BETWEEN :now + 0.001 AND :now + {2 * LEASE_SECONDS})"
_IN_VIEW = f"""state = :state
    AND (:tags = '[]' OR EXISTS (
        SELECT 1 FROM json_each(:tags) WHERE instr(questions.tags, json_quote(value))))
    AND id NOT IN (SELECT question FROM skips WHERE reviewer = :reviewer
        AND until > :now AND until <= :now + {2 * SKIP_SECONDS})"""
_SERVED = f"{_IN_VIEW} AND missing_since IS NULL"  # one that may be deleted waits to be confirmed


@dataclass(frozen=True)
class View:
    """One reviewer's part of a queue: `open`, or the second tier, `unsure`."""

    state: State = State.OPEN
    tags: Sequence[str] = ()
    reviewer: str = ""

    def values(self, now: float) -> dict[str, Any]:
        tags = json.dumps(list(self.tags))
        return {"state": self.state, "tags": tags, "reviewer": self.reviewer, "now": now}


def best(db: Database, view: View, now: float, limit: int) -> list[Entry]:
    return log.select(db, f"{_SERVED} {_BEST_FIRST} LIMIT {limit:d}", view.values(now))


def listed(db: Database, view: View, now: float) -> Iterator[Entry]:
    """The whole view, best first, without holding it in memory."""
    sql = f"SELECT id FROM questions WHERE {_IN_VIEW} {_BEST_FIRST}"
    return log.get_many(db, [id_ for (id_,) in db.execute(sql, view.values(now))])


def waiting(db: Database, view: View, now: float) -> int:
    sql = f"SELECT count(*) FROM questions WHERE {_SERVED}"
    return int(db.execute(sql, view.values(now)).fetchone()[0])


def hold(db: Database, id_: int, holder: str, reviewer: str, now: float) -> bool:
    """Take or renew a lease. False if the card is another's, or can take no verdict."""
    sql = f"""UPDATE questions
        SET holder = :holder, held_by = :reviewer, held_until = :now + {LEASE_SECONDS}
        WHERE id = :id AND +state IN (SELECT value FROM json_each(:states)) AND {_FREE}"""
    values = {"holder": holder, "now": now, "id": id_, "states": json.dumps(list(REVIEWABLE))}
    return db.execute(sql, values | {"reviewer": reviewer}).rowcount == 1


def claim(db: Database, view: View, holder: str, now: float) -> Entry | None:
    """Lease the best card that nobody else holds, in place of any that the holder had."""
    with writing(db):
        release(db, holder)
        where = f"{_SERVED} AND {_FREE} {_BEST_FIRST} LIMIT 1"
        for entry in log.select(db, where, view.values(now) | {"holder": holder}):
            hold(db, entry.id, holder, view.reviewer, now)
            return entry
    return None


def release(db: Database, holder: str) -> None:
    db.execute("UPDATE questions SET holder = NULL, held_until = 0 WHERE holder = ?", [holder])


def release_reviewer(db: Database, reviewer: str) -> None:
    """Free the cards that a reviewer holds, on any screen."""
    sql = """UPDATE questions SET holder = NULL, held_until = 0
        WHERE holder IS NOT NULL AND held_by = ?"""
    db.execute(sql, [reviewer])


def skip(db: Database, id_: int, reviewer: str, now: float) -> None:
    db.execute("INSERT OR REPLACE INTO skips VALUES (?, ?, ?)", [reviewer, id_, now + SKIP_SECONDS])


def unskip(db: Database, id_: int, reviewer: str) -> None:
    db.execute("DELETE FROM skips WHERE reviewer = ? AND question = ?", [reviewer, id_])


def push_step(db: Database, holder: str, id_: int, action: str) -> None:
    sql = "INSERT INTO steps (holder, question, action) VALUES (?, ?, ?)"
    newest = db.execute(sql, [holder, id_, action]).lastrowid or 0
    db.execute("DELETE FROM steps WHERE id <= ?", [newest - KEPT_STEPS])


def pop_step(db: Database, holder: str) -> tuple[int, str] | None:
    """Remove and return the holder's last step: its card and its action."""
    sql = """DELETE FROM steps WHERE id = (SELECT max(id) FROM steps WHERE holder = ?)
        RETURNING question, action"""
    rows = db.execute(sql, [holder]).fetchall()
    return (rows[0][0], rows[0][1]) if rows else None


def steps(db: Database, holder: str) -> list[tuple[int, str]]:
    sql = "SELECT question, action FROM steps WHERE holder = ? ORDER BY id"
    return db.execute(sql, [holder]).fetchall()
