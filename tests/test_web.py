import shutil
import threading
from http.client import HTTPConnection

import pytest
import requests
from playwright.sync_api import sync_playwright

from bot.demo import SAMPLES
from bot.web.server import MAX_REQUEST, Server
from tests.fakes import question, seed

ATTACK = "</textarea><script>document.title='owned'</script>"


@pytest.fixture
def site(home, bot):
    bot("import", SAMPLES)
    with Server(home, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_json_endpoint(site):
    asked = {
        "code": "books.sort()",
        "language": "javascript",
        "description": "I want to sort books by year.",
    }
    found = requests.post(f"{site.url}/api/suggest", json=asked).json()
    assert "".join(text for text, _ in found["marked"][0]) == found["titles"][0]
    assert any(copied for _, copied in found["marked"][0]) and len(found["related"]) == 3


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "JSON object"),
        ("{}", "no title"),
        ('{"code": 1}', "not text"),
    ],
)
def test_bad_requests_name_the_cause(site, data, cause):
    reply = requests.post(f"{site.url}/api/suggest", data=data)
    assert reply.status_code == 400 and cause in reply.json()["error"]


def test_large_requests_and_foreign_host_names_are_refused(site):
    connection = HTTPConnection("127.0.0.1", site.server_port)
    connection.request("POST", "/api/suggest", headers={"Content-Length": str(MAX_REQUEST + 1)})
    assert connection.getresponse().status == 413
    assert requests.get(f"{site.url}/digest", headers={"Host": "rebound.test"}).status_code == 403


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_in_a_browser(site, home, db):
    seed(home, db, question(1, title=ATTACK))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(site.url)
        page.get_by_label("Code").fill(f"orders = list(set(orders))  # {ATTACK}")
        page.get_by_label("What do you want").fill("I want to remove duplicates from a list.")
        page.get_by_role("button").click()
        assert "duplicates" in page.locator("#titles mark").first.locator("..").inner_text()
        assert page.locator("#related li").first.inner_text() == "Python list problem"
        assert ATTACK in page.get_by_label("Code").input_value()
        page.get_by_role("link", name="digest").click()
        assert ATTACK in page.inner_text("body") and page.locator("script").count() == 0
        assert all(url.startswith(site.url) for url in fetched)
