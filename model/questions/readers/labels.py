"""Label files: a verdict, a fault and a better title for each question id."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from model.errors import FileError
from model.questions.faults import LABELS
from model.questions.question import Question
from model.questions.readers import values
from model.questions.readers.csv_tables import csv_rows
from model.questions.readers.fields import NO_VALUE, fields_of, plain_name
from model.questions.readers.files import format_suffix, lines, open_bytes
from model.questions.readers.formats import CSV, refuse_other_formats
from model.questions.readers.identity import link_in
from model.questions.readers.json_values import json_rows
from model.questions.readers.skipped import Skip


def key(question: Question) -> int:
    """The question's id or, for a row without one, a negative number made from its text."""
    if question.question_id:
        return question.question_id
    digest = hashlib.sha256(ascii((question.title, question.body)).encode()).hexdigest()
    return -int(digest[:12], 16)


def _label(row: Any, where: str) -> dict[str, Any]:
    if isinstance(row, Skip):
        raise FileError(f"{where}: {row}")
    fields = fields_of(row) if isinstance(row, dict) else {}
    link = link_in(fields.get("link"))
    try:
        question_id = link.question_id if link else values.identifier(fields.get("id"))
    except values.Unreadable as fault:
        raise FileError(f"{where}: the label's question_id {fault}") from None
    given = {
        plain_name(name): value.strip() if isinstance(value, str) else value
        for name, value in row.items()
        if str(value).strip() not in NO_VALUE
    }
    return given | {"question_id": question_id}


def read_labels(path: Path) -> list[dict[str, Any]]:
    with open_bytes(path) as stream:
        refuse_other_formats(stream, path)
        if format_suffix(path) in CSV:
            rows = csv_rows(lines(stream, path), path, lambda names: "verdict" in names, "verdict")
        else:
            rows = json_rows(lines(stream, path), path)
        labels = [_label(row, f"{path}, {where}") for where, row in rows]
    if not labels:
        raise FileError(f"{path} holds no labels")
    return labels


def with_labels(questions: Iterable[Question], *paths: Path) -> list[Question]:
    """Join label files on the question's key. A later file's label replaces an earlier one."""
    labels = {row["question_id"]: row for path in paths for row in read_labels(path)}
    joined = []
    for question in questions:
        if row := labels.get(key(question)):
            references = (str(row["reference"]),) if row.get("reference") else ()
            label = str(row.get("fault") or row.get("verdict")).lower()
            if label not in LABELS:
                raise FileError(
                    f"the label of question {key(question)} has no known fault or verdict"
                )
            question = replace(question, label=label, references=references)
        joined.append(question)
    return joined
