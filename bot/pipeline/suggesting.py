"""Titles and related questions on request, without touching the queue."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from bot.home import Home
from bot.pipeline.related import Index
from bot.stackexchange.policy import for_site
from model.drafting.drafter import Drafter
from model.drafting.suggestion import Suggestion
from model.questions.question import Question
from storage import vectors
from storage.log import Related


@dataclass(frozen=True)
class Answer:
    question: Question
    suggestion: Suggestion
    related: list[Related]

    def as_json(self) -> dict[str, Any]:
        asked, made = self.question, self.suggestion
        names = "titles faults confidence report passage abstained model needs_work".split()
        return (
            {"question_id": asked.question_id, "title": asked.title}
            | {name: getattr(made, name) for name in names}
            | {"missing_tag": made.tag, "related": [asdict(near) for near in self.related]}
            | ({"error": made.error} if made.error else {})
        )


class Suggester:
    def __init__(self, home: Home, model: Path | None = None) -> None:
        """By default the writer answers, if there is one."""
        self.home, self.drafter = home, home.drafter(model or home.best_folder())

    @cached_property
    def index(self) -> Index:
        """The writer gives no vectors, so the small model finds its related questions."""
        gives_vectors: Drafter = self.drafter if self.drafter.vector_width else self.home.drafter()
        return Index(gives_vectors)

    def _related(self, db: Database, question: Question, made: Suggestion) -> list[Related]:
        vector = made.vector
        if vector is None and not made.error and vectors.last_id(db, self.index.model):
            vector = self.index.drafter.embed([question])[0]
        return self.index.related(db, vector, question)

    def suggest(self, questions: Iterable[Question], style: str = "") -> Iterator[Answer]:
        home = self.home
        with home.connect() if home.database.exists() else nullcontext() as db:
            for question, made in self.drafter.suggest(questions, style):
                related = self._related(db, question, made) if db else []
                yield Answer(question, for_site(made, question.site, home.config), related)
