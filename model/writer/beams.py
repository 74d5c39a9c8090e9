"""Beam search along one branch of a tree."""

from collections.abc import Container
from typing import NamedTuple

from model.writer.tree import Tree


class Beam(NamedTuple):
    node: int  # of the last token, or of the one before it once the beam has ended
    tokens: tuple[int, ...] = ()
    log_probs: tuple[float, ...] = ()
    total: float = 0.0
    ended: bool = False


class BeamSearch:
    """It never calls the network, so that many searches can share each pass."""

    def __init__(
        self, tree: Tree, start: int, width: int, endings: Container[int], max_steps: int
    ) -> None:
        self.tree, self.width, self.endings, self.steps_left = tree, width, endings, max_steps
        self.beams = [Beam(start)]

    @property
    def ended(self) -> list[Beam]:
        """The beams that came to an end in time, likeliest first."""
        return [beam for beam in self.beams if beam.ended]

    def advance(self) -> None:
        """Step on until the search is over, or has added nodes that must be read first."""
        while self.steps_left and len(self.ended) < len(self.beams):
            if not all(beam.node in self.tree.predictions for beam in self.beams):
                return
            self._step()

    def _step(self) -> None:
        candidates = self.ended
        for beam in self.beams:
            if not beam.ended:
                prediction = self.tree.predictions[beam.node]
                for token, log_prob in zip(prediction.tokens, prediction.log_probs, strict=True):
                    tokens, log_probs = (*beam.tokens, token), (*beam.log_probs, log_prob)
                    total, ended = beam.total + log_prob, token in self.endings
                    candidates.append(Beam(beam.node, tokens, log_probs, total, ended))
        candidates.sort(key=lambda beam: -beam.total)
        self.steps_left -= 1
        self.beams = [
            beam
            if beam.ended
            else beam._replace(node=self.tree.extend(beam.node, beam.tokens[-1:]))
            for beam in candidates[: self.width]
        ]
