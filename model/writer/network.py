"""Runs the writer's graph over a batch of trees, with one cache that is written in place."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from model.arrays import Array
from model.drafting.sessions import CUDA, Device, OrtValue, open_session
from model.writer.folder import FLOAT16, INT8, Config, cache_names, graph_file
from model.writer.tree import Prediction, Tree

# In tokens. The cache takes 192 KiB for each, and a pass about as much for each that it reads.
CPU_CACHE, CUDA_CACHE = 3_200, 16_384
CPU_PASS, CUDA_PASS = 448, 4_096
HIDDEN = -30_000  # added to the attention scores of what a token must not see
MIN_WIDTH = 2  # a width of 1 takes another kernel, whose rounding differs from a batch's
OUTPUTS = ("best", "chosen", "of_classes")


class Network:
    """Not for several threads at once: they would share the cache."""

    def __init__(
        self, folder: Path, config: Config, classes: list[int], device: Device, threads: int
    ) -> None:
        graph = folder / graph_file(FLOAT16 if device.floats else INT8)
        self.session = open_session(graph, device, threads)
        self.config, self.device, self.classes = config, device, np.array(classes, np.int64)
        on_cuda = device.provider == CUDA
        self.cache_tokens = CUDA_CACHE if on_cuda else CPU_CACHE
        self.pass_tokens = CUDA_PASS if on_cuda else CPU_PASS
        shape = self.cache_tokens, config.num_key_value_heads * config.head_size
        self.token_bytes = shape[1] * np.float16().itemsize
        # Zeros, because a kernel may multiply what is masked by zero, and 0 * NaN is NaN.
        self.cache = {
            name: OrtValue.ortvalue_from_numpy(np.zeros(shape, np.float16), device.memory)
            for layer in range(config.num_hidden_layers)
            for name in cache_names(layer)
        }

    def read(self, trees: Sequence[Tree], capacity: int) -> None:
        """Read every unread node. Each tree has `capacity` tokens of the cache, so both must
        stay the same, and in order, until the batch is done."""
        while unread := [i for i, tree in enumerate(trees) if tree.unread]:
            first = last = unread[0]
            counts = [self._next_count(tree) for tree in trees]
            for i in unread:
                if max(counts[first : i + 1]) * (i + 1 - first) <= self.pass_tokens:
                    last = i
            some = slice(first, last + 1)
            self._pass(trees[some], counts[some], first, capacity)

    def _next_count(self, tree: Tree) -> int:
        """A long question is read in equal parts, which bounds the memory of a pass."""
        parts = -(-tree.unread // self.pass_tokens)
        return -(-tree.unread // parts) if parts else 0

    def _pass(self, trees: Sequence[Tree], counts: list[int], first: int, capacity: int) -> None:
        inputs, wanted = _pack(trees, counts)
        binding = self.session.io_binding()
        for name, array in (inputs | {"classes": self.classes}).items():
            binding.bind_cpu_input(name, array)
        for name in OUTPUTS:
            binding.bind_output(name, "cpu")
        shape = len(trees), self.config.num_key_value_heads, capacity, self.config.head_size
        for name, buffer in self.cache.items():
            address = buffer.data_ptr() + first * capacity * self.token_bytes
            binding.bind_input(name, self.device.memory, 0, np.float16, shape, address)
            binding.bind_output(f"new_{name}", self.device.memory, 0, np.float16, shape, address)
        self.session.run_with_iobinding(binding)
        best, chosen, of_classes = (x.numpy().copy() for x in binding.get_outputs()[: len(OUTPUTS)])
        for i, (tree, node) in enumerate(wanted):
            tree.predictions[node] = Prediction(chosen[i].tolist(), best[i].tolist(), of_classes[i])
        for tree, count in zip(trees, counts, strict=True):
            tree.cached += count


def _pack(
    trees: Sequence[Tree], counts: list[int]
) -> tuple[dict[str, Array], list[tuple[Tree, int]]]:
    """The graph's inputs for the next nodes of each tree, and the nodes that it will predict."""
    ends = [tree.cached + count for tree, count in zip(trees, counts, strict=True)]
    width = max(*counts, MIN_WIDTH)
    padded, positions = np.zeros((2, len(trees), width), np.int64)
    mask = np.zeros((len(trees), 1, width, max(ends)), np.float16)
    tokens: list[int] = []
    unpadded: list[int] = []
    wanted: dict[int, tuple[Tree, int]] = {}
    for row, (tree, count, end) in enumerate(zip(trees, counts, ends, strict=True)):
        start = tree.cached
        padded[row, :count] = range(len(tokens), len(tokens) + count)
        positions[row, :count] = tree.positions[start:end]
        mask[row, 0, :count, :end][~tree.visible(start, end)] = HIDDEN
        for node in filter(tree.wanted.__contains__, range(start, end)):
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
