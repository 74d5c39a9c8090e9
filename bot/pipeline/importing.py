"""Store past questions, apart from the review queue."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sqlite_utils import Database

from bot.home import Home
from model.errors import FileError
from model.questions.question import Question
from model.questions.readers.identity import LAST_ROW_NUMBER
from model.questions.readers.labels import key
from model.questions.sites import domain
from storage import imports

# One transaction: short enough for the daemon and reviewers to get their turn
BATCH_ROWS = 5000
BATCH_CHARACTERS = 20_000_000


@dataclass
class Imported:
    added: int = 0
    completed: int = 0  # stored already, but without something that the file has
    unchanged: int = 0
    without_id: int = 0  # of the above: their id was a different question's

    def __str__(self) -> str:
        completed = f"filled in {self.completed:,}; " if self.completed else ""
        text = f"imported {self.added:,} questions; {completed}"
        text += f"{self.unchanged:,} were stored already"
        if self.without_id:
            text += (
                f"; {self.without_id:,} are kept without their ids, which other questions have; "
                "if those are row numbers, add a column of links"
            )
        return text


def _as_past(question: Question, first_site: str) -> imports.Past:
    link = question.link
    if not link and not question.site and question.question_id:
        link = f"https://{domain(first_site)}/q/{question.question_id}"
    return imports.Past(
        site=question.site or first_site,
        question_id=key(question),
        title=question.title,
        current_title=question.references[0] if question.references else "",
        tags=json.dumps(question.tags),
        link=link,
        score=question.score,
        creation_date=question.creation_date,
        answer_count=question.answer_count,
        view_count=question.view_count,
        closed=question.closed,
        author=question.author,
        author_link=question.author_link,
        license=question.license,
        body=question.body,
    )


def _batches(questions: Iterable[Question]) -> Iterator[list[Question]]:
    """What comes before the damage in a file is still given."""
    batch, size = [], 0
    try:
        for question in questions:
            batch.append(question)
            size += len(question.body)
            if len(batch) == BATCH_ROWS or size >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except FileError:
        yield batch
        raise
    yield batch


def _rows(db: Database, batch: list[Question], first_site: str) -> tuple[list[imports.Past], int]:
    """The rows to store, and how many lost an id that seems to be only a row number.

    Otherwise a second file's bodies would go under the first file's titles.
    """
    rows = [_as_past(question, first_site) for question in batch]
    small = [n for n, row in enumerate(rows) if 0 < row.question_id <= LAST_ROW_NUMBER]
    linked = [rows[n] for n in small if rows[n].has_own_link]
    doubtful = [n for n in small if not rows[n].has_own_link]
    without_id = imports.free_ids(db, linked, lambda row: key(Question(row.title, row.body)))
    if doubtful:
        for place in imports.clashing(db, [*linked, *(rows[n] for n in doubtful)]):
            if place >= len(linked):
                n = doubtful[place - len(linked)]
                rows[n] = _as_past(replace(batch[n], question_id=None, link=""), first_site)
                without_id += 1
    return rows, without_id


def store(home: Home, db: Database, questions: Iterable[Question]) -> Imported:
    total = Imported()
    try:
        for batch in _batches(questions):
            rows, without_id = _rows(db, batch, home.config.first_site)
            added, completed = imports.store(db, rows, home.clock.now())
            total.without_id += without_id
            total.added += added
            total.completed += completed
            total.unchanged += len(batch) - added - completed
    except FileError as error:
        if total != Imported():
            raise FileError(f"{error}; up to there, {total}") from None
        raise
    return total
