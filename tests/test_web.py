"""The web tool and its JSON endpoint."""

import html
import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
import requests

from bot.demo import SAMPLES
from bot.errors import BotError
from bot.stackexchange.policy import BANS_GENERATED_TEXT
from bot.web.app import MAX_REQUEST
from bot.web.asked import as_question
from bot.web.models import Models
from bot.web.server import MAX_IDLE, serving
from model.questions.question import MAX_BODY
from model.questions.readers.rows import Skip
from model.questions.sites import NETWORK
from tests.fakes import WITH_DRAFTS
from tests.signing_in import client
from tests.tiny_writer import install_tiny_writer

ASKED = {
    "title": "python problem pls help",
    "markdown": "I want to remove duplicates from a list but keep the order.\n\n    list(set(xs))",
    "tags": "python list",
}


@pytest.fixture
def url(home, serve):
    return serve(home)


def test_the_endpoint_takes_json_as_curl_sends_it(url, bot):
    bot("import", SAMPLES)
    asked = {
        "code": "orders = list(set(orders))",
        "language": "python",
        "description": "I want to remove duplicates from a list.",
    }
    as_a_form = {"Content-Type": "application/x-www-form-urlencoded"}
    found = requests.post(f"{url}/api/suggest", json.dumps(asked), headers=as_a_form).json()
    assert "".join(text for text, _ in found["marked"][0]) == found["titles"][0]
    assert any(copied for _, copied in found["marked"][0])
    related = [near["title"] for near in found["related"]]
    assert related[0] == "Python list problem" and "Java error in my code" not in related


@pytest.mark.parametrize(
    ("data", "status", "cause"),
    [
        ("{", 400, "not valid JSON"),
        ("[]", 400, "JSON object"),
        ("{}", 400, "no title"),
        ('{"code": ["x"]}', 400, "not text"),
        (json.dumps({"body": "x" * (MAX_BODY + 1)}), 413, "1,000,000 characters"),
        ("x" * (MAX_REQUEST + 1), 413, "8,000,000 bytes"),
    ],
    ids=range(6),
)
def test_bad_requests_name_the_cause(url, data, status, cause):
    reply = requests.post(f"{url}/api/suggest", data=data)
    assert reply.status_code == status and cause in reply.json()["error"]


def test_fifty_clients_at_once_are_all_answered(url):
    with ThreadPoolExecutor(50) as clients:
        replies = clients.map(requests.post, [f"{url}/api/suggest"] * 50, ['{"title": "a"}'] * 50)
        assert {reply.status_code for reply in replies} == {200}


@pytest.mark.parametrize(
    ("typed", "status"),
    [("\n“a”\tb\u200d </textarea><b>", 200), ("é " * 450_000, 200), ("x" * (MAX_BODY + 1), 413)],
    ids=range(3),
)
def test_the_form_gives_back_what_was_typed(url, typed, status):
    reply = client(url).post(url, {"markdown": typed})
    kept = re.search(r'name="markdown"[^>]*>\n(.*?)</textarea>', reply.text, re.DOTALL)[1]
    assert reply.status_code == status and html.unescape(kept) == typed


def test_no_language_is_assumed(url):
    assert re.search(r'name="tags" value=""', client(url).get(url).text)
    fields = {"description": "How can I center a div inside another div?", "code": "<div></div>"}
    titles = requests.post(f"{url}/api/suggest", json=fields).json()["titles"]
    assert titles and "python" not in " ".join(titles).lower()


@pytest.mark.parametrize(
    ("config", "site", "says", "copies_drafts"),
    [
        ("", "stackoverflow", "bans generated text", False),
        ("", "cooking.stackexchange.com", "Generated drafts", True),
        (WITH_DRAFTS, "", "Generated drafts", True),
        ("[sites.stackoverflow]\ndrafts = false", "", "switched off", False),
        ("[sites.stackoverflow]\ndrafts = false", "stakoverflow", "switched off", False),
        ("", "Mathematics", "math.stackexchange.com bans", False),
        ("", "Unix & Linux", "unix.stackexchange.com bans", False),
        ("", "SO", "stackoverflow.com bans", False),
        ("", "https://stackoverflow.com/questions/ask", "stackoverflow.com bans", False),
        ("", "https://cooking.stackexchange.com/questions/ask", "Generated drafts", True),
        (WITH_DRAFTS, "stackoverflw", "does not know that site", False),
        ("", "maths.stackexchange.com", "does not know that site", False),
    ],
)
def test_the_tool_diagnoses_and_follows_the_sites_policy(
    make_home, serve, config, site, says, copies_drafts
):
    url = serve(make_home(config))
    page = client(url).post(url, ASKED | {"site": site}).text
    drafts = "".join(re.findall(r'<ol id="titles".*?</ol>', page, re.DOTALL))
    assert "The title needs work" in page and says in page
    assert ("data-copy" in drafts) == copies_drafts


