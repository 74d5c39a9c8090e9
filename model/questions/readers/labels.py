"""Label files: a verdict, a fault and a better title for each question id."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from model.errors import ModelError
from model.questions.faults import LABELS
from model.questions.question import Question
from model.questions.readers.files import as_text, lines, open_bytes
from model.questions.readers.rows import Skip
from model.questions.readers.tables import json_rows


def key(question: Question) -> int:
    """The question's id or, for a row without one, a negative number made from its text."""
    if question.question_id:
        return question.question_id
    digest = hashlib.sha256(ascii((question.title, question.body)).encode()).hexdigest()
    return -int(digest[:12], 16)


def read_labels(path: Path) -> list[dict[str, Any]]:
    with open_bytes(path) as file:
        rows = list(json_rows(lines(as_text(file), path), path))
    for where, row in rows:
        if isinstance(row, Skip):
            raise ModelError(f"{path}, {where}: {row}")
        if not isinstance(row, dict) or not isinstance(row.get("question_id"), int):
            raise ModelError(f"{path}, {where}: a label needs a question_id that is a whole number")
    return [row for _, row in rows]


def with_labels(questions: Iterable[Question], *paths: Path) -> list[Question]:
    """Join label files on the question's key. A later file's label replaces an earlier one."""
    labels = {row["question_id"]: row for path in paths for row in read_labels(path)}
    joined = []
    for question in questions:
        if row := labels.get(key(question)):
            references = (str(row["reference"]),) if row.get("reference") else ()
            label = row.get("fault") or row.get("verdict")
            if label not in LABELS:
                raise ModelError(
                    f"the label of question {key(question)} has no known fault or verdict"
                )
            question = replace(question, label=label, references=references)
        joined.append(question)
    return joined
