"""Run the models over the questions that await them, store their drafts and queue the reports.

`storage.handoff` has the table of states that this follows.
"""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlite_utils import Database

from bot.channels.routing import enqueue_report
from bot.entries import as_question
from bot.errors import BotError
from bot.home import Home
from bot.pipeline.model_server import ModelServer, ServerFailed
from bot.pipeline.related import Index
from bot.pipeline.writer_process import (
    HARMLESS,
    UNSHARED_BATCH,
    WriterDied,
    WriterFailed,
    WriterProcess,
)
from bot.stackexchange.policy import for_site, server_drafts_for
from model.arrays import Array
from model.drafting.suggestion import Suggestion
from model.questions.question import Question
from model.server.drafting import is_unclear, joined
from storage import drafts, facts, handoff, log, unclear
from storage.database import writing
from storage.drafts import NEWS_SECONDS, Draft
from storage.handoff import HOLDS, Awaits, Handoff, Role
from storage.log import Entry, Related
from storage.states import WAITING, Origin, State

SMALL_BATCH = 128
LAST_BATCH_SECONDS = 30  # that a batch may run past the writer's time
FOR_WRITER = (Awaits.WRITER, Awaits.REDRAFT)
SHOWN = (Awaits.REDRAFT, Awaits.NOTHING)  # the states in which a draft has been published
Ids = Sequence[int] | None  # of the only questions to draft; None for all
logger = logging.getLogger("bot")


class Batch(NamedTuple):
    read: int
    reported: int


@dataclass(frozen=True)
class _Result:
    entry: Entry
    question: Question
    step: Handoff
    made: Draft | None  # to store
    related: list[Related]
    is_unclear: bool = False  # whether that draft leaves work for a model server


def _keep(db: Database, id_: int, made: Draft, is_unclear: bool) -> None:
    """Store a draft, and whether the question is now one for a model server."""
    drafts.store(db, id_, made)
    if any(draft.role is Role.SERVER for draft in drafts.of_question(db, id_).values()):
        unclear.mark(db, id_, False)
    elif made.outcome is not State.FAILED:
        unclear.mark(db, id_, is_unclear)


def _with_closing(made: Suggestion, earlier: Sequence[Draft]) -> Suggestion:
    """The small model's finding stands where the writer has none. Most often the writer stopped
    after a preview of the question's opening, so its head for closing read nothing. A tuned or
    older writer has no such head."""
    small = next((draft for draft in reversed(earlier) if draft.role is Role.SMALL), None)
    if small is None:
        return made
    return replace(
        made,
        close_chance=small.close_chance,
        close_reason=small.close_reason,
        surely_close=small.surely_close,
    )


def _as_draft(made: Suggestion, role: Role) -> Draft:
    outcome = State.OPEN if made.report else State.UNSURE if made.surely_bad else State.QUIET
    return Draft(
        made.model,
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
        made.close_chance,
        made.close_reason,
        made.surely_close,
        {name: x for name, x in made.features.items() if math.isfinite(x)},  # as JSON needs
        role,
    )


def _as_suggestion(draft: Draft) -> Suggestion:
    return Suggestion(
        titles=draft.titles,
        faults=draft.faults,
        report=draft.outcome is State.OPEN,
        surest=draft.surest,
        needs_work=draft.needs_work,
        surely_bad=draft.outcome is State.UNSURE,
        close_chance=draft.close_chance,
        close_reason=draft.close_reason,
        surely_close=draft.surely_close,
        features=draft.features,
        passage=draft.passage,
        tag=draft.missing_tag,
    )


