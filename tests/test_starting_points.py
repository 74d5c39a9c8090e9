"""The asker's own words, offered to a reviewer who writes the title."""

import re

import pytest
from hypothesis import given

from bot.review.asker_words import starting_points
from model.drafting.names import invented
from model.drafting.rules import MAX_LENGTH
from model.text.extract import extract
from model.text.markdown import to_html
from model.text.visible import visible
from tests.fakes import samples
from tests.strategies import hostile_text


def points(title="", markdown="", tags=("python",)):
    return {point.label: point.text for point in starting_points(title, tags, to_html(markdown))}


def test_the_title_the_asking_sentence_and_the_error_come_in_that_order():
    body = (
        "Hi, my kiln logs json. so how can i parse the `glaze` field ?? What am i doing wrong?\n\n"
        "    Traceback (most recent call last):\n    KeyError: 'glaze'"
    )
    assert list(points("kiln log", body).items()) == [
        ("title", "Kiln log"),
        ("question", "How can I parse the glaze field?"),
        ("error", "KeyError: 'glaze'"),
    ]


@pytest.mark.parametrize(
    ("title", "start"),
    [
        ("[SOLVED] how to sort a list PLEASE HELP!!!", "How to sort a list?"),
        ("WHY IS MY SQL QUERY SO SLOW", "Why is my SQL query so slow?"),
        ("Python: why cant i sort a json list", "Why can't I sort a JSON list in Python?"),
        ("Thank you page does not load", "Thank you page does not load"),
    ],
)
def test_a_title_loses_its_noise(title, start):
    assert points(title) == {"title": start}


@pytest.mark.parametrize(
    ("body", "found"),
    [
        (
            "I am trying to cool the kiln slowly, but it cracks.",
            {"question": "Cool the kiln slowly"},
        ),
        ("I don't want to cool the kiln slowly.", {}),
        ("It cracks. How can I fix this? Any ideas?", {}),
        ("> TypeError: kiln is not a function", {"error": "TypeError: kiln is not a function"}),
        ("Then I get this error: door is open", {"error": "door is open"}),
    ],
)
def test_only_what_the_body_has_is_offered(body, found):
    assert points("", body) == found


def test_private_details_are_left_out():
    found = points(
        "Mail to maud@kiln.test bounces",
        "How do I log in to https://kiln.test/admin with password=clay1234 from cron?\n\n"
        "    OSError: cannot open /home/maud/kiln/log.txt",
    )
    assert len(found) == 3 and not re.search("maud|kiln|clay", " ".join(found.values()))


def test_a_long_line_is_cut_at_a_word():
    text = points("", "    ValueError: " + "glaze 😀 " * 40)["error"]
    assert 140 < len(text.encode("utf-16-le")) // 2 <= MAX_LENGTH
    assert text.endswith(("glaze", "😀"))


def test_nothing_is_invented():
    for asked in samples():
        text = extract(asked.body).with_heading(asked.title, asked.tags)
        for point in starting_points(asked.title, asked.tags, asked.body):
            assert not invented(point.text, text)


@given(hostile_text, hostile_text)
def test_any_question_gives_distinct_lines_that_fit(title, body):
    html = f"<p>How do I fire {body}</p><pre>KeyError: {body * 9}"
    texts = [point.text for point in starting_points(title, ["c++"], html)]
    assert len(set(texts)) == len(texts)
    for text in texts:
        assert text == visible(text) and "\n" not in text
        assert 0 < len(text.encode("utf-16-le")) // 2 <= MAX_LENGTH
