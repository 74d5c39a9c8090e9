"""Hide what no rule may touch in running text: quotations, formulas and unformatted code."""

import re

HIDDEN = "\x00"

_QUOTATION_OR_FORMULA = re.compile(
    r"""
    ["“”„«] [^"“”„«»]* (?:["“”»]|\Z)                    # if it never closes, all that follows
    | (?<![\w\x00)]) ['‘’] (?:[^'‘’]|(?<=\w)['’](?=\w))* (?:['’]|\Z)
    | `+ [^`]* (?:`+|\Z)
    | \$\$ .*? (?:\$\$|\Z) | \$ [^$]* \$
    | \\begin\{ .* | \\[(\[] .*? (?:\\[)\]]|\Z)
    """,
    re.VERBOSE | re.DOTALL,
)
# From here to the end of the line, the text is a program's or its output.
_MESSAGE = re.compile(
    r"(?:(?:[Ee]rror|ERROR|[Ee]xception|[Ww]arning|says|saying|message|output|prints) ?:\s?"
    r"|(?<![\w:])//|/\*|<!--).*"
)
_CODE_LINE = re.compile(
    r"""
    [;{}][ \t]*$ | \)[ ]?\{ | \);
    | ^[ \t]*(?:[#$>]|at[ ][\w$]+\.\w|[\w.\[\]$]+[ ]?[-+:]?=)
    | ^[ \t]*(?:var|let|const|int|def|if|while)[ ]\w+[ ]?[=(<>]
    | ^[ \t]*(?:import[ ][\w.]+(?:$|[ ]as[ ])|from[ ][\w.]+[ ]import[ ]|for[ ]\w+[ ]in[ ])
    | ^[ \t]*(?:sudo|pip3?|npm|apt-get|curl|mvn|(?:python3?|java|php|mysql|node)[ ](?:-|\S+\.\w))\b
    | ^[ \t]*(?i:select[ ].{1,200}[ ]from|insert[ ]into|create[ ]table|update[ ]\w+[ ]set)[ ]
    | ^(?:[ ]{4}|\t)
    """,
    re.VERBOSE,
)
_TOKEN = re.compile(r"\S+")
_ABBREVIATION = re.compile(r"(?<![\w.])(?:[A-Za-z]\.[A-Za-z]|etc)\.")  # it ends no sentence
_CODE_TOKEN = re.compile(r"[_=<>{}\[\]\\|@$%^&*~/]|\w\(|\w[.:]+[a-z0-9]|^[-.#:]+\w")


def _hide(match: re.Match[str]) -> str:
    return HIDDEN * len(match.group())


def _hide_code(line: str) -> str:
    if _CODE_LINE.search(line):
        return HIDDEN * len(line)
    return _TOKEN.sub(_hide_code_token, _MESSAGE.sub(_hide, line))


def _hide_code_token(token: re.Match[str]) -> str:
    """Hide a name, a path or an operator, but not the punctuation of the sentence after it."""
    text = token.group()
    if text.isalpha() or not _CODE_TOKEN.search(text):
        return text
    name = text if _ABBREVIATION.search(text) else text.rstrip(".,?!")
    return HIDDEN * len(name) + text[len(name) :]


def hide_protected(text: str) -> str:
    """The text at the same length, with HIDDEN for each protected character."""
    unquoted = _QUOTATION_OR_FORMULA.sub(_hide, text)
    without_code = "\n".join(_hide_code(line) for line in text.split("\n"))
    return "".join(a if a == b else HIDDEN for a, b in zip(unquoted, without_code, strict=True))
