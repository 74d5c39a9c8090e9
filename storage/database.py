"""Opening the database safely, and transactions."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

from storage.schema import migrations

WAL_SAFE_FROM = (3, 51, 3)  # earlier builds can corrupt a WAL database that has several writers
BUSY_SECONDS = 30
SMALLEST_DATABASE = 512  # bytes: one page


class StorageError(Exception):
    """A fault in the database, worded for the operator."""


def journal_mode(version: tuple[int, ...]) -> str:
    return "wal" if version >= WAL_SAFE_FROM else "delete"


@contextmanager
def writing(db: Database) -> Iterator[None]:
    """A transaction that holds the write lock from the start, so it may read before it writes."""
    if db.conn.in_transaction:
        with db.atomic():
            yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db.conn:  # commits, or rolls back
        yield


def refuse_newer(db: Database, path: Path) -> None:
    applied = {migration.name for migration in migrations.applied(db)}
    if not applied <= {migration.name for migration in migrations.pending(Database(memory=True))}:
        raise StorageError(f"{path} was written by a newer Retitle and is untouched; upgrade")


@contextmanager
def folder_lock(folder: Path, exclusive: bool = False) -> Iterator[None]:
    """Every connection shares this lock, and a restore needs it alone."""
    if sys.platform == "win32":  # where an open file cannot be replaced anyway
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)
        except BlockingIOError:
            raise StorageError(
                "the database is in use; close every review screen and `bot serve` first"
            ) from None
        yield
    finally:
        os.close(descriptor)


def _create(path: Path) -> None:
    """The file appears with its header written, so an empty one always means damage."""
    new = path.with_name(f".{path.name}.{os.urandom(8).hex()}")
    new.touch()  # SQLite would make it 0644 whatever the umask, locking the group out
    try:
        with closing(sqlite3.connect(new)) as connection:
            connection.execute("PRAGMA user_version = 0")
        with suppress(FileExistsError):  # another process came first
            os.link(new, path)
    finally:
        new.unlink()


@contextmanager
def connect(path: Path) -> Iterator[Database]:
    """A connection belongs to the thread that opened it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with folder_lock(path.parent):
        if not path.exists():
            _create(path)
        if path.stat().st_size < SMALLEST_DATABASE:
            raise StorageError(
                f"{path} has been emptied; run `bot restore` with a backup, "
                "or delete the file to start afresh"
            )
        with Database(sqlite3.connect(path, timeout=BUSY_SECONDS), execute_plugins=False) as db:
            refuse_newer(db, path)
            db.execute(f"PRAGMA journal_mode = {journal_mode(sqlite3.sqlite_version_info)}")
            db.execute("PRAGMA foreign_keys = on")
            if migrations.pending(db):
                with writing(db):
                    migrations.apply(db)
            yield db


def explain(error: sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").partition("_")[0]
    advice = {
        "FULL": "the disk is full; free some space and run again, nothing stored was lost",
        "IOERR": "the disk refused a read or write and may be full; nothing stored was lost",
        "BUSY": "another program has held the database too long; close it and run again",
        "READONLY": "you may not write to the database or its folder; join the group that owns it",
        "CANTOPEN": "cannot open the database; check BOT_HOME and its permissions",
        "CORRUPT": "the database is damaged; run `bot restore` with a backup",
        "NOTADB": "the database file is damaged; run `bot restore` with a backup",
    }
    return advice.get(name, f"database error: {error}")
