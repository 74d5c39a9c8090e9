"""Find what says nothing about the question: greetings, thanks, pleas and signatures."""

import re
from collections.abc import Iterator

from bot.review.editing import phrases
from bot.review.editing.fix import Change, Kind

_SENTENCE = re.compile(r"(?=\S)(?:[^.?!\n]|[.?!]++(?![\sA-Z]|\Z)|\n(?=[a-z]))*+[.?!]*")
_SMILEY = r"(?:[:;]-?[()D]|\^\^|[☺😀😊🙂🙏])"
_GAP = re.compile(rf"(?:[\s,.!?]|{_SMILEY})*(?:(?:and|so|but)\s+)?", re.IGNORECASE)
_FIRST_WORD = re.compile(r"[A-Za-z][a-z']*(?=,?\s)")
_PAUSE = re.compile(r"[,.!]|\n|\sand\s|\sso\s")
_LAST_CLAUSE = re.compile(r"(?<=[\w\x00)]) ?(?:,|\.{2,4}|\.(?=[a-z])) ?(?=[A-Za-z])")
_NAME = re.compile(r"-? ?[A-Z][a-z]{1,14}(?: [A-Z][a-z]{0,14})?\.?")
_SIGN_OFF = re.compile(r"(?:thanks|thank you|regards|cheers|advance)[\s,.!]*\Z", re.IGNORECASE)
_NOT_NAMES = frozenset("code edit error example note output result solved update updated".split())
# After these, the sentence leans on the one before it.
_REFERS_BACK = re.compile(
    r"(?:\S+\s+){0,7}?(?:it|its|them|there)\b|(?:but|however|as|hence)\b", re.I
)
_SUBJECT = re.compile(r"(?:i|im|my|we|how|what|can|is|the|this)\b", re.IGNORECASE)


def _noise_at(prose: str, start: int) -> Iterator[tuple[int, Kind]]:
    """Follow a run of noise phrases, giving the offset after each and its punctuation."""
    while found := phrases.NOISE.match(prose, start):
        gap = _GAP.match(prose, found.end())
        assert gap and found.lastgroup
        start = gap.end()
        yield found.end(), Kind(found.lastgroup)


def _after_gap(prose: str, offset: int) -> int:
    gap = _GAP.match(prose, offset)
    return gap.end() if gap else offset


def _leading_noise(prose: str, start: int) -> Change | None:
    """The longest run of noise at `start` that leaves whole sentences behind it."""
    removal = None
    for end, kind in _noise_at(prose, start):
        rest = _after_gap(prose, end)
        gap = prose[end:rest]
        if kind is Kind.BACKGROUND and _REFERS_BACK.match(prose[rest : rest + 80]):
            break
        ends_sentence = re.search(r"[.!?]|\n(?![a-z])", prose[end : rest + 1])
        opens = kind in (Kind.GREETING, Kind.BACKGROUND) and _SUBJECT.match(prose, rest)
        opens_clause = opens and (kind is Kind.GREETING or _PAUSE.search(gap))
        if rest == len(prose) or (
            _FIRST_WORD.match(prose, rest) and (ends_sentence or opens_clause)
        ):
            removal = Change(start, rest, "", removal.kind if removal else kind)
    return removal


def _trailing_noise(prose: str, start: int, end: int) -> Change | None:
    """Noise that hangs on the paragraph's last sentence, as in "it crashes, please help"."""
    for comma in _LAST_CLAUSE.finditer(prose, max(start, end - phrases.LONGEST), end):
        noise = _leading_noise(prose, comma.end())
        if noise and noise.end == len(prose) and noise.kind in (Kind.THANKS, Kind.PLEA):
            if prose[comma.end() :].lower().startswith(("thank", "please help", "any help")):
                asks = phrases.QUESTION.match(prose, start)
                return Change(comma.start(), noise.end, "?" if asks else ".", noise.kind)
    return None


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text.strip())) and _NOT_NAMES.isdisjoint(
        re.findall(r"\w+", text.lower())
    )


def signs_off(text: str) -> bool:
    return bool(_SIGN_OFF.search(text[-phrases.LONGEST :]))


def _signature(prose: str) -> int:
    """Where the name under the closing thanks starts, or the end if there is none."""
    name = re.search(r"[,\n]\s*([^,\n]+)\Z", prose[-phrases.LONGEST :])
    if name and is_name(name[1]) and signs_off(prose[: -len(name[1])]):
        return len(prose) - len(name[1])
    return len(prose)


def removals(prose: str, last: bool) -> list[Change]:
    """The noise in a paragraph, in order. Only the post's `last` one can have a signature."""
    unsigned = prose[: _signature(prose)] if last else prose
    found: list[Change] = []
    for sentence in _SENTENCE.finditer(unsigned):
        start = max(sentence.start(), found[-1].end if found else 0)
        if start < sentence.end():
            noise = _leading_noise(unsigned, start)
            if noise is None and sentence.end() >= len(unsigned.rstrip()):
                noise = _trailing_noise(unsigned, start, sentence.end())
            if noise:
                found.append(noise)
    if found and found[-1].end == len(unsigned):
        # The closing noise takes the signature, and the space before itself, with it.
        closing = found.pop()
        start = len(prose[: closing.start].rstrip())
        if not found or found[-1].end < start:
            found.append(closing._replace(start=start, end=len(prose)))
    return found
