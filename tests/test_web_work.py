"""In Chromium, a reviewer's work outlasts reloads, second tabs, outages and lost replies."""

import re

import pytest
from playwright.sync_api import expect

from bot.review.body_edit import version_of
from storage import verdicts, work
from storage.work import Rewrite, Work
from tests.browser import CHROMIUM, DESKTOP, PHONE
from tests.fakes import DRAFT, WITH_DRAFTS, make_stale, question, seed
from tests.signing_in import end_sessions, sign_in
from tests.web import MARKDOWN, MESSY, Tab, fill_queue, posted, shows

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
expect.set_options(timeout=8_000)

TYPED = f"{DRAFT} Fast"
STAY = "if (location.host) localStorage['retitle: go to the edit page'] ??= 'false'"


@pytest.fixture
def url(make_home, api, serve):
    home = make_home(WITH_DRAFTS)
    fill_queue(home, api)
    return f"{serve(home)}/review"


@pytest.fixture
def visit(browser, url):
    """Opens the queue in a new browser, which does not go to the edit page by itself."""
    contexts, errors = [], []

    def visit(size=DESKTOP):
        context = browser.new_context(**size, permissions=["clipboard-read", "clipboard-write"])
        contexts.append(context)
        context.on("weberror", lambda error: errors.append(error.error))
        context.add_init_script(STAY)
        sign_in(context, url)
        return new_tab(context, url)

    yield visit
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page(visit):
    """On card 1, with the first fix off and TYPED in the editor."""
    page = visit()
    shows(page, 1)
    page.keyboard.type("f fe Fast")
    return page


def new_tab(context, url):
    page = context.new_page()
    page.goto(url)
    return page


def is_editing(page, title=TYPED):
    expect(page.locator("#title")).to_be_focused()
    expect(page.locator("#title")).to_have_value(title)
    expect(page.locator("[name=fix]").first).not_to_be_checked()


def until(page, condition):
    while not condition():
        page.wait_for_timeout(20)


def test_work_outlasts_escape_other_starts_a_reload_and_undo(page):
    page.keyboard.press("Escape")
    expect(page.locator("#typed")).to_contain_text(TYPED)
    page.keyboard.press("e")
    page.get_by_role("button", name="the asker's title").click()
    page.keyboard.type(" again")
    page.locator(".drafts label").nth(1).click()
    is_editing(page, "How to keep the order of a list without duplicates?")
    page.locator("#typed li", has_text=TYPED).get_by_role("button").click()
    page.reload()
    is_editing(page)
    expect(page.locator("#typed")).to_contain_text("List problem 1 again")
    page.locator("[name=fix]").last.click()
    page.keyboard.press("Enter")
    shows(page, 2)
    page.reload()
    shows(page, 2)
    page.keyboard.press("u")
    shows(page, 1)
    page.keyboard.press("e")
    is_editing(page)
    expect(page.locator("[name=fix]").last).not_to_be_checked()


def test_work_outlasts_a_dead_server_a_closed_tab_and_a_lapsed_sign_in(page, url, db, clock):
    context = page.context
    until(page, lambda: work.get(db, 1, "ada").texts == [TYPED])
    context.route("**/review/*", lambda route: route.abort())
    page.keyboard.type("er\n")
    expect(page.locator("#notice")).to_contain_text("What you typed is kept")
    end_sessions(url)
    context.unroute("**/review/*")
    page.keyboard.type("!\n")
    expect(page.locator("#notice")).to_contain_text("signed out")
    page.close()
    clock.sleep(601)
    sign_in(context, url)
    page = new_tab(context, url)
    is_editing(page, f"{TYPED}er!")
    assert work.get(db, 1, "ada").texts == [f"{TYPED}er!"]
    assert not page.evaluate("Object.keys(localStorage).some((key) => key.includes('unsent'))")


def test_letters_that_could_not_be_sent_come_back_with_an_undo(page, db):
    held = []
    page.route("**/accept", lambda route: held.append(route))
    page.route("**/{keep,open}", lambda route: route.abort())
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Waiting for the server")
    page.keyboard.type("est")
    held[0].continue_()
    shows(page, 2)
    expect(page.locator("#notice")).to_contain_text("cannot be reached")
    page.unroute("**/{keep,open}")
    page.keyboard.press("u")
    expect(page.locator("#typed")).to_contain_text(f"{TYPED}est")


