"""No reply and no clock can lose a question or a card."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from bot.config import parse
from bot.home import Home
from bot.pipeline import following, polling
from bot.pipeline.jobs import Jobs
from bot.pipeline.polling import look_again, poll_site
from bot.review.freshness import refresh
from bot.stackexchange.client import ApiError, Client
from bot.stackexchange.standin import ODD_REPLIES, Reply, StandIn, error
from bot.stackexchange.tags import stored_tag
from storage import bodies, drafts, facts, log, queue
from storage.database import writing
from storage.handoff import Awaits
from storage.queue import View
from storage.states import State
from tests.fakes import DRAFT, FakeClock, make_stale, question, seed

SITE = "stackoverflow"
HOUR, DAY = 3600, 86400


def poll(home, db):
    return poll_site(home, db, Client(home, db), SITE, None)


def follow(home, db):
    following.follow(home, db, Client(home, db))


def states(db):
    return [entry.state for entry in log.everything(db)]


class Faults(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.true_clock = TemporaryDirectory(), FakeClock()
        self.api = StandIn(now=self.true_clock.now).__enter__()
        self.error = 0  # of the bot's clock
        self.asked, self.wanted, self.cards = 0, set(), set()
        self.restart()
        self.poll()

    @rule()
    def restart(self):
        clock = FakeClock()
        clock.now = lambda: self.true_clock.now() + self.error
        clock.sleep = self.true_clock.sleep
        self.home = Home(Path(self.folder.name), parse(""), self.api.url, "key", clock)

    @rule(count=st.sampled_from([1, 20, 230]), spread=st.sampled_from([0, 1]))
    def ask(self, count, spread):
        ids, start = range(self.asked + 1, self.asked + count + 1), self.true_clock.now() + 1
        self.api.add(question(n, start + spread * (n - ids[0]), score=n % 9) for n in ids)
        self.wanted |= {n for n in ids if n % 9 == 0}
        self.asked = ids[-1]
        self.true_clock.sleep(1 + spread * count)

    @rule(seconds=st.sampled_from([700, 3 * HOUR, 2 * DAY]))
    def wait(self, seconds):
        self.true_clock.sleep(seconds)

    @rule(error=st.sampled_from([0, -HOUR, HOUR, 30 * DAY, -30 * DAY]))
    def step_the_clock(self, error):
        self.error = error

    @rule(replies=st.lists(st.none() | st.sampled_from(ODD_REPLIES), max_size=3))
    def poll(self, replies=()):
        self.api.script.extend(replies)
        with self.home.connect() as db:
            try:
                poll(self.home, db)
            except ApiError:
                assert self.api.calls
            with writing(db):
                for entry in drafts.backlog(db, [Awaits.SMALL], 0, 1000):
                    self.cards.add(seed(self.home, db, question(entry.question_id)).question_id)

    @rule(replies=st.lists(st.none() | st.sampled_from(ODD_REPLIES), max_size=3), how=st.booleans())
    def check_cards(self, replies, how):
        self.api.script.extend(replies)
        with self.home.connect() as db:
            follow(self.home, db) if how else refresh(self.home, View())

    @invariant()
    def nothing_unwanted_is_logged(self):
        with self.home.connect() as db:
            assert {entry.question_id for entry in log.everything(db)} <= self.wanted

    def teardown(self):
        self.api.script.clear()
        self.error = 0
        for _ in range(2):
            self.wait(2 * HOUR)
            self.poll()
            self.check_cards([], True)
        with self.home.connect() as db:
            logged = sorted(entry.question_id for entry in log.everything(db))
            served = queue.best(db, View(), self.home.clock.now(), 10_000)
        self.api.__exit__()
        self.folder.cleanup()
        assert logged == sorted(self.wanted)
        assert {entry.question_id for entry in served} == self.cards


TestFaults = Faults.TestCase
TestFaults.settings = settings(max_examples=25, stateful_step_count=20)


@pytest.mark.parametrize("position", [0, 1])
@pytest.mark.parametrize("reply", ODD_REPLIES)
def test_an_odd_page_loses_nothing(home, db, api, clock, reply, position):
    api.add(question(n, clock.now() - 3000 + n, score=n % 10) for n in range(1, 301))
    api.script.extend([None] * position + [reply])
    for _ in range(2):
        try:
            poll(home, db)
        except ApiError as failure:
            assert "the API" in str(failure)
    assert sorted(entry.question_id for entry in log.everything(db)) == list(range(10, 301, 10))


def test_a_question_that_stays_unreadable_holds_up_no_other_and_is_looked_up(home, db, api, clock):
    api.add(question(n, clock.now() - 3000 + 300 * n) for n in (1, 2, 3))
    del api.sites[SITE][2]["score"]
    for _ in range(polling.MAX_FAILURES):
        with pytest.raises(ApiError, match="fields missing"):
            poll(home, db)
    assert poll(home, db).logged == 2
    api.sites[SITE][2]["score"] = 0
    assert look_again(home, db, Client(home, db), SITE) == 1


def test_a_reply_that_lacks_everything_is_never_believed(home, db, api, clock):
    for number in range(1, 48):
        seed(home, db, question(number))
    for _ in range(3):
        make_stale(db)
        assert "not believed" in refresh(home, View())[1]
        clock.sleep(DAY)
        follow(home, db)
    assert queue.waiting(db, View(), clock.now()) == 47


@pytest.mark.parametrize("state", [State.OPEN, State.UNSURE])
def test_a_deletion_is_confirmed_later_and_can_be_undone(home, db, api, clock, state):
    seed(home, db, question(1), state=state)
    seed(home, db, question(2), state="quiet")
    api.add([question(2)])
    seen = []
    for back in (False, False, True):
        api.add([question(1)] if back else [])
        clock.sleep(2 * HOUR)
        follow(home, db)
        seen.append((states(db)[0], queue.waiting(db, View(state), clock.now())))
    assert seen == [(state, 0), (State.DROPPED, 0), (state, 1)]


def test_a_rewritten_question_is_shown_and_drafted_as_it_is_today(home, db, api, clock, bot):
    seed(home, db, question(1))
    today = question(1, body="<p>I want to sort a map by its values in Java.</p>", tags=("java",))
    api.add([today])
    make_stale(db)
    refresh(home, View())
    entry = log.get(db, 1)
    assert (entry.titles, entry.tags, bodies.get(db, 1)) == ([], ["java"], today.body)
    assert bodies.original(db, 1) == (question(1).body, ["python"])
    Jobs(home).draft()
    entry = log.get(db, 1)
    assert entry.state is State.OPEN and "map" in entry.titles[0] and DRAFT not in entry.titles
    assert db["outbox"].count == 1


@pytest.mark.parametrize(("key", "logged"), [("key", 1), ("", 0)])
def test_with_a_key_a_score_that_falls_later_is_seen(make_home, db, api, clock, bot, key, logged):
    jobs, asked = Jobs(make_home(key=key)), question(1, clock.now() - 900, score=1)
    api.add([asked, question(2, clock.now() - 700, score=5)])
    jobs.cycle()
    api.add([replace(asked, score=-1)])
    clock.sleep(4 * HOUR)
    jobs.cycle()
    assert len(states(db)) == logged and State.PENDING not in states(db)


@pytest.mark.parametrize("error", [30 * DAY, -30 * DAY])
def test_the_first_window_is_placed_by_the_apis_clock(home, db, api, clock, error):
    api.add([question(1, clock.now() - 10 * DAY), question(2, clock.now() - 900)])
    wrong = replace(home, clock=FakeClock())
    wrong.clock.sleep(error)
    poll(wrong, db)
    assert [entry.question_id for entry in log.everything(db)] == [2]


@pytest.mark.parametrize("backoff", [None, "soon", -5, [1], 1e300])
def test_an_odd_backoff_is_no_crash_and_no_endless_pause(home, db, api, clock, backoff):
    api.script.append(Reply({"items": [], "has_more": False, "backoff": backoff}))
    poll(home, db)
    clock.sleep(DAY + 2)
    assert poll(home, db).caught_up


def test_synonyms_and_accents_match_and_a_typo_is_named(make_home, db, api, clock, bot):
    home = make_home('[sites.stackoverflow]\ntags = ["js", "validação", "pyhton"]')
    api.synonyms["js"] = "javascript"
    tags = [("javascript", "dom"), ("javascript",), ("validação",), ("python",)]
    api.add(question(n, clock.now() - 900, tags=t) for n, t in enumerate(tags, 1))
    assert poll(home, db).logged == 3
    assert bot("status", "--json").rows[0]["warnings"] == ["no question has the tag pyhton"]
    calls = len(api.calls)
    poll(home, db)
    assert len(api.calls) == calls + 1


@pytest.mark.parametrize(
    ("tags", "script"),
    [
        ('exclude_tags = ["zig"]\ntags = ["python"]', [None, Reply(stale=True)]),
        ('tags = ["py", "zig"]', [Reply(keep=slice(0), has_more=False)]),
    ],
)
def test_one_odd_reply_about_a_tag_loses_no_question(make_home, db, api, clock, tags, script):
    api.synonyms["py"] = "python"
    api.add([question(1, clock.now() - 900), question(2, tags=("zig",))])
    api.script.extend(script)
    assert poll(make_home(f"[sites.stackoverflow]\n{tags}"), db).logged == 1


def test_the_second_look_keeps_to_the_minimum_age(make_home, db, api, clock, bot):
    api.add([question(1, clock.now() - 5 * HOUR)])
    Jobs(make_home("[sites.stackoverflow]\nmin_age_minutes = 600", key="key")).cycle()
    assert not states(db)


@pytest.mark.parametrize("info", [None, [], [{"name": "js", "count": 1}]])
def test_an_old_question_with_a_synonym_does_not_hide_the_main_tag(make_home, db, api, clock, info):
    """Whatever the API's info on a synonym is."""
    api.synonyms["js"] = "javascript"
    api.add([question(1, tags=("js",))])
    api.add(question(n, clock.now() - 900, tags=("javascript", "json")) for n in (2, 3))
    if info is not None:
        api.script.append(Reply({"items": info, "has_more": False}))
    assert poll(make_home('[sites.stackoverflow]\ntags = ["js"]'), db).logged == 2
    assert stored_tag(db, SITE, "js").name == "javascript"


def test_a_name_that_the_tag_methods_never_confirmed_is_soon_checked(make_home, db, api, clock):
    api.synonyms["c-sharp"] = "c#"
    api.add([question(1, clock.now() - 900, tags=("c#",))])
    facts.TAG.put(db, facts.Tag("c-sharp", clock.now() - DAY), f"{SITE} c-sharp")
    assert poll(make_home('[sites.stackoverflow]\ntags = ["c-sharp"]'), db).logged == 1


@pytest.mark.parametrize(("tag", "logged"), [("python", 1), ("py", 0)])
def test_refused_tag_methods_stop_polling_only_for_what_may_be_a_synonym(
    make_home, db, api, clock, tag, logged
):
    api.synonyms["py"] = "python"
    api.add([question(1, clock.now() - 900)])
    home = make_home(f'[sites.stackoverflow]\ntags = ["{tag}"]')
    api.script.append(error(404, "no_method", "no method found with this name"))
    with suppress(ApiError):
        poll(home, db)
    assert db["questions"].count == logged
    poll(home, db)
    assert db["questions"].count == 1