def test_every_site_with_a_ban_is_known():
    assert BANS_GENERATED_TEXT <= NETWORK


def test_a_refused_word_is_a_fault(make_home, serve):
    url = serve(make_home('[model]\nrefused_words = ["duplicates"]'))
    title = "How do I remove duplicates from a list while keeping its order?"
    page = client(url).post(url, ASKED | {"title": title}).text
    assert "The title needs work" in page
    assert "may refuse a title with “duplicates”" in page


@pytest.mark.parametrize("field", ["markdown", "description", "code"])
def test_the_limit_is_on_what_was_typed(field):
    line = "if a < b & c > d then it is so".ljust(99, "<")
    assert as_question({field: f"{line}\r\n" * (MAX_BODY // 100)}).body
    with pytest.raises(Skip, match="1,000,000 characters"):
        as_question({field: "x" * MAX_BODY, "body": "<p>a</p>", "description": "x" * MAX_BODY})


def test_idle_connections_block_no_page(url):
    address = ("127.0.0.1", urlsplit(url).port)
    with ExitStack() as idle:
        for number in range(2 * MAX_IDLE + 50):
            connection = idle.enter_context(socket.create_connection(address, timeout=30))
            connection.sendall(b"GET / HTTP/1.1\r\n" * (number % 2))
        assert requests.get(f"{url}/sign-in", timeout=30).ok


def test_the_server_stops_without_waiting_for_a_request(home):
    asked = threading.Event()
    let_go = threading.Event()

    class Stuck(Models):
        def suggest(self, question, fast):
            asked.set()
            let_go.wait(60)
            raise BotError("let go")

    with ThreadPoolExecutor(1) as script:
        with serving(home, "127.0.0.1", 0, Stuck(home)) as server:
            reply = script.submit(requests.post, f"{server.url}/api/suggest", json=ASKED)
            assert asked.wait(30)
        assert isinstance(reply.exception(), requests.ConnectionError)
        let_go.set()


def test_a_busy_writer_is_a_clear_refusal_and_the_small_model_answers(url, tmp_path, monkeypatch):
    install_tiny_writer(tmp_path / "models")
    monkeypatch.setattr("bot.pipeline.writer_process.MAX_REQUESTS", 0)
    browser = client(url)
    script = requests.post(f"{url}/api/suggest", json=ASKED)
    tool = browser.post(f"{url}/answer", ASKED, headers={"Accept": "application/json"})
    without_javascript = browser.post(url, ASKED)
    for reply in (script, tool, without_javascript):
        assert (reply.status_code, reply.headers["Retry-After"]) == (503, "15")
        assert "writer is busy; try again in 15 seconds" in reply.text
    assert script.headers["Content-Type"] == "application/json"
    assert "The title needs work" in without_javascript.text
    assert requests.post(f"{url}/api/suggest", json=ASKED | {"fast": True}).json()["titles"]


def test_two_words_are_too_short_not_empty(url, bot):
    bot("import", SAMPLES)
    page = client(url).post(url, {"markdown": "reverse string"}).text
    assert "too short" in page and "Related" not in page


def test_the_writer_answers_unless_asked_to_be_fast(url, tmp_path, drafter):
    install_tiny_writer(tmp_path / "models")
    ask = lambda **more: requests.post(f"{url}/api/suggest", json=ASKED | more).json()["model"]  # noqa: E731
    assert ask(fast=True) == drafter.version != ask()


def test_restore_is_refused_while_the_server_runs(url, bot, tmp_path):
    bot("backup", tmp_path / "copy.db")
    assert "in use" in bot("restore", tmp_path / "copy.db", status=1).output
