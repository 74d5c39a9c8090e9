"""The userscript in Chromium, on a mock edit page that is served on loopback."""

import base64
import json
import re
import threading
import zlib
from dataclasses import replace
from importlib.metadata import version

import pytest
from playwright.sync_api import expect
from werkzeug import Response
from werkzeug.serving import make_server

from bot.review.edit_link import PREFIX, Post, Summary, normalised, prefilled_link
from bot.web.userscript import userscript_source
from tests.browser import CHROMIUM, DESKTOP, PHONE, chromium
from tests.edit_page import EDITORS, edit_page, fill_in, form_of
from tests.test_edit_link import random_edit, unpacked

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=30_000)

OLD = Post(
    "Kiln problem", ["ceramics", "heat"], "Hi 😀 i *fire* it &amp; wait  \nkiln.on()\n\nThanks"
)
NEW = Post(
    "Why does my kiln stay cold?",
    ["ceramics", "kiln", "c++"],
    "😀 I *fire* it &amp; wait  \n```\nkiln.on()\n```",
)
SUMMARY = Summary("Clearer title", "formatted code; removed noise", "retagged")
UNTOUCHED = [OLD.title, OLD.markdown, "ceramics heat", ""]
FILLED = [NEW.title, NEW.markdown, "ceramics kiln c++", SUMMARY.text]
WITHOUT_BODY = [NEW.title, OLD.markdown, FILLED[2], "Clearer title; retagged"]


def fragment(old=OLD, new=NEW, summary=SUMMARY):
    return prefilled_link("", old, new, summary)


def packed(edit):
    return PREFIX + base64.urlsafe_b64encode(zlib.compress(json.dumps(edit).encode())).decode()


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def site():
    def app(environ, start):
        return Response(server.html, mimetype="text/html")(environ, start)

    server = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()


