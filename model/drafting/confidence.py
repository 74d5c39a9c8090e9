"""Confidence: the chance that a blind judge would have the title edited, and prefer the draft.

Every model gives it on this one scale, so that one queue and one threshold serve them all.
"""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

CALIBRATION = "confidence.json"  # in a model folder
LEAST_CHANCE = 1e-3  # keeps a logit finite
Features = dict[str, float]


def logit(chance: float) -> float:
    return math.log((chance + LEAST_CHANCE) / (1 - chance + LEAST_CHANCE))


def logistic(weights: dict[str, float], features: Features) -> float:
    total = sum(weight * features[name] for name, weight in weights.items())
    return 1 / (1 + math.exp(-max(total, -30)))


class Rescaling(NamedTuple):
    """Platt scaling. It corrects chances and keeps their order."""

    slope: float
    bias: float

    def apply(self, chance: float) -> float:
        """A chance of 0, which stands for no usable draft, stays 0."""
        features = {"bias": 1.0, "slope": logit(chance)}
        return logistic(self._asdict(), features) if chance else 0.0


class CommonScale(NamedTuple):
    """For a model that was fitted to other labels: from its own chances to the blind judge's."""

    confidence: Rescaling
    needs_work: Rescaling


@dataclass(frozen=True)
class Calibration:
    """One model's logistic regression over its own features, and thresholds on its own scale."""

    weights: dict[str, float]
    threshold: float  # a draft this sure is reported
    needs_work: float  # provided that the diagnosis is this sure of a fault, or `surely_bad`
    surest: float = 0.0  # a report this sure is in the surer half
    surely_bad: float = 0.9  # a title this likely to be bad is worth a look even with no draft
    surest_diagnosis: float = 0.0  # `surest` for reports without drafts, by their `needs_work`
    same_title: float = 0.75  # drafts that share this much of their words count as one
    common_scale: CommonScale | None = None  # set by the generator, and not saved

    def confidence(self, features: Features) -> float:
        return logistic(self.weights, features)

    def on_common_scale(self, confidence: float, needs_work: float) -> tuple[float, float]:
        """The two chances as people see them."""
        if scale := self.common_scale:
            return scale.confidence.apply(confidence), scale.needs_work.apply(needs_work)
        return confidence, needs_work

    def save(self, folder: Path) -> None:
        saved = {name: value for name, value in asdict(self).items() if name != "common_scale"}
        (folder / CALIBRATION).write_text(json.dumps(saved, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Calibration":
        return cls(**json.loads((folder / CALIBRATION).read_bytes()))
