"""Blind studies: what raters are asked, and the tables that their answers make."""

from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import binary_distance, interval_distance

from model.drafting.drafter import Drafter
from model.errors import ModelError
from model.evaluation import statistics
from model.evaluation.selection import hidden
from model.questions.question import Question
from model.text.extract import extract

ASKER, MODEL = "asker", "model"
_PAIR, _SCALE = ("a", "b", "tie"), ("1", "2", "3", "4", "5")
# protocol -> criterion -> (what the rater is asked, the possible answers)
PROTOCOLS: dict[str, dict[str, tuple[str, tuple[str, ...]]]] = {
    "pairwise": {
        "clearness": ("Which title is clearer?", _PAIR),
        "fitness": ("Which fits the question better?", _PAIR),
        "willingness": ("Which would you rather respond to?", _PAIR),
    },
    "rating": {
        "naturalness": ("How grammatical and fluent is the title?", _SCALE),
        "relevance": ("How relevant is it to the question?", _SCALE),
    },
    "overall": {
        "better": ("Which title is clearer, truer and more inviting?", _PAIR),
        "ready": ("Could the better one be submitted as it stands?", ("yes", "no")),
    },
}
Item = dict[str, Any]


def draw(
    protocol: str, questions: list[Question], models: dict[str, Drafter], size: int, reported: bool
) -> list[tuple[Question, dict[str, str]]]:
    """The first questions that suit the protocol, each with its systems' titles.

    A rating study hides the asker's title from the models, and rates it beside theirs. The others
    set a low-score question's title against one model's draft.
    """
    rating, rows = protocol == "rating", []
    if not rating and len(models) > 1:
        raise ModelError(f"the {protocol} protocol takes one model; rating takes several")
    if rating and reported:
        raise ModelError("the rating protocol hides the title, so nothing would be reported")
    for question in questions:
        if not rating and (not question.title or (question.score or 0) >= 1):
            continue
        shown = hidden(question) if rating else question
        made = [drafter.suggest_one(shown) for drafter in models.values()]
        if all(suggestion.titles for suggestion in made) and (made[0].report or not reported):
            titles = dict(
                zip(models if rating else [MODEL], (s.titles[0] for s in made), strict=True)
            )
            asked = question.title or "".join(question.references[:1])
            rows.append((question, titles | ({ASKER: asked} if asked else {})))
        if len(rows) == size:
            break
    if not rows:
        raise ModelError(f"no question suits the {protocol} protocol")
    return rows


def items(protocol: str, rows: Sequence[tuple[Question, dict[str, str]]], seed: int) -> list[Item]:
    """`rows` pairs each question with its systems' titles. Both orders are shuffled."""
    random, made = Random(seed), []
    for question, titles in rows:
        blocks = extract(question.body).blocks
        body = "\n".join("\n".join(b.text.split("\n")[:15]) for b in blocks)
        shown = {"tags": " ".join(question.tags), "body": body[:4000]}
        systems = random.sample(list(titles), len(titles))
        for group in [[system] for system in systems] if protocol == "rating" else [systems]:
            made.append(shown | {"systems": group, "titles": [titles[name] for name in group]})
    return random.sample(made, len(made))


def _agreement(ratings: Sequence[dict[str, Any]], criterion: str, numeric: bool) -> float | None:
    """Krippendorff's alpha, where at least two raters share an item."""
    data = [(r["rater"], r["item"], r["answers"][criterion]) for r in ratings]
    shared = {item for item, count in Counter(row[1] for row in data).items() if count > 1}
    data = [(rater, item, int(a) if numeric else a) for rater, item, a in data if item in shared]
    if not data:
        return None
    distance = interval_distance if numeric else binary_distance
    return round(float(AnnotationTask(data, distance).alpha()), 2)


def _summary(by_item: dict[int, list[list[float]]], names: Sequence[str]) -> dict[str, Any]:
    """Means over items, with intervals that resample items, since raters share them."""
    values = np.array([np.mean(rows, 0) for rows in by_item.values()])
    bounds = map(statistics.interval, statistics.resampled_means(values).T)
    means = values.mean(0).round(2).tolist()
    return {"items": len(values)} | {
        name: {"mean": mean, "interval": bound}
        for name, mean, bound in zip(names, means, bounds, strict=True)
    }


def _outcome(item: Item, answers: dict[str, str], criterion: str) -> dict[str, float]:
    answer = answers[criterion]
    if answer in _SCALE:
        bands = {"low": answer in "12", "medium": answer == "3", "high": answer in "45"}
        return {"mean": int(answer)} | {name: 100 * is_in for name, is_in in bands.items()}
    ours = _PAIR[item["systems"].index(MODEL)]
    if criterion == "ready":
        return {"won and ready": 100 * (answer == "yes" and answers["better"] == ours)}
    lost = answer not in (ours, "tie")
    return {"win": 100 * (answer == ours), "lose": 100 * lost, "tie": 100 * (answer == "tie")}


def tables(protocol: str, made: list[Item], ratings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A row for each kind of rater, criterion and system. People and models are never pooled."""
    rows = []
    for kind in sorted({rating["kind"] for rating in ratings}):
        given = [rating for rating in ratings if rating["kind"] == kind]
        for criterion in PROTOCOLS[protocol]:
            systems: dict[str, dict[int, list[list[float]]]] = {}
            for rating in given:
                item = made[rating["item"]]
                outcome = _outcome(item, rating["answers"], criterion)
                by_item = systems.setdefault(
                    item["systems"][0] if protocol == "rating" else MODEL, {}
                )
                by_item.setdefault(rating["item"], []).append(list(outcome.values()))
            about = {
                "rated_by": kind,
                "raters": len({r["rater"] for r in given}),
                "criterion": criterion,
            }
            alpha = _agreement(given, criterion, protocol == "rating")
            for system, by_item in sorted(systems.items()):
                rows.append(
                    about | {"system": system, "alpha": alpha} | _summary(by_item, list(outcome))
                )
    return rows
