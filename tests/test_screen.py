"""The review screen: whole in a real terminal, and its desk alone where timing would matter."""

import asyncio
import base64
import io
import os
import re
import signal
import subprocess
import sys

import pyperclip
import pytest
from hypothesis import given
from prompt_toolkit.output.plain_text import PlainTextOutput
from prompt_toolkit.utils import get_cwidth

from bot.errors import BotError
from bot.review.session import ReviewSession
from bot.review.terminal import desktop
from bot.review.terminal.desk import Desk, Mode
from bot.review.terminal.frame import frame
from bot.review.terminal.lines import wrap
from model.text.visible import one_line
from storage import bodies, drafts, outcomes, polls, verdicts, work
from storage.drafts import Draft
from storage.queue import View
from storage.states import State
from storage.verdicts import Reason
from tests.fakes import DRAFT, ROOT, WITH_DRAFTS, make_stale, question, seed, wait_until
from tests.strategies import hostile_text
from tests.terminal import Terminal
from tests.test_edit_link import spliced, unpacked
from tests.web import fill_queue, posted

OTHER = "Why does my list still hold repeated items?"
READY = "q quit"
MESSY = posted("""Hello everyone!

How can i keep one of each item?

    TypeError: unhashable type: 'list'

Thanks in advance.""")
LONG = "<p>Start \x1b]0;owned\x07.</p>" + "<p>More.</p>" * 30 + "<p>The end.</p>"


def copied(terminal):
    texts = re.findall(r"\x1b]52;c;(.*?)\a", terminal.raw)
    return [base64.b64decode(text).decode() for text in texts]


def open_desk(home, db):
    desk = Desk(ReviewSession(home, db, View(reviewer="ada")), PlainTextOutput(io.StringIO()))
    desk.advance()
    return desk


def drawn(desk, width=80, height=24):
    picture = frame(desk, width, height)
    desk.drawn()
    lines = [*picture.upper, *[[]] * picture.editor_height, *picture.lower]
    return ["".join(text for _, text in line) for line in lines]


def test_a_whole_review_at_80_by_24_without_colour(make_home, db, api, clock):
    home = make_home(WITH_DRAFTS)
    polls.record(db, "stackoverflow", clock.now())
    asked = [question(1, body=LONG), *map(question, (2, 3, 4, 5))]
    api.add(asked[:4])
    for one in asked:
        seed(home, db, one, titles=(DRAFT, OTHER))
    make_stale(db)
    terminal = Terminal("review", NO_COLOR="1")
    terminal.press("", READY)
    assert "4 waiting" in terminal.text and "1 dropped as already fixed" in terminal.text
    assert "[-problem 1-]" in terminal.text and "generated text" in terminal.text
    terminal.press("    ", "The end.")
    terminal.press("?", "Undo your last")
    terminal.press("x2a", "/posts/1/edit")
    assert copied(terminal) == [OTHER] and verdicts.standing(db, 1).title == OTHER
    terminal.press("e\x15Lists\r", "shorter than 15")
    terminal.press("\x0f with repeated items\r", "accepted 2 of 2")  # Ctrl-O must not clear it
    terminal.press("r", "changes the meaning")
    terminal.press("m", "[-problem 4-]")
    terminal.press("u", "Undid your reject")
    terminal.press("rfs", "All done.")
    terminal.press("p", "Lists with repeated items")
    terminal.press("jc", "copy the title")
    assert "2 of 2" in terminal.text and copied(terminal)[-1] == OTHER
    terminal.press("p", READY)
    assert "Lists with repeated items" in terminal.quit()
    standing = [verdicts.standing(db, card) for card in (1, 2, 3)]
    assert [(v.reviewer, v.action, v.reason) for v in standing] == [
        ("ada", "accept", None),
        ("ada", "edit", None),
        ("ada", "reject", "fine"),
    ]
    assert "\x1b]0;" not in terminal.raw
    assert not re.search(r"\x1b\[[\d;]*3[1-7][\d;]*m", terminal.raw)


