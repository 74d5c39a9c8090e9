"""Fit a head's outputs to inputs that are thousands of numbers wide."""

from collections.abc import Mapping, Sequence

import numpy as np

from model.arrays import Array
from model.drafting.heads import BIAS, Inputs
from model.training.logistic import fit_matrix

COMPONENTS = 400  # the ridge would leave little weight on the rest
FOLDS = 5
LOOSE = 10.0  # the value of the bias's column, which all but frees it from the ridge


class Basis:
    """The principal components of some inputs, each scaled to its given spread. The greater an
    input's spread, the less the ridge holds its weights back."""

    def __init__(self, rows: Sequence[Inputs], spreads: Mapping[str, float]) -> None:
        self.widths = {name: len(rows[0][name]) for name in spreads}
        x = self._joined(rows)
        each = [np.full(width, spreads[name] / width**0.5) for name, width in self.widths.items()]
        self.mean, scale = x.mean(axis=0), np.concatenate(each) / (x.std(axis=0) + 1e-6)
        _, _, axes = np.linalg.svd((x - self.mean) * scale, full_matrices=False)
        self.axes = axes[:COMPONENTS] * scale

    def _joined(self, rows: Sequence[Inputs]) -> Array:
        return np.array([np.concatenate([row[n] for n in self.widths]) for row in rows], np.float64)

    def project(self, rows: Sequence[Inputs]) -> Array:
        """[rows, components and then the bias]"""
        x = (self._joined(rows) - self.mean) @ self.axes.T
        return np.column_stack([x, np.full(len(x), LOOSE)])

    def unproject(self, weights: Array) -> dict[str, Array]:
        """From [outputs, components and then the bias] to a head's weights."""
        wide = weights[:, :-1] @ self.axes
        parts = np.split(wide, np.cumsum(list(self.widths.values()))[:-1], axis=1)
        bias = weights[:, -1] * LOOSE - wide @ self.mean
        return dict(zip(self.widths, parts, strict=True)) | {BIAS: bias}


def out_of_fold(x: Array, y: Array, ridge: float) -> Array:
    """Each row's score from a fit that has not seen it."""
    folds, scores = np.arange(len(y)) % FOLDS, np.zeros(len(y))
    for fold in range(FOLDS):
        seen = folds != fold
        scores[~seen] = x[~seen] @ fit_matrix(x[seen], y[seen], ridge=ridge)
    return scores


def auc(scores: Sequence[float], outcomes: Sequence[bool]) -> float:
    """The chance that a row with the outcome scores above one without."""
    x, y = np.array(scores), np.array(outcomes)
    return float((np.sign(x[y, None] - x[~y]).mean() + 1) / 2)
