"""The log: each question, with its current draft and what became of it on its site."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import msgspec
from sqlite_utils import Database

from storage import handoff
from storage.handoff import Awaits, Handoff
from storage.states import Event, LearnedMove, Origin, State, move

PAGE = 500
_SEEN = (
    "site", "question_id", "title", "tags", "link", "score", "creation_date", "answer_count",
    "author", "author_link", "license", "current_title", "closed", "view_count",
)  # fmt: skip
FIRST_IN_QUEUE = 10**12  # a priority above any count of views


@dataclass(frozen=True)
class Related:
    title: str
    link: str
    similarity: float


@dataclass(frozen=True)
class Entry:
    """A queued digest holds entries as JSON, so a new field needs a default."""

    id: int
    site: str
    question_id: int
    title: str
    tags: list[str]
    link: str
    score: int | None
    creation_date: int | None
    answer_count: int
    author: str
    author_link: str
    license: str
    seen_at: float
    state: State
    titles: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    confidence: float = 0
    report: bool = False
    passage: str = ""
    related: list[Related] = field(default_factory=list)
    note: str = ""
    model: str = ""  # whose draft is the current one
    milliseconds: float | None = None
    current_title: str = ""  # if it is no longer the title first seen
    retitled: str = ""  # draft, close or other
    rolled_back: bool = False
    closed: bool = False
    deleted: bool = False
    answered: bool = False
    checked_at: float = 0
    origin: Origin = Origin.POLL
    view_count: int | None = None
    missing_tag: str = ""
    missing_since: float | None = None  # when a lookup first lacked it
    awaits: Awaits = Awaits.NOTHING
    surest: bool = False  # reported, and in the surer half of its model's reports
    writer_tries: int = 0  # how often the writer has died while it read this question
    close_chance: float | None = None  # that it should be closed; None if its model cannot tell
    close_reason: str = ""  # the likeliest, if it were
    surely_close: bool = False  # sure enough to warn of
    learned_move: LearnedMove = LearnedMove.NONE

    @property
    def reported_by_model(self) -> bool:
        """Whether it is in the queue, or would be but for `bot learn`."""
        moved_down = self.state is State.UNSURE and self.learned_move is LearnedMove.DOWN
        return self.state is State.OPEN or moved_down

    @property
    def is_kept_from_channels(self) -> bool:
        """Nobody is called to a question that should be closed, or to an untrusted draft."""
        return self.surely_close or self.learned_move is LearnedMove.UP


COLUMNS = [item.name for item in fields(Entry)]
_LISTS = ("tags", "titles", "faults", "related")
_OF_DRAFT = {
    "titles": "'[]'",
    "faults": "'[]'",
    "passage": "''",
    "missing_tag": "''",
    "surest": "0",
    "close_chance": "NULL",
    "close_reason": "''",
    "surely_close": "0",
}
_SELECTED = (f"coalesce(d.{n}, {_OF_DRAFT[n]})" if n in _OF_DRAFT else n for n in COLUMNS)
_SELECT = f"""SELECT {", ".join(_SELECTED)} FROM questions LEFT JOIN (
        SELECT question AS of_question, model AS of_model, milliseconds, needs_work,
            {", ".join(_OF_DRAFT)} FROM drafts
    ) d ON of_question = id AND of_model = model"""


def select(db: Database, where: str, values: Sequence[Any] | dict[str, Any] = ()) -> list[Entry]:
    rows = []
    for row in db.execute(f"{_SELECT} WHERE {where}", values):
        found = dict(zip(COLUMNS, row, strict=True))
        rows.append(found | {name: msgspec.json.decode(found[name]) for name in _LISTS})
    return msgspec.convert(rows, list[Entry], strict=False)  # SQLite's booleans are numbers


def add(db: Database, rows: Iterable[Mapping[str, Any]], origin: Origin, now: float) -> int:
    """Log those of the API's rows that are new, for the models to read, and count them.

    An imported row gives way, but a sweep leaves alone one that has been retitled already.
    """
    names = [*_SEEN, "priority", "seen_at", "state", "origin", "awaits", "fetched"]
    gives_way = "current_title = ''" if origin is Origin.SWEEP else "TRUE"
    sql = f"""
        INSERT INTO questions ({", ".join(names)}) VALUES ({", ".join("?" * len(names))})
        ON CONFLICT DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in names[2:])}
        WHERE state = 'imported' AND {gives_way} RETURNING id"""
    added = 0
    with db.atomic():
        for row in rows:
            values = [json.dumps(row[n]) if n == "tags" else row[n] for n in _SEEN]
            priority = row["view_count"] or 0 if origin is Origin.SWEEP else 0
            values += [priority, now, State.PENDING.value, origin.value, Awaits.SMALL.value, True]
            for (id_,) in db.conn.execute(sql, values).fetchall():
                db.conn.execute("INSERT OR REPLACE INTO bodies VALUES (?, ?)", [id_, row["body"]])
                if row["markdown"]:
                    db.conn.execute("REPLACE INTO markdown VALUES (?, ?)", [id_, row["markdown"]])
                added += 1
    return added


def adopt_swept(db: Database, site: str, question_ids: Sequence[int], now: float) -> list[Entry]:
    """Count as polled those of a poll's questions that a sweep met first, and return them."""
    sql = """UPDATE questions SET origin = 'poll', seen_at = ?,
            priority = iif(priority < ?, 0, priority)
        WHERE site = ? AND question_id IN (SELECT value FROM json_each(?)) AND +origin = 'sweep'
        RETURNING id"""
    rows = db.execute(sql, [now, FIRST_IN_QUEUE, site, json.dumps(list(question_ids))]).fetchall()
    return list(get_many(db, [id_ for (id_,) in rows]))


