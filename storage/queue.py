"""The review queue: its order, leases and skips."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from storage import log
from storage.database import writing
from storage.log import Entry

LEASE_SECONDS = 600
SKIP_SECONDS = 12 * 3600
_BEST_FIRST = "ORDER BY confidence DESC, id"
_IN_VIEW = """state = :state
    AND (:tags = '[]' OR EXISTS (
        SELECT 1 FROM json_each(:tags) WHERE instr(questions.tags, json_quote(value))))
    AND id NOT IN (SELECT question FROM skips WHERE reviewer = :reviewer AND until > :now)"""


@dataclass(frozen=True)
class View:
    """One reviewer's part of a queue: `open`, or the second tier, `unsure`."""

    state: str = "open"
    tags: Sequence[str] = ()
    reviewer: str = ""

    def values(self, now: float) -> dict[str, Any]:
        tags = json.dumps(list(self.tags))
        return {"state": self.state, "tags": tags, "reviewer": self.reviewer, "now": now}


def best(db: Database, view: View, now: float, limit: int = -1) -> list[Entry]:
    return log.select(db, f"{_IN_VIEW} {_BEST_FIRST} LIMIT {limit:d}", view.values(now))


def waiting(db: Database, view: View, now: float) -> int:
    sql = f"SELECT count(*) FROM questions WHERE {_IN_VIEW}"
    return int(db.execute(sql, view.values(now)).fetchone()[0])


def hold(db: Database, id_: int, holder: str, now: float) -> bool:
    """Take or renew a lease. False if the card is another's, or no longer waits for a verdict."""
    sql = """UPDATE questions SET holder = :holder, held_until = :now + :lease WHERE id = :id
        AND state IN ('open', 'unsure') AND (holder IS :holder OR held_until <= :now)"""
    values = {"holder": holder, "now": now, "lease": LEASE_SECONDS, "id": id_}
    return db.execute(sql, values).rowcount == 1


def claim(db: Database, view: View, holder: str, now: float) -> Entry | None:
    """Lease the best card that nobody holds."""
    with writing(db):
        where = f"{_IN_VIEW} AND held_until <= :now {_BEST_FIRST} LIMIT 1"
        for entry in log.select(db, where, view.values(now)):
            hold(db, entry.id, holder, now)
            return entry
    return None


def release(db: Database, id_: int, holder: str) -> None:
    sql = "UPDATE questions SET holder = NULL, held_until = 0 WHERE id = ? AND holder = ?"
    db.execute(sql, [id_, holder])


def skip(db: Database, id_: int, reviewer: str, now: float) -> None:
    db.execute("INSERT OR REPLACE INTO skips VALUES (?, ?, ?)", [reviewer, id_, now + SKIP_SECONDS])


def unskip(db: Database, id_: int, reviewer: str) -> None:
    db.execute("DELETE FROM skips WHERE reviewer = ? AND question = ?", [reviewer, id_])


def drop(db: Database, id_: int, why: str) -> bool:
    """Take a card out of the queue, unless a verdict came first."""
    sql = """UPDATE questions SET state = 'dropped', note = ?
        WHERE id = ? AND state IN ('open', 'unsure')"""
    return db.execute(sql, [why, id_]).rowcount == 1
