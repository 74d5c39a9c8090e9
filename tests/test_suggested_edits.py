"""Edits that wait for the site's own review: other people's, and the reviewer's."""

from dataclasses import replace

import pytest

from bot.pipeline import following
from bot.reports.digest.gathering import gather
from bot.review import site_review
from bot.review.freshness import refresh_edits
from bot.stackexchange.client import Client
from bot.stackexchange.standin import ODD_REPLIES, Reply, error
from storage import log, queue, suggested_edits, verdicts
from storage.queue import View
from storage.suggested_edits import HOLD_SECONDS, Fate
from storage.verdicts import Action, Verdict
from tests.fakes import question, seed

HOUR, DAY = 3600, 86400
OWN = "Keeping one of each item in a List<T> that isn't sorted"
ADA = View(reviewer="ada")
FAULTY = [
    *ODD_REPLIES,
    *(Reply(without=name) for name in ("post_id", "title", "approval_date", "rejection_date")),
    Reply({"items": [None, {"post_id": 1}], "has_more": False}),
    Reply("<html><title>Too Many Requests</title></html>", 429),
    error(500, "internal_error", "oops"),
]


def cards(home, db, api, count, age=900):
    for number in range(1, count + 1):
        api.add([asked := question(number, home.clock.now() - age, view_count=5)])
        seed(home, db, asked, confidence=1 - number / 1000)


def served(home, db):
    return [entry.question_id for entry in queue.best(db, ADA, home.clock.now(), 1000)]


def visit(home, minutes=11):
    home.clock.sleep(60 * minutes)
    return refresh_edits(home, ADA)


def daemon(home, db, hours=2):
    home.clock.sleep(hours * HOUR)
    following.follow(home, db, Client(home, db))


def accept(home, db, *numbers):
    for number in numbers:
        assert verdicts.give(db, number, Verdict("ada", Action.EDIT, OWN), "s", home.clock.now())


def warned(home, db, number):
    return dict(site_review.warnings(home, db, log.get(db, number), "ada"))


@pytest.mark.parametrize("by_daemon", [False, True])
@pytest.mark.parametrize(
    ("title", "approved", "after"),
    [("Another title for it", False, [1, 2]), ("", True, [1, 2]), ("Another title", True, [2])],
)
def test_a_card_is_held_back_until_the_edit_is_settled(
    home, db, api, bot, title, approved, after, by_daemon
):
    cards(home, db, api, 2)
    edit = api.suggest_edit(1, title)
    assert visit(home) == "" and served(home, db) == [2]
    assert [row["question_id"] for row in bot("list", "--json").rows] == [2]
    for _ in range(5):
        daemon(home, db)
    assert served(home, db) == [entry.question_id for entry in gather(home, db).best] == [2]
    api.settle(edit, approved)
    daemon(home, db) if by_daemon else visit(home)
    assert served(home, db) == after and not suggested_edits.untold(db, "ada")


def test_an_edit_that_the_site_no_longer_lists_holds_its_card_for_hours_only(home, db, api):
    cards(home, db, api, 1)
    api.suggest_edit(1)
    visit(home)
    api.suggested.clear()
    visit(home)
    assert served(home, db) == []
    home.clock.sleep(HOLD_SECONDS)
    assert served(home, db) == [1]


@pytest.mark.parametrize("position", range(4))
def test_no_faulty_reply_loses_a_card_or_misleads_a_reviewer(make_home, db, api, position):
    home, count = make_home(key="key"), 2 * len(FAULTY)
    cards(home, db, api, count)
    for number, reply in zip(range(1, count, 2), FAULTY, strict=True):
        accept(home, db, number)
        own, others = api.suggest_edit(number, OWN), api.suggest_edit(number + 1, "Another title")
        for step in range(4):
            if step == 2:
                api.settle(own, approved=True)
                api.settle(others, approved=False)
            if step == position:
                api.script.append(reply)
            visit(home)
        visit(home)
        assert number + 1 in served(home, db), reply
        (told,) = suggested_edits.untold(db, "ada")
        assert (told.question, told.status) == (number, "approved"), reply
        suggested_edits.mark_told(db, told)


