"""From the writer's raw chances to a diagnosis, and to drafts in order with their features.

The weights ship with the package, not in the built folder, so changing them needs no rebuild.
`python -m model.calibrate` fits them.
"""

import json
from functools import cache
from pathlib import Path
from statistics import fmean

from model.drafting.confidence import Calibration, Features, logistic, logit
from model.drafting.diagnosis import Diagnosis
from model.drafting.generator import Candidate, Generated
from model.drafting.prepare import Prepared
from model.questions.faults import BAD, LABELS
from model.text.visible import visible
from model.writer.outputs import RawDraft, RawOutput
from model.writer.tokens import GRADES

FOLDER = Path(__file__).parent
DIAGNOSIS = "diagnosis.json"  # the weights of `needs_work` and of `bad`
GRADES_WELL = 0.5  # the chance of `ready` that a draft needs if its style was not asked for


@cache
def load_calibration() -> Calibration:
    return Calibration.load(FOLDER)


@cache
def _diagnosis_weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads((FOLDER / DIAGNOSIS).read_bytes())
    return weights


def title_features(title: str, labels: list[float]) -> Features:
    """What is known of the asker's title before any draft is written."""
    chances = dict(zip(LABELS, labels, strict=True))
    return {
        "bias": 1.0,
        "good": logit(chances["good"]),
        "bad": logit(sum(chances[fault] for fault in BAD)),
        "tag_prefix": chances["tag-prefix"],  # a fault that the blind judge often lets stand
        "asks": float(title.endswith("?")),
    }


def draft_features(draft: RawDraft) -> Features:
    grades = dict(zip(GRADES, draft.grades, strict=True))
    return {
        "lose": logit(grades["lose"]),
        "tie": logit(grades["tie"]),
        "worst_token": min(draft.log_probs),  # a guess tends to show in one unlikely word
    }


def diagnose(title: str, labels: list[float]) -> Diagnosis:
    """The raw chances call too many faults, because faulty titles were repeated in tuning."""
    features, weights = title_features(title, labels), _diagnosis_weights()
    needs_work, bad = (logistic(weights[name], features) for name in ("needs_work", "bad"))
    return Diagnosis(needs_work, bad, Diagnosis.from_chances(labels).faults)


def _candidates(drafts: list[RawDraft]) -> list[RawDraft]:
    """A short title or a light edit often beats the asker's, and yet is not fit to submit."""
    ready = GRADES.index("ready")
    return [d for d in drafts if d.style == drafts[0].style or d.grades[ready] >= GRADES_WELL]


def calibrated(prepared: Prepared, output: RawOutput) -> Generated:
    """Better titles go in order of confidence. No other style was judged, so each of those goes
    by mean log probability, and after the style that was asked for."""
    known = title_features(prepared.title, output.labels) if output.labels else {}
    candidates = _candidates(output.drafts)
    likeliest = sorted(candidates, key=lambda draft: -fmean(draft.log_probs))
    drafts: list[Candidate] = []
    for style in dict.fromkeys(draft.style for draft in candidates):
        beams = [
            Candidate(visible(beam.title), known | draft_features(beam) if known else {}, style)
            for beam in likeliest
            if beam.style == style
        ]
        if known and style == "better":
            beams.sort(key=lambda draft: -load_calibration().confidence(draft.features))
        drafts += beams
    diagnosis = diagnose(prepared.title, output.labels) if known else Diagnosis()
    return Generated(drafts, diagnosis, best_first=True)
