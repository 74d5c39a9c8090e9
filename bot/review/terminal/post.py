"""A question's body as lines, with its code highlighted and the changes marked."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import count, repeat
from typing import Any

from pygments.token import Token

from bot.review.diff import Mark
from bot.review.highlighting import language_of, lexer_for
from bot.review.rendering import NEW_BLOCK
from bot.review.terminal.lines import STYLES, Line, wrap
from model.errors import ModelError
from model.text.extract import Block, extract

LONGEST_LEXED = 400  # characters of a line
_MARGIN, _NEW_MARGIN = ("", "│ "), (STYLES[Mark.ADDED], "+ ")
# The marks pass through `extract` as private-use characters.
_NEW, _INS, _DEL, _KEY, _END, _KEY_END = "\ue000\ue001\ue002\ue003\ue004\ue005"
_SIGNS = {
    NEW_BLOCK: f"<pre>{_NEW}",
    "<ins>": _INS,
    "</ins>": _END,
    "<del>": _DEL,
    "</del>": _END,
    "<mark>": _KEY,
    "</mark>": _KEY_END,
}
_SIGN = re.compile(f"([{_NEW}-{_KEY_END}])")
_STRUCTURE = re.compile(r'<(/?)(ol|ul|blockquote|li|p)(?: start="(\d{1,9})")?>(\s*<p>)?')
_KEY_STYLE = "underline ansiyellow"
_STYLES: dict[Any, str] = {
    Token.Keyword: "ansiblue bold",
    Token.String: "ansigreen",
    Token.Comment: "italic",
    Token.Number: "ansimagenta",
}


def _with_markers(marked: str) -> str:
    """Spell out the numbers and bullets of lists, and the signs of quotations."""
    lists: list[Iterator[str]] = []
    quotes = 0

    def spelt_out(found: re.Match[str]) -> str:
        nonlocal quotes
        closes, tag, start, paragraph = found.groups()
        if tag == "blockquote":
            quotes += -1 if closes else 1
        elif tag in ("ol", "ul") and closes:
            del lists[-1:]
        elif tag in ("ol", "ul"):
            lists.append(
                map("{}. ".format, count(int(start or 1))) if tag == "ol" else repeat("- ")
            )
        if not paragraph and (closes or tag not in ("li", "p")):
            return found[0]
        marker = next(lists[-1]) if lists and tag == "li" and not closes else ""
        return found[0] + "&gt; " * quotes + marker

    return _STRUCTURE.sub(spelt_out, marked)


@lru_cache(maxsize=1)  # the screen is drawn at every key
def _blocks(marked: str) -> list[Block]:
    text = re.sub(r"<img[^<>]*>", "[image]", _with_markers(_SIGN.sub("", marked)))
    for tag, sign in _SIGNS.items():
        text = text.replace(tag, sign)
    try:
        return extract(text or "(The body is no longer kept.)").blocks
    except ModelError as error:
        return [Block(f"({error})", code=False)]


def _code(text: str, tags: Sequence[str], width: int) -> Iterator[Line]:
    lexer = lexer_for(language_of(tags) or "text")
    margin = _NEW_MARGIN if text.startswith(_NEW) else _MARGIN
    for marked in text.split("\n"):  # line by line, so that only what is on screen is lexed
        line: Line = [margin]
        source, key = _SIGN.sub("", marked), _KEY_STYLE if _KEY in marked else ""
        for kind, part in lexer.get_tokens(source[:LONGEST_LEXED]):
            style = next((style for base, style in _STYLES.items() if kind in base), "")
            line.append((key or style, part.rstrip("\n")))
        yield from wrap([*line, ("", source[LONGEST_LEXED:])], width, margin[1])


def _prose(text: str) -> Line:
    line: Line = []
    mark, key = Mark.KEPT, ""
    for part in _SIGN.split(text):
        if part in (_KEY, _KEY_END):
            key = _KEY_STYLE if part == _KEY else ""
        elif part in (_INS, _DEL):
            mark = Mark.ADDED if part == _INS else Mark.REMOVED
            line.append((STYLES[mark], mark.value[0]))
        elif part == _END:
            line.append((STYLES[mark], mark.value[1]))
            mark = Mark.KEPT
        else:
            line.append((f"{key} {STYLES[mark]}", part))
    return line


def body_lines(marked: str, tags: Sequence[str], width: int) -> Iterator[Line]:
    """`marked` is HTML from `bot.review.rendering`."""
    for text, is_code in _blocks(marked):
        yield from _code(text, tags, width) if is_code else wrap(_prose(text), width)
