"""Copies of the database that are checked before they count."""

import os
import shutil
import sqlite3
import zlib
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from sqlite_utils import Database

from storage.database import BUSY_SECONDS, StorageError, folder_lock, refuse_newer

STEP_PAGES = 2048  # copied under one read lock, which a writer may have to wait for
MAX_RESTARTS = 8
_COMPANIONS = ("-journal", "-wal", "-shm")


class _TooBusy(Exception):
    pass


def _copy_pages(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    """Copy in short steps. Each write by another process starts that over, so if writes keep
    coming, copy in one step."""
    restarts, left = 0, float("inf")

    def watch(status: int, remaining: int, _total: int) -> None:
        nonlocal restarts, left
        restarts += status == sqlite3.SQLITE_OK and remaining >= left
        left = remaining
        if restarts > MAX_RESTARTS:
            raise _TooBusy

    in_wal = source.execute("PRAGMA journal_mode").fetchone() == ("wal",)  # no writer waits there
    try:
        source.backup(target, pages=-1 if in_wal else STEP_PAGES, progress=watch)
    except _TooBusy:
        source.backup(target)


def _check(db: Database, source: Path) -> None:
    refuse_newer(db, source)
    if "verdicts" not in db.table_names():
        raise StorageError(f"{source} is not a Retitle database")
    if db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
        raise StorageError(f"{source} is damaged")


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _create_like(path: Path, model: Path) -> None:
    """An empty file that nobody may read who cannot read `model`."""
    path.touch(0o600, exist_ok=False)
    path.chmod(model.stat().st_mode & 0o666 | 0o600)
    if hasattr(os, "chown"):  # a restore by root must not take the file from the daemon
        with suppress(PermissionError):
            os.chown(path, -1, model.stat().st_gid)
            os.chown(path, model.stat().st_uid, -1)


def _checked_copy(source: Path, partial: Path, model: Path) -> None:
    partial.unlink(missing_ok=True)  # left by a process that was killed
    _create_like(partial, model)
    try:
        with (
            closing(sqlite3.connect(source, timeout=BUSY_SECONDS)) as old,
            Database(partial, execute_plugins=False) as new,
        ):
            # Without a journal, a stepwise copy that is given up could not be rolled back.
            new.execute("PRAGMA journal_mode = memory")
            new.execute("PRAGMA synchronous = off")  # the disk is waited for outside the lock
            _copy_pages(old, new.conn)
            new.execute("PRAGMA journal_mode = delete")
            _check(new, source)
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        raise StorageError(f"{source} is damaged, or is not a Retitle database") from None
    _flush(partial)


def copy(source: Path, target: Path) -> None:
    """Safe while others write, one at a time. The target appears whole or not at all."""
    # One name for each database, so that the next backup clears what a killed one left.
    partial = target.with_name(f".retitle-{zlib.crc32(bytes(source.resolve())):08x}.partial")
    try:
        _checked_copy(source, partial, source)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def unused_name(wanted: Path) -> Path:
    names = (wanted.with_stem(f"{wanted.stem}-{n}") if n > 1 else wanted for n in count(1))
    return next(name for name in names if not name.exists())


def _set_aside(database: Path, aside: Path) -> None:
    """Copy the database, damaged or not, and leave it with no journal that could be replayed."""
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA journal_mode = delete")  # folds any journal into the file
    for suffix in ("", *_COMPANIONS):
        if (old := Path(f"{database}{suffix}")).exists():
            _create_like(kept := Path(f"{aside}{suffix}"), old)
            shutil.copyfile(old, kept)
            _flush(kept)


def restore(backup: Path, database: Path, aside: Path) -> Path | None:
    """Put the backup in the database's place, in one rename. Returns where the old one is kept."""
    checked = database.with_name(database.name + ".restored")
    with folder_lock(database.parent, exclusive=True):
        kept = unused_name(aside) if database.exists() else None
        try:
            _checked_copy(backup, checked, database if kept else backup)
            if kept:
                _set_aside(database, kept)
            for suffix in _COMPANIONS:
                Path(f"{database}{suffix}").unlink(missing_ok=True)
            checked.replace(database)
        finally:
            checked.unlink(missing_ok=True)
    return kept
