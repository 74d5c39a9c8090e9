from datetime import UTC, datetime

import pytest

from bot.reports.digest import enqueue_when_due
from storage import polls
from tests.fakes import question, seed


def test_an_empty_day_still_has_a_digest_that_shows_a_dead_poller(home, bot):
    text = bot("digest").stdout
    assert "0 waiting, POLLER NOT WORKING" in text and "0 seen" in text


def test_the_digest_counts_what_happened(home, db, bot, clock):
    for ago in (20_000, 60):
        polls.record(db, "stackoverflow", clock.now() - ago)
    for number in range(1, 10):
        seed(home, db, question(number), confidence=number / 10)
    bot("verdict", 1, "accept"), bot("verdict", 9, "reject", "--reason", "meaning")
    (found,) = bot("digest", "--json").rows
    assert [item["question_id"] for item in found["best"]] == [8, 7, 6, 5, 4]
    assert [(miss["question_id"], miss["why"]) for miss in found["misses"]] == [
        (9, "changes the meaning")
    ]
    text = bot("digest", "--format", "markdown").stdout
    assert "9 seen, 9 reported, 2 reviewed, 1 accepted" in text and "the longest 6 h" in text
    assert "Fault vague: 1 of 2 (50%)" in text and "Model m1: 1 of 2" in text


@pytest.mark.parametrize(("start", "time"), [((2027, 3, 13), "02:30"), ((2027, 11, 6), "01:30")])
def test_one_digest_a_day_across_clock_changes(make_home, db, clock, start, time):
    home = make_home(f'[digest]\ntime = "{time}"\nzone = "America/New_York"')
    clock.time = datetime(*start, 5, tzinfo=UTC).timestamp()
    for step in range(3 * 48 - 4):
        enqueue_when_due(home, db)
        clock.sleep(1800 if step != 60 else -7200)  # the machine's clock is also set back once
    days = [row["key"][-2:] for row in db["outbox"].rows]
    assert days == [f"{start[2] + n:02}" for n in range(3)]


def test_send_delivers_once_unless_asked_again(home, bot):
    bot("digest", "--send")
    assert "already" in bot("digest", "--send").stderr
    assert len(list((home.folder / "reports").glob("digest-*.md"))) == 1
    bot("digest", "--send", "--again")
    assert len(list((home.folder / "reports").glob("digest-*.html"))) == 2


def test_todays_verdicts_on_older_cards_count(home, db, bot, clock):
    clock.sleep(-30 * 3600)
    seed(home, db, question(1))
    bot("verdict", 1, "reject", "--reason", "fine")
    text = bot("digest").stdout
    assert "24 h: 0 seen, 0 reported, 1 reviewed" in text and "1 wrongly selected, 0 poorly" in text
