"""What is known of words: a dictionary, and counts from Stack Overflow's questions.

Every count is given as log(1 + times).
"""

import re
from functools import cache, lru_cache

from rapidfuzz.distance import OSA, Levenshtein

from model.editing.table import WEIGHTS, Table

EDGE = "."  # the token for the start or end of a sentence
CODE = "`"  # the token for code, a link or any other word that is not plain
NUMBER = "0"
TOKEN = re.compile(
    r"""(?P<word>(?<![\w$@\#\\])(?>[A-Za-z]+(?:['’][A-Za-z]{1,2}\b)?)
      (?![\w(=\[]|\.(?!i\b)[a-z]))
    | (?P<number>\d[\d.,]*+(?!\w))
    | [\w$@\#\\][\w$.\\]*(?<!\.) | \x00+ | (?P<edge>[.?!:]+) | (?P<mark>[,()"])""",
    re.VERBOSE,
)
# The starts of the table's keys, other than those of runs of words
IN_DICTIONARY, AS_WRITTEN, IN_SPAN, IN_BLOCK = "d:", "w:", "s:", "b:"
KNOWN_SLIP, EDIT = "t:", "e:"


def plain(word: str) -> str:
    return word.lower().replace("’", "'")


def token_of(found: re.Match[str]) -> str:
    """The form in which a match of TOKEN is counted."""
    if found.lastgroup in ("word", "mark"):
        return plain(found[0])
    return {"number": NUMBER, "edge": EDGE}.get(found.lastgroup or "", CODE)


@cache
def _table(name: str = "counts") -> Table:
    return Table((WEIGHTS / f"{name}.bin").read_bytes())


@lru_cache(maxsize=50_000)
def count(*tokens: str) -> float:
    """How often one, two or three tokens stood together in prose."""
    return _table()[" ".join(tokens)]


def is_word(word: str) -> bool:
    """Whether the dictionary has it in lower case, so not as a name only."""
    return _table()[IN_DICTIONARY + plain(word)] > 1


def is_listed(word: str) -> bool:
    """Whether the dictionary has it, if only as a name."""
    return _table()[IN_DICTIONARY + plain(word)] > 0


def is_known_slip(wrong: str, right: str) -> bool:
    return _table()[f"{KNOWN_SLIP}{wrong} {right}"] > 0


def edits(wrong: str, right: str) -> list[str]:
    """Each stretch that differs, as the letter before it, what was meant and what was typed."""
    if len(wrong) == len(right) and OSA.distance(wrong, right) == 1 and set(wrong) == set(right):
        place = next(n for n in range(len(wrong)) if wrong[n] != right[n])
        if wrong[place] == right[place + 1 : place + 2] != wrong[place + 1 : place + 2]:
            return [f"*{right[place : place + 2]}>{wrong[place : place + 2]}"]
    return [
        f"{f'^{right}'[op.dest_start]}{right[op.dest_start : op.dest_end]}"
        f">{wrong[op.src_start : op.src_end]}"
        for op in Levenshtein.opcodes(wrong, right)
        if op.tag != "equal"
    ]


def slip_cost(wrong: str, right: str) -> float:
    """How unusual a way this is to mistype a word: about 2 for a common slip, and 9 for none."""
    table = _table()
    return sum(
        9 - (table[EDIT + edit] + table[f"{EDIT}*{edit[1:]}"]) / 2 + max(0, len(edit) - 5)
        for edit in edits(wrong, right)
    )


def as_written(text: str) -> float:
    """How often prose had exactly this, capitals included, past the first word of a sentence."""
    return _table()[AS_WRITTEN + text]


def in_spans(text: str) -> float:
    """How often askers put exactly this in backticks."""
    return _table()[IN_SPAN + text]


def in_blocks(name: str) -> float:
    """How many questions have this name in a block of code."""
    return _table()[IN_BLOCK + name]


def topicality(word: str) -> float:
    """The log of the share of its uses that are in titles: near 0 for a subject, -5 for chat."""
    return _table("titles")[word] - count(word)


@cache
def common_words() -> list[str]:
    """The words that a misspelling may be corrected to, commonest first."""
    return (WEIGHTS / "words.txt").read_text("utf-8").split()
