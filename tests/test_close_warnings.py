"""Questions that should be closed: last in the queue, in no channel, and never hidden."""

import csv
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from bot.channels.delivery import DeliveryWorker
from bot.channels.routing import enqueue_report
from bot.entries import as_row
from bot.evaluation.references import with_references
from bot.pipeline.drafting import draft_now
from bot.reports.wording import CLOSE_REASONS
from model.drafting import suggestion
from model.drafting.drafter import Drafter
from storage import bodies, drafts, figures, log, verdicts
from storage.states import Origin
from storage.verdicts import REASONS
from tests.browser import CHROMIUM, SMALL_PHONE, chromium
from tests.fakes import WITH_DRAFTS, question, samples, seed, wait_until
from tests.signing_in import sign_in
from tests.terminal import Terminal
from tests.web import shows


def warn(db, id_, reason="opinion"):
    (draft,) = drafts.of_question(db, id_).values()
    warned = replace(draft, close_chance=0.93, close_reason=reason, surely_close=True)
    drafts.store(db, id_, warned)
    drafts.publish(db, id_, warned, [], 0)


def listed(bot):
    return [row["question_id"] for row in bot("list", "--json").rows]


@pytest.fixture
def home(make_home):
    return make_home(WITH_DRAFTS)


@pytest.fixture
def three(home, db):
    """The first is the surest, and should be closed."""
    for number in (1, 2, 3):
        seed(home, db, question(number), confidence=1 - number / 10)
    warn(db, 1)


def test_a_warned_card_is_last_unless_a_person_asked_for_it(three, db, bot):
    db.execute("UPDATE questions SET priority = 90000 WHERE id = 1")  # a sweep's count of views
    assert listed(bot) == [2, 3, 1]
    assert [entry.id for entry in figures.best_open(db, 0, 5)] == [2, 3]
    log.request(db, 1, "List problem 1", 0)
    assert listed(bot) == [1, 2, 3]


def test_lists_and_exports_have_the_chance_and_the_reason(three, bot):
    expected = {1: (0.93, "opinion"), 2: (None, ""), 3: (None, "")}
    rows = bot("list", "--json").rows
    assert {r["question_id"]: (r["close_chance"], r["close_reason"]) for r in rows} == expected
    first = next(csv.DictReader(bot("export", "log", "--format", "csv").stdout.splitlines()))
    assert (first["close_chance"], first["close_reason"]) == ("0.93", "opinion")


def test_a_report_that_waits_is_withdrawn_once_a_new_draft_warns(three, home, db):
    for name in home.config.channels:
        DeliveryWorker(home, name).deliver()
    states = db.execute("SELECT question, state FROM outbox ORDER BY id").fetchall()
    assert states == [(1, "withdrawn"), (2, "sent"), (3, "sent")]


def test_a_withdrawn_report_goes_out_once_the_warning_is_lifted(three, home, db):
    (worker,) = (DeliveryWorker(home, name) for name in home.config.channels)
    worker.deliver()
    drafts.store(db, 1, lifted := replace(drafts.of_question(db, 1)["m1"], surely_close=False))
    assert drafts.publish(db, 1, lifted, [], 0)
    enqueue_report(db, home.config, log.get(db, 1), home.clock.now())
    worker.deliver()
    assert db.execute("SELECT state FROM outbox WHERE question = 1").fetchall() == [("sent",)]


@pytest.mark.parametrize("revised", [False, True])
def test_a_card_is_reported_once_a_new_draft_lifts_its_warning(three, db, revised):
    lifted = replace(drafts.of_question(db, 1)["m1"], model="m2", surely_close=False)
    if revised:
        bodies.revise(db, 1, "<p>Here is the code, and its error.</p>", ["python"])
    drafts.store(db, 1, lifted)
    assert [drafts.publish(db, 1, lifted, [], 0) for _ in range(2)] == [True, False]


