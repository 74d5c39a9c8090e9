"""How well a model chooses what to report."""

from collections.abc import Sequence
from dataclasses import dataclass

from model.drafting.names import invented
from model.drafting.rules import is_cosmetic
from model.drafting.suggestion import Suggestion
from model.evaluation.statistics import Share, share
from model.questions.faults import BAD, FAULTS
from model.questions.question import Question
from model.text.extract import extract


@dataclass(frozen=True)
class Selector:
    coverage: Share
    precision: Share
    needless: Share
    bad_reported: Share
    invented: Share
    no_draft: Share


def _needs_work(question: Question) -> bool | None:
    if question.label:
        return question.label in FAULTS
    if question.title and question.references:
        return not is_cosmetic(question.title, question.references[0])
    return None


def _invents(question: Question, suggestion: Suggestion) -> bool:
    text = extract(question.body).with_heading(question.title, question.tags)
    return any(invented(title, text) for title in suggestion.titles)


def selector(questions: Sequence[Question], suggestions: Sequence[Suggestion]) -> Selector:
    rows = list(zip(questions, suggestions, strict=True))
    reported = [question for question, made in rows if made.report]
    judged = [question for question in reported if _needs_work(question) is not None]
    fine = [question for question in judged if not _needs_work(question)]
    bad = [made.report for question, made in rows if question.label in BAD]
    return Selector(
        coverage=share(len(reported), sum(bool(question.title) for question in questions)),
        precision=share(len(judged) - len(fine), len(judged)),
        needless=share(sum(question.label != "hopeless" for question in fine), len(judged)),
        bad_reported=share(sum(bad), len(bad)),
        invented=share(sum(_invents(*row) for row in rows), len(rows)),
        no_draft=share(sum(not made.titles for made in suggestions), len(rows)),
    )
