"""Tell whether backticks would go round only a piece of an expression, a command or a message."""

import re

from model.editing import lexicon
from model.editing.layout import Paragraph
from model.editing.markup import HIDDEN, MARKUP, is_dump
from model.editing.names import COMMANDS, is_name
from model.text.words import FUNCTION_WORDS

NEARBY = 80  # characters that are read on each side
# Words that say what sort of thing a name is
SORTS = (
    r"(?i:(?:function|method|class|file|folder|director|variable|column|field|table|propert|tag"
    r"|attribute|element|object|component|event|loop|statement|clause|keyword|command|param|type"
    r"|array|key|model|controller|module|script|code|page|form|value|block|operator|row|id)[a-z]*)"
)

_PROGRAMS = [name for name in COMMANDS if not is_name(name)]
_PROGRAMS += "cat grep rm cp mv mkdir ssh wget echo sed awk tar".split()
_ARGUMENT = rf"(?!(?:{'|'.join(FUNCTION_WORDS)}|but|command|{SORTS})\b)[^\s,\x00\x1f]+(?<![.:?])"
_CODE_BEFORE = re.compile(
    rf"(?<![\w-])(?:{'|'.join(map(re.escape, _PROGRAMS))})(?: {_ARGUMENT}){{0,6}} \Z"
    # These two are products as well, so it takes a subcommand to make a command of them.
    rf"|\b(?:git|docker) (?!image|container|repo|branch)(?:{_ARGUMENT} ){{1,6}}\Z"
    r"|\b(?:def|var|val|const|void|typeof|SELECT|FROM|WHERE|SET|JOIN|INTO) \Z"
    r"|\s--?[A-Za-z][\w-]* \Z|\s:\Z|[\w\x00]:\Z(?<![a-z]{3}:)"
    r"|[^-=\s] ?(?:[=+*|]|&&) ?\Z|[\w>][/\\]\Z"
)
_CODE_AFTER = re.compile(
    r"[/\\]?\w| ?(?:[=!+<>]?=(?![=>])|\|)|\s+\.[a-z]\w+\(| --?[a-z]+\b| (?:IS|LIKE|AS) | \(\)"
)
_DECLARES = ("def", "var", "val", "const", "let", "new")
_NAME_AFTER = re.compile(f" {_ARGUMENT}")
_OPEN_CALL = re.compile(r"(?:[a-z][A-Z][a-z]*|[._]\w+)\([^()]*\Z")
_MESSAGE_BEFORE = re.compile(r"(?i)\b(?:cause|reason|result|failed) ?: ?(?:[^\s.]+ ){2}[^.\n]*\Z")
_PROSE_BESIDE = re.compile(rf"\b(?:{SORTS}|and|or|in|of|the|my|is|to|for|with|from|this)\b", re.I)


def _shares_emphasis(left: str, right: str) -> bool:
    """Whether the asker marked it together with a word or two, as in "*cat notes.txt*"."""
    if left.count(MARKUP) == 0 or MARKUP not in right:
        return False
    head, tail = left.rpartition(MARKUP)[2], right.partition(MARKUP)[0]
    is_inside = not head[:1].isspace() and not tail[-1:].isspace() and head[:1] not in (",", ".")
    others = re.findall(r"[A-Za-z]\w*", f"{head} {tail}")
    return is_inside and 0 < len(others) <= 2 and not _PROSE_BESIDE.search(" ".join(others))


def _is_in_quoted_text(paragraph: Paragraph, start: int, end: int) -> bool:
    """Whether a quotation or a message holds more than this."""
    unquoted = paragraph.unquoted
    if unquoted[start] != HIDDEN:
        return False
    beside = (n for n in (start - 4, start - 3, end + 2, end + 3) if 0 <= n < len(unquoted))
    return any(
        paragraph.text[n].isalnum() and not unquoted[min(n, start) : max(n + 1, end)].strip(HIDDEN)
        for n in beside
    )


def is_piece(paragraph: Paragraph, start: int, end: int) -> bool:
    left, right = paragraph.text[max(0, start - NEARBY) : start], paragraph.text[end : end + NEARBY]
    is_cut_path = "\\" in paragraph.text[start:end] and re.match(r" (?:[A-Z][a-z]|\w+\\)", right)
    return bool(
        is_cut_path
        or _CODE_BEFORE.search(left.removesuffix('"'))
        or _CODE_AFTER.match(right)
        or (paragraph.text[start:end] in _DECLARES and _NAME_AFTER.match(right))
        or _OPEN_CALL.search(left)
        or _MESSAGE_BEFORE.search(left)
        or _shares_emphasis(left, right)
        or _is_in_quoted_text(paragraph, start, end)
        or ("<" in left + right and is_dump(paragraph.text[max(0, start - 600) : end + 600]))
    )


def follows_code(paragraph: Paragraph, start: int) -> bool:
    """Whether a tag here would be a placeholder in a call or a command."""
    left = paragraph.text[max(0, start - NEARBY) : start]
    if re.search(r"\w\(\Z", left):
        return True
    word = re.search(r"(?<!\S)([a-z][\w.-]*\w) \Z", left)
    return bool(word and not lexicon.is_word(word[1]) and lexicon.count(word[1]) < 6)
