"""Who may sign in to the web pages. Only a hash of each token is kept."""

import hashlib
import secrets
from dataclasses import dataclass

from sqlite_utils import Database

from storage.database import StorageError

TOKEN_BYTES = 32  # too many to guess, so a fast hash without salt is enough


@dataclass(frozen=True)
class Reviewer:
    name: str
    added_at: float


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def add(db: Database, name: str, now: float) -> str:
    """Returns the new reviewer's token, which cannot be had again."""
    token = secrets.token_hex(TOKEN_BYTES)
    sql = "INSERT OR IGNORE INTO reviewers VALUES (?, ?, ?)"
    if not db.execute(sql, [name, _hash(token), now]).rowcount:
        raise StorageError(f"{name} has a token already; to replace it, remove them first")
    return token


def remove(db: Database, name: str) -> None:
    if not db.execute("DELETE FROM reviewers WHERE name = ?", [name]).rowcount:
        raise StorageError(f"there is no reviewer named {name}; see `bot reviewers list`")


def everyone(db: Database) -> list[Reviewer]:
    rows = db.execute("SELECT name, added_at FROM reviewers ORDER BY name")
    return [Reviewer(*row) for row in rows]


def name_for(db: Database, token: str) -> str | None:
    row = db.execute("SELECT name FROM reviewers WHERE token_hash = ?", [_hash(token)]).fetchone()
    return row[0] if row else None
