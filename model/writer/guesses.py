"""Guesses at a title's next token. Titles copy from the question, and beams from each other."""

import math
from collections.abc import Sequence

from model.writer.tokens import Layout
from model.writer.tree import Tree

OPENING = " How to"  # of most titles
# How often a guess holds, by how many of the tokens before it match
IN_A_WORD = {3: 0.95, 2: 0.9, 1: 0.75}  # the question, where the guess goes on with a word
COPIED = {3: 0.7, 2: 0.5, 1: 0.3}  # the question, elsewhere
REPEATED = {2: 0.85, 1: 0.6}  # another beam, if the network was sure there

Guess = tuple[int, float]  # a token, and the chance that the network will rank it first


class Guesses:
    def __init__(self, tree: Tree, layout: Layout, source: Sequence[int]) -> None:
        self.tree, self.layout = tree, layout
        self.source = "".join(map(chr, source))  # a character a token, which is quick to search
        self.written: dict[str, Guess] = {}

    def learn(self, node: int) -> None:
        """Remember what the network expects after this node."""
        context, prediction = self._context(node), self.tree.predictions[node]
        sureness = math.exp(prediction.log_probs[0] / 2)
        for length, chance in REPEATED.items():
            self.written[context[-length:]] = prediction.tokens[0], chance * sureness

    def after(self, node: int) -> Guess:
        context = self._context(node)
        copied = self._copied(context)
        repeated = self.written.get(context[-2:]) or self.written.get(context[-1:], copied)
        return repeated if repeated[1] > copied[1] else copied

    def _context(self, node: int) -> str:
        tokens, parents = self.tree.tokens, self.tree.parents
        parent = parents[node]
        return chr(tokens[parents[parent]]) + chr(tokens[parent]) + chr(tokens[node])

    def _copied(self, context: str) -> Guess:
        """The last of the longest matches, so that the asker's title comes before the body."""
        for length in COPIED:
            if (start := self.source.rfind(context[-length:], 0, -1)) >= 0:
                token = ord(self.source[start + length])
                in_a_word = self.layout.tokenizer.decode([token])[:1].isalnum()
                return token, (IN_A_WORD if in_a_word else COPIED)[length]
        return 0, 0.0
