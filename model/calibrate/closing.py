"""Fit and measure a head that says whether a question should be closed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from model.arrays import Array
from model.calibrate.posts import Post
from model.calibrate.regression import LOOSE, Basis, auc, out_of_fold
from model.drafting.closing import ON_EVERY_SITE, REASONS, Closing, chance_of_each
from model.drafting.confidence import logit
from model.drafting.heads import Head, Inputs
from model.training.logistic import fit_matrix

RIDGE, REASON_RIDGE, SLIGHT_RIDGE = 2.0, 0.5, 0.1
REAL_SPREAD = 0.3  # of the score that real closures teach, as one more input
REAL_REASON_COUNTS = 0.3  # times as much as a labelled reason
RIGHT_WARNINGS = 0.8


class Example(NamedTuple):
    post: Post
    inputs: Inputs


def _columns(basis: Basis, examples: Sequence[Example]) -> tuple[Array, Array, Array]:
    """The inputs, the outcomes and the counts."""
    closed, counts = np.array([(post.closed, post.weight) for post, _ in examples]).T
    return basis.project([inputs for _, inputs in examples]), closed, counts


def _platt(scores: Array, closed: Array, counts: Array) -> Array:
    """The slope and the bias that turn scores into chances."""
    x = np.column_stack([scores, np.ones(len(scores))])
    return fit_matrix(x, closed, counts, SLIGHT_RIDGE)


def _sure(chances: Array, closed: Array, counts: Array) -> float:
    """The lowest chance from which enough of the warnings are right."""
    order = np.argsort(-chances)
    right = np.cumsum((closed * counts)[order]) / np.cumsum(counts[order])
    return float(chances[order][right >= RIGHT_WARNINGS].min(initial=1.0))


def _fit_reasons(basis: Basis, labelled: Sequence[Example], real: Sequence[Example]) -> list[Array]:
    kinds = (labelled, 1.0), (real, REAL_REASON_COUNTS)
    known = [(e, count) for examples, count in kinds for e in examples if e.post.reason in REASONS]
    x, counts = basis.project([e.inputs for e, _ in known]), np.array([n for _, n in known])
    reasons = np.array([e.post.reason for e, _ in known])
    return [fit_matrix(x, reasons == reason, counts, REASON_RIDGE) for reason in REASONS]


def fit_head(
    version: str,
    spreads: Mapping[str, float],
    labelled: Sequence[Example],
    real: Sequence[Example],
    elsewhere: Sequence[Example],
) -> tuple[Head, float]:
    """The head, and its cross-validated AUC. The site leaves open many questions that it should
    close, so real closures only suggest a direction, and the labels decide how far to follow it."""
    basis = Basis([example.inputs for example in labelled], spreads)
    x, closed, counts = _columns(basis, labelled)
    directions = np.eye(x.shape[1])
    if real:
        taught = fit_matrix(*_columns(basis, real)[:2], ridge=RIDGE)
        directions = np.column_stack([directions, REAL_SPREAD * taught])
    scores = out_of_fold(x @ directions, closed, RIDGE)
    slope, bias = _platt(scores, closed, counts)
    weights = slope * directions @ fit_matrix(x @ directions, closed, ridge=RIDGE)
    weights[-1] += bias / LOOSE
    outputs = np.array([weights, *_fit_reasons(basis, labelled, real)])
    sure = _sure(1 / (1 + np.exp(-slope * scores - bias)), closed, counts)
    head = Head(version, basis.unproject(outputs), {"sure": round(sure, 2)})
    return _for_other_sites(head, basis, elsewhere), auc(scores.tolist(), (closed > 0).tolist())


def _for_other_sites(head: Head, basis: Basis, examples: Sequence[Example]) -> Head:
    """Scale the chance of the reasons that carry over to how often those sites really close."""
    each = [chance_of_each(head, inputs) for _, inputs in examples]
    scores = np.array([logit(sum(map(chances.__getitem__, ON_EVERY_SITE))) for chances in each])
    slope, bias = _platt(scores, *_columns(basis, examples)[1:]).round(4).tolist()
    return replace(head, settings=head.settings | {"slope": slope, "bias": bias})


def figures(posts: Sequence[Post], said: Sequence[Closing]) -> str:
    chances, closed = [c.chance or 0.0 for c in said], [post.closed for post in posts]
    warned = [post.closed for post, c in zip(posts, said, strict=True) if c.sure]
    named = [p.reason == c.reason for p, c in zip(posts, said, strict=True) if p.reason]
    counts = [post.weight for post in posts]
    return (
        f"{len(posts)} posts, {sum(closed)} to close; AUC {auc(chances, closed):.3f}; "
        f"mean chance {np.average(chances, weights=counts):.3f} "
        f"for a rate of {np.average(closed, weights=counts):.3f}; "
        f"{sum(warned)} of {len(warned)} warnings right; {sum(named)} of {len(named)} reasons right"
    )
