"""Store past questions, apart from the review queue."""

from collections.abc import Iterable
from itertools import islice

from sqlite_utils import Database

from bot.entries import as_row
from bot.home import Home
from model.question import Question
from model.readers.labels import key
from storage import log

BATCH = 5000  # rows in one transaction: short enough for the daemon and reviewers to get their turn


def store(home: Home, db: Database, questions: Iterable[Question]) -> tuple[int, int]:
    """Returns how many were read, and how many of those were new."""
    site = next(iter(home.config.sites))
    rows = (as_row(q) | {"site": q.site or site, "question_id": key(q)} for q in questions)
    read = added = 0
    while batch := list(islice(rows, BATCH)):
        read += len(batch)
        added += log.add(db, batch, "imported", home.clock.now())
    return read, added
