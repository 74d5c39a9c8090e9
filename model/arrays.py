"""NumPy arrays, as serving and training both use them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def pad(rows: Sequence[Sequence[Any]], filler: int = 0) -> Array:
    """Rows of integers, or of tuples of them, as one array as wide as the longest."""
    padded = np.full((len(rows), max(map(len, rows)), *np.shape(rows[0][0])), filler, np.int64)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded
