"""Write a network as a model folder: int8 and float ONNX graphs over one file of weights."""

import json
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx.external_data_helper import set_external_data
from safetensors.torch import save
from torch import Tensor, nn

from model.arrays import pad
from model.pointer.folder import PRECISIONS, WEIGHTS
from model.pointer.nets.network import Network
from model.pointer.settings import CANDIDATES, ENCODE_OUTPUTS, STEP_OUTPUTS
from model.pointer.text.source import INPUTS, collate
from model.pointer.text.vocabulary import END, SPECIAL
from model.pointer.training.examples import Example
from model.pointer.training.quantize import SMALL, input_ranges, packed

FREE = torch.export.Dim.AUTO


class EncodeGraph(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, token_ids: Tensor, token_features: Tensor, copy_spans: Tensor
    ) -> list[Tensor]:
        encoded = self.network.encode(token_ids, token_features, copy_spans)
        carried = [tensor.clone() for tensor in (*encoded.memory, *encoded.state)]
        return [encoded.diagnosis.softmax(-1), encoded.vector, *carried]


class StepGraph(nn.Module):
    """One step of the search: reorder the beams, read a word each, rank the next words."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, words: Tensor, parents: Tensor, memory: list[Tensor], state: list[Tensor]
    ) -> list[Tensor]:
        state = [tensor.index_select(0, parents.flatten()) for tensor in state]
        decoded = self.network.decode(words[..., None], memory, state)
        probabilities = decoded.pointed.probabilities
        ids = torch.arange(probabilities.shape[-1], device=words.device)
        best, chosen = (probabilities * ((ids >= len(SPECIAL)) | (ids == END))).topk(CANDIDATES)
        return [best, chosen, decoded.word_logits, *decoded.state]


def _free_axes(first: Any, second: Any) -> Any:
    """The axes along which two samples of an input differ."""
    if isinstance(first, Tensor):
        return {axis: FREE for axis, size in enumerate(first.shape) if size != second.shape[axis]}
    return type(first)(map(_free_axes, first, second))


def _write(
    graph: nn.Module, samples: list[Any], names: list[list[str]], path: Path, places: Any
) -> None:
    program = torch.onnx.export(
        graph.eval(),
        samples[0],
        input_names=names[0],
        output_names=names[1],
        dynamic_shapes=_free_axes(*samples),
        opset_version=23,
        verbose=False,
    )
    assert program is not None
    proto = program.model_proto
    for tensor in proto.graph.initializer:
        place = places.get(tensor.name.removeprefix("network."))
        if place and len(tensor.raw_data) > SMALL:
            set_external_data(tensor, WEIGHTS, *place)
            tensor.ClearField("raw_data")
    graph_parts = (proto.graph.node, proto.graph.initializer, proto.graph.input, proto.graph.output)
    for item in (proto.graph, *proto.graph.value_info, *(i for p in graph_parts for i in p)):
        item.ClearField("metadata_props")  # stack traces, with the exporting machine's paths
    onnx.save(proto, path)


def _save_weights(network: Network, path: Path) -> dict[str, tuple[int, int]]:
    """Returns each tensor's offset and length, by which the graphs refer to it."""
    data = save({name: tensor.clone() for name, tensor in network.state_dict().items()})
    path.write_bytes(data)
    start = 8 + int.from_bytes(data[:8], "little")
    spans = {name: entry["data_offsets"] for name, entry in json.loads(data[8:start]).items()}
    return {name: (start + first, end - first) for name, (first, end) in spans.items()}


def export(network: Network, samples: Sequence[Example], folder: Path) -> None:
    """`samples` fix the decoder's int8 ranges, so that a title never depends on its batch."""
    network = network.cpu().eval().requires_grad_(False)
    arrays = collate([sample.source for sample in samples])
    inputs = tuple(torch.from_numpy(arrays[name]) for name in INPUTS)
    titles = torch.from_numpy(pad([sample.words for sample in samples]))[:, None]
    encoded = network.encode(*inputs)
    ranges = input_ranges(network, lambda: network.decode(titles, encoded.memory, encoded.state))
    # Two samples that differ in every free size; none is 1, which would be taken for a constant.
    encode_inputs, step_inputs = [], []
    for size in (3, 5):
        token_ids, token_features, copy_spans = (
            x[:1, :1].repeat_interleave(size, 0) for x in inputs
        )
        token_ids, token_features = (
            token_ids.repeat(1, 4 * size),
            token_features.repeat(1, 4 * size),
        )
        encode_inputs.append((token_ids, token_features, copy_spans.repeat(1, 3 * size, 1)))
        encoded = network.encode(*encode_inputs[-1])
        words = torch.full((size, size + 1), END)
        state = network.decode(words[:, None], encoded.memory, encoded.state).state
        state = [tensor.repeat_interleave(2, 0) for tensor in state]
        step_inputs.append((words, torch.zeros_like(words), encoded.memory, state))
    memory_names = [f"memory{i}" for i in range(len(encoded.memory))]
    state_names = [f"state{i}" for i in range(len(state))]
    encode_names = [list(INPUTS), [*ENCODE_OUTPUTS, *memory_names, *state_names]]
    step_names = [
        ["words", "parents", *memory_names, *state_names],
        [*STEP_OUTPUTS, *(f"next_{name}" for name in state_names)],
    ]
    places = _save_weights(packed(network, False, {}), folder / WEIGHTS)
    for name in ("torch.onnx", "onnxscript"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        for kind in PRECISIONS:
            twin = packed(network, kind == "int8", ranges)
            path = folder / f"encode-{kind}.onnx"
            _write(EncodeGraph(twin), encode_inputs, encode_names, path, places)
            _write(StepGraph(twin), step_inputs, step_names, folder / f"step-{kind}.onnx", places)
