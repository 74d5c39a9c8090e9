"""Files made from the sites' pages and feeds, and the asker's Markdown."""

import html
import io
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.errors import FileError
from model.questions.readers import read_stream
from model.questions.readers.rows import to_question
from model.text.markdown import to_html
from storage import log
from tests.fakes import question, seed, write_jsonl
from tests.test_readers import read
from tests.test_readers_cases import CASES, WRITERS, write_csv
from tests.test_readers_import import stored

LINK = "https://superuser.com/questions/70000101/sorting-dates"
RSS = f"""<rss version="2.0"><channel><title>Questions</title>
<item><title>Sort a List&lt;T&gt; [duplicate]</title><link>{LINK}</link>
<category>c#</category><pubDate>Wed, 31 Jan 2024 09:30:00 GMT</pubDate>
<description><![CDATA[<p>By month.</p>]]></description></item>
<item><title>Answer by Pat for Sort</title><link>{LINK}/70000102#70000102</link></item>
</channel></rss>"""


def test_files_from_pages_and_feeds_are_imported(bot, db):
    names = ["row-number-id.csv", "id-only-in-link.csv", "page-values.csv", "feed.xml"]
    bot("import", "--no-index", *(CASES / name for name in names))
    found = [
        (q.question_id, q.title, q.score, q.view_count, q.answer_count, q.closed)
        for q in log.everything(db, imported=True)
    ]
    assert found == [
        (70000101, "Sorting dates by month", None, None, 0, False),
        (70000102, "Join returns each row twice", None, None, 0, False),
        (70000401, "Which parser is best?", -2, 83_000, 3, True),
        (70000402, "Reading a file line by line", 41, 1_100_000, 12, False),
        (70000501, "Query problem", None, None, 0, False),
    ]
    assert stored(db)[-1].body == "<p>My join returns each row twice.</p>"


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize(
    "cells",
    [
        {"id": 0, "url": LINK},
        {"question_id": 2, "link": LINK.removeprefix("https://")},
        {"id": LINK},
        {"id": 3, "Where I found it": f" {LINK}?r=5 "},
        {"Post Link": LINK},
        {"Question": f'=HYPERLINK("{LINK}","Open")'},
        {"id": 4, "href": "/questions/70000101/sorting-dates", "site": "superuser"},
        {"id": 5, "post_id": 70000101, "site": "superuser"},
        {"id": 6, "Post Link": "70000101", "site": "superuser"},
        {"id": 7, "source": LINK, "duplicate_of": "https://superuser.com/q/9"},
        {"id": 70000101, "notes": "https://askubuntu.com/q/9", "site": "superuser"},
    ],
)
def test_a_row_is_the_question_that_it_links_to(tmp_path, suffix, cells):
    row = cells | {"title": "Sorting dates", "body": "https://superuser.com/q/8"}
    (found,), notes = read(WRITERS[suffix](tmp_path / f"q.{suffix}", [row]))
    assert (found.site, found.question_id, notes) == ("superuser", 70000101, [])
    assert found.link.startswith("https://superuser.com/q")


def test_an_answer_does_not_take_the_id_in_its_link(tmp_path):
    rows = [{"body": "An answer", "link": f"{LINK}/5#5"}, {"title": "Asked", "link": f"{LINK}/5#5"}]
    (found,), notes = read(write_jsonl(tmp_path / "q.jsonl", rows))
    assert (found.title, notes[0]) == ("Asked", "skipped 1 row: not a question (line 1)")


def test_row_numbers_without_links_never_mix_two_questions(bot, db, tmp_path):
    first = write_csv(tmp_path / "a.csv", [{"id": 1, "title": "Sorting dates"}])
    second = write_csv(tmp_path / "b.csv", [{"id": 1, "title": "A join", "body": "<p>Twice</p>"}])
    assert "row numbers" in bot("import", "--no-index", first, second, second).stderr
    assert [(q.title, q.body) for q in stored(db)] == [
        ("Sorting dates", ""),
        ("A join", "<p>Twice</p>"),
    ]


