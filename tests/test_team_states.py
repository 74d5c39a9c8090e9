"""Two reviewers with several tabs each, a site that changes, and a writer that comes and goes."""

import shutil
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bot.config import parse
from bot.errors import BotError
from bot.home import Home
from bot.pipeline import writer_process
from bot.pipeline.jobs import Jobs
from bot.review.handover import Edit
from bot.review.session import ReviewSession, Unavailable
from bot.stackexchange.standin import StandIn
from model.drafting.workers import Worker
from storage import drafts, handoff, log, verdicts
from storage.drafts import NEWS_SECONDS
from storage.handoff import HOLDS, Awaits, Role
from storage.queue import LEASE_SECONDS, View
from storage.states import State
from storage.verdicts import Reason
from storage.work import Typed, Work
from tests.fakes import WITH_DRAFTS, FakeClock, Receiver, question
from tests.tiny_writer import install_tiny_writer

WRITER_PATIENCE = HOLDS[Role.WRITER].patience
TABS = [("ada", "1"), ("ada", "2"), ("ada", "3"), ("bea", "4"), ("bea", "5")]
tabs, places = st.sampled_from(TABS), st.integers(0, 5)
CHANGES = [
    {"closed": True},
    {"title": "A title that somebody else wrote"},
    {"body": "<p>I want to remove the duplicates from a long list, and keep its order.</p>"},
    {},  # back as it was asked
    None,  # deleted
]


