"""The search for likely duplicates, against the stand-in and with the real small model."""

import threading
from contextlib import closing, suppress
from dataclasses import replace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from bot.entries import as_row
from bot.pipeline import duplicates as searching
from bot.pipeline.duplicates import AHEAD, ScreenSearch, search_ahead
from bot.pipeline.jobs import Jobs
from bot.pipeline.sweeping import add_links
from bot.review import wording
from bot.review.card import card_of
from bot.review.freshness import refresh, refresh_one
from bot.stackexchange.client import ApiError
from bot.stackexchange.quota import Allowance, Purpose
from bot.stackexchange.standin import ODD_REPLIES, Reply, error
from model.errors import ModelError
from storage import duplicates, facts, log, queue, verdicts
from storage.duplicates import FIRST_RETRY, REST, Duplicate
from storage.facts import Poller
from storage.log import Related
from storage.queue import View
from storage.states import Origin
from storage.verdicts import Action, Verdict
from tests.browser import CHROMIUM, SMALL_PHONE, chromium
from tests.fakes import DRAFT, question, samples, seed, write_jsonl
from tests.signing_in import sign_in
from tests.terminal import Terminal
from tests.web import Tab

SAME = question(
    901,
    title="Removing duplicates from a Python list",
    body="<p>How do I remove the duplicates from a list?</p><pre>items = [2, 2]</pre>",
    answer_count=4,
)
UNANSWERED = replace(SAME, question_id=902, answer_count=0)
SAME_WORDS = question(
    903,
    title="How to list the Python versions that Homebrew can remove?",
    body="<p>My disk is full, and brew has installed several interpreters.</p>",
    answer_count=2,
)


@pytest.fixture
def home(make_home, api):
    api.add([question(1, answer_count=1, title=DRAFT), SAME, UNANSWERED, SAME_WORDS])
    return make_home(key="k3y")


@pytest.fixture
def search(home, drafter):
    return lambda of=home: search_ahead(of, drafter.embed)


def found(db, entry):
    return [each.question_id for each in duplicates.of_question(db, entry.id)]


def searched(api):
    return [query["title"] for _, path, query in api.calls if "similar" in path]


def many(home, db, count, **changes):
    """Cards in the queue's order, each with a draft of its own."""
    return [
        seed(home, db, question(n, **changes), titles=[f"{DRAFT} {n}"], confidence=0.9 - n / 1000)
        for n in range(10, 10 + count)
    ]


def test_only_answered_close_matches_are_kept_and_the_site_is_asked_once(home, db, api, search):
    entry = seed(home, db, question(1))
    search()
    (_, _, query), *_ = api.calls
    assert (query["title"], query["tagged"], query["sort"]) == (DRAFT, "python", "relevance")
    (kept,) = duplicates.of_question(db, entry.id)
    assert (kept.question_id, kept.title, kept.answer_count) == (901, SAME.title, 4)
    home.clock.sleep(30 * 86400)
    search()
    assert len(api.calls) == 1


def test_our_order_replaces_the_searchs_and_three_are_kept(drafter):
    asked = question(1)
    looser = replace(SAME, question_id=4, title="Python: keep a list's unique items, in order")
    results = [SAME_WORDS, looser, *(replace(SAME, question_id=n) for n in (5, 6, 6, 7))]
    kept = searching.likeliest(drafter.embed, asked, DRAFT, results)
    assert [each.question_id for each in kept] == [5, 6, 7]


@given(st.lists(st.floats(-1, 1), max_size=30))
def test_the_searchs_order_only_ever_lowers_a_similarity_and_by_little(cosines):
    blended = searching.blend(cosines, cosines)
    assert all(0 <= before - after < 0.07 for before, after in zip(cosines, blended, strict=True))


def test_it_works_only_a_few_cards_ahead_beginning_with_those_on_screens(home, db, api, search):
    cards = many(home, db, AHEAD + 3)
    java = seed(home, db, question(2, tags=("java",)), titles=["A Java draft"], confidence=0.1)
    facts.REVIEWER_TAGS.put(db, ["java"], "ada")
    queue.hold(db, cards[-1].id, "screen", "ada", home.clock.now())
    search()
    assert searched(api) == [entry.titles[0] for entry in (cards[-1], java, *cards[:AHEAD])]


def test_without_a_key_nothing_is_asked(home, db, api, search):
    seed(home, db, question(1))
    search(replace(home, api_key=""))
    assert not api.calls


