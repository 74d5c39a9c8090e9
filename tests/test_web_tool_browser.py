"""Signing in and the web tool, in Chromium."""

import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from bot.web.server import Server
from tests.browser import CHROMIUM, DESKTOP, SMALL_PHONE, TEAM_HOST
from tests.fakes import WITH_DRAFTS
from tests.signing_in import end_sessions, link_to, sign_in
from tests.tiny_writer import install_tiny_writer

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=30_000)

BODY = "I want to remove the duplicates from a list. How can I keep their order?"


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context(**SMALL_PHONE) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert not errors


@pytest.fixture
def url(make_home, serve):
    return serve(make_home(WITH_DRAFTS))


def fill_in(page, url):
    sign_in(page.context, url)
    page.goto(url)
    page.get_by_label("Title").fill("list problem")
    page.get_by_label("Body").fill(BODY)


def test_a_link_outlives_a_preview_and_signs_a_phone_in_once(browser, page, url):
    link = link_to(url.replace("127.0.0.1", TEAM_HOST), "Grace")
    sent = []
    with browser.new_context(**DESKTOP) as preview:
        preview.on("request", lambda request: sent.append(request.method))
        preview.new_page().goto(link, wait_until="networkidle")
    assert set(sent) == {"GET"}
    page.goto(link)
    page.get_by_role("button", name="Sign in").tap()
    expect(page.get_by_text("Grace")).to_be_in_viewport(ratio=1)
    assert "#" not in page.url
    page.get_by_role("button", name="Sign out").tap()
    expect(page.get_by_label("Your link or token")).to_be_visible()
    page.goto(link)
    page.get_by_role("button", name="Sign in").tap()
    expect(page.get_by_role("alert")).to_contain_text("may have been used")


def test_the_demo_signs_in_through_a_private_file_and_says_what_it_is(page, bot, monkeypatch):
    opened, ending, had_a_home = [], threading.Event(), []

    def late_check(home, view):
        ending.wait()
        time.sleep(1)
        had_a_home.append(home.folder.exists())
        return 0, ""

    def look(server):
        path = Path(urlsplit(opened[0]).path)
        assert opened[0] == path.as_uri()
        assert path.parent.stat().st_mode & 0o077 == 0
        page.goto(opened[0], wait_until="commit")
        page.wait_for_url(f"{server.url}/review")
        for address in ("/", "/digest", "/review"):
            page.goto(server.url + address)
            expect(page.locator(".demo-banner")).to_be_in_viewport()
            page.wait_for_load_state("networkidle")
            expect(page.locator("a[href*='stackoverflow.com']")).to_have_count(0)
        page.goto(f"{server.url}/digest")
        page.get_by_role("link", name="Review it").first.tap()
        page.wait_for_url(f"{server.url}/review/datascience/*")
        ending.set()

    monkeypatch.setattr("bot.review.freshness.refresh", late_check)
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr(Server, "wait", look)
    assert "sign-in#" not in bot("demo", "--browser").output
    assert had_a_home == [True]  # or the check would make a new database there
    assert not Path(urlsplit(opened[0]).path).parent.exists()


def test_typing_outlives_a_reload_back_and_a_new_sign_in(page, url):
    fill_in(page, url)
    page.reload()
    page.goto(f"{url}/digest")
    page.go_back()
    expect(page.get_by_label("Title")).to_have_value("list problem")
    end_sessions(url)
    page.get_by_role("button", name="Check").tap()
    expect(page.locator("#answer")).to_contain_text("signed out")
    page.reload()
    page.get_by_label("Your link or token").fill(link_to(url))
    page.keyboard.press("Enter")
    expect(page.get_by_label("Title")).to_have_value("list problem")
    expect(page.get_by_label("Body")).to_have_value(BODY)


def test_folded_code_is_kept_but_not_sent(page, url):
    fill_in(page, url)
    page.locator("summary").tap()
    page.get_by_label("Code").fill("folded_away()")
    for is_sent in (True, False):
        with page.expect_request("**/answer?fast") as asked:
            page.get_by_role("button", name="Check").tap()
        assert ("folded_away" in asked.value.post_data) == is_sent
        expect(page.locator("#progress")).to_be_empty()  # the page has scrolled to the answer
        expect(page.locator("#left-out")).to_be_visible(visible=not is_sent)
        page.locator("summary").tap()
    expect(page.get_by_label("Code")).to_have_value("folded_away()")


def test_the_writers_answer_follows_the_small_models_and_keeps_the_focus(page, url, tmp_path):
    install_tiny_writer(tmp_path / "models")
    held = []
    page.route("**/answer", lambda route: held.append(route))
    fill_in(page, url)
    page.get_by_role("button", name="Check").tap()
    expect(page.locator("#progress")).to_contain_text("small model's answer")
    expect(page.locator("#progress")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("#titles")).to_be_in_viewport()
    page.get_by_role("button", name="Copy").first.focus()
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#progress")).to_have_text("This is the writer's answer.")
    expect(page.locator("#result:focus-within")).to_have_count(1)


def test_the_body_is_tidied_and_each_fix_is_a_switch(page, url):
    fill_in(page, url)
    page.get_by_label("Body").fill(typed := f"{BODY}\nI recieve a set. Thanks in advance")
    page.get_by_role("button", name="Check the title").click()
    copy = page.get_by_role("button", name="Copy the body")
    expect(copy).to_have_attribute("data-copy", f"{BODY}\nI receive a set.")
    page.get_by_label("Spelling").click()
    expect(copy).to_have_attribute("data-copy", f"{BODY}\nI recieve a set.")
    expect(page.locator("#tidied .post del")).to_have_text("Thanks in advance")
    expect(page.locator("#markdown")).to_have_value(typed)
