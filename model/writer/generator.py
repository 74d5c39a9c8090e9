"""The writer as one of drafting's generators."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from model.drafting.closing import HEAD, closing
from model.drafting.generator import Generated, Generator
from model.drafting.heads import Head, load_head
from model.drafting.manifest import verify
from model.drafting.prepare import Prepared
from model.drafting.sessions import CUDA, Device, on_device
from model.drafting.suggestion import STYLES
from model.errors import ModelError
from model.text.words import content_words
from model.writer.calibration import CLEAR_IN_PREVIEW, calibrated, load_calibration, needs_no_draft
from model.writer.folder import FLOAT16, INT8, TOKENIZER, graph_file, inspect, weights_file
from model.writer.network import Network
from model.writer.outputs import RawOutput
from model.writer.prompt import body_text
from model.writer.search import Prompt, make_prompt, write
from model.writer.tags import missing_tag
from model.writer.tokens import Layout

CLOSING = Path(__file__).parent / HEAD
NEEDED = CLOSING.with_name("needed.safetensors")  # whether a title needs an edit
PREVIEW = CLOSING.with_name("preview.safetensors")  # the same, from the opening of the body
SHARED_WORDS = 0.3  # of a title's must be in the body, for a preview to pass it
CPU_BATCH, CUDA_BATCH = 24, 256  # questions; each batch is sorted by length, to fill the cache


def interpreted(
    prepared: Prepared, output: RawOutput, needed_head: Head | None, closing_head: Head | None
) -> Generated:
    return replace(
        calibrated(prepared, output, needed_head),
        tag=missing_tag(prepared.question, output),
        closing=closing(prepared, closing_head if output.states else None, output.states),
    )


class Writer(Generator[Prompt, RawOutput]):
    styles = STYLES

    def __init__(self, folder: Path, device: str = "auto", threads: int = 1) -> None:
        self.folder, self.manifest = folder, inspect(folder)
        self.version, self.calibration = self.manifest.version, load_calibration()
        heads = (load_head(path, self.version) for path in (CLOSING, NEEDED, PREVIEW))
        self.closing, self.needed, self.preview = heads
        self._verify(TOKENIZER)
        self.layout = Layout(folder / TOKENIZER)
        self.network = on_device(device, lambda chosen: self._open(chosen, threads))
        self.device = self.network.device
        self.batch_size = CUDA_BATCH if self.device.provider == CUDA else CPU_BATCH
        self.lock = threading.Lock()  # there is one cache

    def _verify(self, name: str) -> None:
        verify(self.folder, {name: self.manifest.checksums[name]})

    def _open(self, device: Device, threads: int) -> Network:
        precision = FLOAT16 if device.floats else INT8
        if not self.manifest.has(precision):
            raise ModelError("this writer has no 16-bit weights; run `bot model get --cuda`")
        self._verify(graph_file(precision))
        classes = [*self.layout.labels.values(), *self.layout.grades.values()]
        with ThreadPoolExecutor(1) as pool:  # the weights are checked while they load
            checked = pool.submit(self._verify, weights_file(precision))
            try:
                network = Network(self.folder, self.manifest.config, classes, device, threads)
            finally:
                checked.result()  # damage is the clearer account of any failure to load
        if device.provider == CUDA:  # only a run proves that it works
            write(network, self.layout, [make_prompt(self.layout, "Why?", [], "Help", "")])
        return network

    def to_input(self, prepared: Prepared, style: str) -> Prompt:
        question = prepared.question  # as it came, since the writer was tuned on uncleaned text
        title = question.title if prepared.title else ""
        return make_prompt(self.layout, body_text(question.body), question.tags, title, style)

    def generate(self, inputs: Sequence[Prompt], skip_good: bool) -> list[RawOutput]:
        outputs = self._clear_in_preview(inputs) if skip_good else {}
        rest = {i: prompt for i, prompt in enumerate(inputs) if i not in outputs}
        is_good = self._is_good if skip_good else None
        with self.lock:
            written = write(self.network, self.layout, list(rest.values()), is_good)
        outputs.update(zip(rest, written, strict=True))
        return [outputs[i] for i in range(len(inputs))]

    def _clear_in_preview(self, inputs: Sequence[Prompt]) -> dict[int, RawOutput]:
        """An output for each question whose title is plainly good, by its place in the inputs."""
        if not self.preview:
            return {}
        titled = {i: prompt for i, prompt in enumerate(inputs) if self._title_fits_body(prompt)}
        skimmed = self.skim_openings(list(titled.values()))
        chances = (self.preview.chances(output.states)[0] for output in skimmed)
        return {
            i: RawOutput([], [], preview=chance)
            for i, chance in zip(titled, chances, strict=True)
            if chance < CLEAR_IN_PREVIEW
        }

    def _title_fits_body(self, prompt: Prompt) -> bool:
        """A preview cannot tell that the rest of the body asks something else. The words can."""
        words, body = set(content_words(prompt.title_text)), self.layout.decode(prompt.body).lower()
        return bool(words) and sum(word in body for word in words) >= SHARED_WORDS * len(words)

    def skim(self, inputs: Sequence[Prompt]) -> list[RawOutput]:
        """The states alone, which are all that fitting a head needs."""
        with self.lock:
            return write(self.network, self.layout, inputs, lambda *_: True)

    def skim_openings(self, inputs: Sequence[Prompt]) -> list[RawOutput]:
        return self.skim([replace(p, body=self.layout.opening(p.body)) for p in inputs])

    def _is_good(self, prompt: Prompt, so_far: RawOutput) -> bool:
        return needs_no_draft(prompt.title_text, so_far, self.needed)

    def to_text(self, prepared: Prepared, given: Prompt, output: RawOutput) -> Generated:
        return interpreted(prepared, output, self.needed, self.closing)
