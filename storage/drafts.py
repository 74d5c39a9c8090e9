"""What each model made of each question, and what the models have still to read."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import msgspec
from sqlite_utils import Database

from storage import facts, handoff, log, ranking
from storage.handoff import HELD, IN_BACKLOG, Awaits, Handoff, Role
from storage.log import Entry, Related
from storage.states import WAITING, Event, State, move

FIRST_CHECK = 3600  # seconds after a card is made, when the site is asked about it
NEWS_SECONDS = 86400  # after this a polled question is old: no channel is told of it


@dataclass(frozen=True)
class Draft:
    model: str
    outcome: State  # open, unsure, quiet or failed
    titles: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    confidence: float = 0
    needs_work: float = 0
    surest: bool = False
    passage: str = ""
    missing_tag: str = ""
    note: str = ""
    milliseconds: float | None = None
    close_chance: float | None = None
    close_reason: str = ""
    surely_close: bool = False
    features: dict[str, float] = field(default_factory=dict)  # what its confidence came from
    role: Role = Role.SMALL


_COLUMNS = [item.name for item in fields(Draft)]
_AS_JSON = ("titles", "faults", "features")


def store(db: Database, id_: int, draft: Draft) -> None:
    """Keep a model's draft. Reviewers see it only once it is published."""
    values = [json.dumps(v) if name in _AS_JSON else v for name, v in vars(draft).items()]
    sql = f"""INSERT OR REPLACE INTO drafts (question, {", ".join(_COLUMNS)})
        VALUES (?{", ?" * len(_COLUMNS)})"""
    db.execute(sql, [id_, *values])
    db.execute("UPDATE questions SET model = ? WHERE id = ? AND model = ''", [draft.model, id_])


def of_question(db: Database, id_: int) -> dict[str, Draft]:
    """By model, in the order of their roles, and within a role the oldest first."""
    sql = f"SELECT {', '.join(_COLUMNS)} FROM drafts WHERE question = ? ORDER BY rowid"
    rows = db.query(sql, [id_])
    decoded = [row | {name: json.loads(row[name]) for name in _AS_JSON} for row in rows]
    made = msgspec.convert(decoded, list[Draft], strict=False)
    return {draft.model: draft for draft in sorted(made, key=lambda d: [*Role].index(d.role))}


def best(entry: Entry, made: Sequence[Draft]) -> Draft:
    """Of a question's drafts, in the order of `of_question`, the one to show: the last, unless it
    failed or would leave a card without a title."""
    sound = [draft for draft in made if draft.outcome is not State.FAILED] or made
    titled = [draft for draft in sound if draft.titles] if entry.reported_by_model else []
    return (titled or sound)[-1]


def publish(db: Database, id_: int, draft: Draft, related: Sequence[Related], now: float) -> bool:
    """Make a stored draft the current one. True if that brought its question into the queue,
    or lifted what kept it from the channels."""
    before = log.get(db, id_)
    # `warned` outlasts the drafts that are discarded when an asker mends their question.
    was_kept = before.is_kept_from_channels or db.table("questions").get(id_)["warned"]
    moved = not before.reported_by_model and move(db, id_, Event.DRAFT, draft.outcome)
    if not (moved or before.reported_by_model):
        return False
    sql = """UPDATE questions SET model = :model, confidence = :confidence, note = :note,
            related = iif(:related = '[]', related, :related), report = (state = 'open'),
            next_check = coalesce(next_check, :next_check), warned = :surely_close,
            learned_move = iif(learned_move = 'up' AND :outcome = 'open', '', learned_move)
        WHERE id = :id"""
    values = {
        "related": msgspec.json.encode(related).decode(),
        "next_check": now + FIRST_CHECK if draft.outcome in WAITING else None,
    }
    db.execute(sql, vars(draft) | values | {"id": id_})
    ranking.place(db, [id_], now)
    after = log.get(db, id_)
    lifted = bool(was_kept) and not after.is_kept_from_channels
    return after.state is State.OPEN and (before.state is not State.OPEN or lifted)


