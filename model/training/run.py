"""A run's folder. It belongs to one set of questions and one recipe, and to no other."""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from model.drafting.manifest import MANIFEST
from model.errors import ModelError
from model.questions.question import Question
from model.training import seen

CHECKPOINT = "checkpoint.pt"
FINGERPRINT = "run.json"
EXPORTING = "exporting"  # a folder inside the run's, until the export is whole


class AlreadyFinished(Exception):
    """The folder holds the model that this run would make."""


@dataclass(frozen=True)
class Fingerprint:
    """All that decides what a run learns. The number of processes and the device do not."""

    preset: str
    starting_model: str
    questions: str
    options: str


def digest(items: Iterable[object]) -> str:
    hashed = hashlib.sha256()
    for item in items:
        hashed.update(ascii(item).encode())
    return hashed.hexdigest()[:16]


def content(question: Question) -> tuple[object, ...]:
    """What a model can learn from a question. Votes and views change, and teach nothing."""
    asked = question.title, question.body, question.tags
    return *asked, question.references, question.label, question.graded


def rank() -> int:
    """This process's number under torchrun. Process 0 writes the files and the messages."""
    return int(os.environ.get("RANK", 0))


def world_size() -> int:
    return int(os.environ.get("WORLD_SIZE", 1))


def announce(text: str) -> None:
    if rank() == 0:
        print(text, file=sys.stderr)


@dataclass(frozen=True)
class Run:
    folder: Path
    steps: int | None = None  # in place of the recipe's own

    @property
    def finished(self) -> bool:
        return (self.folder / MANIFEST).exists()

    @property
    def resuming(self) -> bool:
        return (self.folder / CHECKPOINT).exists() and not self.finished

    def _differences(self, wanted: Fingerprint) -> str:
        """How the run that is in the folder differs, in words; empty if it does not."""
        try:
            saved = Fingerprint(**json.loads((self.folder / FINGERPRINT).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return "no record of how it was trained"
        if saved.preset != wanted.preset:
            return f"--preset {saved.preset}"
        if saved.starting_model != wanted.starting_model:
            return "another starting model"
        if saved.questions != wanted.questions:
            return "other questions or titles"
        return "other options" if saved.options != wanted.options else ""

    def _check(self, fingerprint: Fingerprint) -> None:
        if (self.finished or self.resuming) and (differences := self._differences(fingerprint)):
            held = "a model" if self.finished else "a stopped run"
            raise ModelError(
                f"{self.folder} already holds {held}, with {differences}; give --out a new folder"
            )
        if self.finished:
            raise AlreadyFinished

    @contextmanager
    def claimed(
        self, fingerprint: Fingerprint, questions: Iterable[Question], start: Path | None = None
    ) -> Iterator[None]:
        """Hold the folder for this run, and record its questions with those of `start`, the
        model that it goes on from. A model or a checkpoint of another run is never replaced."""
        self._check(fingerprint)
        if rank() > 0:
            yield
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "run.lock", timeout=0).acquire()
        except Timeout:
            raise ModelError(f"another run is training in {self.folder}") from None
        with lock:
            self._check(fingerprint)  # another run may have ended in the meantime
            if not self.resuming:
                seen.write_record(self.folder, questions, seen.read_record(start) if start else ())
                text = json.dumps(asdict(fingerprint), indent=2)
                (self.folder / FINGERPRINT).write_text(text + "\n", encoding="utf-8")
            yield

    @contextmanager
    def exporting(self) -> Iterator[Path]:
        """Yield a place to write the model. Its files are then renamed into the folder, the
        manifest last, so a bot that watches the folder finds a whole model or none."""
        announce("exporting to ONNX")
        staging = self.folder / EXPORTING
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            yield staging
            for file in sorted(staging.iterdir(), key=lambda file: file.name == MANIFEST):
                file.replace(self.folder / file.name)
        finally:
            shutil.rmtree(staging)
