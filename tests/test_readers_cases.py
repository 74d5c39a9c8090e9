"""Made-up files in the layouts of real ones, and others of each kind."""

import csv
import gzip
import io
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest

from model.errors import FileError
from model.questions.readers import read_stream
from model.questions.sites import filed_under, is_public, parse_link
from model.text.extract import extract
from tests.fakes import write_jsonl
from tests.test_readers import read

CASES = Path(__file__).parent / "cases"
ITEM = json.loads((CASES / "api-items-array.json").read_text())[0]
DECODED = {"title": "Why can't I sort a List<String>?", "author": "Pat O'Example"}
RETITLED = {"title": "sort problem", "references": ("How do I sort names ignoring case?",)}


def at(*moment):
    return int(datetime(*moment, tzinfo=UTC).timestamp())


def write_csv(path, rows, encoding="utf-8"):
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_parquet(path, rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return path


WRITERS = {"jsonl": write_jsonl, "csv": write_csv, "parquet": write_parquet}


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("api-items-array.json", 1, DECODED),
        ("api-curl-gzip.json", 1, DECODED),
        ("api-powershell-utf16.json", 1, DECODED),
        ("kaggle-closed.csv", 1, {"tags": ("java", "list"), "creation_date": 1306229400}),
        ("question.md", 1, {"title": "Docker networking issue"}),
        ("bigquery-utc.csv", 1, {"creation_date": at(2023, 3, 4, 9, 30)}),
        ("excel-dates.csv", 1, {"creation_date": at(2023, 11, 25, 7, 5)}),
        ("pandas-milliseconds.jsonl", 1, {"creation_date": at(2023, 3, 4, 9, 30)}),
        ("many-bad-dates.csv", 15, {"creation_date": at(2023, 3, 4, 9, 1)}),
        ("score-thousands.csv", 1, {"score": 1250}),
        ("explorer-post-link.csv", 1, {"question_id": 7000011}),
        ("r-na-deletion.csv", 1, {"title": "Sorting names"}),
        ("r-na-owner.csv", 2, {"closed": False, "author": ""}),
        ("excel-cp1252.csv", 1, {"title": "Sorting “café” names"}),
        ("one-bad-byte.csv", 2, {"title": "Sorting names"}),
        ("questions.parquet", 3, {"tags": ("python", "sorting"), "score": 0}),
        ("pandas-default.json", 1, {"question_id": 70000011, "title": "Sorting names"}),
        ("split", 1, RETITLED | {"site": "stackoverflow"}),
        ("split/stackoverflow.com-Posts.7z", 1, RETITLED),
        ("nested/stackoverflow.com.7z", 1, RETITLED | {"site": "stackoverflow"}),
        ("lowercase", 1, RETITLED | {"site": "cooking"}),
        ("stacksample", 1, {"question_id": 7000012}),
    ],
)
def test_files_in_real_layouts(name, count, first):
    found, _ = read(CASES / name)
    assert len(found) == count and {field: getattr(found[0], field) for field in first} == first


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("joiner", [None, ".", "_"])
def test_api_items_are_unescaped_once_in_any_container(tmp_path, suffix, joiner):
    item = ITEM | {"title": ITEM["title"] + " &amp;lt;"}
    if joiner:
        item |= {f"owner{joiner}{name}": value for name, value in item.pop("owner").items()}
    (found,), _ = read(WRITERS[suffix](tmp_path / f"items.{suffix}", [item]))
    assert (found.title, found.author) == (DECODED["title"] + " &lt;", DECODED["author"])
    assert (found.tags, found.creation_date) == (("java",), ITEM["creation_date"])


def test_an_export_with_an_owner_is_not_taken_for_the_api(tmp_path):
    row = {"Id": 5, "Title": "Print &amp; as is", "OwnerDisplayName": "Pat", "Link": ITEM["link"]}
    assert read(write_csv(tmp_path / "q.csv", [row]))[0][0].title == row["Title"]