def publish_missed(db: Database, id_: int, now: float) -> None:
    """For a card that has just come back by an undo or a reopening: show the draft that was
    made while it was away, or ask a writer that came meanwhile, and place it by today's ranking."""
    if writer := facts.WRITER.get(db).version:
        handoff.offer(db, writer, only=id_)
    ranking.place(db, [id_], now)
    entry, made = log.get(db, id_), list(of_question(db, id_).values())
    if not made or entry.awaits in HELD:
        return
    draft = best(entry, made)
    if (draft.model, draft.confidence) != (entry.model, entry.confidence):
        publish(db, id_, draft, [], now)


def discard(db: Database, id_: int) -> None:
    """Forget drafts that no longer fit their question, and ask for new ones."""
    db.execute("DELETE FROM drafts WHERE question = ?", [id_])
    db.execute("UPDATE questions SET model = '' WHERE id = ?", [id_])
    handoff.advance(db, id_, Handoff.RESTART)


def backlog(
    db: Database,
    awaiting: Sequence[Awaits],
    now: float,
    limit: int,
    only: Sequence[int] | None = None,
) -> list[Entry]:
    """What a model should read next, of all questions or of those with the ids in `only`."""
    order = f"""writer_tries,  -- one that it has died on cannot hold up the rest
        state IN ('accepted', 'rejected', 'dropped'),  -- nobody waits for these
        priority < {log.FIRST_IN_QUEUE},  -- first those that people asked for,
        origin != 'poll' OR seen_at < :now - {NEWS_SECONDS},  -- then the new ones,
        awaits = 'redraft',  -- of each kind those with no draft on show,
        priority DESC, needs_work DESC, id  -- the most viewed, and the most doubted
    """
    where = f"""{IN_BACKLOG} AND awaits IN (SELECT value FROM json_each(:awaiting))
        AND (:only = 'null' OR id IN (SELECT value FROM json_each(:only)))
        ORDER BY {order} LIMIT :limit"""
    values = {"awaiting": json.dumps(awaiting), "only": json.dumps(only)}
    return log.select(db, where, values | {"now": now, "limit": limit})


def held_back(db: Database, awaits: Awaits, now: float, patience: float, limit: int) -> list[Entry]:
    """Questions whose drafts have waited `patience` seconds or more for a later model's."""
    where = f"{IN_BACKLOG} AND awaits = ? AND abs(? - held_at) >= ? LIMIT ?"
    return log.select(db, where, [awaits, now, patience, limit])


def swept_backlog(db: Database, redrafts: int) -> list[int]:
    """The ids of the swept questions with no draft on show, and of the `redrafts` most viewed
    that only the small model has read."""
    swept = f"SELECT id FROM questions WHERE {IN_BACKLOG} AND origin = 'sweep'"
    sql = f"""{swept} AND awaits != 'redraft' UNION ALL
        SELECT id FROM ({swept} AND awaits = 'redraft' ORDER BY priority DESC LIMIT ?)"""
    return [id_ for (id_,) in db.execute(sql, [redrafts])]


def oldest_for_writer(db: Database, since: float) -> float | None:
    """When the oldest question that awaits the writer was seen, of those polled since then."""
    # A plus before a column bars its index, so that SQLite reads the short backlog, not the log.
    sql = f"""SELECT min(seen_at) FROM questions WHERE {IN_BACKLOG}
        AND awaits IN ('writer', 'redraft') AND origin = 'poll' AND +seen_at >= ?"""
    oldest: float | None = db.execute(sql, [since]).fetchone()[0]
    return oldest


def retry_failed(db: Database) -> None:
    failed = "SELECT id FROM questions WHERE state = 'failed' AND id IN (SELECT id FROM bodies)"
    with db.atomic():
        for (id_,) in db.execute(failed).fetchall():
            if move(db, id_, Event.RETRY, State.PENDING):
                discard(db, id_)