def request(db: Database, id_: int, title: str, now: float) -> bool:
    """Put a question first in the queue, under today's title. False if it has a verdict."""
    sql = """UPDATE questions SET priority = ?, title = ?, current_title = '', retitled = '',
        report = 1, note = '', learned_move = '', learned_rank = NULL, next_check = ?
        WHERE id = ? AND state = 'open'"""
    with db.atomic():
        move(db, id_, Event.REQUEST, State.OPEN)
        return db.execute(sql, [FIRST_IN_QUEUE, title, now, id_]).rowcount == 1


def sweep_imported(
    db: Database, site: str, tags: Sequence[str], limit: int, now: float, min_views: int
) -> int:
    """Hand the most viewed of a site's imported questions to the models, and count them."""
    chosen = """SELECT id FROM questions WHERE state = 'imported' AND site = ?
        AND question_id > 0 AND NOT closed AND title != '' AND current_title = ''
        AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE NOT instr(tags, json_quote(value)))
        AND coalesce(view_count, 0) >= ? ORDER BY view_count DESC, score DESC LIMIT ?"""
    sql = """UPDATE questions SET origin = 'sweep', seen_at = ?,
        priority = coalesce(view_count, 0) WHERE id = ?"""
    ids = [id_ for (id_,) in db.execute(chosen, [site, json.dumps(list(tags)), min_views, limit])]
    with db.atomic():
        for id_ in ids:
            if move(db, id_, Event.SWEEP, State.PENDING):
                db.execute(sql, [now, id_])
                handoff.advance(db, id_, Handoff.RESTART)
    return len(ids)


def get(db: Database, id_: int) -> Entry:
    return select(db, "id = ?", [id_])[0]


def get_many(db: Database, ids: Sequence[int]) -> Iterator[Entry]:
    """In the order given, and a page at a time."""
    for start in range(0, len(ids), PAGE):
        page = list(ids[start : start + PAGE])
        found = select(db, "id IN (SELECT value FROM json_each(?))", [json.dumps(page)])
        by_id = {entry.id: entry for entry in found}
        yield from (by_id[id_] for id_ in page)


def find(db: Database, question_id: int, sites: Sequence[str]) -> list[Entry]:
    where = "site IN (SELECT value FROM json_each(?)) AND question_id = ?"
    return select(db, where, [json.dumps(sites), question_id])


def sites(db: Database) -> list[str]:
    return [site for (site,) in db.execute("SELECT DISTINCT site FROM questions")]


def after(db: Database, id_: int, limit: int) -> list[Entry]:
    return select(db, "id > ? ORDER BY id LIMIT ?", [id_, limit])


def ids_after(db: Database, id_: int, limit: int) -> list[int]:
    sql = "SELECT id FROM questions WHERE id > ? ORDER BY id LIMIT ?"
    return [found for (found,) in db.execute(sql, [id_, limit])]


def everything(db: Database, imported: bool = False) -> Iterator[Entry]:
    """Read a page at a time, so that a slow consumer never holds a lock against the daemon."""
    last = 0
    where = "id > ? AND (? OR state != 'imported') ORDER BY id LIMIT ?"
    while page := select(db, where, [last, imported, PAGE]):
        yield from page
        last = page[-1].id


def count(db: Database, state: State) -> int:
    return int(db.execute("SELECT count(*) FROM questions WHERE state = ?", [state]).fetchone()[0])


def has_old_questions(db: Database) -> bool:
    """Whether any were swept or added."""
    sql = """SELECT 1 FROM questions INDEXED BY logged
        WHERE state != 'imported' AND origin IN ('sweep', 'add') LIMIT 1"""
    return db.execute(sql).fetchone() is not None
