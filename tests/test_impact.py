"""`bot impact`: what is compared with what, and how it is shown."""

from dataclasses import replace
from random import Random
from statistics import mean

import lxml.html
import pytest
import requests

from bot.entries import as_row
from bot.pipeline import following, outcomes
from bot.reports.digest import gathering
from bot.reports.digest.screen import one_screen
from bot.reports.impact import comparing, phrases
from bot.reports.impact.comparing import MIN_PAIRS, gather
from bot.reports.impact.screen import as_text
from bot.stackexchange.client import Client
from bot.stackexchange.standin import ODD_REPLIES, Reply
from storage import facts, log, verdicts
from storage.database import writing
from storage.states import Origin
from storage.verdicts import Action, Reason, Verdict
from tests.browser import CHROMIUM, SMALL_PHONE, chromium
from tests.fakes import DRAFT, FakeClock, question, seed
from tests.signing_in import client, sign_in
from tests.tools import impact as trials

HOUR, DAY = 3600, 86400
EDITED, ALONE = range(1, 25), range(101, 125)
ACCEPT = Verdict("ada", Action.EDIT, DRAFT)


class Team:
    """A home and its site, in which `EDITED` are accepted and `ALONE` are not."""

    def __init__(self, home, db, api):
        self.home, self.db, self.api, self.items = home, db, api, api.sites["stackoverflow"]

    def report(self, numbers, age=900, origin=Origin.POLL, views=10):
        with writing(self.db):
            for number in numbers:
                asked = question(number, self.home.clock.now() - age, view_count=views)
                self.api.add([asked])
                log.add(self.db, [as_row(asked)], origin, self.home.clock.now())
                seed(self.home, self.db, asked)

    def judge(self, numbers, verdict=ACCEPT, made=True):
        entries = [log.find(self.db, number, ["stackoverflow"])[0] for number in numbers]
        outcomes.check(self.home, self.db, Client(self.home, self.db), entries)
        with writing(self.db):
            for entry in entries:
                assert verdicts.give(self.db, entry.id, verdict, "s", self.home.clock.now())
        self.change(numbers if made and verdict.title else [], title=verdict.title)

    def change(self, numbers, **fields):
        for number in numbers:
            self.items[number] |= fields

    def rounds(self, *hours):
        for later in hours:
            self.home.clock.sleep(later * HOUR)
            following.follow(self.home, self.db, Client(self.home, self.db))

    def round_under_a_wrong_clock(self, days):
        wrong, now = replace(self.home, clock=FakeClock()), self.home.clock.now()
        wrong.clock.time = now + days * DAY
        facts.API_TIME.put(self.db, now)  # as the poll before a round does
        following.follow(wrong, self.db, Client(wrong, self.db))

    def after(self, days, kind="new"):
        spans = gather(self.db, self.home.clock.now()).spans(kind)
        return next(one for one in spans if one.days == days)


@pytest.fixture
def team(home, db, api):
    return Team(home, db, api)


@pytest.fixture
def begun(team):
    team.report([*EDITED, *ALONE])
    team.judge(EDITED)
    return team


def test_changes_are_measured_after_each_span(begun, bot):
    for hours, answers in ((25, 1), (6 * 24, 2), (23 * 24, 4)):
        begun.change(EDITED, answer_count=answers, score=1, view_count=110)
        begun.change(ALONE, view_count=40)
        begun.change(ALONE[:6], closed_date=1)
        begun.rounds(hours)
    (found,) = bot("impact", "--json").rows
    assert [
        (one["days"], one["n"], one["measures"]["answers"]["difference"])
        for one in found["overall"]
    ] == [(1, 24, 1), (7, 24, 2), (30, 24, 4)]
    week = begun.after(7).measures
    assert (week["views"].edited, week["views"].left_alone, week["score"].edited) == (100, 30, 1)
    assert week["closed"].interval[0] < week["closed"].difference == -0.25
    assert week["deleted"].interval[0] < 0 < week["deleted"].interval[1]
    assert found["edits"]["live"] == 24 and "no proof" in found["caveat"]
    assert {one["site"] for one in found["by_site"]} == {"stackoverflow"}
    text = bot("impact", "--days", 30).stdout
    assert "no proof" in " ".join(text.split()) and "differences after 30 days" in text
    assert "ada" not in text + str(found)
    assert "Impact, 7 days: edited +2.00 ±0.09 answers" in bot("digest").stdout


