"""Small named values that every process must agree on: cursors, quota, back-off times."""

import json
from typing import Any

from sqlite_utils import Database


def get(db: Database, name: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
    return json.loads(row[0]) if row else default


def put(db: Database, name: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])
