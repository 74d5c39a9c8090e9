"""Chooses the three completions that are likely to save the most keys.

Sites that ban generated text must find none here. So every word is the asker's, a phrase is a run
of their words, and a linking word such as "in" is offered before its first letter is typed only
where the asker wrote it after the same word.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bot.review.asker_words.completion.asked import WORD, Asked, Line
from bot.review.asker_words.completion.features import MAX_SPOTS, OPENERS, Context, Words
from bot.review.asker_words.completion.weights import Weights, load
from model.arrays import Array
from model.drafting.rules import MAX_LENGTH
from model.text.words import FUNCTION_WORDS

OFFERED = 3
MAX_OWN = 70  # of the asker's words that are ranked in one call
EXTENDED = 4  # how many of the likeliest words may grow into phrases
MAX_PHRASE = 8  # words
GAPS = (" ", ": ", ", ")  # that a phrase may have between two words
OTHER_CASE = 0.03  # the chance that "lar" means "Laravel", or "Lis" means "list"
PUNCTUATION_KEPT = 0.4  # the chance that a title keeps the asker's punctuation between two words
NO_SPACE = 0.04  # the chance that punctuation follows a word inside a title
# What a word costs when it is not offered now: a key or two, and more for a long one.
KEYS_PER_WORD = 1.5
KEYS_PER_LETTER = 0.1

_BEGUN = re.compile(r"(?:(?<![\w)\]])[.@$#]\w*|\w+)(?:[-.'/:>+#]+\w*)*$")


@dataclass(frozen=True)
class Completion:
    label: str  # the word or phrase, from the start of the word being typed
    text: str  # the whole title once it is taken


@dataclass(frozen=True)
class _Phrase:
    text: str
    chance: float  # that the title goes on with it
    words: int = 1


class Completer:
    """For one question. It is given no draft, so it cannot leak one."""

    def __init__(
        self, title: str, tags: Sequence[str], body_html: str, weights: Weights | None = None
    ) -> None:
        self._weights = weights or load()
        self._words = Words(Asked(title, tags, body_html), self._weights.counts)

    def complete(self, typed: str) -> list[Completion]:
        """Up to three ways to go on from the end of `typed`, the most useful first."""
        if len(typed) >= MAX_LENGTH:
            return []
        begun = found[0] if (found := _BEGUN.search(typed)) else ""
        head = typed.removesuffix(begun)
        if not begun and head and head[-1] not in " \"'([`":
            return []
        context = Context(self._words, WORD.findall(head.lower()))
        phrases = [
            phrase
            for phrase in self._phrases(context, begun)
            if len(begun) < len(phrase.text) <= MAX_LENGTH - len(head)
        ]
        offers = [Completion(text.strip(), head + text) for text in _most_useful(phrases)]
        if len(offers) < OFFERED and begun.lower() in self._weights.counts.spellings:
            # A whole word has been typed, so the spare places go to what may follow it.
            following = self.complete(typed + " ")
            taken = {offer.text.strip() for offer in offers}
            offers += [
                Completion(f"{begun} {offer.label}", offer.text)
                for offer in following
                if offer.text.strip() not in taken
            ]
        return offers[:OFFERED]

    @cached_property
    def _own(self) -> list[str]:
        """The asker's words, roughly by their chance of being in the title."""
        uses, keep_rate = self._words.asked.uses, self._words.keep_rate

        def promise(spelling: str) -> float:
            title, tag, asking, prose, error, inline, code, part = uses[spelling.lower()].counts
            weight = (
                4 * (title + tag) + 2 * (asking + inline) + prose + error + (code + part > 0) / 4
            )
            return float(weight**0.5 * keep_rate(spelling.lower()))

        return sorted(self._words.own, key=promise, reverse=True)

    def _candidates(self, context: Context, begun: str) -> list[str]:
        if not begun:
            following = [word for word in self._own if word.lower() in context.follows]
            topics = [word for word in self._own if word.lower() not in FUNCTION_WORDS]
            return list(dict.fromkeys(following[:MAX_OWN] + topics[:MAX_OWN]))
        start = begun.lower()
        return [word for word in self._own if word.lower().startswith(start)][:MAX_OWN]

    def _phrases(self, context: Context, begun: str) -> list[_Phrase]:
        """Each likely word and phrase, with each way in which it could end."""
        spellings = self._candidates(context, begun)
        if not spellings:
            return []
        rows = np.array([context.row(spelling) for spelling in spellings], np.float32)
        chances: dict[str, float] = {}
        row_of: dict[str, Array] = {}
        for spelling, row, chance in zip(
            spellings, rows, self._weights.next_word.chances(rows), strict=True
        ):
            if not context.typed and spelling.islower() and spelling.replace("'", "").isalpha():
                spelling = spelling.capitalize()
            chance *= 1 if spelling.startswith(begun) else OTHER_CASE
            chances[spelling] = chances.get(spelling, 0) + chance
            row_of.setdefault(spelling, row)
        likeliest = sorted(chances, key=chances.__getitem__, reverse=True)[: 2 * OFFERED]
        phrases = [_Phrase(spelling, chances[spelling]) for spelling in likeliest]
        last_rows = [row_of[spelling] for spelling in likeliest]
        for word in phrases[:EXTENDED]:
            for phrase, row in self._extended(context, word):
                phrases.append(phrase)
                last_rows.append(row)
        ends = self._weights.last_word.chances(np.array(last_rows, np.float32))
        is_question = bool(context.typed) and context.typed[0] in OPENERS
        return [
            _Phrase(phrase.text + ending, phrase.chance * share, phrase.words)
            for phrase, end in zip(phrases, ends, strict=True)
            for ending, share in (
                (" ", (1 - end) * (1 - NO_SPACE)),
                ("?" if is_question else "", end),
                *([("", NO_SPACE * (1 - end))] if is_question else []),
            )
        ]

    def _extended(self, context: Context, first: _Phrase) -> list[tuple[_Phrase, Array]]:
        """Ever longer runs of the asker's words from this one, each with its last word's row."""
        typed = [*context.typed, first.text.lower()]
        spots = self._words.asked.spots.get(typed[-1], [])[:MAX_SPOTS]
        spots = [(line, at) for line, at in spots if line.gaps[at + 1 : at + 2]]
        if not spots:
            return []
        after = Context(self._words, typed)

        def fit(spot: tuple[Line, int]) -> tuple[bool, int, int]:
            line, at = spot
            word = line.words[at + 1]
            return line.words[at - 1] == context.last, after.follows[word], -line.place

        line, at = max(spots, key=fit)
        steps, rows = [], []
        for word, gap in list(zip(line.words, line.gaps, strict=True))[at + 1 : at + MAX_PHRASE]:
            if gap not in GAPS:
                break
            spelling = self._words.spellings(word)[0]
            steps.append(gap + spelling)
            rows.append(Context(self._words, typed).row(spelling))
            typed = [*typed, word]
        if not steps:
            return []
        table, phrase, found = np.array(rows, np.float32), first, []
        for step, row, chance in zip(
            steps, table, self._weights.next_word.chances(table), strict=True
        ):
            chance *= phrase.chance * (1 if step[0] == " " else PUNCTUATION_KEPT)
            phrase = _Phrase(phrase.text + step, chance, phrase.words + 1)
            found.append((phrase, row))
        return found


def _saving(phrase: _Phrase) -> float:
    return KEYS_PER_WORD * phrase.words + KEYS_PER_LETTER * len(phrase.text)


def _most_useful(phrases: list[_Phrase]) -> list[str]:
    """Add the phrase that saves most beside those chosen: a longer form of one saves only the
    difference, and a shorter form only helps when the longer one is wrong."""
    chosen: list[_Phrase] = []

    def gain(phrase: _Phrase) -> float:
        shorter = [o for o in chosen if o.text[-1] == " " and phrase.text.startswith(o.text)]
        longer = [o for o in chosen if phrase.text[-1] == " " and o.text.startswith(phrase.text)]
        chance = phrase.chance - max((other.chance for other in longer), default=0)
        return chance * (_saving(phrase) - max(map(_saving, shorter), default=0))

    while phrases and len(chosen) < OFFERED:
        chosen.append(max(phrases, key=gain))
        # Two offers that differ by a space alone would look the same.
        phrases = [other for other in phrases if other.text.strip() != chosen[-1].text.strip()]
    return [phrase.text for phrase in chosen]
