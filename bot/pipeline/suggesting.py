"""Titles and related questions on request, without touching the queue."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from bot.home import Home
from bot.pipeline.draft_cache import DraftCache, Drafted
from bot.pipeline.related import Index
from bot.stackexchange.policy import for_site
from model.drafting.drafter import Drafter
from model.drafting.manifest import holds_writer
from model.drafting.suggestion import Suggestion
from model.errors import ModelError
from model.questions.question import Question
from storage import vectors
from storage.log import Related

LONG_RUN = 20  # questions


@dataclass(frozen=True)
class Answer:
    question: Question
    suggestion: Suggestion
    related: list[Related]

    def as_json(self) -> dict[str, Any]:
        asked, made = self.question, self.suggestion
        names = "titles faults confidence report passage abstained model needs_work".split()
        names += ["close_chance", "close_reason"]
        return (
            {"question_id": asked.question_id, "title": asked.title}
            | {name: getattr(made, name) for name in names}
            | {"missing_tag": made.tag, "related": [asdict(near) for near in self.related]}
            | ({"error": made.error} if made.error else {})
        )


def answer(home: Home, db: Database, index: Index, question: Question, made: Suggestion) -> Answer:
    """A model's suggestion under its site's settings, with the log's related questions."""
    vector = made.vector
    if vector is None and not made.error and vectors.last_id(db, index.model):
        vector = index.drafter.embed([question])[0]
    related = index.related(db, vector, question)
    return Answer(question, for_site(made, question.site, home.config), related)


class Suggester:
    def __init__(self, home: Home, model: Path | None = None, ray: str = "") -> None:
        """By default the writer answers, if there is one."""
        self.home, self.folder = home, model or home.best_folder()
        self.is_writer = holds_writer(model) if model else self.folder != home.small_folder()
        try:
            self.drafter = home.drafter_on(ray, self.folder)
        except ModelError as error:
            if model or ray or not self.is_writer:
                raise
            logging.getLogger("bot").warning("The small model answers, since %s.", error)
            self.folder, self.is_writer = home.small_folder(), False
            self.drafter = home.drafter()

    @cached_property
    def index(self) -> Index:
        """The writer gives no vectors, so the small model finds its related questions."""
        if self.is_writer:
            return Index(self.home.drafter())
        drafter = self.drafter
        return Index(drafter if isinstance(drafter, Drafter) else self.home.drafter(self.folder))

    def _resuming(
        self, questions: Iterator[Question], style: str
    ) -> Iterator[tuple[Question, Suggestion]]:
        """A long run's drafts stay on disk until it has ended."""
        first = list(islice(questions, LONG_RUN))
        if len(first) < LONG_RUN:
            yield from self.drafter.suggest(first, style)
            return
        unfinished = self.home.folder / "cache" / "unfinished"
        cache = DraftCache(unfinished, self.drafter, style, skip_good=False, run=first)
        yield from cache.suggest(chain(first, questions))
        cache.delete()

    def suggest(
        self, questions: Iterable[Question], style: str = "", with_server: bool = False
    ) -> Iterator[Answer]:
        home, draft = self.home, self._resuming if self.is_writer else self.drafter.suggest
        drafted: Drafted
        if with_server:
            from bot.pipeline.server_drafter import ServerDrafter  # HTTP is slow to import

            server = ServerDrafter(home, lambda some, _: draft(iter(some), style), "")
            drafted = server.suggest(questions)
        else:
            drafted = draft(iter(questions), style)
        with home.connect() if home.database.exists() else nullcontext() as db:
            for question, made in drafted:
                if db:
                    yield answer(home, db, self.index, question, made)
                else:
                    yield Answer(question, for_site(made, question.site, home.config), [])
