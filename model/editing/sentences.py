"""Split a paragraph into sentences and words."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from model.editing.lexicon import EDGE, TOKEN, token_of

_ABBREVIATIONS = """etc vs eg ie ex al co inc ltd approx no nr incl resp viz min max sec avg fig eq
    ref ver ch cf mr dr esp num pt pp wrt dept col msg std var env diff prev op thm def""".split()
_BREAK = re.compile(
    r"""(?P<stop>[.?!]++)[)"”]?+
      (?: \s++ | (?<=[a-z). ][.?!]) (?!Net\b)
        (?=[A-Z][a-z]*+[\s,'.!?] | (?:i|please|thanks|any|can)\ ) )
    | (?<![^\n]{70}) \n \s*+ | \n \s*+ (?=[A-Z]) | \x1f{4,}+ \s*+""",
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"(?:[A-Za-z]\.)*[A-Za-z]+\Z")


class Word(NamedTuple):
    start: int
    end: int
    text: str
    before: tuple[str, str]  # the tokens around it, in reading order
    after: tuple[str, str, str]


def is_abbreviation(text: str, stop: int) -> bool:
    """Whether the full stop at this place ends one, as in "2 min. to load"."""
    word = _LAST_WORD.search(text, max(0, stop - 12), stop)
    return bool(word and (word[0].lower() in _ABBREVIATIONS or "." in word[0] or len(word[0]) == 1))


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends. The end of a short line ends one too."""
    start = len(text) - len(text.lstrip())
    for found in _BREAK.finditer(text, start):
        if found["stop"] == "." and is_abbreviation(text, found.start()) and "\n" not in found[0]:
            continue
        end = start + len(text[start : found.end()].rstrip())
        if end > start:
            yield start, end
        start = found.end()
    if text[start:].strip():
        yield start, len(text.rstrip())


def words(text: str) -> list[Word]:
    """The plain words, each with its neighbours as the lexicon counts them."""
    found = list(TOKEN.finditer(text))
    t = [EDGE, EDGE, *map(token_of, found), EDGE, EDGE, EDGE]
    return [
        Word(*match.span(), match[0], (t[n], t[n + 1]), (t[n + 3], t[n + 4], t[n + 5]))
        for n, match in enumerate(found)
        if match["word"]
    ]


def stands_free(text: str, word: Word) -> bool:
    """False for a part of a path, a compound or an option, whose spelling may matter."""
    left, right = text[max(0, word.start - 2) : word.start], text[word.end : word.end + 3]
    return bool(
        re.search(r"(?:\A|[\s(,]|\w[.?!])\Z", left)
        and re.match(r"[.?!:;)]*(?:\s|\Z|,)|[.?!)]{2}|[.?](?:[A-Z]|i\b)", right)
    )
