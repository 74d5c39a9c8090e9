"""The shipped model's recipe: tune a large teacher, then teach the small model with its help."""

import json
import os
import sys
import zlib
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from random import Random

import torch

from model.errors import ModelError
from model.pointer.nets.network import Network
from model.pointer.text.vocabulary import Vocabulary
from model.pointer.training import lexicon, pretrained
from model.pointer.training.calibration import calibrate
from model.pointer.training.examples import Tasks
from model.pointer.training.loss import Writing
from model.pointer.training.rehearsal import rehearse
from model.pointer.training.run import Run
from model.pointer.training.teacher import lessons
from model.pointer.training.teacher.tuning import Teacher
from model.questions.question import Question
from model.training import corpus, recipes
from model.training.curriculum import Curriculum
from model.training.loop import Trainer

IMAGINED = 150_000  # questions
_SAVED = ("title", "body", "tags", "references", "label", "graded")


def _kept_in(path: Path, make: Callable[[], Iterable[Question]]) -> list[Question]:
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


def _for_rehearsal(question: Question) -> bool:
    """These wait for the last stage, so that the drafts for them have real mistakes."""
    return zlib.crc32(ascii(question.body).encode()) % 4 == 0


class Schooling:
    def __init__(self, run: Run, data: Path) -> None:
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise ModelError("--preset minilm runs as one process; start it without torchrun")
        self.run = run
        self.pools = corpus.research_pools(data)
        if not (run.folder / "vocabulary.json").exists():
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
        recipe = recipes.scaled(recipes.TEACHER, self.run.steps)
        Trainer(teacher, self.run.folder / "teacher").run(
            Curriculum(pools, teacher.tasks(), recipe)
        )
        return teacher

    @cached_property
    def imagined(self) -> list[Question]:
        titles = self.pools["titles"]
        seeds = Random(0).sample(titles, min(IMAGINED, len(titles)))
        path = self.run.folder / "imagined.jsonl"
        return _kept_in(path, lambda: lessons.imagine(self.teacher, seeds))

    def _write_lessons(self) -> Iterable[Question]:
        labelled = self.pools["corrected"] + self.pools["faulty"] + self.pools["sound"]
        done = {question.body for question in labelled}
        real = _distinct(self.pools["bodies"] + self.pools["edits"] + labelled)
        real.sort(key=lambda question: len(question.body))  # so that batches need little padding
        asked = [question for question in real if question.body not in done]
        asked += lessons.spoil(self.teacher, real)
        asked += sorted(self.imagined, key=lambda question: len(question.body))
        return lessons.write(self.teacher, [Question(q.title, q.body, q.tags) for q in asked])

    @cached_property
    def lessons(self) -> list[Question]:
        return _kept_in(self.run.folder / "lessons.jsonl", self._write_lessons)

    def _rehearse(self, trainer: Trainer) -> Iterable[Question]:
        asked = [q for q in self.lessons if q.title and _for_rehearsal(q)]
        return lessons.grade(self.teacher, list(rehearse(trainer.network, self.vocabulary, asked)))

    def train(self) -> Network:
        torch.manual_seed(0)
        objective = Writing(pretrained.from_minilm(self.vocabulary), pretrained.topic_encoder())
        trainer = Trainer(objective, self.run.folder)
        recipe = recipes.scaled(recipes.FROM_MINILM, self.run.steps)
        curriculum = Curriculum(self.pools, self.tasks, recipe)
        for done, stage in enumerate(recipe, 1):
            for name in stage.mix.keys() & {"lessons", "imagined"}:
                self.pools[name] = [q for q in getattr(self, name) if not _for_rehearsal(q)]
            if "rehearsed" in stage.mix:
                path = self.run.folder / "rehearsed.jsonl"
                self.pools["rehearsed"] = _kept_in(path, lambda: self._rehearse(trainer))
            trainer.run(curriculum, sum(stage.steps for stage in recipe[:done]))
        return objective.network


def from_minilm(run: Run, data: Path) -> None:
    if not torch.cuda.is_available():
        print("torch finds no GPU, and this recipe takes weeks on a CPU", file=sys.stderr)
    school = Schooling(run, data)
    network = school.train()
    run.export(network, school.pools, school.tasks)
    run.finish(network, calibrate(network, school.vocabulary, corpus.labelled_train(data)))
