"""Storing past questions in bulk, where a fuller copy completes the one stored before it."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from sqlite_utils import Database

from storage.database import writing


class Past(NamedTuple):
    """A question as it is stored. All but the last field are columns of `questions`."""

    site: str
    question_id: int
    title: str
    current_title: str  # if it has been retitled
    tags: str  # as JSON
    link: str
    score: int | None
    creation_date: int | None
    answer_count: int
    view_count: int | None
    closed: bool
    author: str
    author_link: str
    license: str
    body: str

    @property
    def has_own_link(self) -> bool:
        """Whether the link came from the file, and was not made from the id."""
        return "/questions/" in self.link


_COLUMNS = Past._fields[:-1]
_QUESTIONS = f"questions (id, seen_at, state, origin, {', '.join(_COLUMNS)})"
_ROWS_AT_ONCE = 50  # in one INSERT, which opens the table and each of its indexes only once
_UPDATE = f"UPDATE questions SET {', '.join(f'{name} = ?' for name in _COLUMNS)} WHERE id = ?"
_SELECT = f"""SELECT {", ".join(_COLUMNS)}, coalesce(body, '')
    FROM questions LEFT JOIN bodies USING (id) WHERE id = ?"""
_SELECT_IMPORTED = f"{_SELECT} AND state = 'imported'"
_OPENING = 80  # characters of a body
_LACKING = (None, "", "[]")


def _merged(stored: Past, new: Past) -> Past:
    """What is stored stands, unless it is missing or cut short, or lacks the title's edit."""
    if new.title and not stored.title:  # a body alone may even be an answer's, under this id
        stored, new = new, stored
    merged = Past._make(b if a in _LACKING else a for a, b in zip(stored, new, strict=True))
    if new.title and new.current_title and not stored.current_title:
        merged = merged._replace(title=new.title)
    return merged._replace(
        body=new.body if new.body.startswith(stored.body) else stored.body,
        answer_count=stored.answer_count or new.answer_count,
        closed=stored.closed or new.closed,
    )


def _is_another(stored: Past, new: Past) -> bool:
    """Whether two rows under one id share nothing, as when that id is a row number."""
    titles = [{row.title, row.current_title} - {""} for row in (stored, new)]
    same_date = stored.creation_date is not None and stored.creation_date == new.creation_date
    same_opening = bool(stored.body) and stored.body[:_OPENING] == new.body[:_OPENING]
    return all(titles) and titles[0].isdisjoint(titles[1]) and not (same_date or same_opening)


def clashing(db: Database, questions: Sequence[Past]) -> set[int]:
    """The places of the rows whose id belongs to another question, stored or earlier among them."""
    first: dict[tuple[str, int], Past] = {}
    for key, id_ in _stored_ids(db, questions).items():
        if row := db.conn.execute(_SELECT, [id_]).fetchone():
            first[key] = Past(*row)
    return {
        place
        for place, question in enumerate(questions)
        if _is_another(first.setdefault(question[:2], question), question)
    }


def free_ids(db: Database, linked: Sequence[Past], new_id: Callable[[Past], int]) -> int:
    """Give new ids to stored rows that have no link of their own, and whose ids these other
    questions have by their links. Returns how many."""
    sql = "UPDATE OR IGNORE questions SET question_id = ?, link = '' WHERE id = ?"
    by_key, freed = {question[:2]: question for question in linked}, 0
    for key, id_ in _stored_ids(db, linked).items():
        if row := db.conn.execute(_SELECT_IMPORTED, [id_]).fetchone():
            stored = Past(*row)
            if not stored.has_own_link and _is_another(stored, by_key[key]):
                freed += db.execute(sql, [new_id(stored), id_]).rowcount
    return freed


def _complete(db: Database, id_: int, new: Past) -> bool:
    """Whether anything was filled in. A question that has entered the log is left alone."""
    row = db.conn.execute(_SELECT_IMPORTED, [id_]).fetchone()
    if row is None or row == new or (merged := _merged(Past(*row), new)) == row:
        return False
    db.conn.execute(_UPDATE, [*merged[:-1], id_])
    db.conn.execute("INSERT OR REPLACE INTO bodies VALUES (?, ?)", [id_, merged.body])
    return True


def _stored_ids(db: Database, questions: Sequence[Past]) -> dict[tuple[str, int], int]:
    by_site = defaultdict(list)
    for question in questions:
        by_site[question.site].append(question.question_id)
    sql = """SELECT question_id, id FROM questions
        WHERE site = ? AND question_id IN (SELECT value FROM json_each(?))"""
    return {
        (site, question_id): id_
        for site, wanted in by_site.items()
        for question_id, id_ in db.execute(sql, [site, json.dumps(wanted)])
    }


def _insert(db: Database, table: str, rows: Sequence[tuple[object, ...]]) -> None:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        marks = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
        db.conn.execute(f"INSERT INTO {table} VALUES {marks}", list(chain.from_iterable(some)))


def store(db: Database, questions: Sequence[Past], now: float) -> tuple[int, int]:
    """Returns how many were new, and how many completed a stored one."""
    with writing(db):
        ids = _stored_ids(db, questions)
        (last_id,) = db.execute("SELECT coalesce(max(id), 0) FROM questions").fetchone()
        new: dict[int, Past] = {}
        again = []
        for question in questions:
            if (key := question[:2]) in ids:
                again.append((ids[key], question))
            else:
                ids[key] = last_id = last_id + 1
                new[last_id] = question
        rows = [(id_, now, "imported", "import", *row[:-1]) for id_, row in new.items()]
        _insert(db, _QUESTIONS, rows)
        _insert(db, "bodies", [(id_, row.body) for id_, row in new.items()])
        return len(new), sum(_complete(db, id_, question) for id_, question in again)
