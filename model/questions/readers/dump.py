"""Data dumps: Posts.xml, and the title edits and the Markdown in PostHistory.xml."""

import io
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from itertools import chain

from lxml import etree

from model.errors import FileError
from model.questions.readers.files import MAX_ROW, Rows, Stream, is_utf16
from model.questions.readers.origin import DumpRow
from model.questions.readers.skipped import NOT_A_QUESTION, Skip

Opener = Callable[[], AbstractContextManager[Stream]]

_ILLEGAL = re.compile(
    r"&#(?:x0*(?:[0-8bcef]|1[0-9a-f]|d[89a-f][0-9a-f]{2}|fff[ef])|0*(?:[0-8]|1[124-9]|2\d|3[01]));"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]",
    re.IGNORECASE,
)
_OTHER_POST = re.compile(rb"""PostTypeId=["'](?!1["'])""")
_OTHER_EVENT = re.compile(rb"""PostHistoryTypeId=["'](?!1["'])""")
_BODY_EVENTS = ("2", "5", "8")  # a body's first text, an edit and a rollback
_NO_BODY_EVENT = re.compile(rb"""PostHistoryTypeId=["'](?![258]["'])""")
_TYPE_WITHIN = 80  # bytes from the start of a row
_END = re.compile(rb"/(?:posts|posthistory)>|(?:posts|posthistory) ?/>", re.IGNORECASE)
_CHUNK = 1 << 18


def _chunks(stream: Stream) -> Iterator[bytes]:
    """In UTF-8. It is left to the parser to decode, since most rows are passed over unread."""
    if is_utf16(stream):  # as in spring 2024
        text = io.TextIOWrapper(stream, "utf-16", "replace")
        return iter(lambda: text.read(_CHUNK).encode(), b"")
    return iter(lambda: stream.read(_CHUNK), b"")


def _elements(stream: Stream, name: str) -> Iterator[bytes]:
    """Each row, less its `<`. XML allows none in a value, so a bad row cannot spoil the next."""
    rest, ended = b"", False
    for chunk in chain(_chunks(stream), [b"<"]):
        *tags, last = chunk.split(b"<")
        if tags:
            tags[0], rest = rest + tags[0], b""
        rest += last
        for tag in tags:
            if tag.startswith(b"row"):
                ended = False
                yield tag
            elif _END.match(tag):
                ended = True
        if len(rest) > MAX_ROW:
            raise FileError(f"{name} has a row of over {MAX_ROW:,} bytes")
    if not ended:
        raise FileError(f"{name} is cut short, or is neither a dump's table of posts nor a feed")


def _parsed(row: bytes) -> DumpRow | Skip:
    try:
        return DumpRow(etree.fromstring(b"<" + row).items())
    except etree.XMLSyntaxError:
        text = _ILLEGAL.sub("", row.decode(errors="replace")).rstrip()
    try:
        return DumpRow(etree.fromstring(f"<{text.removesuffix('>').removesuffix('/')}/>").items())
    except etree.XMLSyntaxError:
        return Skip("not well-formed XML")


def _rows(opener: Opener, name: str, unwanted: re.Pattern[bytes]) -> Rows:
    other = "", Skip(NOT_A_QUESTION)
    with opener() as stream:
        for number, row in enumerate(_elements(stream, name), 1):
            yield (
                other if unwanted.search(row, 0, _TYPE_WITHIN) else (f"row {number}", _parsed(row))
            )


def dump_rows(name: str, posts: Opener, history: Opener | None, edited_only: bool = False) -> Rows:
    """With the history, a retitled question has its first title, and today's as its reference."""
    if history is None:
        yield from _rows(posts, name, _OTHER_POST)
        return
    # A scratch file, since a large site's first titles would not fit in memory.
    with closing(sqlite3.connect("")) as first:
        first.execute("CREATE TABLE titles (post INTEGER PRIMARY KEY, title TEXT)")
        titles = (
            (int(row["PostId"]), row["Text"])
            for _, row in _rows(history, name, _OTHER_EVENT)
            if isinstance(row, dict) and row.get("PostHistoryTypeId") == "1"
            if row.get("Text") and row.get("PostId", "").isdecimal()
        )
        first.executemany("INSERT OR IGNORE INTO titles VALUES (?, ?)", titles)
        for where, row in _rows(posts, name, _OTHER_POST):
            if isinstance(row, dict):
                sql = "SELECT title FROM titles WHERE post = ? AND title != ?"
                if was := first.execute(sql, [row.get("Id"), row.get("Title")]).fetchone():
                    row |= {"Title": was[0], "reference": row["Title"]}
                elif edited_only:
                    where, row = "", Skip("never retitled")
            yield where, row


def rows_with_markdown(name: str, posts: Opener, history: Opener) -> Rows:
    """Each question as it stands today, with the Markdown of its last revision."""
    with closing(sqlite3.connect("")) as last:
        last.execute("CREATE TABLE bodies (post TEXT PRIMARY KEY, markdown TEXT)")
        bodies = (
            (row.get("PostId"), row.get("Text"))
            for _, row in _rows(history, name, _NO_BODY_EVENT)
            if isinstance(row, dict) and row.get("PostHistoryTypeId") in _BODY_EVENTS
        )
        last.executemany("INSERT OR REPLACE INTO bodies VALUES (?, ?)", bodies)
        for where, row in _rows(posts, name, _OTHER_POST):
            if isinstance(row, dict):
                sql = "SELECT markdown FROM bodies WHERE post = ? AND markdown NOT NULL"
                if found := last.execute(sql, [row.get("Id")]).fetchone():
                    row["markdown"] = found[0]
            yield where, row
