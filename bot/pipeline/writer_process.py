"""The writer in a supervised process. It may be installed, break, die or go at any time, and none
of that is worse than a failure with a cause."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from bot.deadline import NetworkError, within
from bot.errors import BotError, describe
from bot.home import Home
from model.drafting.manifest import MANIFEST
from model.drafting.suggestion import Suggestion
from model.errors import ModelError
from model.hardware import cores
from model.questions.question import Question
from model.text.visible import one_line
from model.writer.folder import inspect

if TYPE_CHECKING:
    from model.drafting.workers import Opened, Worker

LOAD_SECONDS, QUESTION_SECONDS = 300, 60  # past these, the writer is taken to hang
FIRST_RETRY, LAST_RETRY = 10, 600  # seconds after a failure, doubling from one to the other
# Questions at a time. On a CPU, a person's request may have to wait for the batch in hand.
CUDA_BATCH, SHARED_BATCH, UNSHARED_BATCH = 64, 4, 12
MAX_REQUESTS = 6  # from people, waiting or being answered
HARMLESS = Question("Sorting", "<p>How can I sort a list?</p>")
Result = TypeVar("Result")
logger = logging.getLogger("bot")


class WriterFailed(BotError):
    """The writer cannot serve now."""


class WriterDied(WriterFailed):
    """It died or hung over the questions that it was given, so one of them may be the cause."""


class WriterBusy(BotError):
    """Too many requests wait for the writer."""


@dataclass(frozen=True)
class Installed:
    folder: Path
    version: str  # empty if the folder is damaged
    built_at: float = 0  # a repair changes this
    damage: str = ""


def installed(home: Home) -> Installed | None:
    folder = None
    try:
        if not (folder := home.writer_folder()):
            return None
        return Installed(folder, inspect(folder).version, (folder / MANIFEST).stat().st_mtime)
    except (ModelError, OSError) as error:
        return Installed(folder or Path(), "", damage=describe(error))


class WriterProcess:
    """Shared by the daemon's jobs and the web pages. The process starts when it is first needed."""

    def __init__(self, home: Home, cpu_batch: int = SHARED_BATCH) -> None:
        self.home, self.cpu_batch = home, cpu_batch
        self.installed: Installed | None = None  # as of the last `look`
        self.opened: Opened | None = None
        self.failure = ""  # stands until the writer has drafted again
        self.has_drafted = False  # since it was installed, or last failed
        self._worker: Worker | None = None
        self._retry_at, self._retry_after = 0.0, FIRST_RETRY
        self._turns = threading.Condition()
        self._in_use, self._requests, self._closed = False, 0, False

    @property
    def may_try(self) -> bool:
        """Whether there is a writer that is not known to be broken, or is due another try."""
        found = self.installed
        return bool(found and not found.damage and time.monotonic() >= self._retry_at)

    @property
    def batch_size(self) -> int:
        return CUDA_BATCH if self.opened and self.opened.device.name == "cuda" else self.cpu_batch

    def look(self) -> None:
        """Notice a writer that has come, gone, changed or died. This loads nothing."""
        with self._turns:
            if not self._in_use:  # otherwise its user notices
                self._look()

    def _look(self) -> None:
        if (found := installed(self.home)) != self.installed:
            self._end_process()
            self.installed, self.failure, self.has_drafted = found, "", False
            self._retry_at, self._retry_after = 0.0, FIRST_RETRY
            if found and found.damage:
                self._fail(found.damage)
        elif self._worker and (death := self._worker.death()):
            self._fail(death)

    def _end_process(self) -> None:
        worker, self._worker, self.opened = self._worker, None, None
        if worker:
            worker.close()

    def _fail(self, cause: str) -> None:
        self._end_process()
        # A service manager may signal both processes, and that is no failure.
        if self._closed or self.home.clock.stopping.wait(0.1):
            return
        self.failure, self.has_drafted = one_line(cause)[:400], False
        self._retry_at = time.monotonic() + self._retry_after
        self._retry_after = min(2 * self._retry_after, LAST_RETRY)
        logger.error("the writer failed, so the small model serves: %s", self.failure)

    @contextmanager
    def _turn(self, urgent: bool) -> Iterator[None]:
        """The writer does one thing at a time, and people go before the backlog."""
        with self._turns:
            if urgent and self._requests >= MAX_REQUESTS:
                raise WriterBusy("the writer is busy")
            self._requests += urgent
            self._turns.wait_for(lambda: not self._in_use and (urgent or not self._requests))
            self._in_use = True
        try:
            yield
        finally:
            with self._turns:
                self._in_use = False
                self._requests -= urgent
                self._turns.notify_all()

    def _ask(
        self,
        worker: "Worker",
        work: Callable[[], Result],
        seconds: float,
        failed: type[WriterFailed],
    ) -> Result:
        stopping = self.home.clock.stopping
        try:
            return within(seconds, stopping, work, worker.process.kill)
        except NetworkError:
            cause = f"it gave no answer in {seconds:.0f} s"
        except ModelError as error:
            cause = str(error)
        self._fail(cause)
        raise WriterFailed("stopped") if stopping.is_set() or self._closed else failed(cause)

    def _start(self, seconds: float) -> "Worker":
        from model.drafting.workers import Worker  # the queue works without ONNX Runtime

        self._look()
        if self._closed or not (self.installed and self.may_try):
            raise WriterFailed(self.failure or "there is no writer")
        if self._worker:
            return self._worker
        try:
            self._worker = worker = Worker()
        except OSError as error:
            self._fail(f"its process did not start: {describe(error)}")
            raise WriterFailed(self.failure) from None
        load = partial(worker.open, self.installed.folder, self.home.config.model.device, cores())
        self.opened = opened = self._ask(worker, load, seconds, WriterFailed)
        logger.info("the writer %s serves, on %s", opened.version, opened.device.provider)
        return worker

    def suggest(
        self,
        questions: Sequence[Question],
        skip_good: bool = False,
        urgent: bool = False,
        seconds: float = math.inf,
    ) -> list[Suggestion]:
        """Raises WriterFailed or, for an `urgent` request from a person, WriterBusy.
        `seconds` shortens the time that loading and drafting may take together."""
        from model.drafting.steps import Options, draft_batch

        work = partial(
            draft_batch, options=Options(self.home.config.model.refused_words, "", skip_good)
        )
        with self._turn(urgent):
            deadline = time.monotonic() + seconds
            worker = self._start(min(LOAD_SECONDS, seconds))

            def draft(some: Sequence[Question]) -> list[Suggestion]:
                limit = min(QUESTION_SECONDS * min(len(some), 4), deadline - time.monotonic())
                return self._ask(worker, partial(worker.run, work, some), limit, WriterDied)

            made = draft(questions)
            if any(one.error for one in made) and (error := draft([HARMLESS])[0].error):
                self._fail(f"it fails on every question: {error}")
                raise WriterFailed(self.failure)
            self.failure, self.has_drafted, self._retry_after = "", True, FIRST_RETRY
            return made

    def close(self) -> None:
        """Ends the process at once, and with it any request in hand."""
        self._closed = True
        if worker := self._worker:
            worker.process.kill()
        with self._turn(urgent=False):
            self._end_process()
