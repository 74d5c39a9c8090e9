from datetime import UTC, datetime

import lxml.html
import pytest

from bot.pipeline import sweeping
from bot.reports.digest import phrases
from bot.reports.digest.gathering import Tally, gather
from bot.reports.digest.message import digest_message, digest_page
from bot.reports.digest.schedule import enqueue_when_due, is_too_new
from bot.reports.digest.screen import one_screen
from bot.review.handover import Edit
from bot.review.session import ReviewSession
from model.questions.faults import FAULTS
from storage import outbox, polls
from storage.queue import View
from tests.fakes import DRAFT, WITH_DRAFTS, question, seed


def test_a_new_home_is_told_to_start_and_a_dead_poller_is_named(home, db, bot, clock):
    text = bot("digest").stdout
    assert "start `bot run`" in text and "0 seen" in text and "NOT WORKING" not in text
    polls.record(db, "stackoverflow", clock.now() - 86400)
    assert "0 waiting, POLLER NOT WORKING" in bot("digest").stdout


def test_the_digest_counts_what_happened(home, db, bot, clock):
    for ago in (20_000, 60):
        polls.record(db, "stackoverflow", clock.now() - ago)
    for number in range(1, 10):
        seed(home, db, question(number), confidence=number / 10)
    bot("verdict", 1, "accept")
    bot("verdict", 9, "reject", "--reason", "meaning")
    (found,) = bot("digest", "--json").rows
    assert [item["question_id"] for item in found["best"]] == [8, 7, 6, 5, 4]
    assert [(miss["question_id"], miss["why"]) for miss in found["misses"]] == [
        (9, "changes the meaning")
    ]
    text = bot("digest", "--format", "markdown").stdout
    assert "9 seen, 9 reported, 2 reviewed, 1 accepted" in text and "the longest 6 h" in text
    assert "Too vague: 1 of 2 (50%)" in text and "Earlier model: 1 of 2" in text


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


def test_verdicts_on_older_cards_count_but_never_swell_the_funnel(home, db, bot, clock):
    clock.sleep(-30 * 3600)
    seed(home, db, question(1))
    bot("verdict", 1, "reject", "--reason", "fine")
    text = bot("digest").stdout
    assert "24 h: 0 seen, 0 reported, 0 reviewed" in text and "1 wrongly selected, 0 poorly" in text
    assert "Verdicts in 7 days: 0 unchanged, 0 edited, 0 retyped, 1 rejected" in text


def test_only_drafts_that_were_used_count_as_accepted(make_home, db):
    home = make_home(WITH_DRAFTS)
    titles = [DRAFT, "How to remove duplicates from a nested list?", "Keeping one of each item"]
    for number, title in enumerate(titles, 1):
        seed(home, db, question(number))
        ReviewSession(home, db, View()).approve(number, Edit(title))
    seed(home, db, question(4), state="unsure", titles=())
    ReviewSession(home, db, View()).approve(4, Edit(titles[2]))
    found = gather(home, db)
    assert found.verdicts["7"] == Tally(unchanged=1, edited=1, retyped=1, without_draft=1)
    assert found.acceptance["model"]["7"] == {"m1": (2, 3)}
    assert (found.funnel["1"].reported, found.funnel["1"].reviewed) == (3, 3)


def test_the_trend_goes_by_local_dates(make_home, db, clock):
    home = make_home('[digest]\nzone = "Asia/Tokyo"')
    clock.time = datetime(2027, 3, 1, 14, 30, tzinfo=UTC).timestamp()  # 23:30 there
    seed(home, db, question(1))
    ReviewSession(home, db, View()).approve(1, Edit(DRAFT))
    clock.sleep(3600)
    found = gather(home, db)
    assert (found.day, found.trend[-2:]) == ("2027-03-02", [(1, 1), (0, 0)])
    (shown,) = lxml.html.fromstring(digest_message(found, home.config).html).find_class("days")
    assert shown.text_content().strip() == "1 Mar 1 of 1"


