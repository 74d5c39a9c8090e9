"""Signing in and out, and requests that another web site makes a browser send."""

import re
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import requests
from sqlite_utils import Database

from bot.demo import SAMPLES
from storage import facts, reviewers, sessions, verdicts
from storage.schema import migrations
from tests.fakes import write_jsonl
from tests.signing_in import client, link_to
from tests.web import TEAM, Tab, fill_queue

PAGES = ("/", "/digest", "/review", "/review/stackoverflow/1", "/userscript", "/nowhere")
ASKED = {
    "markdown": "I want to remove duplicates from a list.\n\n    list(set(orders))",
    "tags": "python",
}


@pytest.fixture
def url(home, api, serve):
    fill_queue(home, api)
    return serve(home)


@pytest.fixture
def token(url, bot):
    return bot("reviewers", "add", "grace").stdout.strip()


def sign_in(url, secret, **fields):
    return requests.post(f"{url}/sign-in", {"token": secret} | fields, allow_redirects=False)


def status(url, **options):
    return requests.get(f"{url}/digest", **options).status_code


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_every_page_needs_a_sign_in_on_loopback_too(url, token):
    """A bare proxy's requests look just like these."""
    for page in PAGES:
        refused = requests.get(url + page)
        assert refused.status_code == 401
        assert "List problem" not in refused.text
        assert requests.get(url + page, headers=bearer(token)).ok or page == "/nowhere"
    for action in ("/", "/answer", "/review/next", "/review/accept"):
        assert requests.post(url + action, json={}).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
        {"X-CSRF-Token": "stale"},
    ],
)
def test_a_signed_in_browser_acts_only_for_our_own_pages(url, headers):
    browser = client(url)
    assert browser.post(f"{url}/answer", ASKED, headers={"Origin": url}).ok
    assert browser.post(f"{url}/answer", ASKED, headers=headers).status_code == 403


def test_a_link_works_once_even_in_a_race(url):
    link = link_to(url)
    assert requests.get(link).ok  # as a preview does
    with ThreadPoolExecutor(8) as browsers:
        replies = list(browsers.map(sign_in, [url] * 8, [link] * 8))
    assert sorted(reply.status_code for reply in replies) == [303] + [401] * 7


@pytest.mark.parametrize("direction", [1, -1])
def test_links_and_sessions_expire_and_a_wrong_clock_destroys_neither(url, clock, direction):
    link = link_to(url)
    cookies = client(url).cookies
    clock.sleep(direction * sessions.LINK_SECONDS)
    assert sign_in(url, link).status_code == 401
    assert status(url, cookies=cookies) == 200
    clock.sleep(direction * sessions.SESSION_SECONDS)
    assert status(url, cookies=cookies) == 401
    client(url)
    clock.sleep(-direction * (sessions.SESSION_SECONDS + sessions.LINK_SECONDS))
    assert status(url, cookies=cookies) == 200
    assert sign_in(url, link).status_code == 303


def test_no_secret_stands_in_for_another_or_is_stored(url, token, home):
    reply = sign_in(url, token)
    ((name, session),) = reply.cookies.items()
    link = link_to(url).partition("#")[2]
    assert "HttpOnly" in reply.headers["Set-Cookie"]
    assert status(url, cookies={name: session}) == 200
    assert sign_in(url, session).status_code == 401
    for secret in (session, link):
        assert status(url, headers=bearer(secret)) == 401
    for secret in (token, link):
        assert status(url, cookies={name: secret}) == 401
    stored = b"".join(path.read_bytes() for path in home.folder.glob("*.db*"))
    assert not any(secret.encode() in stored for secret in (token, session, link))


def test_a_cookie_that_holds_a_token_is_refused_and_deleted(url, token):
    reply = requests.get(f"{url}/digest", cookies={"retitle_token": token})
    assert reply.status_code == 401
    assert reply.headers["Set-Cookie"].startswith("retitle_token=;")


