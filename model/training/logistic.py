"""Logistic regression, for calibrating a model's chances."""

from collections.abc import Sequence

import numpy as np

from model.arrays import Array
from model.drafting.confidence import Features

RIDGE = 2.0
NEWTON_STEPS = 12


def fit_matrix(x: Array, y: Array, counts: Array | None = None, ridge: float = RIDGE) -> Array:
    """A weight for each column of x."""
    n = np.ones(len(y)) if counts is None else counts
    weights, penalty = np.zeros(x.shape[1]), ridge * np.eye(x.shape[1])
    for _ in range(NEWTON_STEPS):
        p = 1 / (1 + np.exp(-x @ weights))
        gradient = x.T @ (n * (p - y)) + penalty @ weights
        weights -= np.linalg.solve((x.T * n * p * (1 - p)) @ x + penalty, gradient)
    return weights


def fit(
    rows: Sequence[Features],
    outcomes: Sequence[float],
    counts: Sequence[float] | None = None,
    ridge: float = RIDGE,
) -> dict[str, float]:
    """A weight for each feature. Outcomes are from 0 to 1, and a row may count more than once."""
    x, y = np.array([list(row.values()) for row in rows]), np.array(outcomes)
    weights = fit_matrix(x, y, None if counts is None else np.array(counts), ridge)
    return dict(zip(rows[0], weights.round(4).tolist(), strict=True))


def rescaled(
    weights: dict[str, float], rows: Sequence[Features], outcomes: Sequence[float]
) -> dict[str, float]:
    """Weights that keep the rows' order, but give the chance of these outcomes."""
    scores = [sum(weights[name] * value for name, value in row.items()) for row in rows]
    scale = fit([{"bias": 1.0, "slope": score} for score in scores], outcomes)
    scaled = {name: weight * scale["slope"] for name, weight in weights.items()}
    scaled["bias"] += scale["bias"]
    return {name: round(weight, 4) for name, weight in scaled.items()}
