"""The small model and a tiny writer, together in the daemon's jobs."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest
import requests

from bot.pipeline import drafting, writer_process
from bot.pipeline.jobs import Jobs
from bot.pipeline.suggesting import Suggester
from bot.pipeline.writer_process import MAX_REQUESTS, WriterBusy
from bot.reports import health
from bot.web.models import Models
from model.drafting.workers import Worker
from model.writer import store
from storage import drafts, facts, handoff, log
from storage.handoff import HOLDS, Awaits, Role
from storage.states import State
from tests.fakes import BOT, ROOT, question, seed, wait_until
from tests.tiny_writer import TITLE, install_tiny_writer

GOOD = "How to remove the duplicates from a list in Python?"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return install_tiny_writer(tmp_path_factory.mktemp("models"))


@pytest.fixture
def install(built):
    return lambda: shutil.copytree(built, store.models_folder() / built.name)


@pytest.fixture
def jobs(home, api, clock, bot):
    api.add([question(1, clock.now() - 900, title=GOOD), question(2, clock.now() - 800)])
    with closing(Jobs(home)) as jobs:
        yield jobs


@pytest.fixture
def workers(monkeypatch):
    """The writer's processes, as they are started. A failed one may be tried again at once."""
    started, start = [], Worker.__init__

    def noting(worker):
        start(worker)
        started.append(worker.process)

    monkeypatch.setattr(Worker, "__init__", noting)
    monkeypatch.setattr(writer_process, "FIRST_RETRY", 0)
    return started


def when_asked(monkeypatch, act):
    """Call `act(process, questions)` just before the writer is given each batch."""
    run = Worker.run

    def acting(worker, work, questions):
        act(worker.process, questions)
        return run(worker, work, questions)

    monkeypatch.setattr(Worker, "run", acting)


def flip_a_byte(path):
    sound = path.read_bytes()
    path.write_bytes(bytes([sound[0] ^ 1]) + sound[1:])


def waiting(db):
    return handoff.count(db, Awaits.SMALL, Awaits.WRITER, Awaits.REDRAFT)


def reported(db):
    return [log.get(db, row["question"]).question_id for row in db["outbox"].rows]


def by_writer(titles):
    return any(title.startswith(TITLE[:13]) for title in titles)


def warnings(home, db):
    return "; ".join(health.status(home, db).warnings)


def test_polling_never_waits_for_the_writer_which_reads_the_most_doubted_first(jobs, db, install):
    install()
    jobs.poll()
    assert [entry.question_id for entry in drafts.backlog(db, [Awaits.WRITER], 0, 9)] == [2, 1]
    assert log.count(db, State.PENDING) == 2 and db["outbox"].count == 0
    jobs.write()
    entry = log.get(db, 2)
    assert (entry.state, entry.awaits) == (State.OPEN, Awaits.NOTHING) and by_writer(entry.titles)
    assert len(drafts.of_question(db, 2)) == 2 and log.count(db, State.PENDING) == 0
    assert health.status(jobs.home, db).model == entry.model != jobs.drafting.small.version


def test_a_writer_without_heads_keeps_the_small_models_close_chance(jobs, db, install):
    install()
    jobs.poll()
    jobs.write()
    small, writers = drafts.of_question(db, 2).values()
    assert writers.role is Role.WRITER and writers.close_chance == small.close_chance > 0


def test_an_hour_late_the_small_draft_goes_out_and_is_reported_once(jobs, db, clock, install):
    install()
    jobs.write()
    jobs.poll()
    clock.sleep(HOLDS[Role.WRITER].patience + 1)
    jobs.draft()
    assert "duplicates" in log.get(db, 2).titles[0] and "behind" in warnings(jobs.home, db)
    jobs.deliver()
    jobs.write()
    assert by_writer(log.get(db, 2).titles) and not warnings(jobs.home, db)
    assert [row["state"] for row in db["outbox"].rows if row["question"] == 2] == ["sent"]


