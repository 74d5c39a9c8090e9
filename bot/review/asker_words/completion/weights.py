"""What was learned from other titles: counts of their words, and trees that rank the words."""

import gzip
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from model.arrays import Array

SHIPPED = Path(__file__).with_name("weights.json.gz")


class Counts(msgspec.Struct):
    """Words are in lower case, except where they are called spellings."""

    runs: dict[str, int]  # how often titles have each run of one to three words
    spellings: dict[str, dict[str, float]]  # each spelling's share, after a title's first word
    asked: dict[str, int]  # how many questions have the word
    kept: dict[str, int]  # how many of those have it in their new title


class Trees(msgspec.Struct):
    """The nodes of boosted trees. A leaf is its own child, and its value is in log-odds."""

    roots: list[int]
    depth: int
    features: list[int]
    thresholds: list[float]
    children: list[int]  # two for each node: at most the threshold, and above it
    values: list[float]


class Saved(msgspec.Struct):
    counts: Counts
    next_word: Trees  # the chance that a word comes next
    last_word: Trees  # the chance that it ends the title, if it does come


class Forest:
    """Walks every tree for every row at once."""

    def __init__(self, trees: Trees) -> None:
        self._depth = trees.depth
        self._roots = np.array(trees.roots)
        self._features = np.array(trees.features)
        self._thresholds = np.array(trees.thresholds, np.float32)
        self._children = np.array(trees.children)
        self._values = np.array(trees.values)

    def chances(self, rows: Array) -> list[float]:
        starts = np.arange(len(rows))[:, None] * rows.shape[1]
        nodes = np.tile(self._roots, (len(rows), 1))
        for _ in range(self._depth):
            above = rows.take(starts + self._features.take(nodes)) > self._thresholds.take(nodes)
            nodes = self._children.take(2 * nodes + above)
        return list((1 / (1 + np.exp(-self._values.take(nodes).sum(axis=1)))).tolist())


class Weights:
    def __init__(self, saved: Saved) -> None:
        self.counts = saved.counts
        self.next_word = Forest(saved.next_word)
        self.last_word = Forest(saved.last_word)


@cache
def load(path: Path = SHIPPED) -> Weights:
    return Weights(msgspec.json.decode(gzip.decompress(path.read_bytes()), type=Saved))


def save(saved: Saved, path: Path = SHIPPED) -> None:
    path.write_bytes(gzip.compress(msgspec.json.encode(saved), mtime=0))
