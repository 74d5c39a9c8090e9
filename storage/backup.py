"""Copies of the database that are checked before they count."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database

from storage.database import BUSY_SECONDS, StorageError, refuse_newer


def copy(source: Path, target: Path) -> None:
    """Safe while others write. The target appears whole or not at all."""
    partial = target.with_name(target.name + ".partial")
    partial.unlink(missing_ok=True)
    partial.touch()
    try:
        with (
            closing(sqlite3.connect(source, timeout=BUSY_SECONDS)) as old,
            Database(partial, execute_plugins=False) as new,
        ):
            old.backup(new.conn)
            new.execute("PRAGMA journal_mode = delete")
            refuse_newer(new, source)
            if "verdicts" not in new.table_names():
                raise StorageError(f"{source} is not a Retitle database")
            if new.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                raise StorageError(f"{source} is damaged")
        partial.replace(target)
    except sqlite3.DatabaseError as error:
        if isinstance(error, sqlite3.OperationalError):
            raise
        raise StorageError(f"{source} is damaged, or is not a Retitle database") from None
    finally:
        partial.unlink(missing_ok=True)


def restore(backup: Path, database: Path, aside: Path) -> None:
    """Put the backup in the database's place, and the database at `aside`."""
    checked = database.with_name(database.name + ".restored")
    copy(backup, checked)
    for suffix in ("", "-journal", "-wal", "-shm"):
        if (old := database.with_name(database.name + suffix)).exists():
            old.rename(aside.with_name(aside.name + suffix))
    checked.replace(database)
