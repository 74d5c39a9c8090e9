"""What the writer should learn from each question: its tags, its diagnosis, titles and grades."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

from model.errors import ModelError
from model.questions.faults import FAULTS
from model.questions.question import Question
from model.questions.readers import read_questions
from model.questions.readers.labels import key, read_labels, with_labels
from model.text.overlap import is_rewrite
from model.training import corpus
from model.writer.prompt import body_text
from model.writer.tokens import BLIND_STYLES

# How much each token of a title counts in the loss, by its style or its source.
WEIGHTS = {"better": 1.0, "short": 1.0, "asked": 0.5, "best": 0.4, "light": 0.4}
NEEDLESS_WEIGHT = 0.6  # of a better title, where the asker's was good already
CORRECTION_WEIGHT = 0.5  # of a judge's correction of the small model's draft
CORRECTIONS = "corrections.jsonl.xz"  # the writer's own drafts, graded and corrected

CODE_ONLY_SHARE = 0.16  # of the questions with a sound title, repeated without their prose
LEAST_CODE = 60  # characters


class Branch(NamedTuple):
    """A title to learn to write or, with no weight, only to grade."""

    style: str
    title: str
    weight: float
    grade: str = ""


class Row(NamedTuple):
    question: Question  # its label, if it has one, is the diagnosis to learn
    branches: list[Branch]
    has_all_tags: bool = False  # only a whole list of tags is worth predicting
    code_only: bool = False
    ranked: bool = False  # a branch with a higher grade should be likelier than one with a lower


def _branch(style: str, title: str) -> Branch:
    return Branch(style, title, WEIGHTS[style])


def _edited(title: str, label: str) -> list[Branch]:
    """An editor's title is written twice: after the asker's, and from the body alone."""
    weight = NEEDLESS_WEIGHT if label == "good" else WEIGHTS["better"]
    return [Branch("better", title, weight), _branch("best", title)]


def own_rows(questions: Iterable[Question]) -> list[Row]:
    """An operator's rows: corrected titles, and the titles of well-received questions."""
    pools = corpus.own_pools(questions)
    rows = [Row(q, _edited(q.references[0], q.label)) for q in pools["faulty"]]
    for question in pools["bodies"]:
        rows.append(Row(replace(question, title=""), [_branch("asked", question.references[0])]))
    return rows


def _labelled_branches(
    labelled: Question, grades: dict[str, str], correction: str | None
) -> list[Branch]:
    branches = [Branch("better", draft, 0.0, grade) for draft, grade in grades.items()]
    if labelled.references:
        branches += _edited(labelled.references[0], labelled.label)
    if correction and correction not in labelled.references:
        grade = "ready" if labelled.label in FAULTS and correction not in grades else ""
        branches.append(Branch("better", correction, CORRECTION_WEIGHT, grade))
    return branches


def _sound_title(question: Question, label: str) -> str:
    """A title by a person that needs no edit; empty if the question has none."""
    if question.references:
        return question.references[0]
    is_sound = label == "good" if label else (question.score or 0) > 0
    return question.title if is_sound else ""


def research_rows(folder: Path) -> Iterator[Row]:
    """The rows of the shipped adapter, from a folder of `*-train.jsonl.xz` files."""
    judged = {row["question_id"]: row for row in read_labels(corpus.OWN_LABELS / "drafts.jsonl.xz")}
    label_files = folder / "labels-train.jsonl.xz", corpus.OWN_LABELS / "titles.jsonl.xz"
    random = Random(0)
    for name in ("questions", "edits", "sotitle"):
        questions = list(read_questions(folder / f"{name}-train.jsonl.xz"))
        # A question's own reference is a person's title. The one that it gets here is a label's.
        every_labelled = with_labels((replace(q, references=()) for q in questions), *label_files)
        for question, labelled in zip(questions, every_labelled, strict=True):
            drafts = judged.get(key(question), {})
            grades, correction = drafts.get("grades", {}), drafts.get("correction")
            branches = _labelled_branches(labelled, grades, correction)
            if name == "edits":
                edit = question.references[0]
                style = "short" if is_rewrite(question.title, edit) else "light"
                branches.append(_branch(style, edit))
            if sound := _sound_title(question, labelled.label):
                branches.append(_branch("asked", sound))
            if branches or labelled.label:
                yield Row(labelled, branches, has_all_tags=name == "questions")
            has_code = sound and len(body_text(question.body, code_only=True)) > LEAST_CODE
            if has_code and random.random() < CODE_ONLY_SHARE:
                blind = [branch for branch in branches if branch.style in BLIND_STYLES]
                untitled = replace(question, title="", tags=question.tags[:1])
                yield Row(untitled, blind, code_only=True)


def corrected_rows(folder: Path) -> list[Row]:
    """The writer's own graded drafts, each question's beside the title that it should have had."""
    judged = {row["question_id"]: row for row in read_labels(corpus.OWN_LABELS / CORRECTIONS)}
    rows = []
    for question in read_questions(folder / "questions-train.jsonl.xz"):
        if label := judged.get(key(question)):
            grades, best = label["grades"], label["correction"]
            grades = {best: "ready" if label["needed"] else ""} | grades
            weight = WEIGHTS["better"] if label["needed"] else NEEDLESS_WEIGHT
            branches = [
                Branch("better", title, weight if title == best else 0.0, grade)
                for title, grade in grades.items()
            ]
            rows.append(Row(question, branches, ranked=True))
    if not rows:
        raise ModelError(f"{folder} has none of the questions whose drafts were corrected")
    return rows
