"""Tell a stream's format from its first bytes and its name, and choose the reader."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from model.errors import FileError
from model.questions.readers.csv_tables import csv_rows, is_question_header, question_columns
from model.questions.readers.feeds import feed_rows, is_feed
from model.questions.readers.files import Rows, Stream, lines
from model.questions.readers.json_values import json_rows
from model.questions.readers.parquet import parquet_rows
from model.questions.readers.single_post import code_rows, markdown_rows
from model.questions.readers.skipped import Skipped
from model.text.code import LANGUAGES

JSON, CSV, MARKDOWN = (".json", ".jsonl", ".ndjson"), (".csv", ".tsv"), (".md", ".markdown")
_LINES_LOOKED_AT = 5
_LOOKS_LIKE_JSON = re.compile(r'\s*(?:```\w*\s*)?(?:\[\s*)?\{\s*"')

_AS_CSV = "save the sheet as CSV UTF-8"
_AS_TABLE = "export it as CSV, JSON Lines or Parquet"
# Formats that are not read, by how they begin
_REFUSED = {
    rb"PK\x03\x04.*\bxl/": f"an Excel workbook; {_AS_CSV}",
    rb"PK\x03\x04.*opendocument\.spreadsheet": f"an OpenDocument spreadsheet; {_AS_CSV}",
    rb"PK\x03\x04.*\bword/": "a Word document; save it as Markdown",
    rb"PK\x03\x04": "a zip archive; unpack it first",
    rb"\xd0\xcf\x11\xe0": f"an old Excel or Office file; {_AS_CSV}",
    rb"7z\xbc\xaf": "a 7z archive; give it as a file whose name ends in .7z",
    rb"Rar!\x1a": "a RAR archive; unpack it first",
    rb".{257}ustar[\x00 ]": "a tar archive; unpack it first",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it first",
    rb"SQLite format 3\x00": f"an SQLite database; {_AS_TABLE}",
    rb"ARROW1\x00|\xff\xff\xff\xff": f"an Arrow or Feather file; {_AS_TABLE}",
    rb"\x80[\x02-\x05]": f"a Python pickle; {_AS_TABLE}",
    rb"(?:RDX\d\n)?X\n\x00": f"R data; {_AS_TABLE}",
    rb"%PDF-": "a PDF document; save its text as Markdown",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the file itself with `git lfs pull`",
}


def refuse_other_formats(stream: Stream, name: object) -> None:
    for signature, what in _REFUSED.items():
        if re.match(signature, stream.peek(), re.DOTALL):
            raise FileError(f"{name} is {what}")


def _text_rows(
    text: Iterator[str], name: object, suffix: str, code: bool, markdown: bool
) -> tuple[Rows, bool]:
    head = list(islice(text, _LINES_LOOKED_AT))
    text = chain(head, text)
    if suffix in MARKDOWN:
        return markdown_rows(text, name), False
    if suffix not in LANGUAGES:
        if suffix in JSON or _LOOKS_LIKE_JSON.match("".join(head)):
            return json_rows(text, name), False
        if suffix in CSV or head and is_question_header(head[0]):
            return csv_rows(text, name, question_columns, "title, body or code"), True
    if markdown and suffix in ("", ".txt"):
        return markdown_rows(text, name), False
    if code:
        return code_rows(text, name, suffix), False
    raise FileError(
        f"cannot tell the format of {name}; use .jsonl, .json, .csv, .parquet, .md, .xml or .7z"
    )


def stream_rows(
    stream: Stream, name: object, suffix: str, code: bool, skipped: Skipped, markdown: bool
) -> tuple[Rows, bool]:
    """The rows, and whether they are a query's, which may repeat a question for each answer."""
    if stream.peek().startswith(b"PAR1"):
        return parquet_rows(stream, name), False
    if is_feed(stream):
        return feed_rows(stream, name), False
    refuse_other_formats(stream, name)
    return _text_rows(lines(stream, name, skipped), name, suffix, code, markdown)
