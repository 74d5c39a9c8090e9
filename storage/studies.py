"""Blind studies and their ratings."""

import json
from typing import Any

from sqlite_utils import Database

from storage.database import StorageError


def create(db: Database, name: str, protocol: str, items: list[dict[str, Any]]) -> None:
    sql = "INSERT OR IGNORE INTO studies VALUES (?, ?, ?)"
    if not db.execute(sql, [name, protocol, json.dumps(items)]).rowcount:
        raise StorageError(f"a study named {name} exists already; choose another name")


def load(db: Database, name: str) -> tuple[str, list[dict[str, Any]]]:
    row = db.execute("SELECT protocol, items FROM studies WHERE name = ?", [name]).fetchone()
    if not row:
        known = ", ".join(name for (name,) in db.execute("SELECT name FROM studies")) or "none"
        raise StorageError(f"there is no study named {name}; studies here: {known}")
    return row[0], json.loads(row[1])


def rate(
    db: Database, name: str, item: int, rater: str, kind: str, answers: dict[str, str]
) -> None:
    sql = "INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?, ?)"
    db.execute(sql, [name, item, rater, kind, json.dumps(answers)])


def ratings(db: Database, name: str) -> list[dict[str, Any]]:
    rows = db.query("SELECT item, rater, kind, answers FROM ratings WHERE study = ?", [name])
    return [row | {"answers": json.loads(row["answers"])} for row in rows]
