"""One pass over each question gives its diagnosis, its drafts, their grades and its main tag."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from model.arrays import Array
from model.drafting.heads import Inputs
from model.questions.faults import LABELS
from model.writer.beams import BeamSearch
from model.writer.network import Network
from model.writer.outputs import RawDraft, RawOutput
from model.writer.tokens import BLIND_STYLES, Layout
from model.writer.tree import ROOT, Tree

BEAMS = 4
MAX_STEPS, MAX_TAG_STEPS = 40, 6
ALTERNATIVES = ("short", "light")  # one greedy draft of each, beside the default style's beams
DOUBTED = 0.5  # below this raw chance of a good title, alternatives are worth their time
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
    title_text: str
    beams: int = BEAMS

    def __len__(self) -> int:
        return len(self.body) + len(self.tags) + len(self.title)


# Whether a title needs no draft, by the output so far: first the states, and then the labels too
IsGood = Callable[[Prompt, RawOutput], bool]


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
        self.states: Inputs = {}
        self.labels: list[float] = []
        self.searches = {prompt.style: self._search(prompt.style, prompt.beams)}
        self.tag_search: BeamSearch | None = None
        self.graded: dict[tuple[int, ...], int] = {}  # a draft's tokens -> the node of its grade

    def _search(self, style: str, width: int) -> BeamSearch:
        fork = self.tags_end if style in BLIND_STYLES else self.title_end
        start = self.tree.extend(fork, self.layout.cues[style])
        return BeamSearch(self.tree, start, width, {self.layout.newline}, MAX_STEPS)

    def _stop_if(self, is_good: IsGood | None) -> None:
        if is_good and self.prompt.title and is_good(self.prompt, self.output()):
            self.searches = {}
            self.tree.take(len(self.tree.halfway))  # so that the late half passes over it

    def glance(self, is_good: IsGood | None) -> None:
        """Keep the states that the heads read, now that the question has been skimmed."""
        states = np.array(self.tree.halfway[self.body_end : self.title_end + 1], np.float32)
        states /= np.sqrt((states * states).mean(axis=1, keepdims=True))
        heading = states[1:].mean(axis=0)  # of the tags and the title
        self.states = {
            "body_end": states[0].copy(),
            "heading": heading,
            "title_end": states[-1].copy(),
        }
        self._stop_if(is_good)

    def diagnose(self, is_good: IsGood | None) -> None:
        """Choose what to search for, now that the question has been read."""
        if self.prompt.title:
            self.labels = _softmax(self.tree.predictions[self.title_end].of_classes[: len(LABELS)])
            self._stop_if(is_good)
            if not self.searches:
                return
            if self.prompt.alternatives and self.labels[LABELS.index("good")] < DOUBTED:
                self.searches |= {style: self._search(style, 1) for style in ALTERNATIVES}
        first = self.tree.predictions[self.body_end]
        is_there = self.layout.decode(first.tokens[:1]) in self.prompt.tag_names
        if first.log_probs[0] > LIKELY_TAG and not is_there:
            endings = self.layout.tag_endings
            self.tag_search = BeamSearch(self.tree, self.body_end, BEAMS, endings, MAX_TAG_STEPS)
        self.advance()  # now, so that the order of its nodes does not depend on its batch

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
        return RawOutput(self.labels, drafts, *self._missing_tag(), self.states)


class Batch:
    """Questions that are searched together, each in its own place in the cache."""

    def __init__(self, network: Network, capacity: int) -> None:
        self.network, self.capacity = network, capacity
        self.questions: list[QuestionSearch] = []

    @property
    def trees(self) -> list[Tree]:
        return [question.tree for question in self.questions]

    def fill(self, waiting: deque[QuestionSearch], is_good: IsGood | None) -> None:
        """Diagnose questions, and give the place of each that needs no search to the next."""
        places = min(len(waiting), self.network.cache_tokens // self.capacity)
        self.questions = [waiting.popleft() for _ in range(places)]
        new = list(self.questions)
        while new:
            self.network.skim(self.trees, self.capacity)
            for question in new:
                question.glance(is_good)
            self.network.read(self.trees, self.capacity)
            for question in new:
                if question.searches:
                    question.diagnose(is_good)
            new = []
            for place, question in enumerate(self.questions):
                if waiting and not question.searches:
                    self.questions[place] = waiting.popleft()
                    new.append(self.questions[place])

    def search(self) -> None:
        while True:
            for question in self.questions:
                question.advance()
            if not any(tree.unread for tree in self.trees):
                break
            self.network.read(self.trees, self.capacity)
        for question in self.questions:
            question.grade()
        self.network.read(self.trees, self.capacity)


def write(
    network: Network,
    layout: Layout,
    prompts: Sequence[Prompt],
    is_good: IsGood | None = None,
) -> list[RawOutput]:
    """Questions of like length are searched together, as many as the cache holds."""
    questions = [QuestionSearch(prompt, layout) for prompt in prompts]
    waiting = deque(sorted(questions, key=lambda question: -len(question.prompt)))
    while waiting:
        batch = Batch(network, len(waiting[0].prompt) + ROOM + sum(map(len, layout.cues.values())))
        batch.fill(waiting, is_good)
        batch.search()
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
        title_text=title,
    )
