"""A question's body as lines, with its code highlighted."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from pygments.lexers import get_lexer_by_name
from pygments.token import Token

from bot.review.terminal.lines import Line, paragraph, wrap
from model.errors import ModelError
from model.text.code import LANGUAGES
from model.text.extract import Block, extract

LONGEST_LEXED = 400  # characters of a line
_MARGIN = "│ "
_STYLES: dict[Any, str] = {
    Token.Keyword: "ansiblue bold",
    Token.String: "ansigreen",
    Token.Comment: "italic",
    Token.Number: "ansimagenta",
}


@lru_cache(maxsize=1)  # the screen is drawn at every key
def _blocks(body: str) -> list[Block]:
    try:
        return extract(body or "(The body is no longer kept.)").blocks
    except ModelError as error:
        return [Block(f"({error})", code=False)]


def _code(text: str, tags: Sequence[str], width: int) -> Iterator[Line]:
    language = next((tag for tag in tags if tag in LANGUAGES.values()), "text")
    name = "splus" if language == "r" else language
    lexer = get_lexer_by_name(name, stripnl=False, startinline=True)
    for source in text.split("\n"):  # line by line, so that only what is on screen is lexed
        line: Line = [("", _MARGIN)]
        for kind, part in lexer.get_tokens(source[:LONGEST_LEXED]):
            style = next((style for base, style in _STYLES.items() if kind in base), "")
            line.append((style, part.rstrip("\n")))
        yield from wrap([*line, ("", source[LONGEST_LEXED:])], width, _MARGIN)


def body_lines(body: str, tags: Sequence[str], width: int) -> Iterator[Line]:
    for block in _blocks(body):
        yield from _code(block.text, tags, width) if block.code else paragraph(block.text, width)
