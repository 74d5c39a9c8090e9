"""The log and the verdicts as plain rows."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from sqlite_utils import Database

from bot.entries import permitted
from bot.home import Home
from storage import log, verdicts

Row = dict[str, Any]
_TIMES = ("creation_date", "seen_at", "checked_at", "at", "undone_at")


def _dated(row: Row) -> Row:
    times = {name: row[name] for name in _TIMES if name in row}
    return row | {
        name: datetime.fromtimestamp(int(at), UTC).isoformat() if at else None
        for name, at in times.items()
    }


def exported(home: Home, db: Database, what: str, bodies: bool) -> tuple[list[str], Iterator[Row]]:
    """The columns and the rows."""
    if what == "verdicts":
        return list(verdicts.HISTORY), map(_dated, verdicts.history(db))

    def rows() -> Iterator[Row]:
        for entry in log.everything(db):
            row = asdict(permitted(entry, home.config))
            del row["id"]
            yield _dated(row) | ({"body": log.body(db, entry.id)} if bodies else {})

    return log.COLUMNS[1:], rows()
