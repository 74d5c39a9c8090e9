"""The small model and a tiny writer, together in the daemon's jobs."""

import shutil
from itertools import islice
from unittest.mock import patch

import pytest

from bot.pipeline import writer_job
from bot.pipeline.jobs import Jobs
from bot.pipeline.suggesting import Suggester
from bot.reports import health
from model.writer import store
from storage import drafts, log
from storage.states import Role, State
from tests.fakes import question, seed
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
    return Jobs(home)


def by_writer(titles):
    return any(title.startswith(TITLE[:13]) for title in titles)


def warnings(home, db):
    return "; ".join(health.status(home, db).warnings)


def test_polling_never_waits_for_the_writer_which_reads_the_most_doubted_first(jobs, db, install):
    install()
    jobs.poll()
    assert [entry.question_id for entry in drafts.backlog(db, Role.WRITER, 9)] == [2, 1]
    assert log.count(db, State.PENDING) == 2 and db["outbox"].count == 0
    jobs.writer.run()
    entry = log.get(db, 2)
    assert (entry.state, entry.awaits) == (State.OPEN, Role.NONE) and by_writer(entry.titles)
    assert len(drafts.of_question(db, 2)) == 2 and log.count(db, State.PENDING) == 0
    assert health.status(jobs.home, db).model == entry.model != jobs.drafting.small.version


def test_an_hour_late_the_small_draft_goes_out_and_is_reported_once(jobs, db, clock, install):
    install()
    jobs.writer.run()
    jobs.poll()
    clock.sleep(drafts.WRITER_PATIENCE + 1)
    jobs.draft()
    assert "duplicates" in log.get(db, 2).titles[0] and "behind" in warnings(jobs.home, db)
    jobs.deliver()
    jobs.writer.run()
    assert by_writer(log.get(db, 2).titles) and not warnings(jobs.home, db)
    assert [row["state"] for row in db["outbox"].rows if row["question"] == 2] == ["sent"]


def test_a_broken_writer_gives_way_to_the_small_model_until_it_works(jobs, db, install, bot):
    install()
    jobs.poll()
    with patch("model.writer.generator.Writer.generate", side_effect=MemoryError):
        jobs.writer.run()
    assert log.get(db, 2).state is State.OPEN
    shown = bot("status").stdout
    assert "the writer failed" in shown and "the small model, default-" in shown
    jobs.writer.retry_at -= writer_job.RETRY_AFTER
    jobs.writer.run()
    assert by_writer(log.get(db, 2).titles) and "the writer, writer-" in bot("status").stdout


def test_getting_the_writer_redrafts_what_still_waits(jobs, db, install, bot):
    jobs.poll()
    seed(jobs.home, db, question(3))
    bot("verdict", 3, "reject", "--reason", "fine")
    assert "`bot model get`" in bot("status").stdout
    install()
    jobs.writer.run()
    assert [by_writer(entry.titles) for entry in log.everything(db)] == [False, True, False]
    assert db["outbox"].count == 2


def test_an_old_second_tier_card_rises_without_a_report(jobs, db, clock, install):
    seed(jobs.home, db, question(3), state="unsure")
    clock.sleep(2 * 86400)
    install()
    jobs.writer.run()
    assert log.count(db, State.OPEN) == 1 and db["outbox"].count == 0


def test_removing_the_writer_strands_nothing(jobs, db, install):
    folder = install()
    jobs.poll()
    shutil.rmtree(folder)
    jobs.writer.run()
    jobs.draft()
    assert log.count(db, State.PENDING) == drafts.backlog_size(db, Role.WRITER) == 0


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
    assert log.count(db, State.PENDING) == drafts.backlog_size(db, Role.WRITER) == 0
