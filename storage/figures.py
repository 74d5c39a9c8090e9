"""The counts in the digest."""

from dataclasses import dataclass

import msgspec
from sqlite_utils import Database

from storage import log, queue
from storage.verdicts import Action, Reason

_STANDING = "undone_at IS NULL AND at >= ?"


@dataclass(frozen=True)
class Funnel:
    """One period's polled questions. Each count is part of the one before."""

    seen: int
    reported: int
    reviewed: int
    accepted: int
    live: int
    rolled_back: int  # of the accepted


@dataclass(frozen=True)
class Given:
    """A verdict that stands."""

    at: float
    action: Action
    reason: Reason | None
    title: str
    draft: str
    fault: str
    model: str


def funnel(db: Database, since: float) -> Funnel:
    sql = """SELECT count(*), total(report), total(report AND state IN ('accepted', 'rejected')),
            total(accepted), total(accepted AND retitled IN ('draft', 'close') AND NOT deleted),
            total(accepted AND rolled_back)
        FROM (SELECT *, report AND state = 'accepted' AS accepted FROM questions
            WHERE seen_at >= ? AND state != 'imported' AND origin = 'poll')"""
    return Funnel(*map(int, db.execute(sql, [since]).fetchone()))


def best_open(db: Database, limit: int) -> list[log.Entry]:
    """In the queue's order, but swept questions come last: a sweep would crowd out the news.
    Close warnings and trials of `bot learn` are not among the best."""
    sql = f"""SELECT id FROM questions WHERE state = 'open' AND missing_since IS NULL
        AND NOT warned AND learned_move != 'trial'
        ORDER BY origin = 'sweep', {queue.ORDER} LIMIT ?"""
    return list(log.get_many(db, [id_ for (id_,) in db.execute(sql, [limit])]))


def reports_not_queued(db: Database, channel: str, since: float) -> list[log.Entry]:
    """The period's polled questions that became cards, but no message for this channel.
    Close warnings go to no channel, and are left out."""
    where = """seen_at >= :since AND state != 'imported' AND origin = 'poll' AND report
        AND NOT warned AND id NOT IN (SELECT question FROM outbox
            WHERE channel = :channel AND created_at >= :since AND question IS NOT NULL)"""
    return log.select(db, where, {"channel": channel, "since": since})


def verdicts_since(db: Database, since: float) -> list[Given]:
    sql = f"""SELECT at, action, nullif(reason, '') AS reason, title, draft, fault, model
        FROM verdicts WHERE {_STANDING}"""
    return msgspec.convert(list(db.query(sql, [since])), list[Given])


def worst_misses(db: Database, since: float, limit: int) -> list[log.Entry]:
    """The drafts that the model was surest of, among those rejected or rolled back."""
    where = f"""id IN (SELECT question FROM verdicts WHERE {_STANDING})
        AND (+state = 'rejected' OR rolled_back) ORDER BY confidence DESC LIMIT ?"""
    return log.select(db, where, [since, limit])
