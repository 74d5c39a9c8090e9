import re
import unicodedata

_UNUSUAL = re.compile(r"[^\n -~]")
_PLAIN = {"’": "'", "‘": "'", "“": '"', "”": '"'}


def _visible(match: re.Match[str]) -> str:
    char = match.group()
    if char == "\t":
        return "    "
    if char.isspace():
        return "" if char == "\r" else " "
    return "" if unicodedata.category(char) in ("Cc", "Cf", "Cs") else _PLAIN.get(char, char)


def visible(text: str) -> str:
    """Drop controls, direction overrides and lone surrogates; make spaces and quotes plain."""
    return _UNUSUAL.sub(_visible, text)


def one_line(text: str) -> str:
    """Untrusted text without controls, direction overrides or line breaks."""
    return " ".join(visible(text).split())