def test_a_tap_on_a_late_completion_keeps_what_was_typed_since(visit):
    page, held = visit(PHONE), []
    shows(page, 1)
    page.keyboard.type("wHow to remove dupl")
    offer = page.locator("#offers button").first
    expect(offer).to_contain_text("duplicates")
    page.route("**/check", lambda route: held.append(route))
    page.keyboard.type("icate numbers")
    offer.tap()
    expect(page.locator("#title")).to_have_value("How to remove duplicate numbers")
    page.route("**/check", lambda route: route.abort())
    held[0].abort()
    expect(offer).to_be_hidden()


def test_a_phone_that_comes_back_online_sends_its_work_at_once(visit, db):
    page = visit(PHONE)
    shows(page, 1)
    page.keyboard.type("wHow to")
    expect(page.locator("#doubt")).to_contain_text("6/150")
    page.context.set_offline(True)
    page.keyboard.type(" remove duplicates")
    expect(page.locator("#notice")).to_contain_text("cannot be reached")
    expect(page.locator("#doubt")).to_be_empty()
    page.context.set_offline(False)
    expect(page.locator("#notice")).to_be_empty()
    assert work.get(db, 1, "ada").texts == ["How to remove duplicates"]


def test_the_markdown_opens_with_its_cursor_in_sight_above_a_keyboard(visit):
    page = visit(PHONE | {"viewport": {"width": 390, "height": 380}})
    shows(page, 1)
    page.keyboard.press("b")
    page.fill("#markdown", "A long post.\n\n" * 10)
    page.keyboard.press("Escape")
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("b")
    expect(page.locator("#markdown")).to_be_focused()
    assert 0 <= page.locator("#markdown").bounding_box()["y"] < 300


def test_the_post_catches_up_with_a_switch_after_an_outage(visit):
    page = visit()
    shows(page, 1)
    page.keyboard.press("b")
    page.route("**/preview", lambda route: route.abort(), times=1)
    page.get_by_label("Noise").click()
    expect(page.locator("#notice")).to_contain_text("cannot be reached")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#markdown")).to_have_value(re.compile("^Hi guys"))
    page.keyboard.press("Escape")
    expect(page.locator("#markdown")).to_be_hidden()


def test_help_copes_with_an_outage_before_the_first_card_and_while_it_is_open(visit):
    page = visit()
    shows(page, 1)
    page.route("**/open", lambda route: route.abort())
    page.reload()
    expect(page.locator("#notice")).to_contain_text("cannot be reached")
    page.keyboard.press("?")
    expect(page.locator("#notice")).to_contain_text("once the queue has loaded")
    page.unroute("**/open")
    page.reload()
    shows(page, 1)
    page.keyboard.press("?")
    page.route("**/open", lambda route: route.abort())
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#help #notice")).to_contain_text("cannot be reached")
    page.keyboard.press("Escape")
    expect(page.locator("body > #notice")).to_be_visible()


def test_a_title_can_be_copied_from_a_question_that_has_been_closed(page, api, db):
    api.add([question(1, **MESSY, closed=True)])
    make_stale(db)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("the question is closed")
    page.reload()
    page.locator("#typed").get_by_role("button", name="Copy").click()
    expect(page.locator("#notice")).to_have_text("Title copied.")
    assert page.evaluate("navigator.clipboard.readText()") == TYPED


def test_each_tab_has_its_own_card_and_a_reviewer_can_move_theirs(page, visit, url, db):
    with page.context.expect_page() as opened:
        page.evaluate("window.open(location.href)")  # with a copy of sessionStorage, as a duplicate
    shows(opened.value, 2)
    opened.value.goto(f"{url}/stackoverflow/1")
    expect(opened.value.get_by_role("alert")).to_contain_text("open in another tab")
    opened.value.close()
    other = Tab(url.removesuffix("/review"))
    assert "another tab" in other.do("open", card=1)["lost"]
    until(page, lambda: work.get(db, 1, "ada").texts == [TYPED])
    phone = visit(PHONE)
    phone.goto(f"{url}/stackoverflow/1")
    phone.get_by_role("button", name="Move it here").tap()
    is_editing(phone)
    page.keyboard.type("er\n")
    expect(page.locator("#typed")).to_contain_text(f"{TYPED}er")
    assert verdicts.standing(db, 1) is None


