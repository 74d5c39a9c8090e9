"""The words that leave a title or a body, and those that join it."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from enum import Enum
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from model.text.visible import visible
from storage.verdicts import ListedFix

LONGEST_SHOWN = 60  # characters of a fix's text
_PIECE = re.compile(r"\w+(?:'\w+)?|[ \t]+|.", re.DOTALL)


class Mark(Enum):
    """How a part of a diff is told apart in plain text."""

    KEPT = ("", "")
    REMOVED = ("[-", "-]")
    ADDED = ("{+", "+}")

    def around(self, text: str) -> str:
        return text.join(self.value)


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


class Difference(NamedTuple):
    """`new` takes the place of `text[start:end]`."""

    start: int
    end: int
    new: str

    @property
    def growth(self) -> int:
        return len(self.new) - (self.end - self.start)


def _without_last_space(old: str, change: Difference) -> Difference:
    start, end, new = change
    both_have_one = old.endswith(" ", start, end) and new.endswith(" ")
    return Difference(start, end - 1, new[:-1]) if both_have_one else change


def differences(old: str, new: str) -> list[Difference]:
    """By whole words, in reading order. Two that only a space would part are one."""
    was, now = _PIECE.findall(old), _PIECE.findall(new)
    found: list[Difference] = []
    end = 0
    for step in Levenshtein.opcodes(was, now):
        start, end = end, end + sum(map(len, was[step.src_start : step.src_end]))
        if step.tag != "equal":
            text = "".join(now[step.dest_start : step.dest_end])
            if found and (gap := old[found[-1].end : start]) in ("", " "):
                last = found.pop()
                start, text = last.start, last.new + gap + text
            found.append(Difference(start, end, text))
    return [_without_last_space(old, change) for change in found]


def with_differences(old: str, changes: Iterable[Difference]) -> str:
    """None of the changes may overlap."""
    parts, done = [], 0
    for start, end, new in sorted(changes):
        parts += [old[done:start], new]
        done = end
    return "".join(parts) + old[done:]


def _brief(text: str) -> str:
    line = re.sub(r"\s+", " ", visible(text))
    return line if len(line) <= LONGEST_SHOWN else f"{line[: LONGEST_SHOWN - 1]}…"


def fix_diff(fix: ListedFix) -> list[tuple[Mark, str]]:
    """A fix between the words around it, on one line. Text that is only put in code shows once."""
    is_fenced = fix.kind in ("block", "inline")
    marks = (Mark.KEPT, Mark.REMOVED, Mark.ADDED, Mark.KEPT)
    texts = (fix.before, "" if is_fenced else fix.old, fix.new, fix.after)
    return [(mark, _brief(text)) for mark, text in zip(marks, texts, strict=True) if text]
