"""Set phrases that say nothing about the question. They are evidence for the noise model."""

import re

_ALL = r"(?:guys?|all|every(?:one|body)|folks|friends?|there|experts?|team|community|people|sir)"
_PLEASE = r"(?:please|pleas|pls|plz|kindly)"
_SOMEONE = r"(?:(?:some|any) ?(?:one|body)(?: here)?|you(?: guys)?|u)"
_I_AM = r"(?:i am|i['’]?m|iam)"
_THIS = (
    r"(?:this|that|it|the|my|these)"
    r"(?: (?:problem|issue|error|one|matter|code|question|regard)s?)?"
)
_HELP = (
    r"(?:help|assistance|advice|guidance|input|thoughts|feedback"
    r"|(?:suggestion|idea|pointer|tip|hint|insight|comment)s?)"
)
_ANY_HELP = (
    rf"(?:(?:any(?: and all| kind of| sort of)?|all(?: the| your)?|your|the|some) )?{_HELP}"
    rf"(?:(?: or | and |, ){_HELP})?"
    rf"(?: (?:on|with|in|regarding) {_THIS}| here| at all| you can (?:give|offer|provide))?"
)
_HELP_ME = (
    r"(?:help|assist|guide|advise|advice)(?: me| us)?(?: out)?"
    rf"(?: (?:with|on|in|(?:to |in )?(?:solv|fix|resolv)(?:e|ing)?) {_THIS}| here)?(?: {_PLEASE})?"
)
_VERY = r"(?:(?:very|much|greatly|highly|really|most|so|hugely|truly|deeply) ){0,2}"
_IN_ADVANCE = r"(?: (?:in advanced?|beforehand|ahead(?: of time)?))?"
_RATHER = (
    r"(?:(?:very|pretty|fairly|quite|really|relatively|totally|completely|still|just|brand"
    r"|kind of|a bit) ){0,2}"
)
_BEGINNER = r"(?:new|an? (?:(?:complete|total|absolute) )?(?:beginner|newbie|noob|novice))"
_TOPIC = (
    r"(?:(?:the|using|learning) )?(?:[a-z#+]{1,20})"
    r"(?: (?:programming|development|language|framework|world|in general))?"
)

GREETING = (
    rf"(?:hi|hii|hai|hello|hey|greetings|good (?:morning|afternoon|evening|day))(?:,? {_ALL})?"
    rf"|dear {_ALL}"
)
_THANKS = (
    rf"(?:many )?(?:thanks? ?(?:you|u)|thanks|thanx|thx|thnx|thnks|tia)(?: {_ALL})?"
    rf"(?: a lot| (?:so |very )?much| again)?{_IN_ADVANCE}(?:,? {_ALL})?"
    rf"(?: for (?:reading|helping(?: me)?(?: out)?|looking|{_ANY_HELP}|(?:(?:your|the|any) )?"
    rf"(?:time|attention|answers?|repl(?:y|ies)|responses?|support|patience)(?: and {_HELP})?))?"
    rf"{_IN_ADVANCE}"
    r"|(?:(?:best|kind|warm) )?regards|cheers|have a (?:nice|good|great) day"
)
_PLEA = (
    rf"(?:{_PLEASE},? )?{_ANY_HELP} (?:(?:would|will) (?:be )?|is |are )?{_VERY}"
    r"(?:appreciated?|welcomed?|great|helpful|awesome)"
    rf"|(?:i(?: would| will|['’]d)? |would )?{_VERY}appreciate {_ANY_HELP}"
    rf"|(?:{_PLEASE},? )?(?:can|could|would) {_SOMEONE}(?: {_PLEASE})? {_HELP_ME}"
    rf"|(?:i )?hope (?:that )?{_SOMEONE} (?:can|could|will) {_HELP_ME}"
    rf"|(?:{_SOMEONE} )?{_PLEASE},? (?:{_SOMEONE} )?{_HELP_ME}"
    rf"|help(?: me)?(?: out)?,? {_PLEASE}|help me(?: out)?|any help(?: {_PLEASE})?"
    rf"|(?:i )?(?:really )?need (?:some |your )?help(?: {_PLEASE})?"
    r"|(?:it['’]?s|it is|this is) (?:very )?urgent"
)
_BACKGROUND = (
    rf"{_I_AM} {_RATHER}{_BEGINNER}(?: (?:to|in|at|with|on) {_TOPIC}| here)?"
    rf"|(?:{_I_AM} )?(?:sorry|apologies) (?:for (?:my |the )?(?:bad |poor )?english"
    r"|(?:for (?:the|this|my)|if this is a) (?:noob|newbie|stupid|dumb|silly|basic) question)"
    r"|this is my first (?:question|post)(?: here| on stack ?overflow)?"
    rf"|(?:{_PLEASE} )?(?:bear|bare) with me"
)

# The words that noise is mostly made of. Any other may tell something of the question.
CHATTER = frozenset(
    """about advance advice advise again almost answer answers any anybody anyone anything apologies
    apologize appreciate appreciated ask asked asking assist assistance bad basic before beginner
    best better bit can't cheers clear clue clues coding comment comments completely confused
    correct could couldn't couple crazy day days details didn't direction doing don't driving easy
    else english enough everyone everything excuse experience expert experts explain explanation
    fairly feedback feel figure find first fix forgive give glad going good grateful great greatly
    guidance guide guys happy hello help helpful helping helps here hey hi highly hint hints hope
    hopefully hoping hours i'd i'll i'm i've idea ideas im info information insight issue it's just
    kind kindly know knowledge knows learn learning let little lol long look looking lost lot luck
    many may maybe might missing mistake more much myself native need needed never new newbie nice
    noob obvious ok okay out please pls plz point pointers post pretty probably problem programming
    provide ps question questions quite reading really regards resolve right searched seem sense
    share silly similar simple since situation solution solutions solve some somebody someone
    something sorry spent started starting still struggling stuck stumped stupid suggest suggestion
    suggestions support sure tell thank thanks that's things think thoughts thx time tips too
    totally tried trying understand very who would wrong""".split()
)

# Each group is named for its kind of phrase.
NOISE = re.compile(
    rf"(?:(?P<greeting>{GREETING})|(?P<thanks>{_THANKS})|(?P<plea>{_PLEA})"
    rf"|(?P<background>{_BACKGROUND}))(?![\w'’#+-])",
    re.IGNORECASE,
)
