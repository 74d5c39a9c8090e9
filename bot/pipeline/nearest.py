"""Nearest vectors: a scan of sign bits finds a shortlist, and the full vectors order it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SHORTLIST = 100


def compact(vectors: Array) -> Array:
    """int8 vectors that point the same way."""
    scale = np.abs(vectors).max(-1, keepdims=True).clip(min=1e-9) / 127
    return np.asarray((vectors / scale).round(), np.int8)


def signs(vectors: Array) -> Array:
    """[N, words] of 64 sign bits each."""
    packed = np.packbits(vectors > 0, axis=-1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)


def shortlist(columns: Array, query: Array) -> Array:
    """Positions of the least Hamming distance. `columns` is [words, N], so each scan is linear."""
    distances = np.zeros(columns.shape[1], np.uint16)
    for start in range(0, len(distances), 32768):  # a slice at a time stays in the cache
        part = slice(start, start + 32768)
        for column, word in zip(columns, signs(query[None])[0], strict=True):
            distances[part] += np.bitwise_count(column[part] ^ word)
    if len(distances) <= SHORTLIST:
        return np.arange(len(distances))
    near = np.flatnonzero(distances <= np.partition(distances, SHORTLIST)[SHORTLIST])
    return near[np.argsort(distances[near], kind="stable")[:SHORTLIST]]


def cosines(vectors: Array, query: Array) -> Array:
    vectors = vectors.astype(np.float32)
    lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(query)
    return np.asarray(vectors @ query / lengths.clip(min=1e-9))
