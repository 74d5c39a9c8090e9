"""One pass over each question gives its diagnosis, its drafts, their grades and its main tag."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from model.arrays import Array
from model.questions.faults import LABELS
from model.writer.beams import BeamSearch
from model.writer.network import Network
from model.writer.outputs import RawDraft, RawOutput
from model.writer.tokens import BLIND_STYLES, Layout
from model.writer.tree import ROOT, Tree

BEAMS = 4
MAX_STEPS, MAX_TAG_STEPS = 40, 6
ALTERNATIVES = ("short", "light")  # one greedy draft of each, beside the default style's beams
# Of the raw chance that the title is good.
DOUBTED = 0.5  # below this, alternatives are worth their time
CLEARLY_GOOD = 0.8  # above this, no draft would be reported
LIKELY_TAG = math.log(0.5)  # a main tag is spelled out if its first token is this likely
# The most nodes that a search adds, besides the cues: a draft may be read again for its grade.
ROOM = 2 * BEAMS * MAX_STEPS + BEAMS * MAX_TAG_STEPS


@dataclass(frozen=True)
class Prompt:
    body: list[int]
    tags: list[int]
    title: list[int]  # empty if the asker gave none
    style: str
    alternatives: bool
    tag_names: list[str]
    beams: int = BEAMS

    def __len__(self) -> int:
        return len(self.body) + len(self.tags) + len(self.title)


def _softmax(logits: Array) -> list[float]:
    chances = np.exp(logits - logits.max())
    return [float(chance) for chance in chances / chances.sum()]


class QuestionSearch:
    """One question's searches. The network reads the tree's new nodes between the calls."""

    def __init__(self, prompt: Prompt, layout: Layout) -> None:
        self.prompt, self.layout, self.tree = prompt, layout, Tree()
        self.body_end = self.tree.extend(ROOT, prompt.body)
        self.tags_end = self.tree.extend(self.body_end, prompt.tags)
        self.title_end = self.tree.extend(self.tags_end, prompt.title)
        self.labels: list[float] = []
        self.searches = {prompt.style: self._search(prompt.style, prompt.beams)}
        self.tag_search: BeamSearch | None = None
        self.graded: dict[tuple[int, ...], int] = {}  # a draft's tokens -> the node of its grade

    def _search(self, style: str, width: int) -> BeamSearch:
        fork = self.tags_end if style in BLIND_STYLES else self.title_end
        start = self.tree.extend(fork, self.layout.cues[style])
        return BeamSearch(self.tree, start, width, {self.layout.newline}, MAX_STEPS)

    def diagnose(self, skip_good: bool) -> None:
        """Choose what to search for, now that the question has been read."""
        if self.prompt.title:
            self.labels = _softmax(self.tree.predictions[self.title_end].of_classes[: len(LABELS)])
            good = self.labels[LABELS.index("good")]
            if skip_good and good > CLEARLY_GOOD:
                self.searches = {}
                return
            if self.prompt.alternatives and good < DOUBTED:
                self.searches |= {style: self._search(style, 1) for style in ALTERNATIVES}
        first = self.tree.predictions[self.body_end]
        is_there = self.layout.decode(first.tokens[:1]) in self.prompt.tag_names
        if first.log_probs[0] > LIKELY_TAG and not is_there:
            endings = self.layout.tag_endings
            self.tag_search = BeamSearch(self.tree, self.body_end, BEAMS, endings, MAX_TAG_STEPS)

    def advance(self) -> None:
        for search in filter(None, (*self.searches.values(), self.tag_search)):
            search.advance()

    def grade(self) -> None:
        """Only `Better title` was taught grades, so every draft is fed as one."""
        if self.prompt.title:
            cue = self.layout.cues["better"]
            for search in self.searches.values():
                for beam in search.ended:
                    self.graded[beam.tokens] = self.tree.extend(
                        self.title_end, (*cue, *beam.tokens)
                    )

    def _grades(self, tokens: tuple[int, ...]) -> list[float]:
        if not self.prompt.title:
            return []
        return _softmax(self.tree.predictions[self.graded[tokens]].of_classes[len(LABELS) :])

    def _missing_tag(self) -> tuple[str, float]:
        chances: dict[str, float] = defaultdict(float)
        for beam in self.tag_search.ended if self.tag_search else []:
            # One tag has several spellings in tokens: it can end the list or be followed by more.
            chances[self.layout.decode(beam.tokens).partition(",")[0]] += math.exp(beam.total)
        tag = max(chances, key=chances.__getitem__, default="")
        return ("", 0.0) if tag in self.prompt.tag_names else (tag, chances[tag])

    def output(self) -> RawOutput:
        drafts = [
            RawDraft(
                self.layout.decode(beam.tokens), style, [*beam.log_probs], self._grades(beam.tokens)
            )
            for style, search in self.searches.items()
            for beam in search.ended
        ]
        return RawOutput(self.labels, drafts, *self._missing_tag())


def _run(network: Network, batch: list[QuestionSearch], capacity: int, skip_good: bool) -> None:
    trees = [question.tree for question in batch]
    network.read(trees, capacity)
    for question in batch:
        question.diagnose(skip_good)
    while True:
        for question in batch:
            question.advance()
        if not any(tree.unread for tree in trees):
            break
        network.read(trees, capacity)
    for question in batch:
        question.grade()
    network.read(trees, capacity)


def write(
    network: Network, layout: Layout, prompts: Sequence[Prompt], skip_good: bool = False
) -> list[RawOutput]:
    """Questions of like length are searched together, as many as the cache holds."""
    questions = [QuestionSearch(prompt, layout) for prompt in prompts]
    waiting = sorted(questions, key=lambda question: -len(question.prompt))
    while waiting:
        capacity = len(waiting[0].prompt) + ROOM + sum(map(len, layout.cues.values()))
        size = network.cache_tokens // capacity
        _run(network, waiting[:size], capacity, skip_good)
        del waiting[:size]
    return [question.output() for question in questions]


def make_prompt(layout: Layout, text: str, tags: Sequence[str], title: str, style: str) -> Prompt:
    """With no style, write better titles and alternatives. With no title, there is nothing to
    edit, so every style becomes `asked`."""
    return Prompt(
        layout.body(text),
        layout.tags(tags),
        layout.title(title) if title else [],
        (style or "better") if title else "asked",
        alternatives=not style,
        tag_names=list(tags),
    )