@pytest.mark.parametrize(("approved", "fate"), [(True, Fate.LIVE), (False, Fate.REJECTED)])
def test_an_own_edit_is_followed_to_its_end_and_told_once(home, db, api, approved, fate):
    cards(home, db, api, 2)
    accept(home, db, 1, 2)
    edit = api.suggest_edit(1, OWN.replace("Keeping", "Keep"))
    daemon(home, db)
    assert suggested_edits.fate_of(db, 1) is Fate.PENDING and not suggested_edits.untold(db, "ada")
    funnel = gather(home, db).funnel["7"]
    assert (funnel.accepted, funnel.live, funnel.pending, funnel.rejected_on_site) == (2, 0, 1, 0)

    api.settle(edit, approved)
    daemon(home, db)
    assert suggested_edits.fate_of(db, 1) is fate and not suggested_edits.untold(db, "bo")
    funnel = gather(home, db).funnel["7"]
    assert (funnel.live, funnel.pending, funnel.rejected_on_site) == (approved, 0, not approved)
    word = "approved" if approved else "rejected"
    assert site_review.take_news(db, "ada") == f"The site {word} your edit “{OWN}”."
    daemon(home, db, 24)
    assert not suggested_edits.untold(db, "ada")


@pytest.mark.parametrize(
    ("title", "hours_before"), [("Some other title", 0), ("", 0), (f"{OWN} yet", 5), (OWN, 5)]
)
def test_another_persons_edit_is_not_taken_for_the_reviewers(home, db, api, title, hours_before):
    cards(home, db, api, 1)
    api.settle(api.suggest_edit(1, title), approved=False)
    home.clock.sleep(hours_before * HOUR)
    accept(home, db, 1)
    daemon(home, db)
    assert suggested_edits.fate_of(db, 1) is Fate.UNSEEN and not suggested_edits.untold(db, "ada")


def test_an_edit_made_before_the_verdict_is_followed_if_it_still_waited(home, db, api):
    cards(home, db, api, 1)
    edit = api.suggest_edit(1, OWN)
    home.clock.sleep(HOUR)
    accept(home, db, 1)
    daemon(home, db)
    api.settle(edit, approved=False)
    daemon(home, db)
    assert "rejected your edit" in site_review.take_news(db, "ada")


def test_a_later_edit_that_only_keeps_the_reviewers_title_is_not_theirs(home, db, api):
    cards(home, db, api, 1)
    accept(home, db, 1)
    api.add([question(1, title=OWN)])
    daemon(home, db)
    home.clock.sleep(HOUR)
    api.settle(api.suggest_edit(1, OWN), approved=False)
    daemon(home, db, 24)
    assert not site_review.take_news(db, "ada") and not site_review.record(db, "ada", 0)


def test_a_touch_up_of_the_old_title_is_not_taken_for_a_light_edit(home, db, api):
    old = "how to keep one of each item in a list please"
    api.add([asked := question(1, title=old)])
    seed(home, db, asked)
    chosen = Verdict("ada", Action.EDIT, "How to keep one of each item in a Python list?")
    verdicts.give(db, 1, chosen, "s", home.clock.now())
    api.settle(api.suggest_edit(1, f"{old.capitalize()}?"), approved=False)
    daemon(home, db)
    assert not site_review.take_news(db, "ada")


def test_own_edits_that_the_site_no_longer_lists_stop_counting_as_pending(home, db, api):
    cards(home, db, api, 5)
    accept(home, db, 1, 2, 3, 4)
    for number in (1, 2, 3, 4):
        api.suggest_edit(number, OWN)
    daemon(home, db)
    listed, api.suggested = api.suggested, []
    daemon(home, db)
    assert "Limit" in warned(home, db, 5)
    daemon(home, db, 6)
    assert not warned(home, db, 5) and suggested_edits.fate_of(db, 1) is Fate.UNSEEN
    api.suggested = listed
    daemon(home, db)
    assert suggested_edits.fate_of(db, 1) is Fate.PENDING