def test_the_whole_edit_on_a_site_that_bans_drafts_at_40_by_18(home, db, api):
    api.add([question(1, **MESSY)])
    seed(home, db, question(1, **MESSY), tag="list")
    seed(home, db, question(2, tags=("duplicates",)), state="quiet")
    terminal = Terminal("review", size=(40, 18), VISUAL="sed -i s/item/value/")
    terminal.press("", READY)
    assert "folded away" in terminal.text and "3 fixes" in terminal.text
    terminal.press("t\x17dup\t\r", "+duplicates")
    terminal.press("b", "body edited")
    terminal.press("f", "[-i-]{+I+}")
    terminal.press("jjj ", "[ ] [-Hello")
    terminal.press("faHow to keep one of ea\t", "Yours   How to keep one of each")
    terminal.press("\x15\x1b[Z\x1b[Z", "Yours   How can I keep")
    terminal.press("\x7f in seperate lists?\x13\r", "Asked your terminal")
    terminal.press("g", "No browser here")
    title = "How can I keep one of each item in separate lists?"
    assert copied(terminal) == [title] and "copied" not in terminal.raw
    terminal.press("c", "copy the link")
    terminal.press("B", "copy the body")
    terminal.press("S", "copy the summary")
    _, link, body, summary = copied(terminal)
    assert unpacked(link)["tags"]["add"] == ["duplicates"]
    assert body == spliced(MESSY["markdown"], link)
    assert body.startswith("Hello everyone!\n\nHow can I keep one of each value?")
    assert summary == (
        "Clearer title; fixed capitals; removed noise; edited the text; added the duplicates tag"
    )
    assert "Python?" not in terminal.raw + terminal.quit()
    assert verdicts.standing(db, 1).draft == ""


def test_a_body_that_was_in_the_editor_outlasts_a_change_and_a_lost_card(home, db, monkeypatch):
    clipboard = []
    monkeypatch.setattr(desktop, "copy", lambda name, text, terminal: clipboard.append(text) or "")
    seed(home, db, question(1, **MESSY))
    desk = open_desk(home, db)
    lent = desk.lend()
    bodies.store_markdown(db, 1, "All new.")
    desk.catch_up()
    desk.rewrite(lent, "My own body.")
    desk.take_back(lent)
    assert re.search("asker has changed the post.* All new", " ".join(drawn(desk)))
    desk.copy_set_aside()
    lent = desk.lend()
    outcomes.drop(db, 1, "closed")
    desk.rewrite(lent, "All newer.")
    desk.take_back(lent)
    assert desk.mode is Mode.LOST
    desk.copy_typed()
    assert clipboard == ["My own body.", "All newer."] and len(work.get(db, 1, "ada").rewrites) == 2


def test_an_editor_that_fails_is_named_and_what_it_saved_is_kept(monkeypatch):
    saves = []
    monkeypatch.setenv("VISUAL", "false")
    with pytest.raises(BotError, match=r"editor \(false\) ended with status 1"):
        asyncio.run(desktop.edit("A body", saves.append))
    monkeypatch.setenv(
        "VISUAL", """sh -c 'printf "\\357\\273\\277A\\r\\nB\\r\\n" > "$0"; exit 1'"""
    )
    asyncio.run(desktop.edit("A body", saves.append))
    assert saves[-1] == "A\nB"


def test_a_stray_byte_and_a_saved_body_outlast_a_terminal_that_dies_in_the_editor(home, db, api):
    fill_queue(home, api, 1)
    editor = """sh -c 'for s in s/order/rank/ s/rank/place/; do sed -i $s "$0"; read _; done'"""
    terminal = Terminal("review", VISUAL=editor)
    terminal.press("", READY)
    os.write(terminal.process.child_fd, "wcafé".encode("latin-1") + b" au lait")
    terminal.press("", "caf? au lait")
    terminal.press("\x1b", READY)
    for key, word in (("b", "rank"), ("\r", "place")):
        terminal.process.send(key)
        wait_until(lambda word=word: word in str(work.get(db, 1, "ada").rewrites))
    terminal.process.close(force=True)
    kept = work.get(db, 1, "ada")
    assert kept.texts == ["caf? au lait"] and len(kept.rewrites) == 1


def test_an_editor_that_changes_nothing_is_remarked_on(home, db):
    seed(home, db, question(1, **MESSY))
    desk = open_desk(home, db)
    desk.take_back(desk.lend())
    assert "unchanged" in desk.notice and desk.mode is Mode.CARD


def test_lists_and_quotations_keep_their_markers(make_home, db, api):
    post = "Steps:\n\n3. Load\n4. Sort\n   - Fast\n\n5. Save\n\n> It failed.\n>\n> Twice.\n\nWhy?"
    fill_queue(home := make_home(WITH_DRAFTS), api, 1, **posted(post))
    shown = "\n".join(line.rstrip() for line in drawn(open_desk(home, db), height=40))
    assert "Steps:\n3. Load\n4. Sort\n- Fast\n5. Save\n> It failed.\n> Twice.\nWhy?" in shown


