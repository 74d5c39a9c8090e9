import gzip
import json
import lzma

import py7zr
import pytest

from model.errors import FileError
from model.questions.readers import Skipped, read_questions
from tests.fakes import write_jsonl

POSTS = """<?xml version="1.0" encoding="utf-8"?>
<!-- A licence note -->
<posts>
  <row Id="1" PostTypeId="1" CreationDate="2020-01-02T03:04:05.678" Score="-2" Title="a &amp;amp; é"
    Body="&lt;p&gt;a&#x0E;b&lt;/p&gt;" Tags="|c#|linq|" OwnerUserId="7" />
  <row Id="2" PostTypeId="2" Body="An answer" />
  <row Id="3" PostTypeId="1" Title="Better title" Body="b > a" Tags="&lt;go&gt;&lt;io&gt;"
    ClosedDate="2020-01-03" />
  <row Id="4" PostTypeId="1" Title="broken />
  <row Id="1000000001" PostTypeId="1" Title="Planted" Body="b" />
</posts>"""
HISTORY = """<posthistory>
  <row Id="1" PostHistoryTypeId="1" PostId="1" Text="a &amp;amp; é" />
  <row Id="3" PostHistoryTypeId="4" PostId="3" Text="Better title" />
  <row Id="2" PostHistoryTypeId="1" PostId="3" Text="Vague" />
</posthistory>"""


def read(path, **options):
    skipped = Skipped()
    return list(read_questions(path, skipped, **options)), list(skipped.lines())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_dump_in_each_released_encoding(tmp_path, encoding):
    (tmp_path / "Posts.xml").write_text(POSTS, encoding)
    (first, second), skipped = read(tmp_path / "Posts.xml")
    assert (first.title, first.body, first.tags) == ("a &amp; é", "<p>ab</p>", ("c#", "linq"))
    assert (first.score, first.creation_date) == (-2, 1577934245)
    assert (second.tags, second.closed, second.body) == (("go", "io"), True, "b > a")
    assert skipped == [
        "skipped 1 row: not a question",
        "skipped 1 row: not well-formed XML (row 4)",
        "skipped 1 row: a deleted or fabricated post (row 5)",
    ]


def test_title_edits_from_an_archive_a_folder_or_the_history(tmp_path):
    folder, archive = tmp_path / "tea.stackexchange.com", tmp_path / "tea.stackexchange.com.7z"
    folder.mkdir()
    with py7zr.SevenZipFile(archive, "w") as packed:
        for name, text in (("PostHistory.xml", HISTORY), ("Posts.xml", POSTS)):
            (folder / name).write_text(text, "utf-8")
            packed.writestr(text, name)
    found = read(archive)[0]
    assert found == read(folder)[0] and found[1:] == read(folder / "PostHistory.xml")[0]
    assert [(q.title, q.references) for q in found] == [
        ("a &amp; é", ()),
        ("Vague", ("Better title",)),
    ]
    assert (found[0].link, found[0].author) == ("https://tea.stackexchange.com/q/1", "user7")


@pytest.mark.parametrize(
    ("mark", "preamble"), [(",", ""), (";", "My query\r\n\r\n"), ("\t", "\ufeff")]
)
def test_explorer_csv_with_aliases_and_a_row_per_answer(tmp_path, mark, preamble):
    rows = [["QuestionId", "question title", "QuestionBody", "Tags", "AnswerId"]]
    rows += [['"5"', '"Say ""hi"""', '"<p>a,\r\nb</p>"', '"<go>"', f'"{n}"'] for n in (8, 9)]
    (tmp_path / "q.csv").write_bytes((preamble + "\r\n".join(map(mark.join, rows))).encode())
    (found,), skipped = read(tmp_path / "q.csv")
    assert (found.question_id, found.title, found.body) == (5, 'Say "hi"', "<p>a,\nb</p>")
    assert "repeats an earlier question" in skipped[0]


@pytest.mark.parametrize("indent", [None, 2])
def test_api_pages_are_unescaped_but_jsonl_is_not(tmp_path, indent):
    row = {"title": "x=1&amp;copy=2", "body": "<p>b</p>"}
    (tmp_path / "page.json").write_text(json.dumps({"items": [row]}, indent=indent))
    assert read(tmp_path / "page.json")[0][0].title == "x=1&copy=2"
    assert read(write_jsonl(tmp_path / "rows.jsonl", [row]))[0][0].title == row["title"]


@pytest.mark.parametrize(
    ("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".xz", lzma.compress)]
)
def test_bad_jsonl_rows_are_counted_and_named(tmp_path, suffix, pack):
    path = tmp_path / f"rows.jsonl{suffix}"
    path.write_bytes(
        pack(b'{"title": "a\\ud800", "body": "b"}\n\n{"title"\n{"title": ["b"], "score": 1}\n7\n')
    )
    found, skipped = read(path)
    assert [q.title for q in found] == ["a\ufffd"]
    assert [line[line.rindex("(") :] for line in skipped] == ["(line 3)", "(line 4)", "(line 5)"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", '{"title": "é"}'.encode("utf-16-le"), "save it as UTF-8"),
        ("a.jsonl", b"", "holds no questions"),
        ("a.jsonl.gz", gzip.compress(b'{"title": "a"}')[:-9], "cannot read"),
        ("a.csv", b"x,y\n1,2", "no header"),
        ("a.csv", b'Id,Title\n1,"open', "broken quoting"),
        ("Posts.xml", POSTS.encode()[:300], "cut short"),
        ("a.7z", b"nothing of the kind" * 9, "not a 7z archive"),
        ("a.bin", b"text", "cannot tell the format"),
    ],
)
def test_unreadable_files_name_the_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(FileError, match=cause):
        read(tmp_path / name)
