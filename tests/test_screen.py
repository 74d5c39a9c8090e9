import base64
import re

from storage import polls, verdicts
from tests.fakes import DRAFT, WITH_DRAFTS, question, seed
from tests.terminal import Terminal

OTHER = "Why does my list still hold repeated items?"
READY = "q quit"


def test_a_whole_sitting_at_80_by_24_without_colour(make_home, db, api, clock):
    home = make_home(WITH_DRAFTS)
    polls.record(db, "stackoverflow", clock.now())
    long = "<p>Start \x1b]0;owned\x07.</p>" + "<p>More.</p>" * 30 + "<p>The end.</p>"
    asked = [question(1, body=long), *map(question, (2, 3, 4, 5))]
    api.add(asked[:4])
    for one in asked:
        seed(home, db, one, titles=(DRAFT, OTHER))
    terminal = Terminal("review", NO_COLOR="1")
    terminal.press("", READY)
    assert "4 waiting" in terminal.text and "1 dropped as already fixed" in terminal.text
    assert "[-problem 1-]" in terminal.text and "generated text" in terminal.text
    terminal.press("    ", "The end.")
    terminal.press("?", "Undo your last")
    terminal.press("x2a", "/posts/1/edit")
    assert f"\x1b]52;c;{base64.b64encode(OTHER.encode()).decode()}" in terminal.raw
    assert verdicts.standing(db, 1).title == OTHER
    terminal.press("e\x15Lists\r", "shorter than 15")
    terminal.press(" with repeated items\r", "accepted 2 of 2")
    terminal.press("r", "changes the meaning")
    terminal.press("m", "[-problem 4-]")
    terminal.press("u", "Undid your reject")
    terminal.press("rfs", "All done.")
    assert "Lists with repeated items" in terminal.quit()
    standing = [verdicts.standing(db, card) for card in (1, 2, 3)]
    assert [(v.reviewer, v.action, v.reason) for v in standing] == [
        ("ada", "accept", None),
        ("ada", "edit", None),
        ("ada", "reject", "fine"),
    ]
    assert "\x1b]0;" not in terminal.raw and not re.search(
        r"\x1b\[[\d;]*3[1-7][\d;]*m", terminal.raw
    )


def test_review_works_with_the_api_down_and_remembers_tags(home, db):
    seed(home, db, question(1)), seed(home, db, question(2, tags=("go",)))
    for arguments in (["--tags", "go"], []):
        terminal = Terminal("review", *arguments, BOT_API_URL="http://127.0.0.1:9")
        terminal.press("", READY)
        for part in ("1 waiting in your tags", "POLLER DOWN", "could not connect", "problem 2"):
            assert part in terminal.text
        terminal.quit()


def test_with_drafts_off_accept_asks_for_your_own_title(make_home, db, api):
    api.add([question(1)])
    seed(make_home("[sites.stackoverflow]\ndrafts = false"), db, question(1))
    terminal = Terminal("review")
    terminal.press("", READY)
    terminal.press("a", "Enter save")
    terminal.press(" with repeats\r", "/posts/1/edit")
    assert "remove duplicates" not in terminal.raw and "machine" not in terminal.quit()


def test_the_demo_opens_review_on_a_terminal():
    terminal = Terminal("demo")
    terminal.press("", READY)
    terminal.press("a", "title copied")
    assert "1 accepted" in terminal.quit()
