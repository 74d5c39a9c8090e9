"""The chance that a title needs work and that a draft is better: it ranks drafts and the queue."""

import json
import math
from dataclasses import asdict, dataclass
from pathlib import Path

CALIBRATION = "confidence.json"  # in a model folder
Features = dict[str, float]


@dataclass(frozen=True)
class Calibration:
    """One model's logistic regression over its own features, and its thresholds."""

    weights: dict[str, float]
    threshold: float  # a draft this sure is reported
    needs_work: float  # provided that the diagnosis is this sure of a fault
    surest: float = 0.0  # a report this sure is in the surer half
    surely_bad: float = 0.9  # a title this likely to be bad is worth a look even with no draft

    def confidence(self, features: Features) -> float:
        logit = sum(weight * features[name] for name, weight in self.weights.items())
        return 1 / (1 + math.exp(-max(logit, -30)))

    def save(self, folder: Path) -> None:
        text = json.dumps(asdict(self), indent=2)
        (folder / CALIBRATION).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Calibration":
        return cls(**json.loads((folder / CALIBRATION).read_bytes()))
