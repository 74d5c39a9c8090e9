"""A blind study's life: it is created, rated in a terminal or on sheets, and reported."""

from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import IO

from bot.errors import BotError
from bot.evaluation.models import Model, unseen
from bot.evaluation.replaying import rows_of
from bot.evaluation.study_drawing import Design, blind_items, draw
from bot.evaluation.study_results import StudyResult, results
from bot.evaluation.study_sheets import read_sheet, write_sheet
from bot.home import Home
from model.questions.question import Question
from storage import studies
from storage.database import writing
from storage.studies import Answers, Item, Rating, Study

Ask = Callable[[Study, Item, int], Answers]  # given the item's number in the rater's own order


def create(
    home: Home, name: str, file: Sequence[Question] | None, models: Sequence[Model], design: Design
) -> tuple[int, int]:
    """Draw from a file's questions, or from the log. Returns how many were drawn, and how many
    could not be because a model was trained on them."""
    with home.connect() as db:
        studies.check_name_is_free(db, name)  # before the drafting, which may be long
    questions = [row.question for row in rows_of(home, file, models)]
    fair = unseen(questions, models)
    if questions and not fair:
        raise BotError(f"a model here was trained on all {len(questions):,} questions")
    rows = draw(fair, models, design)
    with home.connect() as db:
        studies.create(db, Study(name, design.protocol, blind_items(rows, design)))
    return len(rows), len(questions) - len(fair)


def rate(home: Home, name: str, rater: str, ask: Ask) -> Study:
    """Ask about each item that the rater has not rated, and store each answer at once."""
    with home.connect() as db:
        study = studies.load(db, name)
        done = {rating.item for rating in studies.ratings(db, name) if rating.rater == rater}
        order = Random(rater).sample(range(len(study.items)), len(study.items))
        for number, i in enumerate((i for i in order if i not in done), len(done) + 1):
            studies.rate(db, name, Rating(i, rater, "person", ask(study, study.items[i], number)))
    return study


def export_sheet(home: Home, name: str, sheet: IO[str]) -> Study:
    with home.connect() as db:
        study = studies.load(db, name)
    write_sheet(sheet, study.protocol, study.items)
    return study


def import_sheet(home: Home, name: str, sheet: Path, rater: str, kind: str) -> tuple[int, int]:
    """Returns how many items were stored, and how many the study has."""
    with home.connect() as db:
        study = studies.load(db, name)
        answered = read_sheet(sheet, study.protocol, len(study.items))
        with writing(db):
            for item, answers in answered.items():
                studies.rate(db, name, Rating(item, rater, kind, answers))
    return len(answered), len(study.items)


def report(home: Home, name: str) -> list[StudyResult]:
    with home.connect() as db:
        found = list(results(studies.load(db, name), studies.ratings(db, name)))
    if not found:
        raise BotError(f"nobody has rated {name} yet")
    return found