def test_a_tab_accepts_what_it_shows_and_takes_up_what_another_screen_typed(visit, db):
    page = visit()
    shows(page, 1)
    typed = Rewrite("phone", version_of(MARKDOWN), [], f"{MARKDOWN} From my phone.")
    page.route("**/open", lambda route: route.abort())
    work.put(db, 1, "ada", Work(rewrites=[typed]), [])
    page.get_by_label("Noise").click()
    expect(page.locator("#summary")).not_to_contain_text("noise")
    expect(page.locator("#post")).not_to_contain_text("From my phone")
    page.unroute("**/open")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(page.locator("#post")).to_contain_text("From my phone")
    until(page, lambda: page.keyboard.press("a") or verdicts.standing(db, 1))
    assert verdicts.standing(db, 1).edit.markdown.endswith("From my phone.")


def test_a_tag_that_is_begun_stops_an_accept_and_a_draft_is_edited_as_mended(visit, db):
    db.execute("UPDATE drafts SET titles = json_array('How to seperate the duplicates?')")
    page = visit(PHONE)
    shows(page, 1)
    page.fill("#new-tag", "set")
    page.tap("[data-do=accept]")
    expect(page.locator("#notice")).to_contain_text("begun a tag")
    page.keyboard.press("Enter")
    expect(page.locator("#summary")).to_contain_text("list and set tags")
    page.tap("[data-do=edit]")
    page.keyboard.type(" Fast\n")
    shows(page, 2)
    assert verdicts.standing(db, 1).title == "How to separate the duplicates? Fast"


def test_a_tag_can_be_entered_again_after_an_outage(visit):
    page = visit()
    shows(page, 1)
    page.route("**/tags", lambda route: route.abort())
    page.fill("#new-tag", "set")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Try again")
    page.unroute("**/tags")
    page.keyboard.press("Enter")
    expect(page.locator("#summary")).to_contain_text("list and set tags")


def test_a_page_from_the_back_forward_cache_takes_its_card_again(page, url):
    event = "dispatchEvent(new PageTransitionEvent('{}', {{persisted: true}}))"
    late = []
    page.route("**/release", lambda route: late.append(route))
    page.evaluate(event.format("pagehide"))
    with page.expect_response("**/open"):
        page.evaluate(event.format("pageshow"))
    with page.expect_response("**/release"):
        late[0].continue_()
    assert "another tab" in Tab(url.removesuffix("/review")).do("open", card=1)["lost"]
    page.keyboard.press("Enter")
    shows(page, 2)


def test_undo_on_a_cards_page_is_about_that_card(page, url, db):
    page.keyboard.press("Enter")
    shows(page, 2)
    page.keyboard.type("rf")
    shows(page, 3)
    page.goto(f"{url}/stackoverflow/3")
    shows(page, 3)
    page.keyboard.press("u")
    expect(page.locator("#notice")).to_contain_text("nothing to this card")
    page.goto(f"{url}/stackoverflow/1")
    expect(page.get_by_role("alert")).to_contain_text("accepted already")
    page.keyboard.press("u")
    shows(page, 1)
    assert verdicts.standing(db, 1) is None and verdicts.standing(db, 2)


def test_a_verdict_whose_reply_is_lost_can_be_given_again(page, db):
    def lose_reply(route):
        route.fetch()
        route.abort()

    page.route("**/accept", lose_reply, times=1)
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("cannot be reached")
    page.keyboard.press("Enter")
    shows(page, 2)
    expect(page.locator("#handover")).to_contain_text(TYPED)
    assert len(list(verdicts.history(db))) == 1


def test_the_page_says_that_it_waits_and_keeps_the_letters_typed_meanwhile(page, db):
    held = []
    page.route("**/accept", lambda route: held.append(route))
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Waiting for the server")
    page.keyboard.type("er, as")
    held[0].continue_()
    shows(page, 2)
    expect(page.locator("#notice")).to_contain_text("Undo brings them back")
    assert verdicts.standing(db, 1).title == TYPED
    page.keyboard.press("u")
    expect(page.locator("#typed")).to_contain_text(f"{TYPED}er, as")


def test_a_failed_add_stays_in_the_second_tier(visit, url, home, db):
    seed(home, db, question(4), state="unsure")
    page = visit()
    page.goto(f"{url}?unsure")
    shows(page, 4)
    page.get_by_role("button", name="Add", exact=True).click()
    page.fill("#links", "nonsense")
    page.get_by_role("button", name="Add to the queue").click()
    expect(page.locator("#notice")).to_contain_text("not a question's link")
    page.keyboard.press("Escape")
    page.keyboard.press("s")
    expect(page.locator("#headline")).to_contain_text("0 waiting in the second tier")


