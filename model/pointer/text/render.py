"""Join the model's lower-case words into a title with real casing and spacing."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from model.pointer.text.passages import Part
from model.pointer.text.source import Source
from model.pointer.text.vocabulary import Vocabulary
from model.text.words import FUNCTION_WORDS, LOWER, MIXED, is_word, shape, split

_CLOSERS = frozenset(["?", ",", ".", ":", ";", ")", "]", "'s", "'re", "()", "[]", "..."])
_OPENERS = frozenset("([")
_QUOTES = frozenset("\"'")
_CODE_SYMBOLS = frozenset("<>{}$\\^*+=|&%")
_DOUBLED = frozenset("{}/\\*")
_LITERAL = (Part.INLINE, Part.ERROR, Part.CODE)
# `a` before a word such as `and` or `is` is a variable.
_ARTICLE = re.compile(rf"(^An?|(?<= )an?)(?= (?!(?:{'|'.join(FUNCTION_WORDS)})\b)(\w+))")
_VOWEL_SOUND = re.compile(r"(?i:(?!one|eu)[aeio])|R$|[FHLMNRSX][B-DF-HJ-NP-TV-XZ]{2}")
_CONSONANT_SOUND = re.compile(r"(?i:[bcdgjkpqtvwyz])|[FLMNRSflmnrs][a-z]?[aeiou][a-z]|[Ss][ptc]r")


def _word_at(words: Sequence[str], i: int) -> str:
    return words[i] if 0 <= i < len(words) else ""


def _cased(
    word: str, before: str, logits: Sequence[float], source: Source, vocabulary: Vocabulary
) -> str:
    """The spelling that the casing head likes best, among those that there is evidence for."""
    if word in ("i", "i'm", "i've"):
        return word.capitalize()
    first = not before
    seen = source.forms.get(word, [])
    literal = [form for form, part in seen if part in _LITERAL]
    written = [form for form, part in seen if part != Part.TAGS]
    usual = vocabulary.forms.get(word, [])
    plain = word in vocabulary.ids
    mixed = [form for form in literal + written if shape(form) == MIXED]
    if usual and word not in usual:  # a well-known name
        options = usual + literal
    elif plain:
        options = [word, *usual, *literal, *(form for form in written if not first)]
    elif mixed or not word.replace("-", "").isalpha():  # an identifier
        options = [*usual[:1], *(literal or mixed or written or [word])]
    else:
        options = [*usual[:1], *literal] if literal else [*usual, *written, word, word.capitalize()]
    ambiguous = len(set(options)) > 1 and before not in FUNCTION_WORDS
    # How the body spells it after the same word: `Boot` after `Spring`.
    phrased = source.phrases.get((before, word), []) if ambiguous else []

    def score(form: str) -> float:
        evidence = (form in written) + 2 * (form in usual[:1])
        evidence += 3 * (form in phrased and form != word)
        return evidence + (0.0 if first else logits[shape(form)])

    form = max(options, key=score) if len(options) > 1 else options[0]
    if first and shape(form) == LOWER and (plain or (word.isalpha() and word not in literal)):
        return form.capitalize()
    return form


def _is_code(before: str, word: str) -> bool:
    """Whether two words are both symbols, and at least one is not used in prose."""
    return not is_word(before + word) and bool(_CODE_SYMBOLS.intersection(before + word))


def _joined(earlier: str, before: str, word: str, after: str, text: str) -> bool:
    """Whether no space comes between two words, neither of them a quote mark."""
    if before in (".", ":") and is_word(word):  # as in cache:clear
        return earlier + before + word in text and f"{earlier}{before} {word}" not in text
    if _is_code(before, word) and (before + word in text) != (f"{before} {word}" in text):
        return before + word in text  # as in Class<?>
    if word in _CLOSERS or before in _OPENERS:
        return True
    if before in _CLOSERS or (is_word(before) and is_word(word)):
        return False
    if word == "(":
        return f"{before}({after}" in text
    if word == "/" and f" /{after}" in text:  # a path starts
        return f"{before}/" in text
    if "/" in (before, word):
        return f"{before} {word}" not in text
    return "-" not in (before, word) and before + word in text


def _mended(
    words: list[str], casing: Sequence[Sequence[float]], source: Source, text: str
) -> Iterator[tuple[str, Sequence[float]]]:
    """Put back together a name that was copied in halves."""
    i = 0
    while i < len(words):
        word, after = words[i], _word_at(words, i + 1)
        wholes = [f"{word}{mark}{after}" for mark in (".", "::")]
        whole = next((w for w in wholes if w in source.forms and f"{word} {after}" not in text), "")
        yield whole or word, casing[i]
        i += 2 if whole else 1


def _article(match: re.Match[str]) -> str:
    """Make `a` agree with the next word, where its spelling tells how it sounds."""
    article, word = match.groups()
    if _VOWEL_SOUND.match(word):
        return article[0] + "n"
    return article[0] if _CONSONANT_SOUND.match(word) else article


def _spellings(copied: str, written: str, around: str) -> list[str]:
    """Each place where the question has these words, whatever its case and spacing.

    The search never writes a word twice running, so `{ form }` may stand for `{{ form }}`.
    """
    words = (re.escape(word) + ("{1,3}" if word in _DOUBLED else "") for word in split(copied))
    return re.findall(around.format(" ?".join(words)), written, re.IGNORECASE)


def _quotation(written: str, match: re.Match[str]) -> str:
    """A quoted message takes the question's own spelling."""
    found = _spellings(match[1], written, r"(?<!\w){}(?!\w)")
    return f'"{found[-1]}"' if found and match[1] not in found else match[0]


def _braces(written: str, match: re.Match[str]) -> str:
    """Code in braces takes the question's own spelling."""
    found = [f for f in _spellings(match[0], written, "{}") if f.count("{") == f.count("}")]
    return found[-1] if found and match[0] not in found else match[0]


def render(
    ids: Sequence[int], casing: Sequence[Sequence[float]], source: Source, vocabulary: Vocabulary
) -> str:
    written = source.text
    text = written.lower()
    words, casing = zip(
        *_mended(source.words_of(ids, vocabulary), casing, source, text), strict=True
    )
    title, opened, just_opened = [], set[str](), True
    for i, (word, logits) in enumerate(zip(words, casing, strict=True)):
        before, after = _word_at(words, i - 1), _word_at(words, i + 1)
        if word in _QUOTES:
            tight = word in opened or before in _OPENERS
            opened ^= {word}
        elif before in _QUOTES:
            tight = word in _CLOSERS
        else:
            tight = _joined(_word_at(words, i - 2), before, word, after, text)
        title += [
            "" if tight or just_opened else " ",
            _cased(word, before, logits, source, vocabulary),
        ]
        just_opened = word in opened
    joined = _ARTICLE.sub(_article, "".join(title).removesuffix("."))
    joined = re.sub(r"(?<!\{)\{[^{}]+\}(?!\})", partial(_braces, written), joined)
    return re.sub(r'"([^"]+)"', partial(_quotation, written), joined)