def test_with_too_few_edits_it_says_so(team, bot):
    assert "too few edits" in bot("impact").stdout
    team.report([*EDITED, *ALONE])
    team.judge(EDITED[: MIN_PAIRS - 1])
    team.rounds(25)
    assert (team.after(1).n, team.after(1).measures) == (19, {})
    assert team.after(7).left_out == {"too_recent": 19}
    for command in ("impact", "digest"):
        assert "too few edits to compare: 19 of the 20" in bot(command).stdout


def test_a_late_check_is_not_passed_off_as_on_time(begun):
    begun.rounds(4, 26, 6 * 24 - 5)
    assert (begun.after(1).n, begun.after(1).left_out) == (0, {"not_on_time": 24})
    assert begun.after(7).n == 24


def test_edits_that_no_daemon_followed_are_not_called_too_recent(begun):
    begun.home.clock.sleep(10 * DAY)
    assert [begun.after(days).left_out for days in (7, 30)] == [
        {"not_on_time": 24},
        {"too_recent": 24},
    ]


@pytest.mark.parametrize("days", [400, -400, -0.02])
def test_one_round_under_a_wrong_clock_costs_no_edit_its_partner(team, days):
    team.report(EDITED)
    team.rounds(2)
    team.report(ALONE)
    team.rounds(2, 5)
    team.judge(EDITED)
    team.round_under_a_wrong_clock(days)
    team.rounds(2, 2, 21, 2)
    assert team.after(1).n == 24


def test_a_check_under_a_fast_clock_does_not_pass_for_the_weeks(begun):
    begun.rounds(25)
    begun.round_under_a_wrong_clock(6)
    begun.rounds(2)
    begun.change(EDITED, answer_count=2)
    begun.rounds(6 * 24)
    assert begun.after(7).measures["answers"].difference == 2


def test_what_a_question_gained_before_its_edit_does_not_count(team):
    """Nor that of its partner, which must be read although no review screen asked about it."""
    team.report(EDITED)
    team.rounds(2)
    team.report(ALONE)
    team.rounds(2, 5)
    team.change([*EDITED, *ALONE], answer_count=3, view_count=90)
    team.judge(EDITED)
    team.change([*EDITED, *ALONE], view_count=95)
    team.rounds(2, 2, 21)
    assert team.after(1).left_out == {"too_recent": 24}
    team.change(ALONE, view_count=100)
    team.rounds(2)
    found = team.after(1).measures
    assert (found["answers"].edited, found["answers"].left_alone) == (0, 0)
    assert (found["views"].edited, found["views"].left_alone) == (5, 5)


def test_only_like_questions_are_partners(team):
    team.report(EDITED)
    team.report(ALONE[:5], age=10 * HOUR)
    team.report(ALONE[5:10], origin=Origin.SWEEP)
    team.report(ALONE[10:])
    team.db.execute("UPDATE questions SET warned = 1 WHERE question_id = ?", [ALONE[10]])
    team.judge([ALONE[11]], Verdict("ada", Action.REJECT, reason=Reason.CLOSE))
    team.judge(ALONE[12:14], Verdict("ada", Action.REJECT, reason=Reason.FINE))
    team.judge(EDITED)
    team.rounds(25)
    assert (team.after(1).n, team.after(1).left_out) == (12, {"no_partner": 12})


def test_old_questions_are_paired_by_their_views_and_kept_apart(team):
    old = {"age": 900 * DAY, "origin": Origin.SWEEP}
    team.report([*EDITED, *ALONE[:21]], views=9000, **old)
    team.report(ALONE[21:], views=300, **old)
    team.rounds(2, 50)
    team.judge(EDITED)
    team.rounds(2, 2, 23)
    assert gather(team.db, team.home.clock.now()).kinds == ["old"]
    assert (team.after(1, "old").n, team.after(1, "old").left_out) == (21, {"no_partner": 3})


def test_deleted_questions_stay_in_the_comparison(begun):
    begun.change([*EDITED, *ALONE], answer_count=1)
    for number in (*EDITED[:3], *ALONE[:6]):  # before any check could see the edits
        del begun.items[number]
    begun.rounds(2, 2, 21)
    found = begun.after(1)
    assert found.n == 24 and found.measures["deleted"].edited == 3 / 24
    assert (found.measures["closed"].left_alone, found.measures["answers"].left_alone) == (
        0.25,
        0.75,
    )


