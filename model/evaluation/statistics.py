"""Intervals and tests, seeded so that a report can be reproduced."""

import math
from dataclasses import dataclass

import numpy as np

RESAMPLES = 1000


@dataclass(frozen=True)
class Share:
    """A percentage with its 95% Wilson interval; neither exists for a share of nothing."""

    percent: float | None
    count: int
    of: int
    interval: list[float] | None


def rounded(value: float, digits: int = 2) -> float:
    return round(float(value), digits) + 0.0  # adding 0.0 turns -0.0 into 0.0


def resampled_means(values: np.ndarray) -> np.ndarray:
    """[RESAMPLES, ...]. Arrays of the same length are resampled alike, which pairs them."""
    random, n = np.random.default_rng(0), len(values)
    counts = (np.bincount(random.integers(n, size=n), minlength=n) for _ in range(RESAMPLES))
    return np.array([count @ values / n for count in counts])


def interval(means: np.ndarray) -> list[float]:
    """The middle 95% of resampled means."""
    return [rounded(bound) for bound in np.percentile(means, [2.5, 97.5])]


def p_value(differences: np.ndarray) -> float:
    """Two-sided, from the resampled means of a paired difference."""
    tail = min((differences <= 0).sum(), (differences >= 0).sum())
    return min(1.0, round(float(2 * (tail + 1) / (len(differences) + 1)), 4))


def share(count: int, total: int) -> Share:
    if not total:
        return Share(None, 0, 0, None)
    p, z2 = count / total, 1.96**2
    middle, spread = p + z2 / (2 * total), math.sqrt(z2 * (p * (1 - p) + z2 / (4 * total)) / total)
    bounds = [rounded(100 * (middle + s) / (1 + z2 / total), 1) for s in (-spread, spread)]
    return Share(round(100 * p, 1), count, total, bounds)
