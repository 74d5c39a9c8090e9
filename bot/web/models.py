"""The server's models. Each is loaded when it is first needed, and only once."""

import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from bot.home import Home
from bot.pipeline.writer_process import WriterFailed, WriterProcess
from model.drafting.suggestion import Suggestion
from model.questions.question import Question

if TYPE_CHECKING:
    from bot.pipeline.drafting import Drafting
    from bot.pipeline.suggesting import Answer


class Models:
    """The small model never waits for the writer, and answers whenever the writer cannot."""

    def __init__(self, home: Home, drafting: "Drafting | None" = None) -> None:
        """`drafting` is the daemon's, if it runs in this process."""
        self.home, self._drafting = home, drafting
        self.writer = drafting.writer if drafting else WriterProcess(home)
        self._small_in_use = threading.RLock()
        self._closed = False

    @property
    def drafting(self) -> "Drafting":
        from bot.pipeline.drafting import Drafting  # the queue works without ONNX Runtime

        with self._small_in_use:
            self._drafting = self._drafting or Drafting(self.home, self.writer)
            return self._drafting

    def _from_writer(self, question: Question) -> Suggestion | None:
        made = None
        self.writer.look()
        if self.writer.may_try:  # otherwise the request need not wait its turn
            with suppress(WriterFailed):
                (made,) = self.writer.suggest([question], urgent=True)
        if self.writer.installed and not self.home.poller_is_running():  # which records its own
            with self.home.connect() as db:
                self.drafting.note_writer(db)
        return made

    def suggest(self, question: Question, fast: bool) -> "Answer":
        """From the writer if there is one, unless `fast`. Raises WriterBusy if too many wait."""
        from bot.pipeline.suggesting import answer

        made = None if fast else self._from_writer(question)
        with self._small_in_use, self.home.connect() as db:
            made = made or self.drafting.small.suggest_one(question)
            return answer(self.home, db, self.drafting.index, question, made)

    def draft_backlog(self) -> None:
        """Do the daemon's drafting for as long as there is work and no daemon."""
        with self.home.connect() as db:
            while not (self._closed or self.home.poller_is_running()):
                # One batch of the writer's at a time, since a reviewer may add more meanwhile.
                drafting = self.drafting
                if not (
                    next(drafting.with_small(db), None) or next(drafting.with_writer(db), None)
                ):
                    return

    def close(self) -> None:
        self._closed = True
        self.writer.close()
