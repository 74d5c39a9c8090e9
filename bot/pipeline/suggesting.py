"""Titles and related questions on request, without touching the queue."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.config import Config
from bot.home import Home
from bot.pipeline.related import Index
from model.drafting.suggestion import Suggestion
from model.questions.question import Question


def for_site(suggestion: Suggestion, site: str, config: Config) -> Suggestion:
    """Where drafts are off, the diagnosis alone decides what is reported."""
    if config.drafts_allowed(site):
        return suggestion
    confidence, report = suggestion.needs_work, suggestion.surely_bad
    return replace(suggestion, titles=[], passage="", confidence=confidence, report=report)


class Suggester:
    def __init__(self, home: Home, model: Path | None = None) -> None:
        self.home, self.drafter = home, home.drafter(model)
        self.index = Index(self.drafter)

    def suggest(self, questions: Iterable[Question]) -> Iterator[dict[str, Any]]:
        home = self.home
        with home.connect() if home.database.exists() else nullcontext() as db:
            for question, made in self.drafter.suggest(questions):
                made = for_site(made, question.site, home.config)
                found = {"question_id": question.question_id, "title": question.title}
                shown = ("titles", "faults", "confidence", "report", "passage", "abstained")
                found |= {name: getattr(made, name) for name in shown}
                related = self.index.related(db, made.vector, question) if db else []
                yield found | {"related": related} | ({"error": made.error} if made.error else {})
