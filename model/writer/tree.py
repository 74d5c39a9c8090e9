"""One question's tokens as a tree, so that every title shares one reading of the question.

Nodes are numbered in the order they are added, which is also their place in the cache. A node
attends to its ancestors alone, so nothing in the cache is ever moved or copied.
"""

from collections.abc import Sequence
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
        """Count so many nodes as read. Returns their states, if they were skimmed."""
        taken, self.halfway = self.halfway[:count], self.halfway[count:]
        self.cached += count
        return taken

    def extend(self, node: int, tokens: Sequence[int]) -> int:
        """Follow the tokens down from a node, adding those that are new. Ask for a prediction
        at the last one, and return it."""
        for i, token in enumerate(tokens[:-1]):
            if (node, token) not in self._children:
                node = self._add_chain(node, tokens[i:-1])
                break
            node = self._children[node, token]
        return self.child(node, tokens[-1]) if tokens else node

    def child(self, parent: int, token: int) -> int:
        """`extend` by one token."""
        node = self._children.get((parent, token))
        if node is None or (node < self.cached and node not in self.predictions):
            node = self._children[parent, token] = len(self.tokens)
            self.tokens.append(token)
            self.parents.append(parent)
            self.positions.append(0 if parent == ROOT else self.positions[parent] + 1)
            self._paths.append(1 << node | (0 if parent == ROOT else self._paths[parent]))
        self.wanted.add(node)
        return node

    def _add_chain(self, parent: int, tokens: Sequence[int]) -> int:
        nodes = range(len(self.tokens), len(self.tokens) + len(tokens))
        parents = [parent, *nodes[:-1]]
        depth, path = (
            (0, 0) if parent == ROOT else (self.positions[parent] + 1, self._paths[parent])
        )
        self._children.update(zip(zip(parents, tokens, strict=True), nodes, strict=True))
        self.tokens += tokens
        self.parents += parents
        self.positions += range(depth, depth + len(tokens))
        self._paths += [path := path | 1 << node for node in nodes]
        return nodes[-1]

    def visible(self, start: int, end: int) -> Array:
        """[end - start, end]: whether each of these nodes attends to each earlier one."""
        size = -(-end // 8)
        packed = b"".join(path.to_bytes(size, "little") for path in self._paths[start:end])
        rows = np.frombuffer(packed, np.uint8).reshape(end - start, size)
        return np.unpackbits(rows, axis=1, count=end, bitorder="little").view(bool)


# Stands in for a question that has no part in a pass, whose cached nodes would take time and room.
# Attention refuses a tree with no nodes at all.
IDLE = Tree()
IDLE.child(ROOT, 0)
IDLE.take(1)
