"""Numbers looked up by text, in a file that loads without being parsed.

The file holds the sorted CRC-32s of the keys, then one signed byte for each. About one absent key
in 5,000 shares its CRC with another, which costs a model little.
"""

from array import array
from bisect import bisect_left
from collections.abc import Mapping
from pathlib import Path
from zlib import crc32

WEIGHTS = Path(__file__).parent / "weights"
STEPS = 10  # to the unit, so values run from -12.7 to 12.7


def _hashed(key: str) -> int:
    return crc32(key.encode(errors="replace"))


class Table:
    def __init__(self, data: bytes) -> None:
        size = len(data) // 5
        self._keys = memoryview(data)[: 4 * size].cast("I")
        self._values = memoryview(data)[4 * size :].cast("b")

    def __getitem__(self, key: str) -> float:
        """Zero for an absent key."""
        hashed = _hashed(key)
        place = bisect_left(self._keys, hashed)
        is_there = place < len(self._keys) and self._keys[place] == hashed
        return self._values[place] / STEPS if is_there else 0.0


def packed(values: Mapping[str, float]) -> bytes:
    steps = {_hashed(key): max(-127, min(127, round(STEPS * v))) for key, v in values.items()}
    keys = sorted(key for key, step in steps.items() if step)
    return array("I", keys).tobytes() + array("b", (steps[key] for key in keys)).tobytes()
