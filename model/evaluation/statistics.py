"""Intervals and tests, seeded so that a report can be reproduced."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, product

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 1000
PERMUTATIONS = 10_000
FEWEST = 10  # values, for an interval of their mean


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


def interval_of_mean(values: np.ndarray, possible: tuple[float, float]) -> list[float]:
    """Resampling a few values gives a narrow interval by accident, and one value gives a point.
    So too few rule out nothing that is `possible`."""
    return interval(resampled_means(values)) if len(values) >= FEWEST else list(possible)


def p_value(differences: np.ndarray) -> float:
    """A two-sided paired permutation test: how often the sum is as far from 0 when each difference
    takes either sign. It holds for any number of pairs, and is exact for a few."""
    differences = differences[differences != 0]
    n = len(differences)
    signs: Iterable[ArrayLike]
    if 2**n <= PERMUTATIONS:
        signs = product((1, -1), repeat=n)
    else:
        random = np.random.default_rng(0)
        signs = chain([np.ones(n)], (random.choice((1, -1), n) for _ in range(PERMUTATIONS - 1)))
    sums = np.abs([differences @ np.asarray(sign) for sign in signs])  # the first is the real one
    return round(float(np.mean(sums >= sums[0] - 1e-9)), 4)


def share(count: int, total: int) -> Share:
    if not total:
        return Share(None, 0, 0, None)
    p, z2 = count / total, 1.96**2
    middle, spread = p + z2 / (2 * total), math.sqrt(z2 * (p * (1 - p) + z2 / (4 * total)) / total)
    bounds = [rounded(100 * (middle + s) / (1 + z2 / total), 1) for s in (-spread, spread)]
    return Share(round(100 * p, 1), count, total, bounds)