def test_a_killed_writer_is_a_recorded_failure_until_it_works(
    jobs, db, install, bot, workers, monkeypatch
):
    monkeypatch.setattr(writer_process, "FIRST_RETRY", 600)
    folder = install()
    jobs.poll()
    when_asked(monkeypatch, lambda process, _: len(workers) == 1 and process.kill())
    jobs.write()
    assert log.get(db, 2).state is State.OPEN and reported(db) == [2]
    shown = bot("status").stdout
    assert (
        "killed, most likely for lack of memory" in shown and "the small model, default-" in shown
    )
    jobs.write()
    assert len(workers) == 1
    os.utime(folder / "model.json", (0, 0))  # as a repair would, which ends the wait
    jobs.write()
    assert by_writer(log.get(db, 2).titles) and "the writer, writer-" in bot("status").stdout
    assert reported(db).count(2) == 1 and not waiting(db)


def test_the_daemon_notices_an_idle_writers_death_and_starts_another(jobs, db, install, workers):
    install()
    jobs.keep_writing()
    workers[0].kill()
    workers[0].wait()
    jobs.draft()
    assert "killed" in warnings(jobs.home, db)
    jobs.keep_writing()
    assert len(workers) == 2 and not warnings(jobs.home, db)


def test_a_writer_that_hangs_is_ended(jobs, db, install, workers, monkeypatch):
    install()
    monkeypatch.setattr(writer_process, "QUESTION_SECONDS", 0.1)
    when_asked(monkeypatch, lambda process, _: process.send_signal(signal.SIGSTOP))
    jobs.once()
    assert "gave no answer" in warnings(jobs.home, db) and workers[0].poll() is not None
    assert list(jobs.home.folder.glob("reports/stackoverflow-2.md"))


def test_a_question_that_kills_it_holds_up_no_other(jobs, db, install, workers, monkeypatch):
    install()
    when_asked(
        monkeypatch, lambda process, asked: 2 in [q.question_id for q in asked] and process.kill()
    )
    jobs.poll()
    for _ in range(handoff.MAX_TRIES + 2):
        jobs.keep_writing()
    assert [len(drafts.of_question(db, id_)) for id_ in (1, 2)] == [2, 1]
    assert not waiting(db) and 2 in reported(db)
    assert "kept dying on 1 of" in warnings(jobs.home, db)


def test_a_repaired_writer_reads_what_it_kept_dying_on(jobs, db, install, workers, monkeypatch):
    folder = install()
    jobs.poll()
    with monkeypatch.context() as patch:
        when_asked(patch, lambda process, asked: asked[0].question_id and process.kill())
        while waiting(db):
            jobs.keep_writing()
    assert "kept dying on 2 of" in warnings(jobs.home, db)
    os.utime(folder / "model.json", (0, 0))
    jobs.write()
    assert all(entry.model.startswith("writer") for entry in log.everything(db))
    assert not warnings(jobs.home, db)


def test_with_a_damaged_tuned_writer_the_small_model_serves(make_home, built, api, clock, bot, db):
    home = make_home('[model]\npath = "tuned"')
    shutil.copytree(built, home.folder / "tuned")
    (home.folder / "tuned" / "model.json").write_text("{")
    api.add([question(2, clock.now() - 800)])
    bot("poll")
    assert reported(db) == [2] and "model.json is damaged" in warnings(home, db)
    with closing(Models(home)) as models, ThreadPoolExecutor(20) as pool:
        assert all(pool.map(lambda n: models.suggest(question(n), False), range(20)))


