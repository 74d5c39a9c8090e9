"""Tell the pronoun "i" from a variable of that name."""

import re

_VERBS = frozenset(
    """achieve add am apply ask assume believe build built call can cannot can't cant change check
    choose click close compile connect convert could couldn't couldnt create debug delete did
    didn't didnt do don't dont download edit enter execute expect feel fetch figure find fix found
    gave get give go got guess had have haven't havent hit hope implement import include insert
    install keep knew know launch like load look made make may mean might miss move must need open
    pass press put ran read receive remove run said save saw say search see select send set should
    solve start submit suppose take test think thought took try type understand update upload use
    wanna want was went will wish wonder would write wrote""".split()
)
_NEXT_WORD = re.compile(
    r"\s+(?:(?:[a-z]{2,12}ly|also|just|still|then|now|already|always|never|even|first|again)\s+)?"
    r"([a-z']+)(?![\w\x00])"
)
_INVERTED = re.compile(r"\b(?:can(?:'?t)?|could|do|did|should|would|am|shall)\s+\Z", re.IGNORECASE)
_BEFORE_VARIABLE = re.compile(
    r"""\b(?:variable|var|index|counter|iterator|integer|int|letter|value|element|item|row|column
    |node|position|step|of|the|each|every|for|is|does|has|was|make|let|set|use|increment|declare
    |(?!i\b)[a-z],?|[a-z]\s(?:and|or))\s+\Z""",
    re.IGNORECASE | re.VERBOSE,
)
# What a variable does, and a person does not
_AFTER_VARIABLE = re.compile(
    r"""\s+(?:(?:will|would|should|must|may|might|can|could|cannot|can't|was|did|didn't)\s+)?
    (?:(?:not|never|always|only|then|also|still)\s+)?
    (?:be\b(?!\s(?:able|[a-z]+ing|grateful|thankful|glad|happy|very|really))
      |(?:become|equal|reach|range|increment|decrement|exceed|overflow|var[yi])(?:e?d|s)?\b
      |(?:increase|decrease|change|start|go|run)(?:e?d)?\s(?:at|by|from|to|up\sto)\s[\d\x00]
      |(?:and|or|in|is|to)\b|\d|zero)""",
    re.VERBOSE,
)


def is_pronoun(before: str, after: str) -> bool:
    """Judge an "i" by the few words on each side of it. In doubt, it is a variable."""
    word = _NEXT_WORD.match(after.replace("’", "'"))
    if not word or _BEFORE_VARIABLE.search(before) or _AFTER_VARIABLE.match(after):
        return False
    return word[1] in _VERBS or word[1].endswith("ed") or bool(_INVERTED.search(before))