class Team(RuleBasedStateMachine):
    """What each tab was told, and what each reviewer did, is kept apart from the database."""

    def __init__(self, writer, monkeypatch, seen):
        super().__init__()
        self.writer, self.seen, self.stack = writer, seen, ExitStack()
        folder = Path(self.stack.enter_context(TemporaryDirectory()))
        self.installed = folder / "models" / writer.name
        monkeypatch.setenv("BOT_MODELS", str(self.installed.parent))
        self.clock, self.channel = FakeClock(), self.stack.enter_context(Receiver())
        self.api = self.stack.enter_context(StandIn(now=self.clock.now))
        hook = f'[channels.webhook]\nurl = "{self.channel.url}"\nmin_confidence = 0\n'
        self.home = Home(folder, parse(WITH_DRAFTS + hook), self.api.url, "key", self.clock)
        self.db = self.stack.enter_context(self.home.connect())
        self.jobs = Jobs(self.home)
        self.asked = {}
        self.shown = {}  # each tab's card, whether or not it still holds it
        self.leases = {}  # each tab's card, and since when it has held it
        self.decided = {}  # each card's reviewer and title
        self.typed = {}  # by tab and card
        self.kills = 0  # of the writer, as it is given its next batches
        monkeypatch.setattr(Worker, "run", self.killing(Worker.run))
        self.stack.callback(monkeypatch.undo)

    def killing(self, run):
        def killed(worker, *work):
            if self.kills:
                self.kills -= 1
                self.seen["killed"] += 1
                worker.process.kill()
            return run(worker, *work)

        return killed

    def session(self, tab):
        """Made anew for each action, as for a web request."""
        return ReviewSession(self.home, self.db, View(reviewer=tab[0]), holder=tab[1])

    def got(self, tab, id_):
        now = self.clock.now()
        for other, (held, since) in self.leases.items():
            assert other == tab or held != id_ or now - since >= LEASE_SECONDS, "two holders"
        self.shown[tab], self.leases[tab] = id_, (id_, now)

    def freed(self, reviewer, id_):
        self.leases = {t: v for t, v in self.leases.items() if (t[0], v[0]) != (reviewer, id_)}

    def card_at(self, place):
        ids = [entry.id for entry in log.everything(self.db)]
        return ids[place % len(ids)]

    # The site and the daemon

    @initialize(with_writer=st.booleans())
    def start(self, with_writer):
        self.ask(3)
        for tab in TABS[::2]:
            self.next_card(tab)
        if with_writer:
            self.repair_the_writer()

    @rule(count=st.integers(1, 3))
    def ask(self, count):
        for number in range(len(self.asked) + 1, len(self.asked) + count + 1):
            self.asked[number] = question(number, self.clock.now() + 1)
            self.api.add([self.asked[number]])
        self.wait(self.home.config.sites["stackoverflow"].min_age_minutes * 60 + 2)

    @rule(place=places, change=st.sampled_from(CHANGES))
    def change_on_the_site(self, place, change):
        asked = self.asked[place % len(self.asked) + 1]
        if change is None:
            self.api.sites["stackoverflow"].pop(asked.question_id, None)
        else:
            self.api.add([replace(asked, **change)])

    @rule(seconds=st.sampled_from([61, LEASE_SECONDS, WRITER_PATIENCE, 2 * NEWS_SECONDS]))
    def wait(self, seconds):
        """The daemon then runs every job but the writer's, which may be slow."""
        self.clock.sleep(seconds)
        self.jobs.cycle()
        self.jobs.draft()
        self.jobs.deliver()
        for entry in log.everything(self.db):
            if entry.state is State.PENDING and not entry.titles:
                assert self.clock.now() - entry.seen_at < WRITER_PATIENCE + 60, "held too long"

    @rule(kills=st.sampled_from([0, 0, 1]))
    def write(self, kills):
        self.kills = kills
        self.jobs.write()
        self.kills = 0

    @rule()
    def repair_the_writer(self):
        self.remove_the_writer()
        shutil.copytree(self.writer, self.installed, copy_function=shutil.copy)

    @precondition(lambda self: self.installed.exists())
    @rule()
    def remove_the_writer(self):
        shutil.rmtree(self.installed, ignore_errors=True)

    @precondition(lambda self: self.installed.exists())
    @rule()
    def damage_the_writer(self):
        (self.installed / "tokenizer.json").write_text("{")

    @rule()
    def restart(self):
        self.jobs.close()
        self.jobs = Jobs(self.home)

    # The reviewers

    @rule(tab=tabs)
    def next_card(self, tab):
        self.leases.pop(tab, None)
        if card := self.session(tab).next_card():
            self.got(tab, card.entry.id)

    @rule(tab=tabs, place=places, over=st.booleans())
    def follow_a_link(self, tab, place, over):
        session, id_ = self.session(tab), self.card_at(place)
        try:
            (session.take_over if over else session.take)(id_)
        except Unavailable:
            self.seen["refused"] += 1
            self.shown[tab] = id_
        else:
            if over:
                self.freed(tab[0], id_)
            self.got(tab, id_)

    @rule(tab=tabs)
    def close_the_tab(self, tab):
        self.session(tab).release()
        self.leases.pop(tab, None)

    @rule(data=st.data(), number=st.integers(0, 99))
    def type_a_title(self, data, number):
        tab = data.draw(st.sampled_from(sorted(self.shown)))
        id_, text = self.shown[tab], f"Tab {tab[1]} has begun title {number}"
        known = [self.typed.get((tab, id_), "")]
        self.session(tab).keep(id_, Work([Typed("", text)], editing=True), known)
        self.typed[tab, id_] = text

    @rule(data=st.data(), accept=st.booleans(), times=st.integers(1, 2))
    def decide(self, data, accept, times):
        """Twice if the reply was lost."""
        tab = data.draw(st.sampled_from(sorted(self.shown)))
        session, id_ = self.session(tab), self.shown[tab]
        title = f"The title that {tab[0]} wrote for card {id_}" if accept else ""
        with suppress(BotError):
            for _ in range(times):
                session.approve(id_, Edit(title)) if accept else session.reject(id_, Reason.FINE)
                if id_ not in self.decided:
                    self.got(tab, id_)
                    del self.leases[tab]
                    self.decided[id_] = (tab[0], title)
                    self.seen["accepted" if accept else "rejected"] += 1
                assert self.decided[id_] == (tab[0], title)

    @rule(data=st.data())
    def undo(self, data):
        tab = data.draw(st.sampled_from(sorted(self.shown)))
        session, id_ = self.session(tab), self.shown[tab]
        with suppress(Unavailable):
            if session.undo(id_):
                assert self.decided.pop(id_)[0] == tab[0]
                self.seen["undone"] += 1
            self.leases.pop(tab, None)
            if not session.why_lost(id_):
                self.freed(tab[0], id_)
                self.got(tab, id_)

    @invariant()
    def each_verdict_is_on_its_own_card(self):
        standing = {e.id: verdicts.standing(self.db, e.id) for e in log.everything(self.db)}
        assert {id_: (v.reviewer, v.title) for id_, v in standing.items() if v} == self.decided

    @invariant()
    def nothing_typed_is_lost(self):
        for (tab, id_), text in self.typed.items():
            assert text in self.session(tab).work(id_).texts

    @invariant()
    def no_question_is_reported_twice_or_late(self):
        reports = [request.body for request in self.channel.taken]
        keys = [row["key"] for row in self.db["outbox"].rows_where("channel = 'webhook'")]
        assert all(sum(f'"{key}"' in body for body in reports) <= 1 for key in keys)
        for row in self.db["outbox"].rows:
            assert row["created_at"] - log.get(self.db, row["question"]).seen_at <= NEWS_SECONDS

    def teardown(self):
        with self.stack:
            try:
                self.every_question_is_drafted_in_the_end()
            finally:
                self.jobs.close()

    def every_question_is_drafted_in_the_end(self):
        if self.installed.exists():
            self.repair_the_writer()
        self.jobs.once()
        assert handoff.count(self.db, *set(Awaits) - {Awaits.NOTHING}) == 0
        for entry in log.everything(self.db):
            made = drafts.of_question(self.db, entry.id)
            assert made and entry.state is not State.PENDING
            if self.installed.exists() and entry.state is State.OPEN:
                assert entry.model.startswith("writer")
                self.seen["written"] += 1
        self.seen["reported"] += len(self.channel.taken)


def test_a_team_loses_nothing_and_doubles_nothing(tmp_path, bot, monkeypatch):
    monkeypatch.setattr(writer_process, "FIRST_RETRY", 0)
    writer, seen = install_tiny_writer(tmp_path / "built"), Counter()
    run_state_machine_as_test(
        lambda: Team(writer, pytest.MonkeyPatch(), seen),
        settings=settings(max_examples=20, stateful_step_count=40),
    )
    assert set(seen) == set("accepted rejected undone refused killed written reported".split())
