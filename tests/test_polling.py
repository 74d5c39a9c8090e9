"""The client and poller against the stand-in, including faults that other bots have met."""

import subprocess
from dataclasses import replace
from unittest.mock import patch

import pytest

from bot.pipeline.jobs import Jobs
from bot.pipeline.polling import poll_site
from bot.stackexchange.client import ApiError, Client
from bot.stackexchange.quota import Allowance
from bot.stackexchange.standin import Reply, as_item, error
from storage import facts, log
from tests.fakes import BOT, ROOT, FakeClock, question


def poll(home, db, site="stackoverflow", since=None):
    return poll_site(home, db, Client(home, db), site, since)


def logged(db):
    return [entry.question_id for entry in log.everything(db)]


def recent(clock, count, per_second=1):
    return [question(n, clock.now() - 3000 + n // per_second) for n in range(1, count + 1)]


def test_only_open_low_score_questions_of_age_are_logged_and_only_once(home, db, api, clock):
    old = clock.now() - 700
    api.add(
        [
            question(1, old),
            question(2, old, score=1),
            question(3, old, closed=True),
            question(4, old + 400),
        ]
    )
    for _ in range(3):
        poll(home, db)
    assert logged(db) == [1]
    clock.sleep(400)
    poll(home, db)
    assert logged(db) == [1, 4]


def test_several_sites_and_tag_lists(make_home, db, api, clock):
    home = make_home(
        '[sites.stackoverflow]\ntags=["go","r"]\nexclude_tags=["x"]\n[sites."superuser.com"]\nmax_score=5'
    )
    old = clock.now() - 700
    api.add(
        question(n, old, tags=t) for n, t in enumerate([("go",), ("r",), ("go", "x"), ("c",)], 1)
    )
    api.add([question(1, old, score=5)], "superuser")
    for site in home.config.sites:
        poll(home, db, site)
    found = [(entry.site, entry.question_id) for entry in log.everything(db)]
    assert found == [("stackoverflow", 1), ("stackoverflow", 2), ("superuser", 1)]


def test_a_question_that_the_api_shows_late_is_caught_by_the_overlap(home, db, api, clock):
    poll(home, db)
    api.add([question(1, clock.now() - 630)])
    clock.sleep(120)
    poll(home, db)
    assert logged(db) == [1]


@pytest.mark.parametrize("per_second", [7, 250])
def test_catching_up_under_a_page_cap_stores_each_once(make_home, db, api, clock, per_second):
    home = make_home("[api]\nmax_pages = 2")
    api.add(recent(clock, 250, per_second))
    assert not poll(home, db).caught_up
    poll(home, db)
    poll(home, db)
    assert logged(db) == list(range(1, 251))


def test_more_than_25_pages_are_fetched_without_a_key(home, db, api, clock):
    api.add(recent(clock, 2700, 3))
    assert poll(home, db).logged == 2700


def test_since_looks_further_back_and_never_skips(home, db, api, clock):
    api.add([question(1, clock.now() - 9000), question(2, clock.now())])
    assert poll(home, db).logged == 0
    assert poll(home, db, since=3 * 3600).logged == 1
    clock.sleep(86400)
    assert poll(home, db, since=60).logged == 1


def test_ids_are_checked_at_most_100_at_a_time(home, db, api, clock):
    api.add(recent(clock, 101))
    found = Client(home, db).by_ids("stackoverflow", list(range(1, 103)))
    assert [number for number, live in found.items() if live is None] == [102]
    assert len(found) == 102 and len(api.calls) == 2


def test_rows_left_for_another_page_are_not_taken_for_deleted(home, db, api):
    api.script.append(Reply({"items": [as_item(question(1), "stackoverflow")], "has_more": True}))
    assert list(Client(home, db).by_ids("stackoverflow", [1, 2])) == [1]


def test_backoff_binds_other_processes(home, db, api, clock):
    api.script.append(Reply(backoff=300))
    poll(home, db)
    result = subprocess.run([*BOT, "poll"], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "pause" in result.stderr
    assert len(api.calls) == 1


def test_backoff_is_waited_out_between_pages(home, db, api, clock):
    api.add(recent(clock, 350))
    api.script.extend([None, None, Reply(backoff=10)])
    assert poll(home, db).logged == 350
    assert api.violations == 0 and api.calls[3][0] - api.calls[2][0] >= 12


def test_a_throttle_error_keeps_the_pages_before_it(home, db, api, clock):
    api.add(recent(clock, 150))
    api.script.extend(
        [None, error(502, "throttle_violation", "more requests available in 50511 seconds")]
    )
    started = clock.now()
    for _ in range(2):
        with pytest.raises(ApiError):
            poll(home, db)
    assert (len(logged(db)), len(api.calls), clock.now()) == (100, 2, started)
    clock.sleep(50512)
    poll(home, db)
    assert len(logged(db)) == 150


def test_a_reply_without_quota_leaves_it_unknown(home, db, api):
    facts.FILTER.put(db, facts.Filter("withbody"))
    api.script.append(Reply({"items": [], "has_more": False}))
    assert poll(home, db).caught_up
    assert not facts.QUOTA.get(db, "no key").at and Allowance(home, db).can_spare()


@pytest.mark.parametrize(
    "reply",
    [
        Reply({"message": "x"}, 500),
        Reply({}),
        Reply("<html>", 429),
        Reply("[1]"),
        Reply(cut=True),
        Reply(hang=2),
    ],
)
def test_a_broken_reply_is_an_error_and_loses_nothing(make_home, db, api, clock, reply):
    api.add(recent(clock, 3))
    api.script.append(reply)
    with pytest.raises(ApiError):
        poll(make_home("[api]\ntimeout_seconds = 0.5"), db)
    clock.sleep(86400)
    assert poll(make_home(), db).logged == 3


def test_gzip_without_its_header_is_read(home, db, api, clock):
    api.add(recent(clock, 1))
    api.script.append(Reply(headers={"Content-Encoding": "identity"}))
    assert poll(home, db).logged == 1


def test_entities_are_decoded_once(home, db, api, clock):
    api.add([question(1, clock.now() - 700, title="List<T> and &amp;", author="O'Neil")])
    assert api.sites["stackoverflow"][1]["title"] == "List&lt;T&gt; and &amp;amp;"
    poll(home, db)
    (entry,) = log.everything(db)
    assert (entry.title, entry.author) == ("List<T> and &amp;", "O'Neil")


@pytest.mark.parametrize("config", ["", "[api]\nkey_in_url = true"])
def test_the_key_is_sent_but_never_kept(make_home, bot, api, monkeypatch, config):
    home = make_home(config)
    monkeypatch.setenv("BOT_API_KEY", "K123")
    api.script.append(error(400, "bad_parameter", "key K123 is unknown"))
    output = bot("poll", status=1).output
    monkeypatch.setenv("BOT_API_URL", "http://127.0.0.1:9")
    output += bot("poll", status=1).output + bot("status", status=1).output
    assert api.calls[0][2]["key"] == "K123" and "could not connect" in output
    assert "K123" not in output and b"K123" not in home.database.read_bytes()


def test_a_question_that_breaks_the_model_is_logged_as_failed(home, db, api, clock, bot):
    api.add([question(1, clock.now() - 700, body="x" * 1_000_001), question(2, clock.now() - 700)])
    Jobs(home).poll()
    broken, sound = log.everything(db)
    assert broken.state == "failed" and "limit" in broken.note
    assert sound.titles and sound.model and sound.milliseconds > 0


def test_the_polling_rate_fits_the_quota(make_home, db):
    sites = "[sites.a]\n[sites.b]\n[sites.c]"
    for key, quota in (("", 300), ("key", 10_000)):
        assert 3 * 86400 / Allowance(make_home(sites, key), db).poll_interval() <= quota / 2


def test_a_broken_model_fails_the_poll_and_loses_nothing(home, api, clock, bot, drafter):
    api.add([question(1, clock.now() - 900)])
    with patch.object(drafter.generator.search, "run", side_effect=MemoryError):
        assert "fails on every question" in bot("poll", status=1).stderr
    bot("status", status=1)
    bot("poll")
    assert bot("list", "--all", "--json").rows[0]["titles"]


def test_a_reviewers_spent_keyless_quota_does_not_stop_the_daemon(home, db, api, clock):
    api.script.append(error(502, "throttle_violation", "more requests available in 50000 seconds"))
    with pytest.raises(ApiError):
        Client(home, db).by_ids("stackoverflow", [1])
    assert Client(replace(home, api_key="k"), db).by_ids("stackoverflow", [1]) == {1: None}


def test_a_clock_that_ran_fast_skips_nothing(home, db, api, clock):
    fast = replace(home, clock=FakeClock())
    fast.clock.time = clock.now() + 7200
    poll_site(fast, db, Client(fast, db), "stackoverflow", None)
    api.add([question(1, clock.now() + 60)])
    clock.sleep(1200)
    assert poll_site(home, db, Client(home, db), "stackoverflow", None).logged == 1


def test_the_askers_markdown_comes_through_a_filter_that_is_made_once(home, db, api):
    typed = "Is `a < b`?\n\n    x = '&amp;'  \n"
    api.add([question(1, markdown=typed)])
    for _ in range(2):
        assert Client(home, db).by_ids("stackoverflow", [1])[1].markdown == typed
    assert "\r\n" in api.sites["stackoverflow"][1]["body_markdown"]
    assert api.filters_made == 1


def test_questions_still_come_while_no_filter_can_be_made(home, db, api, clock):
    api.add([question(1, markdown="Typed")])
    with patch.object(api, "_new_filter", return_value={"filter": "!x", "included_fields": []}):
        found = Client(home, db).by_ids("stackoverflow", [1])[1]
    assert (found.body, found.markdown) == (question(1).body, "")
    clock.sleep(3600)
    assert Client(home, db).by_ids("stackoverflow", [1])[1].markdown == "Typed"


def test_a_filter_that_the_api_refuses_is_made_again(home, db, api, clock):
    api.add(recent(clock, 1))
    facts.FILTER.put(db, facts.Filter("!another", clock.now()))
    with pytest.raises(ApiError, match="filter"):
        poll(home, db)
    assert poll(home, db).logged == 1
