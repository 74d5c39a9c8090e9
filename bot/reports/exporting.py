"""The log and the verdicts as plain rows."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from sqlite_utils import Database

from bot.home import Home
from bot.stackexchange.policy import permitted
from storage import bodies, log, verdicts

Row = dict[str, Any]
_TIMES = ("creation_date", "seen_at", "checked_at", "missing_since", "at", "undone_at")


def _dated(row: Row) -> Row:
    times = {name: row[name] for name in _TIMES if name in row}
    return row | {
        name: datetime.fromtimestamp(int(at), UTC).isoformat() if at else None
        for name, at in times.items()
    }


def exported(
    home: Home, db: Database, what: str, with_bodies: bool
) -> tuple[list[str], Iterator[Row]]:
    """The columns and the rows."""
    if what == "verdicts":
        return list(verdicts.HISTORY), map(_dated, verdicts.history(db))

    def rows() -> Iterator[Row]:
        for entry in log.everything(db):
            row = asdict(permitted(entry, home.config))
            del row["id"]
            yield _dated(row) | ({"body": bodies.get(db, entry.id)} if with_bodies else {})

    return log.COLUMNS[1:], rows()
