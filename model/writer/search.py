"""One pass over each question gives its diagnosis, its drafts, their grades and its main tag."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

import numpy as np

from model.arrays import Array
from model.drafting.heads import Inputs
from model.errors import ModelError
from model.questions.faults import LABELS
from model.writer.beams import BeamSearch, Limits
from model.writer.calibration import GRADES_WELL
from model.writer.guesses import OPENING, Guesses
from model.writer.network import MIN_WIDTH, Network
from model.writer.outputs import RawDraft, RawOutput
from model.writer.tokens import BLIND_STYLES, GRADES, Layout
from model.writer.tree import IDLE, ROOT, Tree

BEAMS = 4
MAX_STEPS = 40
MARGIN = 3.0  # how far a title's log probability may fall behind the best; `math.inf` for no limit
TAG_LIMITS = Limits(BEAMS, steps=6, margin=4.0)  # wide, because a tag's spellings are summed
ALTERNATIVES = ("short", "light")  # one greedy draft of each, if no better title grades well
DOUBTED = 0.5  # and if the raw chance that the asker's title is good is below this
LIKELY_TAG = math.log(0.5)  # a main tag is spelled out if its first token is this likely
# In nodes, besides the question's own
ROOM = 160  # of the cache; the rare search that needs more starts again with twice as much
GUESSING_ROOM = 300  # a search that has added more makes no more guesses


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
        self.guesses = Guesses(self.tree, layout, self.tree.tokens)
        self.may_fall_back = self.overflowed = False
        self.states: Inputs = {}
        self.labels: list[float] = []
        self.searches = {prompt.style: self._search(prompt.style, prompt.beams)}
        node = self.searches[prompt.style].start
        for token in layout.encode(OPENING):  # a guess that is read with the question
            node = self.tree.child(node, token)
        self.tag_search: BeamSearch | None = None
        self.graded: dict[tuple[int, ...], int] = {}  # a draft's tokens -> the node of its grade

    def _search(self, style: str, width: int) -> BeamSearch:
        fork = self.tags_end if style in BLIND_STYLES else self.title_end
        start = self.tree.extend(fork, self.layout.cues[style])
        limits = Limits(width, MAX_STEPS, MARGIN)
        return BeamSearch(self.tree, start, {self.layout.newline}, limits, self.guesses)

    def _stop_if(self, is_good: IsGood | None) -> None:
        if is_good and self.prompt.title and is_good(self.prompt, self.output()):
            self.searches = {}
            self.tree.halfway = []  # to free their memory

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
            is_doubted = self.labels[LABELS.index("good")] < DOUBTED
            self.may_fall_back = self.prompt.alternatives and is_doubted
        first = self.tree.predictions[self.body_end]
        is_there = self.layout.decode(first.tokens[:1]) in self.prompt.tag_names
        if first.log_probs[0] > LIKELY_TAG and not is_there:
            endings, guesses = self.layout.tag_endings, Guesses(self.tree, self.layout, [])
            self.tag_search = BeamSearch(self.tree, self.body_end, endings, TAG_LIMITS, guesses)

    def advance(self) -> None:
        """Add the nodes for the next pass. If there are none, the question is done."""
        rehearse = len(self.tree.tokens) - len(self.prompt) < GUESSING_ROOM
        for search in self.searches.values():
            if search.steps_left:
                search.advance(rehearse)
                if self.prompt.title and not search.steps_left:
                    self._grade(search)
        if self.tag_search:
            self.tag_search.advance(rehearse=False)
        if self.may_fall_back and not self.tree.unread:
            self._fall_back()

    def _fall_back(self) -> None:
        self.may_fall_back, ready = False, GRADES.index("ready")
        if all(self._grades(tokens)[ready] < GRADES_WELL for tokens in self.graded):
            self.searches |= {style: self._search(style, 1) for style in ALTERNATIVES}

    def _grade(self, search: BeamSearch) -> None:
        """Only `Better title` was taught grades, so every draft is fed as one."""
        for tokens, _ in search.finished:
            line = *self.layout.cues["better"], *tokens
            self.graded[tokens] = self.tree.extend(self.title_end, line)

    def _grades(self, tokens: tuple[int, ...]) -> list[float]:
        if not self.prompt.title:
            return []
        return _softmax(self.tree.predictions[self.graded[tokens]].of_classes[len(LABELS) :])

    def _missing_tag(self) -> tuple[str, float]:
        chances: dict[str, float] = defaultdict(float)
        for tokens, log_probs in self.tag_search.finished if self.tag_search else []:
            # One tag has several spellings in tokens: it can end the list or be followed by more.
            chances[self.layout.decode(tokens).partition(",")[0]] += math.exp(sum(log_probs))
        tag = max(chances, key=chances.__getitem__, default="")
        return ("", 0.0) if tag in self.prompt.tag_names else (tag, chances[tag])

    def output(self) -> RawOutput:
        drafts = [
            RawDraft(self.layout.decode(tokens), style, log_probs, self._grades(tokens))
            for style, search in self.searches.items()
            for tokens, log_probs in search.finished
        ]
        return RawOutput(self.labels, drafts, *self._missing_tag(), self.states)


class Batch:
    """Questions that are searched together, each in its own place in the cache."""

    def __init__(self, network: Network, places: int) -> None:
        self.network, self.places, self.capacity = network, places, network.cache_tokens // places
        self.questions: list[QuestionSearch] = []

    def _trees(self, active: Container[QuestionSearch]) -> list[Tree]:
        return [question.tree if question in active else IDLE for question in self.questions]

    def fill(self, waiting: deque[QuestionSearch], is_good: IsGood | None) -> None:
        """Diagnose questions, and give the place of each that needs no search to the next."""
        self.questions = [waiting.popleft() for _ in range(self.places)]
        new = list(self.questions)
        while new:
            self.network.skim(self._trees(new), self.capacity)
            for question in new:
                question.glance(is_good)
            new = [question for question in new if question.searches]
            self.network.read(self._trees(new), self.capacity)
            for question in new:
                question.diagnose(is_good)
            new = []
            for place, question in enumerate(self.questions):
                if waiting and not question.searches:
                    self.questions[place] = waiting.popleft()
                    new.append(self.questions[place])

    def search(self) -> None:
        active = [question for question in self.questions if question.searches]
        while active:
            for question in active:
                question.advance()
            active = [question for question in active if question.tree.unread]
            # A pass pads each tree's new nodes to the same width, and the padding must fit too.
            width = max([MIN_WIDTH, *(question.tree.unread for question in active)])
            for question in active:
                question.overflowed = question.tree.cached + width > self.capacity
            active = [question for question in active if not question.overflowed]
            self.network.read(self._trees(set(active)), self.capacity)


def write(
    network: Network,
    layout: Layout,
    prompts: Sequence[Prompt],
    is_good: IsGood | None = None,
) -> list[RawOutput]:
    """Questions of like length are searched together, as many as the cache holds."""
    questions: dict[int, QuestionSearch] = {}
    left, room = sorted(range(len(prompts)), key=lambda i: -len(prompts[i])), ROOM
    while left:
        if room > 2 * network.cache_tokens:  # each has had the whole cache to itself
            raise ModelError("the search for a title outgrew the writer's cache")
        questions |= {i: QuestionSearch(prompts[i], layout) for i in left}
        waiting = deque(questions[i] for i in left)
        while waiting:
            places = max(1, network.cache_tokens // (len(waiting[0].prompt) + room))
            batch = Batch(network, min(places, len(waiting)))
            batch.fill(waiting, is_good)
            batch.search()
        left, room = [i for i in left if questions[i].overflowed], 2 * room
    return [questions[i].output() for i in range(len(prompts))]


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
