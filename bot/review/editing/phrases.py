"""The phrases that editors remove. Each is narrow, so that it cannot hold a fact about the task."""

import re

LONGEST = 120  # characters, for looking back from the end of a paragraph

_ALL = r"(?:guys?|all|everyone|everybody|folks|friends?|there|experts?|team|community|people|sir)"
_PLEASE = r"(?:please|pleas|pls|plz|kindly)"
_SOMEONE = r"(?:(?:some|any) ?(?:one|body)(?: here)?|you(?: guys)?|u)"
_THIS = r"(?:this|that|it|the|my|these)(?: (?:problem|issue|error|one|matter|code|question)s?)?"
_HELP = r"(?:help|assistance|advice|guidance|suggestions?|ideas?|pointers?|tips?|hints?|insights?|input|thoughts|feedback)"  # noqa: E501
_HELP_OF_ANY_KIND = (
    rf"(?:(?:any(?: and all| kind of| sort of)?|all(?: the| your)?|your|the|some) )?{_HELP}"
    rf"(?:(?: or | and |, ){_HELP})?(?: (?:on|with|in|regarding) {_THIS}| here| at all)?"
)
_VERY = r"(?:(?:very|much|greatly|highly|really|most|so|hugely|truly|deeply) ){0,2}"
_HELP_ME = (
    rf"(?:help|assist|guide|advise|advice)(?: me| us)?(?: out)?"
    rf"(?: (?:with|on|in|(?:to |in )?(?:solv|fix|resolv)(?:e|ing)?) {_THIS}| here)?(?: {_PLEASE})?"
)
_IN_ADVANCE = r"(?: (?:in advanced?|beforehand|ahead(?: of time)?))?"
_NEW = r"(?:(?:very|pretty|fairly|quite|really|relatively|totally|completely|still|just|brand|kind of|a bit) ){0,2}"  # noqa: E501
_TOPIC = (
    r"(?:(?:the|using|learning) )?[a-z#+]{1,20}"
    r"(?: (?:programming|development|language|framework|world|studio|boot|overflow|in general))?"
)
_I_AM = r"(?:i am|i['’]?m|iam)"

_GREETING = rf"(?:hi|hii|hello|hey|greetings|good (?:morning|afternoon|evening|day))(?:,? {_ALL})?|dear {_ALL}"  # noqa: E501
_THANKS = (
    rf"(?:many )?(?:thanks|thank ?(?:you|u)|thanks you|thanx|thx|thnx|thnks|tia)(?: {_ALL})?"
    rf"(?: a lot| (?:so|very) much| again)?{_IN_ADVANCE}(?:,? {_ALL})?"
    rf"(?: for (?:{_HELP_OF_ANY_KIND}|(?:your|the|any) (?:time|attention|answers?|repl(?:y|ies)"
    rf"|responses?|support|patience)(?: and {_HELP})?|reading|helping(?: me)?(?: out)?|looking))?"
    rf"{_IN_ADVANCE}"
    r"|(?:(?:best|kind|warm) )?regards|cheers|have a (?:nice|good|great) day"
)
_PLEA = (
    rf"{_HELP_OF_ANY_KIND} (?:(?:would|will) be |is |are )?{_VERY}"
    r"(?:appreciated?|welcomed?|great|helpful|awesome)"
    rf"|(?:i(?: would| will|['’]d)? |would )?{_VERY}appreciate {_HELP_OF_ANY_KIND}"
    rf"|(?:{_PLEASE},? )?(?:can|could|would) {_SOMEONE}(?: {_PLEASE})? {_HELP_ME}"
    rf"|(?:i )?hope (?:that )?{_SOMEONE} (?:can|could|will) {_HELP_ME}"
    rf"|(?:{_SOMEONE} )?{_PLEASE},? (?:{_SOMEONE} )?{_HELP_ME}"
    rf"|help(?: me)?(?: out)?,? {_PLEASE}|help me(?: out)?|any help(?: {_PLEASE})?"
    rf"|(?:i )?(?:really )?need (?:some |your )?help(?: {_PLEASE})?|(?:it['’]?s|it is) (?:very )?urgent"
)
_BACKGROUND = (
    rf"{_I_AM} {_NEW}(?:new|an? (?:(?:complete|total|absolute) )?(?:beginner|newbie|noob|novice))"
    rf"(?: (?:to|in|at|with|on) {_TOPIC}| here)?"
    rf"|(?:{_I_AM} )?(?:sorry|apologies) for (?:my|the) (?:(?:bad|poor) )?english"
    r"|(?:i['’]?m )?sorry (?:for (?:the|this|my)|if this is an?) (?:noob|newbie|stupid|dumb|silly|basic) question"  # noqa: E501
    r"|this is my first (?:question|post)(?: here| on stack ?overflow)?"
    rf"|(?:{_PLEASE} )?(?:bear|bare) with me"
)

NOISE = re.compile(
    rf"(?:(?P<greeting>{_GREETING})|(?P<thanks>{_THANKS})|(?P<plea>{_PLEA})"
    rf"|(?P<background>{_BACKGROUND}))(?![\w'’#+-])",
    re.IGNORECASE,
)
QUESTION = re.compile(
    r"(?:how|what|why|where|which|is|are|can|could|should|do|does)\b", re.IGNORECASE
)
