"""Lay a card out as styled lines of a given width. Everything reads without colour."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from prompt_toolkit.utils import get_cwidth
from pygments.lexers import get_lexer_by_name
from pygments.token import Token

from bot.reports import wording
from bot.reports.wording import one_line
from bot.review.diff import Run, word_diff
from model.errors import ModelError
from model.text.code import LANGUAGES
from model.text.extract import extract
from storage.log import Entry

Line = list[tuple[str, str]]  # (style, text)
LABEL = 8  # columns
_CODE_STYLES: dict[Any, str] = {
    Token.Keyword: "ansiblue bold",
    Token.String: "ansigreen",
    Token.Comment: "italic",
    Token.Number: "ansimagenta",
}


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


def labelled(label: str, line: Line, width: int) -> list[Line]:
    return list(wrap([("bold", label.ljust(LABEL)), *line], width, " " * LABEL))


def _marked(runs: list[Run], style: str, marks: str) -> Line:
    line: Line = []
    for run in runs:
        line += [(style, marks.format(run.text)) if run.changed else ("", run.text), ("", " ")]
    return line[:-1]


def titles(entry: Entry, choice: int, record: tuple[int, int], width: int) -> list[Line]:
    old = wording.shown_title(entry.title)
    if entry.titles:
        was, now = word_diff(old, entry.titles[choice])
        before, after = (
            _marked(was, "ansired", "[-{}-]"),
            _marked(now, "ansigreen bold", "{{+{}+}}"),
        )
        lines = labelled("Now", before, width) + labelled("Draft", after, width)
    else:
        lines = labelled("Now", [("", old)], width)
        lines += labelled("Draft", [("italic", "none; press e to write a title")], width)
    for number, title in enumerate(entry.titles):
        if number != choice:
            lines += labelled(f"  or {number + 1}", [("", title)], width)
    past = "accepted {} of {}".format(*record) if record[1] else "no record yet"
    fault = f"{wording.fault_text(entry.faults)} ({past})"
    return lines + labelled("Fault", [("", fault)], width)


def _facts(entry: Entry, now: float) -> str:
    answers = entry.answer_count or ("has" if entry.answered else 0)
    return " · ".join(
        [
            one_line(" ".join(f"[{tag}]" for tag in entry.tags)) or "no tags",
            f"asked {wording.ago(entry.creation_date or entry.seen_at, now)}",
            f"score {entry.score or 0}",
            f"{answers} answer{'' if answers == 1 else 's'}",
            f"by {wording.author(entry)}",
            wording.question_link(entry),
        ]
    )


def _code(text: str, tags: list[str], width: int) -> Iterator[Line]:
    language = next((tag for tag in tags if tag in LANGUAGES.values()), "text")
    lexer = get_lexer_by_name(
        {"r": "splus"}.get(language, language), stripnl=False, startinline=True
    )
    for source in text.split("\n"):  # line by line, so that only what is on screen is lexed
        line: Line = [("", "│ ")]
        for kind, part in lexer.get_tokens(source[:400]):
            style = next((style for base, style in _CODE_STYLES.items() if kind in base), "")
            line.append((style, part.rstrip("\n")))
        yield from wrap([*line, ("", source[400:])], width, "│ ")


def details(entry: Entry, body: str, now: float, width: int) -> Iterator[Line]:
    """The part that scrolls. It is made lazily."""
    yield from wrap([("", _facts(entry, now))], width)
    if entry.passage:
        yield from islice(labelled("From", [("italic", f"“{one_line(entry.passage)}”")], width), 3)
    yield [("", "─" * width)]
    try:
        blocks = extract(body or "(The body is no longer kept.)").blocks
    except ModelError as error:
        blocks = extract(f"({error})").blocks
    for block in blocks:
        yield from (
            _code(block.text, entry.tags, width) if block.code else wrap([("", block.text)], width)
        )
    if entry.related:
        yield [("bold", "─ Related ".ljust(width, "─"))]
    for related in entry.related:
        yield from wrap([("", f"· {related.title}  {related.link}")], width, "  ")
