"""Check what a draft copies from its question: quotations, code and formulas."""

import re

from model.text.words import FORMULA

_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_CODE = re.compile(
    r"""
    \{.*\}                                       # {{ form }}
    | \w*<(?![ =-])[^<>]*(?:<[^<>]*>[^<>]*)*>    # Class<?>, <div id="a">
    | \w+(?:\[[^\[\]]+\])+                       # grid[i][j]
    | \w+\((?!s\))(?:[^()]|\([^()]*\))+\)        # f(g(x))
    | \w+(?:[\^*%]|[<>!]?=+)\w+                  # n^2, x=5
    | \\\w+                                      # \n, \frac
    | [<>!=&|+*%^]{2,}                           # !==
    """,
    re.VERBOSE,
)
_ERROR_NAME = re.compile(r"\w(?:Error|Exception)\b|\b(?i:error|warning) ?:|\b[A-Z]{2,}-?\d{3,}")
_SPEAKS_OF_ERROR = re.compile(r"\b(?:errors?|exceptions?|warnings?|throw\w*|says)\b|fail\w*:")
# How programs word a failure, and how askers do. Both say "cannot" and "unable to".
_PROGRAMS_WORDING = re.compile(
    r"""
    \b(?:invalid|illegal|unknown|unexpected(?:ly)?|unhandled|uncaught|unresolved|unrecognized
        |unsupported|undefined|denied|refused|expected|expired|exceeded|exited|terminated|occurred
        |interrupted|mismatch|missing|must|required|already|too\ many|out\ of|bad\ request)\b
    | \b(?:could\ not|failed\ (?:to|with|on)|no\ (?:such|module|provider)|has\ no)\b
    | \bnot\ (?:an?|found|defined|allowed|permitted|supported|registered|available|accessible)\b
    | \bdoes\ not\ (?:exist|contain|match|override)\b
    | \bcannot\ (?:be|resolve|read\ property|find\ (?:symbol|module))\b
    | \w:\ \S
    """,
    re.VERBOSE,
)
_ASKERS_WORDING = re.compile(
    r"\b(?:i|my|how|why|getting|gets?|works?|working|issue|problem|trying|when|after|using)\b"
)
_QUOTED_NAME = re.compile(r" '\S+'")
_QUOTED_BRACKET = re.compile(r"""(['"])[][(){}]\1""")


def is_balanced(title: str) -> bool:
    """Whether the brackets and quotes pair up, except in the likes of '}' and $[0, 1)$."""
    text = _QUOTED_BRACKET.sub("", FORMULA.sub("", title))
    paired = all(text.count(left) == text.count(right) for left, right in _BRACKETS.items())
    return paired and not text.count('"') % 2


def _reads_as_message(words: str) -> bool:
    if _QUOTED_NAME.search(words):  # as compilers quote one
        return True
    return bool(_PROGRAMS_WORDING.search(words) and not _ASKERS_WORDING.search(words))


def _is_quotable(quotation: str, words: str, asked_title: str) -> bool:
    """Whether the asker's title has the words as a message, and not as their own phrasing: it
    quotes them, or names an error, or speaks of one, or they are worded as programs word one."""
    title = asked_title.lower()
    if not re.search(words, title):
        return False
    is_quoted = re.search(rf"""(?<!\w)["'`]\W*{words}""", title)
    rest = re.sub(words, "", title)
    is_error = _ERROR_NAME.search(asked_title) or _SPEAKS_OF_ERROR.search(rest)
    return bool(is_quoted or is_error or _reads_as_message(quotation.lower()))


def misquoted(title: str, asked_title: str, body: str) -> list[str]:
    """The quotations whose words the question does not have side by side."""
    found = []
    for quotation in title.split('"')[1::2]:
        words = r"\W+".join(re.findall(r"\w+", quotation.lower())) + r"\b"
        if not re.search(words, body.lower()) and not _is_quotable(quotation, words, asked_title):
            found.append(quotation)
    return found


def _has_code(text: str, code: str) -> bool:
    """Only case and the space after a comma may differ. `{ a }` is not in `{{ a }}`."""
    pattern = r",\s*".join(r"\s+".join(map(re.escape, part.split())) for part in code.split(","))
    if code[0] in "{<":
        pattern = rf"(?<!{re.escape(code[0])}){pattern}"
    return re.search(pattern, text, re.IGNORECASE) is not None


def garbled(title: str, question_text: str) -> list[str]:
    """The pieces of code in the title that the question does not have, symbol for symbol."""
    return [code for code in _CODE.findall(title) if not _has_code(question_text, code)]
