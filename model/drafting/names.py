"""Find the names and numbers in a draft that its question does not have.

A product's name may be spelled better than the asker spelled it: `Angular 6` for `angular6`.
An identifier may differ only in case.
"""

import re

from model.drafting.known_names import COMMON_TERMS, PRODUCTS, SYNONYMS
from model.text.words import FUNCTION_WORDS, LOWER, is_word, shape, split

_LETTERS = re.compile(r"[A-Za-z]+(?:'[A-Za-z]+)?|'\w+")
_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_PRODUCT = re.compile(r"[A-Z][A-Za-z\d]*(?:\.(?:js|io|NET))?")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")  # of `DigitalOcean` or `HTML5`
_WORD_CHARACTER = re.compile(r"\w")
_GOES_ON = re.compile(r"\w|(?<=\d)\.\d|(?<=\b[a-z])(?:#|\+\+)")  # after `get`, `3.1` or `c`
_GAP = "[ .-]?"
_BEFORE_SENTENCE = frozenset(["", '"', "'", ":", "?", ".", "-"])


def _has(text: str, pattern: str) -> bool:
    return re.search(rf"(?<!\w){pattern}(?![\w#]|\+\+)", text) is not None


def _holds_whole(text: str, word: str) -> bool:
    """`get_user` is not in `get_user_name`, nor `3.1` in `3.11` or `3.1.4`, nor `c` in `c#`."""
    start = text.find(word)  # far quicker than compiling a pattern for each word
    while start >= 0:
        end = start + len(word)
        joined_before = start > 0 and word[0].isalnum() and _WORD_CHARACTER.match(text, start - 1)
        joined_after = word[-1].isalnum() and _GOES_ON.match(text, end)
        if not joined_before and not joined_after:
            return True
        start = text.find(word, start + 1)
    return False


def _is_product(word: str) -> bool:
    return word in PRODUCTS or word.lower() in PRODUCTS


def _is_plain(word: str, before: str) -> bool:
    """Whether a word is only English, which needs no source."""
    if _is_product(word) or not _LETTERS.fullmatch(word):
        return False
    if shape(word) == LOWER or "'" in word or word.lower() in FUNCTION_WORDS:
        return True
    return before in _BEFORE_SENTENCE and word.istitle() and len(word) > 1


def _has_number(number: str, before: str, after: str, text: str) -> bool:
    """True for `7` in `CentOS 7` given `centos7.4`, and for `3` in `3 MB` given `3mb`."""
    digits = re.escape(number)
    name = rf"{re.escape(before)}{_GAP}(?:v|version )?" if is_word(before) else "v"
    unit = is_word(after) and _has(text, digits + re.escape(after))
    return unit or _has(text, name + digits) or _has(text, rf"v{digits}(?!\.\d)")


def _has_product(name: str, before: str, after: str, written: str, text: str) -> bool:
    """Whether the question has a capitalised name in another spacing or number."""
    name = name.removesuffix(".js")
    # `PDFs` is the plural of `PDF`, but `Windows` is not that of `window`.
    singular, plural = (name, "") if _is_product(name) else (name.removesuffix("s"), "s?")
    stem = _GAP.join(_PIECE.findall(singular)).lower() + plural
    # A neighbour may be joined on, as in `springboot`, and so may a version or `js`.
    if _has(text, rf"(?:{re.escape(before)})?{stem}(?:{re.escape(after)}|js|\d+)?"):
        return True
    # A word of a longer identifier counts, though `JavaScript` does not mention Java.
    inside = rf"(?<![A-Z]){name.capitalize()}(?![a-z]|Script)|_{name}\b|\b{name}_"
    return name.isalpha() and len(name) > 2 and re.search(inside, written) is not None


def _is_grounded(word: str, before: str, after: str, written: str, text: str) -> bool:
    lower = word.lower()
    if _is_plain(word, before) or _holds_whole(text, lower):
        return True
    if word.removesuffix("s") in COMMON_TERMS or word in COMMON_TERMS:
        return True
    if any(_holds_whole(text, name) for name in SYNONYMS.get(lower, ())):
        return True
    if _NUMBER.fullmatch(word):
        return _has_number(word, before.lower(), after.lower(), text)
    if _PRODUCT.fullmatch(word) or _is_product(word):
        return _has_product(word, before.lower(), after.lower(), written, text)
    parts = word.split("-")  # as in `256-byte` and `anti-CSRF`, but not `--force`
    if len(parts) == 1 or not all(part.isalnum() for part in parts):
        return False
    neighbours = zip(parts, [before, *parts], [*parts[1:], after], strict=False)
    return all(_is_grounded(*around, written, text) for around in neighbours)


def invented(title: str, question_text: str) -> list[str]:
    """The names, identifiers and numbers in the title that the question does not have."""
    text, words = question_text.lower(), split(title)
    return [
        word
        for word, before, after in zip(words, ["", *words], [*words[1:], ""], strict=False)
        if word not in FUNCTION_WORDS
        and is_word(word)
        and not _is_grounded(word, before, after, question_text, text)
    ]
