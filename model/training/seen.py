"""Which questions a model was trained on, so that a replay never scores it on them.

A model's folder keeps hashes, not text. This module needs no torch.
"""

import hashlib
import html
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from model.questions.question import Question

RECORD = "trained-on.txt"  # in a model folder: one hash a line
_TAG = re.compile(r"<[^<>]*>")
_NOT_WORD = re.compile(r"\W+")


def hashes(question: Question) -> set[str]:
    """The body's hash finds a question in a file without ids, whatever its markup and spacing.
    The id's hash finds it after an edit."""
    names = []
    if letters := _NOT_WORD.sub("", html.unescape(_TAG.sub("", question.body))).lower():
        names.append(f"body {letters}")
    if question.site and question.question_id:
        names.append(f"id {question.site} {question.question_id}")
    return {hashlib.blake2b(ascii(name).encode(), digest_size=8).hexdigest() for name in names}


def read_record(folder: Path) -> set[str]:
    """Empty for a folder that `bot train` did not write."""
    path = folder / RECORD
    return set(path.read_text(encoding="ascii").split()) if path.exists() else set()


def write_record(folder: Path, questions: Iterable[Question], inherited: Iterable[str]) -> None:
    """`inherited` is the record of the model that training started from."""
    record = set(inherited).union(*map(hashes, questions))
    (folder / RECORD).write_text("".join(f"{line}\n" for line in sorted(record)), encoding="ascii")


def trained_on(folder: Path) -> Callable[[Question], bool]:
    """A test of whether the model in `folder`, or one that it continues, learned a question."""
    record = read_record(folder)
    return lambda question: bool(record) and not record.isdisjoint(hashes(question))
