"""The words of one question: how each is spelled, where it stands, and what follows it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import islice

from bot.review.asker_words.asking import ASKING, error_line
from model.text.extract import extract
from model.text.privacy import scrub
from model.text.visible import one_line

MAX_HTML = 30_000  # characters that are read, which is the longest body that the sites take
MAX_LINE = 400  # characters
MAX_PROSE_WORDS = 600
MAX_CODE_LINES = 120
MAX_CODE_NAMES = 200
MAX_WORD = 60  # characters

WORD = re.compile(r"(?:(?<![\w)\]])[.@$#])?\w+(?:(?:[-.'/]|::|->)\w+)*(?:\+\+|#|\(\))?")
_PART = re.compile(r"\w+(?:\+\+|#)?")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|e|s|ion|ions|ly)$")


class Place(IntEnum):
    TITLE = 0
    TAG = 1
    ASKING = 2  # a sentence that asks, or states a goal
    PROSE = 3
    ERROR = 4
    INLINE_CODE = 5
    CODE = 6
    PART = 7  # inside a longer name, as `groupby` is in `df.groupby`


@dataclass
class Use:
    """How the question uses a word, in whatever case."""

    position: int  # how many different words come before it
    counts: list[int] = field(default_factory=lambda: [0] * len(Place))
    spellings: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Line:
    """A title, tag, sentence or error line."""

    place: Place
    words: list[str]  # in lower case
    gaps: list[str]  # what stands before each word


def stem(word: str) -> str:
    """Enough to tell that "passing" is a form of the asker's "pass"."""
    return _ENDING.sub("", word)[:7]


class Asked:
    """Private details are left out, so that no key press puts one in a title."""

    def __init__(self, title: str, tags: Sequence[str], body_html: str) -> None:
        self.uses: dict[str, Use] = {}
        self.lines: list[Line] = []
        self.spots: defaultdict[str, list[tuple[Line, int]]] = defaultdict(list)
        content = extract(body_html[:MAX_HTML])
        self._read(Place.TITLE, title)
        for tag in tags:
            self._read(Place.TAG, tag.replace("-", " "))
            if "-" in tag:
                self._count(Place.PART, one_line(tag))
        for error in dict.fromkeys([error_line(content), *content.errors[:2]]):
            self._read(Place.ERROR, error)
        words = 0
        for sentence in content.sentences:
            if words < MAX_PROSE_WORDS:
                words += self._read(
                    Place.ASKING if ASKING.search(sentence[:MAX_LINE]) else Place.PROSE, sentence
                )
        for name, count in islice(_code_names(content.code), MAX_CODE_NAMES):
            self._count(Place.CODE, name, count)
        self.stems: Counter[str] = Counter()
        for word, use in self.uses.items():
            self.stems[stem(word)] += sum(use.counts[: Place.CODE]) + 4 * use.counts[Place.TITLE]

    def _read(self, place: Place, text: str) -> int:
        text = scrub(one_line(text[: 4 * MAX_LINE]))[:MAX_LINE]
        line, end, in_code = Line(place, [], []), 0, False
        for found in WORD.finditer(text):
            gap, end = text[end : found.start()], found.end()
            in_code ^= gap.count("`") % 2 == 1
            if len(found[0]) > MAX_WORD or end == MAX_LINE:
                break
            self._count(place, found[0])
            if in_code:
                self._count(Place.INLINE_CODE, found[0])
            self.spots[found[0].lower()].append((line, len(line.words)))
            line.words.append(found[0].lower())
            line.gaps.append(gap.replace("`", ""))
        if line.words:
            self.lines.append(line)
        return len(line.words)

    def _count(self, place: Place, spelling: str, count: int = 1) -> None:
        if (word := spelling.lower()) not in self.uses:
            self.uses[word] = Use(len(self.uses))
        use = self.uses[word]
        use.counts[place] += count
        use.spellings[spelling] = use.spellings.get(spelling, 0) + count
        if place is not Place.PART and not spelling.isalnum() and "'" not in spelling:
            for part in _PART.findall(spelling):
                if part != spelling and len(part) > 2:
                    self._count(Place.PART, part, count)


def _code_names(blocks: Sequence[str]) -> Iterator[tuple[str, int]]:
    lines = (line for block in blocks for line in block.split("\n")[: MAX_CODE_LINES // 2])
    code = scrub("\n".join(line.strip() for line in islice(lines, MAX_CODE_LINES))[:6_000])
    names = Counter(WORD.findall(code))
    return ((name, count) for name, count in names.items() if 2 < len(name) <= MAX_WORD)
