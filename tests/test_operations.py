import csv
import io
import os
import signal
import subprocess

import pytest
from hypothesis import given

from bot.errors import describe
from bot.pipeline.jobs import Jobs
from bot.pipeline.polling import poll_site
from bot.reports.sheets import cell
from bot.stackexchange.client import Client
from bot.stackexchange.standin import Reply, made_recent
from storage import bodies, facts, log
from storage.database import connect, journal_mode
from tests.fakes import BOT, ROOT, question, samples, seed, wait_until
from tests.strategies import hostile_text


def test_the_daemon_holds_the_lock_and_stops_cleanly(home, api, clock, bot):
    api.add(made_recent(samples(), clock.now()))
    daemon = subprocess.Popen([*BOT, "run"], cwd=ROOT, stderr=subprocess.PIPE, text=True)
    try:
        wait_until(lambda: list(home.folder.glob("reports/*.md")))
        assert "another poller is running" in bot("poll", status=1).stderr
    finally:
        daemon.send_signal(signal.SIGTERM)
    assert daemon.communicate()[1].endswith("stopped\n") and daemon.returncode == 0
    bot("poll")
    (found,) = bot("status", "--json").rows
    assert found["healthy"] and found["provider"].endswith("ExecutionProvider")
    assert len(bot("list", "--all", "--json").rows) == 24


def test_sigterm_does_not_wait_for_a_hung_request(home, api):
    api.script.append(Reply(hang=3000))
    (home.folder / "config.toml").write_text("[api]\ntimeout_seconds = 3000")
    daemon = subprocess.Popen([*BOT, "run"], cwd=ROOT, stderr=subprocess.DEVNULL)
    wait_until(lambda: api.calls)
    daemon.terminate()
    assert daemon.wait(120) == 0


def test_backup_and_restore_over_a_ruined_database(home, api, bot):
    api.add([question(1)])
    with home.connect() as db:
        seed(home, db, question(1))
    bot("verdict", 1, "accept")
    backup, before = bot("backup").stdout.strip(), bot("export", "verdicts").stdout
    home.database.write_bytes(b"ruin" * 2000)
    assert "bot restore" in bot("list", status=1).stderr
    assert "damaged" in bot("restore", home.database, status=1).stderr
    bot("restore", backup)
    assert bot("export", "verdicts").stdout == before
    assert next(home.folder.glob("replaced-*.db")).read_bytes().startswith(b"ruin")


def test_a_database_from_a_newer_version_is_left_untouched(home, db, bot):
    db["_sqlite_migrations"].insert({"migration_set": "retitle", "name": "m999_future"})
    before = home.database.read_bytes()
    assert "newer Retitle" in bot("poll", status=1).stderr
    assert home.database.read_bytes() == before


def test_a_full_disk_is_named_and_loses_nothing(home, db, api, clock):
    api.add(question(n, clock.now() - 900) for n in range(1, 301))
    db.execute(f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0] + 14}")
    with pytest.raises(Exception) as failure:
        poll_site(home, db, Client(home, db), "stackoverflow", None)
    assert "the disk is full" in describe(failure.value)
    with home.connect() as roomy:
        poll_site(home, roomy, Client(home, roomy), "stackoverflow", None)
        assert log.count(roomy, "pending") == 300


def test_wal_only_on_builds_without_the_reset_bug():
    assert [journal_mode(v) for v in ((3, 40, 1), (3, 51, 2), (3, 51, 3))] == [
        "delete",
        "delete",
        "wal",
    ]


def test_a_shared_umask_makes_the_database_group_writable(tmp_path):
    old = os.umask(0o007)
    try:
        with connect(tmp_path / "a.db"):
            assert (tmp_path / "a.db").stat().st_mode & 0o777 == 0o660
    finally:
        os.umask(old)


def test_retention_removes_only_the_bodies_that_are_done_with(make_home, db, api, clock, bot):
    home = make_home("[storage]\nkeep_bodies_days = 7")
    api.add(map(question, (1, 2, 3)))
    for number, state in enumerate(("open", "unsure", "quiet"), 1):
        seed(home, db, question(number), state=state)
    facts.API_TIME.put(db, clock.now())
    clock.sleep(8 * 86400)
    Jobs(home).follow_up()  # our clock alone may be wrong
    assert all(bodies.get(db, entry.id) for entry in log.everything(db))
    clock.sleep(3 * 3600)
    Jobs(home).cycle()
    assert [bool(bodies.get(db, entry.id)) for entry in log.everything(db)] == [True, True, False]


def test_exports_are_safe_in_a_spreadsheet(home, db, bot):
    seed(home, db, question(1, title='=HYPERLINK("x")', score=-1))
    (row,) = csv.DictReader(io.StringIO(bot("export", "log").stdout.lstrip("\ufeff")))
    assert (row["title"], row["score"]) == ('\'=HYPERLINK("x")', "-1")
    assert '"title": "=HYPERLINK' in bot("export", "log", "--format", "jsonl").stdout


def test_the_logs_columns_keep_their_released_places(home, db, bot):
    released = """site question_id title tags link score creation_date answer_count author
        author_link license seen_at state titles faults confidence report passage related note model
        milliseconds current_title retitled rolled_back closed deleted answered checked_at origin
        view_count missing_tag missing_since awaits""".split()
    seed(home, db, question(1))
    header = next(csv.reader(io.StringIO(bot("export", "log").stdout.lstrip("\ufeff"))))
    assert header[: len(released)] == released


@given(hostile_text)
def test_no_cell_starts_a_formula(text):
    assert not cell(text).lstrip().startswith(("=", "+", "-", "@"))
