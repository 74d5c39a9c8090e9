"""What the first release stored must open whole.

`released/home-763a27a.tar.xz` was written by that commit: it polled its own demo questions, took
verdicts, lost two cards to an empty reply, ran a study, queued a digest that its webhook never got,
and made a backup. `outputs.json` has what its commands then printed.
"""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest

from bot.channels.delivery import DeliveryWorker
from bot.home import Home
from bot.pipeline.jobs import Jobs
from bot.pipeline.related import Index
from model.drafting.manifest import SHIPPED, checksum
from storage import facts, log, vectors
from storage.states import State
from tests.fakes import ROOT, question


@pytest.fixture
def old(tmp_path, api, clock, receiver, monkeypatch):
    monkeypatch.setenv("TEAM_WEBHOOK", receiver.url)
    (folder := tmp_path / "home").mkdir()
    with tarfile.open(ROOT / "tests" / "released" / "home-763a27a.tar.xz") as archive:
        for member in archive:
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    clock.sleep(3600)  # past the webhook's back-off
    return Home(folder, Home.from_environment().config, api.url, "", clock)


@pytest.mark.parametrize("restored", [False, True])
def test_every_field_is_printed_as_before(old, bot, restored):
    if restored:
        old.database.write_bytes(b"")
        bot("restore", old.folder / "backup.db")
    for command, before in json.loads((old.folder / "outputs.json").read_text()).items():
        rows = map(json.loads, bot(*command.split()).stdout.splitlines())
        assert before and before == [
            {name: row[name] for name in was} for row, was in zip(rows, before, strict=True)
        ]


def test_settings_cursors_and_vectors_survive(old, drafter, monkeypatch):
    monkeypatch.setattr("bot.pipeline.related.LEAST_SIMILARITY", 0)
    with old.connect() as db:
        assert facts.REVIEWER_TAGS.get(db, "ada") == ["python"]
        assert facts.CURSOR.get(db, "stackoverflow").confirmed
        assert facts.QUOTA.get(db, "no key").of == 300
        assert vectors.missing(db, drafter.encoder_version) == 0
        near = Index(drafter).related(db, drafter.embed([question(1)])[0], question(1))
        assert (near[0].title, near[0].similarity) == ("How to sort dates?", 0.374)  # as it gave
        assert {row["draft"] for row in db["verdicts"].rows} <= {
            entry.titles[0] for entry in log.everything(db) if entry.titles
        }


def test_queued_reports_and_the_queued_digest_are_delivered(old, receiver):
    DeliveryWorker(old, "webhook").deliver()
    *reports, digest = (json.loads(request.body) for request in receiver.taken)
    assert len(reports) == 14 and digest["id"] == f"digest-{digest['day']}"
    assert len(digest["best"]) == 5 and "24 seen, 17 reported" in digest["text"]


def test_cards_lost_to_an_empty_reply_come_back(old, api):
    with old.connect() as db:
        lost = [entry for entry in log.everything(db) if entry.state is State.DROPPED]
        api.add(question(entry.question_id, title=entry.title) for entry in log.everything(db))
        Jobs(old).follow_up()
        assert [log.get(db, entry.id).state for entry in lost] == [State.OPEN] * 2


def test_the_shipped_model_is_still_that_releases_folder(drafter):
    """So every test of the small model is also one of format 1."""
    assert drafter.version == "default-b0c4cb04"
    assert json.loads((SHIPPED / "model.json").read_text())["format"] == 1
    assert checksum(SHIPPED / "weights.safetensors") == 84648109


def test_a_cursor_that_a_fast_clock_left_in_the_future_is_placed_anew(old, api, clock, bot):
    with closing(sqlite3.connect(old.database)) as connection, connection:
        cursor = json.dumps([int(clock.now()) + 30 * 86400, 1])
        connection.execute("UPDATE facts SET value = ? WHERE name LIKE 'cursor %'", [cursor])
    api.add([question(7, clock.now() - 900)])
    Jobs(old).poll()
    with old.connect() as db:
        assert log.find(db, 7, ["stackoverflow"])
