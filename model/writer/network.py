"""Runs the writer's graph over a batch of trees, with one cache that is written in place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx

from model.arrays import Array
from model.drafting.sessions import CUDA, Device, OrtValue, Session, open_session
from model.writer.folder import FLOAT16, INT8, Config, cache_names, graph_file
from model.writer.halves import halves
from model.writer.tree import Prediction, Tree

# In tokens. The cache takes 192 KiB for each, and a pass about as much for each that it reads.
CPU_CACHE, CUDA_CACHE = 4_000, 16_384
CPU_PASS, CUDA_PASS = 448, 4_096
HIDDEN = -30_000  # added to the attention scores of what a token must not see
MIN_WIDTH = 2  # a width of 1 takes another kernel, whose rounding differs from a batch's
WEIGHTS_FOLDER = "session.model_external_initializers_file_folder_path"


class Span(NamedTuple):
    """The nodes of one tree that a pass reads. There may be none."""

    tree: Tree
    nodes: range


class Pass(NamedTuple):
    spans: list[Span]  # of trees that are neighbours in the cache
    first: int  # the first one's place there
    capacity: int  # the tokens in each place


class Half:
    """One session, with its layers' part of the cache. Every run must name the same outputs."""

    def __init__(self, session: Session, config: Config, cache_tokens: int, memory: str) -> None:
        self.session, self.config, self.memory = session, config, memory
        names = [value.name for value in session.get_inputs()]
        cached = {name for i in range(config.num_hidden_layers) for name in cache_names(i)}
        # Zeros, because a kernel may multiply what is masked by zero, and 0 * NaN is NaN.
        shape = cache_tokens, config.num_key_value_heads * config.head_size
        self.token_bytes = shape[1] * np.float16().itemsize
        self.cache = {
            name: OrtValue.ortvalue_from_numpy(np.zeros(shape, np.float16), memory)
            for name in names
            if name in cached
        }
        self.inputs = [name for name in names if name not in cached]
        self.binding, self.bound = session.io_binding(), (0, 0, 0)

    def _bind_cache(self, first: int, count: int, capacity: int) -> None:
        shape = count, self.config.num_key_value_heads, capacity, self.config.head_size
        for name, buffer in self.cache.items():
            address = buffer.data_ptr() + first * capacity * self.token_bytes
            self.binding.bind_input(name, self.memory, 0, np.float16, shape, address)
            self.binding.bind_output(f"new_{name}", self.memory, 0, np.float16, shape, address)

    def run(
        self, one: Pass, inputs: Mapping[str, Array | OrtValue], outputs: Sequence[str], memory: str
    ) -> list[OrtValue]:
        """The outputs are left in `memory`."""
        for name in outputs:  # before the cache, so that they come first among the results
            self.binding.bind_output(name, memory)
        for name in self.inputs:
            if isinstance(value := inputs[name], np.ndarray):
                self.binding.bind_cpu_input(name, value)
            else:
                self.binding.bind_ortvalue_input(name, value)
        if (places := (one.first, len(one.spans), one.capacity)) != self.bound:
            self._bind_cache(*places)  # most steps of a search use the places of the one before
            self.bound = places
        self.session.run_with_iobinding(self.binding)
        values: list[OrtValue] = self.binding.get_outputs()[: len(outputs)]
        return values


