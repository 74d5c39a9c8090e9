"""The states of a logged question, and every way from one to another."""

import json
from enum import Enum, StrEnum

from sqlite_utils import Database


class State(StrEnum):
    IMPORTED = "imported"  # stored for search and training, outside the queue
    PENDING = "pending"  # no model has decided on it yet
    FAILED = "failed"  # it broke the model
    QUIET = "quiet"  # not worth a reviewer's time
    UNSURE = "unsure"  # in the second tier: an unclear title with no trusted draft
    OPEN = "open"  # in the queue
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    DROPPED = "dropped"  # deleted, closed or retitled before its review


class Origin(StrEnum):
    """How a question came into the log. Only polled ones go to the channels."""

    POLL = "poll"
    SWEEP = "sweep"
    ADD = "add"
    IMPORT = "import"


class LearnedMove(StrEnum):
    """What the ranking that `bot learn` fitted has done with a card."""

    NONE = ""
    DOWN = "down"  # from the queue to the second tier
    UP = "up"  # the other way
    TRIAL = "trial"  # it would have moved down, but stays to test the ranking


WAITING = frozenset({State.OPEN, State.UNSURE})
DECIDED = frozenset({State.ACCEPTED, State.REJECTED})
_NOT_IN_QUEUE = frozenset({State.PENDING, State.FAILED, State.QUIET, State.UNSURE})
REVIEWABLE = _NOT_IN_QUEUE | {State.OPEN, State.IMPORTED}


class Event(Enum):
    """Each event's value is the states that it applies to, and those that it can lead to."""

    # An open card stays open under a new draft, since a report may link to it.
    DRAFT = (_NOT_IN_QUEUE, frozenset({State.FAILED, State.QUIET, *WAITING}))
    REQUEST = (_NOT_IN_QUEUE | {State.DROPPED}, frozenset({State.OPEN}))
    SWEEP = (frozenset({State.IMPORTED}), frozenset({State.PENDING}))
    RETRY = (frozenset({State.FAILED}), frozenset({State.PENDING}))
    VERDICT = (REVIEWABLE, DECIDED)
    UNDO = (DECIDED, REVIEWABLE)
    LEARN = (WAITING, WAITING)
    DROP = (WAITING, frozenset({State.DROPPED}))
    REOPEN = (frozenset({State.DROPPED}), WAITING)


def move(db: Database, id_: int, event: Event, state: State) -> bool:
    """Change a question's state. False if the event does not apply to its present one."""
    sources, targets = event.value
    if state not in targets:
        raise ValueError(f"{event.name} cannot lead to {state}")
    sql = """UPDATE questions SET state = ?
        WHERE id = ? AND +state IN (SELECT value FROM json_each(?))"""
    return db.execute(sql, [state, id_, json.dumps(list(sources))]).rowcount == 1