def test_searching_stops_while_outcomes_still_have_quota(home, db, api, search):
    many(home, db, AHEAD)
    api.spent[int(home.clock.now() // 86400)] = 3998
    search()
    assert len(api.calls) == 2
    assert Allowance(home, db).can_spare(Purpose.OUTCOMES)


def test_a_backoff_is_honoured(home, db, api, search):
    cards = many(home, db, 2)
    api.script.append(Reply(backoff=20))
    search()
    search()
    assert [found(db, card) != [] for card in cards] == [True, False]
    home.clock.sleep(23)
    search()
    assert (len(api.calls), api.violations) == (2, 0)


def test_two_cards_with_one_draft_are_searched_a_minute_apart(home, db, api, search):
    seed(home, db, question(1))
    seed(home, db, question(2))
    search()
    assert searched(api) == [DRAFT]
    home.clock.sleep(REST + 1)
    search()
    assert searched(api) == [DRAFT, DRAFT]


def test_processes_that_search_at_once_ask_about_each_card_once(home, db, api, search):
    cards = many(home, db, AHEAD)
    threads = [threading.Thread(target=search) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(searched(api)) == [card.titles[0] for card in cards]


def test_a_site_that_hides_drafts_is_searched_by_the_askers_title(home, db, api, make_home, search):
    seed(home, db, question(1))
    search(make_home("[sites.stackoverflow]\ndrafts = false\n", "k3y"))
    assert searched(api) == ["List problem 1"]


@pytest.mark.parametrize("site", ["private wiki.example.com", "dump notes"])
def test_text_from_outside_the_network_is_not_sent(home, db, api, search, site):
    seed(home, db, question(1, site=site), titles=["Our secret plan"])
    seed(home, db, question(2), confidence=0.5)
    search()
    assert searched(api) == [DRAFT]


def test_imported_text_is_sent_only_once_the_site_has_shown_it_to_be_public(
    home, db, api, bot, search, tmp_path
):
    """A file that names no site is filed under the first, though it may be a company's own."""
    public, *private = (replace(one, site="", link="") for one in samples()[:12])
    rows = [
        {"question_id": one.question_id, "title": one.title, "body": one.body, "tags": one.tags}
        for one in (public, *private)
    ]
    api.add([public, replace(SAME, question_id=private[0].question_id)])
    bot("import", write_jsonl(tmp_path / "questions.jsonl", rows))
    bot("sweep", "--imported")
    cards = queue.best(db, View(), home.clock.now(), 100)
    search()
    assert len(cards) > 3 and not searched(api)
    queue.hold(db, cards[-1].id, "screen", "ada", home.clock.now())
    refresh(home, View())
    search()
    assert searched(api) == log.find(db, public.question_id, ["stackoverflow"])[0].titles[:1]


@pytest.mark.parametrize("other_with_its_id", [False, True])
def test_an_undo_does_not_release_text_that_the_site_has_disowned(
    home, db, api, search, other_with_its_id
):
    log.add(db, [as_row(question(77))], Origin.SWEEP, home.clock.now())
    entry = seed(home, db, question(77))
    api.add([replace(SAME, question_id=77)] * other_with_its_id)
    verdicts.give(db, entry.id, Verdict("ada", Action.EDIT, DRAFT), "screen", home.clock.now())
    for _ in range(2):
        home.clock.sleep(3600)
        refresh_one(home, db, log.get(db, entry.id))
    assert verdicts.undo(db, entry.id, "ada", home.clock.now())
    search()
    assert not searched(api)


def test_an_added_question_is_searched_for_once_it_has_its_draft(home, db, api, search):
    api.add([asked := question(5)])
    (added,) = add_links(home, db, ["https://stackoverflow.com/q/5"])
    search()
    assert added.entry and not searched(api)
    seed(home, db, asked)
    search()
    assert searched(api) == [DRAFT]


FAULTS = [
    *ODD_REPLIES,
    Reply(without="is_answered"),
    Reply(without="title"),
    Reply({"items": [None, 7, {"question_id": "x", "is_answered": True}], "has_more": False}),
    Reply("<html>Too Many Requests</html>", 429),
    error(500, "internal_error", "oops"),
    error(502, "throttle_violation", "slow down"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_reply_shows_nothing_wrong_and_an_unusable_one_is_retried(
    home, db, api, search, fault
):
    entry = seed(home, db, question(1))
    api.sites["stackoverflow"].pop(1)
    api.script.append(fault)
    for _ in range(2):
        with suppress(ApiError):
            search()
    assert len(api.calls) == 1 and found(db, entry) in ([], [901])
    home.clock.sleep(FIRST_RETRY + 1)
    search()
    assert found(db, entry) == [901]


def test_a_result_with_a_broken_character_is_stored(home, db, api, search):
    entry = seed(home, db, question(1))
    api.sites["stackoverflow"][901]["title"] += " \ud83d"
    search()
    assert found(db, entry) == [901]


def test_a_failure_rests_all_searching_and_a_failing_card_is_tried_ever_less(home, db, api, search):
    first, second = many(home, db, 2)
    api.script.extend([error(400, "bad_parameter", "title"), None])
    api.script.extend([error(400, "bad_parameter", "title")] * 50)
    for minute in range(24 * 60 // 5):
        with suppress(ApiError):
            search()
            search()
        assert minute or len(api.calls) == 1
        home.clock.sleep(300)
    assert found(db, second) and searched(api).count(first.titles[0]) == 8


def test_a_search_made_under_a_fast_clock_holds_nothing_up(home, db, api, search):
    entry = seed(home, db, question(1))
    duplicates.begin(db, entry.id, DRAFT, home.clock.now() + 365 * 86400)
    search()
    assert found(db, entry) == [901]


def test_a_screen_alone_finds_the_same_in_a_process_that_ends_with_it(home, db):
    entry = seed(home, db, question(1))
    with closing(ScreenSearch(home)) as screen:
        screen.run()
        process = screen._worker.process
    assert found(db, entry) == [901] and process.poll() is not None


def test_a_screen_whose_model_is_broken_says_so(make_home, home, db, tmp_path):
    seed(home, db, question(1))
    broken = make_home(f"[model]\npath = '{tmp_path}'\n", "k3y")
    with closing(ScreenSearch(broken)) as screen, pytest.raises(ModelError):
        screen.run()


@pytest.mark.parametrize("keyed", [True, False])
def test_a_screen_leaves_the_search_to_a_daemon_that_has_a_key(home, db, api, keyed):
    seed(home, db, question(1))
    facts.POLLER.put(db, Poller(keyed, 300))
    with home.lock(), closing(ScreenSearch(home)) as screen:
        screen.run()
    assert bool(api.calls) != keyed


def test_a_poll_searches_for_the_best_cards_and_survives_a_failed_search(home, db, api, bot):
    entry = seed(home, db, question(1))
    ordinary = api.answer
    api.answer = lambda path, query: Reply("", 500) if "similar" in path else ordinary(path, query)
    Jobs(home).once()
    api.answer = ordinary
    home.clock.sleep(FIRST_RETRY + 1)
    Jobs(home).once()
    assert found(db, entry) == [901]
    assert queue.waiting(db, View(), home.clock.now()) == 1


MARKUP = "<img src=x onerror=alert(1)>\x1b]0;x\x07\u202e"


def store(db, entry, *titles):
    duplicates.begin(db, entry.id, DRAFT, 0)
    kept = [Duplicate(901 + n, title, 1, 0.8) for n, title in enumerate(titles)]
    duplicates.store(db, entry.id, kept, settled=True)


def test_duplicates_come_before_the_logs_related_questions_and_none_is_listed_twice(home, db):
    entry = seed(home, db, question(1))
    store(db, entry, "First", "Second")
    links = [
        "stackoverflow.com/questions/901/first",
        "superuser.com/q/902",
        "stackoverflow.com/q/7",
    ]
    logged = [Related(f"Logged {n}", f"https://{link}", 0.6) for n, link in enumerate(links)]
    db.execute("UPDATE questions SET related = ?", [msgspec.json.encode(logged).decode()])
    card = card_of(db, home.config, log.get(db, entry.id), "ada")
    titles = [other.title for other in wording.related(card)]
    assert titles == ["Second (1 answer)", "Logged 1", "Logged 2"]


def test_the_terminal_alone_shows_what_it_finds_on_the_card_in_hand(home, db, api):
    seed(home, db, question(1))
    terminal = Terminal("review", BOT_API_KEY="k3y")
    terminal.press("", "q quit")
    terminal.press("", "If a duplicate")
    for part in (SAME.title, "https://stackoverflow.com/q/901", "https://stackoverflow.com/q/1"):
        assert part in terminal.text
    assert DRAFT not in terminal.text  # the site bans drafts, so this one is still folded away
    terminal.quit()


def test_a_results_title_stays_text_in_the_terminal(home, db):
    store(db, seed(home, db, question(1)), MARKUP, MARKUP)
    terminal = Terminal("review", size=(80, 40))
    terminal.press("", "stackoverflow.com/q/902")
    assert terminal.text.count("<img src=x") == 2
    assert "\x1b]0;x" not in terminal.raw and "\u202e" not in terminal.raw
    terminal.quit()


def test_a_search_that_hangs_holds_up_no_card(home, db, api, serve):
    many(home, db, 2)
    arrived, may_answer, ordinary = threading.Event(), threading.Event(), api.answer

    def answer(path, query):
        if "similar" in path:
            arrived.set()
            may_answer.wait(60)
        return ordinary(path, query)

    api.answer, tab = answer, Tab(serve(home))
    assert "List problem 10" in tab.do("next")["card"] and arrived.wait(60)
    assert "List problem 11" in tab.do("skip")["card"]
    assert not searched(api)
    may_answer.set()


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
def test_the_browser_shows_what_the_server_finds_as_text(home, db, api, serve):
    seed(home, db, question(1))
    api.add([replace(SAME, title=f"{DRAFT} <b>list</b>")])
    url = serve(home)
    with chromium() as browser:
        context = browser.new_context(**SMALL_PHONE)
        sign_in(context, url)
        page = context.new_page()
        page.goto(f"{url}/review")
        notice = page.locator("#notices p", has_text="<b>list</b> (4 answers)")
        link = "https://stackoverflow.com/q/901"
        expect(notice.locator("a")).to_have_attribute("href", link, timeout=60_000)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