def test_the_desk_takes_up_what_was_done_on_another_screen(make_home, db, api):
    fill_queue(home := make_home(WITH_DRAFTS), api, 1)
    desk, phone = open_desk(home, db), ReviewSession(home, db, View(reviewer="ada"))
    phone.keep(1, phone.choices(phone.take_over(1)).tagged(["set"]).rewritten("Mine.").work)
    phone.release()
    with pytest.raises(BotError, match="another screen"):
        desk.accept()
    assert "body edited" in " ".join(drawn(desk))
    desk.accept()
    edit = verdicts.standing(db, 1).edit
    assert (edit.markdown, edit.tags) == ("Mine.", ["set"])


def test_an_editor_left_open_keeps_what_another_screen_switched(make_home, db, api):
    fill_queue(home := make_home(WITH_DRAFTS), api, 1)
    desk, phone = open_desk(home, db), ReviewSession(home, db, View(reviewer="ada"))
    desk.edit_tags()
    for letter in "set":
        desk.tag_line.insert_text(letter)
        desk.keep_work()
    desk.write()
    desk.keep_work()
    choices = phone.choices(phone.take_over(1))
    choices = choices.switched(choices.found).tagged([*choices.tags, "order"])
    phone.keep(1, choices.with_work(draft=DRAFT).work)
    desk.open(None)
    desk.keep_work()
    kept = phone.work(1)
    assert kept.fixes == choices.work.fixes != {} and kept.draft == DRAFT
    assert kept.tags == {"set": True, "order": True}


def test_without_a_browser_an_earlier_edits_title_is_copied_too(make_home, db, api, monkeypatch):
    clipboard = []
    monkeypatch.setattr(desktop, "copy", lambda name, text, terminal: clipboard.append(text) or "")
    monkeypatch.setenv("SSH_CONNECTION", "from afar")
    fill_queue(home := make_home(WITH_DRAFTS), api, 2)
    desk = open_desk(home, db)
    desk.accept()
    desk.pick(1)
    desk.accept()
    desk.show_pending()
    desk.handing.move(1)
    assert "/posts/1/edit" in desk.handing.go() and clipboard[-1] == DRAFT != clipboard[-2]


def test_review_works_with_the_api_down_and_remembers_tags(home, db):
    seed(home, db, question(1))
    seed(home, db, question(2, tags=("go",)))
    make_stale(db)
    for arguments in (["--tags", "go"], []):
        terminal = Terminal("review", *arguments, BOT_API_URL="http://127.0.0.1:9")
        terminal.press("", READY)
        for part in ("1 waiting in your tags", "POLLER DOWN", "could not connect", "problem 2"):
            assert part in terminal.text
        terminal.quit()


def test_what_was_typed_outlasts_escape_undo_a_killed_terminal_and_a_lost_card(make_home, db, api):
    home = make_home(WITH_DRAFTS)
    for number in (1, 2):
        api.add([question(number, **MESSY)])
        seed(home, db, question(number, **MESSY))
    first = Terminal("review")
    first.press("", READY)
    first.press("f fe Fast\x1b", "(e goes on)")
    first.press("e\r", "Accepted.")
    first.press("u", "Undid your edit")
    assert f"Yours   {DRAFT} Fast" in first.text and "2 of 3 fixes" in first.text
    first.press("eer", "Faster")
    wait_until(lambda: work.get(db, 1, "ada").texts == [f"{DRAFT} Faster"])
    first.process.kill(signal.SIGKILL)
    second = Terminal("review")
    second.press("", READY)
    assert "you typed on is open in another tab or terminal" in second.text
    second.press("m", f"Yours   {DRAFT} Faster")
    outcomes.drop(db, 1, "closed")
    second.press("!\r", "the question is closed")
    second.press("c", "copy the title")
    assert copied(second) == [f"{DRAFT} Faster!"]
    second.quit()


def test_all_of_a_pasted_title_stays_in_sight(home, db, api):
    fill_queue(home, api, 1)
    terminal = Terminal("review")
    terminal.press("", READY)
    terminal.press("w\x1b[200~How to\tsort\r\na list\n\x1b[201~x", "Yours   How to sort a list x")
    terminal.press("字" * 40 + " end", " end")
    assert "Yours   How to sort" in terminal.text
    terminal.process.close(force=True)


