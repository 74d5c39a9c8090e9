"""The log as questions to replay or to train on."""

from collections.abc import Iterator
from dataclasses import replace

from sqlite_utils import Database

from bot.entries import as_first_seen
from bot.reports.wording import one_line
from model.questions.question import Question
from storage import log, verdicts
from storage.states import DECIDED
from storage.verdicts import Reason


def with_references(db: Database) -> Iterator[Question]:
    """The log as first seen. A title that a person chose, here or on the site, is the reference."""
    for entry in log.everything(db, imported=True):
        question = as_first_seen(db, entry)
        if not question.body:
            continue
        verdict = verdicts.standing(db, entry.id) if entry.state in DECIDED else None
        chosen = entry.current_title or (verdict.title if verdict and not entry.rolled_back else "")
        if chosen:
            question = replace(question, references=(one_line(chosen),))
        elif verdict and verdict.reason and not verdict.reason.blames_draft:
            label = "good" if verdict.reason is Reason.FINE else "hopeless"
            question = replace(question, label=label)
        yield question
