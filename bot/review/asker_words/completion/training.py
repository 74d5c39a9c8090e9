"""Fits the counts and the trees that rank completions. Only this needs LightGBM."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from bot.review.asker_words.completion.asked import WORD, Asked, Place
from bot.review.asker_words.completion.features import END, START, Context, Words
from bot.review.asker_words.completion.weights import Counts, Saved, Trees
from model.arrays import Array
from model.questions.faults import BAD
from model.questions.question import Question

FOLDS = 5
DEPTH = 8
NEXT_WORD_TREES = 100
LAST_WORD_TREES = 25
SAMPLED = 3  # wrong words from each group, for each word of a title
BOOSTING = {
    "objective": "binary",
    "learning_rate": 0.2,
    "num_leaves": 64,
    "max_depth": DEPTH,
    "min_data_in_leaf": 40,
    "lambda_l2": 10,
    "max_delta_step": 3,
    "max_bin": 63,
    "use_missing": False,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


class _Example(NamedTuple):
    reference: str
    asked: Asked | None  # only for a `bad` title; the other references add to the counts alone


def _at_least(least: int, counts: Mapping[str, int]) -> dict[str, int]:
    return {key: count for key, count in counts.items() if count >= least}


def _count(examples: Sequence[_Example]) -> Counts:
    runs: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for reference, question in examples:
        written = WORD.findall(reference)
        words = [START, START, *(word.lower() for word in written), END]
        for size in (1, 2, 3):
            runs.update(" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
        for spelling in written[1:]:
            spellings[spelling.lower()][spelling] += 1
        if question:
            asked.update(question.uses.keys())
            kept.update(word for word in dict.fromkeys(words) if word in question.uses)
    shares = {
        word: {spelling: round(n / found.total(), 2) for spelling, n in found.most_common(3)}
        for word, found in spellings.items()
        if found.total() >= 2
    }
    common = _at_least(3, asked)
    return Counts(
        _at_least(2, runs), shares, common, {w: n for w, n in kept.items() if w in common}
    )


def _rows(reference: str, words: Words, chance: random.Random) -> Iterator[list[float]]:
    """For right words and wrong ones: the features, whether it is next, a weight, whether last.

    Wrong words are sampled by group, and weighted to stand for their whole group.
    """
    headline: list[str] = []
    prose: list[str] = []
    code: list[str] = []
    for spelling in words.own:
        counts = words.asked.uses[spelling.lower()].counts
        in_text = prose if any(counts[: Place.CODE]) else code
        (headline if any(counts[: Place.ASKING]) else in_text).append(spelling)
    written = WORD.findall(reference)
    for at, right in enumerate(written):
        context = Context(words, [word.lower() for word in written[:at]])
        if at == 0 and right.istitle() and right.lower() in words.own:
            right = right.lower()
        if right in words.own:
            yield [*context.row(right), True, 1, at == len(written) - 1]
        following = [spelling for word in context.follows for spelling in words.spellings(word)]
        for group in (following, headline, prose, code):
            for wrong in chance.sample(group, min(SAMPLED, len(group))):
                if wrong != right and (group is following or wrong.lower() not in context.follows):
                    yield [*context.row(wrong), False, max(1, len(group) / SAMPLED), False]


def _boosted(x: Array, y: Array, weights: Array | None, rounds: int) -> Trees:
    booster = lightgbm.train(BOOSTING, lightgbm.Dataset(x, y, weight=weights), rounds)
    trees = Trees([], DEPTH, [], [], [], [])

    def add(node: dict[str, Any]) -> int:
        n = len(trees.values)
        trees.features.append(node.get("split_feature", 0))
        trees.thresholds.append(float(f"{node.get('threshold', 0):.5g}"))
        trees.values.append(round(node.get("leaf_value", 0), 3))
        trees.children += [n, n]
        if "left_child" in node:
            trees.children[2 * n : 2 * n + 2] = add(node["left_child"]), add(node["right_child"])
        return n

    trees.roots = [add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]]
    return trees


def train(questions: Sequence[Question]) -> Saved:
    """Each question has a label and a reference."""
    examples = [
        _Example(q.references[0], Asked(q.title, q.tags, q.body) if q.label in BAD else None)
        for q in questions
    ]
    chance, tables = random.Random(0), []
    for fold in range(FOLDS):
        # The trees must learn how far to trust counts that do not include the title at hand.
        counts = _count([example for n, example in enumerate(examples) if n % FOLDS != fold])
        for reference, asked in examples[fold::FOLDS]:
            if asked and (rows := list(_rows(reference, Words(asked, counts), chance))):
                tables.append(np.array(rows, np.float32))
    table = np.concatenate(tables)
    x, (is_next, weights, is_last) = table[:, :-3], table[:, -3:].T.copy()
    right = is_next == 1
    return Saved(
        _count(examples),
        _boosted(x, is_next, weights, NEXT_WORD_TREES),
        _boosted(x[right], is_last[right], None, LAST_WORD_TREES),
    )
