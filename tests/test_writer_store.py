"""`bot model get`, with a tiny base model on a hub of our own."""

import errno
import fcntl
import hashlib
import multiprocessing
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from model.drafting.drafter import Drafter
from model.errors import ModelError
from model.writer import base, build, store
from tests.fakes import ROOT
from tests.tiny_writer import tiny_base

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A tiny base model, pinned in the real one's place."""
    folder = tiny_base(tmp_path / "source")
    contents = {name: (folder / name).read_bytes() for name in base.FILES}
    pinned = {n: base.Pinned(len(c), hashlib.sha256(c).hexdigest()) for n, c in contents.items()}
    monkeypatch.setattr(base, "FILES", pinned)
    monkeypatch.setattr(store, "ADAPTER", folder / "adapter.safetensors")
    return folder


@pytest.fixture
def hub(source, tmp_path, monkeypatch):
    """Serves `source`, and notes each request's file and first byte."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            revision, name = self.path.split("/")[-2:]
            start = int(re.sub(r"\D", "", self.headers.get("Range", "0")))
            server.requests.append((name, start))
            if revision != base.REVISION or not (source / name).exists():
                return self.send_error(404)
            content = (source / name).read_bytes()[start:]
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return self.wfile.write(content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def contents():
    return {path.name for path in store.models_folder().iterdir()} - {store.LOCK}


def in_another_process(function):
    process = multiprocessing.get_context("fork").Process(target=function)
    process.start()
    return process


def test_it_downloads_builds_and_then_leaves_things_alone(bot, hub):
    assert store.installed() is None
    assert str(store.models_folder()) in bot("model", "get").stdout
    folder = store.installed()
    assert contents() == {folder.name} and Drafter(folder, "cpu").version == folder.name
    built = (folder / "int8.weights").stat()
    bot("model", "get")
    assert len(hub.requests) == 3 and (folder / "int8.weights").stat().st_ino == built.st_ino


def test_a_download_goes_on_from_where_it_stopped(bot, hub, source):
    weights = (source / "model.safetensors").read_bytes()
    (source / "model.safetensors").unlink()
    assert "cannot download model.safetensors" in bot("model", "get", status=1).stderr
    (source / "model.safetensors").write_bytes(weights)
    (store.models_folder() / "download" / "model.safetensors.partial").write_bytes(weights[:1000])
    hub.requests.clear()
    bot("model", "get")
    assert hub.requests == [("model.safetensors", 1000)] and store.installed()


def test_a_damaged_download_is_thrown_away(bot, hub):
    (store.models_folder() / "download").mkdir(parents=True)
    (store.models_folder() / "download" / "model.safetensors.partial").write_bytes(bytes(1000))
    assert "was damaged" in bot("model", "get", status=1).stderr
    assert store.installed() is None
    bot("model", "get")
    assert store.installed()


def test_the_base_is_downloaded_once_for_tuning(hub):
    assert base.check(store.base_model()) == store.base_model() and len(hub.requests) == 3


def test_a_local_folder_must_hold_the_pinned_files(bot, source, tmp_path):
    copy = shutil.copytree(source, tmp_path / "copy")
    (copy / "model.safetensors").write_bytes(b"another model")
    assert base.REVISION in bot("model", "get", copy, status=1).stderr
    (copy / "config.json").unlink()
    assert "has no config.json" in bot("model", "get", copy, status=1).stderr
    bot("model", "get", source)
    assert store.installed()


def test_getting_it_again_mends_damage_and_adds_the_gpus_weights(source):
    weights = store.get(source, cuda=False) / "int8.weights"
    sound = weights.read_bytes()
    weights.write_bytes(sound[:-1])
    with pytest.raises(ModelError, match="damaged; run `bot model get`"):
        Drafter(store.installed(), "cpu")
    weights.write_bytes(bytes(len(sound)))
    store.get(source, cuda=False)
    assert weights.read_bytes() == sound
    assert Drafter(store.get(source, cuda=True), "cpu-float").version == weights.parent.name


def test_a_full_disk_keeps_the_old_writer_and_leaves_nothing_else(source, monkeypatch):
    folder = store.get(source, cuda=False)

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ModelError, match="is full"):
        store.get(source, cuda=True)
    assert store.installed() == folder and contents() == {folder.name}


def test_a_folder_without_locks_is_named_and_can_serve_a_copy(bot, source, monkeypatch, tmp_path):
    def no_locks(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    built = store.get(source, cuda=False)
    shared = tmp_path / "shared"
    monkeypatch.setenv("BOT_MODELS", str(shared))
    monkeypatch.setattr(fcntl, "flock", no_locks)
    said = bot("model", "get", source, status=1).stderr
    assert f"cannot lock {shared / store.LOCK}" in said
    assert "BOT_MODELS" in said
    copy = shutil.copytree(built, shared / built.name)
    assert store.get(cuda=False) == copy


def test_a_kill_leaves_no_writer_and_the_next_run_clears_up(source):
    def die_at_the_last_moment():
        build.write_manifest = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        store.get(source, cuda=False)

    in_another_process(die_at_the_last_moment).join()
    assert store.installed() is None and contents() == {store.STAGING}
    assert {store.get(source).name} == contents()


def test_processes_at_once_build_it_once(source, tmp_path):
    def get():
        with (tmp_path / "said").open("a") as said:
            store.get(source, cuda=False, say=said.write)

    processes = [in_another_process(get) for _ in range(3)]
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0, 0]
    assert (tmp_path / "said").read_text().count("Building") == 1 and store.installed()


def test_looking_for_it_is_light_and_building_it_needs_no_torch():
    script = (
        "import sys, model.writer.store as store; store.installed();"
        "assert not {'numpy', 'onnxruntime', 'huggingface_hub'} & set(sys.modules);"
        "import model.writer.base, model.writer.build, model.writer.generator;"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
