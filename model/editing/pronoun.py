"""Tell the pronoun "i" from a variable of that name."""

import re

from model.editing import lexicon
from model.editing.sentences import Word

_BEFORE_VARIABLE = frozenset(
    """variable var index counter iterator integer int letter value element item row column node
    position step thread process task player point case iteration time-step agent layer neuron
    state vertex of the an each every for does has make let set use increment declare
    and/or""".split()
)
_AFTER_VARIABLE = frozenset(
    """is and or in to has equals goes becomes increases starts gets reaches from th variable loop
    value as of with the at by on be become equal range vary increment exceed 0 , ) .""".split()
)
_MODALS = frozenset("will would should must may might can could cannot can't".split())
_INVERTING = _MODALS | {"do", "did", "am", "shall", "cant", "don't"}
_AS_VARIABLE = re.compile(
    r"\bi\s*(?:[=<>+]|and j\b|, ?j\b)|\[i\]|\b(?:variable|index) i\b|\s[jk]\s"
)


def is_variable_in(text: str) -> bool:
    return bool(_AS_VARIABLE.search(text))


def is_pronoun(word: Word, has_variable: bool) -> bool:
    """Judge by the words on each side. In doubt, it is a variable."""
    (earlier, before), (after, later, _) = word.before, word.after
    if after in ("am", "have", "want", "need", "tried", "think", "know", "get", "got", "don't"):
        return not (has_variable and before in _BEFORE_VARIABLE)
    if after in _AFTER_VARIABLE or not after[0].isalpha():
        return False
    if before in _INVERTING:
        return not has_variable or earlier in ("how", "what", lexicon.EDGE)
    is_verb = lexicon.count("i", after) > 2 or after.endswith(("ed", "ly"))
    if before in _BEFORE_VARIABLE:
        # "the value i passed", but not "process i can read"
        is_described = earlier in ("the", "a", "this", "that", "my", "every", "each")
        return is_verb and not has_variable and is_described and after not in _MODALS
    if after in _MODALS | {"was"} and later in _AFTER_VARIABLE:
        return later == "be" and not has_variable and lexicon.count("be", word.after[2]) > 6.5
    return is_verb and (not has_variable or after not in _MODALS)
