from dataclasses import replace

import pytest

from bot.pipeline import following, outcomes
from bot.stackexchange.client import ApiError, Client
from bot.stackexchange.standin import error
from storage import bodies, facts, log, verdicts
from storage.facts import Quota
from storage.verdicts import Action, Verdict
from tests.fakes import DRAFT, FakeClock, make_stale, question, seed


def follow(home, db, hours):
    home.clock.sleep(hours * 3600)
    following.follow(home, db, Client(home, db))
    return log.get(db, 1)


@pytest.mark.parametrize(
    ("change", "field", "value", "state"),
    [
        ({"title": DRAFT}, "retitled", "draft", "dropped"),
        ({"title": "Remove duplicates from a list in Python"}, "retitled", "close", "dropped"),
        ({"title": "Keeping the first of equal items"}, "retitled", "other", "dropped"),
        ({"closed": True, "title": "List problem 1 [closed]"}, "retitled", "", "dropped"),
        ({"answer_count": 1}, "answered", True, "open"),
    ],
)
def test_outcomes_are_recorded(home, db, api, change, field, value, state):
    seed(home, db, question(1))
    api.add([replace(question(1), **change)])
    entry = follow(home, db, 2)
    assert (getattr(entry, field), entry.state, entry.title) == (value, state, "List problem 1")


def test_checks_leave_the_last_of_the_quota_for_polling(home, db, api, clock):
    seed(home, db, question(1))
    facts.QUOTA.put(db, Quota(20, 300, clock.now() + 7200), "no key")
    make_stale(db)
    assert follow(home, db, 2).checked_at == 0 and not api.calls


def accept(home, db):
    assert verdicts.give(db, 1, Verdict("ada", Action.ACCEPT, DRAFT), "screen", home.clock.now())


def test_an_edit_to_an_old_card_is_followed_until_it_is_live(home, db, api, clock):
    seed(home, db, question(1))
    api.add([question(1)])
    clock.sleep(40 * 86400)
    accept(home, db)
    follow(home, db, 2)
    api.add([question(1, title=DRAFT)])  # the site's reviewers took their time
    assert follow(home, db, 24).retitled == "draft"


@pytest.mark.parametrize("at_verdict", [False, True])
def test_one_reading_of_a_fast_clock_does_not_end_the_checks(home, db, api, clock, at_verdict):
    seed(home, db, question(1))
    api.add([question(1)])
    fast = replace(home, clock=FakeClock())
    fast.clock.sleep(400 * 86400)
    accept(fast if at_verdict else home, db)
    follow(fast, db, 2)
    follow(home, db, 2)
    api.add([question(1, title=DRAFT)])
    assert follow(home, db, 25).retitled == "draft"


def test_a_question_seen_under_a_fast_clock_is_not_asked_about_in_every_round(home, db, api):
    fast = replace(home, clock=FakeClock())
    fast.clock.sleep(400 * 86400)
    seed(fast, db, question(1))
    api.add([question(1)])
    for _ in range(6):
        follow(home, db, 2)
    assert len(api.calls) == 1


def test_a_site_that_cannot_be_checked_holds_up_no_other(home, db, api, monkeypatch):
    monkeypatch.setattr(following, "PER_ROUND", 2)
    api.add([question(1, title=DRAFT)])
    seed(home, db, question(1))
    home.clock.sleep(-60)
    for number in (1, 2):
        seed(home, db, question(number, site="private wiki.example.org"))
    assert follow(home, db, 2).retitled == "draft"


def test_the_checks_end_after_a_month(home, db, api):
    seed(home, db, question(1))
    api.add([question(1)])
    follow(home, db, 31 * 24)
    follow(home, db, 365 * 24)
    assert len(api.calls) == 1


def test_a_private_site_is_not_named_to_the_api(home, db, api):
    seed(home, db, question(1, site="private wiki.example.org"))
    accept(home, db)
    follow(home, db, 2)
    assert not api.calls


def test_a_rollback_before_the_verdict_is_not_the_reviewers(home, db, api):
    seed(home, db, question(1))
    api.add([question(1, title="Somebody else's attempt")])
    follow(home, db, 2)
    api.add([question(1)])
    follow(home, db, 2)
    accept(home, db)
    assert not follow(home, db, 2).rolled_back and verdicts.not_yet_live(db, "ada")


def test_a_site_that_fails_keeps_no_other_from_being_checked(home, db, api):
    cards = [seed(home, db, question(1, site="gone")), seed(home, db, question(2))]
    api.add([question(2, closed=True)])
    api.script.append(error(400, "bad_parameter", "No site found"))
    with pytest.raises(ApiError, match="No site found"):
        outcomes.check(home, db, Client(home, db), cards)
    assert log.get(db, 2).state == "dropped"


def test_a_check_keeps_the_markdown_in_step_with_the_body(home, db, api):
    seed(home, db, question(1))
    assert bodies.markdown_of(db, 1) is None

    api.add([question(1, markdown="I want to remove\nthe <duplicates>.")])
    assert follow(home, db, 2).titles == [DRAFT]
    assert bodies.markdown_of(db, 1) == "I want to remove\nthe <duplicates>."

    api.add([question(1)])  # one reply that lacks it
    follow(home, db, 24)
    assert bodies.markdown_of(db, 1)

    api.add([question(1, body="<p>Rewritten.</p>")])
    follow(home, db, 72)
    assert bodies.markdown_of(db, 1) is None


def test_markdown_is_logged_and_forgotten_with_its_body(home, db):
    seed(home, db, question(1, markdown="Some *text*"), state="quiet")
    assert bodies.markdown_of(db, 1) == "Some *text*"
    bodies.forget(db, home.clock.now() + 1)
    bodies.store_markdown(db, 1, "Seen again")
    assert bodies.markdown_of(db, 1) is None
