"""Styled lines of a given width. Everything reads without colour."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.utils import get_cwidth

from bot.review.diff import Mark

Line = list[tuple[str, str]]  # (style, text)
LABEL = 8  # columns
STYLES = {Mark.KEPT: "", Mark.REMOVED: "ansired", Mark.ADDED: "ansigreen bold"}


def _cells(line: Line) -> int:
    return sum(get_cwidth(text) for _, text in line)


def wrap(line: Line, width: int, indent: str = "") -> Iterator[Line]:
    """Break at spaces, by the cells that the characters take; longer words are cut."""
    row: Line = []
    used, longest = 0, max(1, (width - len(indent)) // 2)
    pieces = ((style, piece) for style, text in line for piece in re.findall(r" +|[^ ]+", text))
    for is_space, group in groupby(pieces, lambda piece: piece[1][0] == " "):
        word = list(group)  # its style may change within it
        units = [word]
        if _cells(word) > width - len(indent):
            cut = re.compile(f".{{1,{longest}}}")
            units = [[(style, part)] for style, text in word for part in cut.findall(text)]
        for unit in units:
            if used + _cells(unit) > width:
                yield row
                row, used = [("", indent)], len(indent)
                if is_space:
                    continue
            row += unit
            used += _cells(unit)
    yield row


def paragraph(text: str, width: int, style: str = "") -> list[Line]:
    return list(wrap([(style, text)], width)) if text else []


def labelled(label: str, line: Line | str, width: int) -> list[Line]:
    parts = [("", line)] if isinstance(line, str) else line
    return list(wrap([("bold", label.ljust(LABEL)), *parts], width, " " * LABEL))


def rule(width: int, heading: str = "") -> Line:
    return [("", (f"─ {heading} " if heading else "").ljust(width, "─")[:width])]


def styled(diff: Iterable[tuple[Mark, str]]) -> Line:
    return [(STYLES[mark], mark.around(text)) for mark, text in diff]


def joined(lines: Iterable[Line]) -> StyleAndTextTuples:
    parts: StyleAndTextTuples = [part for line in lines for part in (*line, ("", "\n"))]
    return parts[:-1]