@pytest.mark.parametrize(
    "name", ["api-body-markdown.json", "kaggle-closed.csv", "markdown-in-body.csv"]
)
def test_markdown_bodies_match_their_html(name):
    rendered = read(CASES / "markdown-in-body.csv")[0][1]
    found = read(CASES / name)[0][0]
    assert extract(found.body) == extract(rendered.body)
    assert "`List<String>`" in found.markdown and not rendered.markdown


@pytest.mark.parametrize(
    ("text", "title", "tags"),
    [
        ("\n## Why *args?\nSee:\n```\n# note\n```\n", "Why *args?", ()),
        ("Why\n===\nSee:\n```\n# note\n```\n", "Why", ()),
        (
            '---\ntitle: "A: b"\ntags:\n  - c#\n  - go\n---\nSee:\n```\n# note\n```',
            "A: b",
            ("c#", "go"),
        ),
        ("See:\n```\n# note\n```\n", "", ()),
    ],
)
def test_a_markdown_post_from_a_file_or_standard_input(tmp_path, text, title, tags):
    (tmp_path / "post.md").write_text(text)
    (found,), _ = read(tmp_path / "post.md")
    assert (found.title, found.tags) == (title, tags)
    assert (extract(found.body).prose, extract(found.body).code) == (["See:"], ["# note"])
    assert list(read_stream(io.BytesIO(text.encode()))) == [found]


@pytest.mark.parametrize(
    "row",
    [
        {"Id": 9, "ParentId": 5, "Title": "Its question's title"},
        {"Id": 9, "QuestionId": 5},
        {"answer_id": 9, "question_id": 5},
        {"answer_id": 9, "question_id": 5, "title": "Its question's", "owner": {}},
        {"comment_id": 9, "post_id": 5, "post_type": "question"},
        {"post_id": 9, "post_type": "answer"},
        {"id": 9, "postType": "article", "title": "A guide"},
    ],
)
def test_other_posts_never_take_a_questions_id(tmp_path, row):
    rows = [row | {"body": "<p>Other</p>"}, {"id": 5, "title": "Asked", "body": "<p>b</p>"}]
    (found,), skipped = read(write_jsonl(tmp_path / "rows.jsonl", rows))
    assert (found.title, skipped) == ("Asked", ["skipped 1 row: not a question (line 1)"])


@pytest.mark.parametrize("site", ["", "stackoverflow"])
def test_private_sites_are_never_the_public_one(tmp_path, site):
    hosts = ["stackoverflow.com/c/acme", "acme.stackenterprise.co", "qa.example.com:8443"]
    links = [f"https://{host}/questions/12" for host in hosts]
    rows = write_jsonl(tmp_path / "q.jsonl", [ITEM | {"link": link} for link in links])
    paths = [rows, CASES / "api-teams-link.json", CASES / "teams-posts.json"]
    found = [question for path in paths for question in read(path, site=site)[0]]
    assert len({q.site for q in found}) == 5 and not any(is_public(q.site) for q in found)
    assert [q.link for q in found[:3]] == links and found[-1].link == ""
    assert not any(parse_link(q.link) for q in found)


def test_a_site_by_its_name_or_address():
    names = [
        "ai",
        "AI.stackexchange.com",
        "https://ru.stackoverflow.com/",
        "ai.meta",
        "mathoverflow",
    ]
    assert list(map(filed_under, names)) == [
        "ai",
        "ai",
        "ru.stackoverflow",
        "ai.meta",
        "mathoverflow.net",
    ]
    assert not any(is_public(filed_under(name)) for name in ("acme.com", "stackoverflowteams.com"))


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1252", "Não consigo ordenar a coleção – très à côté"),
        ("cp1251", "Как отсортировать список имён"),
        ("cp932", "名前のリストを並べ替える方法"),
        ("utf-16", "Sorting “café” names"),
    ],
)
def test_an_encoding_that_shows_only_late_in_the_file(tmp_path, encoding, title):
    rows = [{"Title": "Plain", "Body": "<p>" + "word " * 20_000}, {"Title": title, "Body": "<p>b"}]
    assert read(write_csv(tmp_path / "q.txt", rows, encoding))[0][1].title == title


