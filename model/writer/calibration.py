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
from model.drafting.heads import Head
from model.drafting.prepare import Prepared
from model.questions.faults import BAD, LABELS
from model.text.visible import visible
from model.writer.outputs import RawDraft, RawOutput
from model.writer.tokens import GRADES

FOLDER = Path(__file__).parent
DIAGNOSIS = "diagnosis.json"  # the weights of `needs_work`, of `bad`, and of the guess at `head`
# Below these chances that an edit is needed, a title gets no draft unless one is asked for.
# None may pass the chance from which a model server is asked, `model.server.drafting.UNCLEAR`.
CLEAR_IN_PREVIEW, CLEAR_HALFWAY, CLEAR = 0.05, 0.05, 0.35  # by each head, and by the diagnosis
GRADES_WELL = 0.5  # the chance of `ready` that a draft needs if its style was not asked for


@cache
def load_calibration() -> Calibration:
    return Calibration.load(FOLDER)


@cache
def _diagnosis_weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads((FOLDER / DIAGNOSIS).read_bytes())
    return weights


def title_features(title: str, labels: list[float], by_head: float | None) -> Features:
    """What is known of the asker's title before any draft is written. `by_head` is the head's
    chance that it needs an edit. For a writer that has no head, the labels give a guess at that."""
    chances = dict(zip(LABELS, labels, strict=True))
    features = {
        "bias": 1.0,
        "good": logit(chances["good"]),
        "bad": logit(sum(chances[fault] for fault in BAD)),
        "tag_prefix": chances["tag-prefix"],  # a fault that the blind judge often lets stand
        "asks": float(title.rstrip().endswith("?")),
    }
    if by_head is None:
        by_head = logistic(_diagnosis_weights()["head"], features)
    return features | {"head": logit(by_head)}


def draft_features(draft: RawDraft) -> Features:
    grades = dict(zip(GRADES, draft.grades, strict=True))
    return {
        "lose": logit(grades["lose"]),
        "tie": logit(grades["tie"]),
        "worst_token": min(draft.log_probs),  # a guess tends to show in one unlikely word
    }


def diagnose(title: str, output: RawOutput, head: Head | None) -> tuple[Diagnosis, Features]:
    """With the title's features, which are empty if the reading stopped before the labels. The raw
    chances call too many faults, because faulty titles were repeated in tuning."""
    by_head = head.chances(output.states)[0] if head and output.states else None
    if not output.labels:
        last_word = output.preview if by_head is None else by_head
        return Diagnosis(last_word if title else 0.0), {}
    features, weights = title_features(title, output.labels, by_head), _diagnosis_weights()
    needs_work, bad = (logistic(weights[name], features) for name in ("needs_work", "bad"))
    return Diagnosis(needs_work, bad, Diagnosis.from_chances(output.labels).faults), features


def needs_no_draft(title: str, so_far: RawOutput, head: Head | None) -> bool:
    """Whether no card would come of a question. Before the labels, only a head can tell."""
    found, _ = diagnose(title, so_far, head)
    if not so_far.labels:
        return head is not None and found.needs_work < CLEAR_HALFWAY
    return found.needs_work < CLEAR and found.bad < load_calibration().surely_bad


def _candidates(drafts: list[RawDraft]) -> list[RawDraft]:
    """A short title or a light edit often beats the asker's, and yet is not fit to submit."""
    ready = GRADES.index("ready")
    return [d for d in drafts if d.style == drafts[0].style or d.grades[ready] >= GRADES_WELL]


def calibrated(prepared: Prepared, output: RawOutput, head: Head | None) -> Generated:
    """Better titles go in order of confidence. No other style was judged, so each of those goes
    by mean log probability, and after the style that was asked for."""
    diagnosis, known = diagnose(prepared.title, output, head)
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
    return Generated(drafts, diagnosis, best_first=True)