class Network:
    """Not for several threads at once: they would share the cache."""

    def __init__(
        self, folder: Path, config: Config, classes: list[int], device: Device, threads: int
    ) -> None:
        self.config, self.device, self.classes = config, device, np.array(classes, np.int64)
        on_cuda = device.provider == CUDA
        self.cache_tokens = CUDA_CACHE if on_cuda else CPU_CACHE
        self.pass_tokens = CUDA_PASS if on_cuda else CPU_PASS
        path = folder / graph_file(FLOAT16 if device.floats else INT8)
        element = onnx.TensorProto.FLOAT16 if device.floats else onnx.TensorProto.FLOAT
        sessions = (
            open_session(half.SerializeToString(), device, threads, {WEIGHTS_FOLDER: str(folder)})
            for half in halves(onnx.load(path, load_external_data=False), element)
        )
        self.early, self.late = (
            Half(s, config, self.cache_tokens, device.memory) for s in sessions
        )

    def skim(self, trees: Sequence[Tree], capacity: int) -> None:
        """Put every new node through the early half. Each tree has `capacity` tokens of the
        cache, so that and its place in `trees` must stay the same until it is done."""
        for one in self._passes(trees, capacity, lambda tree: tree.skimmed):
            (halfway,) = self.early.run(one, _pack(one.spans)[0], ["halfway"], "cpu")
            ends = np.cumsum([len(nodes) for _, nodes in one.spans])
            each = np.split(halfway.numpy().copy(), ends[:-1])
            for (tree, _), rows in zip(one.spans, each, strict=True):
                tree.halfway += list(rows)

    def read(self, trees: Sequence[Tree], capacity: int) -> None:
        """Put every unread node through both halves, and store the predictions."""
        if were_skimmed := any(tree.halfway for tree in trees):
            self.skim(trees, capacity)
        for one in self._passes(trees, capacity, lambda tree: tree.cached):
            inputs, wanted = _pack(one.spans)
            rows = [row for tree, nodes in one.spans for row in tree.take(len(nodes))]
            halfway = (
                np.array(rows)
                if were_skimmed
                else self.early.run(one, inputs, ["halfway"], self.device.memory)[0]
            )
            late_inputs = inputs | {"halfway": halfway, "classes": self.classes}
            outputs = self.late.run(one, late_inputs, ["best", "chosen", "of_classes"], "cpu")
            best, chosen, of_classes = (output.numpy().copy() for output in outputs)
            predictions = map(Prediction, chosen.tolist(), best.tolist(), of_classes)
            for (tree, node), prediction in zip(wanted, predictions, strict=False):
                tree.predictions[node] = prediction

    def _passes(
        self, trees: Sequence[Tree], capacity: int, done: Callable[[Tree], int]
    ) -> Iterator[Pass]:
        """`done` counts a tree's nodes that need no pass, and must rise with each."""
        while unread := [i for i, tree in enumerate(trees) if done(tree) < len(tree.tokens)]:
            first = last = unread[0]
            spans = [self._next_span(tree, done(tree)) for tree in trees]
            counts = [len(span.nodes) for span in spans]
            width = 0
            for i in unread:
                width = max(width, counts[i])
                if width * (i + 1 - first) > self.pass_tokens:
                    break
                last = i
            yield Pass(spans[first : last + 1], first, capacity)

    def _next_span(self, tree: Tree, start: int) -> Span:
        """A long question is read in equal parts, which bounds the memory of a pass."""
        left = len(tree.tokens) - start
        parts = -(-left // self.pass_tokens)
        count = -(-left // parts) if parts else 0
        return Span(tree, range(start, start + count))


def _pack(spans: Sequence[Span]) -> tuple[dict[str, Array], list[tuple[Tree, int]]]:
    """The graph's inputs for these nodes, and the nodes that it will predict."""
    counts, ends = [len(nodes) for _, nodes in spans], [nodes.stop for _, nodes in spans]
    width = max(*counts, MIN_WIDTH)
    padded, positions = np.zeros((2, len(spans), width), np.int64)
    mask = np.zeros((len(spans), 1, width, max(ends)), np.float16)
    tokens: list[int] = []
    unpadded: list[int] = []
    wanted: dict[int, tuple[Tree, int]] = {}
    for row, (tree, nodes) in enumerate(spans):
        start, end, count = nodes.start, nodes.stop, len(nodes)
        padded[row, :count] = range(len(tokens), len(tokens) + count)
        positions[row, :count] = tree.positions[start:end]
        mask[row, 0, :count, :end][~tree.visible(start, end)] = HIDDEN
        for node in filter(tree.wanted.__contains__, nodes):
            wanted[len(tokens) + node - start] = tree, node
        tokens += tree.tokens[start:end]
        unpadded += range(row * width, row * width + count)
    inputs: dict[str, Array] = {
        "tokens": np.array(tokens, np.int64),
        "padded": padded,
        "unpadded": np.array(unpadded, np.int64),
        "positions": positions,
        "mask": mask,
        "new_counts": np.array(counts, np.int32),
        "last_indices": np.array(ends, np.int32) - 1,
        "longest": np.array(max(ends), np.int32),
        "wanted": np.array(list(wanted) or [0], np.int64),  # the graph needs at least one
    }
    return inputs, list(wanted.values())