def test_ctrl_c_in_a_poll_starts_no_writer(jobs, install, workers, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    jobs.poll()
    install()
    monkeypatch.setattr("bot.pipeline.jobs.poll_site", interrupted)
    with pytest.raises(KeyboardInterrupt):
        jobs.once()
    assert not workers


def test_a_card_that_was_decided_before_the_writer_came_is_redrafted(jobs, db, install, bot):
    jobs.poll()
    bot("verdict", 2, "reject", "--reason", "vague")
    install()
    jobs.write()
    bot("verdict", 2, "undo")
    jobs.write()
    assert by_writer(log.get(db, 2).titles)


@pytest.mark.parametrize("harm", [flip_a_byte, Path.unlink, lambda path: path.write_bytes(b"{")])
@pytest.mark.parametrize("name", ["int8.weights", "model.json"])
def test_with_a_damaged_writer_the_small_model_serves(jobs, db, api, install, bot, name, harm):
    harm(install() / name)
    (added,) = bot("add", "--json", "https://stackoverflow.com/q/2").rows
    assert added["titles"] and added["model"].startswith("default")
    assert "damaged; run `bot model get`" in warnings(jobs.home, db)
    suggested = bot("suggest", "--json", input="print(1)")
    assert suggested.rows[0]["model"].startswith("default") and "bot model get" in suggested.stderr
    with closing(Models(jobs.home)) as models:
        assert models.suggest(question(9), fast=False).suggestion.model.startswith("default")


def test_a_busy_database_is_not_the_writers_failure(jobs, db, install, monkeypatch):
    def busy(*_):
        raise sqlite3.OperationalError("database is locked")

    install()
    jobs.poll()
    with monkeypatch.context() as patch, pytest.raises(sqlite3.OperationalError):
        patch.setattr(drafts, "store", busy)
        jobs.write()
    assert not warnings(jobs.home, db) and log.count(db, State.PENDING) == 2
    jobs.write()
    assert by_writer(log.get(db, 2).titles)


def test_a_poll_delivers_new_questions_before_old_cards_and_within_its_time(
    jobs, db, clock, api, install, monkeypatch
):
    clock.time -= 2 * 86400
    for number in range(10, 40):
        seed(jobs.home, db, question(number))
    clock.time += 2 * 86400
    install()
    batches, seconds = [], iter(range(0, 1000, 20))

    def note(_, asked):
        files = {path.stem for path in jobs.home.folder.glob("reports/*.md")}
        batches.append(({q.question_id for q in asked}, files))

    when_asked(monkeypatch, note)
    monkeypatch.setattr(drafting, "time", type("Slow", (), {"monotonic": seconds.__next__}))
    jobs.once(writer_seconds=50)
    (first, sent_before), (second, sent_after) = batches
    assert first == {1, 2} and len(sent_before) == 30 and "stackoverflow-2" in sent_after
    assert handoff.count(db, Awaits.REDRAFT) == 30 - len(second)


def test_what_the_writer_has_no_time_for_goes_out_and_is_redrafted_later(jobs, db, install, bot):
    install()
    bot("poll", "--writer-time", "0s")
    assert reported(db) == [2] and not log.count(db, State.PENDING)
    bot("poll")
    assert by_writer(log.get(db, 2).titles) and reported(db).count(2) == 1


def test_an_idle_poll_does_not_load_the_writer(jobs, install, workers, bot):
    install()
    bot("poll")
    bot("poll")
    assert len(workers) == 1 and workers[0].poll() is not None


def test_a_mended_writer_reports_no_old_question_as_news(jobs, db, clock, install):
    weights = install() / "int8.weights"
    flip_a_byte(weights)
    jobs.once()
    assert log.get(db, 1).state is State.QUIET and reported(db) == [2]
    clock.sleep(30 * 86400)
    flip_a_byte(weights)
    os.utime(weights.with_name("model.json"), (0, 0))
    jobs.write()
    assert not waiting(db) and reported(db) == [2]


def test_a_draft_made_while_a_card_was_decided_shows_after_an_undo(jobs, db, install, bot):
    jobs.poll()
    install()
    jobs.draft()
    bot("verdict", 2, "reject", "--reason", "vague")
    jobs.write()
    assert not by_writer(log.get(db, 2).titles)
    bot("verdict", 2, "undo")
    assert by_writer(log.get(db, 2).titles)


def test_a_draft_made_while_a_card_was_dropped_shows_when_it_reopens(jobs, db, api, clock, install):
    jobs.poll()
    install()
    jobs.draft()
    for closed in (True, False):
        api.add([question(2, clock.now() - 800, closed=closed)])
        clock.sleep(86400)
        jobs.follow_up()
        assert by_writer(log.get(db, 2).titles) is not closed
        jobs.write()


def test_add_drafts_only_its_own_questions(jobs, db, api, install, bot):
    for number in range(10, 20):
        seed(jobs.home, db, question(number))
    install()
    (added,) = bot("add", "--json", "https://stackoverflow.com/q/2").rows
    assert by_writer(added["titles"]) and waiting(db) == 10


def test_a_sweep_is_redone_once_there_is_a_writer(jobs, db, install, bot):
    bot("sweep", "--tag", "python")
    assert log.count(db, State.QUIET) == 1
    install()
    bot("sweep", "--tag", "python")
    assert all(entry.model.startswith("writer") for entry in log.everything(db))
    assert not reported(db)


def test_a_new_question_that_a_sweep_met_first_is_reported_once(jobs, db, bot):
    bot("sweep", "--tag", "python")
    assert not health.polling(jobs.home, db).started
    jobs.poll()
    jobs.poll(since=3600)
    assert reported(db) == [2]


def test_a_home_that_only_sweeps_has_no_dead_poller(home, db, api, clock, bot):
    assert health.polling(home, db).problem
    api.add([question(1, clock.now() - 900)])
    bot("sweep", "--tag", "python")
    assert health.status(home, db).healthy


def test_requests_past_the_writers_queue_are_refused_and_the_small_model_does_not_wait(
    home, install, bot, monkeypatch
):
    install()
    go_on = threading.Event()
    when_asked(monkeypatch, lambda *_: go_on.wait(120))
    with closing(Models(home)) as models, ThreadPoolExecutor(20) as pool:
        asked = [pool.submit(models.suggest, question(n), False) for n in range(20)]
        wait_until(lambda: sum(one.done() for one in asked) == 20 - MAX_REQUESTS)
        assert all(isinstance(one.exception(), WriterBusy) for one in asked if one.done())
        assert models.suggest(question(1), fast=True).suggestion.titles
        queued = [one for one in asked if not one.done()]
        go_on.set()
        assert all(by_writer(one.result().suggestion.titles) for one in queued)


def test_callers_that_look_for_a_poller_do_not_see_each_other(home):
    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(lambda _: home.poller_is_running(), range(200)))
    with home.lock():
        assert home.poller_is_running()