def test_an_edit_that_is_live_is_asked_about_once(home, db, api):
    cards(home, db, api, 1)
    accept(home, db, 1)
    api.add([question(1, title=OWN)])
    for hours in (2, 24, 72, 96):
        daemon(home, db, hours)
    assert sum("suggested-edits" in path for _, path, _ in api.calls) == 1


def test_a_second_try_after_a_rejection_is_followed_too(home, db, api):
    cards(home, db, api, 1)
    accept(home, db, 1)
    api.settle(api.suggest_edit(1, OWN), approved=False)
    daemon(home, db)
    api.suggest_edit(1, OWN)
    daemon(home, db, 24)
    assert suggested_edits.fate_of(db, 1) is Fate.PENDING


def test_a_pending_edit_is_found_behind_a_page_of_settled_ones(home, db, api):
    cards(home, db, api, 2)
    api.suggest_edit(1)
    for _ in range(120):
        api.settle(api.suggest_edit(2), approved=False)
    visit(home)
    assert served(home, db) == [2]


def test_the_site_is_asked_once_in_ten_minutes(home, db, api):
    cards(home, db, api, 120)
    api.suggest_edit(3)
    home.clock.sleep(HOUR)
    for _ in range(20):
        visit(home, minutes=1)
    assert sum("suggested-edits" in path for _, path, _ in api.calls) == 2


def test_a_reviewer_is_warned_one_edit_before_the_limit(home, make_home, db, api):
    cards(home, db, api, 5)
    accept(home, db, 1, 2, 3)
    assert not warned(home, db, 5)
    accept(home, db, 4)
    assert warned(home, db, 5)["Limit"].startswith("Your edits that may be in review: 4")
    edits = [api.suggest_edit(number, OWN) for number in (1, 2, 3, 4)]
    visit(home, minutes=90)
    assert "wait for review: 4. The site takes 5" in warned(home, db, 5)["Limit"]
    for limit in (0, 20):
        assert not warned(make_home(f"[sites.stackoverflow]\nmax_pending_edits = {limit}"), db, 5)
    api.settle(edits[0], approved=True)
    visit(home)
    assert not warned(home, db, 5)


def test_a_reviewer_whose_edits_need_no_review_hears_of_no_limit(home, db, api):
    cards(home, db, api, 7)
    accept(home, db, 1)
    api.add([question(1, title=OWN)])
    visit(home)
    accept(home, db, 2, 3, 4, 5, 6)
    assert not warned(home, db, 7)


def test_many_old_posts_in_a_row_bring_a_warning_on_the_next_old_one(make_home, db, api):
    home = make_home("[sites.stackoverflow]\nmax_pending_edits = 0")
    cards(home, db, api, 6, age=400 * DAY)
    seed(home, db, replace(question(7), creation_date=int(home.clock.now())))
    accept(home, db, 1, 2, 3, 4)
    assert not warned(home, db, 6)
    accept(home, db, 5)
    assert "5 old posts" in warned(home, db, 6)["Bumps"] and not warned(home, db, 7)
    home.clock.sleep(HOUR)
    assert not warned(home, db, 6)


def test_edits_dated_by_a_fast_clock_bring_no_lasting_warning(home, db, api):
    cards(home, db, api, 6, age=400 * DAY)
    home.clock.sleep(400 * DAY)
    accept(home, db, 1, 2, 3, 4, 5)
    assert warned(home, db, 6).keys() == {"Limit", "Bumps"}
    home.clock.sleep(-400 * DAY)
    assert not warned(home, db, 6)


def test_a_private_card_in_the_queue_does_not_make_the_site_be_asked_more_often(home, db, api):
    cards(home, db, api, 2)
    seed(home, db, question(3, site="private wiki.example.org"))
    home.clock.sleep(HOUR)
    for _ in range(5):
        visit(home, minutes=1)
    assert sum("suggested-edits" in path for _, path, _ in api.calls) == 1
