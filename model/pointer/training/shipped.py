"""The shipped model's recipe: tune a large teacher, then distil it into the small model."""

import json
import zlib
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from random import Random

import torch

from model.errors import ModelError
from model.pointer.nets.network import Network
from model.pointer.text.vocabulary import Vocabulary
from model.pointer.training import lexicon, pretrained, recipes
from model.pointer.training.calibration import calibrate
from model.pointer.training.examples import Tasks
from model.pointer.training.objective import TitleObjective
from model.pointer.training.run import digest_pools, write_graphs, write_rest
from model.pointer.training.student_drafts import draft_titles
from model.pointer.training.teacher import labelling
from model.pointer.training.teacher.tuning import Teacher
from model.questions.question import Question
from model.training import corpus, schedules
from model.training.curriculum import Curriculum
from model.training.loop import Trainer
from model.training.run import Fingerprint, Run, announce, digest, world_size

SYNTHETIC = 150_000  # questions
_SAVED = ("title", "body", "tags", "references", "label", "graded")


def _cached(path: Path, make: Callable[[], Iterable[Question]]) -> list[Question]:
    """Make the questions once; a resumed run reads them back."""
    if path.exists():
        with path.open(encoding="ascii") as file:
            rows = map(json.loads, file)
            return [
                Question(**row | {k: tuple(row[k]) for k in ("tags", "references")}) for row in rows
            ]
    questions = list(make())
    with path.with_suffix(".partial").open("w", encoding="ascii") as file:
        file.writelines(json.dumps({k: getattr(q, k) for k in _SAVED}) + "\n" for q in questions)
    path.with_suffix(".partial").replace(path)
    return questions


def _distinct(questions: Iterable[Question]) -> list[Question]:
    return list({question.body: question for question in questions if question.references}.values())


def _held_back(question: Question) -> bool:
    """Whether a question waits for the last stage, so that its drafts have real mistakes."""
    return zlib.crc32(ascii(question.body).encode()) % 4 == 0


class Distillation:
    """A large teacher labels questions, and the small model, its student, learns from them."""

    def __init__(self, run: Run, pools: corpus.Pools) -> None:
        self.run, self.pools = run, pools
        if not (run.resuming or run.finished):
            edited = [q for q in self.pools["faulty"] + self.pools["sound"] if q.references]
            titles = [q.references[0] for q in self.pools["titles"] + self.pools["bodies"]]
            tokenizer = pretrained.minilm_tokenizer()
            lexicon.learn_vocabulary(edited, titles, tokenizer).save(run.folder)
        self.vocabulary = Vocabulary.load(run.folder)
        self.tasks = Tasks(self.vocabulary).by_pool()

    @cached_property
    def teacher(self) -> Teacher:
        torch.manual_seed(0)
        teacher = Teacher(pretrained.bart(), pretrained.bart_tokenizer(), self.vocabulary)
        poor = _distinct(self.pools["corrected"] + self.pools["faulty"])
        pools = self.pools | {"poor": poor, "imagine": poor + self.pools["sound"][::3]}
        recipe = schedules.scaled(recipes.TEACHER, self.run.steps)
        Trainer(teacher, self.run.folder / "teacher").run(
            Curriculum(pools, teacher.tasks(), recipe)
        )
        return teacher

    @cached_property
    def synthetic(self) -> list[Question]:
        titles = self.pools["titles"]
        seeds = Random(0).sample(titles, min(SYNTHETIC, len(titles)))
        path = self.run.folder / "synthetic.jsonl"
        return _cached(path, lambda: labelling.imagine(self.teacher, seeds))

    def _label(self) -> Iterable[Question]:
        labelled = self.pools["corrected"] + self.pools["faulty"] + self.pools["sound"]
        done = {question.body for question in labelled}
        real = _distinct(self.pools["bodies"] + self.pools["edits"] + labelled)
        real.sort(key=lambda question: len(question.body))  # so that batches need little padding
        asked = [question for question in real if question.body not in done]
        asked += labelling.spoil(self.teacher, real)
        asked += sorted(self.synthetic, key=lambda question: len(question.body))
        return labelling.write(self.teacher, [Question(q.title, q.body, q.tags) for q in asked])

    @cached_property
    def teacher_labels(self) -> list[Question]:
        return _cached(self.run.folder / "teacher_labels.jsonl", self._label)

    def _grade_student_drafts(self, trainer: Trainer) -> Iterable[Question]:
        asked = [q for q in self.teacher_labels if q.title and _held_back(q)]
        return labelling.grade(
            self.teacher, list(draft_titles(trainer.network, self.vocabulary, asked))
        )

    def train(self) -> Network:
        torch.manual_seed(0)
        objective = TitleObjective(
            pretrained.from_minilm(self.vocabulary), pretrained.topic_encoder()
        )
        trainer = Trainer(objective, self.run.folder)
        trainer.save()  # from here on, the teacher's files in the folder belong to this run
        recipe = schedules.scaled(recipes.FROM_MINILM, self.run.steps)
        curriculum = Curriculum(self.pools, self.tasks, recipe)
        for done, stage in enumerate(recipe, 1):
            # These need the teacher, so each waits for the stage that uses it.
            if "synthetic" in stage.mix:
                self.pools["synthetic"] = [q for q in self.synthetic if not _held_back(q)]
            if "teacher_labels" in stage.mix:
                self.pools["teacher_labels"] = [q for q in self.teacher_labels if not _held_back(q)]
            if "student_drafts" in stage.mix:
                path = self.run.folder / "student_drafts.jsonl"
                self.pools["student_drafts"] = _cached(
                    path, lambda: self._grade_student_drafts(trainer)
                )
            trainer.run(curriculum, schedules.total_steps(recipe[:done]))
        return objective.network


def from_minilm(run: Run, data: Path) -> None:
    if world_size() > 1:
        raise ModelError("--preset minilm runs as one process; start it without torchrun")
    pools, labelled = corpus.research_pools(data), corpus.labelled_train(data)
    schedule = [schedules.scaled(r, run.steps) for r in (recipes.TEACHER, recipes.FROM_MINILM)]
    questions = digest_pools(pools | {"calibration": labelled})
    fingerprint = Fingerprint("minilm", pretrained.MINILM, questions, digest(schedule))
    with run.claimed(fingerprint, corpus.every_question(pools) + labelled):
        if not torch.cuda.is_available():
            announce("torch finds no GPU, and this recipe takes weeks on a CPU")
        distillation = Distillation(run, pools)
        network, vocabulary = distillation.train(), distillation.vocabulary
        with run.exporting() as folder:
            write_graphs(network, Curriculum(pools, distillation.tasks, schedule[1]), folder)
            write_rest(network, vocabulary, calibrate(network, vocabulary, labelled), folder)
