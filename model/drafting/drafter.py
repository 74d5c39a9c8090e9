"""From questions to suggestions, with whichever model a folder holds."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from model.arrays import Array
from model.drafting.batching import in_batches
from model.drafting.generator import Generator
from model.drafting.loading import open_generator
from model.drafting.manifest import SHIPPED
from model.drafting.rules import REFUSED_WORDS
from model.drafting.steps import Options, check_style, draft_batch, embed_batch
from model.drafting.suggestion import Suggestion
from model.drafting.workers import Result, Work, Workers
from model.hardware import cores
from model.questions.question import Question


class Drafter:
    def __init__(
        self, folder: Path = SHIPPED, device: str = "auto", refused: Sequence[str] = REFUSED_WORDS
    ) -> None:
        self.folder, self.refused = folder, refused
        self.generator = generator = open_generator(folder, device, cores())
        self.version, self.styles = generator.version, generator.styles
        self.provider, self.note = generator.device.provider, generator.device.note
        self.encoder_version, self.vector_width = generator.encoder_version, generator.vector_width

    def suggest(
        self, questions: Iterable[Question], style: str = "", skip_good: bool = False
    ) -> Iterator[tuple[Question, Suggestion]]:
        """Each question with its suggestion, in order. With `skip_good`, a model may leave a
        clearly good title without drafts."""
        return self._each(partial(draft_batch, options=self._options(style, skip_good)), questions)

    def suggest_one(self, question: Question, style: str = "") -> Suggestion:
        return draft_batch(self.generator, [question], self._options(style, False))[0]

    def embed(self, questions: Iterable[Question]) -> Array:
        """[questions, vector_width]: the vectors alone, without drafting."""
        return np.stack([vector for _, vector in self._each(embed_batch, questions)])

    def _options(self, style: str, skip_good: bool) -> Options:
        check_style(style, self.generator.styles, self.version)
        return Options(self.refused, style, skip_good)

    @cached_property
    def _single_threaded(self) -> Generator[Any, Any]:
        opened = open_generator(self.folder, self.generator.device.name, threads=1)
        # Another model may have been put in the folder since this one was opened.
        return opened if opened.version == self.version else self.generator

    def _each(
        self, work: Work[Result], questions: Iterable[Question]
    ) -> Iterator[tuple[Question, Result]]:
        """One batch shares the cores; more than one get a core each, if the model prefers that."""
        size, at_once = self.generator.batch_size, self.generator.workers
        remaining = iter(questions)
        first = list(islice(remaining, size + 1))
        questions = chain(first, remaining)
        if len(first) <= size or at_once == 1:
            yield from in_batches(partial(work, self.generator), questions, size, 1)
            return
        with closing(Workers(self._single_threaded, self.folder, at_once - 1)) as workers:
            yield from in_batches(partial(workers.run, work), questions, size, at_once)