def test_a_closed_or_terminated_screen_frees_its_card_for_the_next(home, db, api):
    fill_queue(home, api, 2)
    closed = Terminal("review")
    closed.press("", READY)
    closed.press("wHalf a title", "Half a title")
    closed.process.ptyproc.fileobj.close()  # as when SSH drops
    wait_until(lambda: not closed.process.isalive())
    terminated = Terminal("review")
    terminated.press("", "Yours   Half a title")
    terminated.press(" more", "title more")
    terminated.process.kill(signal.SIGTERM)
    assert "\x1b[?1049l" in terminated.process.read()  # it leaves the full screen
    assert work.get(db, 1, "ada").texts == ["Half a title more"]
    assert open_desk(home, db).card.entry.id == 1


def test_a_part_that_an_edit_lacks_takes_the_last_one_off_the_clipboard(make_home, db, monkeypatch):
    home, clipboard = make_home(WITH_DRAFTS), []
    monkeypatch.setattr(desktop, "copy", lambda name, text, terminal: clipboard.append(text) or "")
    seed(home, db, question(1, **MESSY))
    seed(home, db, question(2), titles=[OTHER])
    desk = open_desk(home, db)
    desk.accept()
    assert "Only the title can be edited" in " ".join(drawn(desk))
    desk.accept()
    desk.show_pending()
    desk.handing.move(1)
    desk.handing.copy("body")
    desk.handing.move(-1)
    assert "no new body" in desk.handing.copy("body")
    assert clipboard[-2].startswith("How can I") and clipboard[-1] == OTHER


def test_the_second_tiers_drafts_are_marked_as_untrusted(make_home, db):
    home = make_home(WITH_DRAFTS)
    seed(home, db, question(1), state="unsure")
    desk = Desk(ReviewSession(home, db, View(State.UNSURE)), PlainTextOutput(io.StringIO()))
    desk.advance()
    assert re.search("Guess .* no draft here is trusted", " ".join(drawn(desk)))


def test_the_demo_says_so_and_links_to_no_site(home, db):
    seed(home, db, question(1))
    desk = Desk(ReviewSession(home, db, View(), demo=True), PlainTextOutput(io.StringIO()))
    shown = []
    for step in (desk.advance, desk.visit, desk.write, *[desk.editor.next_start] * 2, desk.save):
        step()
        shown += drawn(desk)
    desk.show_pending()
    shown += [*drawn(desk), desk.handing.go()]
    assert "DEMO" in shown[0] and "stackoverflow.com" not in "".join(shown)


def test_the_demo_opens_review_on_a_terminal():
    terminal = Terminal("demo")
    terminal.press("", READY)
    assert "a accept" in terminal.text
    terminal.press("as", "folded away")
    terminal.press("aA title in my own words\r", "Accepted.")
    assert "2 accepted" in terminal.quit()


def test_with_drafts_hidden_the_screen_never_speaks_of_them(make_home, db):
    home = make_home("[sites.stackoverflow]\ndrafts = false")
    seed(home, db, question(1, **MESSY))
    seed(home, db, question(2), state="unsure")
    desk, shown = open_desk(home, db), []
    desk.pick(1)
    desk.editor.open_to_write(desk.card)
    for overlay in (None, Mode.HELP, Mode.REJECT, Mode.FIXES, Mode.EDIT):
        desk.open(overlay)
        shown += drawn(desk)
    desk.editor.buffer.text = "A title of my own making"
    desk.save()
    for overlay in (desk.show_pending, lambda: desk.open(Mode.HELP), lambda: desk.open(None)):
        overlay()
        shown += drawn(desk)
    assert "second tier has 1" in " ".join(shown)
    assert not re.search("draft|generated|duplicates|meaning", " ".join(shown), re.IGNORECASE)


@pytest.mark.parametrize(("width", "height", "least"), [(80, 24, 10), (40, 18, 3)])
def test_an_accept_leaves_room_for_the_next_body(make_home, db, clock, width, height, least):
    home = make_home(WITH_DRAFTS)
    polls.record(db, "stackoverflow", clock.now())
    for number in (1, 2):
        seed(home, db, question(number, **posted("More.\n\n" * 30)), titles=(DRAFT, OTHER))
    desk = open_desk(home, db)
    desk.accept()
    assert drawn(desk, width, height).count("More.") >= least
    for overlay in (desk.edit, desk.write, desk.show_pending, lambda: desk.open(Mode.HELP)):
        overlay()
        lines = drawn(desk, width, height)
        assert len(lines) == height and max(map(get_cwidth, lines)) <= width


