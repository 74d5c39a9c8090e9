"""Join the model's lower-case words into a title with real casing and spacing."""

from collections.abc import Iterator, Sequence

from model.text.passages import Part
from model.text.source import Source
from model.text.words import LOWER, MIXED, is_word, shape

_CLOSERS = frozenset(["?", ",", ".", ":", ";", ")", "]", "'s", "'re", "()", "[]", "..."])
_OPENERS = frozenset("([")
_QUOTES = frozenset("\"'")
_LITERAL = (Part.INLINE, Part.ERROR, Part.CODE)


def _cased(word: str, logits: Sequence[float], source: Source, first: bool) -> str:
    """The spelling that the casing head likes best, among those that there is evidence for."""
    if word in ("i", "i'm", "i've"):
        return word.capitalize()
    seen = source.forms.get(word, [])
    literal = [form for form, part in seen if part in _LITERAL]
    written = [form for form, part in seen if part != Part.TAGS]
    usual = source.vocabulary.forms.get(word, [])
    plain = word in source.vocabulary.ids
    mixed = [form for form in literal + written if shape(form) == MIXED]
    if usual and word not in usual:  # a well-known name
        options = usual + literal
    elif plain:
        options = [word, *usual, *literal, *(form for form in written if not first)]
    elif mixed or not word.replace("-", "").isalpha():  # an identifier
        options = literal or mixed or written or [word]
    else:
        options = literal or [*usual, *written, word, word.capitalize()]

    def merit(form: str) -> float:
        return (0.0 if first else logits[shape(form)]) + (form in written) + 2 * (form in usual[:1])

    form = max(options, key=merit)
    if first and shape(form) == LOWER and (plain or (word.isalpha() and word not in literal)):
        return form.capitalize()
    return form


def _joined(before: str, word: str, after: str, text: str) -> bool:
    """Whether no space comes between two words, neither of them a quote mark."""
    if word in _CLOSERS or before in _OPENERS:
        return True
    if before in _CLOSERS or (is_word(before) and is_word(word)):
        return False
    if word == "(":
        return f"{before}({after}" in text
    if "/" in (before, word):
        return f"{before} {word}" not in text
    return "-" not in (before, word) and before + word in text


def _mended(
    words: list[str], casing: Sequence[Sequence[float]], source: Source, text: str
) -> Iterator[tuple[str, Sequence[float]]]:
    """Put back together a name that was copied in halves, and make `a` agree with what follows."""
    i = 0
    while i < len(words):
        word, after = words[i], "".join(words[i + 1 : i + 2])
        wholes = [f"{word}{mark}{after}" for mark in (".", "::")]
        whole = next((w for w in wholes if w in source.forms and f"{word} {after}" not in text), "")
        if word in ("a", "an") and after in source.vocabulary.ids and after[0] not in "uh":
            sounds_like_vowel = after[0] in "aeio" and not after.startswith(("one", "eu"))
            word = ("an" if sounds_like_vowel else "a") if len(after) > 3 else word
        yield whole or word, casing[i]
        i += 2 if whole else 1


def render(ids: Sequence[int], casing: Sequence[Sequence[float]], source: Source) -> str:
    text = " ".join(passage.text for passage in source.passages).lower()
    words, casing = zip(*_mended(source.words_of(ids), casing, source, text), strict=True)
    title, opened, just_opened = [], set[str](), True
    for i, (word, logits) in enumerate(zip(words, casing, strict=True)):
        before, after = words[i - 1] if i else "", "".join(words[i + 1 : i + 2])
        if word in _QUOTES:
            tight = word in opened or before in _OPENERS
            opened ^= {word}
        else:
            tight = word in _CLOSERS if before in _QUOTES else _joined(before, word, after, text)
        title += ["" if tight or just_opened else " ", _cased(word, logits, source, i == 0)]
        just_opened = word in opened
    return "".join(title).removesuffix(".")
