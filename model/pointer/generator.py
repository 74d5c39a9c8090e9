"""The small model and the paper's, as generators for drafting."""

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from model.arrays import Array
from model.drafting.closing import HEAD, closing
from model.drafting.confidence import LEAST_CHANCE, Calibration
from model.drafting.decide import LIKELY
from model.drafting.diagnosis import Diagnosis
from model.drafting.generator import Candidate, Excerpt, Generated, Generator
from model.drafting.heads import Inputs, load_head
from model.drafting.prepare import Prepared
from model.drafting.rules import is_cosmetic
from model.drafting.sessions import CUDA, on_device
from model.drafting.tidy import tidy
from model.hardware import cores
from model.pointer.features import COMMON_SCALE, Evidence
from model.pointer.folder import WEIGHTS, open_folder
from model.pointer.runtime import Decoding, Runtime
from model.pointer.search import BEAMS, Hypothesis, Search
from model.pointer.text.paper import read_code
from model.pointer.text.passages import Part
from model.pointer.text.render import render
from model.pointer.text.source import Source, read
from model.pointer.text.vocabulary import ASKER, EDITOR, Vocabulary

CLOSING = Path(__file__).parent / HEAD
MAX_THREADS = 4  # for one batch; the matrices are too small for more
MAX_WORKERS = 8
CPU_BATCH, CUDA_BATCH = 32, 64  # questions
CPU_SEARCH = 16  # questions searched together, so that what they read stays in the CPU's cache
MAX_CUDA_WORKERS = 6  # each takes its own share of the GPU's memory


class Input(NamedTuple):
    source: Source
    style: int  # the word that starts the title, and tells the network how to write


class Output(NamedTuple):
    hypotheses: list[Hypothesis]
    label_chances: list[float]
    vector: Array


def head_inputs(label_chances: Sequence[float], vector: Array) -> Inputs:
    logs = np.log(np.add(label_chances, LEAST_CHANCE))
    return {"vector": vector / np.linalg.norm(vector), "diagnosis": logs}


def _even_parts(items: list[int], most: int) -> list[list[int]]:
    return [part.tolist() for part in np.array_split(items, math.ceil(len(items) / most))]


