"""What each release stored must open whole.

Each home in `released/` was written by the commit that it is named after, from that commit's demo
questions. It has a backup, and `outputs.json` has what the commands then printed.

- 763a27a took verdicts, lost two cards to an empty reply, ran a study, and queued a digest that its
  webhook never got.
- aa2de21 swept, added by link, accepted edits with fixes, gave a reviewer a token, and held two
  questions back for a writer.
"""

import json
import sqlite3
import tarfile
from contextlib import closing

import pytest
import requests

from bot.channels.delivery import DeliveryWorker
from bot.home import Home
from bot.pipeline.jobs import Jobs
from bot.pipeline.related import Index
from bot.review.session import ReviewSession
from model.drafting.manifest import SHIPPED, checksum
from model.writer.store import models_folder
from storage import facts, log, vectors
from storage.queue import View
from storage.states import State
from tests.fakes import ROOT, question
from tests.tiny_writer import install_tiny_writer


@pytest.fixture
def release():
    return "763a27a"


@pytest.fixture
def old(release, tmp_path, api, clock, receiver, monkeypatch):
    monkeypatch.setenv("TEAM_WEBHOOK", receiver.url)
    (folder := tmp_path / "home").mkdir()
    with tarfile.open(ROOT / "tests" / "released" / f"home-{release}.tar.xz") as archive:
        for member in archive:
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    clock.sleep(3600)  # past the webhook's back-off
    return Home(folder, Home.from_environment().config, api.url, "", clock)


@pytest.mark.parametrize("release", ["763a27a", "aa2de21"])
@pytest.mark.parametrize("restored", [False, True])
def test_every_field_is_printed_as_before(old, bot, restored):
    if restored:
        old.database.write_bytes(b"")
        bot("restore", old.folder / "backup.db")
    for command, before in json.loads((old.folder / "outputs.json").read_text()).items():
        rows = map(json.loads, bot(*command.split()).stdout.splitlines())
        if command.startswith("study"):  # two items no longer give an interval of no width
            for outcome in ("win", "lose", "tie"):
                before[0][outcome]["interval"] = [0, 100]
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


@pytest.mark.parametrize("release", ["aa2de21"])
@pytest.mark.parametrize("model", ["default", "writer"])
def test_questions_held_back_for_the_writer_are_drafted(old, bot, model):
    if model == "writer":
        install_tiny_writer(models_folder())
    with closing(Jobs(old)) as jobs, old.connect() as db:
        held = [entry.id for entry in log.everything(db) if entry.state is State.PENDING]
        jobs.once()
        drafted = [(e.state, e.model.split("-")[0]) for e in log.get_many(db, held)]
        assert drafted == [(State.OPEN, model)] * 2


@pytest.mark.parametrize("release", ["aa2de21"])
def test_an_accepted_edit_is_still_handed_over_with_its_fixes(old):
    with old.connect() as db:
        (entry,) = log.find(db, 9000000007, ["stackoverflow"])
        handed = ReviewSession(old, db, View(reviewer="ada")).handover(entry.id)
    assert handed.title == entry.titles[0] and "removed thanks" in handed.summary
    assert ("recieve", "receive") in [(fix.old, fix.new) for fix in handed.fixes]


@pytest.mark.parametrize("release", ["aa2de21"])
def test_a_reviewers_token_still_signs_them_in(old, serve):
    url, token = serve(old), (old.folder / "token.txt").read_text()
    with requests.Session() as browser:
        assert browser.post(f"{url}/sign-in", {"token": token}).ok
        assert "bea" in browser.get(f"{url}/review").text
