"""What each model made of each question, and what the models have still to read."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import msgspec
from sqlite_utils import Database

from storage import log
from storage.log import Entry, Related
from storage.states import WAITING, Event, Role, State, move

FIRST_CHECK = 3600  # seconds after a card is made, when the site is asked about it
WRITER_PATIENCE = 3600  # seconds for which a small draft waits for the writer's


@dataclass(frozen=True)
class Draft:
    model: str
    outcome: State  # open, unsure, quiet or failed
    titles: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    confidence: float = 0
    needs_work: float = 0
    surest: bool = False
    passage: str = ""
    missing_tag: str = ""
    note: str = ""
    milliseconds: float | None = None


_COLUMNS = [item.name for item in fields(Draft)]
_LISTS = ("titles", "faults")


def store(db: Database, id_: int, draft: Draft, awaits: Role) -> None:
    """Keep a model's draft, and say which model is to read the question next."""
    values = [json.dumps(v) if name in _LISTS else v for name, v in vars(draft).items()]
    sql = f"""INSERT OR REPLACE INTO drafts (question, {", ".join(_COLUMNS)})
        VALUES (?{", ?" * len(_COLUMNS)})"""
    db.execute(sql, [id_, *values])
    sql = "UPDATE questions SET awaits = ?, model = iif(model = '', ?, model) WHERE id = ?"
    db.execute(sql, [awaits, draft.model, id_])


def of_question(db: Database, id_: int) -> dict[str, Draft]:
    """By model."""
    rows = db.query(f"SELECT {', '.join(_COLUMNS)} FROM drafts WHERE question = ?", [id_])
    decoded = [row | {name: json.loads(row[name]) for name in _LISTS} for row in rows]
    return {draft.model: draft for draft in msgspec.convert(decoded, list[Draft], strict=False)}


def publish(db: Database, id_: int, draft: Draft, related: Sequence[Related], now: float) -> bool:
    """Make a stored draft the current one. True if that brought its question into the queue."""
    moved = move(db, id_, Event.DRAFT, draft.outcome)
    sql = """UPDATE questions SET model = :model, confidence = :confidence, note = :note,
            related = iif(:related = '[]', related, :related), report = (state = 'open'),
            next_check = coalesce(next_check, :next_check)
        WHERE id = :id AND (:moved OR state = 'open')"""
    values = {
        "related": msgspec.json.encode(related).decode(),
        "next_check": now + FIRST_CHECK if draft.outcome in WAITING else None,
    }
    db.execute(sql, vars(draft) | values | {"id": id_, "moved": moved})
    return moved and draft.outcome is State.OPEN


def discard(db: Database, id_: int) -> None:
    """Forget drafts that no longer fit their question, and ask for new ones."""
    db.execute("DELETE FROM drafts WHERE question = ?", [id_])
    db.execute("UPDATE questions SET model = '', awaits = 'small' WHERE id = ?", [id_])


def backlog(db: Database, role: Role, limit: int) -> list[Entry]:
    """Questions that people asked for, then new ones, then a sweep's; the most doubted first."""
    where = """awaits = ? AND awaits != ''
        ORDER BY origin != 'add', origin = 'sweep', priority DESC, needs_work DESC, id LIMIT ?"""
    return log.select(db, where, [role, limit])


def backlog_size(db: Database, role: Role) -> int:
    sql = "SELECT count(*) FROM questions WHERE awaits = ? AND awaits != ''"
    return int(db.execute(sql, [role]).fetchone()[0])


def held_back(db: Database, now: float, patience: float, limit: int) -> list[Entry]:
    """Questions whose small draft has waited `patience` seconds or more for the writer's."""
    where = "awaits = 'writer' AND +state = 'pending' AND awaits != '' AND abs(? - seen_at) >= ?"
    return log.select(db, f"{where} LIMIT ?", [now, patience, limit])


def oldest_for_writer(db: Database, since: float) -> float | None:
    """When the oldest question that awaits the writer was seen, of those polled since then."""
    sql = """SELECT min(seen_at) FROM questions
        WHERE awaits = 'writer' AND awaits != '' AND origin = 'poll' AND +seen_at >= ?"""
    oldest: float | None = db.execute(sql, [since]).fetchone()[0]
    return oldest


def offer_to_writer(db: Database, model: str) -> None:
    """Have a writer read the waiting cards that it has not seen."""
    sql = """UPDATE questions SET awaits = 'writer' WHERE state IN ('open', 'unsure')
        AND awaits = '' AND NOT EXISTS (SELECT 1 FROM drafts d WHERE question = id AND d.model = ?)
        AND id IN (SELECT id FROM bodies)"""
    db.execute(sql, [model])


def withdraw_from_writer(db: Database) -> None:
    sql = """UPDATE questions SET awaits = ''
        WHERE awaits = 'writer' AND awaits != '' AND +state != 'pending'"""
    db.execute(sql)


def retry_failed(db: Database) -> None:
    failed = "SELECT id FROM questions WHERE state = 'failed' AND id IN (SELECT id FROM bodies)"
    with db.atomic():
        for (id_,) in db.execute(failed).fetchall():
            if move(db, id_, Event.RETRY, State.PENDING):
                discard(db, id_)