def test_drafting_stores_the_features_and_reports_no_warned_card(home, db, bot, monkeypatch):
    suggest = Drafter.suggest

    def warning_of_odd_ids(self, questions):
        for asked, made in suggest(self, questions):
            yield asked, replace(made, close_chance=0.9, surely_close=asked.question_id % 2 == 1)

    monkeypatch.setattr(Drafter, "suggest", warning_of_odd_ids)
    log.add(db, map(as_row, samples()), Origin.POLL, home.clock.now())
    list(draft_now(home, db))
    cards = log.select(db, "state = 'open'")
    reported = {id_ for (id_,) in db.execute("SELECT question FROM outbox")}
    assert reported == {card.id for card in cards if card.question_id % 2 == 0}
    assert 0 < len(reported) < len(cards)
    assert all(drafts.of_question(db, card.id)[card.model].features for card in cards)
    assert not figures.reports_not_queued(db, next(iter(home.config.channels)), 0)


def test_the_list_gives_the_reason_in_plain_words(three, bot):
    said = bot("list").stdout
    assert said.count("warning:") == 1 and "should be closed: it asks for opinions." in said
    assert tuple(CLOSE_REASONS) == suggestion.CLOSE_REASONS


def test_close_and_duplicate_count_against_no_title_and_no_draft(three, db, bot):
    for number, reason in enumerate(("close", "duplicate", "meaning"), 1):
        bot("verdict", number, "reject", "--reason", reason)
    (digest,) = bot("digest", "--json").rows
    assert digest["rejected"] == {"selector": 2, "generator": 1, "close": 1, "duplicate": 1}
    assert digest["acceptance"]["fault"]["7"] == {"vague": [0, 1]}
    assert [miss["question_id"] for miss in digest["misses"]] == [3]
    assert "2 wrongly selected (1 to close, 1 duplicate), 1 poorly" in bot("digest").stdout
    assert [(asked.label, asked.references) for asked in with_references(db)] == [("", ())] * 3


def test_a_script_that_accepts_a_warned_card_is_warned(three, bot):
    assert "should be closed" in bot("verdict", 1, "accept").stderr
    assert "should be closed" not in bot("verdict", 2, "accept").stderr


def reasons_given(db):
    return {row["question_id"]: row["reason"] for row in verdicts.history(db)}


def test_the_terminal_warns_and_one_key_rejects_only_a_warned_card(three, db):
    terminal = Terminal("review")
    terminal.press("", "q quit")
    assert "should be closed" not in terminal.text
    terminal.press("xr", "d duplicate")
    assert all(text in terminal.text for text in REASONS.values())
    terminal.press("d", "problem 3")
    terminal.press("rc", "it asks for opinions")
    assert "x should be closed" in terminal.text and "stackoverflow.com/q/1" in terminal.text
    terminal.press("x", "0 waiting")
    terminal.quit()
    assert reasons_given(db) == {2: "duplicate", 3: "close", 1: "close"}


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
def test_a_small_phone_shows_the_warning_and_every_reason(three, home, db, serve):
    url = f"{serve(home)}/review"
    with chromium() as browser:
        context = browser.new_context(**SMALL_PHONE)
        sign_in(context, url)
        page = context.new_page()
        page.goto(url)
        shows(page, 2)
        page.keyboard.press("x")
        page.get_by_role("button", name="Reject").tap()
        for text in REASONS.values():
            expect(page.get_by_role("button", name=text)).to_be_in_viewport(ratio=1)
        page.get_by_role("button", name="Duplicate").tap()
        shows(page, 3)
        page.keyboard.press("r")
        assert not page.inner_text("#notice")  # the last one would cover two reasons
        page.keyboard.press("c")
        shows(page, 1)
        warning = page.locator("#notices .caution")
        expect(warning).to_contain_text("it asks for opinions")
        expect(warning.get_by_role("link")).to_have_attribute(
            "href", "https://stackoverflow.com/q/1"
        )
        page.keyboard.press("x")
        wait_until(lambda: verdicts.standing(db, 1))
    assert reasons_given(db) == {2: "duplicate", 3: "close", 1: "close"}