def test_edits_that_were_not_made_and_partners_that_were_edited_are_left_out(team):
    team.report([*EDITED, *ALONE])
    team.judge(EDITED[:21])
    team.judge(EDITED[21:], made=False)
    team.rounds(4)
    del team.items[EDITED[-1]]
    team.rounds(21, 2)
    assert team.after(1).left_out == {"not_live": 3}
    team.change(EDITED[:2], closed_date=1)  # as no partner that is edited later can be
    team.judge(ALONE)
    team.rounds(2)
    team.change(EDITED[2:5], closed_date=1)
    team.rounds(2, 6 * 24 - 4)
    assert (team.after(1).n, team.after(7).n) == (21, 2)
    assert team.after(7).left_out["partner_edited"] == 19


@pytest.mark.parametrize(
    "reply", [*ODD_REPLIES, Reply(without="view_count"), Reply(without="answer_count")]
)
def test_a_faulty_reply_gives_no_wrong_figure(begun, reply):
    begun.change([*EDITED, *ALONE], answer_count=2, view_count=30)
    begun.rounds(4)
    begun.api.script.extend([None, reply])
    begun.rounds(20.5, 2)
    found = begun.after(1)
    changes = {name: (one.edited, one.left_alone) for name, one in found.measures.items()}
    zeros = dict.fromkeys(("score", "closed", "deleted"), (0, 0))
    assert found.n == 24 and changes == {"answers": (2, 2), "views": (20, 20)} | zeros


@pytest.mark.parametrize("pairs", [MIN_PAIRS, 100])
@pytest.mark.parametrize("effect", [0, 1])
def test_intervals_cover_about_as_they_claim(pairs, effect):
    random, covered = Random(0), []
    for _ in range(1000):
        edited = [random.lognormvariate(0, 1) + effect for _ in range(pairs)]
        alone = [random.lognormvariate(0, 1) for _ in range(pairs)]
        squares = sum((one - other) ** 2 for one, other in zip(edited, alone, strict=True))
        low, high = comparing._estimate(pairs, sum(edited), sum(alone), squares).interval
        covered.append(low <= effect <= high)
    assert 0.93 < mean(covered) < 0.98


def test_a_simulated_team_finds_its_known_effect(home, db):
    effects = trials.simulate(home, db, Random(0), effect=1)
    for one in gather(db, home.clock.now()).overall:
        low, high = one.measures["views"].interval
        assert 0 < low < mean(effects[one.days, "views"]) < high


def test_text_fits_80_columns_and_the_digest_one_screen(home, db):
    trials.fill(db, 6000)
    db.execute("UPDATE readings SET views = views * 2000, score = score * 30")
    found = gather(db, home.clock.now())
    for days in (1, 7, 30):
        assert max(map(len, as_text(found, days).split("\n"))) <= 80
    digest = gathering.gather(home, db)
    lines = one_screen(digest, 80).split("\n")
    assert len(lines) <= 23 and sum(line.startswith("Impact") for line in lines) == 1
    assert len(phrases.digest_line(replace(digest.impact, kind="old", n=123_456))) <= 80


def test_the_page_needs_a_sign_in_and_prints_what_it_plots(home, db, serve):
    url = serve(home)
    assert requests.get(f"{url}/impact").status_code == 401
    assert "too few edits" in client(url).get(f"{url}/impact").text
    assert client(url).get(f"{url}/impact?days=3").status_code == 400
    trials.fill(db, 2000)
    page = lxml.html.fromstring(client(url).get(f"{url}/impact?days=30&measure=views").text)
    rows = [row.text_content() for row in page.xpath("//li[svg]")]
    site = next(one for one in gather(db, home.clock.now()).by_site if one.days == 30)
    shown = phrases.difference("views", site.measures["views"])
    assert any(site.site in row and shown in row and f"n={site.n}" in row for row in rows)


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_a_phone_reaches_the_page_and_need_not_scroll_sideways(home, db, serve):
    trials.fill(db, 2000)
    url = serve(home)
    with chromium() as browser:
        sign_in(context := browser.new_context(**SMALL_PHONE), url)
        page = context.new_page()
        page.goto(f"{url}/digest")
        page.click("text=What became of edited questions")
        page.click(".choices >> text=Views")
        page.wait_for_selector("text=Views after 7 days, by site")
        for part in ("html", "nav"):
            assert page.eval_on_selector(part, "part => part.scrollWidth") <= 320
