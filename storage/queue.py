"""The review queue: its order, leases and skips."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from storage import log
from storage.database import writing
from storage.log import Entry
from storage.states import REVIEWABLE, State
from storage.suggested_edits import HELD_BACK

LEASE_SECONDS = 600
SKIP_SECONDS = 12 * 3600
ORDER = "part, priority DESC, coalesce(learned_rank, confidence) DESC, id"  # as in the index
_BEST_FIRST = f"ORDER BY {ORDER}"
# A lease or a skip that ends later than any could was made under a fast clock, and has lapsed.
_FREE = f"(holder IS :holder OR held_until NOT BETWEEN :now + 0.001 AND :now + {2 * LEASE_SECONDS})"
_IN_VIEW = f"""state = :state
    AND (:tags = '[]' OR EXISTS (
        SELECT 1 FROM json_each(:tags) WHERE instr(questions.tags, json_quote(value))))
    AND id NOT IN (SELECT question FROM skips WHERE reviewer = :reviewer
        AND until > :now AND until <= :now + {2 * SKIP_SECONDS})
    AND id NOT IN ({HELD_BACK})"""
_SERVED = f"{_IN_VIEW} AND missing_since IS NULL"  # one that may be deleted waits to be confirmed
_BEGUN = "SELECT question FROM work WHERE reviewer = :reviewer AND has_text"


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


def other_holder(db: Database, id_: int, holder: str, now: float) -> str | None:
    """The reviewer of the screen that holds the card, if a screen other than this one does."""
    sql = f"SELECT held_by FROM questions WHERE id = :id AND NOT {_FREE}"
    row = db.execute(sql, {"id": id_, "holder": holder, "now": now}).fetchone()
    return str(row[0]) if row else None


def own_holder(db: Database, id_: int, reviewer: str) -> str:
    """The screen of this reviewer's that holds the card; empty if none does."""
    sql = "SELECT holder FROM questions WHERE id = ? AND held_by = ? AND holder IS NOT NULL"
    row = db.execute(sql, [id_, reviewer]).fetchone()
    return str(row[0]) if row else ""


def held_elsewhere(db: Database, view: View, holder: str, now: float) -> list[int]:
    """The cards of the view that its reviewer holds on other screens."""
    sql = f"""SELECT id FROM questions INDEXED BY held
        WHERE holder IS NOT NULL AND held_by = :reviewer AND NOT {_FREE} AND {_SERVED}"""
    return [id_ for (id_,) in db.execute(sql, view.values(now) | {"holder": holder})]


def claim(db: Database, view: View, holder: str, now: float) -> Entry | None:
    """Lease the best card that nobody else holds, in place of any that the holder had.

    A card on which the reviewer has begun to type comes first.
    """
    free, values = f"{_SERVED} AND {_FREE}", view.values(now) | {"holder": holder}
    # NOT INDEXED has SQLite look up the few begun cards by id, and not walk the whole queue.
    begun = f"id IN (SELECT id FROM questions NOT INDEXED WHERE id IN ({_BEGUN}) AND {free})"
    with writing(db):
        release(db, holder)
        for where in (begun, free):
            for entry in log.select(db, f"{where} {_BEST_FIRST} LIMIT 1", values):
                hold(db, entry.id, holder, view.reviewer, now)
                return entry
    return None


def release(db: Database, holder: str) -> None:
    db.execute("UPDATE questions SET holder = NULL, held_until = 0 WHERE holder = ?", [holder])


def release_named(db: Database, part: str) -> None:
    """Free the cards of every holder whose name has this part."""
    sql = """UPDATE questions SET holder = NULL, held_until = 0
        WHERE holder IS NOT NULL AND instr(holder, ?)"""
    db.execute(sql, [part])


def release_card(db: Database, id_: int, reviewer: str) -> None:
    """Free a card, if one of this reviewer's screens holds it."""
    sql = "UPDATE questions SET holder = NULL, held_until = 0 WHERE id = ? AND held_by = ?"
    db.execute(sql, [id_, reviewer])


def release_reviewer(db: Database, reviewer: str) -> None:
    """Free the cards that a reviewer holds, on any screen."""
    sql = """UPDATE questions SET holder = NULL, held_until = 0
        WHERE holder IS NOT NULL AND held_by = ?"""
    db.execute(sql, [reviewer])


def skip(db: Database, id_: int, reviewer: str, now: float) -> None:
    db.execute("INSERT OR REPLACE INTO skips VALUES (?, ?, ?)", [reviewer, id_, now + SKIP_SECONDS])


def unskip(db: Database, id_: int, reviewer: str) -> bool:
    sql = "DELETE FROM skips WHERE reviewer = ? AND question = ?"
    return db.execute(sql, [reviewer, id_]).rowcount == 1


def is_known_tag(db: Database, tag: str) -> bool:
    """Whether any question that was logged for review has the tag."""
    sql = "SELECT 1 FROM questions WHERE state != 'imported' AND instr(tags, json_quote(?)) LIMIT 1"
    return db.execute(sql, [tag]).fetchone() is not None


def waiting_tags(db: Database) -> list[str]:
    sql = """SELECT DISTINCT value FROM questions, json_each(tags)
        WHERE state IN ('open', 'unsure')"""
    return [tag for (tag,) in db.execute(sql)]
