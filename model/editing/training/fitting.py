"""Fit the two halves of a `classifier`, and write them as it reads them."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from scipy import optimize, sparse, special

from model.arrays import Array
from model.editing.classifier import Example, Tree
from model.editing.table import packed

FOLDS = 5
TREES = 200
BOOSTING = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 16,
    "max_depth": 6,
    "min_data_in_leaf": 15,
    "lambda_l2": 5,
    "feature_fraction": 0.5,
    "use_missing": False,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


def _cue_matrix(rows: Sequence[list[str]], least: int) -> tuple[list[str], Any]:
    times = Counter(cue for row in rows for cue in dict.fromkeys(row))
    places = {cue: n for n, cue in enumerate(cue for cue in times if times[cue] >= least)}
    columns = [sorted({places[cue] for cue in row if cue in places}) for row in rows]
    starts = np.cumsum([0, *map(len, columns)])
    cells = np.ones(starts[-1]), [n for row in columns for n in row], starts
    return list(places), sparse.csr_array(cells, shape=(len(rows), len(places)))


def _logistic(x: Any, y: Array, ridge: float) -> Array:
    """Logistic regression over more features than `model.training.logistic` could hold."""

    def loss(weights: Array) -> tuple[float, Array]:
        scores = x @ weights
        value = (np.logaddexp(0, scores) - y * scores).sum() + ridge / 2 * weights @ weights
        return value, x.T @ (special.expit(scores) - y) + ridge * weights

    start = np.zeros(x.shape[1])
    found = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 120})
    return np.asarray(found.x)


def fit_linear(rows: Sequence[list[str]], outcomes: Sequence[bool], path: Path) -> None:
    cues, x = _cue_matrix(rows, least=5)
    weights = _logistic(x, np.array(outcomes), ridge=4)
    path.write_bytes(packed(dict(zip(cues, weights.tolist(), strict=True))))


def _nested(node: dict[str, Any]) -> Tree:
    if "leaf_value" in node:
        return round(node["leaf_value"], 3)
    children = _nested(node["left_child"]), _nested(node["right_child"])
    return [node["split_feature"], round(node["threshold"], 4), *children]


def _boosted(x: Array, y: Array, weights: Array) -> lightgbm.Booster:
    return lightgbm.train(BOOSTING, lightgbm.Dataset(x, y, weight=weights), TREES)


def fit(examples: Sequence[Example], y: Array, posts: Array, stem: Path) -> Array:
    """Write a model, and return each example's chance by a model that has not seen its post."""
    cues, x = _cue_matrix([example.cues for example in examples], least=2)
    folds = [posts % FOLDS == fold for fold in range(FOLDS)]
    # The trees must learn how far to trust the linear score of a post that it was not fitted on.
    scores, chances = np.zeros(len(y)), np.zeros(len(y))
    for held in folds:
        scores[held] = x[held] @ _logistic(x[~held], y[~held], ridge=1)
    dense = np.column_stack([scores, [list(example.measures.values()) for example in examples]])
    # One pasted log of 300 lines should not outweigh ten posts.
    weights = np.minimum(1, np.sqrt(30 / np.bincount(posts)[posts]))
    for held in folds:
        chances[held] = _boosted(dense[~held], y[~held], weights[~held]).predict(dense[held])
    linear = dict(zip(cues, _logistic(x, y, ridge=1).tolist(), strict=True))
    trees = _boosted(dense, y, weights).dump_model()["tree_info"]
    saved = {
        "measures": ["linear score", *examples[0].measures],
        "trees": [_nested(tree["tree_structure"]) for tree in trees],
    }
    stem.with_suffix(".bin").write_bytes(packed(linear))
    stem.with_suffix(".json").write_text(json.dumps(saved, separators=(",", ":")) + "\n", "utf-8")
    return chances