def test_a_stray_byte_garbles_no_other_row(tmp_path):
    (tmp_path / "q.csv").write_bytes(b"Title,Body\ncaf\xe9 label,b\n" + "“naïve” 名前,b\n".encode())
    found, notes = read(tmp_path / "q.csv")
    assert [q.title for q in found] == ["café label", "“naïve” 名前"]
    assert notes == ["read 1 row with bytes that are not UTF-8 as cp1252 (line 2)"]


@pytest.mark.parametrize(
    "text",
    [
        '{"id": [1, 2], "title": ["a", "b"]}',
        '{"0": {"id": 1, "title": "a"}, "1": {"id": 2, "title": "b"}}',
        '{"columns": ["id", "title"], "index": [0, 1], "data": [[1, "a"], [2, "b"]]}',
        '{"schema": {}, "data": [{"id": 1, "title": "a"}, {"id": 2, "title": "b"}]}',
        '{"items": [{"id": 1, "title": "a"}]}{"items": [{"id": 2, "title": "b"}]}',
        '{\n"id": 1, "title": "a"}\n{\n"id": 2, "title": "b"}',
        '```json\n[{"id": 1, "title": "a"},\n{"id": 2, "title": "b"}]\n```',
        "Id;Title\n1;a\n2;b",
    ],
)
def test_layouts_of_one_table_also_compressed_on_standard_input(text):
    found = read_stream(io.BytesIO(gzip.compress(text.encode())))
    assert [(q.question_id, q.title) for q in found] == [(1, "a"), (2, "b")]


@pytest.mark.parametrize("code", ["SELECT id, title, body, score FROM t", "title, body, x = f()"])
def test_code_that_names_the_fields_is_still_code(code):
    (found,) = read_stream(io.BytesIO(code.encode()))
    assert extract(found.body).code == [code]


def test_parquet_with_native_types(tmp_path):
    row = {"id": 5.0, "title": b"Bytes", "tags": ["go"], "creation_date": datetime(2023, 3, 4)}
    (found,), _ = read(write_parquet(tmp_path / "part-0", [row | {"score": float("nan")}]))
    assert (found.question_id, found.title, found.tags, found.score) == (5, "Bytes", ("go",), None)
    assert found.creation_date == at(2023, 3, 4)


def test_other_containers_are_refused_by_their_real_name(tmp_path, monkeypatch):
    shutil.copy(CASES / "questions.xlsx", tmp_path / "renamed.csv")
    (tmp_path / "cut.parquet").write_bytes((CASES / "questions.parquet").read_bytes()[:900])
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as packed:
        packed.writestr("q.csv", "Title\na")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as packed:
        packed.add(CASES / "question.md", "question.md")
    causes = {"renamed.csv": "Excel workbook; save", "cut.parquet": "damaged"}
    for name, cause in (causes | {"a.zip": "zip archive", "a.tar.gz": "tar archive"}).items():
        with pytest.raises(FileError, match=cause):
            read(tmp_path / name, code=True)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(FileError, match="`parquet` extra"):
        read(CASES / "questions.parquet")


def test_unrelated_files_in_a_folder_are_named_and_skipped(tmp_path):
    folder = shutil.copytree(CASES / "stacksample", tmp_path / "set")
    (folder / "README.md").write_text("# About\nA sample.")
    (folder / "metadata.json").write_text('{"title": "A sample"}')
    (folder / "Users.xml").write_text("<users></users>")
    (folder / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    found, notes = read(folder)
    assert [q.question_id for q in found] == [7000012]
    named = {file.name for file in folder.iterdir() if f"a file: {file}" in str(notes)}
    assert named >= {"Answers.csv", "Tags.csv", "README.md", "metadata.json", "Users.xml"}
    assert "logo.png" in str(notes)


def test_a_tidy_file_loads_none_of_the_slow_libraries():
    script = f"""
import pathlib, sys, bot.cli
from model.questions.readers import read_questions
list(read_questions(pathlib.Path({str(CASES / "bigquery-utc.csv")!r})))
slow = {{"charset_normalizer", "dateutil", "markdown_it", "pyarrow", "py7zr"}}
print(*slow & set(sys.modules))"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert not run.stdout.strip()
