import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from storage import backup, database
from tests.fakes import ROOT, question, seed


@pytest.fixture(params=["delete", "wal"])
def saved(request, home, bot, monkeypatch):
    """A backup with one question, of a database that now has two."""
    monkeypatch.setattr(database, "journal_mode", lambda _: request.param)
    with home.connect() as db:
        seed(home, db, question(1))
        path = Path(bot("backup").stdout.strip())
        seed(home, db, question(2))
    return path


def count(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("SELECT count(*) FROM questions").fetchone()[0]


def test_two_restores_in_one_second_keep_the_original(home, saved, bot, monkeypatch):
    monkeypatch.setattr("bot.backups._stamp", lambda: "now")
    bot("restore", saved)
    bot("restore", saved)
    assert sorted(map(count, home.folder.glob("replaced-*.db"))) == [1, 2]
    assert count(home.database) == 1


@pytest.mark.parametrize("call", ["shutil.copyfile", "os.replace", "os.fsync"])
def test_a_kill_during_a_restore_leaves_a_whole_database(home, saved, bot, call):
    script = f"import os, shutil, bot.cli; {call} = lambda *_: os._exit(9); bot.cli.main()"
    killed = subprocess.run([sys.executable, "-c", script, "restore", saved], cwd=ROOT)
    assert killed.returncode == 9 and count(home.database) == 2
    bot("restore", saved)
    assert count(home.database) == 1 and not list(home.folder.glob("*.restored"))


def test_an_emptied_database_is_not_taken_for_a_new_one(home, saved, bot):
    home.database.write_bytes(b"")
    assert "has been emptied" in bot("poll", status=1).stderr
    bot("restore", saved)
    assert len(bot("list", "--json").rows) == 1


def test_no_restore_under_an_open_screen(home, saved, bot):
    with home.connect():
        assert "close every review screen" in bot("restore", saved, status=1).stderr
    assert count(home.database) == 2


def test_a_private_database_stays_private(home, saved, bot):
    home.database.chmod(0o600)
    copy = Path(bot("backup").stdout.strip())
    bot("restore", saved)
    files = [copy, home.database, *home.folder.glob("replaced-*")]
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600] * 3


def test_the_next_backup_clears_what_a_killed_one_left(home, saved, bot):
    script = "import os, bot.cli; os.replace = lambda *_: os._exit(9); bot.cli.main(['backup'])"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT)
    assert len(list(saved.parent.glob(".*.partial"))) == 1
    bot("backup")
    assert [count(path) for path in sorted(saved.parent.iterdir(), key=count)] == [1, 2]


def test_a_backup_under_constant_writes_is_whole(home, saved, bot, monkeypatch):
    """Another connection writes after every step. The database is larger than SQLite's cache."""
    connect, writes = sqlite3.connect, []

    class Interrupted(sqlite3.Connection):
        def backup(self, target, pages=-1, progress=None):
            def write(*state):
                writes.append(seed(home, db, question(1000 + len(writes))))
                progress(*state)

            super().backup(target, pages=pages, progress=progress and write)

    with home.connect() as db, monkeypatch.context() as patch:
        for number in range(3, 23):
            seed(home, db, question(number, body="x" * 900_000))
        db.execute("PRAGMA busy_timeout = 0")  # so a backup that blocks the writer fails the test
        patch.setattr(sqlite3, "connect", partial(connect, factory=Interrupted))
        copy = Path(bot("backup").stdout.strip())
        in_steps = db.journal_mode == "delete"
    assert len(writes) > (backup.MAX_RESTARTS if in_steps else 0)
    assert count(copy) == 22 + (len(writes) if in_steps else 0)
    bot("restore", copy)
    assert count(home.database) == count(copy)
