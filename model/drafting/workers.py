"""Models in processes of their own, where they can die alone and hold no other core back.

A worker opens the model for itself and answers pickled batches on a pipe. It ends when the pipe
closes, so it cannot outlive its parent, however the parent dies. Unlike `multiprocessing`, this
neither forks a process that has threads nor runs the caller's script again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, TypeVar

from model.drafting.generator import Generator
from model.drafting.loading import open_generator
from model.drafting.sessions import Device
from model.errors import ModelError
from model.questions.question import Question

BATCHES_FIRST = 8  # done before any process starts, so that short work never pays for one
Result = TypeVar("Result")
Work = Callable[[Generator[Any, Any], Sequence[Question]], list[Result]]
_GONE = (OSError, EOFError, ValueError, pickle.UnpicklingError)  # a closed or cut pipe


class Opened(NamedTuple):
    version: str
    device: Device


class Worker:
    """One process. Its methods raise ModelError if the model fails or the process dies."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as workers; workers.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # failures come back on the pipe
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )

    def _ask(self, request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            reply = pickle.load(self.process.stdout)
        except _GONE:
            self.process.kill()
            self.process.wait()
            raise ModelError(self.death()) from None
        if isinstance(reply, ModelError):
            raise reply
        return reply

    def open(self, folder: Path, device: str, threads: int) -> Opened:
        opened: Opened = self._ask((folder, device, threads))
        return opened

    def run(self, work: Work[Result], questions: Sequence[Question]) -> list[Result]:
        results: list[Result] = self._ask((work, questions))
        return results

    def death(self) -> str:
        """How the process ended. Empty while it lives."""
        status = self.process.poll()
        if status is None:
            return ""
        if status == -9:
            return "its process was killed, most likely for lack of memory"
        return f"its process ended with {f'signal {-status}' if status < 0 else f'status {status}'}"

    def close(self) -> None:
        with suppress(OSError), self.process:  # leaving the block closes its pipes and waits for it
            self.process.kill()


class Workers:
    """Gives each batch to an idle worker. If there is none, the calling thread does it."""

    def __init__(self, generator: Generator[Any, Any], folder: Path, processes: int) -> None:
        self.generator, self.folder, self.wanted = generator, folder, processes
        self.batches = count()
        self.started: list[Worker] = []
        self.idle: SimpleQueue[Worker] = SimpleQueue()

    def run(self, work: Work[Result], questions: Sequence[Question]) -> list[Result]:
        if next(self.batches) == BATCHES_FIRST:
            self._start()
        with suppress(Empty, ModelError):  # the batch is done again here, and that worker left out
            worker = self.idle.get_nowait()
            results = worker.run(work, questions)
            self.idle.put(worker)
            return results
        return work(self.generator, questions)

    def close(self) -> None:
        for worker in self.started:
            worker.close()

    def _start(self) -> None:
        with suppress(OSError):  # where no process can start, threads still do the work
            for _ in range(self.wanted):
                self.started.append(worker := Worker())
                Thread(target=self._enlist, args=(worker,), daemon=True).start()

    def _enlist(self, worker: Worker) -> None:
        """Wait until a worker has opened the same model on the same kind of device."""
        with suppress(ModelError):
            opened = worker.open(self.folder, self.generator.device.name, threads=1)
            if opened.version == self.generator.version:
                self.idle.put(worker)


def _listen(requests: SimpleQueue[Any]) -> None:
    """End the process as soon as its parent's pipe closes, even in the middle of a batch."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def serve() -> None:
    """The worker's side."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that no library prints into the pipe
    with suppress(OSError):  # when memory runs out, Linux is to kill this and not the parent
        Path("/proc/self/oom_score_adj").write_text("1000")
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(requests,)).start()

    def reply(value: object) -> None:
        pickle.dump(value, replies)
        replies.flush()

    try:
        generator = open_generator(*requests.get())
        reply(Opened(generator.version, generator.device))
        while True:
            work, questions = requests.get()
            reply(work(generator, questions))
    except Exception as error:  # ONNX Runtime's errors share no base class
        reply(error if isinstance(error, ModelError) else ModelError(repr(error)))
    finally:
        os._exit(1)
