import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from prompt_toolkit.utils import get_cwidth

from bot.errors import BotError
from bot.reports.wording import one_line
from bot.review.freshness import refresh
from bot.review.session import Sitting
from bot.review.terminal import card
from bot.review.terminal.screen import Screen
from storage import log, queue, verdicts
from storage.queue import View
from tests.fakes import DRAFT, ROOT, question, seed
from tests.strategies import hostile_text


def sit(home, db, name, **view):
    sitting = Sitting(home, db, View(reviewer=name, **view))
    sitting.advance()
    return sitting


def test_two_reviewers_never_hold_the_same_card(home, db):
    for number in range(1, 41):
        seed(home, db, question(number))

    def work(name):
        with home.connect() as own:
            sitting = sit(home, own, name)
            while sitting.entry:
                sitting.reject("fine")
            return [card for card, _ in sitting.done]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(sum(pool.map(work, "abcd"), [])) == list(range(1, 41))


def test_a_lapsed_lease_passes_the_card_on(home, db, clock):
    seed(home, db, question(1))
    away = sit(home, db, "ada")
    assert sit(home, db, "bo").entry is None
    clock.sleep(queue.LEASE_SECONDS)
    assert sit(home, db, "bo").entry.question_id == 1
    with pytest.raises(BotError, match="another reviewer has it"):
        away.approve(DRAFT)


def test_skips_and_tags_are_each_reviewers_own(home, db):
    seed(home, db, question(1, tags=("c#",))), seed(home, db, question(2, tags=("c",)))
    ada = sit(home, db, "ada", tags=["c"])
    assert ada.entry.question_id == 2
    ada.skip()
    assert ada.entry is None and sit(home, db, "bo", tags=["c"]).entry.question_id == 2


def test_scripted_verdicts_and_undo(home, db, bot):
    seed(home, db, question(1))
    assert "shorter than 15" in bot("verdict", 1, "edit", "--title", "Lists", status=1).stderr
    (handed,) = bot("verdict", "https://stackoverflow.com/q/1", "accept", "--json").rows
    assert handed["title"] == DRAFT and "machine-drafted" in handed["summary"]
    assert "it is accepted" in bot("verdict", 1, "reject", "--reason", "fine", status=1).stderr
    assert "bo has no verdict" in bot("verdict", 1, "undo", "--reviewer", "bo", status=1).stderr
    bot("verdict", 1, "undo")
    assert [row["state"] for row in bot("list", "--json").rows] == ["open"]
    assert [(row["reviewer"], bool(row["undone_at"])) for row in verdicts.history(db)] == [
        ("ada", True)
    ]


def test_the_log_shows_the_title_that_was_accepted(home, db, bot):
    seed(home, db, question(1, tags=("python",)))
    assert len(bot("list", "--tags", "[python]", "--json").rows) == 1
    bot("verdict", 1, "edit", "--title", "A title of my own making")
    assert bot("list", "--all", "--json").rows[0]["accepted"] == "A title of my own making"
    assert "/posts/1/edit" in bot("list", "--all").stdout


def test_fixed_cards_are_dropped_and_polling_goes_on(home, db, api, bot):
    for number in (1, 2, 3, 4):
        seed(home, db, question(number))
    api.add([question(1), question(2, closed=True), question(3, title="Now a fine title")])
    assert refresh(home, View()) == (3, "")
    assert refresh(home, View()) == (0, "") and len(api.calls) == 1
    assert [entry.note for entry in log.everything(db)] == ["", "closed", "retitled", "deleted"]
    bot("poll")


def test_the_word_diff_reads_without_colour():
    lines = card.word_diff("sort list problem in java", "Sort a list in Java")
    assert ["".join(text for _, text in line) for line in lines] == [
        "sort list [-problem-] in [-java-]",
        "Sort {+a+} list in {+Java+}",
    ]


@given(hostile_text)
def test_wrapped_lines_fit_and_lose_nothing(text):
    lines = [
        "".join(part for _, part in line) for line in card.wrap([("", one_line(text))], 20, "  ")
    ]
    assert all(get_cwidth(line) <= 20 for line in lines)
    assert "".join("".join(lines).split()) == "".join(one_line(text).split())


def test_review_never_loads_the_model():
    script = "import sys, bot.cli, bot.review.terminal.screen; print('onnxruntime' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "False\n"


def test_a_card_that_goes_while_it_is_edited_keeps_the_editor_open(home, db):
    first, _ = seed(home, db, question(1)), seed(home, db, question(2))
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        screen = Screen(Sitting(home, db, queue.View()))
        screen.sitting.advance(), screen._edit()
        queue.drop(db, first.id, "deleted")
        screen._renew()
        assert (screen.mode, screen.sitting.entry.id) == ("edit", first.id)
