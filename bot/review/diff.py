"""The words that leave a title, and those that join it."""

from difflib import SequenceMatcher
from typing import NamedTuple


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
