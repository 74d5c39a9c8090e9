"""Run the model over the questions that wait for it, and queue the reports."""

from sqlite_utils import Database

from bot.channels.routing import enqueue_report
from bot.entries import as_question
from bot.errors import BotError
from bot.home import Home
from bot.pipeline.outcomes import CHECK_AFTER
from bot.pipeline.related import Index
from bot.pipeline.suggesting import for_site
from model.drafting.drafter import Drafter
from model.drafting.suggestion import Suggestion
from model.questions.question import Question
from storage import log
from storage.database import writing

BATCH = 128
_HARMLESS = Question("Sorting", "<p>How can I sort a list?</p>")


def _state(suggestion: Suggestion) -> str:
    if suggestion.error:
        return "failed"
    return "open" if suggestion.report else "unsure" if suggestion.surely_bad else "quiet"


def draft_pending(home: Home, db: Database, drafter: Drafter, index: Index) -> int:
    """Returns how many were reported. A draft and its reports are stored in one transaction."""
    reported = 0
    while not home.clock.stopping.is_set() and (entries := log.pending(db, BATCH)):
        questions = [as_question(db, entry) for entry in entries]
        made = [for_site(s, q.site, home.config) for q, s in drafter.suggest(questions)]
        if any(s.error for s in made) and (error := drafter.suggest_one(_HARMLESS).error):
            raise BotError(f"the model fails on every question, so they are kept waiting: {error}")
        index.add(db, {entry.id: s.vector for entry, s in zip(entries, made, strict=True)})
        related = [
            index.related(db, s.vector, q) if _state(s) in ("open", "unsure") else []
            for q, s in zip(questions, made, strict=True)
        ]
        now = home.clock.now()
        with writing(db):
            # Best first, so that a daily cap keeps the best of the batch.
            for i in sorted(range(len(entries)), key=lambda i: -made[i].confidence):
                suggestion = made[i]
                log.update(
                    db,
                    entries[i].id,
                    state=_state(suggestion),
                    titles=suggestion.titles,
                    faults=suggestion.faults,
                    confidence=suggestion.confidence,
                    report=suggestion.report,
                    passage=suggestion.passage,
                    related=related[i],
                    note=suggestion.error or suggestion.abstained,
                    model=drafter.version,
                    milliseconds=suggestion.milliseconds,
                    next_check=now + CHECK_AFTER[0] if suggestion.report else None,
                )
                if suggestion.report:
                    enqueue_report(db, home.config, log.get(db, entries[i].id), now)
                    reported += 1
    return reported
