"""The server's models. Each is loaded when it is first needed, and only once."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from bot.home import Home
from model.questions.question import Question

if TYPE_CHECKING:
    from bot.pipeline.suggesting import Answer, Suggester
    from model.drafting.drafter import Drafter


@dataclass(frozen=True)
class _HomeThatKeepsModels(Home):
    loaded: dict[Path, "Drafter"] = field(default_factory=dict)

    def drafter(self, folder: Path | None = None) -> "Drafter":
        folder = folder or self.small_folder()
        if folder not in self.loaded:
            self.loaded[folder] = super().drafter(folder)
        return self.loaded[folder]


class Models:
    """A model does one thing at a time, but the small one never waits for the writer."""

    def __init__(self, home: Home) -> None:
        self.home = _HomeThatKeepsModels(**vars(home))
        self._turns: dict[Path, threading.Lock] = defaultdict(threading.Lock)
        self._suggesters: dict[Path, Suggester] = {}

    def suggest(self, question: Question, fast: bool) -> "Answer":
        """From the writer if there is one, unless `fast`."""
        from bot.pipeline.suggesting import Suggester  # the queue works without ONNX Runtime

        folder = self.home.small_folder() if fast else self.home.best_folder()
        with self._turns[folder]:
            if folder not in self._suggesters:
                self._suggesters[folder] = Suggester(self.home, folder)
            (answer,) = self._suggesters[folder].suggest([question])
        return answer

    def draft_backlog(self) -> Iterator[None]:
        """Do the daemon's drafting, a batch at each step."""
        from bot.pipeline.drafting import draft_now

        with self.home.connect() as db:
            batches = draft_now(self.home, db)
            while True:
                with self._turns[self.home.best_folder()]:
                    if next(batches, None) is None:
                        return
                yield