def test_signing_out_ends_that_session_and_frees_the_card(url, token):
    tab = Tab(url)
    phone = client(url)
    copied = tab.http.cookies.copy()
    tab.do("next")
    assert tab.http.post(f"{url}/sign-out").url == f"{url}/sign-in"
    assert status(url, cookies=copied) == 401
    assert phone.get(f"{url}/digest").ok
    other = Tab(url, token)
    other.do("next")
    assert other.card == 1


def test_removal_ends_everything_and_signing_in_again_works(url, token, bot):
    browser = client(url, "grace")
    link = link_to(url, "grace")
    Tab(url, token).do("next")
    (row,) = bot("reviewers", "list", "--json").rows
    assert (row["name"], row["has_token"], row["browsers"], row["links"]) == ("grace", True, 1, 1)
    bot("reviewers", "remove", "GRACE")
    assert "no reviewer" in bot("reviewers", "remove", "grace", status=1).output
    assert status(url, headers=bearer(token)) == 401
    assert status(url, cookies=browser.cookies) == 401
    assert sign_in(url, link).status_code == 401
    tab = Tab(url)
    tab.do("next")
    assert tab.card == 1
    page = browser.post(f"{url}/sign-out").text
    wanted = re.search(r'name="wanted" value="(.*?)"', page)[1]
    assert sign_in(url, link_to(url), wanted=wanted).headers["Location"] == "/review"


def test_a_restore_brings_back_no_session(home, bot, tmp_path):
    with home.connect() as db:
        secret = sessions.start(db, "ada", home.clock.now())
    bot("backup", tmp_path / "copy.db")
    bot("restore", tmp_path / "copy.db")
    with home.connect() as db:
        assert sessions.reviewer_of(db, secret, home.clock.now()) is None


def test_a_verdict_carries_one_spelling_of_the_name(url, token, bot, db):
    assert "already" in bot("reviewers", "add", "Grace", status=1).output
    link = bot("reviewers", "link", "GRACE").stdout
    assert link.startswith(f"{url}/sign-in#")
    assert "grace" in requests.get(url, cookies=sign_in(url, link).cookies).text
    tab = Tab(url, token)
    tab.do("next")
    tab.do("reject", reason="fine")
    bot("verdict", 3, "reject", "--reason", "fine", "--reviewer", "GrAcE")
    assert [verdicts.standing(db, card).reviewer for card in (1, 3)] == ["grace", "grace"]


def test_a_home_with_two_spellings_keeps_the_work_and_tokens_of_both(home):
    old = Database(sqlite3.connect(home.database))
    migrations.apply(old, stop_before=migrations.pending(old)[9].name)
    with old.conn:
        for card, name in enumerate(["Éva", "éva"], 1):
            old.execute(
                "INSERT INTO reviewers VALUES (?, ?, ?)", [name, sessions.hash_of(name), card]
            )
            old.execute(
                "INSERT INTO verdicts (question, reviewer, action, title, reason, fault, model, "
                "earlier_state, at) VALUES (?, ?, 'reject', '', 'fine', '', '', 'open', 1)",
                [card, name],
            )
            old.execute("INSERT INTO skips VALUES (?, 7, ?)", [name, card])
            facts.REVIEWER_TAGS.put(old, [f"tag{card}"], name)
        old.execute(
            "INSERT INTO questions (id, site, question_id, title, tags, link, answer_count, "
            "author, author_link, license, seen_at, state) "
            "VALUES (7, 's', 7, '', '[]', '', 0, '', '', '', 1, 'open')"
        )
    old.close()
    with home.connect() as db:
        assert [reviewers.name_for(db, token) for token in ("Éva", "éva")] == ["Éva", "Éva"]
        assert [row["reviewer"] for row in db["verdicts"].rows] == ["Éva", "Éva"]
        assert list(db["skips"].rows) == [{"reviewer": "Éva", "question": 7, "until": 2}]
        assert facts.REVIEWER_TAGS.get(db, reviewers.known_as(db, "ÉVA")) == ["tag1", "tag2"]
        reviewers.remove(db, "éva")
        assert reviewers.everyone(db, 0) == []


