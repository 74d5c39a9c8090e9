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
    missing empty null undefined wrong incorrect invalid stop stops prevent avoid exclude except
    nothing none stuck disappear disappears blank unavailable still stays crash crashes""".split()
)
# These deny only the next word: "ignoring case" does not stand for "not containing".
_DENYING_NEXT = frozenset("ignoring stopped prevents avoiding excluding unless neither".split())
_SYMPTOM = re.compile(
    r"[45]\d\d|0|\w+(?:error|exception)|hangs?|freezes?|timeout|denied|refused|blocked|different"
)
_NUMBER = re.compile(r"\bno\.? (?=of\b)|\bno\. (?=\d)")
# "Check if it is open or not in Go" denies nothing. "Rows that are old or not in the list" does.
_OR_NOT = re.compile(r"((?:^is|\bif|\bwhether)\b.*)\bor not(?= ?[,.:;?()]| (?:in|using|with)\b)")
_INABILITY = re.compile(
    r"\b(?:can ?'?t|can ?not|unable|not able|could ?n'?o?t|(?:not|n'?t) (?:work|know|understand))"
)
# Words that open a clause, name a task or state a wish: what is denied after them is meant to be.
_BEFORE_CONDITION = frozenset(
    """how that which who whose where when while if whether so to for all any only but and or
    want need should must may sure allow assert check configure confirm count delete detect
    display drop ensure exclude extract fetch filter find force get grep guarantee hide highlight
    identify keep let list make match print query remove replace retrieve return search select
    set show skip test validate verify""".split()
)
# The others forbid, or ask for an absence.
_COMPLAINING = frozenset(
    """not cannot can't cant unable couldn't doesn't doesnt didn't didnt isn't isnt aren't
    wasn't weren't won't wont""".split()
)
_AUXILIARIES = frozenset("is are was were does did will can could has have".split())


def _root(word: str) -> str:
    return re.sub(r"(\w)\1?(?:ing|ed|es|e|s)?$", r"\1", word)


def _is_form_of(word: str, other: str) -> bool:
    return word[:4] == other[:4] or _root(word) == _root(other)  # "run" is too short for the first


def _is_complaint(before: list[str], negation: str, denied: str) -> bool:
    is_condition = set(map(_root, before)) & set(map(_root, _BEFORE_CONDITION))
    if is_condition or negation not in _COMPLAINING:
        return False
    follows_verb = bool(_AUXILIARIES.intersection(before[-1:]))
    return negation != "not" or follows_verb or denied.endswith(("ing", "ed"))


def _is_retold(denied: str, now: list[str], added: set[str], is_unable: bool) -> bool:
    """Whether a complaint has become a wish, a symptom, or the task during which it arises."""
    words = [word for word in ("", *now) if word not in ("a", "an", "the")]
    uses = [(last, word) for last, word in pairwise(words) if _is_form_of(word, denied)]
    if now[0] == "how":  # the verb is the wish itself: "how to show", but not "rows that match"
        opening = next((w for w in words[2:] if w not in ("to", "do", "can", "i")), "")
        return [word for _, word in uses] == [opening]
    has_symptom = any(map(_SYMPTOM.fullmatch, added))
    if all(word.endswith("ing") and last in ("when", "while", "does") for last, word in uses):
        return has_symptom or is_unable
    return has_symptom and all(use == ("and", "works") for use in uses)  # "403, and works locally"


def drops_negation(old: str, new: str) -> bool:
    old, now = _NUMBER.sub(" ", old.lower()), split(new.lower())
    was = split(old if "or" in now else _OR_NOT.sub(r"\1 ", old))
    is_unable = bool(_INABILITY.search(old))
    if NEGATIONS.intersection(now) or (is_unable and now[:1] == ["how"]):
        return False
    for i, negation in enumerate(was):
        if negation not in NEGATIONS:
            continue
        denied = next((w for w in was[i + 1 :] if w not in FUNCTION_WORDS and is_word(w)), "")
        if not denied or not any(_is_form_of(word, denied) for word in now):
            continue
        # "Fails" is no new denial where the old title says "doesn't fail".
        added = {word for word in now if word not in was and not _is_form_of(word, denied)}
        if added & (_NEGATIVE | {f"un{denied}", f"non-{denied}"}):
            continue
        if any(a in _DENYING_NEXT & added and _is_form_of(b, denied) for a, b in pairwise(now)):
            continue
        is_complaint = _is_complaint(was[:i], negation, denied)
        if not (is_complaint and _is_retold(denied, now, added, is_unable)):
            return True
    return False
