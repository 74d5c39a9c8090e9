"""Which rows a replay keeps, and what it hides of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from model.errors import ModelError
from model.pointer.text.paper import code_of, language_of, pair_tokens
from model.questions.faults import BAD, TIDY
from model.questions.question import Question
from model.questions.readers.labels import with_labels
from model.questions.readers.rows import as_code
from model.text.extract import extract
from model.text.overlap import is_rewrite

FILTERS: dict[str, Callable[[Question], bool]] = {
    "bad": lambda q: q.label in BAD,
    "tidy": lambda q: q.label in TIDY,
    "rewrites": lambda q: bool(q.title and q.references) and is_rewrite(q.title, q.references[0]),
    "code": lambda q: bool(extract(q.body).code),
    "score-1-up": lambda q: (q.score or 0) >= 1,
    "paper-pairs": lambda q: bool(pair_tokens(q)),
}


def select(
    rows: list[Question], labels: Path | None, only: Sequence[str], since: float | None
) -> list[Question]:
    if labels and rows:
        rows = [row for row in with_labels(rows, labels) if row.label]
        if not rows:
            raise ModelError(
                f"no label in {labels} has the id of one of these questions; "
                "a question that has a link goes by the id in it"
            )
    rows = [row for row in rows if all(FILTERS[name](row) for name in only)]
    rows = [row for row in rows if since is None or (row.creation_date or 0) >= since]
    if not rows:
        raise ModelError(
            "there are no questions to replay: the log is empty, or none passes the filters"
        )
    return rows


def hidden(question: Question) -> Question:
    """With no title to read. Without a reference, the hidden title becomes it."""
    references = question.references or ((question.title,) if question.title else ())
    return replace(question, title="", references=references, label="")


def code_only(question: Question) -> Question:
    language = language_of(question.tags)
    tags = (language,) if language else question.tags[:1]
    return replace(hidden(question), body=as_code(code_of(extract(question.body))), tags=tags)


HIDING = {"title": hidden, "all-but-code": code_only}
