"""Styled lines of a given width. Everything reads without colour."""

import re
from collections.abc import Iterable, Iterator

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.utils import get_cwidth

from bot.review.diff import Mark

Line = list[tuple[str, str]]  # (style, text)
LABEL = 8  # columns
STYLES = {Mark.KEPT: "", Mark.REMOVED: "ansired", Mark.ADDED: "ansigreen bold"}


def wrap(line: Line, width: int, indent: str = "") -> Iterator[Line]:
    """Break at spaces, by the cells that the characters take; longer words are cut."""
    row: Line = []
    used, longest = 0, max(1, (width - len(indent)) // 2)
    for style, text in line:
        for word in re.findall(r" +|[^ ]+", text):
            fits = get_cwidth(word) <= width - len(indent)
            for part in [word] if fits else re.findall(f".{{1,{longest}}}", word):
                if used + get_cwidth(part) > width:
                    yield row
                    row, used = [("", indent)], len(indent)
                    if part.isspace():
                        continue
                row.append((style, part))
                used += get_cwidth(part)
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
