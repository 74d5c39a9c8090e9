"""Data dumps: Posts.xml, and the title edits in PostHistory.xml."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing

from lxml import etree

from model.errors import FileError
from model.questions.readers.files import MAX_ROW, Rows, Stream, as_text
from model.questions.readers.origin import DumpRow
from model.questions.readers.rows import NOT_A_QUESTION, Skip

Opener = Callable[[], AbstractContextManager[Stream]]

_ILLEGAL = re.compile(
    r"&#(?:x0*(?:[0-8bcef]|1[0-9a-f]|d[89a-f][0-9a-f]{2}|fff[ef])|0*(?:[0-8]|1[124-9]|2\d|3[01]));"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]",
    re.IGNORECASE,
)
_OTHER_POST = re.compile(r"""\sPostTypeId=["'](?!1["'])""")
_OTHER_EVENT = re.compile(r"""\sPostHistoryTypeId=["'](?!1["'])""")
_END = re.compile(r"</(?:posts|posthistory)>|<(?:posts|posthistory) ?/>", re.IGNORECASE)


def _elements(file: Stream, name: str) -> Iterator[str]:
    """Each row's text. XML allows no `<` in a value, so one bad row cannot spoil the next."""
    text = as_text(file, "replace")
    rest, started = "", False
    while chunk := text.read(1 << 18):
        *rows, rest = (rest + chunk).split("<row")
        yield from rows[0 if started else 1 :]
        started = started or bool(rows)
        if len(rest) > MAX_ROW:
            raise FileError(f"{name} has a row of over {MAX_ROW:,} characters")
    if started:
        yield rest
    if not _END.search(rest):
        raise FileError(f"{name} is cut short, or is not a dump's Posts.xml or PostHistory.xml")


def _rows(opener: Opener, name: str, unwanted: re.Pattern[str]) -> Rows:
    other = Skip(NOT_A_QUESTION)
    with opener() as file:
        for number, row in enumerate(_elements(file, name), 1):
            if unwanted.search(row, 0, 80):
                yield "", other
                continue
            element = (
                "<row" + row.partition("<")[0].rstrip().removesuffix(">").removesuffix("/") + "/>"
            )
            try:
                yield f"row {number}", DumpRow(etree.fromstring(element).items())
            except etree.XMLSyntaxError:
                try:
                    yield (
                        f"row {number}",
                        DumpRow(etree.fromstring(_ILLEGAL.sub("", element)).items()),
                    )
                except etree.XMLSyntaxError:
                    yield f"row {number}", Skip("not well-formed XML")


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
