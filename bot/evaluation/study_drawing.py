"""Draw a study's questions, draft their titles, and shuffle them into blind items."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from bot.errors import BotError
from bot.evaluation.models import Model
from bot.evaluation.study_protocols import ASKER, MODEL, RATING
from model.evaluation.selection import hidden
from model.questions.question import Question
from model.text.extract import extract
from storage.studies import Item

BLOCK_LINES, BODY_LENGTH = 15, 4000  # how much of a question a rater is shown


@dataclass(frozen=True)
class Design:
    protocol: str
    size: int  # questions
    reported: bool  # only those that the model would report
    seed: int


@dataclass(frozen=True)
class Drawn:
    question: Question
    titles: dict[str, str]  # by system


def _drafted(questions: Sequence[Question], models: Sequence[Model], design: Design) -> list[Drawn]:
    """Those for which every model has a draft. One that a model fails is not given to the next."""
    rating, rows = design.protocol == RATING, [Drawn(question, {}) for question in questions]
    for model in models:
        shown = [hidden(row.question) if rating else row.question for row in rows]
        name = model.name if rating else MODEL
        rows = [
            Drawn(row.question, row.titles | {name: made.titles[0]})
            for row, made in zip(rows, model.draft(shown, skip_good=design.reported), strict=True)
            if made.titles and (made.report or not design.reported)
        ]
    return rows


def draw(questions: Sequence[Question], models: Sequence[Model], design: Design) -> list[Drawn]:
    """Questions at random that suit the protocol, each with the models' titles.

    A rating study hides the asker's title from the models, and rates it beside theirs. The others
    set a low-score question's title against one model's draft.
    """
    rating = design.protocol == RATING
    if not rating and len(models) > 1:
        raise BotError(f"the {design.protocol} protocol takes one model; rating takes several")
    if rating and design.reported:
        raise BotError("the rating protocol hides the title, so nothing would be reported")
    shuffled = list(questions)
    Random(design.seed).shuffle(shuffled)
    suited = (q for q in shuffled if rating or (q.title and (q.score or 0) < 1))
    rows: list[Drawn] = []
    while batch := list(islice(suited, design.size - len(rows))):  # only as many as are missing
        rows += _drafted(batch, models, design)
    if not rows:
        raise BotError(f"no question suits the {design.protocol} protocol")
    return rows


def blind_items(rows: Sequence[Drawn], design: Design) -> list[Item]:
    """The asker's title joins the models'. Both the titles and the items are shuffled."""
    random, items = Random(design.seed), []
    for row in rows:
        question = row.question
        asked = question.title or next(iter(question.references), "")
        titles = row.titles | ({ASKER: asked} if asked else {})
        blocks = (block.text.split("\n")[:BLOCK_LINES] for block in extract(question.body).blocks)
        body = "\n".join(line for block in blocks for line in block)[:BODY_LENGTH]
        systems = random.sample(list(titles), len(titles))
        for group in [[system] for system in systems] if design.protocol == RATING else [systems]:
            items.append(Item(" ".join(question.tags), body, group, [titles[s] for s in group]))
    return random.sample(items, len(items))
