"""The last step of drafting: check the drafts, rank them, and decide whether to report."""

from collections.abc import Iterable, Sequence

from model.drafting.confidence import Calibration
from model.drafting.generator import Draft, Excerpt, Generated
from model.drafting.prepare import Prepared
from model.drafting.rules import acceptable, drops_negation, is_cosmetic
from model.drafting.suggestion import Suggestion
from model.text.overlap import jaccard
from model.text.words import content_words, split

MAX_TITLES = 4  # the best draft and its alternatives
SAME_TITLE = 0.75  # drafts that share this much of their words count as one
LIKELY = 0.5  # faults are named once the title is this likely to have one


def _distinct(titles: Iterable[str]) -> list[str]:
    """The first few titles that really differ from each other."""
    kept: list[str] = []
    for title in titles:
        if all(jaccard(title, other) < SAME_TITLE for other in kept):
            kept.append(title)
        if len(kept) == MAX_TITLES:
            break
    return kept


def _passage(titles: Sequence[str], prepared: Prepared, excerpts: list[Excerpt] | None) -> str:
    """The part of the body that shares most words with the first title."""
    if not titles:
        return ""
    if excerpts is None:
        texts = prepared.content.sentences + prepared.content.errors
        excerpts = [Excerpt(text, split(text)) for text in texts]
    words = set(content_words(titles[0]))
    shared = [len(words.intersection(map(str.lower, excerpt.words))) for excerpt in excerpts]
    return excerpts[shared.index(max(shared))].text.replace("`", "") if any(shared) else ""


def _ranked(title: str, drafts: list[Draft], calibration: Calibration) -> dict[str, float]:
    """Each draft's confidence, best first. A style's best draft, if good enough to report by
    itself, comes before the other alternatives."""
    scored = [
        (0.0 if is_cosmetic(title, draft.title) else calibration.confidence(draft.features), draft)
        for draft in drafts
        if not drops_negation(title, draft.title)
    ]
    scored.sort(key=lambda pair: -pair[0])
    best_of_style: dict[str, tuple[float, Draft]] = {}
    for confidence, draft in scored:
        if confidence >= calibration.threshold:
            best_of_style.setdefault(draft.style, (confidence, draft))
    ranked: dict[str, float] = {}
    for confidence, draft in (*best_of_style.values(), *scored):
        ranked.setdefault(draft.title, confidence)
    return ranked


def decide(
    prepared: Prepared, generated: Generated, calibration: Calibration, refused: Sequence[str]
) -> Suggestion:
    if prepared.abstained:
        return Suggestion(abstained=prepared.abstained, vector=generated.vector)
    text = prepared.content.with_heading(prepared.title, prepared.tags)
    drafts = [draft for draft in generated.drafts if acceptable(draft.title, text, refused)]
    if not prepared.title:  # nothing to be better than, so the model's order stands
        titles = _distinct(draft.title for draft in drafts)
        passage = _passage(titles, prepared, generated.excerpts)
        return Suggestion(titles, passage=passage, tag=generated.tag, vector=generated.vector)
    ranked, diagnosis = _ranked(prepared.title, drafts, calibration), generated.diagnosis
    # A cosmetic change is shown only if there is nothing else.
    titles = _distinct([title for title in ranked if ranked[title]] or list(ranked)[:1])
    confidence = ranked[titles[0]] if titles else 0.0
    report = confidence >= calibration.threshold and diagnosis.needs_work >= calibration.needs_work
    return Suggestion(
        titles,
        faults=list(diagnosis.faults) if diagnosis.needs_work >= LIKELY else [],
        confidence=round(confidence, 4),
        report=report,
        surest=report and confidence >= calibration.surest,
        needs_work=round(diagnosis.needs_work, 4),
        surely_bad=diagnosis.bad >= calibration.surely_bad,
        passage=_passage(titles, prepared, generated.excerpts),
        tag=generated.tag,
        vector=generated.vector,
    )
