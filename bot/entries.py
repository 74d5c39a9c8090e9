"""Between the log's entries and the model's questions."""

from dataclasses import fields, replace
from typing import Any

from sqlite_utils import Database

from model.questions.question import Question
from storage import bodies, log
from storage.log import Entry

_QUESTION_FIELDS = [field.name for field in fields(Question)]
_SHARED = [
    name for name in _QUESTION_FIELDS if name in log.COLUMNS and name not in ("tags", "closed")
]


def as_row(question: Question) -> dict[str, Any]:
    row = {name: getattr(question, name) for name in _QUESTION_FIELDS}
    return row | {"current_title": question.references[0] if question.references else ""}


def as_question(db: Database, entry: Entry) -> Question:
    shared = {name: getattr(entry, name) for name in _SHARED}
    return Question(body=bodies.get(db, entry.id), tags=tuple(entry.tags), **shared)


def as_first_seen(db: Database, entry: Entry) -> Question:
    question = as_question(db, entry)
    if original := bodies.original(db, entry.id):
        return replace(question, body=original[0], tags=tuple(original[1]))
    return question


def as_json(entry: Entry) -> dict[str, Any]:
    names = """question_id titles faults confidence report title link state site tags note
        model view_count close_chance close_reason"""
    return {name: getattr(entry, name) for name in names.split()}
