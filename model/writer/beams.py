"""Beam search along one branch of a tree.

A pass of the network costs as much as a dozen more tokens in it. So while the search waits for a
pass, it *rehearses* its next steps on guesses, and adds the nodes that they would need. The real
steps use only the network's predictions, so a wrong guess costs no more than its node.
"""

from collections.abc import Container
from typing import NamedTuple

from model.writer.guesses import Guesses
from model.writer.tree import Tree

WORTH_READING = 0.5  # the least chance of a run of guesses; above 1, nothing is guessed
UNKNOWN_LOG_PROB = -0.2  # what a rehearsal expects of a step that the network has not predicted
NO_TOKEN = -1

# A total log probability, the last node, and the chance that the guesses on the way to it hold
Beam = tuple[float, int, float]


class Limits(NamedTuple):
    width: int
    steps: int
    margin: float  # a beam is dropped once its log probability is this far behind the best


class Finished(NamedTuple):
    tokens: tuple[int, ...]
    log_probs: list[float]


class BeamSearch:
    """It never calls the network, so that many searches can share each pass."""

    def __init__(
        self, tree: Tree, start: int, endings: Container[int], limits: Limits, guesses: Guesses
    ) -> None:
        self.tree, self.start, self.endings = tree, start, endings
        self.limits, self.guesses, self.steps_left = limits, guesses, limits.steps
        self.beams: list[Beam] = [(0.0, start, 1.0)] if limits.width else []
        self.ends: set[int] = set()  # the nodes at which a beam would end
        self.learned: set[int] = set()

    @property
    def finished(self) -> list[Finished]:
        """The beams that came to an end in time, likeliest first."""
        return [self._traced(node) for _, node, _ in self.beams if node in self.ends]

    def advance(self, rehearse: bool) -> None:
        """Step on until the search is over, or has added nodes that must be read first."""
        while self.steps_left and (live := self._live(self.beams)):
            if not all(map(self.tree.predictions.__contains__, live)):
                if rehearse:
                    self._rehearse()
                return
            self.beams = self._step(self.beams)
            self.steps_left -= 1
        self.steps_left = 0

    def _live(self, beams: list[Beam]) -> list[int]:
        return [node for _, node, chance in beams if chance and node not in self.ends]

    def _rehearse(self) -> None:
        beams = self.beams
        for _ in range(self.steps_left):
            beams = self._step(beams)
            if not self._live(beams):
                return

    def _step(self, beams: list[Beam]) -> list[Beam]:
        candidates = []
        for total, node, chance in beams:
            if node in self.ends:
                candidates.append((total, node, chance, NO_TOKEN))
            elif prediction := self.tree.predictions.get(node):
                if node not in self.learned:
                    self.learned.add(node)
                    self.guesses.learn(node)
                for token, log_prob in zip(prediction.tokens, prediction.log_probs, strict=True):
                    candidates.append((total + log_prob, node, chance, token))
            else:
                token, holds = self.guesses.after(node) if chance else (0, 0)
                if chance * holds < WORTH_READING:  # it waits, and keeps its place among the beams
                    token, holds = NO_TOKEN, 0.0
                candidates.append((total + UNKNOWN_LOG_PROB, node, chance * holds, token))
        candidates.sort(reverse=True)
        floor = candidates[0][0] - self.limits.margin
        return [
            (total, node if token == NO_TOKEN else self._child(node, token), chance)
            for total, node, chance, token in candidates[: self.limits.width]
            if total >= floor
        ]

    def _child(self, node: int, token: int) -> int:
        child = self.tree.child(node, token)
        if token in self.endings:
            self.ends.add(child)
        return child

    def _traced(self, node: int) -> Finished:
        tokens, log_probs = [], []
        while node != self.start:
            token, node = self.tree.tokens[node], self.tree.parents[node]
            prediction = self.tree.predictions[node]
            tokens.append(token)
            log_probs.append(prediction.log_probs[prediction.tokens.index(token)])
        return Finished(tuple(tokens[::-1]), log_probs[::-1])
