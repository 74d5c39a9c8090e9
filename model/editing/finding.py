"""Find a post's fixes."""

import re
from collections.abc import Iterator, Sequence

from model.editing.fix import Change, Fix, Kind, Tidied, apply_fixes

_WORDS = {
    "dont": ("don't", Kind.APOSTROPHE),
    "doesnt": ("doesn't", Kind.APOSTROPHE),
    "cant": ("can't", Kind.APOSTROPHE),
    "recieve": ("receive", Kind.SPELLING),
    "seperate": ("separate", Kind.SPELLING),
    "teh": ("the", Kind.SPELLING),
    "python": ("Python", Kind.CAPITALS),
    "javascript": ("JavaScript", Kind.CAPITALS),
}
_TOKEN = re.compile(
    r"(?s:```.*?(?:```|\Z))|^(?: {4}|\t).*|`[^`]*`"
    r"|(?P<noise>\s*Thanks(?: in advance)?[.!]*\s*\Z)"
    r"|(?<!\S)(?:(?P<call>\w+\(\))|(?P<pronoun>i(?= am | have | want ))|(?P<word>[a-z]+))"
    r"(?=[.,?]?(?!\S))",
    re.MULTILINE,
)


def _changes(markdown: str) -> Iterator[Change]:
    for found in _TOKEN.finditer(markdown):
        if found["noise"] and found.start():
            yield Change(*found.span(), "", Kind.NOISE)
        elif found["call"]:
            yield Change(*found.span(), f"`{found['call']}`", Kind.INLINE)
        elif found["pronoun"]:
            yield Change(*found.span(), "I", Kind.CAPITALS)
        elif found["word"] in _WORDS:
            yield Change(*found.span(), *_WORDS[found["word"]])


def find_fixes(markdown: str, title: str = "", tags: Sequence[str] = ()) -> Tidied:
    """The fixes for a post's Markdown, whose lines end in LF."""
    fixes = [
        Fix(n, kind, start, end, markdown[start:end], new, on)
        for n, (start, end, new, kind, on) in enumerate(_changes(markdown), 1)
    ]
    return Tidied(fixes, [])


def mend_title(title: str, tags: Sequence[str] = (), markdown: str = "") -> str:
    """A title, or one sentence, with its sure fixes. It is never reworded."""
    return apply_fixes(title, (f for f in find_fixes(title).fixes if f.kind is not Kind.INLINE))
