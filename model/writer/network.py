"""Runs the writer's graph over a batch of trees, with one cache that is written in place."""

from collections.abc import Callable, Iterator, Sequence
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
    """One session, and the names of what it takes and gives besides the cache."""

    def __init__(
        self, session: Session, cache: dict[str, OrtValue], outputs: Sequence[str]
    ) -> None:
        self.session, self.outputs = session, outputs
        names = [value.name for value in session.get_inputs()]
        self.cache = {name: cache[name] for name in names if name in cache}
        self.inputs = [name for name in names if name not in cache]


class Network:
    """Not for several threads at once: they would share the cache."""

    def __init__(
        self, folder: Path, config: Config, classes: list[int], device: Device, threads: int
    ) -> None:
        self.config, self.device, self.classes = config, device, np.array(classes, np.int64)
        on_cuda = device.provider == CUDA
        self.cache_tokens = CUDA_CACHE if on_cuda else CPU_CACHE
        self.pass_tokens = CUDA_PASS if on_cuda else CPU_PASS
        shape = self.cache_tokens, config.num_key_value_heads * config.head_size
        self.token_bytes = shape[1] * np.float16().itemsize
        # Zeros, because a kernel may multiply what is masked by zero, and 0 * NaN is NaN.
        cache = {
            name: OrtValue.ortvalue_from_numpy(np.zeros(shape, np.float16), device.memory)
            for layer in range(config.num_hidden_layers)
            for name in cache_names(layer)
        }
        path = folder / graph_file(FLOAT16 if device.floats else INT8)
        element = onnx.TensorProto.FLOAT16 if device.floats else onnx.TensorProto.FLOAT
        early, late = (
            open_session(half.SerializeToString(), device, threads, {WEIGHTS_FOLDER: str(folder)})
            for half in halves(onnx.load(path, load_external_data=False), element)
        )
        self.early = Half(early, cache, ["halfway"])
        self.late = Half(late, cache, ["best", "chosen", "of_classes"])

    def skim(self, trees: Sequence[Tree], capacity: int) -> None:
        """Put every new node through the early half. Each tree has `capacity` tokens of the
        cache, so that and its place in `trees` must stay the same until it is done."""
        for one in self._passes(trees, capacity, lambda tree: tree.skimmed):
            (halfway,) = self._run(self.early, one, _pack(one.spans)[0])
            ends = np.cumsum([len(nodes) for _, nodes in one.spans])
            for (tree, _), rows in zip(one.spans, np.split(halfway, ends[:-1]), strict=True):
                tree.halfway += list(rows)

    def read(self, trees: Sequence[Tree], capacity: int) -> None:
        """Put every unread node through both halves, and store the predictions."""
        self.skim(trees, capacity)
        for one in self._passes(trees, capacity, lambda tree: tree.cached):
            inputs, wanted = _pack(one.spans)
            halfway = np.array([row for tree, nodes in one.spans for row in tree.take(len(nodes))])
            inputs |= {"halfway": halfway, "classes": self.classes}
            best, chosen, of_classes = self._run(self.late, one, inputs)
            for i, (tree, node) in enumerate(wanted):
                prediction = Prediction(chosen[i].tolist(), best[i].tolist(), of_classes[i])
                tree.predictions[node] = prediction

    def _passes(
        self, trees: Sequence[Tree], capacity: int, done: Callable[[Tree], int]
    ) -> Iterator[Pass]:
        """`done` counts a tree's nodes that need no pass, and must rise with each."""
        while unread := [i for i, tree in enumerate(trees) if done(tree) < len(tree.tokens)]:
            first = last = unread[0]
            spans = [self._next_span(tree, done(tree)) for tree in trees]
            counts = [len(span.nodes) for span in spans]
            for i in unread:
                if max(counts[first : i + 1]) * (i + 1 - first) <= self.pass_tokens:
                    last = i
            yield Pass(spans[first : last + 1], first, capacity)

    def _next_span(self, tree: Tree, start: int) -> Span:
        """A long question is read in equal parts, which bounds the memory of a pass."""
        left = len(tree.tokens) - start
        parts = -(-left // self.pass_tokens)
        count = -(-left // parts) if parts else 0
        return Span(tree, range(start, start + count))

    def _run(self, half: Half, one: Pass, inputs: dict[str, Array]) -> list[Array]:
        binding = half.session.io_binding()
        for name in half.inputs:
            binding.bind_cpu_input(name, inputs[name])
        for name in half.outputs:
            binding.bind_output(name, "cpu")
        shape = len(one.spans), self.config.num_key_value_heads, one.capacity, self.config.head_size
        for name, buffer in half.cache.items():
            address = buffer.data_ptr() + one.first * one.capacity * self.token_bytes
            binding.bind_input(name, self.device.memory, 0, np.float16, shape, address)
            binding.bind_output(f"new_{name}", self.device.memory, 0, np.float16, shape, address)
        half.session.run_with_iobinding(binding)
        return [output.numpy().copy() for output in binding.get_outputs()[: len(half.outputs)]]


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
