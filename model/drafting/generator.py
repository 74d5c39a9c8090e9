"""The second step of drafting: what a model must do, and what it gives back.

To add a model, subclass `Generator` and name the class in `model.drafting.loading`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from model.arrays import Array
from model.drafting.closing import Closing
from model.drafting.confidence import Calibration, Features
from model.drafting.diagnosis import Diagnosis
from model.drafting.prepare import Prepared
from model.drafting.sessions import Device
from model.errors import ModelError

Input = TypeVar("Input")
Output = TypeVar("Output")


class Candidate(NamedTuple):
    title: str
    features: Features  # what the model's calibration weighs; unused if the asker gave no title
    style: str = ""  # set where a model writes in several styles at once


class Excerpt(NamedTuple):
    """A part of the body that a reviewer can be shown as the source of a draft."""

    text: str
    words: Sequence[str]


@dataclass(frozen=True)
class Generated:
    drafts: list[Candidate]  # likeliest first; no rule has been checked yet
    diagnosis: Diagnosis
    excerpts: list[Excerpt] | None = None  # what the model read; None for the whole body
    tag: str = ""  # a main tag that the question lacks, if the model is sure of one
    vector: Array | None = None
    best_first: bool = False  # the drafts keep their order, whatever their confidence
    closing: Closing = Closing()


class Generator(Protocol[Input, Output]):
    """A model, opened as `Class(folder, device, threads)`.

    Only `generate` and `embed` run the network. `to_input` and `to_text` are pure functions,
    and `Input` and `Output` are plain data of the model's own choosing.
    """

    version: str
    calibration: Calibration
    device: Device
    styles: tuple[str, ...]  # those of STYLES that it can be asked for
    batch_size: int  # questions
    workers: int = 1  # batches to run side by side; above 1, each is given a single thread
    cluster_threads: int = 8  # the most cores that a cluster gives to one copy
    vector_width: int = 0  # 0 if it gives no vectors
    encoder_version: int = 0  # vectors can be compared only if this is the same

    def to_input(self, prepared: Prepared, style: str) -> Input:
        """What the network reads of a question. With no style, the model chooses."""

    def generate(self, inputs: Sequence[Input], skip_good: bool) -> list[Output]:
        """Run the network on a batch. With `skip_good`, a clearly good title needs no drafts."""

    def to_text(self, prepared: Prepared, given: Input, output: Output) -> Generated:
        """The network's output as drafts with their features, and a diagnosis."""

    def embed(self, inputs: Sequence[Input]) -> Array:
        """[inputs, vector_width]: the vectors alone, without drafting."""
        raise ModelError(f"the model {self.version} gives no vectors")
