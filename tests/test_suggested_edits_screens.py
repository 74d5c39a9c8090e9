"""What the terminal, the browser and `bot list` say of suggested edits."""

import pytest
from playwright.sync_api import expect

from bot.review.terminal.desk import Mode
from storage import polls, work
from tests.browser import CHROMIUM, SMALL_PHONE, chromium
from tests.signing_in import sign_in
from tests.terminal import Terminal
from tests.test_screen import drawn, open_desk
from tests.test_suggested_edits import OWN, accept, cards, daemon, visit

HELD = "Someone's edit waits for review"


@pytest.fixture
def settled(home, db, api):
    """Of three edits, one is approved, one rejected and one pending. Card 4 waits."""
    home.clock.sleep(-4 * 3600)
    cards(home, db, api, 4)
    accept(home, db, 1, 2, 3)
    edits = [api.suggest_edit(number, OWN) for number in (1, 2, 3)]
    api.settle(edits[0], approved=True)
    api.settle(edits[1], approved=False)
    daemon(home, db)
    home.clock.sleep(2 * 3600)
    polls.record(db, "stackoverflow", home.clock.now())


def test_a_card_in_hand_gets_a_notice_and_keeps_what_was_typed(home, db, api):
    cards(home, db, api, 1)
    desk = open_desk(home, db)
    desk.write()
    desk.editor.buffer.text = "Half a title"
    edit = api.suggest_edit(1)
    visit(home)
    assert desk.catch_up() and desk.mode is Mode.EDIT and HELD in "".join(drawn(desk))
    assert desk.editor.buffer.text == "Half a title"
    desk.notice = ""  # as the next letter does
    assert HELD in "".join(drawn(desk))
    desk.skip()
    home.clock.sleep(12 * 3600)
    visit(home)
    desk.advance()
    assert "Pending edits on the site hold back 1 card." in desk.why_empty
    api.settle(edit, approved=False)
    visit(home)
    desk.advance()
    assert desk.editor.typed[0].text == "Half a title" and not desk.card.warnings


def test_a_script_is_told_of_a_pending_edit_but_not_to_skip(home, db, api, bot):
    cards(home, db, api, 1)
    api.suggest_edit(1)
    visit(home)
    said = bot("verdict", 1, "edit", "--title", OWN).stderr
    assert HELD in said and "Skip" not in said


def test_the_list_of_accepted_edits_tells_their_status(settled, bot):
    rows = bot("list", "--accepted", "--json").rows
    assert [(row["question_id"], row["fate"]) for row in rows] == [(3, "pending"), (2, "rejected")]
    assert "status:    Rejected on the site" in bot("list", "--accepted").stdout


def test_the_terminals_news_waits_for_a_reviewer_who_is_away(settled, home, db):
    desk = open_desk(home, db)
    for _ in range(3):
        desk.take_news()
    assert "".join(drawn(desk)).count("The site rejected") == 1
    desk.skip()
    desk.take_news()
    assert not desk.news


def test_the_terminals_list_shows_at_a_glance_which_edit_was_rejected(settled, home, db):
    desk = open_desk(home, db)
    desk.show_pending()
    assert "· Rejected on the site: List problem 2" in drawn(desk)


def test_the_terminal_tells_once_and_asks_behind_the_card(settled, api):
    api.suggest_edit(4)
    terminal = Terminal("review")
    terminal.press("", until="The site approved")
    assert "The site rejected your edit" in terminal.text
    terminal.press("", until=HELD)
    terminal.press("p", until="Waits for review on the site")
    assert "1 approved, 1 rejected, 1 pending" in terminal.text
    terminal.press("\x1b", until="List problem 4")
    terminal.quit()
    terminal = Terminal("review")
    terminal.press("", until="hold back 1 card")
    assert "The site approved" not in terminal.text
    terminal.quit()


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")
def test_the_browser_tells_once_and_interrupts_no_typing(settled, home, db, api, serve):
    url, patient = serve(home), {"timeout": 60_000}
    with chromium() as browser:
        sign_in(context := browser.new_context(**SMALL_PHONE), url)
        page = context.new_page()
        page.clock.install()
        page.goto(f"{url}/review")
        expect(page.locator("#news")).to_contain_text(f"rejected your edit “{OWN}”", **patient)
        page.keyboard.press("w")
        page.keyboard.type(" in my own words")
        api.suggest_edit(4)
        visit(home)
        page.clock.fast_forward(31_000)
        expect(page.locator("#notice")).to_contain_text(HELD, **patient)
        assert work.get(db, 4, "ada").texts[0].endswith("in my own words")

        page.reload()
        expect(page.locator("#notices")).to_contain_text(HELD, **patient)
        expect(page.locator("#news")).to_be_empty()
        page.click("text=Not yet live")
        for text in ("1 approved, 1 rejected", "Rejected on the site", "Waits for review"):
            expect(page.locator("#pending")).to_contain_text(text, **patient)
