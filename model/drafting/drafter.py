"""From questions to suggestions: read, search, check the drafts, and decide what to report."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from model.drafting.batching import in_batches
from model.drafting.confidence import Confidence, Evidence
from model.drafting.rules import REFUSED_WORDS, acceptable, drops_negation, is_cosmetic
from model.drafting.tidy import tidy
from model.errors import ModelError
from model.evaluation.metrics import jaccard
from model.pointer.folder import SHIPPED, WEIGHTS, open_folder
from model.pointer.runtime import Array, Runtime, cores
from model.pointer.search import Hypothesis, Search
from model.pointer.text.paper import read_code
from model.pointer.text.passages import Part
from model.pointer.text.render import render
from model.pointer.text.source import Source, read
from model.pointer.text.vocabulary import ASKER, EDITOR, Vocabulary
from model.questions.faults import BAD, TIDY
from model.questions.question import MAX_BODY, MAX_TITLE, Question
from model.text.extract import Content, extract
from model.text.language import reason_to_abstain
from model.text.visible import visible
from model.text.words import content_words

T = TypeVar("T")
BEAMS = 4
ALTERNATIVES = 3
SURELY_BAD = 0.9


@dataclass
class Suggestion:
    titles: list[str] = field(default_factory=list)  # best first
    faults: list[str] = field(default_factory=list)
    confidence: float = 0.0
    report: bool = False
    needs_work: float = 0.0
    surely_bad: bool = False  # the second tier, if there is no draft to report
    passage: str = ""  # the part of the body that the best draft shares most with
    abstained: str = ""
    error: str = ""
    vector: Array | None = None
    milliseconds: float = 0.0


@dataclass
class Reading:
    title: str
    tags: Sequence[str]
    content: Content
    source: Source


def _faults(evidence: Evidence) -> list[str]:
    """The likeliest fault of the likelier kind, and any other that is nearly as likely."""
    kind = BAD if evidence.bad >= evidence.tidy else TIDY
    ranked = sorted(kind, key=lambda fault: -evidence.chances[fault])
    return [f for f in ranked[:2] if evidence.chances[f] >= 0.7 * evidence.chances[ranked[0]]]


def _passage(draft: str, source: Source) -> str:
    words = set(content_words(draft))
    body = [passage for passage in source.passages if passage.part > Part.TAGS and passage.text]
    shared = [len(words.intersection(w.lower() for w in passage.words)) for passage in body]
    return body[shared.index(max(shared))].text.replace("`", "") if any(shared) else ""


def _distinct(titles: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for title in titles:
        if all(jaccard(title, other) < 0.75 for other in kept):
            kept.append(title)
    return kept[: 1 + ALTERNATIVES]


class Drafter:
    def __init__(
        self,
        folder: Path = SHIPPED,
        device: str = "auto",
        refused: Sequence[str] = REFUSED_WORDS,
    ) -> None:
        manifest = open_folder(folder)
        self.version, self.paper = manifest.version, manifest.settings.preset == "paper"
        self.encoder_version, self.vector_width = (
            manifest.checksums[WEIGHTS],
            manifest.settings.width,
        )
        self.vocabulary = Vocabulary.load(folder)
        self.confidence = Confidence.load(folder)
        self.folder, self.device = folder, device
        self.runtime = Runtime(folder, device, min(cores(), 4))
        self.search = Search(self.vocabulary, BEAMS)
        self.refused = refused
        # A CPU's batch fits its cache. On a GPU, Python is the limit, and more would waste memory.
        self.batch, self.workers = (64, 2) if self.runtime.place == "cuda" else (6, min(cores(), 8))

    def read(self, question: Question) -> Reading:
        if len(question.title) > MAX_TITLE:
            raise ModelError(f"the title has over {MAX_TITLE:,} characters")
        title, content = " ".join(visible(question.title).split()), extract(question.body)
        tags = [visible(tag) for tag in question.tags]
        if self.paper:
            return Reading(title, tags, content, read_code(tags, content, self.vocabulary))
        return Reading(title, tags, content, read(title, tags, content, self.vocabulary))

    def candidates(self, reading: Reading, found: list[Hypothesis]) -> dict[str, Hypothesis | None]:
        """The drafts that keep every rule, each with its hypothesis unless rules made it."""
        drafts: dict[str, Hypothesis | None] = {}
        for hypothesis in found:
            draft = render(hypothesis.words, hypothesis.notes, reading.source)
            drafts.setdefault(draft, hypothesis)
        title = reading.title
        if title and not self.paper:
            tidied = tidy(title, reading.tags, "\n".join(reading.content.code), self.vocabulary)
            if not is_cosmetic(title, tidied):
                drafts.setdefault(tidied, None)
        text = reading.content.with_heading(title, reading.tags)
        return {d: made for d, made in drafts.items() if acceptable(d, text, self.refused)}

    def _decide(self, reading: Reading, found: list[Hypothesis], diagnosis: Array) -> Suggestion:
        title, rule = reading.title, self.confidence
        evidence = Evidence(title, reading.source, diagnosis.tolist())
        drafts = self.candidates(reading, found)
        if not title:  # nothing to be better than, so the search's order stands
            best = next(iter(drafts), "")
            return Suggestion(_distinct(drafts), passage=_passage(best, reading.source))
        chances = {
            draft: 0.0 if is_cosmetic(title, draft) else rule.of(evidence.features(draft, made))
            for draft, made in drafts.items()
            if not drops_negation(title, draft)
        }
        ranked = sorted(chances, key=lambda draft: -chances[draft])
        titles = _distinct([draft for draft in ranked if chances[draft]] or ranked[:1])
        need = evidence.bad + evidence.tidy
        confidence = chances[titles[0]] if titles else 0.0
        return Suggestion(
            titles,
            faults=_faults(evidence) if need >= 0.5 and not self.paper else [],
            confidence=round(confidence, 4),
            report=confidence >= rule.threshold and need >= rule.needs_work,
            needs_work=round(need, 4),
            surely_bad=evidence.bad >= SURELY_BAD,
            passage=_passage(titles[0], reading.source) if titles else "",
        )

    def _batch(self, runtime: Runtime, questions: Sequence[Question]) -> list[Suggestion]:
        readings = [self.read(question) for question in questions]
        decoding = runtime.encode([reading.source for reading in readings])
        styles = [EDITOR if reading.title and not self.paper else ASKER for reading in readings]
        found = self.search.run(decoding.step, styles)
        suggestions = []
        for i, reading in enumerate(readings):
            if reason := reason_to_abstain(reading.content):
                suggestions.append(Suggestion(abstained=reason))
            else:
                suggestions.append(self._decide(reading, found[i], decoding.diagnosis[i]))
            suggestions[-1].vector = decoding.vectors[i]
        return suggestions

    def _isolated(self, runtime: Runtime, questions: Sequence[Question]) -> list[Suggestion]:
        """A question that breaks extraction or the model fails alone."""
        started = time.perf_counter()
        try:
            suggestions = self._batch(runtime, questions)
        except Exception as error:
            if len(questions) > 1:
                return [self._isolated(runtime, [question])[0] for question in questions]
            cause = error if isinstance(error, ModelError) else f"{type(error).__name__}: {error}"
            suggestions = [Suggestion(error=str(cause)[:300])]
        for suggestion in suggestions:
            suggestion.milliseconds = (time.perf_counter() - started) * 1000 / len(questions)
        return suggestions

    @cached_property
    def _bulk_runtime(self) -> Runtime:
        """On the CPU, a batch for each core beats sharing the cores within one batch."""
        if self.runtime.place == "cuda":
            return self.runtime
        return Runtime(self.folder, self.device.replace("auto", "cpu"))

    def _each(
        self, work: Callable[[Runtime, list[Question]], list[T]], questions: Iterable[Question]
    ) -> Iterator[tuple[Question, T]]:
        """One batch shares the cores; more than one get a core each."""
        remaining = iter(questions)
        first = list(islice(remaining, self.batch + 1))
        if len(first) <= self.batch:
            yield from zip(first, work(self.runtime, first) if first else [], strict=True)
            return
        bulk = partial(work, self._bulk_runtime)
        yield from in_batches(bulk, chain(first, remaining), self.batch, self.workers)

    def suggest(self, questions: Iterable[Question]) -> Iterator[tuple[Question, Suggestion]]:
        return self._each(self._isolated, questions)

    def suggest_one(self, question: Question) -> Suggestion:
        return self._isolated(self.runtime, [question])[0]

    def _vectors(self, runtime: Runtime, questions: Sequence[Question]) -> list[Array]:
        # A question past the limits has failed already; its start is enough to place it.
        cut = (replace(q, title=q.title[:MAX_TITLE], body=q.body[:MAX_BODY]) for q in questions)
        return list(runtime.encode([self.read(question).source for question in cut]).vectors)

    def embed(self, questions: Iterable[Question]) -> Array:
        """[questions, width]: the vectors alone, without drafting."""
        return np.stack([vector for _, vector in self._each(self._vectors, questions)])
