"""Score systems on the same questions."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from model.drafting.suggestion import Suggestion
from model.evaluation import baselines, statistics
from model.evaluation.metrics import rouge_l, rouge_n
from model.evaluation.selector import Selector, selector
from model.pointer.text.paper import COMMENTS, language_of
from model.questions.question import Question
from model.text.overlap import tokens

METRICS = ("rouge_l", "rouge_1", "rouge_2", "bleu_1", "bleu_2", "bleu_3", "bleu_4")
LANGUAGES = (*sorted(COMMENTS), "other")
SCORE_BANDS = ("below 0", "0", "1 to 4", "5 or more", "unknown")
ANY_SCORE, ANY_GAP = (0.0, 100.0), (-100.0, 100.0)
_BLEU_WEIGHTS = [(1 / n,) * n for n in (1, 2, 3, 4)]
_ADD_ONE = SmoothingFunction().method2


@dataclass(frozen=True)
class System:
    name: str
    titles: list[str]  # one for each question; empty where it has none
    suggestions: list[Suggestion] | None = None  # a model's


@dataclass(frozen=True)
class Group:
    """Some of the questions, such as those in one language."""

    n: int
    means: dict[str, float]  # by metric
    interval: list[float]  # of ROUGE-L

    def as_json(self) -> dict[str, Any]:
        return {"n": self.n, **self.means, "interval": self.interval}


@dataclass(frozen=True)
class Paired:
    """A system's ROUGE-L less that of another, on the same questions."""

    against: str
    rouge_l: float
    interval: list[float]
    p: float


@dataclass(frozen=True)
class Result:
    system: str
    n: int
    means: dict[str, float]  # by metric
    intervals: dict[str, list[float]]
    paired: Paired | None  # against the first system
    by_language: dict[str, Group]
    by_score: dict[str, Group]
    selector: Selector | None

    def as_json(self) -> dict[str, Any]:
        return (
            {"system": self.system, "n": self.n, **self.means, "intervals": self.intervals}
            | ({"paired": asdict(self.paired)} if self.paired else {})
            | {"by_language": {name: group.as_json() for name, group in self.by_language.items()}}
            | {"by_score": {name: group.as_json() for name, group in self.by_score.items()}}
            | ({"selector": asdict(self.selector)} if self.selector else {})
        )


def scores(title: str, references: Sequence[str]) -> list[float]:
    """In the order of METRICS. With several references, ROUGE takes the closest."""
    words, wanted = tokens(title), [tokens(reference) for reference in references]
    rouges = [(rouge_l(words, r), rouge_n(words, r, 1), rouge_n(words, r, 2)) for r in wanted]
    bleus = sentence_bleu(wanted, words, _BLEU_WEIGHTS, _ADD_ONE)
    return [*map(max, zip(*rouges, strict=True)), *(100 * bleu for bleu in bleus)]


def model_system(name: str, suggestions: list[Suggestion]) -> System:
    return System(
        name, [made.titles[0] if made.titles else "" for made in suggestions], suggestions
    )


def other_systems(
    questions: Sequence[Question], originals: Sequence[Question], corpus: Sequence[Question]
) -> list[System]:
    retrieval = baselines.TfIdf(corpus)
    systems = [
        System("unchanged", [question.title for question in questions]),
        System("first-sentence", list(map(baselines.first_sentence, questions))),
        System("tf-idf", list(map(retrieval.title, questions, originals))),
    ]
    for peer in dict.fromkeys(name for question in questions for name in question.peers):
        systems.append(System(peer, [question.peers.get(peer, "") for question in questions]))
    return [system for system in systems if any(system.titles)]


def _band(score: int | None) -> str:
    below, zero, low, high, unknown = SCORE_BANDS
    if score is None:
        return unknown
    return below if score < 0 else zero if score == 0 else low if score < 5 else high


def _means(values: np.ndarray) -> dict[str, float]:
    return dict(zip(METRICS, values.mean(0).round(2).tolist(), strict=True))


def _interval(values: np.ndarray) -> list[float]:
    return statistics.interval_of_mean(values, ANY_SCORE)


def _groups(names: list[str], order: Sequence[str], values: np.ndarray) -> dict[str, Group]:
    """`names` gives each row's group."""
    parts = {name: values[np.array(names) == name] for name in order if name in names}
    return {
        name: Group(len(part), _means(part), _interval(part[:, 0])) for name, part in parts.items()
    }


def evaluate(
    questions: Sequence[Question], systems: Sequence[System], rows: Sequence[int] | None = None
) -> list[Result]:
    """A result for each system. Titles are scored on `rows`, by default all with a reference, and
    a missing title scores 0. The selector is measured on every question."""
    if rows is None:
        rows = [i for i, question in enumerate(questions) if question.references]
    languages = [language_of(questions[i].tags) or "other" for i in rows]
    bands = [_band(questions[i].score) for i in rows]
    results: list[Result] = []
    for system in systems:
        values = np.array([scores(system.titles[i], questions[i].references) for i in rows])
        means, paired = _means(values), None
        if not results:
            first_values = values
        else:
            gaps = values[:, 0] - first_values[:, 0]
            paired = Paired(
                results[0].system,
                statistics.rounded(means["rouge_l"] - results[0].means["rouge_l"]),
                statistics.interval_of_mean(gaps, ANY_GAP),
                statistics.p_value(gaps),
            )
        result = Result(
            system.name,
            len(rows),
            means,
            dict(zip(METRICS, map(_interval, values.T), strict=True)),
            paired,
            _groups(languages, LANGUAGES, values),
            _groups(bands, SCORE_BANDS, values),
            selector(questions, system.suggestions) if system.suggestions else None,
        )
        results.append(result)
    return results
