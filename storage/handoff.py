"""The hand-off between the models: their roles, and which has still to read each question.

The small model reads every question first. If there is a writer, the small model's draft is held
back until the writer has read the question too, or is late, broken or gone. A report of an unclear
title then waits for a model server in the same way.
"""

import json
from collections.abc import Sequence
from enum import Enum, StrEnum
from typing import NamedTuple

from sqlite_utils import Database

MAX_TRIES = 3  # the writer is not given a question again that it has died on this often


class Role(StrEnum):
    """A model's place, in the order in which they read. A later one's draft is preferred."""

    SMALL = "small"
    WRITER = "writer"
    SERVER = "server"


class Awaits(StrEnum):
    SMALL = "small"  # no model has read the question as it now stands
    WRITER = "writer"  # the small model's draft is held back, and the question is pending
    REDRAFT = "redraft"  # the small model's draft stands, and the writer may better it
    SERVER = "server"  # our own models' drafts are held back, and the question is pending
    NOTHING = ""


class Handoff(Enum):
    """The whole machine. Each step's value is the states that it leaves, and the one it enters.
    A question is logged as `SMALL`."""

    RESTART = ((*Awaits,), Awaits.SMALL)  # its asker changed it, or it is asked for again
    FINISH = ((Awaits.SMALL,), Awaits.NOTHING)  # the small model has read it; there is no writer
    HOLD = ((Awaits.SMALL,), Awaits.WRITER)  # the same, with a writer that works
    SHOW = ((Awaits.SMALL,), Awaits.REDRAFT)  # the same, with a broken writer or a card on show
    RELEASE = ((Awaits.WRITER,), Awaits.REDRAFT)  # the writer is late, broken or gone
    WRITE = ((Awaits.WRITER, Awaits.REDRAFT), Awaits.NOTHING)  # the writer has read it
    OFFER = ((Awaits.NOTHING,), Awaits.REDRAFT)  # a writer has come that has not read it
    WITHDRAW = ((Awaits.REDRAFT,), Awaits.NOTHING)  # the writer is gone, or keeps dying on it
    ASK = ((Awaits.SMALL, Awaits.WRITER), Awaits.SERVER)  # ours have read it, and find it unclear
    ANSWER = ((Awaits.SERVER,), Awaits.NOTHING)  # the server has answered, or is late or down

    @property
    def holds(self) -> bool:
        """Whether it keeps the drafts from reviewers."""
        return self.value[1] in HELD


class Hold(NamedTuple):
    """How the earlier drafts are held back for a role."""

    awaits: Awaits
    patience: float  # in seconds
    release: Handoff  # the step that lets them go out


HOLDS = {
    Role.WRITER: Hold(Awaits.WRITER, 3600, Handoff.RELEASE),
    Role.SERVER: Hold(Awaits.SERVER, 180, Handoff.ANSWER),
}
HELD = frozenset(hold.awaits for hold in HOLDS.values())


# SQLite uses a partial index, such as `backlog` or `tried`, only for a query that repeats the
# index's condition.
IN_BACKLOG = "awaits != ''"
_GIVEN_UP = f"writer_tries > 0 AND writer_tries >= {MAX_TRIES} AND awaits = ''"
_LISTED = "id IN (SELECT value FROM json_each(?))"


def _step(db: Database, step: Handoff, where: str, values: Sequence[object] = ()) -> int:
    sources, target = step.value
    # The plus keeps SQLite from scanning the backlog where `where` names a few rows.
    sql = f"""UPDATE questions SET awaits = ?
        WHERE +awaits IN (SELECT value FROM json_each(?)) AND {where}"""
    return db.execute(sql, [target, json.dumps(sources), *values]).rowcount


def advance(db: Database, id_: int, step: Handoff) -> bool:
    """False if the step does not apply, as when another process has taken it first."""
    if step is Handoff.RESTART:
        db.execute("UPDATE questions SET writer_tries = 0 WHERE id = ?", [id_])
    return _step(db, step, "id = ?", [id_]) == 1


def start_holding(db: Database, id_: int, now: float) -> None:
    db.execute("UPDATE questions SET held_at = ? WHERE id = ?", [now, id_])


def count(db: Database, *states: Awaits) -> int:
    sql = f"""SELECT count(*) FROM questions
        WHERE {IN_BACKLOG} AND awaits IN (SELECT value FROM json_each(?))"""
    return int(db.execute(sql, [json.dumps(states)]).fetchone()[0])


def offer(db: Database, writer: str, only: int | None = None) -> None:
    """Have a writer read what it has not seen of the cards, and of what sweeps passed over."""
    unread = f"""writer_tries < {MAX_TRIES}
        AND EXISTS (SELECT 1 FROM bodies WHERE id = questions.id)
        AND NOT EXISTS (SELECT 1 FROM drafts WHERE question = id AND drafts.model = ?)"""
    if only is not None:
        unread += f" AND id = {only:d}"
    for which in ("state IN ('open', 'unsure')", "origin = 'sweep' AND state = 'quiet'"):
        _step(db, Handoff.OFFER, f"{which} AND {unread}", [writer])


def withdraw(db: Database, tries: int = 0) -> None:
    """Let the small model's drafts stand, where the writer has died that often or more."""
    _step(db, Handoff.WITHDRAW, f"{IN_BACKLOG} AND writer_tries >= ?", [tries])


def count_try(db: Database, ids: Sequence[int]) -> None:
    """The writer died or hung while it read these."""
    sql = f"UPDATE questions SET writer_tries = writer_tries + 1 WHERE {_LISTED}"
    db.execute(sql, [json.dumps(list(ids))])


def given_up(db: Database, since: float) -> int:
    """How many questions, of those seen since then, the writer has died on too often."""
    sql = f"""SELECT count(*) FROM questions INDEXED BY tried
        WHERE {_GIVEN_UP} AND seen_at >= ?"""
    return int(db.execute(sql, [since]).fetchone()[0])


def try_again(db: Database) -> None:
    """Give the writer the questions that it died on, since the cause may be gone."""
    _step(db, Handoff.OFFER, f"{_GIVEN_UP} AND id IN (SELECT id FROM bodies)")
    db.execute("UPDATE questions SET writer_tries = 0 WHERE writer_tries > 0")
