"""The words that could come next in a title, and the numbers by which each is ranked."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from bot.review.asker_words.completion.asked import Asked, Place, stem
from bot.review.asker_words.completion.weights import Counts
from model.text.words import FUNCTION_WORDS, shape

START = "^"  # stands for the word before a title's first
END = "$"
MIN_SPELLING_SHARE = 0.1
NEARBY = 4  # words
MAX_SPOTS = 12  # places at which one word is looked up

_LEADS = ("to", "a", "in")  # following these tells a verb from a noun and from a technology
OPENERS = "how why what is can does do which where should are when".split()


class Words:
    """What is known of each word before anything is typed."""

    def __init__(self, asked: Asked, counts: Counts) -> None:
        self.asked = asked
        self.counts = counts
        self._described: dict[str, list[float]] = {}

    def spellings(self, word: str) -> list[str]:
        """The asker's ways to case a word of theirs, and the ways that titles do."""
        usual = self.counts.spellings.get(word, {})
        common = [spelling for spelling, share in usual.items() if share >= MIN_SPELLING_SHARE]
        theirs = list(self.asked.uses[word].spellings)
        lowered = [word] if not usual and word.capitalize() in theirs else []
        return list(dict.fromkeys([*common, *theirs, *lowered]))

    @cached_property
    def own(self) -> list[str]:
        """Every spelling of the asker's words."""
        return [spelling for word in self.asked.uses for spelling in self.spellings(word)]

    def keep_rate(self, word: str) -> float:
        """How often a new title has the word when the question does."""
        return (self.counts.kept.get(word, 0) + 0.2) / (self.counts.asked.get(word, 0) + 2)

    def described(self, spelling: str) -> list[float]:
        if spelling not in self._described:
            self._described[spelling] = self._describe(spelling)
        return self._described[spelling]

    def _describe(self, spelling: str) -> list[float]:
        word, counts = spelling.lower(), self.counts
        use, in_titles = self.asked.uses[word], counts.runs.get(word, 0)
        return [
            *use.counts,
            sum(use.counts[: Place.INLINE_CODE]),
            use.position,
            use.spellings.get(spelling, 0) / sum(use.spellings.values()),
            counts.spellings[word].get(spelling, 0) if word in counts.spellings else -1,
            self.asked.stems[stem(word)],
            in_titles,
            counts.asked.get(word, 0),
            self.keep_rate(word),
            counts.runs.get(f"{word} {END}", 0) / (in_titles + 1),
            *(counts.runs.get(f"{lead} {word}", 0) / (in_titles + 2) for lead in _LEADS),
            shape(spelling),
            len(word),
            word.isalpha(),
            word.endswith("ing") + 2 * word.endswith("s") + 3 * word.endswith("ed"),
            word in FUNCTION_WORDS,
            len(self.asked.uses),
        ]


class Context:
    """The whole words typed so far, in lower case, and how the question goes on from them."""

    def __init__(self, words: Words, typed: Sequence[str]) -> None:
        self.words = words
        self.typed = typed
        self.before, self.last = [START, START, *typed][-2:]
        self.follows: Counter[str] = Counter()  # how often the asker has each word next
        self.matched: Counter[str] = Counter()  # the most typed words that lead up to it there
        self.places: dict[str, int] = {}  # the first kind of place at which it is next
        self.nearby: defaultdict[str, float] = defaultdict(float)
        self._stems = {stem(word) for word in typed}
        self._look_ahead()
        runs, spots = words.counts.runs, words.asked.spots
        unused = [word for word in words.asked.lines[0].words if word not in typed] if spots else []
        self._shared = [
            len(typed),
            OPENERS.index(typed[0]) if typed and typed[0] in OPENERS else -1,
            runs.get(self.last, 0),
            runs.get(f"{self.before} {self.last}", 0),
            self.last in FUNCTION_WORDS,
            self.last in ("a", "an", "the", "my"),
            self.last in ("in", "with", "using", "on"),
            self.last == "to",
            len(spots.get(self.last, ())),
            max(self.matched.values(), default=0),
            sum(words.keep_rate(word) for word in unused),
        ]

    def _look_ahead(self) -> None:
        asked, typed = self.words.asked, self.typed
        spots = asked.spots.get(self.last, []) if typed else [(line, -1) for line in asked.lines]
        for line, at in spots[: 3 * MAX_SPOTS]:
            if at + 1 < len(line.words):
                word, run = line.words[at + 1], 0
                while run <= min(at, len(typed) - 1) and line.words[at - run] == typed[-1 - run]:
                    run += 1
                self.follows[word] += 1
                self.matched[word] = max(self.matched[word], run)
                self.places[word] = min(self.places.get(word, line.place), line.place)
        # A title often drops or swaps the small words of the sentence that it follows.
        topics = [word for word in typed if word not in FUNCTION_WORDS]
        for age, topic in enumerate(reversed(topics[-2:])):
            for line, at in asked.spots.get(topic, [])[:MAX_SPOTS]:
                for step, word in enumerate(line.words[at + 1 : at + 1 + NEARBY], 1):
                    self.nearby[word] += 1 / (step + 3 * age)

    def row(self, spelling: str) -> list[float]:
        word, runs = spelling.lower(), self.words.counts.runs
        pairs = runs.get(f"{self.last} {word}", 0)
        triples = runs.get(f"{self.before} {self.last} {word}", 0)
        return [
            *self.words.described(spelling),
            *self._shared,
            self.follows.get(word, 0),
            self.follows.get(word, 0) / (self.follows.total() + 1),
            self.matched.get(word, 0),
            self.places.get(word, -1),
            self.nearby.get(word, 0),
            self.typed.count(word),
            stem(word) in self._stems,
            pairs / (runs.get(self.last, 0) + 1),
            pairs / (runs.get(word, 0) + 1),
            triples / (runs.get(f"{self.before} {self.last}", 0) + 1),
        ]
