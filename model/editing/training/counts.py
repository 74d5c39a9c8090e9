"""Count words, runs of words and code in questions, for `lexicon`."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from model.editing import lexicon
from model.editing.lexicon import AS_WRITTEN, EDGE, IN_BLOCK, IN_SPAN, TOKEN, token_of
from model.editing.names import ALSO_WORDS
from model.editing.table import packed
from model.text.extract import Content

DICTIONARIES = ("american-english-large", "british-english-large")
LEAST = {1: 2, 2: 2, 3: 8}  # times that a run of so many tokens must be seen to be kept
LEAST_AS_A_CORRECTION = 3
RARE = 30
LEAST_AS_JARGON = 60  # a word that the dictionary lacks

_SPAN = re.compile(r"`([^`]*)`")


class Counts:
    def __init__(self) -> None:
        self.runs: Counter[str] = Counter()
        self.others: Counter[str] = Counter()

    def add(self, content: Content) -> None:
        names = set(re.findall(r"[A-Za-z_]\w{0,40}", " ".join(content.code)))
        self.others.update(IN_BLOCK + name for name in names)
        for paragraph in content.prose:
            self.others.update(IN_SPAN + span for span in _SPAN.findall(paragraph))
            self._add_prose(_SPAN.sub("\x00", paragraph))

    def _add_prose(self, text: str) -> None:
        found = list(TOKEN.finditer(text))
        tokens = [EDGE, *map(token_of, found), EDGE]
        for size in LEAST:
            self.runs.update(map(" ".join, zip(*(tokens[n:] for n in range(size)), strict=False)))
        for before, word, after in zip(tokens, found, tokens[2:], strict=False):
            if before == EDGE:
                continue
            self.others[AS_WRITTEN + word[0]] += 1
            if word[0].istitle() and word[0].lower() in ALSO_WORDS:
                self.others.update(
                    [f"{AS_WRITTEN}{before} {word[0]}", f"{AS_WRITTEN}{word[0]} {after}"]
                )


def _known_slips() -> Iterator[tuple[str, str]]:
    listed = (files("codespell_lib") / "data" / "dictionary.txt").read_text("utf-8")
    for line in listed.lower().splitlines():
        wrong, _, rights = line.partition("->")
        yield from ((wrong, right.strip()) for right in rights.split(",") if right.strip())


def write_title_counts(titles: Iterable[str], out: Path) -> None:
    words = (token_of(found) for title in titles for found in TOKEN.finditer(title))
    values = {word: math.log1p(n) for word, n in Counter(words).items()}
    (out / "titles.bin").write_bytes(packed(values))


def write_counts(contents: Iterable[Content], dictionaries: Path, out: Path) -> None:
    counts = Counts()
    for content in contents:
        counts.add(content)
    runs = counts.runs
    times = {run: n for run, n in runs.items() if n >= LEAST[run.count(" ") + 1]}
    times |= {key: n for key, n in counts.others.items() if n >= 4}
    # A pair that was seen twice says little unless one of its words is rare.
    times = {k: n for k, n in times.items() if n > 2 or min(runs[w] for w in k.split(" ")) < RARE}
    values = {key: math.log1p(n) for key, n in times.items()}

    entries = {w for name in DICTIONARIES for w in (dictionaries / name).read_text("utf-8").split()}
    entries = {word for word in entries if not word.endswith("'s")} | {"it's", "let's", "that's"}
    values |= {lexicon.IN_DICTIONARY + word.lower(): 1 for word in entries}
    values |= {lexicon.IN_DICTIONARY + word: 2 for word in entries if word.islower()}

    slips, listed = list(_known_slips()), {word.lower() for word in entries}
    misspelled = {wrong for wrong, _ in slips}
    words = [
        word
        for word, n in runs.most_common()
        if n >= LEAST_AS_A_CORRECTION
        and re.fullmatch(r"[a-z]+(?:'t)?", word)
        and (word in listed or (n >= LEAST_AS_JARGON and word not in misspelled))
    ]
    values |= {
        f"{lexicon.KNOWN_SLIP}{wrong} {right}": 1 for wrong, right in slips if runs[right] >= 10
    }
    edits = Counter(edit for slip in slips for edit in lexicon.edits(*slip))
    edits += Counter(f"*{edit[1:]}" for edit in edits.elements() if edit[0] != "*")
    values |= {lexicon.EDIT + edit: math.log1p(n) for edit, n in edits.items() if n >= 2}
    (out / "words.txt").write_text("\n".join(words) + "\n", "utf-8")
    (out / "counts.bin").write_bytes(packed(values))
