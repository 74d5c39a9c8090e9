"""A reviewer's work is never lost, and no action does the wrong thing when it is repeated."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import BotError
from bot.pipeline.outcomes import record_sighting
from bot.review.handover import Edit
from bot.review.session import ReviewSession, Unavailable
from bot.stackexchange.standin import Reply
from storage import drafts, facts, log, queue, shown_drafts, verdicts, work
from storage.database import connect
from storage.drafts import Draft
from storage.queue import View
from storage.states import State
from storage.verdicts import Reason
from storage.work import Typed, Work
from tests.fakes import DRAFT, WITH_DRAFTS, make_stale, question, seed

OWN = "Keeping one of each item in a list"
NEWER = "Why does my list hold repeated items?"


@pytest.fixture
def screen(make_home, db, api):
    """Opens a screen on a queue of three cards."""
    home = make_home(WITH_DRAFTS)
    for number in (1, 2, 3):
        api.add([question(number)])
        seed(home, db, question(number))
    make_stale(db)
    return lambda name="ada": ReviewSession(home, db, View(reviewer=name))


def writing_title(text):
    return Work([Typed(DRAFT, text, DRAFT)], editing=True, fixes={"7": False}, tags={"a": True})


def redraft(db, model="m2"):
    draft = Draft(model, State.OPEN, [NEWER], ["vague"], 0.9)
    drafts.store(db, 1, draft)
    drafts.publish(db, 1, draft, [], 0)


def test_work_is_its_reviewers_own_and_comes_back_on_undo(screen):
    ada = screen()
    ada.keep(2, writing_title(OWN))
    assert screen("bo").work(2) == Work()
    assert ada.next_card().entry.id == 2  # begun, so it comes before a better card
    ada.approve(2, Edit(OWN, DRAFT))
    assert screen().undo(2) == "edit"
    assert screen().work(2) == replace(writing_title(OWN), editing=False)


def test_a_scripts_title_comes_back_on_undo(screen, bot):
    bot("verdict", 1, "edit", "--title", OWN)
    bot("verdict", 1, "undo")
    assert screen().work(1).texts == [OWN]


def test_only_old_work_on_decided_cards_is_forgotten(screen, monkeypatch):
    monkeypatch.setattr(work, "KEPT_DECIDED", 1)
    ada = screen()
    for id_ in (1, 2, 3):
        ada.keep(id_, replace(writing_title(OWN), editing=False))
    ada.reject(2, Reason.FINE)
    ada.reject(3, Reason.FINE)
    assert [ada.work(id_).texts for id_ in (1, 2, 3)] == [[OWN], [], [OWN]]


def test_screens_that_save_in_any_order_keep_each_ones_last_title(tmp_path, home):
    @given(st.lists(st.sampled_from("abc"), min_size=1))
    def check(savers):
        db.execute("DELETE FROM work")
        last = {}
        for number, saver in enumerate(savers):
            known = [last[saver]] if saver in last else []
            last[saver] = f"{saver} {number}"
            work.put(db, 1, "ada", writing_title(last[saver]), known)
        assert sorted(work.get(db, 1, "ada").texts) == sorted(last.values())

    with connect(tmp_path / "work.db") as db:
        db.execute("PRAGMA synchronous = off")
        seed(home, db, question(1))
        check()


def test_a_reviewer_takes_over_their_own_card_but_nobody_elses(screen, db, bot):
    first, second, bo = screen(), screen(), screen("bo")
    first.take(1)
    bo.take(2)
    with pytest.raises(Unavailable, match="you have it open"):
        second.take(1)
    second.take_over(1)
    first.release()
    bot("verdict", 1, "edit", "--title", "Short", status=1)
    with pytest.raises(Unavailable, match="another reviewer"):
        second.take_over(2)
    assert first.on_own_screens() == [1]
    assert "another reviewer" in bot("verdict", 2, "accept", status=1).stderr
    bot("verdict", 1, "accept")
    queue.release_reviewer(db, "bo")
    assert second.next_card().entry.id == 2


def test_a_repeated_verdict_gives_the_same_answer_and_is_stored_once(screen, db):
    ada = screen()
    assert ada.approve(1, Edit(OWN)) == ada.approve(1, Edit(OWN))
    ada.reject(2, Reason.FINE)
    ada.reject(2, Reason.FINE)
    with pytest.raises(Unavailable, match="accepted already, by you"):
        ada.approve(1, Edit(DRAFT))
    with pytest.raises(Unavailable, match="accepted already, by ada"):
        screen("bo").approve(1, Edit(OWN))
    assert len(list(verdicts.history(db))) == 2


def test_an_undo_touches_only_its_card_and_a_failed_one_changes_nothing(screen, db):
    ada, bo = screen(), screen("bo")
    ada.skip(1)
    ada.approve(2, Edit(OWN))
    ada.take(3)
    bo.take(1)
    before = list(db.conn.iterdump())
    with pytest.raises(Unavailable, match="another reviewer"):
        ada.undo(1)
    assert list(db.conn.iterdump()) == before
    assert bo.undo(2) == ""
    assert [ada.undo(1), ada.undo(1)] == ["skip", ""]
    assert verdicts.standing(db, 2).title == OWN


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"closed": True}, "closed"),
        ({"title": "A fine title by now"}, "retitled"),
        ({"body": "<p>Now it asks about something else.</p>"}, "asker has changed"),
    ],
)
def test_an_accept_asks_the_site(screen, db, api, change, cause):
    api.add([question(1, **change)])
    with pytest.raises(BotError, match=cause):
        screen().approve(1, Edit(OWN))
    assert verdicts.standing(db, 1) is None


def test_a_question_closed_since_its_verdict_is_not_accepted_again(screen, db, clock):
    ada = screen()
    ada.approve(1, Edit(OWN))
    record_sighting(db, log.get(db, 1), question(1, closed=True), clock.now())
    assert ada.undo(1) == "edit"
    assert log.get(db, 1).state is State.DROPPED
    with pytest.raises(Unavailable, match="closed"):
        ada.approve(1, Edit(OWN))


def test_an_accept_goes_on_when_the_site_cannot_be_asked(screen, db, api, clock):
    ada = screen()
    api.script.append(Reply("down", 503))
    assert ada.approve(1, Edit(OWN)) and "503" in ada.trouble
    facts.QUOTA.put(db, facts.Quota(5, 300, clock.now()), facts.quota_name(False))
    assert ada.approve(2, Edit(OWN)) and "quota" in ada.trouble
    assert len(api.calls) == 1


def test_a_script_accepts_the_draft_that_was_reported_or_listed(screen, db, bot):
    shown_drafts.record(db, {1: DRAFT})
    redraft(db)
    bot("list", "--reviewer", "bo")
    assert bot("verdict", 1, "accept", "--json").rows[0]["title"] == DRAFT
    assert verdicts.standing(db, 1).action == "accept"
    bot("verdict", 1, "undo")
    bot("list")
    assert bot("verdict", 1, "accept", "--json").rows[0]["title"] == NEWER


def test_a_script_is_shown_a_draft_that_has_replaced_the_listed_one(screen, db, bot):
    bot("list")
    redraft(db, "m1")
    assert NEWER in bot("verdict", 1, "accept", status=1).stderr
    assert bot("verdict", 1, "accept", "--json").rows[0]["title"] == NEWER
