"""Slips that need no model: chat shorthand, and words that set phrases give away."""

import re
from collections.abc import Iterator

from model.editing.fix import Change, Kind


def pairs(text: str) -> list[tuple[str, str]]:
    """Each `wrong:right` of a list, in which an underscore stands for a space."""
    return [(a, b) for a, b in (pair.replace("_", " ").split(":") for pair in text.split())]


SLIPS = dict(
    pairs(
        """pls:please plz:please plzz:please bcoz:because bcz:because coz:because cuz:because
        wanna:want_to gonna:going_to alot:a_lot abit:a_bit atleast:at_least aswell:as_well
        everytime:every_time inorder:in_order doesnot:does_not didnot:did_not donot:do_not
        infront:in_front eachother:each_other tho:though thru:through smth:something sth:something
        abt:about ppl:people kinda:kind_of infact:in_fact ofcourse:of_course incase:in_case
        upto:up_to noone:no_one dunno:don't_know donno:don't_know urself:yourself hisself:himself
        anyways:anyway sry:sorry tuto:tutorial informations:information advices:advice
        softwares:software datas:data stuffs:stuff feedbacks:feedback knowledges:knowledge
        childs:children childrens:children binded:bound finded:found runned:ran writed:wrote
        teached:taught maked:made builded:built thinked:thought sended:sent splitted:split
        catched:caught keeped:kept buyed:bought choosen:chosen happend:happened withing:within"""
    )
)
_VERB_FOLLOWS = r"(?:(?:want|need|try|trying|tried|able|how|like|have|order|way|fails?) to|can i|i)"
_OBJECT = r" (?:an?|the|my|our|this|it|with|using|into|to|as|from|via)\b"
_COMPARED = "more|less|rather|other|greater|bigger|smaller|larger|higher|lower|faster|slower|longer"
_BE = r"(?:am|i'm|im|is|are|was|it's|not|bit|little|very|really|totally|so)"
_ENDS = r"(?= ?[:;.,]|\s*\Z|\s*\n)"
# What must come before, the slip, what must follow, and the correction
_IN_PHRASES = [
    (r"(?<!such )(?<!well )as", "follow|following|followed", _ENDS, "follows"),
    ("the", "follow", r" (?:code|error|query|command|script|message|result|output)\b", "following"),
    (_COMPARED, "then", r" (?:\d|one\b|two\b|once\b|that\b|zero\b|an? )", "than"),
    ("rather", "then", " ", "than"),
    ("and", "than", " (?:i|the|it|to|use|add) ", "then"),
    (_BE, "suppose", " to ", "supposed"),
    (_BE, "confuse", r"(?: (?:about|with|on|how|why|what|in|here|as)\b|[.,])", "confused"),
    (
        "is|are|was|way|it's",
        "to",
        " (?:much|many|slow|big|large|small|late|long)\\b(?!-| to )",
        "too",
    ),
    (r"to|i|will|not|don't|dont|i'll", "loose", " (?:the|my|all|any|data|it|its|their) ", "lose"),
    (r"\w+", "bellow", r"\b", "below"),
    (r"\w+", "can not", r" (?!only|just)[a-z]", "cannot"),
    (r"\w+", "an other", " ", "another"),
    (r"\w+", "local host", r"\b", "localhost"),
    ("can|could|if|hope|does|please", "some one", " (?!of)", "someone"),
    (
        "can|could|if|does|has|please",
        "any one",
        " (?:help|know|tell|please|suggest|have)",
        "anyone",
    ),
    (r"\w+", "my self", r"[ .,](?!host|sign|made|writ|contain|defin|join)", "myself"),
    (r"\w+", "it self", r"[ .,](?!host|sign|contain)", "itself"),
    (r"\w+", "with out", " (?:any|using|the|an?) ", "without"),
    (_VERB_FOLLOWS, "setup", _OBJECT, "set up"),
    (_VERB_FOLLOWS, "login", _OBJECT, "log in"),
    (_VERB_FOLLOWS, "logout", _OBJECT, "log out"),
    (_VERB_FOLLOWS, "shutdown", _OBJECT, "shut down"),
    (_VERB_FOLLOWS, "rollback", _OBJECT, "roll back"),
    (_VERB_FOLLOWS, "backup", _OBJECT, "back up"),
    (_VERB_FOLLOWS, "lookup", _OBJECT, "look up"),
]
_PATTERNS = {
    re.compile(rf"\b(?:{before}) ({wrong})(?={after})", re.IGNORECASE): right
    for before, wrong, after, right in _IN_PHRASES
}


def slips_in_phrases(text: str) -> Iterator[Change]:
    for pattern, right in _PATTERNS.items():
        for found in pattern.finditer(text):
            if found[1].islower():
                yield Change(*found.span(1), right, Kind.SPELLING)