def children_of(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for path in lists for pid in path.read_text().split()]


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs Linux")
def test_one_command_runs_the_daemon_and_the_pages_with_one_writer(home, db, api, clock, install):
    install()
    api.add([question(2, clock.now() - 800)])
    command = [*BOT, "run", "--serve", "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as daemon:
        try:
            url = re.search(r"http://\S+", daemon.stderr.readline())[0]
            wait_until(lambda: list(home.folder.glob("reports/*.md")))
            asked = {"title": "Help", "body": "<p>How do I sort a list of dates?</p>"}
            reply = requests.post(f"{url}/api/suggest", data=json.dumps(asked)).json()
            assert by_writer(reply["titles"]) and by_writer(log.get(db, 1).titles)
            (writer,) = children_of(daemon)
            os.kill(writer, signal.SIGSTOP)  # a stop must not wait for its batch
            with pytest.raises(requests.Timeout):
                requests.post(f"{url}/api/suggest", data=json.dumps(asked), timeout=0.5)
        finally:
            daemon.terminate()
        assert daemon.wait(60) == 0 and not Path(f"/proc/{writer}").exists()
    assert not facts.WRITER.get(db).failure


def test_getting_the_writer_redrafts_what_still_waits(jobs, db, install, bot):
    jobs.poll()
    seed(jobs.home, db, question(3))
    bot("verdict", 3, "reject", "--reason", "fine")
    assert "`bot model get`" in bot("status").stdout
    install()
    jobs.write()
    assert [by_writer(entry.titles) for entry in log.everything(db)] == [False, True, False]
    assert db["outbox"].count == 2


def test_an_old_second_tier_card_rises_without_a_report(jobs, db, clock, install):
    seed(jobs.home, db, question(3), state="unsure")
    clock.sleep(2 * 86400)
    install()
    jobs.write()
    assert log.count(db, State.OPEN) == 1 and db["outbox"].count == 0


def test_removing_the_writer_strands_nothing(jobs, db, install):
    folder = install()
    jobs.poll()
    shutil.rmtree(folder)
    jobs.write()
    jobs.draft()
    assert log.count(db, State.PENDING) == waiting(db) == 0


def test_suggest_uses_the_writer_unless_told_to_be_fast(home, install, bot):
    asked = "items = [1, 1]\nprint(set(items))"
    assert "bot model get" in bot("suggest", "--style", "short", input=asked, status=1).stderr
    install()
    (slow,) = bot("suggest", "--title", "List problem", "--json", input=asked).rows
    (fast,) = bot("suggest", "--fast", "--json", input=asked).rows
    assert slow["title"] == "List problem" and by_writer(slow["titles"])
    assert slow["model"].startswith("writer") and fast["model"].startswith("default")


def test_a_long_run_of_the_writer_resumes_and_leaves_nothing(home, install):
    install()
    asked = [question(n) for n in range(1, 31)]
    suggester = Suggester(home)
    stopped = list(islice(suggester.suggest(asked), 12))
    writing, drafted = suggester.drafter.suggest, []
    suggester.drafter.suggest = lambda questions, *options: writing(
        (drafted.append(one) or one for one in questions), *options
    )
    resumed = list(suggester.suggest(asked))
    assert [answer.question for answer in resumed] == asked and drafted == asked[12:]
    assert resumed[:12] == stopped and not list(home.folder.glob("cache/*/*"))


def test_channels_other_than_files_default_to_the_surest_half(make_home, db):
    hook = 'kind = "webhook"\nurl = "http://127.0.0.1:9"'
    home = make_home(f"[channels.usual]\n{hook}\n[channels.all]\n{hook}\nmin_confidence = 0")
    seed(home, db, question(1), surest=False)
    assert [row["channel"] for row in db["outbox"].rows] == ["files", "all"]


@pytest.mark.parametrize(("threshold", "reported"), [(0.3, 1), (0.999, 0)])
def test_each_site_can_set_its_threshold(make_home, db, api, clock, bot, threshold, reported):
    api.add([question(1, clock.now() - 900)])
    Jobs(make_home(f"[sites.stackoverflow]\nthreshold = {threshold}")).poll()
    assert log.count(db, State.OPEN) == reported


@pytest.mark.parametrize(
    ("setting", "state"), [("", State.UNSURE), ("threshold = 0.3", State.OPEN)]
)
def test_a_meta_sites_drafts_stay_in_the_second_tier(
    make_home, db, api, clock, bot, setting, state
):
    api.add([question(1, clock.now() - 900)], "datascience.meta")
    Jobs(make_home(f'[sites."datascience.meta"]\n{setting}')).poll()
    assert log.get(db, 1).state is state


def test_without_a_daemon_removing_the_writer_strands_nothing_either(jobs, db, install, bot):
    folder = install()
    jobs.poll()
    shutil.rmtree(folder)
    bot("sweep", "--imported")
    assert log.count(db, State.PENDING) == waiting(db) == 0