def test_a_full_digest_fits_one_screen(home, db, bot):
    for number in range(1, 13):
        seed(home, db, question(number, title="A rather long title about a list " * 4))
    for number in (1, 2, 3):
        bot("verdict", number, "reject", "--reason", "vague")
    lines = one_screen(gather(home, db), 80).split("\n")
    assert len(lines) <= 23 and max(map(len, lines)) <= 80
    assert lines[-2].startswith("Worst miss") and sum(DRAFT in line for line in lines) == 5


def test_a_day_that_a_fast_clock_claimed_still_gets_its_digest(make_home, db, clock):
    home = make_home('[digest]\ntime = "00:00"')
    for days in (30, -30, 30):
        clock.sleep(days * 86400)
        enqueue_when_due(home, db)
    assert db["outbox"].count == 3


def test_an_old_dead_letter_does_not_fail_a_digest_that_was_sent(home, db, bot):
    seed(home, db, question(1))
    outbox.mark_failed(db, 1, "HTTP 400", 1, dead=True)
    bot("digest", "--send")
    assert list(home.folder.glob("reports/digest-*.md"))


def test_swept_questions_are_not_news(home, db, api, bot):
    api.add(question(n, view_count=5000) for n in range(1, 7))
    sum(sweeping.sweep(home, db, sweeping.Search("stackoverflow"), 9))
    for number in range(1, 7):
        db.execute("UPDATE questions SET state = 'open', report = 1 WHERE id = ?", [number])
    seed(home, db, question(7))
    found = gather(home, db)
    assert (found.funnel["1"].seen, found.funnel["1"].reported) == (1, 1)
    assert (found.best[0].question_id, len(found.best), found.open) == (7, 5, 7)


def test_a_title_is_edited_by_the_same_bound_as_everywhere(make_home, db):
    home = make_home(WITH_DRAFTS)
    seed(home, db, question(1), titles=["Sorting French names alphabetically"])
    ReviewSession(home, db, View()).approve(1, Edit("Sorting French names by ignoring"))
    assert gather(home, db).verdicts["7"] == Tally(retyped=1)  # 3 words of 6 are shared


def test_faults_and_models_have_plain_names(home, db, api, bot):
    api.add([question(1)])
    bot("sweep", "--tag", "python")
    bot("verdict", 1, "reject", "--reason", "vague")
    found = gather(home, db)
    (version,) = found.acceptance["model"]["30"]
    for form in ("text", "markdown", "html"):
        text = bot("digest", "--format", form).stdout
        assert "small model" in text.lower()
        assert version not in text
    assert len({phrases.group_name(found, "fault", key) for key in [*FAULTS, ""]}) == 11


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ("min_confidence = 0.5", ["2 from team in 24 h, by its min_confidence"]),
        ("", ["2 from team in 24 h, by its min_confidence"]),
        ("min_confidence = 0.1\ndaily_cap = 2", ["1 from team in 24 h, by its daily_cap"]),
        ('tags = ["go"]', []),
    ],
)
def test_it_says_what_a_channel_was_not_sent(make_home, db, settings, said):
    home = make_home(f'[channels.team]\nkind = "slack"\nurl = "http://127.0.0.1:9"\n{settings}')
    for number, confidence in enumerate((0.3, 0.4, 0.9), 1):
        seed(home, db, question(number), confidence=confidence, surest=confidence > 0.5)
    found = gather(home, db)
    assert [text for name, text in found.health if name == "Held back"] == said
    assert all(text in " ".join(one_screen(found, 80).split()) for text in said)


def test_a_served_digest_links_its_cards_without_an_address(home, db):
    seed(home, db, question(1))
    assert 'href="./review/stackoverflow/1"' in digest_page(gather(home, db), ".")


@pytest.mark.parametrize(("began", "too_new"), [(7, False), (8.5, True), (14, True)])
def test_the_first_digest_waits_for_something_to_say(make_home, db, clock, began, too_new):
    home = make_home('[digest]\ntime = "09:00"\nzone = "UTC"')
    midnight = datetime(2027, 3, 1, tzinfo=UTC).timestamp()
    polls.record(db, "stackoverflow", midnight + began * 3600)
    clock.time = midnight + 15 * 3600
    assert is_too_new(home, db) == too_new
    clock.sleep(18 * 3600)
    assert not is_too_new(home, db)
