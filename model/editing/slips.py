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
        infront:in_front eachother:each_other thru:through smth:something sth:something
        abt:about ppl:people kinda:kind_of infact:in_fact ofcourse:of_course incase:in_case
        upto:up_to noone:no_one dunno:don't_know donno:don't_know urself:yourself hisself:himself
        anyways:anyway sry:sorry tuto:tutorial informations:information advices:advice
        softwares:software datas:data stuffs:stuff feedbacks:feedback knowledges:knowledge
        childs:children childrens:children binded:bound finded:found runned:ran writed:wrote
        teached:taught maked:made builded:built thinked:thought sended:sent splitted:split
        catched:caught keeped:kept buyed:bought choosen:chosen happend:happened withing:within
        inspite:in_spite inbetween:in_between asusual:as_usual thusfar:thus_far
        ihave:i_have iwant:i_want infos:info refered:referred maby:maybe fixs:fixes nomore:no_more
        successfull:successful succesfull:successful idk:i_don't_know
        putted:put cutted:cut setted:set readed:read hitted:hit shutted:shut spended:spent
        stucked:stuck tryed:tried equipments:equipment
        criterias:criteria indexs:indexes matrixs:matrices vertexs:vertices"""
    )
)
_VERB_FOLLOWS = r"(?:(?:want|need|try|trying|tried|able|how|like|have|order|way|fails?) to|can i|i)"
_OBJECT = r" (?:an?|the|my|our|this|it|with|using|into|to|as|from|via)\b"
_THING = r" (?:an?|the|my|one|two|another)\b"
_COMPARED = "more|less|rather|other|greater|bigger|smaller|larger|higher|lower|faster|slower|longer"
_BE = r"(?:am|i'm|im|is|are|was|it's|not|bit|little|very|really|totally|so)"
_I_HAVE = r"(?:(?:i|we) (?:have|had|haven't)|i've|we've|ive)(?: (?:already|also|just|not))?"
_PASSIVE = r"(?:(?:is|are|was|were|it's|be|been|being|gets?)(?: not)?|not being)"
_PLURALS = (
    "errors|files|values|lines|things|problems|issues|tables|fields|columns|rows|steps|methods"
    "|classes|functions|modules|items|objects|buttons|images|commands|variables|elements|two|three"
)
_MODAL = (
    r"(?:can|could|can't|cant|cannot|couldn't|don't|dont|didn't|didnt"
    r"|(?:can|could|do|did) not|can i|able to|how to)"
)
_AFTER_PASSIVE = (
    r"(?: (?:by|when|from|after|before|correctly|properly|successfully|but)\b|[.,](?!\w))"
)
# Verbs that lost their endings, or gained wrong ones
_DONE = pairs(
    """build:built send:sent create:created encounter:encountered find:found make:made add:added
    try:tried write:written wrote:written install:installed implement:implemented follow:followed
    attach:attached include:included save:saved define:defined configure:configured ran:run
    took:taken did:done saw:seen develop:developed remove:removed"""
)
_TO_DO = pairs(
    """found:find known:know made:make understood:understand got:get achieved:achieve used:use
    implemented:implement solved:solve created:create changed:change added:add sent:send"""
)
_DONE_TO = pairs(
    """solve:solved create:created accept:accepted execute:executed generate:generated
    define:defined install:installed receive:received remove:removed invoke:invoked"""
)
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
    *((_I_HAVE, wrong, r" (?:an?|the|my|it|this|some|all) ", right) for wrong, right in _DONE),
    *(
        (_MODAL, wrong, r" (?:an?|the|my|it|this|any\w*|how|what|why) ", right)
        for wrong, right in _TO_DO
    ),
    *((_PASSIVE, wrong, _AFTER_PASSIVE, right) for wrong, right in _DONE_TO),
    (r"[a-z]+,?", "tho", _ENDS, "though"),
    ("even", "tho", " ", "though"),
    ("error|warning", "msg", _ENDS, "message"),
    (r"\w+", "sub query", r"\b", "subquery"),
    (r"\w+", "sub queries", r"\b", "subqueries"),
    (r"\w+", "sub folder", r"\b", "subfolder"),
    (r"\w+", "sub folders", r"\b", "subfolders"),
    (r"\w+", "sub menu", r"\b", "submenu"),
    ("an?|any", "work around", r"(?: (?:for|to|that|is)\b|[.,?])", "workaround"),
    (
        "on|from|in|at|check|visit",
        "there",
        " (?:website|site|documentation|docs|official)",
        "their",
    ),
    ("the", "next", r" (?:error|code|issue|problem|exception|query) ?:", "following"),
    ("an?", "costume", r" [a-z]+", "custom"),
    ("is|was|been|are|now", "depreciated", r" (?:in|since|and|so|now)\b", "deprecated"),
    ("code", "snipped", r"(?: (?:is|below|above|that|from)\b| ?:)", "snippet"),
    ("3rd|third", "part", " (?:tool|librar|app|api|service)", "party"),
    (_I_HAVE, "spend", " ", "spent"),
    (_I_HAVE, "chose|choose", " ", "chosen"),
    (_I_HAVE, "seem", " (?!to)", "seen"),
    (_I_HAVE, "setup", _OBJECT, "set up"),
    (_PASSIVE, "build", r" (?:with|using|on|by|from|in|successfully)\b(?!-)", "built"),
    (_PASSIVE, "send", r" (?:to|via|by|from|with|through|as|in|back|successfully)\b", "sent"),
    (_PASSIVE, "setup", r" (?:to|with|as|correctly|properly|like|in|on)\b", "set up"),
    (_PASSIVE, "base", " on ", "based"),
    (_PASSIVE, "associate", " (?:with|to) ", "associated"),
    (r"an?|the|any|some|using|use", "build in", " (?:function|method|feature|class)", "built-in"),
    (r"it|this|that|how it", "suppose", " to ", "supposed"),
    (
        r"get|getting|got|have|of|all|with|in|for|fix|use|using",
        "this",
        rf" (?:{_PLURALS})\b",
        "these",
    ),
    ("please|so|just", "bare", " with me", "bear"),
    ("thanks in|thank you in|help in", "advanced", _ENDS, "advance"),
    ("each", "others", r"(?: (?:and|so|in|but|with)\b|[.,])", "other"),
    ("for some", "reasons", r",? (?:i|it|the|my|this)\b", "reason"),
    ("best|good|bad|common", "practise", r"\b", "practice"),
    ("i'm|im|i am", "no", " (?:sure|able|getting|using) ", "not"),
    (
        "is|but|and|get|getting|got|am|are|it's",
        "no where",
        r"\b(?! (?:clause|condition))",
        "nowhere",
    ),
    (r"will|to|and|it|not|can", "through", " (?:an?|the) (?:\\w+ )?(?:exception|error)", "throw"),
    (r"\w+", "straight forward", r"(?= (?:way|solution|but|and|to)\b|[.,])", "straightforward"),
    (r"(?:but|or|and|so|think|thought)", "may be", r" (?:i|it|there|you|some\w+) ", "maybe"),
    (r"put|convert\w*|insert\w*|split|turn\w*|(?:put|convert|insert) \w+", "in to", _THING, "into"),
    (r"\w+", "in side", r" (?:the|an?|my|of|it)\b", "inside"),
    (r"\w+", "meta data", r"\b", "metadata"),
    (r"\w+", "time stamp", r"\b", "timestamp"),
    (r"\w+", "sub domain", r"\b", "subdomain"),
    (r"\w+", "tool bar", r"\b", "toolbar"),
    (r"\w+", "wild card", r"\b", "wildcard"),
    (r"\w+", "data base", r"\b", "database"),
    (r"\w+", "some thing", r" (?:like|is|wrong|else|similar|that|to|in)\b", "something"),
    (r"\w+", "some how", r"\b(?![- ]to\b)", "somehow"),
    (r"\w+", "some where", r"\b(?! (?:clause|condition))", "somewhere"),
    (r"\w+", "bellow", r"\b", "below"),
    (r"\w+", "can not", r" (?!only|just)[a-z]", "cannot"),
    (r"\w+", "an other", " ", "another"),
    (r"\w+", "local host", r"\b", "localhost"),
    ("can|could|if|hope|hoping|does|please|would|maybe", "some one", " (?!of)", "someone"),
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
    (_VERB_FOLLOWS, "login", f"(?! into){_OBJECT}", "log in"),
    (_VERB_FOLLOWS, "logout", _OBJECT, "log out"),
    (_VERB_FOLLOWS, "shutdown", _OBJECT, "shut down"),
    (_VERB_FOLLOWS, "rollback", _OBJECT, "roll back"),
    (_VERB_FOLLOWS, "backup", _OBJECT, "back up"),
    (_VERB_FOLLOWS, "lookup", _OBJECT, "look up"),
    (_VERB_FOLLOWS, "workaround", " (?:this|the|that|it)\\b", "work around"),
]


def slips_in_phrases(text: str) -> Iterator[Change]:
    for before, wrong, after, right in _IN_PHRASES:
        if not any(form in text for form in wrong.split("|")):
            continue
        for found in re.finditer(rf"(?i)\b(?:{before}) ({wrong})(?={after})", text):
            if found[1].islower():
                yield Change(*found.span(1), right, Kind.SPELLING)
