from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from bot.errors import BotError
from bot.pipeline import outcomes
from bot.review.diff import word_diff
from bot.review.freshness import refresh
from bot.review.handover import Edit
from bot.review.session import Elsewhere, ReviewSession
from bot.stackexchange.client import Client
from storage import drafts, log, queue, verdicts
from storage.drafts import Draft
from storage.queue import View
from storage.states import State
from storage.verdicts import Reason
from tests.fakes import DRAFT, WITH_DRAFTS, make_stale, question, seed


def session(home, db, name, **view):
    return ReviewSession(home, db, View(reviewer=name, **view))


def test_two_reviewers_never_hold_the_same_card(home, db):
    for number in range(1, 41):
        seed(home, db, question(number))

    def work(name):
        with home.connect() as own:
            mine, done = session(home, own, name), []
            while card := mine.next_card():
                mine.reject(card.entry.id, Reason.FINE)
                done.append(card.entry.id)
            return done

    with ThreadPoolExecutor(4) as pool:
        assert sorted(sum(pool.map(work, "abcd"), [])) == list(range(1, 41))


@pytest.mark.parametrize("step", [queue.LEASE_SECONDS, -30 * 86400])
def test_a_lease_lapses_also_if_a_fast_clock_made_it(home, db, clock, step):
    seed(home, db, question(1))
    away = session(home, db, "ada")
    assert away.next_card() and session(home, db, "bo").next_card() is None
    clock.sleep(step)
    assert session(home, db, "bo").next_card().entry.question_id == 1
    with pytest.raises(BotError, match="another reviewer has it"):
        away.approve(1, Edit(DRAFT))


def test_skips_and_tags_are_each_reviewers_own(home, db):
    seed(home, db, question(1, tags=("c#",)))
    seed(home, db, question(2, tags=("c",)))
    ada = session(home, db, "ada", tags=["c"])
    assert ada.next_card().entry.question_id == 2
    ada.skip(2)
    assert ada.next_card() is None and ada.elsewhere() == Elsewhere(0, 1, 1, 0)
    assert session(home, db, "bo", tags=["c"]).next_card().entry.question_id == 2


def test_the_second_tier_does_not_point_to_itself(home, db):
    seed(home, db, question(1), state="unsure")
    session(home, db, "bo", state=State.UNSURE).next_card()
    assert session(home, db, "ada", state=State.UNSURE).elsewhere() == Elsewhere(1, 0, 0, 0)


def test_a_session_made_anew_for_each_request_keeps_its_card(home, db):
    def request():
        return ReviewSession(home, db, View(reviewer="ada"), holder="a tab")

    seed(home, db, question(1))
    seed(home, db, question(2))
    assert request().next_card().entry.id == request().next_card().entry.id == 1
    request().approve(1, Edit(DRAFT))
    request().skip(2)
    assert [request().undo(id_) for id_ in (2, 1, 1)] == ["skip", "edit", ""]
    assert session(home, db, "bo").next_card().entry.id == 2


def test_a_verdict_keeps_the_draft_that_it_judged(home, db, clock):
    seed(home, db, question(1))
    newer = Draft("m2", State.OPEN, ["Why does my list hold repeated items?"], ["story"])
    drafts.store(db, 1, newer)
    drafts.publish(db, 1, newer, [], clock.now())
    session(home, db, "ada").reject(1, Reason.MEANING, DRAFT)
    (row,) = verdicts.history(db)
    assert (row["draft"], row["model"], row["fault"]) == (DRAFT, "m1", "vague")


def test_any_logged_question_takes_a_verdict_and_is_listed_until_it_is_live(home, db, api, bot):
    api.add([question(1)])
    seed(home, db, question(1), state="quiet")
    bot("verdict", 1, "edit", "--title", "Keeping one of each item")
    assert [row["question_id"] for row in bot("list", "--accepted", "--json").rows] == [1]
    assert bot("list", "--accepted", "--reviewer", "bo", "--json").rows == []
    api.add([question(1, title="Keeping one of each item")])
    outcomes.check(home, db, Client(home, db), [log.get(db, 1)])
    assert bot("list", "--accepted", "--json").rows == []
    bot("verdict", 1, "undo")
    assert log.get(db, 1).state is State.QUIET


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"question_id": 3}, "deleted"),
        ({"closed": True}, "closed"),
        ({"title": "A fine title by now"}, "retitled"),
        ({"body": "<p>Now it asks about something else.</p>"}, "its asker changed it"),
    ],
)
def test_a_script_is_handed_no_stale_edit(home, db, api, bot, change, cause):
    seed(home, db, question(1))
    seed(home, db, question(2))
    api.add([replace(question(1), **change), question(2)])
    make_stale(db)
    assert cause in bot("verdict", 1, "accept", status=1).stderr
    assert verdicts.standing(db, 1) is None


def test_scripted_verdicts_and_undo(make_home, db, api, bot):
    api.add([question(1)])
    seed(make_home(WITH_DRAFTS), db, question(1))
    assert "shorter than 15" in bot("verdict", 1, "edit", "--title", "Lists", status=1).stderr
    (handed,) = bot("verdict", "https://stackoverflow.com/q/1", "accept", "--json").rows
    assert handed["title"] == DRAFT and "machine-drafted" in handed["summary"]
    assert "it is accepted" in bot("verdict", 1, "reject", "--reason", "fine", status=1).stderr
    assert "bo has no verdict" in bot("verdict", 1, "undo", "--reviewer", "bo", status=1).stderr
    bot("verdict", 1, "undo")
    assert [row["state"] for row in bot("list", "--json").rows] == ["open"]
    assert [(row["reviewer"], bool(row["undone_at"])) for row in verdicts.history(db)] == [
        ("ada", True)
    ]


def test_the_log_shows_the_title_that_was_accepted(home, db, api, bot):
    api.add([question(1)])
    seed(home, db, question(1, tags=("python",)))
    assert len(bot("list", "--tags", "[python]", "--json").rows) == 1
    bot("verdict", 1, "edit", "--title", "A title of my own making")
    assert bot("list", "--all", "--json").rows[0]["accepted"] == "A title of my own making"
    assert "/posts/1/edit" in bot("list", "--all").stdout


def test_fixed_cards_are_dropped_and_polling_goes_on(home, db, api, bot):
    for number in (1, 2, 3, 4):
        seed(home, db, question(number))
    api.add([question(1), question(2, closed=True), question(3, title="Now a fine title")])
    make_stale(db)
    assert refresh(home, View()) == (3, "")
    assert refresh(home, View()) == (0, "") and len(api.calls) == 1
    assert [entry.note for entry in log.everything(db)] == ["", "closed", "retitled", ""]
    assert (
        queue.waiting(db, View(), home.clock.now()) == 1 and "may be deleted" in bot("list").stdout
    )
    bot("poll")


def test_the_word_diff_marks_what_leaves_and_what_joins():
    runs = word_diff("sort list problem in java", "Sort a list in Java")
    assert [[run.text for run in side if run.changed] for side in runs] == [
        ["problem", "java"],
        ["a", "Java"],
    ]
