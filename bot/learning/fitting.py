"""From verdicts to a ranking, if cross-validation shows that it helps."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from bot.learning.regression import AMOUNTS, Regression, kind_of
from model.arrays import Array
from storage.ranking import TRIAL_SHARE, Candidate, Ranking, Signals
from storage.states import LearnedMove, State

FEWEST_VERDICTS, MOST_VERDICTS = 30, 2000
RECENT, HALF_LIFE = 200, 400  # verdicts: the newest count in full, and then less and less
TRIAL_COUNTS = 3  # times, since a trial speaks for cards that nobody sees
FOLDS = 10
LEAST_EVIDENCE = 2.5  # the gain in held-out log likelihood that is not taken for luck
HIGHEST_LINE = 2 / 3  # no card with a better chance leaves the queue
MOST_LOST = 0.1  # the share of accepted cards that may fall below the line
UPPER_LINE, FEWEST_RISING = 0.75, 15
TRIAL_RANKS = 20
FEWEST_UNFAMILIAR = 5
MOST_PATTERNS, CLEAR_PATTERN = 6, 2.5  # the latter in standard errors


@dataclass(frozen=True)
class Check:
    """What the ranking would have done with the queue's judged cards. Each was placed by a fit
    that had not seen its verdict."""

    rejected: int
    rejected_below_line: int
    accepted: int
    accepted_below_line: int
    first_half: int  # the number of cards in it
    rejected_in_first_half: int
    rejected_in_first_half_before: int


@dataclass(frozen=True)
class Pattern:
    """Cards with this signal fare clearly better or worse than the rest."""

    signal: str
    accepted: int
    of: int
    favoured: bool


@dataclass(frozen=True)
class Fit:
    verdicts: int
    ranking: Ranking | None = None  # None if it showed no gain
    check: Check | None = None  # None with too few verdicts
    patterns: list[Pattern] = field(default_factory=list)


def _held_out(regression: Regression, counts: Array) -> Array:
    """Each card's chance by a fit to the other folds. Every fold has a like share of rejections."""
    folds, chances = np.empty(len(counts), int), np.empty(len(counts))
    folds[np.argsort(regression.accepted, kind="stable")] = np.arange(len(counts)) % FOLDS
    for fold in range(FOLDS):
        held = folds == fold
        chances[held] = regression.chances(regression.fit(counts * ~held))[held]
    return chances


def _evidence(chances: Array, accepted: Array, counts: Array) -> float:
    """How much better the chances foretell the verdicts than their plain rate does."""
    rate = (counts @ accepted + 0.5) / (counts.sum() + 1)
    ratios = np.where(accepted, chances / rate, (1 - chances) / (1 - rate))
    return float(counts @ np.log(ratios))


def _familiar(cards: Sequence[Signals]) -> list[set[str]]:
    """The sites, and the tags, of which a card needs one to change its tier: those that were judged
    more than once. If several judged cards had no such tag, their verdicts tell what the team makes
    of rare subjects, so no tag is needed. The same goes for sites."""
    counts = Counter(name for signals in cards for name in signals)
    kinds = (
        {name for name, count in counts.items() if count > 1 and kind_of(name) == kind}
        for kind in ("site", "tag")
    )
    return [names for names in kinds if sum(map(names.isdisjoint, cards)) < FEWEST_UNFAMILIAR]


def _line(chances: Array, counts: Array) -> float:
    """From the accepted cards' chances: as high as it can be while nearly all stay above it."""
    if not len(chances):
        return 0
    lowest = np.quantile(chances, MOST_LOST, weights=counts, method="inverted_cdf")
    return min(float(lowest), HIGHEST_LINE)


def _upper_line(chances: Array, accepted: Array) -> float | None:
    """Cards rise from the second tier only if the team has reviewed, and accepted, their like."""
    rising = accepted[chances >= UPPER_LINE]
    return UPPER_LINE if len(rising) >= FEWEST_RISING and rising.mean() >= UPPER_LINE else None