def test_a_swept_card_shows_its_views(home, db):
    seed(home, db, question(1, view_count=12345))
    db.execute("UPDATE questions SET origin = 'sweep'")
    for size in ((80, 24), (40, 18)):
        assert "12,345 views" in " ".join(drawn(open_desk(home, db), *size))
        db.execute("UPDATE questions SET holder = NULL, held_until = 0")


def test_the_passage_is_a_starting_point_and_can_be_joined_to_another(home, db):
    seed(home, db, question(1, body="<p>My list has repeats after i have merged two files.</p>"))
    db.execute("UPDATE drafts SET passage = 'My list has repeats after i have merged two files.'")
    desk = open_desk(home, db)
    desk.unfold()
    desk.write()
    desk.editor.next_start()
    desk.editor.buffer.insert_text(": ")
    desk.editor.insert_next_start()
    assert desk.editor.title == "List problem 1: My list has repeats after I have merged two files"


def new_draft(db):
    draft = Draft("m2", State.OPEN, [OTHER], ["vague"])
    drafts.store(db, 1, draft)
    drafts.publish(db, 1, draft, [], 0)


@pytest.mark.parametrize(
    ("change", "today"),
    [
        (new_draft, "repeated"),
        (lambda db: bodies.revise(db, 1, "<p>All new.</p>", ["go"]), "All new."),
        (lambda db: outcomes.drop(db, 1, "closed"), "problem 2"),
        (lambda db: outcomes.record_missing(db, 1, 1, 1), "problem 2"),
    ],
)
def test_a_key_is_never_applied_to_what_was_not_seen(make_home, db, change, today):
    home = make_home(WITH_DRAFTS)
    seed(home, db, question(1))
    seed(home, db, question(2))
    desk = open_desk(home, db)
    change(db)
    for typed_ahead in (desk.accept, desk.skip):
        with pytest.raises(BotError):
            typed_ahead()
    assert desk.steps == [] and today in " ".join(drawn(desk))
    desk.reject(Reason.FINE)
    assert len(desk.steps) == 1


def test_a_card_that_changes_by_itself_must_stay_on_screen_a_while(make_home, db):
    home = make_home(WITH_DRAFTS)
    seed(home, db, question(1))
    desk = open_desk(home, db)
    new_draft(db)
    assert desk.catch_up(reading_time=3600) and "drafts have just changed" in " ".join(drawn(desk))
    with pytest.raises(BotError, match="only just changed"):
        desk.skip()


def test_the_editor_stays_open_whatever_becomes_of_its_card(home, db):
    seed(home, db, question(1))
    seed(home, db, question(2))
    desk = open_desk(home, db)
    desk.edit()
    desk.editor.buffer.insert_text("List problem 1 with repeats")
    bodies.revise(db, 1, "<p>All new.</p>", ["go"])
    assert desk.catch_up() and "All new." in drawn(desk)
    outcomes.drop(db, 1, "deleted")
    assert not desk.catch_up()
    assert (desk.mode, desk.editor.title) == (Mode.EDIT, "List problem 1 with repeats")
    desk.save()
    screen = " ".join(drawn(desk))
    assert "is deleted" in screen and "Yours   List problem 1 with repeats" in screen
    assert not desk.catch_up()
    desk.move_on()
    assert desk.card.entry.id == 2 and not desk.editor.typed


@pytest.mark.parametrize(("clipboard", "said"), [("A title", "Title copied."), ("old", "Asked")])
def test_a_copy_is_claimed_only_once_it_is_read_back(monkeypatch, clipboard, said):
    monkeypatch.delenv("SSH_CONNECTION")
    monkeypatch.setattr(desktop, "PATIENCE", 60)
    monkeypatch.setattr(pyperclip, "copy", lambda text: None)
    monkeypatch.setattr(pyperclip, "paste", lambda: clipboard)
    assert desktop.copy("title", "A title", PlainTextOutput(io.StringIO())).startswith(said)


@given(hostile_text)
def test_wrapped_lines_fit_and_lose_nothing(text):
    lines = ["".join(part for _, part in line) for line in wrap([("", one_line(text))], 20, "  ")]
    assert all(get_cwidth(line) <= 20 for line in lines)
    assert "".join("".join(lines).split()) == "".join(one_line(text).split())


def test_review_never_loads_the_model():
    script = """import sys, bot.cli.review, bot.review.asker_words as words
words.starting_points("A title", [], "<p>Why?</p>")
print({"onnxruntime", "tokenizers"} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "set()\n"
