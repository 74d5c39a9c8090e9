"""The limits on every HTTP reply, against loopback servers that break them."""

import gzip
import threading
import time
import tracemalloc

import pytest

from bot import http
from tests.servers import drip, raw_server

OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"
GZIP = OK + b"Content-Encoding: gzip\r\n"
REDIRECT = b"HTTP/1.1 302 Found\r\nLocation: /again\r\nConnection: close\r\n"


def get(port, seconds=60, **arguments):
    url = f"http://127.0.0.1:{port}/secret"
    return http.request(http.new_session(), "GET", url, seconds, threading.Event(), **arguments)


def replying(head, *body):
    def talk(connection):
        connection.recv(65536)
        for part in (head, b"\r\n", *body):
            connection.sendall(part)

    return raw_server(talk)


@pytest.mark.parametrize("head", [GZIP, OK])
def test_gzip_is_unpacked_with_or_without_its_header(head):
    with replying(head, gzip.compress(b'{"items": []}')) as server:
        assert get(server.port).json() == {"items": []}


@pytest.mark.parametrize(
    ("head", "packed", "follow"),
    [
        (OK, False, True),
        (OK, True, True),
        (GZIP, True, True),
        (REDIRECT, False, True),
        (REDIRECT, False, False),
    ],
)
def test_a_huge_reply_is_refused_without_being_held(head, packed, follow):
    megabyte = bytes(10**6)
    with replying(head, *[gzip.compress(megabyte) if packed else megabyte] * 800) as server:
        tracemalloc.start()
        try:
            with pytest.raises(http.NetworkError, match="^the reply is larger than 32 MB$"):
                get(server.port, allow_redirects=follow)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert peak < 3 * http.MAX_REPLY_BYTES


def test_a_reply_at_the_limit_is_whole():
    with replying(OK, bytes(http.MAX_REPLY_BYTES)) as server:
        assert len(get(server.port).content) == http.MAX_REPLY_BYTES


@pytest.mark.parametrize(
    ("head", "body", "cause"),
    [
        (OK, gzip.compress(b"text")[:-5], "the reply was cut off"),
        (OK + b"Content-Length: 9\r\n", b"text", "the reply was cut off"),
        (OK, b"\x1f\x8b and then no gzip", "the reply could not be unpacked"),
        (GZIP, b"text", "the reply could not be unpacked"),
        (REDIRECT, b"", "too many redirects"),
    ],
    ids=["cut gzip", "cut text", "false magic", "false header", "redirect loop"],
)
def test_a_damaged_reply_is_named(head, body, cause):
    with replying(head, body) as server, pytest.raises(http.NetworkError, match=f"^{cause}$"):
        get(server.port)


def test_a_dripping_reply_times_out_and_is_hung_up_on():
    with raw_server(drip(b"x", first=OK + b"\r\n")) as server:
        with pytest.raises(http.NetworkError, match="timed out"):
            get(server.port, seconds=1)
        assert server.hung_up.wait(60)


def test_dates_are_utc_wherever_the_bot_runs(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        found = [http.date(f"Thu, 01 Jan 1970 00:01:00 {zone}") for zone in ("GMT", "-0000")]
    time.tzset()
    assert found == [60, 60]
    assert http.date("") is http.date(f"Thu, 01 Jan {10**20} 00:01:00 GMT") is None