@pytest.mark.parametrize("width", [320, 375])
def test_on_a_phone_the_bar_hides_nothing_and_targets_are_large_enough(visit, width):
    page = visit(PHONE | {"viewport": {"width": width, "height": 640}})
    shows(page, 1)
    for button in page.locator("#queue :is(button, a, label:has(input)):visible").all():
        box = button.bounding_box()
        assert min(box["width"], box["height"]) >= 24, button.inner_text()
    for _ in ("verdicts", "reasons"):
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        post, bar = (page.locator(part).bounding_box() for part in (".changes", ".actions"))
        assert post["y"] + post["height"] <= bar["y"] and bar["width"] <= width
        page.keyboard.press("r")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_the_whole_edit_is_made_on_the_card_and_each_part_is_one_key_to_copy(visit, db, home):
    seed(home, db, question(9, tags=("duplicates",)), state="quiet")
    page = visit()
    shows(page, 1)
    page.keyboard.press("b")
    page.keyboard.press("Control+End")
    page.keyboard.type(" It has `None` in it.")
    expect(page.locator("#post ins code")).to_have_text("None")
    page.keyboard.press("Escape")
    page.get_by_label("Noise").click()
    expect(page.locator("#summary")).not_to_contain_text("noise")
    page.keyboard.type("tdup")
    page.keyboard.press("Tab")
    page.locator("[name=tag][data-key=list]").click()
    expect(page.locator("#summary")).to_contain_text("edited the text; added the duplicates tag")
    page.reload()
    shows(page, 1)
    page.keyboard.press("a")
    shows(page, 2)
    edit = verdicts.standing(db, 1).edit
    assert edit.markdown == MARKDOWN.replace("can i", "can I") + " It has `None` in it."
    assert edit.tags == ["python", "duplicates"]
    for key, text in {"B": edit.markdown, "S": edit.summary, "T": DRAFT}.items():
        page.keyboard.press(key)
        until(page, lambda text=text: clipboard(page) == text)
    page.get_by_role("button", name="All or none").click()
    page.keyboard.type("2a")
    shows(page, 3)
    page.keyboard.press("B")
    expect(page.locator("#notice")).to_contain_text("no new body")
    assert clipboard(page) == verdicts.standing(db, 2).title != DRAFT


def test_a_typed_body_outlasts_the_askers_change(visit, api, db):
    page = visit()
    shows(page, 1)
    page.keyboard.type("bMine. ")
    page.keyboard.press("Escape")
    api.add([question(1, **posted("It is a tuple now, and i am lost."))])
    make_stale(db)
    page.keyboard.press("a")
    expect(page.locator("#notices")).to_contain_text("The asker has changed the post")
    page.get_by_text("A body that you typed").click()
    page.get_by_role("button", name="Copy it").click()
    until(page, lambda: clipboard(page).startswith("Mine. I want"))
    expect(page.locator("#post")).not_to_contain_text("Mine")
    assert verdicts.standing(db, 1) is None


def test_where_drafts_are_banned_the_title_is_written_first(visit, db):
    db.execute("UPDATE questions SET site = 'superuser'")
    page = visit(PHONE)
    shows(page, 1)
    assert "Python?" not in page.content() and page.locator("#post mark").count()
    page.keyboard.type("aHow to remove dupl")
    page.locator("#offers button").first.tap()
    expect(page.locator("#title")).to_have_value(re.compile("^How to remove duplicates"))
    page.fill("#title", "How to seperate duplicates")
    page.keyboard.press("Control+s")
    expect(page.locator("#title")).to_have_value("How to separate duplicates")
    page.fill("#title", DRAFT)
    page.keyboard.press("Enter")
    shows(page, 2)
    until(page, lambda: clipboard(page) == DRAFT)
    page.get_by_role("button", name="Show the draft").tap()
    expect(page.locator(".drafts")).to_contain_text(DRAFT)
    page.keyboard.type(f"a{DRAFT.replace('remove', 'drop')}\n")
    expect(page.locator("#notice")).to_contain_text("too near a draft")
    assert verdicts.standing(db, 2) is None
