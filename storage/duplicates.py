"""Each card's search for duplicates: when the site was asked, and what was found."""

from dataclasses import dataclass

import msgspec
from sqlite_utils import Database

from storage.states import State

REST = 61  # seconds; the API counts the same request within a minute as abuse
FIRST_RETRY = 600  # seconds, doubling with each try
# A search dated in the future was made under a fast clock, and holds nothing up.
_WAITS = f"""settled OR :now - asked_at BETWEEN -{REST} AND {FIRST_RETRY} << min(tries - 1, 8)"""


@dataclass(frozen=True)
class Duplicate:
    """An answered question of the same site."""

    question_id: int
    title: str
    answer_count: int
    similarity: float


def of_question(db: Database, id_: int) -> list[Duplicate]:
    """The likeliest first."""
    sql = "SELECT found FROM searches WHERE question = ? AND found IS NOT NULL"
    row = db.execute(sql, [id_]).fetchone()
    return msgspec.json.decode(row[0], type=list[Duplicate]) if row else []


def is_due(db: Database, id_: int, now: float) -> bool:
    sql = f"SELECT 1 FROM searches WHERE question = :id AND ({_WAITS})"
    return db.execute(sql, {"id": id_, "now": now}).fetchone() is None


def must_rest(db: Database, query: str, now: float) -> bool:
    """Whether a search of the last minute was for these words, has failed, or is under way."""
    sql = """SELECT 1 FROM searches
        WHERE asked_at BETWEEN ? AND ? AND (query = ? OR found IS NULL)"""
    return db.execute(sql, [now - REST, now + REST, query]).fetchone() is not None


def begin(db: Database, id_: int, query: str, now: float) -> int:
    """Record a try before it is made, so that no other process makes it too. Returns its number."""
    sql = """INSERT INTO searches (question, query, asked_at) VALUES (:id, :query, :now)
        ON CONFLICT DO UPDATE SET query = :query, asked_at = :now, tries = tries + 1, found = NULL
        RETURNING tries"""
    with db.atomic():
        return int(db.execute(sql, {"id": id_, "query": query, "now": now}).fetchall()[0][0])


def store(db: Database, id_: int, found: list[Duplicate], settled: bool) -> None:
    """A settled search is never made again."""
    sql = "UPDATE searches SET found = ?, settled = ? WHERE question = ?"
    db.execute(sql, [msgspec.json.encode(found).decode(), settled, id_])


def on_screens(db: Database, now: float) -> list[tuple[int, State, str]]:
    """Each leased card, with its state and its reviewer."""
    sql = """SELECT id, state, held_by FROM questions INDEXED BY held
        WHERE holder IS NOT NULL AND held_until > ? AND +state IN ('open', 'unsure')"""
    return [(id_, State(state), name) for id_, state, name in db.execute(sql, [now])]
