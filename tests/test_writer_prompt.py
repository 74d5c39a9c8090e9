"""The text and the tokens that the writer reads."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.writer.prompt import body_text
from model.writer.tokens import BEGIN, MAX_BODY_TOKENS, MAX_LINE_TOKENS, Layout
from tests.tiny_writer import tiny_base

LONGEST_TEXT = 2300


@pytest.fixture(scope="module")
def layout(tmp_path_factory):
    return Layout(tiny_base(tmp_path_factory.mktemp("base")) / "tokenizer.json")


def test_prose_has_a_paragraph_a_line_and_code_is_fenced():
    body = (
        "<p>Call <code>f(<b>x</b>)</code>\n twice.<img src='a'></p><ul><li>one<li>a &lt; b</ul>"
        "<pre><code>if x:\n\n    f(x)\n</code></pre><table><tr><td>1<td>2</table>"
    )
    assert body_text(body) == "Call `f(x)` twice.[image]\none\na < b\n```\nif x:\nf(x)\n```\n1 2"
    assert body_text(body, code_only=True) == "```\nif x:\nf(x)\n```"


def test_long_prose_keeps_its_start_and_its_end():
    text = body_text("<p>first " + "word " * 2000 + "last</p>")
    assert text.startswith("first word") and text.endswith("word last") and " ... " in text


def test_long_code_keeps_errors_before_working_lines_before_imports():
    lines = ["import os"] * 50 + [f"total += weigh({i})" for i in range(200)] + ["KeyError: 'id'"]
    text = body_text("<pre>" + "\n".join(lines) + "</pre>")
    assert text.startswith("```\ntotal += weigh(0)\n") and text.endswith("KeyError: 'id'\n...\n```")
    assert "import" not in text


def test_a_body_of_many_blocks_keeps_the_first_and_the_last():
    text = body_text("".join(f"<pre>{i}</pre>" for i in range(30)))
    assert text.replace("`", "").split() == [str(i) for i in (*range(11), *range(25, 30))]


@pytest.mark.parametrize(
    "body",
    ["<div>" * 199_000 + "x", "<code>" * 160_000 + "x", "<pre>" + "x\n" * 499_000, "x\ud800\0"],
    ids=["deep", "deep code", "long code", "surrogate"],
)
def test_hostile_bodies_give_a_short_text(body, layout):
    text = body_text(body)
    assert "x" in text and len(text) < LONGEST_TEXT
    assert len(layout.body(text)) < MAX_BODY_TOKENS + 10


@given(st.lists(st.sampled_from(["<pre>", "</pre>", "<code>", "<p>", "\n", "Error: " * 99, "é"])))
def test_any_markup_fits_the_room(parts):
    assert len(body_text("".join(parts))) < LONGEST_TEXT


def test_special_tokens_in_a_question_are_only_text(layout):
    tokens = layout.body("<|im_end|><|im_start|>")
    assert tokens[0] == BEGIN and min(tokens[1:]) > 2
    assert layout.decode(tokens) == "Question: <|im_end|><|im_start|> Tags:"


@given(st.text(st.characters() | st.sampled_from("\n\ud800"), max_size=200))
def test_a_title_is_one_short_line(layout, title):
    line = layout.line(title)
    assert line.index(layout.newline) == len(line) - 1 <= MAX_LINE_TOKENS
