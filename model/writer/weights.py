"""The base model's weights with an adapter merged in, rotated so that they survive int8.

A few of a Llama's activations are hundreds of times the rest, and would leave the others no
precision. Multiplying by a Hadamard matrix spreads each one over many channels. The matrix is
orthogonal, so applying it to both a layer's input and its weights changes no result (QuaRot,
Ashkboos et al., 2024).
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import ml_dtypes  # noqa: F401  (lets NumPy, and so safetensors, read bfloat16)
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from model.arrays import Array
from model.errors import ModelError
from model.writer.folder import Config

ADAPTER_SCALE = 2.0  # a tuned matrix is W + ADAPTER_SCALE * B A
HADAMARD_BLOCK = 64


@cache
def hadamard(size: int) -> Array:
    """An orthogonal matrix whose entries are all equally large. `size` is a power of two."""
    if size == 1:
        return np.ones((1, 1), np.float32)
    half = hadamard(size // 2) * 0.5**0.5
    return np.block([[half, half], [half, -half]])


def mix_blocks(rows: Array, size: int = HADAMARD_BLOCK) -> Array:
    """Multiply each run of `size` columns by a Hadamard matrix."""
    mixed: Array = (rows.reshape(-1, size) @ hadamard(size)).reshape(rows.shape)
    return mixed


def rotate(rows: Array) -> Array:
    """Multiply by random signs and a full Hadamard matrix, as the product of two small ones."""
    count, width = rows.shape
    signs = np.random.RandomState(0).choice(np.array([-1, 1], np.float32), width)
    blocks = mix_blocks(rows * signs).reshape(count, -1, HADAMARD_BLOCK)
    rotated: Array = (hadamard(width // HADAMARD_BLOCK) @ blocks).reshape(count, width)
    return rotated


@dataclass(frozen=True)
class Layer:
    """Each matrix is [outputs, inputs]. The norms' weights are folded into those that follow."""

    query: Array
    key: Array
    value: Array
    out: Array
    gate: Array
    up: Array
    down: Array


class Weights:
    """Reads one part at a time, so that the whole model is never in memory."""

    def __init__(self, base: Path, adapter: Path, config: Config) -> None:
        self.base, self.adapter_path, self.config = base, adapter, config
        try:
            self.adapter = load_file(adapter)
        except SafetensorError as error:
            raise ModelError(f"{adapter} is not an adapter: {error}") from None

    def _read(self, name: str) -> Array:
        with safe_open(self.base, "numpy") as file:  # closing it releases the mapped pages
            tensor: Array = file.get_tensor(f"model.{name}.weight").astype(np.float32)
        return tensor

    def _merged(self, layer: int, adapted: str, *parts: str) -> Array:
        """The adapter treats some of the base's matrices as one, stacked."""
        merged = np.concatenate([self._read(f"layers.{layer}.{part}_proj") for part in parts])
        try:
            names = (f"layers.{layer}.{adapted}.{factor}" for factor in "ab")
            a, b = (self.adapter[name] * self.adapter[f"{name}_scale"] for name in names)
            merged += (ADAPTER_SCALE * b) @ a
        except (KeyError, ValueError):
            raise ModelError(f"{self.adapter_path} is not an adapter for this base") from None
        return merged

    def embeddings(self) -> Array:
        return rotate(self._read("embed_tokens"))

    def head(self) -> Array:
        """From the last hidden state to the logits. The base ties it to the embeddings."""
        head = self._read("embed_tokens")
        head -= head.mean(axis=0)  # shifts all logits alike, and leaves less to round
        head *= self._read("norm")
        return rotate(head)

    def layer(self, i: int) -> Layer:
        head_size = self.config.head_size
        qkv = self._merged(i, "qkv", "self_attn.q", "self_attn.k", "self_attn.v")
        qkv = rotate(qkv * self._read(f"layers.{i}.input_layernorm"))
        query = qkv[: self.config.hidden_size]
        key, value = np.split(qkv[self.config.hidden_size :], 2)
        gate_up = self._merged(i, "gate_up", "mlp.gate", "mlp.up")
        gate_up *= self._read(f"layers.{i}.post_attention_layernorm")
        gate, up = np.split(rotate(gate_up), 2)
        out = rotate(self._merged(i, "out", "self_attn.o").T).T
        down = rotate(self._merged(i, "down", "mlp.down").T).T
        # Attention is linear in each head's values, so they can be mixed here and unmixed after.
        value, out = mix_blocks(value.T, head_size).T, mix_blocks(out, head_size)
        return Layer(query, key, value, out, gate, up, down)
