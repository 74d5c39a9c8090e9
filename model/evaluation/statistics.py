"""Intervals and tests, seeded so that a report can be reproduced."""

import math

import numpy as np

RESAMPLES = 1000


def resampled_means(values: np.ndarray) -> np.ndarray:
    """[RESAMPLES, ...]. Arrays of the same length are resampled alike, which pairs them."""
    random, n = np.random.default_rng(0), len(values)
    counts = (np.bincount(random.integers(n, size=n), minlength=n) for _ in range(RESAMPLES))
    return np.array([count @ values / n for count in counts])


def interval(means: np.ndarray) -> list[float]:
    """The middle 95% of resampled means."""
    return [round(float(bound), 2) for bound in np.percentile(means, [2.5, 97.5])]


def p_value(differences: np.ndarray) -> float:
    """Two-sided, from the resampled means of a paired difference."""
    tail = min((differences <= 0).sum(), (differences >= 0).sum())
    return min(1.0, round(float(2 * (tail + 1) / (len(differences) + 1)), 4))


def share(count: int, total: int) -> dict[str, object]:
    """A percentage with its 95% Wilson interval."""
    if not total:
        return {"percent": None, "count": 0, "of": 0, "interval": None}
    p, z2 = count / total, 1.96**2
    middle, spread = p + z2 / (2 * total), math.sqrt(z2 * (p * (1 - p) + z2 / (4 * total)) / total)
    bounds = [round(100 * (middle + s) / (1 + z2 / total), 1) for s in (-spread, spread)]
    return {"percent": round(100 * p, 1), "count": count, "of": total, "interval": bounds}
