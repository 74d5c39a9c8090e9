"""Remove what must never reach a title. The model cannot copy what it never reads."""

import re

_PRIVATE = re.compile(
    r"""
    (?<![\w.+-])(?!git@)[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[A-Za-z]{2,24}  # e-mail
    | \b[a-z]{2,12}://[^\s"'`<>)]+                                                # URL
    | (?!/users/(?:[:{\d]|[^\s/]*(?:\s|$)))                                       # not a route
      (?:\b[A-Za-z]:)?[/\\]{1,2}(?i:home|users|documents\ and\ settings)[/\\]{1,2} # home folder
      (?:[^\s/\\"'`]{1,40}(?:\ [^\s/\\"'`]{1,40}){1,2}(?=[/\\])|[^\s/\\"'`]+)
      (?:[/\\]{1,2}(?:[^\s/\\"'`]{1,80}[/\\]{1,2})*)?
    | \b(?:AKIA|ASIA|AIza|gh[pousr]_|xox[abprs]-|[sp]k[-_](?:live|test|proj)|eyJ)[\w.-]{12,}  # key
    | (?<!\w)(?=(?:[A-Za-z_]{0,24}(?:\d{24}|\d{1,23}(?!\d))){3})                  # random string
      (?=\d{0,64}[A-Za-z])\w{20,}
    | \b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b
    """,
    re.VERBOSE,
)
_ASSIGNED = re.compile(
    r"""((?i:passw(?:or)?d|pwd|secret|(?<!expected\ )token|api[_-]?key)["']?\ ?(?:=>|[=:])\ ?)
    (?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|(?=[^\s;,]{0,40}\d)[^\s;,`]+)""",
    re.VERBOSE,
)


def scrub(text: str) -> str:
    """Blank e-mail addresses, URLs, keys, assigned passwords and folders under a home."""
    return _PRIVATE.sub(" ", _ASSIGNED.sub(r"\1", text))
