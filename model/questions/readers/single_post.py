"""A file that is one question: its Markdown, or its code."""

import io
import re
from collections.abc import Iterator

from model.errors import FileError
from model.questions.question import MAX_BODY
from model.questions.readers.files import Rows
from model.text.code import LANGUAGES

_FRONT_MATTER = re.compile(r"---\n((?:[\w-]+:.*\n|[ -].*\n)+?)---\n")
_SETTING = re.compile(r"^(title|tags):(.*(?:\n[ ]*- .*)*)", re.MULTILINE | re.IGNORECASE)
_FENCE = re.compile(r"^```", re.MULTILINE)


def _whole_text(lines: Iterator[str], name: object) -> str:
    text = io.StringIO()
    for line in lines:
        text.write(line)
        if text.tell() > MAX_BODY:
            raise FileError(f"{name} is read as one question, and has over {MAX_BODY:,} characters")
    return text.getvalue()


def _markdown_row(text: str) -> dict[str, str]:
    from model.text.markdown import split_heading  # slow to import, and most files do without

    row = {}
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        for name, value in _SETTING.findall(front[1]):
            value = re.sub(r"\n *- ", " ", value).strip()
            row[name.lower()] = re.sub(r"""^(["'])(.*)\1$""", r"\2", value)
    if "title" not in row:
        row["title"], text = split_heading(text)
    return row | {"markdown": text.strip("\n")}


def markdown_rows(lines: Iterator[str], name: object) -> Rows:
    yield "", _markdown_row(_whole_text(lines, name))


def code_rows(lines: Iterator[str], name: object, suffix: str) -> Rows:
    """Text with fenced code is Markdown, unless the file's name says what language it is in."""
    text = _whole_text(lines, name)
    if suffix not in LANGUAGES and _FENCE.search(text):
        yield "", _markdown_row(text)
    else:
        yield "", {"code": text, "tags": LANGUAGES.get(suffix)}
