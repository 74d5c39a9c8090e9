"""Whether a new title affirms what the old one denies. When in doubt, it does.

A denial is a complaint ("the button doesn't show") or a condition ("rows that are not empty").
A complaint may be retold as a wish or as its symptom. A condition has to stay.
"""

import re
from itertools import pairwise

from model.text.words import FUNCTION_WORDS, NEGATIONS, is_word, split

# Words that deny without a "not"
_NEGATIVE = frozenset(
    """fail fails failing failed error errors exception instead only ignored ignore ignores
    ignoring missing empty null undefined wrong incorrect invalid stop stops stopped prevent
    prevents avoid avoiding exclude excluding except unless neither nothing none stuck disappear
    disappears blank unavailable still stays crash crashes""".split()
)
_SYMPTOM = re.compile(
    r"[45]\d\d|0|\w+(?:error|exception)|hangs?|freezes?|timeout|denied|refused|blocked|different"
)
_NO_DENIAL = re.compile(r"\bor not\b(?! (?:work|\w+(?:ing|ed)\b))|\bno\.? (?=of\b|\d)")
_INABILITY = re.compile(
    r"\b(?:can ?'?t|can ?not|unable|not able|could ?n'?o?t|(?:not|n'?t) (?:work|know|understand))"
)
_BEFORE_CONDITION = frozenset("how that which who whose where when while if so want need".split())
_AUXILIARIES = frozenset("is are was were does did will can could has have".split())


def _stem(word: str) -> str:
    return word[:4]


def _is_complaint(before: list[str], negation: str, denied: str) -> bool:
    if negation in ("no", "never", "without", "don't", "dont", "hasn't", "haven't"):
        return False
    if _BEFORE_CONDITION.intersection(before):
        return False
    follows_verb = bool(_AUXILIARIES.intersection(before[-1:]))
    return negation != "not" or follows_verb or denied.endswith(("ing", "ed"))


def _is_retold(subject: str, denied: str, now: list[str], added: set[str], is_unable: bool) -> bool:
    """Whether a complaint has become a wish, a symptom, or the task during which it arises."""
    words = [word for word in ("", *now) if word not in ("a", "an", "the")]
    uses = [(last, word) for last, word in pairwise(words) if _stem(word) == _stem(denied)]
    if any(last in _AUXILIARIES - {"does"} for last, _ in uses):  # "can connect", "is defined"
        return False
    if now[0] == "how":  # "rows not matching" must not become "rows matching"
        return not any(word.endswith(("ing", "ed")) for _, word in uses)
    if (subject, denied) in uses:  # the old claim, less its "not"
        return False
    tasks = [word.endswith("ing") and last in ("when", "while", "does") for last, word in uses]
    return any(map(_SYMPTOM.fullmatch, added)) or (is_unable and all(tasks))


def drops_negation(old: str, new: str) -> bool:
    old = _NO_DENIAL.sub(" ", old.lower())
    was, now = split(old), split(new.lower())
    is_unable = bool(_INABILITY.search(old))
    if NEGATIONS.intersection(now) or (is_unable and now[:1] == ["how"]):
        return False
    for i, negation in enumerate(was):
        if negation not in NEGATIONS:
            continue
        denied = next((w for w in was[i + 1 :] if w not in FUNCTION_WORDS and is_word(w)), "")
        if not denied or _stem(denied) not in map(_stem, now):
            continue
        # "Fails" is no new denial where the old title says "doesn't fail".
        added = {word for word in now if word not in was and _stem(word) != _stem(denied)}
        if added & (_NEGATIVE | {f"un{denied}", f"non-{denied}"}):
            continue
        is_complaint, subject = _is_complaint(was[:i], negation, denied), was[i - 1] if i else ""
        if not (is_complaint and _is_retold(subject, denied, now, added, is_unable)):
            return True
    return False
