"""A row as one sequence of tokens, in the tree that `model.writer.tokens` draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from model.writer.prompt import body_text
from model.writer.tokens import BLIND_STYLES, GRADES, Layout
from model.writer.training.rows import Row
from model.writer.tree import ROOT, Tree

# How much each of these counts in the loss, where a token of a better title counts 1.
TAG_WEIGHT, DIAGNOSIS_WEIGHT, GRADE_WEIGHT = 0.25, 3.0, 2.0


@dataclass
class Example:
    """The search's own tree, so tuning and serving agree on positions and on who sees what."""

    tree: Tree = field(default_factory=Tree)
    # After node `nodes[i]`, the token `targets[i]` should come, and counts `weights[i]`.
    nodes: list[int] = field(default_factory=list)
    targets: list[int] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    # Titles, as ranges of those lists. The first of each pair should be the likelier.
    preferences: list[tuple[range, range]] = field(default_factory=list)
    kind = ""  # all examples can share a batch

    @property
    def size(self) -> int:
        return len(self.tree.tokens)

    def expect(self, node: int, token: int, weight: float) -> None:
        self.nodes.append(node)
        self.targets.append(token)
        self.weights.append(weight)

    def write(self, node: int, tokens: Sequence[int], weight: float) -> int:
        """Add tokens that the network should write after a node. Returns the last one's node."""
        for token in tokens:
            self.expect(node, token, weight)
            node = self.tree.extend(node, [token])
        return node


def make_example(layout: Layout, row: Row) -> Example:
    question, example = row.question, Example()
    body_end = example.tree.extend(ROOT, layout.body(body_text(question.body, row.code_only)))
    tag_weight = TAG_WEIGHT if row.has_all_tags else 0.0
    tags_end = title_end = example.write(body_end, layout.tags(question.tags), tag_weight)
    if question.title:
        title_end = example.tree.extend(tags_end, layout.title(question.title))
        if question.label:
            example.expect(title_end, layout.labels[question.label], DIAGNOSIS_WEIGHT)
    graded = []
    for branch in row.branches:
        start = tags_end if branch.style in BLIND_STYLES else title_end
        cue_end = example.tree.extend(start, layout.cues[branch.style])
        first = len(example.nodes)
        end = example.write(cue_end, layout.line(branch.title), branch.weight)
        if branch.grade:
            graded.append((GRADES.index(branch.grade), range(first, len(example.nodes))))
            example.expect(end, layout.grades[branch.grade], GRADE_WEIGHT)
    if row.ranked:
        example.preferences = [(a, b) for high, a in graded for low, b in graded if high > low]
    return example
