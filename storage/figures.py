"""The counts in the digest."""

from dataclasses import dataclass

import msgspec
from sqlite_utils import Database

from storage import log, queue
from storage.suggested_edits import FATE, HELD_BACK
from storage.verdicts import JUDGES_TITLE, Action, Reason

_STANDING = "undone_at IS NULL AND at >= ?"


@dataclass(frozen=True)
class Funnel:
    """One period's polled questions. Each count is part of the one before."""

    seen: int
    reported: int
    reviewed: int
    accepted: int
    live: int
    # Of the accepted. A digest may have been queued before the last two were counted.
    rolled_back: int
    pending: int = 0
    rejected_on_site: int = 0


@dataclass(frozen=True)
class Given:
    """A verdict that stands."""

    at: float
    action: Action
    reason: Reason | None
    title: str
    draft: str
    fault: str
    model: str  # whose draft led the card
    alternative: bool  # whether that was a server's, and one of our own was judged in its place


def funnel(db: Database, since: float) -> Funnel:
    sql = f"""SELECT count(*), total(report), total(report AND state IN ('accepted', 'rejected')),
            count(fate), total(fate = 'live'), total(fate = 'rolled_back'),
            total(fate = 'pending'), total(fate = 'rejected')
        FROM (SELECT report, state, iif(report AND state = 'accepted', (
                SELECT {FATE} FROM verdicts v WHERE v.question = q.id AND undone_at IS NULL
            ), NULL) AS fate
            FROM questions q WHERE seen_at >= ? AND state != 'imported' AND origin = 'poll')"""
    return Funnel(*map(int, db.execute(sql, [since]).fetchone()))


def best_open(db: Database, now: float, limit: int) -> list[log.Entry]:
    """In the queue's order, but swept questions come last: a sweep would crowd out the news.
    Close warnings are not among the best, nor the trials and untrusted drafts of `bot learn`."""
    sql = f"""SELECT id FROM questions WHERE state = 'open' AND missing_since IS NULL
        AND NOT warned AND learned_move = '' AND id NOT IN ({HELD_BACK})
        ORDER BY origin = 'sweep', {queue.ORDER} LIMIT {limit:d}"""
    return list(log.get_many(db, [id_ for (id_,) in db.execute(sql, {"now": now})]))


def reports_not_queued(db: Database, channel: str, since: float) -> list[log.Entry]:
    """The period's polled questions that became cards, but no message for this channel.
    Close warnings and untrusted drafts go to no channel, and are left out."""
    where = """seen_at >= :since AND state != 'imported' AND origin = 'poll' AND report
        AND NOT warned AND learned_move != 'up' AND id NOT IN (SELECT question FROM outbox
            WHERE channel = :channel AND created_at >= :since AND question IS NOT NULL)"""
    return log.select(db, where, {"channel": channel, "since": since})


def verdicts_since(db: Database, since: float) -> list[Given]:
    sql = f"""SELECT at, action, nullif(reason, '') AS reason, title, draft, fault, model,
            EXISTS (SELECT 1 FROM drafts d WHERE d.question = v.question AND d.model = v.model
                AND role = 'server' AND json_extract(titles, '$[0]') != v.draft) AS alternative
        FROM verdicts v WHERE {_STANDING}"""
    return msgspec.convert(list(db.query(sql, [since])), list[Given], strict=False)


def worst_misses(db: Database, since: float, limit: int) -> list[log.Entry]:
    """The drafts that the model was surest of, among those rejected or rolled back."""
    where = f"""id IN (SELECT question FROM verdicts WHERE {_STANDING} AND {JUDGES_TITLE})
        AND (+state = 'rejected' OR rolled_back) ORDER BY confidence DESC LIMIT ?"""
    return log.select(db, where, [since, limit])
