"""Edits that wait for a site's own reviewers, and what became of our reviewers' edits."""

from dataclasses import dataclass
from enum import StrEnum

import msgspec
from sqlite_utils import Database

from storage import log
from storage.log import Entry

HOLD_SECONDS = 6 * 3600  # a card comes back unless its pending edit is seen again within this
FOLLOW_SECONDS = 60 * 86400  # for which a suggested edit is asked about
# The questions whose cards are held back, as of `:now`
HELD_BACK = f"""SELECT question FROM suggested_edits
    WHERE status = 'pending' AND abs(:now - seen_at) < {HOLD_SECONDS}"""
_ACCEPTED = """verdicts v JOIN questions q ON q.id = v.question
    AND v.undone_at IS NULL AND v.action != 'reject'"""


class Status(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"


class Fate(StrEnum):
    """What became of an edit that one of our reviewers accepted."""

    LIVE = "live"
    PENDING = "pending"
    REJECTED = "rejected"
    ROLLED_BACK = "rolled_back"
    GONE = "gone"  # the question is deleted, or was closed or retitled by somebody else first
    UNSEEN = "unseen"  # the site shows no sign of it


# One that the site has stopped listing does not count as pending.
_OWN_STATUS = f"""(SELECT status FROM suggested_edits s WHERE s.question = q.id AND s.verdict = v.id
    AND (status != 'pending' OR q.edits_asked_at - s.seen_at < {HOLD_SECONDS})
    ORDER BY created_at DESC LIMIT 1)"""
# The `Fate` of a verdict `v` on a question `q`
FATE = f"""CASE
    WHEN q.deleted THEN 'gone'
    WHEN q.rolled_back THEN 'rolled_back'
    ELSE coalesce(
        iif(q.retitled IN ('draft', 'close'), 'live', NULL),
        replace({_OWN_STATUS}, 'approved', 'live'),
        iif(q.closed OR q.retitled != '', 'gone', 'unseen'))
    END"""


@dataclass(frozen=True)
class SuggestedEdit:
    """As the site tells of it."""

    id: int
    question_id: int
    title: str  # empty if the site names none
    created_at: int
    status: Status


@dataclass(frozen=True)
class Accepted:
    """An edit that one of our reviewers accepted."""

    question: int
    site: str
    title: str
    at: float
    asked_at: float  # when the question was asked
    fate: Fate
    was_suggested: bool | None  # None until the site has been asked


@dataclass(frozen=True)
class Settled:
    """The site's decision on a reviewer's own edit."""

    question: int
    title: str
    status: Status


def record(db: Database, id_: int, edit: SuggestedEdit, own: bool, now: float) -> bool:
    """`own` ties it to the standing verdict. Only a stale reply calls a settled edit pending.

    True if it is news that the edit is approved.
    """
    known = "SELECT 1 FROM suggested_edits WHERE question = ? AND id = ? AND status = 'approved'"
    is_news = edit.status is Status.APPROVED and not db.execute(known, [id_, edit.id]).fetchone()
    sql = """INSERT INTO suggested_edits (question, id, created_at, status, seen_at, verdict)
        VALUES (:question, :id, :created_at, :status, :now,
            (SELECT id FROM verdicts WHERE :own AND question = :question AND undone_at IS NULL))
        ON CONFLICT DO UPDATE SET seen_at = :now, created_at = :created_at,
            verdict = coalesce(excluded.verdict, verdict),
            status = iif(:status = 'pending', status, :status)"""
    db.execute(sql, vars(edit) | {"question": id_, "own": own, "now": now})
    return is_news


def record_asked(db: Database, id_: int, now: float) -> None:
    db.execute("UPDATE questions SET edits_asked_at = ? WHERE id = ?", [now, id_])


def asked_at(db: Database, id_: int) -> float:
    sql = "SELECT edits_asked_at FROM questions WHERE id = ?"
    return float(db.execute(sql, [id_]).fetchone()[0])


def is_held_back(db: Database, id_: int, now: float) -> bool:
    sql = f"{HELD_BACK} AND question = :id"
    return db.execute(sql, {"id": id_, "now": now}).fetchone() is not None


def count_held_back(db: Database, now: float) -> int:
    sql = f"SELECT count(*) FROM questions WHERE id IN ({HELD_BACK}) AND +state = 'open'"
    return int(db.execute(sql, {"now": now}).fetchone()[0])


def in_hand(db: Database, reviewer: str) -> list[Entry]:
    """The cards on a reviewer's screens, which may be held back from everyone else."""
    held = "SELECT id FROM questions INDEXED BY held WHERE holder IS NOT NULL AND held_by = ?"
    return log.select(db, f"id IN ({held} ORDER BY held_until DESC LIMIT 5)", [reviewer])


def unsettled(db: Database, now: float, limit: int) -> list[Entry]:
    """The questions with a pending edit that is our reviewer's or holds a card back, those that
    were asked about longest ago first."""
    where = f"""id IN (SELECT question FROM suggested_edits s WHERE status = 'pending'
            AND created_at > :now - {FOLLOW_SECONDS})
        AND +state IN ('open', 'unsure', 'accepted') AND NOT deleted
        ORDER BY edits_asked_at LIMIT :limit"""
    return log.select(db, where, {"now": now, "limit": limit})


def accepted_by(db: Database, reviewer: str, since: float) -> list[Accepted]:
    """The newest 200, the newest first."""
    sql = f"""SELECT q.id AS question, site, v.title, at,
            coalesce(creation_date, seen_at) AS asked_at, {FATE} AS fate,
            CASE WHEN {_OWN_STATUS} IS NOT NULL THEN 1 WHEN edits_asked_at > at THEN 0 END
                AS was_suggested
        FROM {_ACCEPTED} WHERE reviewer = ? AND at >= ? ORDER BY at DESC, v.id DESC LIMIT 200"""
    return msgspec.convert(list(db.query(sql, [reviewer, since])), list[Accepted], strict=False)


def fate_of(db: Database, id_: int) -> Fate | None:
    """None unless the question stands accepted."""
    row = db.execute(f"SELECT {FATE} FROM {_ACCEPTED} WHERE q.id = ?", [id_]).fetchone()
    return Fate(row[0]) if row else None


def may_be_suggested(db: Database, id_: int) -> bool:
    """Whether it stands accepted, and a suggestion of that edit could still be news."""
    sql = f"""SELECT 1 FROM {_ACCEPTED} WHERE q.id = ?
        AND ({FATE} != 'live' OR edits_asked_at <= at)"""
    return db.execute(sql, [id_]).fetchone() is not None


def fates(db: Database) -> dict[Fate, int]:
    """Of all accepted edits."""
    counts = dict(db.execute(f"SELECT {FATE}, count(*) FROM {_ACCEPTED} GROUP BY 1").fetchall())
    return {fate: counts.get(fate, 0) for fate in Fate}


def untold(db: Database, reviewer: str) -> list[Settled]:
    """The decisions on the reviewer's edits that they have not been told of."""
    sql = """SELECT s.question, title, status FROM suggested_edits s INDEXED BY untold
        CROSS JOIN verdicts v ON v.id = verdict
        WHERE verdict IS NOT NULL AND status != told AND reviewer = ? AND undone_at IS NULL
        ORDER BY created_at"""
    return msgspec.convert(list(db.query(sql, [reviewer])), list[Settled])


def mark_told(db: Database, settled: Settled) -> None:
    sql = "UPDATE suggested_edits SET told = status WHERE question = ? AND status = ?"
    db.execute(sql, [settled.question, settled.status])
