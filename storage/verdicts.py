"""What reviewers decided. An undone verdict stays on record."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from storage import log, queue
from storage.database import writing


@dataclass(frozen=True)
class Verdict:
    reviewer: str
    action: str  # accept, edit or reject
    title: str = ""
    reason: str = ""


def give(db: Database, id_: int, verdict: Verdict, holder: str, now: float) -> bool:
    """False if the card is another's, or was decided or dropped meanwhile."""
    with writing(db):
        if not queue.hold(db, id_, holder, now):
            return False
        entry = log.get(db, id_)
        about = {"question": id_, "fault": "".join(entry.faults[:1]), "model": entry.model}
        db.table("verdicts").insert(
            vars(verdict) | about | {"earlier_state": entry.state, "at": now}
        )
        state = "rejected" if verdict.action == "reject" else "accepted"
        log.update(db, id_, state=state, holder=None, held_until=0, next_check=now + 3600)
    return True


def undo(db: Database, id_: int, reviewer: str, now: float) -> bool:
    """Withdraw the reviewer's own verdict, and put the card back."""
    sql = """UPDATE verdicts SET undone_at = ? WHERE question = ? AND reviewer = ?
        AND undone_at IS NULL RETURNING earlier_state"""
    with writing(db):
        for (state,) in db.execute(sql, [now, id_, reviewer]).fetchall():
            log.update(db, id_, state=state)
            return True
    return False


def standing(db: Database, id_: int) -> Verdict | None:
    sql = """SELECT reviewer, action, title, reason FROM verdicts
        WHERE question = ? AND undone_at IS NULL"""
    row = db.execute(sql, [id_]).fetchone()
    return Verdict(*row) if row else None


def record_of(db: Database, fault: str) -> tuple[int, int]:
    """How many cards with this fault were accepted or edited, and how many were reviewed."""
    sql = """SELECT total(action != 'reject'), count(*) FROM verdicts
        WHERE fault = ? AND undone_at IS NULL"""
    accepted, reviewed = db.execute(sql, [fault]).fetchone()
    return int(accepted), reviewed


HISTORY = {
    "id": "v.id",
    "site": "site",
    "question_id": "question_id",
    "link": "link",
    "old_title": "q.title",
    **{
        name: f"v.{name}"
        for name in ("reviewer", "action", "title", "reason", "fault", "model", "at", "undone_at")
    },
}


def history(db: Database) -> Iterator[dict[str, Any]]:
    sql = f"""SELECT {", ".join(f"{column} AS {name}" for name, column in HISTORY.items())}
        FROM verdicts v JOIN questions q ON q.id = question WHERE v.id > ? ORDER BY v.id LIMIT ?"""
    last = 0
    while page := list(db.query(sql, [last, log.PAGE])):
        last = page[-1]["id"]
        yield from page
