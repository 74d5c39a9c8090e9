"""A Bayesian logistic regression from a card's signals to the chance that the team accepts it.

It starts from the model's confidence. How far each kind of signal may change that is learned too
(empirical Bayes, by MacKay's update), so a team that cares only about tags gets little noise from
the rest.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from model.arrays import Array
from storage.ranking import CONFIDENCE, Signals

# The prior's standard deviation for a weight of each kind. Amounts are standardised first.
SPREADS = {"bias": 5.0, "confidence": 0.7, "tier": 1.5, "site": 1.0}
LEARNED_SPREADS = {"tag": 0.6, "fault": 0.5, "feature": 0.15, "close": 1.2, "warned": 0.4}
AMOUNTS = ("confidence", "feature", "close")  # the other kinds are there or not
SPREAD_PRIOR = 0.5  # a learned spread is pulled towards half its start, as by this many weights
MOST_TAGS = 200
STEPS, SETTLING_STEPS = 10, 2  # of Newton's method; the first and last few keep their spreads


def kind_of(signal: str) -> str:
    return signal.partition(":")[0]


def _sigmoid(logits: Array) -> Array:
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -30, 30))))


def _usable(cards: Sequence[Signals]) -> list[str]:
    """The signals that several cards have. One that marks every card tells none apart."""
    counts = Counter(name for signals in cards for name in signals)
    names = [
        name
        for name, count in counts.most_common()
        if count > 1 and (count < len(cards) or kind_of(name) in AMOUNTS)
    ]
    rare_tags = set([name for name in names if kind_of(name) == "tag"][MOST_TAGS:])
    return [name for name in names if name not in rare_tags]


class Regression:
    """The judged cards as a table, to be fitted in whole or in part."""

    def __init__(self, cards: Sequence[Signals], accepted: Array) -> None:
        self.names, self.accepted = _usable(cards), accepted
        self.kinds = np.array(["bias", *map(kind_of, self.names)])
        table = np.array([[1.0, *(card.get(n, np.nan) for n in self.names)] for card in cards])
        self.means = np.where(np.isin(self.kinds, AMOUNTS), np.nanmean(table, axis=0), 0)
        scaled = np.isin(self.kinds, ("feature", "close"))
        deviations = np.nanstd(table, axis=0)
        self.scales = np.where(scaled & (deviations > 1e-3), deviations, 1)
        self.table = np.nan_to_num(table - self.means) / self.scales
        self.prior = np.array([0.0, *(name == CONFIDENCE for name in self.names)])

    def fit(self, counts: Array) -> Array:
        """The weights, with each card counted so often."""
        x, y, counts = self.table[counts > 0], self.accepted[counts > 0], counts[counts > 0]
        variances = np.array([(SPREADS | LEARNED_SPREADS)[kind] ** 2 for kind in self.kinds])
        weights = np.zeros_like(self.prior)  # from where Newton's method does not overshoot
        for step in range(STEPS):
            chances = _sigmoid(x @ weights)
            weighted = x * np.sqrt(counts * chances * (1 - chances))[:, None]
            covariance = np.linalg.inv(weighted.T @ weighted + np.diag(1 / variances))
            gradient = x.T @ (counts * (chances - y)) + (weights - self.prior) / variances
            weights = weights - covariance @ gradient
            if SETTLING_STEPS <= step < STEPS - SETTLING_STEPS:
                determined = 1 - np.diag(covariance) / variances  # by the verdicts, not the prior
                for kind, spread in LEARNED_SPREADS.items():
                    own = self.kinds == kind
                    squares = np.sum(weights[own] ** 2) + SPREAD_PRIOR * (spread / 2) ** 2
                    variances[own] = squares / (determined[own].sum() + SPREAD_PRIOR)
        return weights

    def chances(self, weights: Array) -> Array:
        return _sigmoid(self.table @ weights)

    def named(self, weights: Array) -> tuple[float, Signals, Signals]:
        """The bias, and the weights and means for signals as cards give them."""
        bias, *plain = (weights / self.scales).tolist()
        means = zip(self.names, self.means[1:].tolist(), strict=True)
        return bias, dict(zip(self.names, plain, strict=True)), {n: m for n, m in means if m}
