"""The log: each question as first seen, with what the model and the site made of it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from sqlite_utils import Database

PAGE = 500
_SEEN = (
    "site", "question_id", "title", "tags", "link", "score", "creation_date", "answer_count",
    "author", "author_link", "license", "current_title",
)  # fmt: skip
_LISTS = ("tags", "titles", "faults", "related")


@dataclass(frozen=True)
class Entry:
    id: int
    site: str
    question_id: int
    title: str
    tags: list[str]
    link: str
    score: int | None
    creation_date: int | None
    answer_count: int
    author: str
    author_link: str
    license: str
    seen_at: float
    # pending, failed, quiet, unsure, open, accepted, rejected, dropped or imported
    state: str
    titles: list[str]
    faults: list[str]
    confidence: float
    report: bool
    passage: str
    related: list[dict[str, Any]]
    note: str
    model: str
    milliseconds: float | None
    current_title: str  # if it is no longer the title first seen
    retitled: str  # draft, close or other
    rolled_back: bool
    closed: bool
    deleted: bool
    answered: bool
    checked_at: float


COLUMNS = [field.name for field in fields(Entry)]
_FLAGS = [field.name for field in fields(Entry) if field.type is bool]


def select(db: Database, where: str, values: Sequence[Any] | dict[str, Any] = ()) -> list[Entry]:
    entries = []
    for row in db.execute(f"SELECT {', '.join(COLUMNS)} FROM questions WHERE {where}", values):
        found = dict(zip(COLUMNS, row, strict=True))
        found.update({name: json.loads(found[name]) for name in _LISTS})
        found.update({name: bool(found[name]) for name in _FLAGS})
        entries.append(Entry(**found))
    return entries


def add(db: Database, rows: Iterable[Mapping[str, Any]], state: str, now: float) -> int:
    """Store the rows that are new, and count them.

    A poll takes over a row that was imported, and so does an import that adds its title edit.
    """
    names = [*_SEEN, "seen_at", "state"]
    sql = f"""
        INSERT INTO questions ({", ".join(names)}) VALUES ({", ".join("?" * len(names))})
        ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in names[2:])}
        WHERE state = 'imported' AND (excluded.state != 'imported'
            OR (current_title = '' AND excluded.current_title != ''))
        RETURNING id"""
    added = 0
    with db.atomic():
        for row in rows:
            values = [json.dumps(row[n]) if n == "tags" else row[n] for n in _SEEN]
            for (id_,) in db.conn.execute(sql, [*values, now, state]).fetchall():
                db.conn.execute("INSERT OR REPLACE INTO bodies VALUES (?, ?)", [id_, row["body"]])
                added += 1
    return added


def update(db: Database, id_: int, **values: Any) -> None:
    values = {k: json.dumps(v) if k in _LISTS else v for k, v in values.items()}
    db.table("questions").update(id_, values)


def get(db: Database, id_: int) -> Entry:
    return select(db, "id = ?", [id_])[0]


def find(db: Database, question_id: int, sites: Sequence[str]) -> list[Entry]:
    where = "site IN (SELECT value FROM json_each(?)) AND question_id = ?"
    return select(db, where, [json.dumps(sites), question_id])


def body(db: Database, id_: int) -> str:
    """Empty once the retention setting has removed it."""
    row = db.execute("SELECT body FROM bodies WHERE id = ?", [id_]).fetchone()
    return str(row[0]) if row else ""


def pending(db: Database, limit: int) -> list[Entry]:
    return select(db, "state = 'pending' ORDER BY confidence DESC, id LIMIT ?", [limit])


def after(db: Database, id_: int, limit: int) -> list[Entry]:
    return select(db, "id > ? ORDER BY id LIMIT ?", [id_, limit])


def everything(db: Database, imported: bool = False) -> Iterator[Entry]:
    """Read a page at a time, so that a slow consumer never holds a lock against the daemon."""
    last = 0
    where = "id > ? AND (? OR state != 'imported') ORDER BY id LIMIT ?"
    while page := select(db, where, [last, imported, PAGE]):
        yield from page
        last = page[-1].id


def count(db: Database, state: str) -> int:
    return int(db.execute("SELECT count(*) FROM questions WHERE state = ?", [state]).fetchone()[0])


def due_for_check(db: Database, site: str, now: float, limit: int) -> list[Entry]:
    return select(
        db, "site = ? AND next_check <= ? ORDER BY next_check LIMIT ?", [site, now, limit]
    )


def retry_failed(db: Database) -> int:
    sql = """UPDATE questions SET state = 'pending'
        WHERE state = 'failed' AND id IN (SELECT id FROM bodies)"""
    return db.execute(sql).rowcount


def forget_bodies(db: Database, before: float) -> int:
    """Remove old bodies, except those still awaiting the model or a reviewer, and imported ones."""
    sql = """DELETE FROM bodies WHERE id IN (SELECT id FROM questions WHERE seen_at < ?
        AND state != 'imported' AND state NOT IN ('pending', 'open'))"""
    return db.execute(sql, [before]).rowcount


def ids_after(db: Database, id_: int, limit: int) -> list[int]:
    sql = "SELECT id FROM questions WHERE id > ? ORDER BY id LIMIT ?"
    return [found for (found,) in db.execute(sql, [id_, limit])]
