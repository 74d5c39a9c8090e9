"""Find the words and punctuation to mend in running text."""

import re
from collections.abc import Container, Iterator

from bot.review.editing.fix import Change, Kind
from bot.review.editing.pronoun import is_pronoun
from bot.review.editing.spellings import APOSTROPHES, MISSPELLINGS, NAMES, OPENERS

NEARBY = 40  # characters on each side of a word that a rule may read

_WORD = re.compile(
    r"(?<![^\s(,])[A-Za-z]++(?>['’][a-z]++|\+\+|#|5|)(?=[,.?!:;)]*+(?:\s|\Z)|,[A-Za-z])"
)
_SENTENCE_END = re.compile(
    r"(?:\b(?!(?i:etc|vs|eg|ie|ex|al|co|inc|approx|no|incl|resp|viz)\b)[A-Za-z]{2,}(?: ?\.| ?[?!]+)"
    r"|\x00\.|\)[.?])\s+\Z"
)
# A keyword or a variable, not the English word
_KEYWORD_USE = re.compile(
    r"\w+\s+(?:is (?:undefined|null|not defined)|keyword|refers|statement|clause|operator)"
    r"|(?:a|all|and|any|as|do|for|from|if|in|is|let|while|with)\s+"
    r"(?:is|and|or|has|will|should|can|loop|block|\x00)"
)
# A verb with no subject after it, or a relative clause, carries on a sentence.
_CARRIES_ON = re.compile(
    r"(?:am|are|can|could|did|do|does|has|have|is|should|will|would)\s+"
    r"(?!(?i:i|we|you|it|this|that|there|my|any\w*|some\w+)\b)"
    r"|(?:where|which)\s+(?!(?:one|can|do|should|am)\b)"
)
# Here a word may be a command, a module or a variable, whose spelling matters.
_BEFORE_IDENTIFIER = re.compile(
    r"\b(?:import|named|called|variable|command|module|folder|directory|package|typed?|typing"
    r"|run|ran|ping|sudo|install|which|word|string|column|table|class|function|method)\s+\Z"
)
_AFTER_IDENTIFIER = re.compile(
    r"\s+(?:(?:variable|command|module|folder|directory|package|executable|binary|tag|element"
    r"|field|column|table|property|attribute|parameter|user|part|path|prefix)\b|(?:version )?\x00)"
)
_PUNCTUATION = re.compile(
    r"""
    (?:(?<=[A-Za-z]{2})|(?<=[A-Za-z]\)))
    (?: [ ]{0,2}(?P<marks>\?[?!]*+|!!++|!(?=\Z))(?=\s|\Z)   # "why ??"
      | [ ]{1,2}(?:\.(?=\s+[A-Z]|\Z)|:(?=\Z))                  # "it fails ."
      | [ ]{1,2},(?=\s+[A-Za-z]{2}|\s+[iI]\s)                  # "it runs , but"
      | [ ]?(?P<tight>,)(?=(?:but|and|so|which|when|then|because|it|the|how|I)[ ]|i[ ](?:am|have))
    )
    """,
    re.VERBOSE,
)
# The mark is what the sentence is about, as in "what does the ?? do".
_BEFORE_NAMED_MARK = re.compile(
    r"\b(?:the|an?|with|by|and|or|of|as|is|like|use|using|does|between|operator|character|symbol"
    r"|mark|sign|get|gets|shows|prints|displays|returns|becomes?)\Z"
)


def capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]


def _respelled(word: str, before: str, after: str) -> tuple[str, Kind]:
    """The right spelling, which is mostly the word itself."""
    lower = word.lower()
    if word[:2] in ("i'", "i’") and word[2:] in ("m", "ve", "d", "ll"):
        return capitalised(word), Kind.CAPITALS
    if word == "i" and is_pronoun(before, after):
        return "I", Kind.CAPITALS
    if word.isupper() and len(word) > 1:
        return word, Kind.CAPITALS  # an abbreviation or a constant
    for spellings, kind in (
        (NAMES, Kind.NAME),
        (APOSTROPHES, Kind.APOSTROPHE),
        (MISSPELLINGS, Kind.SPELLING),
    ):
        if lower in spellings and not _is_identifier(before, after, kind):
            new = spellings[lower]
            return (new if kind is Kind.NAME or word == lower else capitalised(new)), kind
    return word, Kind.CAPITALS


def _is_identifier(before: str, after: str, kind: Kind) -> bool:
    if kind is Kind.APOSTROPHE:  # a contraction stands before a word: not "the im object"
        return bool(re.search(r"\b(?:the|an?|variable|named|called)\s+\Z", before)) or not (
            re.match(r"\s+[A-Za-z]|[.,!]", after) and not re.match(r"\s+(?:is|and|or|has)\b", after)
        )
    return bool(_BEFORE_IDENTIFIER.search(before) or _AFTER_IDENTIFIER.match(after))


def _ends_sentence(text: str) -> bool:
    names_mark = _BEFORE_NAMED_MARK.search(re.sub(r" [.?!]+\s+\Z", "", text))
    return bool(_SENTENCE_END.search(text)) and not names_mark


def word_changes(prose: str, starts: Container[int]) -> Iterator[Change]:
    """Mend each word once. Sentences start after a full stop, and at the offsets in `starts`."""
    for found in _WORD.finditer(prose):
        start, end = found.span()
        before, after = prose[max(0, start - NEARBY) : start], prose[end : end + NEARBY]
        new, kind = _respelled(found.group(), before, after)
        if (
            new in OPENERS
            and (start in starts or _ends_sentence(before))
            and re.match(r",?\s+\S", after)
            and not _KEYWORD_USE.match(new + after)
            and not _CARRIES_ON.match(new + after)
        ):
            new = capitalised(new)
        if new != found.group():
            yield Change(start, end, new, kind)


def punctuation_changes(prose: str) -> Iterator[Change]:
    for found in _PUNCTUATION.finditer(prose):
        if found["marks"]:
            new = "?" if "?" in found["marks"] else "!"
        else:
            new = ", " if found["tight"] else found.group().strip()
        before = prose[max(0, found.start() - NEARBY) : found.start()]
        if new != found.group() and not _BEFORE_NAMED_MARK.search(before):
            yield Change(found.start(), found.end(), new, Kind.PUNCTUATION)
