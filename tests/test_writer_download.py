"""Downloading the base model from a faulty hub on loopback."""

import hashlib
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random

import pytest
from huggingface_hub import close_session, constants

from model.errors import ModelError
from model.writer import base, download

NAME = "model.safetensors"
CONTENT = Random(0).randbytes(200_000)
PAGE = b"<html>Sign in to use this network</html>"
TOKEN = "hf_madeUpForThisTest"


def answer(request, status, content, headers=None, cut_at=None):
    request.send_response(status)
    for name, value in ({"Content-Length": len(content)} if headers is None else headers).items():
        request.send_header(name, str(value))
    request.end_headers()
    request.wfile.write(content[:cut_at])


def sound(request, cut_at=None):
    start = int(re.sub(r"\D", "", request.headers.get("Range", "0")))
    answer(request, 206 if start else 200, CONTENT[start:], cut_at=cut_at)


def cut(request):
    sound(request, cut_at=20_000)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Gives its `answers` in turn, and the last one from then on."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append(self.headers)
            server.answers[min(len(server.seen), len(server.answers)) - 1](self)

    pinned = base.Pinned(len(CONTENT), hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(base, "FILES", {NAME: pinned})
    monkeypatch.setattr(download, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "HF_TOKEN", "HUB_TOKEN")):
            monkeypatch.delenv(name)
    close_session()  # it reads the proxy settings once
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen = []
        server.answers = [sound]
        server.address = f"127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE
        template = template.replace(constants.ENDPOINT, f"http://{server.address}")
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()
    close_session()


def fetched(folder):
    return (base.fetch(folder) / NAME).read_bytes()


def failure(folder):
    with pytest.raises(ModelError) as raised:
        base.fetch(folder)
    return str(raised.value)


@pytest.mark.parametrize(
    ("status", "headers", "said"),
    [
        (200, {"Content-Type": "text/html"}, "sign-in page"),
        (200, None, "sign-in page"),
        (206, None, "sign-in page"),
        (206, {"Content-Range": "bytes 0-39/40"}, "sign-in page"),
        (200, {}, "ended early"),
        (503, None, "answered 503"),
        (404, None, "HF_ENDPOINT"),
    ],
)
def test_a_page_in_mid_download_loses_nothing(hub, tmp_path, status, headers, said):
    hub.answers = [cut, lambda request: answer(request, status, PAGE, headers)]
    assert said in failure(tmp_path)
    assert (tmp_path / f"{NAME}.partial").read_bytes() == CONTENT[:20_000]
    hub.answers = [sound]
    assert fetched(tmp_path) == CONTENT
    assert hub.seen[-1]["Range"] == "bytes=20000-"


def test_it_goes_on_for_as_long_as_each_try_brings_something(hub, tmp_path):
    hub.answers = [cut]
    assert fetched(tmp_path) == CONTENT
    assert len(hub.seen) == 10


def test_a_mirror_may_ignore_the_range(hub, tmp_path):
    hub.answers = [cut, lambda request: answer(request, 200, CONTENT)]
    assert fetched(tmp_path) == CONTENT


def test_a_private_mirror_gets_the_token_and_no_message_shows_it(hub, tmp_path, monkeypatch):
    def private(request):
        if request.headers["Authorization"] == f"Bearer {TOKEN}":
            return sound(request)
        return answer(request, 401, PAGE)

    hub.answers = [private]
    assert "set HF_TOKEN" in failure(tmp_path)
    monkeypatch.setenv("HF_TOKEN", f"{TOKEN}Old")
    refused = failure(tmp_path)
    assert "refused your token" in refused
    assert TOKEN not in refused
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert fetched(tmp_path) == CONTENT


def test_the_token_does_not_follow_a_redirect_to_another_host(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    elsewhere = {"Location": f"http://localhost:{hub.server_port}/file", "Content-Length": 0}
    hub.answers = [lambda request: answer(request, 302, b"", elsewhere), sound]
    assert fetched(tmp_path) == CONTENT
    assert [headers["Authorization"] for headers in hub.seen] == [f"Bearer {TOKEN}", None]


@pytest.mark.parametrize("scheme", ["socks", "socks5", "http"])
def test_a_proxy_that_fails_is_named_without_its_password(hub, tmp_path, monkeypatch, scheme):
    hub.answers = [lambda request: None]  # it hangs up
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.2)
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://ada:sesame@{hub.address}")
    said = failure(tmp_path)
    assert "the proxy in ALL_PROXY" in said
    assert "sesame" not in said


def test_a_folder_that_cannot_be_written_is_not_blamed_on_the_hub(hub, tmp_path):
    (tmp_path / f"{NAME}.partial").mkdir()
    assert "set BOT_MODELS" in failure(tmp_path)
