"""Linear heads: small regressions over what a network has already worked out for a question.

They ship with the package, not in a model's folder, so changing one needs no new build. Each names
the model that it was fitted to, and means nothing for any other.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from model.arrays import Array

Inputs = dict[str, Array]  # vectors, by name
BIAS = "bias"


@dataclass(frozen=True)
class Head:
    model: str  # the version that it fits
    weights: dict[str, Array]  # [outputs, width] for each input, and [outputs] for BIAS
    settings: dict[str, float]

    def chances(self, inputs: Inputs) -> list[float]:
        scores = self.weights[BIAS] + sum(
            weights @ inputs[name] for name, weights in self.weights.items() if name != BIAS
        )
        return [float(chance) for chance in (1 + np.tanh(scores / 2)) / 2]  # the logistic function

    def save(self, path: Path) -> None:
        weights = {name: np.ascontiguousarray(x, np.float32) for name, x in self.weights.items()}
        save_file(weights, path, {"head": json.dumps([self.model, self.settings])})


def load_head(path: Path, version: str) -> Head | None:
    """The head in this file, if it fits the model with this version."""
    with safe_open(path, "numpy") as file:
        model, settings = json.loads(file.metadata()["head"])
        weights = {name: file.get_tensor(name) for name in sorted(file.keys())}
    return Head(model, weights, settings) if model == version else None
