"""Worker processes for a long stream of questions, so that Python's lock holds no core back.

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
from typing import Any, TypeVar

from model.drafting.generator import Generator
from model.drafting.loading import open_generator
from model.questions.question import Question

BATCHES_FIRST = 8  # done before any process starts, so that short work never pays for one
Result = TypeVar("Result")
Work = Callable[[Generator[Any, Any], Sequence[Question]], list[Result]]
_GONE = (OSError, EOFError, ValueError, pickle.UnpicklingError)  # a closed or cut pipe


def _ask(worker: subprocess.Popen[bytes], request: object) -> Any:
    assert worker.stdin and worker.stdout
    pickle.dump(request, worker.stdin)
    worker.stdin.flush()
    return pickle.load(worker.stdout)


class Workers:
    """Gives each batch to an idle worker. If there is none, the calling thread does it."""

    def __init__(self, generator: Generator[Any, Any], folder: Path, processes: int) -> None:
        self.generator, self.folder, self.wanted = generator, folder, processes
        self.batches = count()
        self.processes: list[subprocess.Popen[bytes]] = []
        self.idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def run(self, work: Work[Result], questions: Sequence[Question]) -> list[Result]:
        if next(self.batches) == BATCHES_FIRST:
            self._start()
        with suppress(Empty, *_GONE):  # a worker that dies is not used again
            worker = self.idle.get_nowait()
            results: list[Result] = _ask(worker, (work, questions))
            self.idle.put(worker)
            return results
        return work(self.generator, questions)

    def close(self) -> None:
        for worker in self.processes:
            with suppress(OSError), worker:  # leaving the block closes its pipes and waits for it
                worker.kill()

    def _start(self) -> None:
        with suppress(OSError):  # where no process can start, threads still do the work
            for _ in range(self.wanted):
                worker = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,  # what fails there is done again here, and told
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                )
                self.processes.append(worker)
                Thread(target=self._enlist, args=(worker,), daemon=True).start()

    def _enlist(self, worker: subprocess.Popen[bytes]) -> None:
        """Wait until a worker has opened the same model on the same kind of device."""
        with suppress(*_GONE):
            if _ask(worker, (self.folder, self.generator.device.name)) == self.generator.version:
                self.idle.put(worker)


def _serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that no library prints into the pipe
    folder, device = pickle.load(requests)
    generator = open_generator(folder, device, threads=1)
    reply: object = generator.version
    while True:
        pickle.dump(reply, replies)
        replies.flush()
        work, questions = pickle.load(requests)
        reply = work(generator, questions)


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        _serve()
