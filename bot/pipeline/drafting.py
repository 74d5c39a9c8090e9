"""Run a model over the questions that await it, store its drafts and queue the reports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlite_utils import Database

from bot.channels.routing import enqueue_report
from bot.entries import as_question
from bot.errors import BotError
from bot.home import Home
from bot.pipeline.related import Index
from bot.stackexchange.policy import for_site
from model.arrays import Array
from model.drafting.drafter import Drafter
from model.drafting.suggestion import Suggestion
from model.questions.question import Question
from storage import drafts, facts, log
from storage.database import writing
from storage.drafts import Draft
from storage.log import Entry, Related
from storage.states import WAITING, Origin, Role, State

SMALL_BATCH, WRITER_BATCH = 128, 8
NEWS_SECONDS = 86400  # an older card may rise from the second tier, but is no news for channels
_HARMLESS = Question("Sorting", "<p>How can I sort a list?</p>")


@dataclass(frozen=True)
class _Result:
    entry: Entry
    question: Question
    made: Draft | None  # to store
    shown: Draft | None  # to make the current one
    related: list[Related]


def _as_draft(made: Suggestion, model: str) -> Draft:
    outcome = State.OPEN if made.report else State.UNSURE if made.surely_bad else State.QUIET
    return Draft(
        model,
        State.FAILED if made.error else outcome,
        made.titles,
        made.faults,
        made.confidence,
        made.needs_work,
        made.surest,
        made.passage,
        made.tag,
        made.error or made.abstained,
        made.milliseconds,
    )


class Drafting:
    """The small model reads every question first. If there is a writer, the small model's draft is
    held back until the writer has read the question too, or is late."""

    def __init__(self, home: Home, small: Drafter | None = None) -> None:
        self.home, self.small = home, small or home.drafter()
        self.index = Index(self.small)

    def _suggest(
        self, model: Drafter, questions: Sequence[Question], skip_good: bool = False
    ) -> list[Suggestion]:
        found = model.suggest(questions, skip_good=skip_good)
        made = [for_site(suggestion, q.site, self.home.config) for q, suggestion in found]
        if any(s.error for s in made) and (error := model.suggest_one(_HARMLESS).error):
            raise BotError(f"the model fails on every question, so they are kept waiting: {error}")
        return made

    def _related(
        self,
        db: Database,
        entry: Entry,
        asked: Question,
        shown: Draft | None,
        vector: Array | None = None,
    ) -> list[Related]:
        """Only a card needs them. The small model gives the vector, if it is not at hand."""
        if not shown or not (shown.outcome in WAITING or entry.state is State.OPEN):
            return []
        vector = self.small.embed([asked])[0] if vector is None else vector
        return self.index.related(db, vector, asked)

    def _store(self, db: Database, results: list[_Result], awaits: Role) -> int:
        """Drafts and their reports go in one transaction. Returns how many entered the queue."""
        now, reported = self.home.clock.now(), 0
        # Best first, so that a daily cap keeps the best of the batch.
        results.sort(key=lambda result: -result.shown.confidence if result.shown else 0)
        with writing(db):
            for result in results:
                entry, shown = log.get(db, result.entry.id), result.shown
                if entry.awaits != result.entry.awaits or as_question(db, entry) != result.question:
                    continue  # drafted elsewhere, or changed by its asker, meanwhile
                if result.made:
                    drafts.store(db, entry.id, result.made, awaits)
                if shown and drafts.publish(db, entry.id, shown, result.related, now):
                    reported += 1
                    old_card = entry.state is State.UNSURE and now - entry.seen_at > NEWS_SECONDS
                    if entry.origin is Origin.POLL and not old_card:
                        entry = log.get(db, entry.id)
                        enqueue_report(db, self.home.config, entry, shown.surest, now)
        return reported

    def _batches(self, db: Database, role: Role, size: int) -> Iterator[list[Entry]]:
        stopping = self.home.clock.stopping
        while not stopping.is_set() and (entries := drafts.backlog(db, role, size)):
            yield entries

    def with_small(self, db: Database) -> Iterator[tuple[int, int]]:
        """Draft a batch at each step, yielding how many it read and how many it reported."""
        for entries in self._batches(db, Role.SMALL, SMALL_BATCH):
            questions = [as_question(db, entry) for entry in entries]
            made = self._suggest(self.small, questions)
            self.index.add(db, {e.id: s.vector for e, s in zip(entries, made, strict=True)})
            has_writer = self.home.writer_folder() is not None
            results = []
            for entry, question, suggestion in zip(entries, questions, made, strict=True):
                draft = _as_draft(suggestion, self.small.version)
                shown = None if has_writer and entry.state is State.PENDING else draft
                related = self._related(db, entry, question, shown, suggestion.vector)
                results.append(_Result(entry, question, draft, shown, related))
            awaits = Role.WRITER if has_writer else Role.NONE
            yield len(entries), self._store(db, results, awaits)

    def with_writer(self, db: Database, writer: Drafter) -> Iterator[tuple[int, int]]:
        """Like `with_small`. Where the writer has nothing to offer, the small draft stands."""
        for backlog in self._batches(db, Role.WRITER, WRITER_BATCH):
            on_card = backlog[0].state is State.OPEN  # then even a good title needs drafts
            entries = [entry for entry in backlog if (entry.state is State.OPEN) == on_card]
            questions = [as_question(db, entry) for entry in entries]
            made = self._suggest(writer, questions, skip_good=not on_card)
            results = []
            for entry, question, suggestion in zip(entries, questions, made, strict=True):
                shown = draft = _as_draft(suggestion, writer.version)
                if suggestion.error or (on_card and entry.titles and not draft.titles):
                    shown = drafts.of_question(db, entry.id).get(entry.model, draft)
                related = self._related(db, entry, question, shown)
                results.append(_Result(entry, question, draft, shown, related))
            yield len(entries), self._store(db, results, Role.NONE)

    def release_held_back(self, db: Database) -> int:
        """Let the small model's drafts go out if the writer is late, broken or gone."""
        gone = self.home.writer_folder() is None
        broken = gone or facts.MODEL_FAILURE.get(db, Role.WRITER)
        patience, reported = 0 if broken else drafts.WRITER_PATIENCE, 0
        while entries := drafts.held_back(db, self.home.clock.now(), patience, SMALL_BATCH):
            results = []
            for entry in entries:
                held, question = (
                    drafts.of_question(db, entry.id)[entry.model],
                    as_question(db, entry),
                )
                related = self._related(db, entry, question, held)
                results.append(_Result(entry, question, None, held, related))
            reported += self._store(db, results, Role.WRITER)
        if gone and drafts.backlog_size(db, Role.WRITER):
            drafts.withdraw_from_writer(db)
        return reported


def draft_now(home: Home, db: Database) -> Iterator[int]:
    """Do the daemon's drafting when none runs, yielding how many questions each step finished."""
    drafting, folder = Drafting(home), home.writer_folder()
    for read, _ in drafting.with_small(db):
        yield 0 if folder else read
    if folder and drafts.backlog_size(db, Role.WRITER):
        yield from (read for read, _ in drafting.with_writer(db, home.drafter(folder)))
    drafting.release_held_back(db)  # of a writer that has gone since
