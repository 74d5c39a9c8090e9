"""The regressions, and the rules that set the thresholds."""

from collections.abc import Sequence
from statistics import median

from model.calibrate.judged import Beam, Row
from model.drafting.confidence import Calibration, CommonScale, Features, Rescaling, logistic, logit
from model.questions.faults import LABELS
from model.training.logistic import fit, rescaled
from model.writer.calibration import draft_features, title_features
from model.writer.outputs import RawDraft

WORTH = {"lose": 0.0, "tie": 0.0, "win": 0.5, "ready": 1.0}
NEEDLESS = 0.4  # the share of its worth that a draft keeps where the title could have stood
LOSS_COUNTS = 4  # times as much as any other outcome
# A report needs a sure diagnosis more than a sure draft: a reviewer can mend a draft.
THRESHOLD, NEEDS_WORK = 0.35, 0.7
SURELY_BAD = 0.6
SAME_TITLE = 0.6
SLIGHT_RIDGE = 0.1
Weights = dict[str, float]


def of_title(row: Row) -> Features:
    return title_features("?" * row.asks, [row.labels[name] for name in LABELS], row.head)


def of_draft(row: Row, draft: Beam) -> Features:
    raw = RawDraft("", "better", draft.log_probs, draft.grades)
    return of_title(row) | draft_features(raw)


def judged_drafts(rows: Sequence[Row]) -> list[tuple[Features, str, bool]]:
    """(features, grade, needed) for each judged draft."""
    return [
        (of_draft(row, draft), draft.judged, bool(row.needed))
        for row in rows
        for draft in row.drafts
        if draft.judged
    ]


def fit_diagnosis(rows: Sequence[Row]) -> dict[str, Weights]:
    judged = [row for row in rows if row.needed is not None]
    labelled = [row for row in rows if row.verdict]
    without_head = [
        {name: x for name, x in of_title(row).items() if name != "head"} for row in rows
    ]
    return {
        "head": fit(without_head, [row.head for row in rows]),
        "needs_work": fit([*map(of_title, judged)], [bool(row.needed) for row in judged]),
        "bad": fit([*map(of_title, labelled)], [row.verdict == "bad" for row in labelled]),
    }


def fit_confidence(rows: Sequence[Row]) -> Weights:
    """Order drafts by their worth, with losses counted several times; then scale the score to the
    chance that the title needed an edit and the draft won."""
    features, grades, needs = zip(*judged_drafts(rows), strict=True)
    outcomes = list(zip(grades, needs, strict=True))
    worth = [WORTH[grade] * (1 if needed else NEEDLESS) for grade, needed in outcomes]
    order = fit(features, worth, [LOSS_COUNTS if grade == "lose" else 1 for grade in grades])
    return rescaled(order, features, [needed and WORTH[grade] > 0 for grade, needed in outcomes])


def best_confidence(row: Row, weights: Weights) -> float:
    usable = (draft for draft in row.drafts if draft.usable)
    return max((logistic(weights, of_draft(row, draft)) for draft in usable), default=0.0)


def fit_writer(rows: Sequence[Row], diagnosis: dict[str, Weights]) -> Calibration:
    weights = fit_confidence(rows)
    bars = {"needs_work": NEEDS_WORK, "bad": SURELY_BAD}
    faulty = [
        row
        for row in rows
        if any(logistic(diagnosis[name], of_title(row)) >= bar for name, bar in bars.items())
    ]
    reported = [sure for row in faulty if (sure := best_confidence(row, weights)) >= THRESHOLD]
    surely_bad = [f for f in map(of_title, rows) if logistic(diagnosis["bad"], f) >= SURELY_BAD]
    return Calibration(
        weights,
        threshold=THRESHOLD,
        needs_work=NEEDS_WORK,
        surest=round(median(reported), 2),
        surely_bad=SURELY_BAD,
        surest_diagnosis=round(median(logistic(diagnosis["needs_work"], f) for f in surely_bad), 2),
        same_title=SAME_TITLE,
    )


def _rescaling(chances: Sequence[float], outcomes: Sequence[float]) -> Rescaling:
    rows = [{"slope": logit(chance), "bias": 1.0} for chance in chances]
    return Rescaling(**fit(rows, outcomes, ridge=SLIGHT_RIDGE))


def fit_small_scale(rows: Sequence[Row]) -> CommonScale:
    """A title that was never judged, since the writer found it good, counts as not needed. A
    needed title whose draft was not judged counts by the chance that such a draft wins."""
    needed = [bool(row.needed) for row in rows]
    small = [row.small for row in rows]
    judged = [s for s in small if s.won is not None]
    wins = _rescaling([s.confidence for s in judged], [bool(s.won) for s in judged])
    drafted = [(s.confidence, n) for s, n in zip(small, needed, strict=True) if s.confidence]
    return CommonScale(
        _rescaling([sure for sure, _ in drafted], [n * wins.apply(sure) for sure, n in drafted]),
        _rescaling([s.needs_work for s in small], needed),
    )
