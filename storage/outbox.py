"""Messages that wait for a channel. Each is waiting, sent, withdrawn or dead."""

from dataclasses import dataclass

from sqlite_utils import Database


@dataclass(frozen=True)
class OutboxMessage:
    id: int
    key: str
    question: int | None  # a report's question; None for a digest
    payload: str
    attempts: int


@dataclass(frozen=True)
class Backlog:
    """A channel's undelivered messages."""

    channel: str
    waiting: int
    dead: int
    error: str
    oldest: float | None  # when the oldest was queued, of those that no later one has overtaken


def enqueue(
    db: Database, channel: str, key: str, now: float, question: int | None = None, payload: str = ""
) -> None:
    sql = """INSERT OR IGNORE INTO outbox (channel, key, question, payload, created_at)
        VALUES (?, ?, ?, ?, ?)"""
    db.execute(sql, [channel, key, question, payload, now])


def reports_between(db: Database, channel: str, start: float, end: float) -> int:
    sql = """SELECT count(question) FROM outbox
        WHERE channel = ? AND created_at >= ? AND created_at < ?"""
    return int(db.execute(sql, [channel, start, end]).fetchone()[0])


def claim(db: Database, channel: str, now: float, seconds: float) -> OutboxMessage | None:
    """Take the oldest due message. If the sender dies, it is due again after `seconds`."""
    due = """SELECT id FROM outbox WHERE state = 'waiting' AND channel = :channel
        AND (not_before <= :now OR not_before > :now + 2 * :seconds) ORDER BY id LIMIT 1"""
    values = {"channel": channel, "now": now, "seconds": seconds}
    if not db.execute(due, values).fetchall():
        return None
    sql = f"""UPDATE outbox SET not_before = :now + :seconds WHERE id = ({due})
        RETURNING id, key, question, payload, attempts"""
    with db.atomic():
        rows = db.execute(sql, values).fetchall()
    return OutboxMessage(*rows[0]) if rows else None


def mark_sent(db: Database, id_: int) -> None:
    db.execute("UPDATE outbox SET state = 'sent', error = '' WHERE id = ?", [id_])


def withdraw(db: Database, id_: int) -> None:
    db.execute("UPDATE outbox SET state = 'withdrawn', error = '' WHERE id = ?", [id_])


def mark_failed(db: Database, id_: int, error: str, attempts: int, dead: bool) -> None:
    sql = "UPDATE outbox SET state = ?, error = ?, attempts = ?, not_before = 0 WHERE id = ?"
    db.execute(sql, ["dead" if dead else "waiting", error, attempts, id_])


def reinstate(db: Database, question: int, since: float) -> None:
    """Queue again a question's withdrawn reports, if they were made since then."""
    sql = """UPDATE outbox SET state = 'waiting', not_before = 0
        WHERE state = 'withdrawn' AND question = ? AND created_at >= ?"""
    db.execute(sql, [question, since])


def revive(db: Database, channel: str) -> int:
    sql = """UPDATE outbox SET state = 'waiting', attempts = 0, not_before = 0
        WHERE channel = ? AND state IN ('dead', 'waiting')"""
    return db.execute(sql, [channel]).rowcount


def undelivered(db: Database) -> list[Backlog]:
    sql = """SELECT channel, sum(state = 'waiting'), sum(state = 'dead'), max(error),
            min(created_at) FILTER (WHERE state = 'waiting' OR id > coalesce(
                (SELECT max(id) FROM outbox WHERE state = 'sent' AND channel = o.channel), 0))
        FROM outbox o WHERE state IN ('waiting', 'dead') GROUP BY channel"""
    return [Backlog(*row) for row in db.execute(sql)]


def lacks_newest_digest(db: Database, channel: str) -> bool:
    sql = """SELECT state FROM outbox WHERE channel = ? AND question IS NULL
        ORDER BY id DESC LIMIT 1"""
    return bool(db.execute(sql, [channel]).fetchone() != ("sent",))


def has_digest(db: Database, day: str) -> bool:
    return bool(db.execute("SELECT 1 FROM digests WHERE day = ?", [day]).fetchall())


def claim_digest(db: Database, day: str) -> bool:
    """True only the first time that it is called for a day."""
    return db.execute("INSERT OR IGNORE INTO digests VALUES (?)", [day]).rowcount == 1


def release_digests_after(db: Database, day: str) -> None:
    """Free the days that a fast clock claimed, so that their real digests can go."""
    rename = """UPDATE outbox SET key = key || '-' || id
        WHERE key IN (SELECT 'digest-' || day FROM digests WHERE day > ?)"""
    with db.atomic():
        db.execute(rename, [day])
        db.execute("DELETE FROM digests WHERE day > ?", [day])
