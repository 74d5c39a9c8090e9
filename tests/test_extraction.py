import unicodedata

import pytest
from hypothesis import given

from model.errors import ModelError
from model.pointer.text.passages import Part
from model.pointer.text.source import MAX_TOKENS, read
from model.questions.question import MAX_BODY
from model.text.extract import extract
from model.text.parsing import MAX_OPEN, parse_html
from model.text.privacy import scrub
from model.text.words import FORMULA, parts, split
from tests.strategies import hostile_text


@pytest.fixture(scope="module")
def vocabulary(drafter):
    return drafter.generator.vocabulary


def test_prose_inline_code_and_blocks_are_told_apart():
    content = extract("<p>Use <code>a &lt; b</code> here.<p>Next<pre><code>x = 1\n  y</code></pre>")
    assert content.prose == ["Use `a < b` here.", "Next"]
    assert content.code == ["x = 1\n  y"]


def test_entities_are_decoded_once_and_scripts_dropped():
    assert extract("<p>&amp;lt; caf&eacute;</p><script>x</script>").prose == ["&lt; café"]


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("KeyError: 'size'", "KeyError: 'size'"),
        ("Caused by: java.io.IOException: closed", "IOException: closed"),
        ("a.c:3: error: expected ';'", "a.c:3: error: expected ';'"),
        ("except ValueError: pass", None),
        ('print("Error: no file")', None),
    ],
)
def test_error_lines(line, error):
    assert extract(f"<pre>{line}</pre>").errors == ([error] if error else [])


def test_a_type_with_a_space_in_it_can_be_copied_whole_or_in_parts(vocabulary):
    source = read("vector<vector<unsigned int>>", [], extract(""), vocabulary)
    assert list(source.forms) == ["vector<vector<unsigned int>>", "vector", "unsigned", "int"]


def test_the_asking_sentence_and_error_survive_a_long_body(vocabulary):
    filler = "<p>The office has a long history and many rooms of every size.</p>" * 60
    body = (
        f"<p>I keep bees.</p>{filler}<p>How can I parse the hive log?</p>{filler}<p>Thanks!</p>"
        + "<pre>"
        + "setup()\n" * 90
        + "HiveError: queen missing</pre>"
    )
    source = read("Bees", ["python"], extract(body), vocabulary)
    texts = [passage.text for passage in source.passages]
    assert {"I keep bees.", "How can I parse the hive log?", "HiveError: queen missing"} <= set(
        texts
    )
    assert "Thanks!" not in texts
    assert source.passages[0].part == Part.TITLE


@pytest.mark.parametrize(
    "word",
    [
        "C++",
        "C++11",
        "C#",
        "Vue.js",
        "__init__",
        "std::vector<int>",
        "2.7",
        ".NET",
        "doesn't",
        "$x",
    ],
)
def test_names_are_single_words(word):
    assert split(f"use {word}, then") == ["use", word, ",", "then"]


@pytest.mark.parametrize("formula", ["$x$", "$a_{n} + 1$", r"$ \alpha $", "$$x^T A x$$"])
def test_a_formula_is_one_word_with_no_parts(formula):
    assert split(f"let {formula}, then") == ["let", formula, ",", "then"]
    assert parts(formula) == []


@pytest.mark.parametrize("text", ["$HOME/$USER", "$5 or $10", "$(a); $.get", "$(function($) {"])
def test_other_dollars_are_no_formula(text):
    assert not FORMULA.search(text)


@pytest.mark.parametrize("junk", ["<b></i>", "<div></p>", "<b></body>", "<table></td>"])
def test_unclosed_tags_never_pile_up(junk):
    """The parser searches the open elements at each end tag, so their number bounds its work."""

    class Depth:
        now = most = 0

        def start(self, tag, attributes):
            self.now += 1
            self.most = max(self.most, self.now)

        def end(self, tag):
            self.now -= 1

        def data(self, text):
            pass

        def close(self):
            return self.most

    assert parse_html(junk * 5000, Depth()) <= 2 * MAX_OPEN + 2


def test_text_and_code_survive_a_pile_of_tags():
    pile = "<b>x</i>" * 2000
    content = extract(f"<p>café {pile}</p><pre>{pile}</pre><p>end</p>")
    assert "".join(content.code) == "x" * 2000
    assert "".join(content.prose) == f"café {'x' * 2000}end"


def test_a_compound_offers_its_whole_names_only():
    word = "java.io.FileReader"
    assert {word[a:b] for a, b in parts(word)} == {"java", "io", "FileReader", "io.FileReader"}
    assert parts("2.7") == parts("__init__") == []


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("mail robin.k@example.org now", "robin"),
        ("open /home/robin/work/app.py", "robin"),
        (r"C:\Users\Robin Kay\app.py", "Kay"),
        ("key 9f8e7d6c5b4a39281706f5e4d3c2b1a0", "9f8e"),
        ("password = 'hunter'", "hunter"),
        ("see https://intranet.test/x?token=1", "intranet"),
    ],
)
def test_private_details_never_reach_the_model(text, private):
    assert private not in scrub(text)


def test_long_identifiers_are_not_taken_for_keys():
    text = "Rfc2898DeriveBytes and AbstractAnnotationConfigDispatcherServletInitializer"
    assert scrub(text) == text


@pytest.mark.parametrize("text", ["GET /users/:id", "Unexpected token: '<'", "ssh git@host.test"])
def test_routes_and_messages_are_not_taken_for_secrets(text):
    assert scrub(text) == text


@given(hostile_text, hostile_text)
def test_any_text_gives_clean_input_that_fits(vocabulary, title, body):
    content = extract(body * 3)
    for block in content.blocks:
        assert not {unicodedata.category(c) for c in block.text.replace("\n", "")} & {
            "Cc",
            "Cf",
            "Cs",
        }
    source = read("".join(extract(title).prose), [], content, vocabulary)
    assert len(source.token_ids) == len(source.token_features) <= MAX_TOKENS
    assert all(0 <= start < end <= len(source.token_ids) for start, end, _, _ in source.copy_spans)


def test_a_body_past_the_limit_is_refused():
    with pytest.raises(ModelError, match="limit is 1,000,000"):
        extract("x" * (MAX_BODY + 1))