def test_two_homes_on_one_host_keep_their_own_cookies(url, home, serve, tmp_path):
    shutil.copytree(home.folder, tmp_path / "copy")
    other = serve(replace(home, folder=tmp_path / "copy"))
    browser = client(url)
    assert browser.get(f"{other}/digest").status_code == 401
    browser.post(f"{other}/sign-in", {"token": link_to(other)})
    assert browser.get(f"{other}/digest").ok
    assert browser.get(f"{url}/digest").ok


@pytest.mark.parametrize("wanted", ["//other.test", "/\\other.test", "http://other.test", "/\t/x"])
def test_signing_in_leads_only_to_this_server(url, token, wanted):
    assert sign_in(url, token, wanted=wanted).headers["Location"] == "/review"


@pytest.mark.parametrize("query", ["?from=a+b", "?at=10:30", "?q=%C3%A9,~x"])
def test_signing_in_leads_to_the_card_that_was_asked_for(url, token, query):
    card = f"/review/stackoverflow/2{query}"
    wanted = re.search(r'name="wanted" value="(.*?)"', requests.get(url + card).text)[1]
    assert sign_in(url, token, wanted=wanted).headers["Location"] == card


def test_links_keep_the_path_of_the_public_address(make_home, serve, bot):
    url = serve(make_home('[web]\nurl = "https://retitle.test/titles"'))
    assert bot("reviewers", "link").stdout.startswith("https://retitle.test/titles/sign-in#")
    for path in ("/review", "/titles/review"):  # a proxy may strip the path, or not
        page = requests.get(url + path).text
        assert 'action="/titles/sign-in"' in page
        assert 'value="/titles/review"' in page


def test_a_proxy_on_loopback_may_be_the_public_address(make_home, serve):
    url = serve(make_home('[web]\nurl = "http://localhost:8080"'))
    proxied = {"Origin": "http://localhost:8080", "X-Forwarded-For": "127.0.0.1"}
    assert client(url).post(f"{url}/answer", ASKED, headers=proxied).ok


@pytest.mark.parametrize(
    ("config", "headers"),
    [(TEAM, {}), ("", {"Host": "127.0.0.1.rebound.test"}), ("", {"X-Forwarded-For": "127.0.0.1"})],
)
def test_suggestions_need_a_token_beyond_loopback(make_home, serve, config, headers):
    reply = requests.post(f"{serve(make_home(config))}/api/suggest", json=ASKED, headers=headers)
    assert reply.status_code == 401
    assert "bearer" in reply.json()["error"]


@pytest.mark.parametrize(
    "link", ["https://team.test/q/5", "https://stackoverflow.com/q/9000000001"]
)
def test_without_a_token_only_public_questions_are_related(home, serve, bot, tmp_path, link):
    url = serve(home)
    token = bot("reviewers", "add", "grace").stdout.strip()
    private = ASKED | {"title": "Secret list", "id": 5, "site": "team.test", "link": link}
    bot("import", SAMPLES, write_jsonl(tmp_path / "team.jsonl", [private]))

    def related(headers):
        found = requests.post(f"{url}/api/suggest", json=ASKED, headers=headers).json()
        return [near["title"] for near in found["related"]]

    assert "Secret list" in related(bearer(token))
    assert "Secret list" not in related({})
    assert "Python list problem" in related({})


def test_no_link_is_made_or_printed_for_a_log(db):
    command = [sys.executable, "-m", "bot", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        said = [server.stderr.readline() for _ in range(2)]
        server.terminate()
    assert "bot reviewers link" in said[1]
    assert db["sign_in_links"].count == 0
