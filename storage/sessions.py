"""Signed-in browsers, and the single-use links that sign one in. Only hashes are kept."""

import hashlib
import secrets

from sqlite_utils import Database

from storage.database import writing

SESSION_SECONDS = 90 * 86400
LINK_SECONDS = 3600
# Of each reviewer's sessions, and of their links. Old rows go by number and not by date, so that
# a wrong clock cannot sign everyone out for good.
KEPT = 50
# The distance counts both ways, or a row made under a fast clock would outlive its term.
UNEXPIRED = "abs(:now - made_at) < seconds"


def new_secret() -> str:
    """256 bits are too many to guess, so a fast hash without salt protects them."""
    return secrets.token_hex(32)


def hash_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _add(db: Database, table: str, reviewer: str, now: float, seconds: float) -> str:
    secret = new_secret()
    with writing(db):
        db.execute(
            f"INSERT INTO {table} VALUES (?, ?, ?, ?)", [hash_of(secret), reviewer, now, seconds]
        )
        db.execute(
            f"""DELETE FROM {table} WHERE rowid IN (SELECT rowid FROM {table}
                WHERE reviewer = ? ORDER BY rowid DESC LIMIT -1 OFFSET {KEPT})""",
            [reviewer],
        )
    return secret


def add_link(db: Database, reviewer: str, now: float, seconds: float = LINK_SECONDS) -> str:
    """Returns the link's secret."""
    return _add(db, "sign_in_links", reviewer, now, seconds)


def use_link(db: Database, secret: str, now: float) -> str | None:
    """Whom the link signs in, the first time that it is asked."""
    sql = f"DELETE FROM sign_in_links WHERE hash = :hash AND {UNEXPIRED} RETURNING reviewer"
    with writing(db):
        rows = db.execute(sql, {"hash": hash_of(secret), "now": now}).fetchall()
    return rows[0][0] if rows else None


def start(db: Database, reviewer: str, now: float) -> str:
    """Returns the secret for the browser's cookie."""
    return _add(db, "sessions", reviewer, now, SESSION_SECONDS)


def reviewer_of(db: Database, secret: str, now: float) -> str | None:
    sql = f"SELECT reviewer FROM sessions WHERE hash = :hash AND {UNEXPIRED}"
    row = db.execute(sql, {"hash": hash_of(secret), "now": now}).fetchone()
    return row[0] if row else None


def end(db: Database, secret: str) -> None:
    db.execute("DELETE FROM sessions WHERE hash = ?", [hash_of(secret)])


def end_all(db: Database, reviewer: str | None = None) -> int:
    """End one reviewer's sessions and links, or everyone's. Returns how many there were."""
    sql = "DELETE FROM {} WHERE reviewer = coalesce(?, reviewer)"
    tables = ("sessions", "sign_in_links")
    return sum(db.execute(sql.format(table), [reviewer]).rowcount for table in tables)
