"""What a study's ratings add up to."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import binary_distance, interval_distance

from bot.evaluation.study_protocols import MODEL, PAIR, PROTOCOLS, RATING, SCALE
from model.evaluation import statistics
from storage.studies import Answers, Item, Rating, Study

MEAN = "mean"  # the one figure that is on the scale of 1 to 5; the others are percentages
RATINGS, PERCENTAGES = (1.0, 5.0), (0.0, 100.0)  # the bounds of each
Outcome = dict[str, float]  # what one answer adds to each figure


@dataclass(frozen=True)
class Estimate:
    mean: float
    interval: list[float]


@dataclass(frozen=True)
class StudyResult:
    """One system on one criterion, by one kind of rater."""

    rated_by: str
    raters: int
    criterion: str
    system: str
    alpha: float | None  # the raters' agreement
    items: int
    figures: dict[str, Estimate]

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        figures = fields.pop("figures")
        return {**fields, **figures}


def _agreement(ratings: Sequence[Rating], criterion: str, numeric: bool) -> float | None:
    """Krippendorff's alpha, where at least two raters share an item."""
    raters_of = Counter(rating.item for rating in ratings)
    answers = [(r.rater, r.item, r.answers[criterion]) for r in ratings if raters_of[r.item] > 1]
    if not answers:
        return None
    data = [(rater, item, int(answer) if numeric else answer) for rater, item, answer in answers]
    distance = interval_distance if numeric else binary_distance
    return statistics.rounded(AnnotationTask(data, distance).alpha())


def _outcome(item: Item, answers: Answers, criterion: str) -> Outcome:
    answer = answers[criterion]
    if answer in SCALE:
        bands = {"low": answer in "12", "medium": answer == "3", "high": answer in "45"}
        return {MEAN: int(answer)} | {name: 100 * is_in for name, is_in in bands.items()}
    ours = PAIR[item.systems.index(MODEL)]
    if criterion == "ready":
        return {"won and ready": 100 * (answer == "yes" and answers["better"] == ours)}
    lost = answer not in (ours, "tie")
    return {"win": 100 * (answer == ours), "lose": 100 * lost, "tie": 100 * (answer == "tie")}


def _estimates(of_items: Sequence[list[Outcome]]) -> dict[str, Estimate]:
    """Means over items, with intervals that resample items, since raters share them."""
    values = np.array([np.mean([list(one.values()) for one in item], 0) for item in of_items])
    bounds = [
        statistics.interval_of_mean(column, RATINGS if name == MEAN else PERCENTAGES)
        for name, column in zip(of_items[0][0], values.T, strict=True)
    ]
    estimates = map(Estimate, values.mean(0).round(2).tolist(), bounds)
    return dict(zip(of_items[0][0], estimates, strict=True))


def results(study: Study, ratings: Sequence[Rating]) -> Iterator[StudyResult]:
    """People and models are never pooled."""
    one_title = study.protocol == RATING
    for kind in sorted({rating.kind for rating in ratings}):
        given = [rating for rating in ratings if rating.kind == kind]
        raters = len({rating.rater for rating in given})
        for criterion in PROTOCOLS[study.protocol]:
            outcomes: dict[str, dict[int, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
            for rating in given:
                item = study.items[rating.item]
                system = item.systems[0] if one_title else MODEL
                outcomes[system][rating.item].append(_outcome(item, rating.answers, criterion))
            alpha = _agreement(given, criterion, numeric=one_title)
            for system, by_item in sorted(outcomes.items()):
                figures = _estimates(list(by_item.values()))
                yield StudyResult(kind, raters, criterion, system, alpha, len(by_item), figures)
