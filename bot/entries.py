"""Between the log's entries and the model's questions."""

from collections.abc import Iterator
from dataclasses import fields, replace
from typing import Any

from sqlite_utils import Database

from bot.config import Config
from bot.reports.wording import one_line
from model.questions.question import Question
from storage import log, verdicts
from storage.log import Entry

_QUESTION_FIELDS = [field.name for field in fields(Question)]
_SHARED = [
    name for name in _QUESTION_FIELDS if name in log.COLUMNS and name not in ("tags", "closed")
]


def as_row(question: Question) -> dict[str, Any]:
    row = {name: getattr(question, name) for name in _QUESTION_FIELDS}
    return row | {"current_title": "".join(question.references[:1])}


def as_question(db: Database, entry: Entry) -> Question:
    shared = {name: getattr(entry, name) for name in _SHARED}
    return Question(body=log.body(db, entry.id), tags=tuple(entry.tags), **shared)


def permitted(entry: Entry, config: Config) -> Entry:
    """The entry as it may be shown: without drafts where its site's setting turns them off."""
    return entry if config.drafts_allowed(entry.site) else replace(entry, titles=[], passage="")


def as_json(entry: Entry) -> dict[str, Any]:
    names = "question_id titles faults confidence report title link state site tags note"
    return {name: getattr(entry, name) for name in names.split()}


def with_references(db: Database) -> Iterator[Question]:
    """The log as first seen. A title that a person chose, here or on the site, is the reference."""
    for entry in log.everything(db, imported=True):
        question = as_question(db, entry)
        if not question.body:
            continue
        verdict = (
            verdicts.standing(db, entry.id) if entry.state in ("accepted", "rejected") else None
        )
        chosen = entry.current_title or (verdict.title if verdict and not entry.rolled_back else "")
        if chosen:
            question = replace(question, references=(one_line(chosen),))
        elif verdict and verdict.reason in ("fine", "hopeless"):
            question = replace(question, label="good" if verdict.reason == "fine" else "hopeless")
        yield question
