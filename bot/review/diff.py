"""The words that leave a title or a body, and those that join it."""

from difflib import SequenceMatcher
from enum import Enum
from typing import NamedTuple

from bot.review.editing import Fix
from model.text.visible import visible


class Mark(Enum):
    """How a part of a diff is told apart in plain text."""

    KEPT = "{}"
    REMOVED = "[-{}-]"
    ADDED = "{{+{}+}}"

    def around(self, text: str) -> str:
        return self.value.format(text)


class Run(NamedTuple):
    """Words side by side."""

    text: str
    changed: bool


def word_diff(old: str, new: str) -> tuple[list[Run], list[Run]]:
    """Both titles in runs. A change of case counts, unless it comes of a word starting a title."""
    was, now = old.split(), new.split()
    starts = {word: word.lower() for word in was[:1] + now[:1] if word.istitle()}
    old_keys, new_keys = ([starts.get(w, w).strip("?.,:") for w in words] for words in (was, now))
    before, after = [], []
    for kind, a, b, c, d in SequenceMatcher(None, old_keys, new_keys, autojunk=False).get_opcodes():
        if a < b:
            before.append(Run(" ".join(was[a:b]), kind != "equal"))
        if c < d:
            after.append(Run(" ".join(now[c:d]), kind != "equal"))
    return before, after


def fix_diff(fix: Fix) -> list[tuple[Mark, str]]:
    """A fix between the words around it, on one line."""
    marks = (Mark.KEPT, Mark.REMOVED, Mark.ADDED, Mark.KEPT)
    parts = zip(marks, (fix.before, fix.old, fix.new, fix.after), strict=True)
    return [(mark, visible(text).replace("\n", " ")) for mark, text in parts if text]
