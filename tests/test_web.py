"""The web tool and its JSON endpoint."""

import html
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from bot.demo import SAMPLES
from bot.web.app import MAX_REQUEST
from model.questions.question import MAX_BODY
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
