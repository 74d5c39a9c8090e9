"""Sign-in, and requests that another web site makes a browser send."""

import re

import pytest
import requests

from storage import verdicts
from tests.web import TEAM, Tab, fill_queue

PAGES = ("/", "/digest", "/review", "/review/stackoverflow/1", "/userscript", "/nowhere")


@pytest.fixture
def team(make_home, api, serve):
    home = make_home(TEAM)
    fill_queue(home, api)
    return serve(home)


@pytest.fixture
def token(team, bot):
    return bot("reviewers", "add", "grace").stdout.strip()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.test"},
        {"Host": "127.0.0.1.rebound.test"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_loopback_serves_only_its_own_pages_and_scripts(home, serve, headers):
    url = serve(home)
    assert requests.post(f"{url}/review/next", json={}, headers={"Origin": url}).ok
    assert requests.post(f"{url}/review/next", json={}, headers=headers).status_code == 403


def test_every_page_needs_a_token_that_can_be_revoked(team, token, bot, tmp_path):
    bearer = {"Authorization": f"Bearer {token}"}
    for page in PAGES:
        refused = requests.get(team + page)
        assert refused.status_code == 401 and "List problem" not in refused.text
        assert requests.get(team + page, headers=bearer).ok or page == "/nowhere"
    assert "bearer" in requests.post(f"{team}/api/suggest", json={}).json()["error"]
    assert [row["name"] for row in bot("reviewers", "list", "--json").rows] == ["grace"]
    assert "already" in bot("reviewers", "add", "grace", status=1).output
    assert not any(token.encode() in p.read_bytes() for p in (tmp_path / "home").glob("*.db*"))
    bot("reviewers", "remove", "grace")
    assert requests.get(f"{team}/digest", headers=bearer).status_code == 401
    assert "no reviewer" in bot("reviewers", "remove", "grace", status=1).output


def test_a_verdict_carries_the_name_on_the_token(team, token, db):
    tab = Tab(team, token)
    tab.do("next")
    tab.do("reject", reason="fine")
    assert verdicts.standing(db, 1).reviewer == "grace"


def test_a_signed_in_browser_must_send_its_csrf_token(team, token):
    browser = requests.Session()
    assert browser.post(f"{team}/sign-in", {"token": "wrong"}).status_code == 401
    page = browser.post(f"{team}/sign-in", {"token": token, "wanted": "/review/stackoverflow/2"})
    assert page.url.endswith("/review/stackoverflow/2") and token not in page.text
    assert "HttpOnly" in page.history[0].headers["Set-Cookie"]
    csrf = re.search(r'name="csrf-token" content="(\w+)"', page.text)[1]
    assert browser.post(f"{team}/review/next", json={}).status_code == 403
    assert browser.post(f"{team}/review/next", json={}, headers={"X-CSRF-Token": csrf}).ok
    assert browser.post(f"{team}/sign-out", {"csrf_token": csrf}).status_code == 401


@pytest.mark.parametrize("wanted", ["//other.test", "/\\other.test", "http://other.test", "/\t/x"])
def test_signing_in_leads_only_to_this_server(team, token, wanted):
    fields = {"token": token, "wanted": wanted}
    reply = requests.post(f"{team}/sign-in", fields, allow_redirects=False)
    assert reply.headers["Location"] == "/review"


def test_links_keep_the_path_of_the_public_address(make_home, serve, bot):
    url = serve(make_home('[web]\nurl = "https://retitle.test/titles"'))
    for path in ("/review", "/titles/review"):  # a proxy may strip the path, or not
        page = requests.get(url + path).text
        assert 'action="/titles/sign-in"' in page and 'value="/titles/review"' in page