@pytest.fixture
def visit(browser, site):
    contexts, errors = [], []

    def visit(link=None, post=OLD, editor="classic", size=DESKTOP):
        script = userscript_source()
        site.html = edit_page(post.title, post.markdown, post.tags, script, EDITORS[editor])
        contexts.append(context := browser.new_context(**size))
        context.on("weberror", lambda error: errors.append(error.error))
        page = context.new_page()
        link = fragment() if link is None else link
        page.goto(f"http://127.0.0.1:{site.port}/posts/1/edit{link}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors


def says(page, text):
    expect(page.locator("#retitle-panel")).to_contain_text(text)


def paste_link(page, link):
    page.goto(page.url.partition("#")[0] + link)


def press_enter_on_the_offer(page):
    says(page, "This link holds an edit")
    page.keyboard.press("Enter")


@pytest.mark.parametrize("editor", ["classic", "stacks"])
def test_the_changes_are_shown_and_one_key_fills_them_in(visit, editor):
    page = visit(editor=editor)
    says(page, "+kiln")
    assert "Thanks" in "".join(page.locator("del").all_inner_texts())
    assert form_of(page) == UNTOUCHED
    page.focus(".js-post-title-field")  # as a page may do; Enter there would save
    assert fill_in(page) == FILLED and page.evaluate("window.checked")
    page.keyboard.press("Enter")
    assert form_of(page) == FILLED


def test_one_tap_on_a_narrow_phone(visit):
    page = visit(size=PHONE | {"viewport": {"width": 320, "height": 560}})
    page.get_by_role("button", name="Fill in").tap()
    says(page, "The edit is in the form")
    assert form_of(page) == FILLED
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_key_that_is_still_held_fills_nothing(visit):
    page = visit("")
    page.keyboard.down("Enter")
    paste_link(page, fragment())
    says(page, "This link holds an edit")
    page.keyboard.down("Enter")
    page.wait_for_timeout(100)
    assert form_of(page) == UNTOUCHED


def test_python_and_the_script_agree_on_any_text(visit):
    page = visit("")
    for seed in range(12):
        old, new = random_edit(seed)
        page.fill(".js-post-title-field", OLD.title)
        page.fill(".js-post-body-field", f"\n{old}\n")
        reviewed = Post(OLD.title, [], old.replace("\n", "\r\n"))
        paste_link(page, fragment(reviewed, Post(f"Title {seed}", [], new)))
        says(page, f"Title {seed}")
        assert normalised(fill_in(page)[1]) == normalised(new)


def test_a_changed_body_is_left_alone_and_out_of_the_summary(visit):
    changed = replace(OLD, markdown=OLD.markdown + "\n\nThank you.")
    page = visit(post=changed)
    says(page, "The body is not the text that you reviewed")
    page.keyboard.press("Enter")
    assert form_of(page) == [OLD.title, changed.markdown, *UNTOUCHED[2:]]
    page.get_by_role("button", name="without the body").click()
    says(page, "Filled in the title and tags, but not the body")
    assert form_of(page) == [NEW.title, changed.markdown, *WITHOUT_BODY[2:]]


def test_a_changed_title_stops_everything(visit):
    page = visit(post=replace(OLD, title="Another editor's title"))
    says(page, "The title is not the one that you reviewed")
    page.keyboard.press("Enter")
    assert form_of(page)[1:] == UNTOUCHED[1:] and not page.locator("#retitle-panel button").count()


@pytest.mark.parametrize(
    ("editor", "where"), [("classic", ".js-post-body-field"), ("stacks", ".js-editor")]
)
def test_what_is_typed_after_the_offer_is_kept(visit, editor, where):
    page = visit(editor=editor)
    says(page, "This link holds an edit")
    page.locator(where).press_sequentially("mine")
    page.get_by_role("button", name="Fill in").click()
    says(page, "The body is not the text that you reviewed")
    assert "mine" in page.locator(where).evaluate("node => node.value ?? node.textContent")


def test_a_summary_that_was_typed_is_kept(visit):
    page = visit("")
    page.fill(".js-post-edit-comment-field", "see the comments")
    paste_link(page, fragment())
    assert fill_in(page)[3] == f"{SUMMARY.text}; see the comments"


@pytest.mark.parametrize("editor", ["unknown", "stacks"])
def test_a_body_that_does_not_read_back_is_offered_for_copying(visit, editor):
    page = visit(editor=editor)
    page.evaluate(
        "() => { window.mangle = (code) =>"
        " code.textContent.includes('```') && (code.textContent = 'mangled') }"
    )
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press_enter_on_the_offer(page)
    page.get_by_role("button", name="Copy the body").click()
    says(page, "Copied")
    assert page.evaluate("navigator.clipboard.readText()") == NEW.markdown
    assert form_of(page) == WITHOUT_BODY


@pytest.mark.parametrize("tags", [["ceramics", "heat", "a", "b", "c"], ["ceramics", "kiln"]])
def test_tags_that_no_longer_fit_are_left_and_out_of_the_summary(visit, tags):
    page = visit(post=replace(OLD, tags=tags))
    press_enter_on_the_offer(page)
    says(page, "Filled in the title and body, but not the tags")
    assert form_of(page)[2:] == [" ".join(tags), SUMMARY._replace(tags="").text]


def test_a_title_alone(visit):
    link = fragment(Post(OLD.title, OLD.tags), Post(NEW.title, OLD.tags), Summary("Clearer title"))
    page = visit(link)
    says(page, "Check that it is still what you reviewed")
    assert fill_in(page) == [NEW.title, *UNTOUCHED[1:3], "Clearer title"]


def test_a_title_that_is_left_to_write_is_not_in_the_summary(visit):
    page = visit(fragment(new=replace(NEW, title="")))
    assert fill_in(page) == [OLD.title, *FILLED[1:3], "Formatted code; removed noise; retagged"]
    says(page, "write the title in your own words")


def test_a_part_that_was_saved_earlier_is_not_in_the_summary(visit):
    page = visit(post=replace(OLD, title=NEW.title))
    assert fill_in(page)[3] == "Formatted code; removed noise; retagged"


def test_after_back_it_knows_its_own_edit(visit):
    page = visit()
    fill_in(page)
    page.goto(page.url.partition("/posts")[0] + "/elsewhere")
    page.go_back()
    says(page, "The edit is in the form")
    assert form_of(page) == FILLED


def test_a_summary_that_came_back_without_the_body_loses_those_words(visit):
    page = visit()
    fill_in(page)
    page.fill(".js-post-body-field", OLD.markdown)
    page.evaluate("dispatchEvent(new Event('pageshow'))")
    says(page, "This link holds an edit")
    assert form_of(page) == WITHOUT_BODY
    page.get_by_role("button", name="Fill in").click()
    says(page, "The edit is in the form")
    assert form_of(page) == FILLED


def test_all_of_a_link_stays_text(visit):
    markup = "</textarea><img/src=x>\u202e"
    page = visit(fragment(new=Post(markup, [markup], markup), summary=Summary(markup)))
    says(page, "<img/src=x>[U+202E]")
    assert fill_in(page) == [markup] * 4 and not page.locator("img").count()


def test_bad_links_say_what_is_wrong(visit):
    edit = unpacked(fragment())
    page = visit("")
    for link, message in [
        (fragment()[:-9], "cut short"),
        ("#retitle=%7B%22title%22", "another version"),
        (packed(edit | {"tags": {"add": ["two words"], "remove": []}}), "damaged"),
        (packed(edit | {"body": edit["body"] | {"splices": [[0, 2, "x"]]}}), "body is not"),
        (packed(edit | {"padding": " " * 2_000_000}), "damaged"),
    ]:
        paste_link(page, link)
        says(page, message)
        assert form_of(page) == UNTOUCHED


def test_the_version_follows_the_release():
    assert re.search(r"@version +(\S+)", userscript_source())[1] == f"1.{version('retitle')}"