class PointerGenerator(Generator[Input, Output]):
    """What the two models share. They differ in what they read, and in what they diagnose."""

    cluster_threads = 1

    def __init__(self, folder: Path, device: str, threads: int) -> None:
        manifest = open_folder(folder)
        self.version = manifest.version
        self.encoder_version = manifest.checksums[WEIGHTS]
        self.vector_width = manifest.settings.width
        self.calibration = replace(Calibration.load(folder), common_scale=COMMON_SCALE)
        self.closing = load_head(CLOSING, self.version)
        self.vocabulary = Vocabulary.load(folder)
        self.search = Search(self.vocabulary)
        self.runtime = on_device(device, partial(Runtime, folder, min(threads, MAX_THREADS)))
        self.device = self.runtime.device
        on_cuda = self.device.provider == CUDA
        self.batch_size = CUDA_BATCH if on_cuda else CPU_BATCH
        self.search_size = CUDA_BATCH if on_cuda else CPU_SEARCH
        self.workers = min(cores(), MAX_CUDA_WORKERS if on_cuda else MAX_WORKERS)

    @abstractmethod
    def diagnose(self, label_chances: list[float]) -> Diagnosis: ...

    @abstractmethod
    def drafts_by_rule(self, prepared: Prepared) -> list[str]: ...

    def beams(self, given: Input, label_chances: list[float]) -> int:
        return BEAMS

    def generate(self, inputs: Sequence[Input], skip_good: bool) -> list[Output]:
        outputs: dict[int, Output] = {}
        for group, decoding in self._groups(inputs):
            found = self._search([inputs[i] for i in group], decoding)
            outputs.update(zip(group, found, strict=True))
        return [outputs[i] for i in range(len(inputs))]

    def _groups(self, inputs: Sequence[Input]) -> Iterator[tuple[list[int], Decoding]]:
        """Which inputs to search together, and their encoding. Those of like length go together,
        and in int8 those with as many beams, so that little of the work is padding."""
        order = sorted(range(len(inputs)), key=lambda i: len(inputs[i].source.copy_spans))
        if self.device.floats:
            for group in _even_parts(order, self.search_size):
                yield group, self.runtime.encode([inputs[i].source for i in group])
            return
        encodings = [self.runtime.encode_alone(given.source) for given in inputs]
        by_beams = defaultdict(list)
        for i in order:
            by_beams[self.beams(inputs[i], encodings[i]["diagnosis"][0].tolist())].append(i)
        for alike in by_beams.values():
            for group in _even_parts(alike, self.search_size):
                yield group, self.runtime.join([encodings[i] for i in group])

    def _search(self, inputs: Sequence[Input], decoding: Decoding) -> list[Output]:
        chances = decoding.diagnosis.tolist()
        styles, beams = [given.style for given in inputs], list(map(self.beams, inputs, chances))
        found = self.search.run(decoding.step, styles, beams, decoding.keep)
        return list(map(Output, found, chances, decoding.vectors))

    def embed(self, inputs: Sequence[Input]) -> Array:
        return self.runtime.vectors([given.source for given in inputs])

    def to_text(self, prepared: Prepared, given: Input, output: Output) -> Generated:
        source, diagnosis = given.source, self.diagnose(output.label_chances)
        titles: dict[str, Hypothesis | None] = {}
        for made in output.hypotheses:
            titles.setdefault(render(made.words, made.word_logits, source, self.vocabulary), made)
        for title in self.drafts_by_rule(prepared):
            titles.setdefault(title, None)
        evidence = Evidence(prepared.title, source, diagnosis)
        drafts = [
            Candidate(t, evidence.features(t, made)) for t, made in titles.items() if t.strip()
        ]
        excerpts = [Excerpt(p.text, p.words) for p in source.passages if p.part > Part.TAGS]
        return Generated(
            drafts,
            diagnosis,
            [e for e in excerpts if e.text],
            vector=output.vector,
            closing=closing(
                prepared, self.closing, head_inputs(output.label_chances, output.vector)
            ),
        )


class SmallGenerator(PointerGenerator):
    """Reads the whole question, and writes as an editor would, or as an asker if it is untitled."""

    styles = ("better",)

    def to_input(self, prepared: Prepared, style: str) -> Input:
        source = read(prepared.title, prepared.tags, prepared.content, self.vocabulary)
        return Input(source, EDITOR if prepared.title else ASKER)

    def diagnose(self, label_chances: list[float]) -> Diagnosis:
        return Diagnosis.from_chances(label_chances)

    def beams(self, given: Input, label_chances: list[float]) -> int:
        """A title that is probably good, and so is seldom reported, gets one beam."""
        bar = min(LIKELY, self.calibration.needs_work)
        is_good = given.style == EDITOR and self.diagnose(label_chances).needs_work < bar
        return 1 if is_good else BEAMS

    def drafts_by_rule(self, prepared: Prepared) -> list[str]:
        code = "\n".join(prepared.content.code)
        tidied = tidy(prepared.title, prepared.tags, code, self.vocabulary)
        return [] if is_cosmetic(prepared.title, tidied) else [tidied]


class PaperGenerator(PointerGenerator):
    """Code2Que: reads the code alone, so it knows nothing of the asker's title."""

    styles = ("asked",)

    def to_input(self, prepared: Prepared, style: str) -> Input:
        return Input(read_code(prepared.tags, prepared.content, self.vocabulary), ASKER)

    def diagnose(self, label_chances: list[float]) -> Diagnosis:
        return replace(Diagnosis.from_chances(label_chances), faults=())

    def drafts_by_rule(self, prepared: Prepared) -> list[str]:
        return []
