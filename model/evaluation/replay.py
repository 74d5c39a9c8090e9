"""Score systems on the same questions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from model.drafting.drafter import Drafter
from model.drafting.names import invented
from model.drafting.rules import is_cosmetic
from model.drafting.suggestion import Suggestion
from model.evaluation import baselines, statistics
from model.evaluation.metrics import rouge_l, rouge_n
from model.pointer.text.paper import language_of
from model.questions.faults import BAD, FAULTS
from model.questions.question import Question
from model.text.extract import extract
from model.text.overlap import tokens

METRICS = ("rouge_l", "rouge_1", "rouge_2", "bleu_1", "bleu_2", "bleu_3", "bleu_4")
_BLEU_WEIGHTS = [(1 / n,) * n for n in (1, 2, 3, 4)]
_ADD_ONE = SmoothingFunction().method2


@dataclass
class System:
    name: str
    titles: list[str]
    suggestions: list[Suggestion] | None = None


def scores(title: str, references: Sequence[str]) -> list[float]:
    """In the order of METRICS. With several references, ROUGE takes the closest."""
    words, wanted = tokens(title), [tokens(reference) for reference in references]
    rouges = [(rouge_l(words, r), rouge_n(words, r, 1), rouge_n(words, r, 2)) for r in wanted]
    bleus = sentence_bleu(wanted, words, _BLEU_WEIGHTS, _ADD_ONE)
    return [*map(max, zip(*rouges, strict=True)), *(100 * bleu for bleu in bleus)]


def model_system(name: str, drafter: Drafter, questions: Iterable[Question]) -> System:
    made = [suggestion for _, suggestion in drafter.suggest(questions)]
    return System(name, ["".join(suggestion.titles[:1]) for suggestion in made], made)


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


def _needs_work(question: Question) -> bool | None:
    if question.label:
        return question.label in FAULTS
    if question.title and question.references:
        return not is_cosmetic(question.title, question.references[0])
    return None


def selector(questions: Sequence[Question], suggestions: Sequence[Suggestion]) -> dict[str, Any]:
    rows = [(q, s) for q, s in zip(questions, suggestions, strict=True)]
    judged = [(q, _needs_work(q)) for q, s in rows if s.report and _needs_work(q) is not None]
    needless = [q for q, needs_work in judged if not needs_work and q.label != "hopeless"]
    bad = [s.report for q, s in rows if q.label in BAD]
    made_up = sum(any(invented(t, _text(q)) for t in s.titles) for q, s in rows)
    return {
        "coverage": statistics.share(
            sum(s.report for _, s in rows), sum(bool(q.title) for q, _ in rows)
        ),
        "precision": statistics.share(sum(bool(need) for _, need in judged), len(judged)),
        "needless": statistics.share(len(needless), len(judged)),
        "bad_reported": statistics.share(sum(bad), len(bad)),
        "invented": statistics.share(made_up, len(rows)),
        "no_draft": statistics.share(sum(not s.titles for _, s in rows), len(rows)),
    }


def _text(question: Question) -> str:
    return extract(question.body).with_heading(question.title, question.tags)


def _band(score: int | None) -> str:
    if score is None:
        return "unknown"
    return "below 0" if score < 0 else "0" if score == 0 else "1 to 4" if score < 5 else "5 or more"


def _by(groups: list[str], values: np.ndarray) -> dict[str, dict[str, Any]]:
    found = {}
    for name in sorted(set(groups)):
        part = values[np.array(groups) == name]
        means = dict(zip(METRICS, part.mean(0).round(2).tolist(), strict=True))
        bounds = statistics.interval(statistics.resampled_means(part[:, 0]))
        found[name] = {"n": len(part), **means, "interval": bounds}
    return found


def evaluate(questions: Sequence[Question], systems: Sequence[System]) -> list[dict[str, Any]]:
    """A result for each system, over the rows that have a reference. A missing title scores 0."""
    rows = [i for i, question in enumerate(questions) if question.references]
    languages = [language_of(questions[i].tags) or "other" for i in rows]
    bands = [_band(questions[i].score) for i in rows]
    results: list[dict[str, Any]] = []
    for system in systems:
        values = np.array([scores(system.titles[i], questions[i].references) for i in rows])
        means = statistics.resampled_means(values)
        result: dict[str, Any] = {"system": system.name, "n": len(rows)}
        result |= dict(zip(METRICS, values.mean(0).round(2).tolist(), strict=True))
        result["intervals"] = dict(zip(METRICS, map(statistics.interval, means.T), strict=True))
        if not results:
            first = means
        else:
            gap = means[:, 0] - first[:, 0]
            test = {"interval": statistics.interval(gap), "p": statistics.p_value(gap)}
            difference = round(result["rouge_l"] - results[0]["rouge_l"], 2)
            result["paired"] = {"against": systems[0].name, "rouge_l": difference, **test}
        result |= {"by_language": _by(languages, values), "by_score": _by(bands, values)}
        if system.suggestions:
            result["selector"] = selector(questions, system.suggestions)
        results.append(result)
    return results


def extremes(questions: Sequence[Question], system: System, count: int = 8) -> dict[str, list[Any]]:
    """The system's best and worst rows, as (ROUGE-L, question, title)."""
    rows = zip(questions, system.titles, strict=True)
    scored = [(scores(title, q.references)[0], q, title) for q, title in rows if q.references]
    scored.sort(key=lambda row: -row[0])
    return {"Best": scored[:count], "Worst": scored[::-1][:count]}
