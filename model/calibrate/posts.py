"""The questions that the heads are fitted to and measured on, with their labels."""

import json
import lzma
import random
from collections.abc import Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from model.questions.question import Question
from model.questions.readers import read_questions

NEEDS = Path(__file__).parents[1] / "labels" / "needs.jsonl.xz"
NEEDED = NEEDS.with_name("needed.jsonl.xz")
OPEN_PER_CLOSED = 2  # in a sample; a closed question is rarer, and so teaches more
# The site's words for a reason. Its old "off-topic" also stood for missing code, so it names none.
REAL_REASONS = {
    "unclear what you&#39;re asking": "details",
    "Needs details or clarity": "details",
    "too broad": "broad",
    "Needs more focus": "broad",
    "primarily opinion-based": "opinion",
    "Opinion-based": "opinion",
    "Not suitable for this site": "off-topic",
}


class Post(NamedTuple):
    question: Question
    closed: bool  # it was closed, or is labelled as one that should be
    reason: str = ""
    weight: float = 1.0  # how many posts it stands for, in a sample


class Sets(NamedTuple):
    train: list[Post]  # model-labelled
    real: list[Post]  # other training questions, as the site dealt with them
    elsewhere: list[Post]  # other sites' questions, as those dealt with them
    dev: list[Post]  # model-labelled, and only ever measured


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in lzma.decompress(path.read_bytes()).splitlines()]


def _question(row: dict[str, Any]) -> Question:
    return Question(row["title"], row["body"], tuple(row["tags"]), row.get("question_id"))


def labelled(rows: Sequence[dict[str, Any]], needs: Path) -> list[Post]:
    """The rows that a file of model-written labels says should or should not be closed."""
    questions = {row["question_id"]: _question(row) for row in rows if "question_id" in row}
    worths = ((questions[row["question_id"]], row["worth"]) for row in read_lines(needs))
    return [Post(q, worth != "edit", worth if worth != "edit" else "") for q, worth in worths]


def really_closed(rows: Sequence[dict[str, Any]]) -> list[Post]:
    """What the site did with low-score rows that have no label. Duplicates are left out, and so
    are sources that record no closures."""
    recording = {row["source"] for row in rows if "closed_reason" in row}
    has_label = {row["question_id"] for row in read_lines(NEEDS)}
    return [
        Post(_question(row), bool(reason), REAL_REASONS.get(reason, ""))
        for row in rows
        if row["source"] in recording and row["score"] <= 0
        if row.get("question_id") not in has_label
        if "duplicate" not in (reason := row.get("closed_reason", "")).lower()
    ]


def of_other_sites(dumps: Sequence[Path]) -> list[Post]:
    return [Post(question, question.closed) for dump in dumps for question in read_questions(dump)]


def read_sets(data: Path, dumps: Sequence[Path]) -> Sets:
    train, dev = (read_lines(data / f"questions-{part}.jsonl.xz") for part in ("train", "dev"))
    measured = labelled(dev, data / "needs-dev.jsonl.xz")
    return Sets(labelled(train, NEEDS), really_closed(train), of_other_sites(dumps), measured)


def read_needed(data: Path) -> list[tuple[Question, bool]]:
    """Training questions, each with whether its title is labelled as needing an edit."""
    needed = {row["question_id"]: row["needed"] for row in read_lines(NEEDED)}
    questions = map(_question, read_lines(data / "questions-train.jsonl.xz"))
    return [(q, needed[q.question_id]) for q in questions if q.question_id in needed]


def sample(posts: Sequence[Post], size: int) -> list[Post]:
    """A larger sample begins with the smaller one, so that saved outputs serve again."""
    shuffled = list(posts)
    random.Random(0).shuffle(shuffled)
    kinds = {kind: [post for post in shuffled if post.closed == kind] for kind in (True, False)}
    turns = zip_longest(kinds[True], *[iter(kinds[False])] * OPEN_PER_CLOSED)
    taken = list(filter(None, chain.from_iterable(turns)))[:size]
    sizes = {kind: sum(post.closed == kind for post in taken) for kind in kinds}
    return [post._replace(weight=len(kinds[post.closed]) / sizes[post.closed]) for post in taken]