class Drafting:
    def __init__(self, home: Home, writer: WriterProcess | None = None) -> None:
        self.home, self.small, self.writer = home, home.drafter(), writer or WriterProcess(home)
        self.server = ModelServer(home) if home.config.model.server else None
        self.index = Index(self.small)
        self._offered = ""  # the writer that has been offered the waiting cards

    def close(self) -> None:
        self.writer.close()

    def note_writer(self, db: Database) -> None:
        """Bring the backlog, and what `bot status` says, in line with the writer as it is now."""
        writer = self.writer
        writer.look()
        found, opened = writer.installed, writer.opened
        version = found.version if found else ""
        known = status = facts.WRITER.get(db)
        if not found or version not in ("", known.version):
            status = facts.WriterStatus(version, since=self.home.clock.now() if found else 0)
        if found and version:
            status = replace(status, built_at=found.built_at)
        if opened:
            status = replace(status, provider=opened.device.provider, note=opened.device.note)
        if writer.failure or writer.has_drafted:  # until then, an earlier process's word stands
            status = replace(status, failure=writer.failure)
        if status == known and version == self._offered:
            return
        with writing(db):
            facts.WRITER.put(db, status)
            if version and (version, status.built_at) != (known.version, known.built_at):
                handoff.try_again(db)
            if version and version != self._offered:
                handoff.offer(db, version)
        self._offered = version

    def _result(
        self,
        db: Database,
        entry: Entry,
        question: Question,
        step: Handoff,
        made: Suggestion | None = None,
        role: Role = Role.SMALL,
    ) -> _Result:
        """With the related questions, if it may become a card. They are found outside any
        transaction, since the small model may have to give the vector first."""
        earlier = list(drafts.of_question(db, entry.id).values())
        made = made and for_site(made, question.site, self.home.config)
        if made and made.close_chance is None and role is Role.WRITER:
            made = _with_closing(made, earlier)
        draft = _as_draft(made, role) if made else None
        for_server = bool(made and is_unclear(made))
        if for_server and step in (Handoff.FINISH, Handoff.WRITE) and self._may_wait(db, entry):
            step = Handoff.ASK
        outcomes = {one.outcome for one in (draft, *earlier) if one}
        related: list[Related] = []
        if not step.holds and (entry.reported_by_model or outcomes & WAITING):
            vector: Array | None = made.vector if made else None
            if vector is None:
                vector = self.small.embed([question])[0]
            related = self.index.related(db, vector, question)
        return _Result(entry, question, step, draft, related, for_server)

    def _is_ready(self, db: Database, role: Role) -> bool:
        """Whether a model in that role is there, and is not known to fail."""
        if role is Role.WRITER:
            return bool(self.writer.installed and not self.writer.failure)
        server = self.server
        return bool(server and not server.failure(db) and server.room(db, news=True))

    def _may_wait(self, db: Database, entry: Entry) -> bool:
        """Whether a report that has yet to go out should wait for the server's title."""
        is_new = entry.origin is Origin.POLL and entry.state is State.PENDING
        is_taken = server_drafts_for(entry.site, self.home.config)
        return is_new and is_taken and self._is_ready(db, Role.SERVER)

    def _store(self, db: Database, results: list[_Result]) -> Batch:
        """Drafts, their step of the hand-off and their reports go in one transaction."""
        now, reports = self.home.clock.now(), []
        with writing(db):
            for result in results:
                entry = log.get(db, result.entry.id)
                if as_question(db, entry) != result.question:
                    continue  # changed by its asker meanwhile, so it awaits the small model
                # A server's draft is of use even when nothing waits for it.
                betters = result.made and result.made.role is Role.SERVER and entry.awaits in SHOWN
                if not (betters or handoff.advance(db, entry.id, result.step)):
                    continue
                if result.made:
                    _keep(db, entry.id, result.made, result.is_unclear)
                shown = drafts.best(entry, list(drafts.of_question(db, entry.id).values()))
                if result.step.holds:
                    handoff.start_holding(db, entry.id, now)
                elif drafts.publish(db, entry.id, shown, result.related, now):
                    reports.append(log.get(db, entry.id))
            # Best first, so that a daily cap keeps the best of the batch.
            for entry in sorted(reports, key=lambda entry: -entry.confidence):
                if entry.origin is Origin.POLL and now - entry.seen_at <= NEWS_SECONDS:
                    enqueue_report(db, self.home.config, entry, now)
        return Batch(len(results), len(reports))

    def _next(self, db: Database, awaiting: Sequence[Awaits], size: int, only: Ids) -> list[Entry]:
        clock = self.home.clock
        return (
            [] if clock.stopping.is_set() else drafts.backlog(db, awaiting, clock.now(), size, only)
        )

    def _step_after_small(self, entry: Entry) -> Handoff:
        if not self.writer.installed:
            return Handoff.FINISH
        unseen = entry.state is State.PENDING
        return Handoff.HOLD if unseen and not self.writer.failure else Handoff.SHOW

    def with_small(self, db: Database, only: Ids = None) -> Iterator[Batch]:
        """Draft a batch at each step."""
        while entries := self._next(db, [Awaits.SMALL], SMALL_BATCH, only):
            questions = [as_question(db, entry) for entry in entries]
            made = [suggestion for _, suggestion in self.small.suggest(questions)]
            if any(s.error for s in made) and (error := self.small.suggest_one(HARMLESS).error):
                raise BotError(
                    f"the model fails on every question, so they are kept waiting: {error}"
                )
            self.index.add(db, {e.id: s.vector for e, s in zip(entries, made, strict=True)})
            self.note_writer(db)
            results = [
                self._result(db, entry, question, self._step_after_small(entry), suggestion)
                for entry, question, suggestion in zip(entries, questions, made, strict=True)
            ]
            yield self._store(db, results)

    def _write(self, db: Database, backlog: list[Entry], seconds: float) -> Batch:
        on_card = backlog[0].reported_by_model  # then even a good title needs drafts
        entries = [e for e in backlog if e.reported_by_model == on_card and not e.writer_tries]
        entries = entries or backlog[:1]  # one that it has died on is read alone
        questions = [as_question(db, entry) for entry in entries]
        try:
            made = self.writer.suggest(questions, skip_good=not on_card, seconds=seconds)
        except WriterDied:
            handoff.count_try(db, [entry.id for entry in entries])
            raise
        results = [
            self._result(db, entry, question, Handoff.WRITE, suggestion, Role.WRITER)
            for entry, question, suggestion in zip(entries, questions, made, strict=True)
        ]
        return self._store(db, results)

    def with_writer(
        self, db: Database, only: Ids = None, seconds: float = math.inf
    ) -> Iterator[Batch]:
        """Like `with_small`, starting no batch after `seconds`. The writer is loaded only if there
        is work. If it fails, that is recorded and the small model's drafts go out."""
        deadline = time.monotonic() + seconds
        self.note_writer(db)
        with suppress(WriterFailed):
            while self.writer.may_try and (left := deadline - time.monotonic()) > 0:
                if not (backlog := self._next(db, FOR_WRITER, self.writer.batch_size, only)):
                    break
                yield self._write(db, backlog, left + LAST_BATCH_SECONDS)
                self.note_writer(db)
        if released := self.release_held_back(db):
            yield Batch(0, released)

    def _next_for_server(self, db: Database, server: ModelServer, only: Ids) -> list[Entry]:
        sites = [site for site in unclear.sites(db) if server_drafts_for(site, self.home.config)]
        scope = unclear.Scope(sites, server.settings.private_sites, bool(self.writer.failure), only)
        for news in (True, False):
            room = server.room(db, news)
            if room and (
                entries := unclear.next_for_server(db, scope, news, self.home.clock.now(), room)
            ):
                return entries[: server.take_room(db, news, len(entries))]
        return []

    def _ask(self, db: Database, server: ModelServer, entries: list[Entry]) -> Batch:
        questions, results = [as_question(db, entry) for entry in entries], []
        ours = [drafts.best(e, list(drafts.of_question(db, e.id).values())) for e in entries]
        known, version = server.failure(db), server.settings.version
        answers = server.answers(db, questions)
        if (failure := server.failure(db)) not in ("", known):
            logger.error("the model server failed, so our own drafts go out: %s", failure)
        for entry, question, draft, answer in zip(entries, questions, ours, answers, strict=True):
            if isinstance(answer, ServerFailed):
                if answer.by_question:
                    unclear.count_try(db, entry.id)
                continue
            if answer.title:
                made = joined(_as_suggestion(draft), answer, version)
            else:
                made = Suggestion(error=answer.broken_rule, model=version)
            results.append(self._result(db, entry, question, Handoff.ANSWER, made, Role.SERVER))
        return self._store(db, results)

    def with_server(
        self, db: Database, only: Ids = None, seconds: float = math.inf
    ) -> Iterator[Batch]:
        """Like `with_writer`, for the unclear titles. If it fails, our own drafts go out."""
        server, deadline = self.server, time.monotonic() + seconds
        while server and time.monotonic() < deadline and not self.home.clock.stopping.is_set():
            if not (server.may_try(db) and (entries := self._next_for_server(db, server, only))):
                break
            read, reported = self._ask(db, server, entries)
            # The job that lets late reports go may be busy with a long backlog.
            yield Batch(read, reported + self._release(db, Role.SERVER))
        if server and (released := self._release(db, Role.SERVER)):
            yield Batch(0, released)

    def _release(self, db: Database, role: Role, at_once: bool = False) -> int:
        hold, clock, reported = HOLDS[role], self.home.clock, 0
        patience = 0 if at_once or not self._is_ready(db, role) else hold.patience
        while not clock.stopping.is_set() and (
            entries := drafts.held_back(db, hold.awaits, clock.now(), patience, SMALL_BATCH)
        ):
            results = [self._result(db, e, as_question(db, e), hold.release) for e in entries]
            reported += self._store(db, results).reported
        return reported

    def release_held_back(self, db: Database, at_once: bool = False) -> int:
        """Let the drafts go out that wait for a model which is late, broken or gone. Returns how
        many were reported."""
        self.note_writer(db)
        reported = sum(self._release(db, role, at_once) for role in HOLDS)
        if (at_once or not self._is_ready(db, Role.WRITER)) and handoff.count(db, Awaits.REDRAFT):
            handoff.withdraw(db, tries=handoff.MAX_TRIES if self.writer.installed else 0)
        return reported

    def finish(self, db: Database, only: Ids = None) -> Iterator[int]:
        """Draft with every model, yielding how many questions our own have finished."""
        for batch in self.with_small(db, only):
            yield 0 if self._is_ready(db, Role.WRITER) else batch.read
        for batch in self.with_writer(db, only):
            yield batch.read
        for _ in self.with_server(db, only):
            yield 0


def draft_now(home: Home, db: Database, only: Ids = None) -> Iterator[int]:
    """Do the daemon's drafting when none runs. It yields as `Drafting.finish` does."""
    with closing(Drafting(home, WriterProcess(home, UNSHARED_BATCH))) as drafting:
        yield from drafting.finish(db, only)
