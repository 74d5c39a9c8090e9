"""Find the words and punctuation to mend in running text."""

import re
from collections.abc import Iterator

from bot.review.editing.fix import Change, Kind
from bot.review.editing.spellings import APOSTROPHES, MISSPELLINGS, NAMES, OPENERS

LOOK_BACK = 30  # characters

_WORD = re.compile(
    r"(?<![^\s(,])[A-Za-z]++(?:['’][a-z]++|\+\+|#|5)?+(?=[,.?!:;)]*+(?:\s|\Z)|,[A-Za-z])"
)
_SENTENCE_END = re.compile(
    r"(?:\b(?!etc|vs|eg|ie|ex|approx|no\.)[A-Za-z]{2,}|[\x00)]) ?(?:\.|[?!]+)\s+\Z"
)
# "i" is a pronoun before these words, unless the words before it make it a variable.
_AFTER_PRONOUN = re.compile(
    r"""\s+(?:(?:[a-z]{2,12}ly|also|just|still|then|now|already|always|never|even|first)\s+)?
    (?:am|have|had|haven'?t|havent|do|did|don['’]?t|didn['’]?t|can|can['’]?t|cannot|could|couldn['’]?t
    |will|would|should|must|may|might|was|want|wanna|need|try|think|know|get|got|use|make|made|see|saw
    |run|ran|write|wrote|find|found|put|set|add|create|click|call|keep|mean|guess|hope|read|take|took
    |go|went|know|knew|thought|understand|change|give|gave|open|press|enter|type|pass|select|check
    |receive|solve|fix|achieve|remove|delete|execute|start|send|build|built|install|compile|convert
    |like|wish|believe|assume|expect|wonder|tried|wanted|needed|used|created|added|searched|looked
    |changed|checked|installed|started|tested|followed|noticed|managed|googled|figured|realized)\b""",
    re.VERBOSE,
)
_BEFORE_VARIABLE = re.compile(
    r"(?:\b(?:variable|var|index|counter|iterator|integer|int|letter|value|element|row|column|node"
    r"|position|of|the|each|every|for|[a-hj-z],?|[a-hj-z] (?:and|or)))\s+\Z",
    re.IGNORECASE,
)
_STATE_OF_VARIABLE = re.compile(
    r"\s+(?:was\s+[\d\x00]|(?:will|would|should|must|may|might|can|could|cannot|can't)\s+"
    r"(?:\w+\s+)?(?:be\b(?! (?:able|using|doing|grateful|thankful|glad|happy|very|really))|become"
    r"|equal|reach|range|increase|increment|hold|go from|start (?:at|from)))"
)
_KEYWORD_USE = re.compile(
    r"(?:this|for|while|if|with|in|as|is|and|let|do|from|then|when|where|all|any|a|on)\s+"
    r"(?:is (?:undefined|null|not defined)|keyword|refers|points|loop|statement|clause|operator|block)"
    r"|(?:a|for|while|if|with|in|as|is|and|let|do|from)\s+(?:is|and|has|will|should|can)\b"
)
# Here a name may be a command, a module or a variable, whose case matters.
_BEFORE_IDENTIFIER = re.compile(
    r"\b(?:import|named|called|variable|command|module|folder|directory|package|type|typed?|typing"
    r"|run|ran|sudo|install|which)\s+\Z"
)
_AFTER_IDENTIFIER = re.compile(
    r"\s+(?:variable|command|module|folder|directory|package|executable|binary|tag|element|key"
    r"|field|column|property|attribute|parameter|user|\x00|-)"
)
_PUNCTUATION = re.compile(
    r"""
    (?:(?<=[A-Za-z]{2})|(?<=[A-Za-z]\)))
    (?: [ ]{0,2}(?P<marks>\?[?!]*+|![?!]++|!(?=\Z))(?=\s|\Z)   # "why ??"
      | [ ]{1,2}(?P<stop>\.(?=\s+[A-Z]|\Z)|:(?=\Z))            # "it fails ."
      | [ ]{1,2}(?P<comma>,)(?=\s+[A-Za-z]{2}|\s+[iI]\s)       # "it runs , but"
      | [ ]?(?P<tight>,)(?=(?:but|and|so|which|when|then|because|it|the|how|I|i)[ ])
    )
    """,
    re.VERBOSE,
)
_NAMES_A_MARK = re.compile(r"\b(?:the|an?|with|by|and|or|of|like|operator|character|symbol)\Z")


def _is_pronoun(prose: str, word: re.Match[str], before: str) -> bool:
    return bool(
        _AFTER_PRONOUN.match(prose, word.end())
        and not _BEFORE_VARIABLE.search(before)
        and not _STATE_OF_VARIABLE.match(prose, word.end())
    )


def _respell(prose: str, word: re.Match[str], before: str) -> tuple[str, Kind] | None:
    old = word.group()
    lower = old.lower()
    if old == "i":
        return ("I", Kind.CAPITALS) if _is_pronoun(prose, word, before) else None
    if re.fullmatch(r"i['’](?:m|ve|d|ll)", old):
        return "I" + old[1:], Kind.CAPITALS
    if _BEFORE_IDENTIFIER.search(before) or _AFTER_IDENTIFIER.match(prose, word.end()):
        return None
    if lower in NAMES:
        return None if old.isupper() else (NAMES[lower], Kind.NAME)
    for spellings, kind in ((APOSTROPHES, Kind.APOSTROPHE), (MISSPELLINGS, Kind.SPELLING)):
        if lower in spellings and old[1:] == lower[1:]:
            return (capitalised(spellings[lower]) if old != lower else spellings[lower]), kind
    return None


def capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]


def word_changes(prose: str, starts: frozenset[int]) -> Iterator[Change]:
    """Mend each word once. Sentences start after a full stop, and at the offsets in `starts`."""
    for word in _WORD.finditer(prose):
        old = word.group()
        before = prose[max(0, word.start() - LOOK_BACK) : word.start()]
        new, kind = (_is_listed(old) and _respell(prose, word, before)) or (old, Kind.CAPITALS)
        opens = word.start() in starts or (
            before[-2:-1] in ".?! \n" and _SENTENCE_END.search(before)
        )
        if opens and new in OPENERS and not _KEYWORD_USE.match(prose, word.start()):
            new = capitalised(new)
        if new != old:
            yield Change(word.start(), word.end(), new, kind)


def _is_listed(word: str) -> bool:
    lower = word.lower()
    return word[:2] in ("i", "i'", "i’") or any(
        lower in words for words in (NAMES, APOSTROPHES, MISSPELLINGS)
    )


def punctuation_changes(prose: str) -> Iterator[Change]:
    for found in _PUNCTUATION.finditer(prose):
        if found["marks"]:
            new = "?" if "?" in found["marks"] else "!"
        else:
            new = ", " if found["tight"] else found.group().strip()
        before = prose[max(0, found.start() - LOOK_BACK) : found.start()]
        if new != found.group() and not _NAMES_A_MARK.search(before):
            yield Change(found.start(), found.end(), new, Kind.PUNCTUATION)
