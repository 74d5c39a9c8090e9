"""Store past questions, apart from the review queue."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from sqlite_utils import Database

from bot.entries import as_row
from bot.home import Home
from model.questions.question import Question
from model.questions.readers.labels import key
from model.questions.sites import domain
from storage import log
from storage.states import Origin

BATCH = 5000  # rows in one transaction: short enough for the daemon and reviewers to get their turn


def _placed(question: Question, site: str, dump: str) -> dict[str, Any]:
    """Ids repeat across sites, so a dump of an unknown site is kept under its own name."""
    row = as_row(question) | {"question_id": key(question)}
    if question.site:
        return row
    if dump:
        return row | {"site": f"dump {dump}"}
    link = f"https://{domain(site)}/q/{question.question_id}" if question.question_id else ""
    return row | {"site": site, "link": question.link or link}


def store(home: Home, db: Database, questions: Iterable[Question], dump: str) -> tuple[int, int]:
    """Returns how many were read, and how many of those were new."""
    rows = (_placed(question, home.config.first_site, dump) for question in questions)
    read = added = 0
    while batch := list(islice(rows, BATCH)):
        read += len(batch)
        added += log.add(db, batch, Origin.IMPORT, home.clock.now())
    return read, added
