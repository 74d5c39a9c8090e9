"""The last step of drafting: check the drafts, rank them, and decide whether to report."""

from collections.abc import Iterable, Sequence

from model.arrays import Array
from model.drafting.checks import Original, broken_promise
from model.drafting.closing import closing_unread
from model.drafting.confidence import Calibration
from model.drafting.generator import Candidate, Excerpt, Generated
from model.drafting.negation import drops_negation
from model.drafting.prepare import Prepared
from model.drafting.rules import is_cosmetic
from model.drafting.suggestion import Suggestion
from model.text.overlap import jaccard
from model.text.words import content_words, split

MAX_TITLES = 4  # the best draft and its alternatives
LIKELY = 0.5  # faults are named once the title is this likely to have one


def _distinct(titles: Iterable[str], same_title: float) -> list[str]:
    """The first few titles that really differ from each other."""
    kept: list[str] = []
    for title in titles:
        if all(jaccard(title, other) < same_title for other in kept):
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


def _ranked(
    title: str, drafts: list[Candidate], best_first: bool, calibration: Calibration
) -> dict[str, float]:
    """Each draft's confidence, in the order to show them: the best, then each draft in another
    style that is as sure or would be reported by itself, then the rest of the best one's style."""
    drafts = [draft for draft in drafts if not drops_negation(title, draft.title)]
    scored = [
        (draft, calibration.confidence(draft.features))
        for draft in drafts
        if not is_cosmetic(title, draft.title)
    ]
    if not scored:  # a cosmetic change is shown only if there is nothing else
        return {draft.title: 0.0 for draft in drafts[:1]}
    if not best_first:
        scored.sort(key=lambda pair: -pair[1])
    best, confidence = scored[0]
    bar = min(confidence, calibration.threshold)
    other_styles = [(d, sure) for d, sure in scored if d.style != best.style and sure >= bar]
    same_style = [(d, sure) for d, sure in scored if d.style == best.style]
    ranked: dict[str, float] = {}
    for draft, sure in (scored[0], *other_styles, *same_style):
        ranked.setdefault(draft.title, sure)
    return ranked


def abstention(prepared: Prepared, vector: Array | None = None) -> Suggestion:
    chance, reason, sure = closing_unread(prepared)
    return Suggestion(
        close_chance=chance,
        close_reason=reason,
        surely_close=sure,
        abstained=prepared.abstained,
        vector=vector,
    )


def decide(
    prepared: Prepared, generated: Generated, calibration: Calibration, refused: Sequence[str]
) -> Suggestion:
    if prepared.abstained:
        return abstention(prepared, generated.vector)
    original = Original.of(prepared)
    drafts = [d for d in generated.drafts if not broken_promise(d.title, original, refused)]
    if not prepared.title:  # nothing to be better than, so the model's order stands
        titles = _distinct((draft.title for draft in drafts), calibration.same_title)
        passage = _passage(titles, prepared, generated.excerpts)
        return Suggestion(titles, passage=passage, tag=generated.tag, vector=generated.vector)
    ranked = _ranked(prepared.title, drafts, generated.best_first, calibration)
    titles, diagnosis = _distinct(ranked, calibration.same_title), generated.diagnosis
    sure = ranked[titles[0]] if titles else 0.0
    features = next((draft.features for draft in drafts if draft.title in titles[:1]), {})
    surely_bad = diagnosis.bad >= calibration.surely_bad
    needs_edit = surely_bad or diagnosis.needs_work >= calibration.needs_work
    report = needs_edit and sure >= calibration.threshold
    confidence, needs_work = calibration.on_common_scale(sure, diagnosis.needs_work)
    is_faulty = report or surely_bad or diagnosis.needs_work >= LIKELY
    return Suggestion(
        titles,
        faults=list(diagnosis.faults) if is_faulty else [],
        confidence=round(confidence, 4),
        report=report,
        surest=report and sure >= calibration.surest,
        needs_work=round(needs_work, 4),
        surely_bad=surely_bad,
        surest_diagnosis=surely_bad and diagnosis.needs_work >= calibration.surest_diagnosis,
        close_chance=generated.closing.chance,
        close_reason=generated.closing.reason,
        surely_close=generated.closing.sure,
        features={name: round(features[name], 4) for name in calibration.weights if features},
        passage=_passage(titles, prepared, generated.excerpts),
        tag=generated.tag,
        vector=generated.vector,
    )
