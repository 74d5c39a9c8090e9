"""What reviewers decided. An undone verdict stays on record."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

import msgspec
from sqlite_utils import Database

from storage import drafts, log, queue
from storage.database import writing
from storage.log import Entry
from storage.states import Event, State, move


class Action(StrEnum):
    ACCEPT = "accept"  # the draft, unchanged
    EDIT = "edit"  # any other title
    REJECT = "reject"


class Reason(StrEnum):
    """Why a card was rejected."""

    FINE = "fine"
    MEANING = "meaning"
    VAGUE = "vague"
    HOPELESS = "hopeless"
    CLOSE = "close"
    DUPLICATE = "duplicate"

    @property
    def blames_draft(self) -> bool:
        """Otherwise the question should not have been reported at all."""
        return self in (Reason.MEANING, Reason.VAGUE)


# These say nothing of the title or of its draft, so the figures about drafts leave them out.
OF_THE_QUESTION = (Reason.CLOSE, Reason.DUPLICATE)
JUDGES_TITLE = f"reason NOT IN {tuple(reason.value for reason in OF_THE_QUESTION)}"

REASONS = {
    Reason.FINE: "original is fine",
    Reason.MEANING: "changes the meaning",
    Reason.VAGUE: "still vague",
    Reason.HOPELESS: "beyond saving",
    Reason.CLOSE: "should be closed",
    Reason.DUPLICATE: "duplicate",
}


@dataclass(frozen=True)
class ListedFix:
    """A fix between the words around it, by which a person can find its place."""

    id: int
    kind: str
    old: str
    new: str
    before: str
    after: str


@dataclass(frozen=True)
class Changes:
    """The rest of an accepted edit. An older verdict may have only the first three fields."""

    summary: str = ""
    fixes: list[ListedFix] = field(default_factory=list)
    tag: str = ""  # the one that an older verdict adds
    drafted: bool | None = None  # whether the title comes from a draft
    source: str | None = None  # the asker's Markdown, as it was reviewed
    markdown: str | None = None  # what that becomes
    old_tags: list[str] | None = None
    tags: list[str] | None = None
    body_summary: str = ""  # the summary's words for the body
    tags_summary: str = ""


@dataclass(frozen=True)
class Verdict:
    reviewer: str
    action: Action
    title: str = ""
    reason: Reason | None = None
    draft: str = ""  # the generated title that was judged, if there was one
    changes: str = "{}"  # `Changes` as JSON

    @property
    def edit(self) -> Changes:
        return msgspec.json.decode(self.changes, type=Changes)


def give(db: Database, id_: int, verdict: Verdict, holder: str, now: float) -> bool:
    """False if the card is another's, or was decided or dropped meanwhile."""
    with writing(db):
        if not queue.hold(db, id_, holder, verdict.reviewer, now):
            return False
        entry = log.get(db, id_)
        # Another model's draft may have become the current one while the card was on screen.
        judged = (d for d in drafts.of_question(db, id_).values() if verdict.draft in d.titles)
        source = entry if verdict.draft in entry.titles else next(judged, entry)
        about = {
            "question": id_,
            "reason": verdict.reason or "",
            "fault": source.faults[0] if source.faults else "",
            "model": source.model,
            "earlier_state": entry.state,
            "at": now,
        }
        db.table("verdicts").insert(vars(verdict) | about)
        rejected = verdict.action is Action.REJECT
        move(db, id_, Event.VERDICT, State.REJECTED if rejected else State.ACCEPTED)
        queue.release(db, holder)
        sql = "UPDATE questions SET next_check = ?, rolled_back = 0 WHERE id = ?"
        db.execute(sql, [now + drafts.FIRST_CHECK, id_])
    return True


def undo(db: Database, id_: int, reviewer: str, now: float) -> bool:
    """Withdraw the reviewer's own verdict, and put the card back."""
    sql = """UPDATE verdicts SET undone_at = ? WHERE question = ? AND reviewer = ?
        AND undone_at IS NULL RETURNING earlier_state"""
    with writing(db):
        for (state,) in db.execute(sql, [now, id_, reviewer]).fetchall():
            move(db, id_, Event.UNDO, State(state))
            if state == State.PENDING:  # a draft made meanwhile could not decide on it
                drafts.discard(db, id_)
            drafts.publish_missed(db, id_, now)
            return True
    return False


def standing(db: Database, id_: int) -> Verdict | None:
    columns = ", ".join(item.name for item in fields(Verdict))
    sql = f"SELECT {columns} FROM verdicts WHERE question = ? AND undone_at IS NULL"
    for row in db.query(sql, [id_]):
        return msgspec.convert(row | {"reason": row["reason"] or None}, Verdict)
    return None


def given_at(db: Database, id_: int) -> float | None:
    """When the standing verdict was given."""
    sql = "SELECT at FROM verdicts WHERE question = ? AND undone_at IS NULL"
    row = db.execute(sql, [id_]).fetchone()
    return float(row[0]) if row else None


def forget_markdown(db: Database, before: float) -> None:
    """Take the post's text out of old verdicts, once its question's body has been forgotten."""
    sql = """UPDATE verdicts SET changes = json_remove(changes, '$.source', '$.markdown', '$.fixes')
        WHERE at < ? AND question NOT IN (SELECT id FROM bodies)
        AND json_extract(changes, '$.source') IS NOT NULL"""
    db.execute(sql, [before])


def not_yet_live(db: Database, reviewer: str) -> list[Entry]:
    """The reviewer's accepted questions that still have their old title, newest first."""
    sql = """SELECT question FROM verdicts v JOIN questions q ON q.id = question
        WHERE reviewer = ? AND undone_at IS NULL AND action != 'reject'
        AND retitled = '' AND NOT (rolled_back OR closed OR deleted) ORDER BY v.id DESC"""
    return list(log.get_many(db, [id_ for (id_,) in db.execute(sql, [reviewer])]))


def record_of(db: Database, fault: str) -> tuple[int, int]:
    """How many cards with this fault were accepted or edited, and how many were reviewed."""
    sql = """SELECT total(action != 'reject'), count(*) FROM verdicts
        WHERE fault = ? AND undone_at IS NULL"""
    accepted, reviewed = db.execute(sql, [fault]).fetchone()
    return int(accepted), reviewed


EDIT_FIELDS = ("summary", "tags", "source", "markdown")  # of `Changes`, in lists and exports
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
    "draft": "draft",
    **{name: f"json_extract(changes, '$.{name}')" for name in EDIT_FIELDS},
}


def history(db: Database) -> Iterator[dict[str, Any]]:
    sql = f"""SELECT {", ".join(f"{column} AS {name}" for name, column in HISTORY.items())}
        FROM verdicts v JOIN questions q ON q.id = question WHERE v.id > ? ORDER BY v.id LIMIT ?"""
    last = 0
    while page := list(db.query(sql, [last, log.PAGE])):
        last = page[-1]["id"]
        for row in page:
            yield row | {"tags": msgspec.json.decode(row["tags"] or "null")}