def _check(cards: Sequence[Candidate], chances: Array, accepted: Array, line: float) -> Check:
    half, warned = len(cards) // 2, np.array([card.warned for card in cards])

    def rejected_in_first_half(ranks: Array) -> int:
        return int(np.sum(~accepted[np.lexsort((-ranks, warned))[:half]]))

    return Check(
        rejected=int(np.sum(~accepted)),
        rejected_below_line=int(np.sum(chances[~accepted] < line)),
        accepted=int(np.sum(accepted)),
        accepted_below_line=int(np.sum(chances[accepted] < line)),
        first_half=half,
        rejected_in_first_half=rejected_in_first_half(chances),
        rejected_in_first_half_before=rejected_in_first_half(
            np.array([card.confidence for card in cards])
        ),
    )


def _clarity(own: Array, accepted: Array, chances: Array) -> float:
    """By how many standard errors the `own` cards fare better than the rest. It is 0 unless the
    fitted chances follow that."""
    if own.all() or not own.any() or not accepted.std():
        return 0
    gap = accepted[own].mean() - accepted[~own].mean()
    followed = (chances[own].mean() - chances[~own].mean()) * gap > gap**2 / 2
    error = accepted.std() * np.sqrt(1 / own.sum() + 1 / (~own).sum())
    return float(gap / error) if followed else 0


def _patterns(regression: Regression, chances: Array) -> list[Pattern]:
    """The clearest first. Each must hold among the cards that the ones before do not cover."""
    columns = zip(regression.names, regression.table.T[1:], strict=True)
    groups = {signal: column > 0 for signal, column in columns if kind_of(signal) not in AMOUNTS}
    accepted, left = regression.accepted, np.ones(len(chances), bool)
    found: list[Pattern] = []
    while groups and len(found) < MOST_PATTERNS:
        clarity = {
            signal: _clarity(own[left], accepted[left], chances[left])
            for signal, own in groups.items()
        }
        signal = max(groups, key=lambda name: abs(clarity[name]))
        if abs(clarity[signal]) < CLEAR_PATTERN:
            break
        own = groups.pop(signal)
        found.append(Pattern(signal, int(accepted[own].sum()), int(own.sum()), clarity[signal] > 0))
        left &= ~own
    return found


def fit(judged: Sequence[tuple[Candidate, bool]]) -> Fit:
    """`judged` has each card and whether it was accepted, newest first."""
    if len(judged) < FEWEST_VERDICTS:
        return Fit(len(judged))
    cards, accepted = [card for card, _ in judged], np.array([verdict for _, verdict in judged])
    in_queue = np.array([card.models_tier is State.OPEN for card in cards])
    trial = np.array([card.move is LearnedMove.TRIAL for card in cards])
    recency = 0.5 ** (np.maximum(np.arange(len(cards)) - RECENT, 0) / HALF_LIFE)
    counts = recency * np.where(trial, TRIAL_COUNTS, 1)
    signals = [card.signals() for card in cards]
    regression = Regression(signals, accepted)
    held_out = _held_out(regression, counts)
    of_queue, of_second_tier = (
        _evidence(held_out, accepted, recency * tier) for tier in (in_queue, ~in_queue)
    )

    # Here a trial stands for all the cards that moved down, or each day's line would creep higher.
    represented, wanted = recency / np.where(trial, TRIAL_SHARE, 1), accepted & in_queue
    line = _line(held_out[wanted], represented[wanted]) if of_queue >= LEAST_EVIDENCE else 0
    upper_line = _upper_line(held_out[~in_queue], accepted[~in_queue])
    queued = [card for card in cards if card.models_tier is State.OPEN]
    check = _check(queued, held_out[in_queue], accepted[in_queue], line)
    helps = (
        check.rejected_below_line
        or check.rejected_in_first_half < check.rejected_in_first_half_before
        or upper_line
    )
    if not helps or of_queue + of_second_tier < LEAST_EVIDENCE:
        return Fit(len(cards), None, check)

    weights = regression.fit(counts)
    chances = regression.chances(weights)
    ranks = np.quantile(np.maximum(chances, line), np.linspace(0, 1, TRIAL_RANKS)).tolist()
    ranking = Ranking(*regression.named(weights), line, upper_line, ranks, _familiar(signals))
    return Fit(len(cards), ranking, check, _patterns(regression, chances))