def test_a_row_is_kept_when_its_number_is_a_logged_questions_id(bot, home, db, tmp_path):
    seed(home, db, question(1))
    file = write_csv(tmp_path / "a.csv", [{"id": 1, "title": "A join", "body": "<p>Twice</p>"}])
    assert "row numbers" in bot("import", "--no-index", file).stderr
    assert [q.title for q in log.everything(db, imported=True)] == ["List problem 1", "A join"]


@pytest.mark.parametrize(
    ("shown", "number"),
    [
        ("2,5K", 2500),
        ("Viewed 1.1m times", 1_100_000),
        ("1,250\nviews", 1250),
        ("−2 votes", -2),
        ("1 answer", 1),
        ("many", None),
    ],
)
def test_counts_as_a_page_shows_them(shown, number):
    assert to_question({"title": "a", "Views": shown}).view_count == number


@pytest.mark.parametrize(
    ("row", "title", "closed"),
    [
        ({"title": "Why? [on hold] "}, "Why?", True),
        ({"title": "¿Por qué?\xa0[duplicada]"}, "¿Por qué?", True),
        ({"title": "Why is state[closed]"}, "Why is state[closed]", False),
        ({"title": "Why? [closed]", "closed": False}, "Why? [closed]", False),
        ({"title": "Why? [closed]", "is_answered": True}, "Why? [closed]", False),
    ],
)
def test_a_status_is_not_part_of_the_title_unless_the_asker_typed_it(row, title, closed):
    found = to_question(row)
    assert (found.title, found.closed) == (title, closed)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_rss_feed_gives_its_questions_and_not_its_answers(encoding):
    (found,) = read_stream(io.BytesIO(RSS.encode(encoding)))
    assert (found.site, found.question_id, found.title) == ("superuser", 70000101, "Sort a List<T>")
    assert (found.tags, found.creation_date, found.closed) == (("c#",), 1706693400, True)
    assert found.body == "<p>By month.</p>"


def test_a_feed_in_a_folder_and_one_that_is_cut_short(tmp_path):
    shutil.copy(CASES / "feed.xml", tmp_path)
    assert [question.question_id for question in read(tmp_path)[0]] == [70000501]
    (tmp_path / "cut.rss").write_text(RSS[:-30])
    with pytest.raises(FileError, match="a feed that is cut short"):
        read(tmp_path / "cut.rss")


PIECES = ["a < b", "it's", "&lt;", "&amp;lt;", "`&amp;lt;`", "&copy=2", "  \n", "\n\n    ", " "]


@given(st.lists(st.sampled_from(PIECES)), st.sampled_from([1, 3]))
def test_the_apis_markdown_is_the_askers_however_often_it_was_escaped(pieces, times):
    typed = "Why doesn't it work? " + "".join(pieces)
    sent = typed.replace("\n", "\r\n")
    for _ in range(times):
        sent = html.escape(sent).replace("&#x27;", "&#39;")
    item = {"title": "a", "body": to_html(typed), "body_markdown": sent}
    assert to_question(item, "stackoverflow", encoded=True).markdown == typed


@pytest.mark.parametrize("typed", ["Write &amp;lt; there", "Write `&amp;lt;` there"])
def test_an_entity_that_the_asker_escaped_twice_is_kept(typed):
    item = {"title": "a", "body": to_html(typed), "body_markdown": html.escape(typed)}
    assert to_question(item, "stackoverflow", encoded=True).markdown == typed


@pytest.mark.parametrize("field", ["body_markdown", "body"])
def test_markdown_from_elsewhere_changes_only_its_line_ends(field):
    row = {"question_id": 5, "link": LINK, field: "    a &lt; b  \r\n\r\n?x=1&copy=2\n"}
    assert to_question(row).markdown == "    a &lt; b  \n\n?x=1&copy=2\n"


def test_the_link_names_the_site_whatever_else_does(tmp_path):
    rows = [{"title": "a", "link": LINK, "site": "Super User (English)"}, {"title": "b", "id": 5}]
    found, _ = read(write_jsonl(tmp_path / "q.jsonl", rows), site="askubuntu")
    assert [question.site for question in found] == ["superuser", "askubuntu"]
