"""Recognise the questions that the model should stay silent on."""

import re

from model.text.extract import Content
from model.text.words import FUNCTION_WORDS

NOT_ENGLISH = "not English"
_ENGLISH = FUNCTION_WORDS - {"a", "me", "do", "as", "in", "is", "so", "i", "on", "was", "an", "am"}
_FOREIGN = frozenset(
    """que el la los las una um uma de del por para com con como pero mas não es est et je
    le les des une dans pour pas und der die das ich nicht ist ein eine mit che di non
    per il bir ve yang dan saya nie się jest een het ik niet""".split()
)


def reason_to_abstain(content: Content) -> str:
    prose = re.sub(r"`[^`]*`", " ", " ".join(content.prose)[:4000]).lower()
    if not content.code and len(re.findall(r"\w+", " ".join(content.prose)[:400])) < 3:
        return "empty" if prose.isascii() else NOT_ENGLISH
    return NOT_ENGLISH if is_foreign(prose) else ""


def is_foreign(prose: str) -> bool:
    """Whether lower-case prose is in another script, or has another language's small words."""
    words = re.findall(r"[^\W\d_]+", prose)
    letters = "".join(words)
    english = sum(word in _ENGLISH for word in words)
    foreign = sum(word in _FOREIGN for word in words)
    return sum(char > "ɏ" for char in letters) > 0.5 * len(letters) or foreign > 2 * english + 1
