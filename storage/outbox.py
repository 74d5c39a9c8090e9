"""Messages that wait for a channel. Each is waiting, sent, withdrawn or dead."""

from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database


@dataclass(frozen=True)
class Letter:
    id: int
    key: str
    question: int | None  # a report's question; None for a digest
    payload: str
    attempts: int


def enqueue(
    db: Database, channel: str, key: str, now: float, question: int | None = None, payload: str = ""
) -> None:
    sql = """INSERT OR IGNORE INTO outbox (channel, key, question, payload, created_at)
        VALUES (?, ?, ?, ?, ?)"""
    db.execute(sql, [channel, key, question, payload, now])


def reports_since(db: Database, channel: str, since: float) -> int:
    sql = "SELECT count(question) FROM outbox WHERE channel = ? AND created_at >= ?"
    return int(db.execute(sql, [channel, since]).fetchone()[0])


def claim(db: Database, channel: str, now: float, seconds: float) -> Letter | None:
    """Take the oldest due letter. If the sender dies, it is due again after `seconds`."""
    due = """SELECT id FROM outbox
        WHERE state = 'waiting' AND channel = ? AND not_before <= ? ORDER BY id LIMIT 1"""
    if not db.execute(due, [channel, now]).fetchall():
        return None
    sql = f"""UPDATE outbox SET not_before = ? WHERE id = ({due})
        RETURNING id, key, question, payload, attempts"""
    with db.atomic():
        rows = db.execute(sql, [now + seconds, channel, now]).fetchall()
    return Letter(*rows[0]) if rows else None


def settle(db: Database, id_: int, **values: Any) -> None:
    db.table("outbox").update(id_, values)


def revive(db: Database, channel: str) -> int:
    sql = """UPDATE outbox SET state = 'waiting', attempts = 0, not_before = 0
        WHERE channel = ? AND state IN ('dead', 'waiting')"""
    return db.execute(sql, [channel]).rowcount


def undelivered(db: Database) -> list[dict[str, Any]]:
    """For each channel with a backlog: letters waiting, letters dead, and an error."""
    sql = """SELECT channel, sum(state = 'waiting') AS waiting, sum(state = 'dead') AS dead,
        max(error) AS error FROM outbox WHERE state IN ('waiting', 'dead') GROUP BY channel"""
    return list(db.query(sql))


def has_digest(db: Database, day: str) -> bool:
    return bool(db.execute("SELECT 1 FROM digests WHERE day = ?", [day]).fetchall())


def claim_digest(db: Database, day: str) -> bool:
    """True only the first time that it is called for a day."""
    return db.execute("INSERT OR IGNORE INTO digests VALUES (?)", [day]).rowcount == 1
