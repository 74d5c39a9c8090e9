"""A release with a new adapter: the older writer serves until the new one is whole."""

import json
import os
import shutil
import signal
from contextlib import closing

import pytest
from safetensors.numpy import load_file, save_file

from bot.pipeline.jobs import Jobs
from bot.reports.health import GET_THE_NEWER
from bot.web.models import Models
from model.writer import build, store
from storage import drafts, log
from tests.fakes import question, write_jsonl
from tests.test_writer_store import in_another_process, source  # noqa: F401 (a fixture)

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
ROW = {"title": "List problem", "body": question(1).body, "tags": ["python"]}


@pytest.fixture
def old(source, tmp_path, monkeypatch):  # noqa: F811
    """The folder that the last release built. This release has another adapter."""
    folder, adapter = store.get(source, cuda=False), tmp_path / "new.safetensors"
    save_file(load_file(store.ADAPTER), adapter, {"release": "new"})
    monkeypatch.setattr(store, "ADAPTER", adapter)
    return folder


@pytest.fixture
def get(bot, tmp_path):
    return lambda: bot("model", "get", tmp_path / "source", "--no-cuda")


def test_it_serves_and_status_says_so_until_the_new_one_is_built(old, get, bot, home, tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", [ROW])
    assert bot("suggest", rows, "--json").rows[0]["model"] == old.name
    with closing(Models(home)) as pages:
        assert pages.suggest(question(1), fast=False).suggestion.model == old.name
        assert bot("status", status=1).stdout.count("`bot model get`") == 1
        assert f"It replaces {old}" in get().stderr
        new = store.installed().name
        assert pages.suggest(question(1), fast=False).suggestion.model == new != old.name
    assert bot("suggest", rows, "--json").rows[0]["model"] == new
    assert "bot model get" not in bot("status", status=1).stdout


def test_the_daemon_keeps_it_through_a_killed_build_and_then_switches(old, get, home, api, db):
    def die_at_the_last_moment():
        build.write_manifest = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        get()

    in_another_process(die_at_the_last_moment).join()
    assert (store.models_folder() / store.STAGING).exists()
    api.add([question(1, home.clock.now() - 900)])
    with closing(Jobs(home)) as jobs:
        jobs.once()
        assert log.get(db, 1).model == old.name
        get()
        jobs.write()
    new = store.installed().name
    assert log.get(db, 1).model == new and list(drafts.of_question(db, 1))[1:] == [old.name, new]
    assert db["outbox"].count == 1


def test_a_replay_does_not_take_its_drafts_for_the_new_ones(old, get, bot, home, tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", [ROW | {"references": ["Remove duplicates"]}])
    models = [bot("replay", rows, "--json").rows[0]["model"]]
    get()
    models.append(bot("replay", rows, "--json").rows[0]["model"])
    kept = {path.name: path.read_text() for path in (home.folder / "cache").iterdir()}
    assert models == [old.name, store.installed().name] and len(kept) == 2
    assert all(name.startswith(json.loads(text)[1]["model"]) for name, text in kept.items())


def test_a_new_one_that_is_still_being_copied_waits(old, get):
    get()
    new = store.installed()
    (new / "int8.weights").write_bytes(b"the first bytes")
    assert store.installed() == old
    get()
    assert store.installed() == new


def test_it_stays_when_the_new_one_cannot_be_built(old, bot, tmp_path):
    store.ADAPTER.write_bytes(b"no tensors")
    assert "is not an adapter" in bot("model", "get", tmp_path / "source", status=1).stderr
    assert store.installed() == old


def test_only_a_whole_writer_that_bot_model_get_built_stands_in(old):
    earlier = shutil.copytree(old, old.with_name("writer-ffffffff"))
    os.utime(earlier / "model.json", (0, 0))
    shutil.copytree(old, old.with_name("writer-tuned"))
    assert store.installed() == old
    manifest = json.loads((old / "model.json").read_text())
    (old / "model.json").write_text(json.dumps(manifest | {"format": 0}))
    assert store.installed() == earlier
    (earlier / "int8.weights").unlink()
    assert store.installed() is None


@pytest.mark.parametrize("setting", ["writer = false", 'path = "own"'])
def test_nothing_is_said_where_a_new_one_would_not_serve(old, bot, make_home, setting):
    shutil.copytree(old, make_home(f"[model]\n{setting}").folder / "own")
    assert GET_THE_NEWER not in bot("status", status=1).stdout


def test_status_names_the_damage_that_makes_the_older_one_serve(old, get, bot):
    get()
    weights = store.installed() / "int8.weights"
    weights.write_bytes(b"the first bytes")
    said = bot("status", status=1).stdout
    assert f"{weights} is damaged; run `bot model get`" in said and GET_THE_NEWER not in said


def test_an_older_one_in_model_path_is_neither_replaced_nor_to_be_deleted(old, get, bot, make_home):
    home = make_home(f"[model]\npath = '{old}'")
    assert GET_THE_NEWER not in bot("status", status=1).stdout
    assert "delete" not in get().stderr and home.writer_folder() == old
