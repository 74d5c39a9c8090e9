"""Completing a title from the asker's words, and the passages that are marked beside it."""

import random

import pytest

from bot.review.asker_words.asking import key_passages
from bot.review.asker_words.completion import Completer, Completion
from bot.review.asker_words.completion.asked import WORD
from bot.review.asker_words.completion.measuring import keys_for, report
from bot.review.asker_words.completion.weights import load, save
from model.drafting.rules import MAX_LENGTH
from model.questions.question import Question
from model.text.markdown import to_html

TITLE, TAGS = "kiln log problem", ["python", "data-cleaning"]
MARKDOWN = """I want to chart the temperature of each firing, but it fails.

    rows = kiln_log.read_firings(path)
    KeyError: 'glaze'

How can I parse the `glaze` field of a nested record? Write to potter@clayworks.org."""
BODY = to_html(MARKDOWN)


@pytest.fixture(scope="module")
def complete():
    return Completer(TITLE, TAGS, BODY).complete


def test_a_begun_word_is_completed_from_the_prose_the_code_or_the_tags(complete):
    assert complete("Chart the temp")[0].text.startswith("Chart the temperature")
    assert complete("KeyError from read_")[0].label.startswith("read_firings")
    assert complete("Parse a record in Py")[0].label.startswith("Python")


def test_a_title_in_the_askers_words_takes_few_keys(complete):
    title = "How can I parse the glaze field of a nested record in Python?"
    assert keys_for(title, complete) < len(title) / 3


def test_neither_other_words_nor_private_details_are_offered(complete):
    assert complete("How to conve") == complete("Mail pott") == complete("Mail clayw") == []


def test_a_word_of_ones_own_is_followed_by_the_askers_before_its_space_is_typed(complete):
    offers = complete("How to convert")
    assert offers and all(offer.label.startswith("convert ") for offer in offers)


@pytest.mark.parametrize("seed", range(20))
def test_whatever_is_typed_stays_and_only_the_askers_words_are_added(complete, seed):
    chance, typed = random.Random(seed), ""
    theirs = " ".join([TITLE, *TAGS, MARKDOWN]).lower()
    for _ in range(60):
        offers = complete(typed)
        assert len(offers) <= 3
        for offer in offers:
            assert offer.text.lower().startswith(typed.lower()) and len(offer.text) <= MAX_LENGTH
            words = WORD.findall(offer.label.lower())
            assert all(word in theirs or typed.lower().endswith(word) for word in words)
        taken = [offer.text for offer in offers]
        typed = chance.choice([*taken, typed + chance.choice("tkgp  .'(ßİ😀")])


def test_a_question_with_no_words_offers_nothing():
    assert Completer("", [], "").complete("") == Completer("?", [], "<p></p>").complete("a") == []


def test_each_letter_and_each_completion_is_a_key_and_a_wrong_one_is_no_help():
    def offers(typed):
        return [Completion("", "A colder"), Completion("", "A cold ")] if typed == "A c" else []

    assert keys_for("A cold kiln", offers) == len("A c") + 1 + len("kiln")


def test_training_learns_to_follow_the_askers_sentence(tmp_path):
    pytest.importorskip("lightgbm")
    from bot.review.asker_words.completion.training import train

    chance = random.Random(0)

    def question():
        words = [f"{chance.choice('bcd')}{chance.getrandbits(30):x}" for _ in range(14)]
        goal = f"How to {' '.join(words[:4])}?"
        body = f"<p>{' '.join(words[4:])}.</p><p>{goal}</p>"
        return Question(title="Help", body=body, references=(goal,), label="vague")

    save(train([question() for _ in range(150)]), tmp_path / "weights.json.gz")
    weights = load(tmp_path / "weights.json.gz")
    keys = report([question() for _ in range(10)], weights).partition(": ")[2].split()[0]
    assert float(keys) < 5


def test_the_question_the_error_and_the_goal_are_marked():
    assert key_passages(TITLE, TAGS, BODY) == [
        "How can I parse the glaze field of a nested record?",
        "KeyError: 'glaze'",
        "chart the temperature of each firing",
    ]


def test_without_those_the_sentence_nearest_the_title_is_marked():
    body = "<p>It rained today. The kiln log has gaps.</p>"
    assert key_passages(TITLE, TAGS, body) == ["The kiln log has gaps."]
    assert key_passages(TITLE, TAGS, "<p>It rained today.</p>") == []
