"""The pages and the userscript in Chromium. The edit page is our own: no site is asked."""

import re

import pytest
import requests
from playwright.sync_api import expect

from storage import verdicts
from tests.browser import CHROMIUM, DESKTOP, PHONE, TEAM_HOST
from tests.edit_page import edit_page, fill_in
from tests.fakes import DRAFT, WITH_DRAFTS
from tests.signing_in import sign_in
from tests.web import MARKDOWN, TEAM, fill_queue, shows

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=30_000)

MARKUP = "</textarea><img src=x onerror=\"document.title='run'\">"


@pytest.fixture
def visit(browser, serve):
    """Opens a page. Links to the site lead to our edit page, with the served userscript on it."""
    contexts, complaints = [], []

    def visit(url, size=DESKTOP, userscript="", title="List problem 1"):
        contexts.append(context := browser.new_context(**size))
        form = edit_page(title, MARKDOWN, ["python"], userscript)
        reply = {"body": form, "content_type": "text/html; charset=utf-8"}
        context.route(re.compile("^https://"), lambda route: route.fulfill(**reply))
        context.on("weberror", lambda error: complaints.append(error.error))
        context.on("console", lambda m: "Security Policy" in m.text and complaints.append(m.text))
        if url.startswith("http"):
            sign_in(context, url)
        page = context.new_page()
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not complaints


@pytest.fixture
def queue(make_home, api, serve):
    def start(config=WITH_DRAFTS, **changes):
        home = make_home(config)
        fill_queue(home, api, **changes)
        return serve(home)

    return start


def userscript(url):
    return requests.get(f"{url}/retitle.user.js").text


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= document.body.clientWidth")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_reports_link_and_one_key_or_tap_fill_in_the_edit_form(queue, visit, size):
    url = queue()
    page = visit(f"{url}/review/stackoverflow/2", size, userscript(url), "List problem 2")
    shows(page, 2)
    with page.context.expect_page() as opened:
        page.tap("[data-do=accept]") if size is PHONE else page.keyboard.press("a")
    title, body, tags, summary = fill_in(opened.value)
    assert title == DRAFT and opened.value.evaluate("window.checked && !window.opener")
    assert body == "I want to remove the duplicates from a list. How can I keep their order?"
    assert "machine-drafted" in summary and "noise" in summary and "list tag" in summary
    assert tags == "python list" and fits(page)


def test_where_drafts_are_banned_the_reviewer_writes_the_title(queue, visit):
    url = queue("")
    page = visit(f"{url}/review/stackoverflow/1", userscript=userscript(url))
    shows(page, 1)
    page.keyboard.press("a")
    page.keyboard.type(DRAFT)
    expect(page.locator("#doubt")).to_contain_text("too near a draft")  # the link was a report's
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    page.keyboard.type(" as we dedupe")
    with page.context.expect_page() as opened:
        page.keyboard.press("Enter")
    title, _, _, summary = fill_in(opened.value)
    assert title == "Remove the duplicates from a list as we dedupe" and "machine" not in summary


def test_the_keys_of_the_terminal(queue, visit, db):
    page = visit(f"{queue()}/review")
    shows(page, 1)
    page.keyboard.press("?")
    page.get_by_label("as soon as I accept").uncheck()
    page.keyboard.press("Escape")
    page.keyboard.type("s")
    shows(page, 2)
    page.keyboard.type("rv")
    shows(page, 3)
    assert verdicts.standing(db, 2).reason == "vague"
    page.keyboard.type("u")
    shows(page, 2)
    page.keyboard.press("t")
    page.keyboard.press("Backspace")
    page.keyboard.type("\n2f fe")  # no tag, the second draft, no capitals; then edit
    page.keyboard.type(" Safely\n")
    shows(page, 3)
    verdict = verdicts.standing(db, 2)
    assert verdict.title == f"{verdict.draft} Safely" and "keep the order" in verdict.draft
    assert [fix.kind for fix in verdict.edit.fixes] == ["noise"] and verdict.edit.tags == ["python"]
    page.keyboard.type("p")
    expect(page.locator("#pending")).to_contain_text(verdict.title)


def test_a_card_that_goes_does_not_close_the_editor_or_take_its_verdict(queue, visit, db, clock):
    url = queue()
    page = visit(f"{url}/review")
    shows(page, 1)
    page.keyboard.press("e")
    sql = "UPDATE questions SET holder = 'other', held_by = 'bo', held_until = ?"
    db.execute(sql, [clock.now() + 600])
    with page.expect_response("**/open"):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    page.keyboard.type(" surely")
    expect(page.locator("#title")).to_have_value(f"{DRAFT} surely")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("another reviewer has it")
    expect(page.locator("#typed")).to_contain_text(f"{DRAFT} surely")
    page.keyboard.press("n")
    expect(page.locator("#card")).to_contain_text("Other reviewers hold")
    assert verdicts.standing(db, 1) is None


def test_copying_works_over_plain_http(queue, visit):
    url = queue(WITH_DRAFTS + TEAM).replace("127.0.0.1", TEAM_HOST)
    page = visit(f"{url}/review/stackoverflow/3")
    shows(page, 3)
    assert not page.evaluate("navigator.clipboard")
    page.evaluate("window.open = () => null")  # as a strict popup blocker would
    page.keyboard.press("a")
    expect(page.locator("#notice")).to_contain_text("kept the edit page from opening")
    page.get_by_role("button", name="Add", exact=True).click()
    page.keyboard.press("ControlOrMeta+v")
    expect(page.locator("#links")).to_have_value(DRAFT)
    page.keyboard.press("Escape")
    page.evaluate("document.execCommand = () => false")
    page.keyboard.press("S")
    expect(page.locator("#notice")).to_contain_text("refused to copy the summary")


def test_question_text_stays_text_on_every_page(queue, visit):
    long_line = f"<pre>{'x' * 300}</pre><p>{'y' * 300}</p>"
    url = queue(title=MARKUP, author=MARKUP, tags=(MARKUP,), markdown=MARKUP + long_line)
    page = visit(f"{url}/review", PHONE)
    expect(page.locator(".card h1")).to_contain_text("<img")
    for _ in range(2):
        assert page.locator("img").count() == 0 and page.title() != "run" and fits(page)
        page.get_by_role("link", name="Digest").click()
        expect(page.locator("nav [aria-current]")).to_have_text("Digest")
