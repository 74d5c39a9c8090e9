"""`bot status` fails when polls have stopped or reports are stuck, and at no other time."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from bot.channels.delivery import DeliveryWorker
from bot.pipeline.jobs import Jobs
from bot.reports import health
from bot.stackexchange.quota import Allowance
from bot.stackexchange.standin import Reply, error
from storage import polls
from tests.fakes import BOT, ROOT, FakeClock, question, seed, wait_until

HOUR, DAY = 3600, 86400
FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)


def problems(home, db):
    return "; ".join(health.status(home, db).problems)


def test_no_digest_goes_out_before_the_first_poll_has_ended(make_home, db, bot):
    jobs = Jobs(make_home('[digest]\ntime = "00:00"'))
    polls.record(db, "stackoverflow", jobs.home.clock.now() - 2 * DAY)
    jobs.digest()
    assert db["outbox"].count == 0 and "no recent poll" in bot("status", status=1).stderr
    jobs.poll()
    jobs.digest()
    assert '"healthy":true' in db["outbox"].get(1)["payload"]


def test_one_poll_under_a_fast_clock_leaves_no_trace(home, db, api, clock, bot):
    Jobs(home).poll()
    fast = replace(home, clock=FakeClock())
    fast.clock.sleep(30 * DAY)
    api.script.append(Reply(backoff=10))
    Jobs(fast).poll()
    assert "check the clock" in problems(home, db)
    clock.sleep(20)
    Jobs(home).poll()
    assert problems(home, db) == ""
    clock.sleep(30 * DAY)
    assert "no recent poll" in problems(home, db)


@pytest.mark.skipif(not FAKETIME, reason="needs libfaketime")
def test_the_daemon_polls_on_when_the_clock_is_set_back(home, db, api, tmp_path):
    (offset := tmp_path / "offset").write_text("+0")
    environment = os.environ | {
        "LD_PRELOAD": str(FAKETIME),
        "FAKETIME_TIMESTAMP_FILE": str(offset),
        "FAKETIME_NO_CACHE": "1",
        "DONT_FAKE_MONOTONIC": "1",
    }
    daemon = subprocess.Popen([*BOT, "run"], cwd=ROOT, env=environment, stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: db["polls"].count and "followed up:" in str(list(db["facts"].rows)))
        first = polls.last_good(db, "stackoverflow")
        (tmp_path / "next").write_text("-3600")
        shutil.move(tmp_path / "next", offset)
        wait_until(lambda: polls.last_good(db, "stackoverflow") < first - HOUR / 2)
    finally:
        daemon.terminate()
    assert daemon.wait() == 0


@pytest.mark.parametrize("daemon_key", ["", "key"])
def test_the_answer_is_the_same_with_and_without_the_key(make_home, db, clock, bot, daemon_key):
    Jobs(make_home(key=daemon_key)).poll()
    clock.sleep(2000)  # past three polls with a key, but not without
    with_key, without = (health.status(make_home(key=key), db) for key in ("key", ""))
    assert with_key == without and with_key.healthy == (not daemon_key)


@pytest.mark.parametrize(("reply", "cause"), [(404, "switched off"), (500, "stuck for")])
def test_reports_that_cannot_get_out_fail_it(make_home, db, receiver, clock, reply, cause):
    home = make_home(f'[channels.webhook]\nurl = "{receiver.url}"\n[channels.files]\nreports=false')
    seed(home, db, question(1))
    receiver.script.append(reply)
    DeliveryWorker(home, "webhook").deliver()
    clock.sleep(HOUR)
    polls.record(db, "stackoverflow", clock.now())
    assert cause in problems(home, db)
    assert problems(make_home("[channels.files]\nreports=false"), db) == ""  # the channel is gone


def test_a_dead_letter_stops_counting_once_the_channel_works(make_home, db, receiver, clock):
    home = make_home(f'[channels.webhook]\nurl = "{receiver.url}"\n[channels.files]\nreports=false')
    seed(home, db, question(1))
    seed(home, db, question(2))
    receiver.script.append(400)
    DeliveryWorker(home, "webhook").deliver()
    clock.sleep(DAY)
    polls.record(db, "stackoverflow", clock.now())
    found = health.status(home, db)
    assert found.healthy and found.as_json()["dead_letters"] == 1


def test_adding_a_key_lifts_the_keyless_pause(make_home, api, bot, monkeypatch):
    api.script.append(error(502, "throttle_violation", "more requests available in 50000 seconds"))
    bot("poll", status=1)
    assert "pause" in bot("poll", status=1).stderr
    monkeypatch.setenv("BOT_API_KEY", "key")
    bot("poll")
    assert bot("status", "--json").rows[0]["paused_until"] == 0


def test_the_polling_rate_follows_the_quota_that_the_api_states(make_home, db, clock):
    clock.time -= clock.time % DAY - DAY / 2  # noon
    allowance = Allowance(make_home(key="a key that the API ignores"), db)
    assert allowance.poll_interval() == 120
    allowance.record(290, 300)
    assert allowance.poll_interval() == 720
    allowance.record(24, 300)  # other programs at this address have spent the rest
    assert allowance.poll_interval() == 1800


def test_after_the_machine_has_slept_the_digest_waits_for_a_poll(make_home, db, clock, bot):
    jobs = Jobs(make_home('[digest]\ntime = "00:00"'))
    polls.record(db, "stackoverflow", jobs.home.clock.now() - 2 * DAY)
    jobs.poll()
    clock.sleep(DAY)
    jobs.digest()
    assert db["outbox"].count == 0
    jobs.poll()
    jobs.digest()
    assert '"healthy":true' in db["outbox"].get(1)["payload"]
