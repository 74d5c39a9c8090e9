"""From the writer's raw chances to a diagnosis, and to the features that confidence weighs.

The weights ship with the package, not in the built folder, so changing them needs no rebuild.
"""

import math
from pathlib import Path
from statistics import fmean

from model.drafting.confidence import Calibration, Features
from model.drafting.diagnosis import Diagnosis
from model.drafting.generator import Draft, Generated
from model.drafting.prepare import Prepared
from model.questions.faults import LABELS
from model.text.visible import visible
from model.writer.outputs import RawDraft, RawOutput
from model.writer.tokens import GRADES

LEAST_CHANCE = 1e-3  # keeps a logit finite


def load_calibration() -> Calibration:
    return Calibration.load(Path(__file__).parent)


def _logit(chance: float) -> float:
    return math.log((chance + LEAST_CHANCE) / (1 - chance + LEAST_CHANCE))


def features(output: RawOutput, draft: RawDraft) -> Features:
    if not output.labels:
        return {}
    grades = dict(zip(GRADES, draft.grades, strict=True))
    return {
        "bias": 1.0,
        "good": _logit(output.labels[LABELS.index("good")]),
        "wins": _logit(grades["win"] + grades["ready"]),
        "likelihood": fmean(draft.log_probs),
    }


def calibrated(prepared: Prepared, output: RawOutput) -> Generated:
    likeliest = sorted(output.drafts, key=lambda draft: -fmean(draft.log_probs))
    drafts = [Draft(visible(d.title), features(output, d), d.style) for d in likeliest]
    diagnosis = Diagnosis.from_chances(output.labels) if output.labels else Diagnosis()
    return Generated(drafts, diagnosis)
