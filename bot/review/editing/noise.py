"""Find what says nothing about the question: greetings, thanks, pleas and signatures."""

import re
from collections.abc import Container

from bot.review.editing.fix import Change, Kind
from bot.review.editing.phrases import GENERAL_TOPICS, NOISE

LONGEST = 120  # characters in a closing remark
MAX_RUN = 8  # phrases in a row

_SENTENCE = re.compile(
    r"(?=\S)(?>(?:[^.?!\n]|[.?!]++(?![\sA-Z]|\Z)|\n(?=[a-z])|(?<=:)\s++)*)[.?!]*"
)
_SMILEY = r"(?:[:;]-?[()D](?!\w)|[☺😀😊🙂🙏])"
_GAP = re.compile(rf"(?>(?:[\s,.!?]|{_SMILEY})*)(?:(?:and|so)\s+)?", re.IGNORECASE)
_FULL_STOP = re.compile(r"[.!?]|\n(?![a-z])")
_FIRST_WORD = re.compile(r"(?![Oo]r\b)[A-Za-z][a-z'’]*(?=,?\s)")
_SUBJECT = re.compile(r"(?:i|im|my|we|how|what|can)\b", re.IGNORECASE)
# A sentence that starts like this leans on the one before it.
_REFERS_BACK = re.compile(
    r"(?:\S+\s+){0,7}?(?:it|its|them|there)\b|(?:but|however|as|hence|therefore|thus|that)\b",
    re.IGNORECASE,
)
_CLOSING_CLAUSE = re.compile(
    r"(?<=[\w\x00)]) ?(?:,|\.{1,4}) ?(?=(?i:thank|please help|pl[sz] help|any help))"
)
_QUESTION = re.compile(r"(?i:how|what|why|where|which|is|are|can|could|should|do|does)\b")
_NAME = re.compile(r"-? ?[A-Z][a-z]{1,14}(?: [A-Z][a-z]{0,14})?\.?")
_SIGN_OFF = re.compile(r"(?:thanks|thank you|regards|cheers|advance)[\s,.!]*\Z", re.IGNORECASE)
_NOT_NAMES = frozenset(
    "answer code edit error example fixed note output result solution solved update updated".split()
)


def _leading_noise(prose: str, start: int, repeated: Container[str], first: bool) -> Change | None:
    """The longest run of noise phrases at `start` that leaves whole sentences behind it."""
    removal, kind, rest = None, None, start
    for _ in range(MAX_RUN):
        phrase = NOISE.match(prose, rest)
        if not phrase or not (gap := _GAP.match(prose, phrase.end())):
            break
        rest, this = gap.end(), Kind(str(phrase.lastgroup))
        topic = (phrase["topic"] or "this").lower()
        if this is Kind.GREETING and not (first and start == 0):
            break  # further down, "Hello" is as likely to be sample data
        if topic not in GENERAL_TOPICS and topic not in repeated:
            break  # nothing else in the post says what it is about
        if this is Kind.BACKGROUND and _REFERS_BACK.match(prose[rest : rest + LONGEST]):
            break
        kind = kind if kind and kind is not Kind.GREETING else this
        if _stands_alone(prose, gap, this):
            removal = Change(start, rest, "", kind)
    return removal


def _stands_alone(prose: str, gap: re.Match[str], kind: Kind) -> bool:
    """Whether what follows a phrase and its `gap` of punctuation reads well without them."""
    rest = gap.end()
    if rest == len(prose):
        return True
    if not _FIRST_WORD.match(prose, rest):
        return False
    if _FULL_STOP.search(prose, gap.start(), rest + 1):
        return True
    if kind is Kind.GREETING:
        return "," in gap.group() or bool(_SUBJECT.match(prose, rest))
    return kind is Kind.BACKGROUND and bool(gap.group().strip() and _SUBJECT.match(prose, rest))


def _trailing_noise(prose: str, start: int) -> Change | None:
    """Noise that hangs on the paragraph's last sentence, as in "it crashes, please help"."""
    for comma in _CLOSING_CLAUSE.finditer(prose, max(start, len(prose) - LONGEST)):
        noise = _leading_noise(prose, comma.end(), (), first=False)
        is_clause = prose.count(" ", start, comma.start()) >= 2  # not "Yes, thanks"
        if noise and noise.end == len(prose) and is_clause:
            stop = "?" if _QUESTION.match(prose, start) else "."
            return Change(comma.start(), noise.end, stop, noise.kind)
    return None


def is_name(text: str) -> bool:
    words = re.findall(r"\w+", text[:LONGEST].lower())
    return bool(_NAME.fullmatch(text.strip())) and _NOT_NAMES.isdisjoint(words)


def signs_off(text: str) -> bool:
    return bool(_SIGN_OFF.search(text[-LONGEST:]))


def _unsigned(prose: str) -> str:
    """The paragraph without the name that follows its closing thanks."""
    name = re.search(r"[,\n] *([^,\n]+)\Z", prose[-LONGEST:])
    if name and is_name(name[1]) and signs_off(prose[: -len(name[1])]):
        return prose[: -len(name[1])]
    return prose


def removals(
    prose: str, repeated: Container[str] = (), first: bool = True, last: bool = False
) -> list[Change]:
    """The noise in a paragraph, in order.

    `repeated` has the words that the post uses more than once, in lower case. Only its `first`
    paragraph can have a greeting, and only its `last` a signature.
    """
    unsigned = _unsigned(prose) if last else prose
    found: list[Change] = []
    for sentence in _SENTENCE.finditer(unsigned):
        start = max(sentence.start(), found[-1].end if found else 0)
        if start >= sentence.end():
            continue
        noise = _leading_noise(unsigned, start, repeated, first)
        if not noise and sentence.end() == len(unsigned):
            noise = _trailing_noise(unsigned, start)
        if noise:
            found.append(noise)
    if found and found[-1].end == len(unsigned):
        # The closing noise takes the space before it, and the signature.
        start = len(prose[: found[-1].start].rstrip())
        found[-1] = found[-1]._replace(start=start, end=len(prose))
    return found
