"""One question's tokens as a tree, so that every title shares one reading of the question.

Nodes are numbered in the order they are added, which is also their place in the cache. A node
attends to its ancestors alone, so nothing in the cache is ever moved or copied.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from model.arrays import Array

ROOT = -1  # the parent of the first token


class Prediction(NamedTuple):
    """What the network expects after a node."""

    tokens: list[int]  # the likeliest, best first
    log_probs: list[float]
    of_classes: Array  # log probabilities of the labels' tokens, then of the grades'


class Tree:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.positions: list[int] = []
        self.cached = 0  # nodes that the network has read
        self.halfway: list[Array] = []  # the states of the next ones, after its early half
        self.wanted: set[int] = set()  # nodes whose predictions are needed
        self.predictions: dict[int, Prediction] = {}
        self._children: dict[tuple[int, int], int] = {}
        self._paths: list[int] = []  # for each node, a bit set of itself and its ancestors

    @property
    def unread(self) -> int:
        return len(self.tokens) - self.cached

    @property
    def skimmed(self) -> int:
        return self.cached + len(self.halfway)

    def take(self, count: int) -> list[Array]:
        """The states of so many skimmed nodes, which then count as read."""
        taken, self.halfway = self.halfway[:count], self.halfway[count:]
        self.cached += count
        return taken

    def extend(self, node: int, tokens: Iterable[int]) -> int:
        """Follow the tokens down from a node, adding those that are new. Ask for a prediction
        at the last one, and return it."""
        for token in tokens:
            if (node, token) not in self._children:
                self._add(node, token)
            node = self._children[node, token]
        if node < self.cached and node not in self.predictions:  # read, but with no prediction
            node = self._add(self.parents[node], self.tokens[node])
        self.wanted.add(node)
        return node

    def _add(self, parent: int, token: int) -> int:
        node = self._children[parent, token] = len(self.tokens)
        self.tokens.append(token)
        self.parents.append(parent)
        self.positions.append(0 if parent == ROOT else self.positions[parent] + 1)
        self._paths.append(1 << node | (0 if parent == ROOT else self._paths[parent]))
        return node

    def visible(self, start: int, end: int) -> Array:
        """[end - start, end]: whether each of these nodes attends to each earlier one."""
        size = -(-end // 8)
        packed = b"".join(path.to_bytes(size, "little") for path in self._paths[start:end])
        rows = np.frombuffer(packed, np.uint8).reshape(end - start, size)
        return np.unpackbits(rows, axis=1, count=end, bitorder="little").view(bool)
