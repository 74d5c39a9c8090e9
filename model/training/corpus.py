"""Sort training files into pools, one for each task."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from model.errors import ModelError
from model.questions.faults import FAULTS
from model.questions.question import Question
from model.questions.readers import read_questions
from model.questions.readers.labels import key, read_labels, with_labels
from model.text.overlap import is_rewrite

OWN_LABELS = Path(__file__).parent.parent / "labels"
Pools = dict[str, list[Question]]
# Against the asker's title a draft loses, ties, wins, or wins and is ready to submit.
GRADES = {"lose": 0.0, "tie": 0.3, "win": 0.65, "ready": 1.0}


def held_out(question: Question) -> bool:
    """Low-score questions that the generator never sees, so its drafts can train confidence."""
    return (question.score or 0) <= 0 and key(question) % 8 == 0


def labelled_train(folder: Path) -> list[Question]:
    questions = read_questions(folder / "questions-train.jsonl.xz")
    return with_labels(questions, folder / "labels-train.jsonl.xz", OWN_LABELS / "titles.jsonl.xz")


def with_grades(questions: Iterable[Question]) -> list[Question]:
    """The questions whose drafts were judged. A judge's correction replaces the reference."""
    judged = {row["question_id"]: row for row in read_labels(OWN_LABELS / "drafts.jsonl.xz")}
    found = []
    for question in questions:
        if row := judged.get(key(question)):
            references = (row["correction"],) if "correction" in row else question.references
            graded = {draft: GRADES[grade] for draft, grade in row["grades"].items()}
            found.append(replace(question, graded=graded, references=references))
    return found


def own_title(question: Question) -> Question:
    return replace(question, references=(question.title,))


def research_pools(folder: Path) -> Pools:
    """The pools of the shipped model, from a folder of `*-train.jsonl.xz` files."""
    pools: Pools = defaultdict(list)
    for question in labelled_train(folder):
        if held_out(question):
            continue
        if question.label in FAULTS or question.label == "hopeless":
            pools["faulty"].append(question)
            continue
        if question.references:
            pools["sound"].append(question)
        pools["bodies"].append(own_title(question))
    pools["bodies"] += read_questions(folder / "sotitle-train.jsonl.xz")
    edits = list(read_questions(folder / "edits-train.jsonl.xz"))
    pools["judged"] = with_grades(pools["faulty"] + edits)
    pools["corrected"] = [replace(question, graded={}, label="") for question in pools["judged"]]
    for question in edits:
        rewritten = is_rewrite(question.title, question.references[0])
        pools["edits" if rewritten else "bodies"].append(question)
    pools["titles"] = [own_title(q) for q in read_questions(folder / "titles-train.jsonl.xz")]
    return pools


def every_question(pools: Pools) -> list[Question]:
    return [question for pool in pools.values() for question in pool]


def own_pools(questions: Iterable[Question]) -> Pools:
    """An operator's pools: corrected titles, and the titles of well-received questions."""
    pools: Pools = defaultdict(list)
    for question in questions:
        if question.references:
            pools["faulty" if question.title else "bodies"].append(question)
        elif question.title and question.body and (question.score is None or question.score > 0):
            pools["bodies"].append(own_title(question))
    if not pools:
        raise ModelError("nothing to train on: no row has a corrected title or a score above 0")
    return pools
