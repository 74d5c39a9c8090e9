"""What `bot learn` has fitted to the team's verdicts, and how it places each card.

A card's `learned_move` always tells which tier the models gave it, so any move can be taken back.
"""

import json
import math
import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
from sqlite_utils import Database

from storage.database import writing
from storage.facts import Fact
from storage.log import FIRST_IN_QUEUE
from storage.states import Event, LearnedMove, State, move

TRIAL_SHARE = 0.1  # of the cards below the line, which stay in the queue
PAGE = 500  # cards in one transaction
Signals = dict[str, float]

# A signal is named `kind:detail`. These have no detail.
CONFIDENCE, SECOND_TIER, CLOSE_CHANCE, WARNED = "confidence:", "tier:", "close:", "warned:"


@dataclass(frozen=True)
class Ranking:
    """A logistic regression for the chance that the team accepts a card, and what to do with it."""

    bias: float
    weights: Signals
    means: Signals  # subtracted first, so that a signal which a card lacks counts as ordinary
    line: float  # a card less likely than this moves to the second tier
    upper_line: float | None  # one of the second tier that is this likely moves to the queue
    trial_ranks: list[float]  # evenly spaced through the queue
    familiar: list[set[str]] = field(default_factory=list)  # the judged sites, and the judged tags

    def is_familiar(self, signals: Signals) -> bool:
        """Whether the team has judged the like of a card."""
        return not any(names.isdisjoint(signals) for names in self.familiar)

    def chance(self, signals: Signals) -> float:
        weights, means = self.weights, self.means
        total = self.bias + sum(
            weights[name] * (value - means.get(name, 0))
            for name, value in signals.items()
            if name in weights
        )
        return 1 / (1 + math.exp(-max(total, -30)))


@dataclass(frozen=True)
class Learned:
    ranking: Ranking | None = None  # None while the models' own selection and order hold
    verdicts: int = 0  # from which it was fitted
    at: float = 0  # of the last fit or reset
    forgotten: int = 0  # the daily fit leaves out the verdicts up to this id


LEARNED = Fact("learned", Learned, Learned())
PLACED = Fact("placed", float, 0.0)  # the `Learned.at` by which every waiting card was placed


@dataclass(frozen=True)
class Candidate:
    """A card, as far as its place depends on it."""

    id: int
    state: State  # for a decided card, the one before its verdict
    move: LearnedMove
    site: str
    tags: list[str]
    model: str
    confidence: float
    faults: list[str]
    close_chance: float | None
    warned: bool
    features: Signals = field(default_factory=dict)

    @property
    def models_tier(self) -> State:
        """Where it would be if nothing had been learned."""
        moved_from = {LearnedMove.DOWN: State.OPEN, LearnedMove.UP: State.UNSURE}
        return moved_from.get(self.move, self.state)

    def signals(self) -> Signals:
        sure = min(max(self.confidence, 0.01), 0.99)
        found = {CONFIDENCE: math.log(sure / (1 - sure)), f"site:{self.site}": 1.0}
        found |= {f"tag:{tag}": 1.0 for tag in self.tags}
        found |= {f"fault:{fault}": 1.0 for fault in self.faults[:1]}
        # Each model has features of its own, and the same name need not mean the same.
        found |= {f"feature:{self.model}:{name}": x for name, x in self.features.items()}
        if self.models_tier is State.UNSURE:
            found[SECOND_TIER] = 1.0
        if self.close_chance is not None:
            found[CLOSE_CHANCE] = self.close_chance
        if self.warned:
            found[WARNED] = 1.0
        return found


def placement(ranking: Ranking | None, card: Candidate) -> tuple[LearnedMove, float | None]:
    """The card's move, and its rank in place of its confidence."""
    if ranking is None:
        return LearnedMove.NONE, None
    signals = card.signals()
    chance = ranking.chance(signals)
    if not ranking.is_familiar(signals):
        return LearnedMove.NONE, chance
    if card.models_tier is State.UNSURE:
        rises = ranking.upper_line is not None and chance >= ranking.upper_line
        return LearnedMove.UP if rises else LearnedMove.NONE, chance
    if chance >= ranking.line:
        return LearnedMove.NONE, chance
    # A trial takes a random place, since few teams reach the end. Its lot is the same every day.
    lot = zlib.crc32(str(card.id).encode()) / 2**32 / TRIAL_SHARE
    if lot < 1:
        return LearnedMove.TRIAL, ranking.trial_ranks[int(lot * len(ranking.trial_ranks))]
    return LearnedMove.DOWN, chance


def _columns(state: str, draft_or_question: str) -> str:
    """A `Candidate` as one JSON object."""
    return f"""json_object('id', q.id, 'state', {state}, 'move', learned_move, 'site', site,
        'tags', json(tags), 'model', {draft_or_question}.model,
        'confidence', {draft_or_question}.confidence, 'faults', json(coalesce(faults, '[]')),
        'close_chance', close_chance, 'warned', coalesce(surely_close, 0),
        'features', json(coalesce(features, '{{}}')))"""


_decode = msgspec.json.Decoder(Candidate, strict=False).decode  # SQLite's booleans are numbers


def judged(db: Database, after: int, limit: int) -> list[tuple[Candidate, bool]]:
    """The cards with a verdict whose id is over `after`, newest first, and whether each was
    accepted. Questions that people picked themselves say nothing of what to select."""
    sql = f"""SELECT {_columns("earlier_state", "d")}, action != 'reject'
        FROM verdicts v CROSS JOIN questions q ON q.id = v.question
        JOIN drafts d ON d.question = q.id AND d.model = v.model
        WHERE v.id > ? AND +undone_at IS NULL AND earlier_state IN ('open', 'unsure')
        AND priority < {FIRST_IN_QUEUE} ORDER BY v.id DESC LIMIT ?"""
    return [(_decode(card), bool(accepted)) for card, accepted in db.execute(sql, [after, limit])]


def last_verdict(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM verdicts").fetchone()[0])


def _waiting(
    db: Database, ids: Sequence[int], now: float
) -> list[tuple[Candidate, float | None, bool]]:
    """Each with its rank and whether a reviewer holds it or has begun it."""
    sql = f"""SELECT {_columns("state", "q")}, learned_rank,
            held_until > :now OR q.id IN (SELECT question FROM work WHERE has_text)
        FROM questions q LEFT JOIN drafts d ON d.question = q.id AND d.model = q.model
        WHERE q.id IN (SELECT value FROM json_each(:ids))
        AND +state IN ('open', 'unsure') AND priority < {FIRST_IN_QUEUE}"""
    rows = db.execute(sql, {"ids": json.dumps(list(ids)), "now": now})
    return [(_decode(card), rank, bool(in_use)) for card, rank, in_use in rows]


def place(db: Database, ids: Sequence[int], now: float) -> list[State]:
    """Give those of the questions that wait their tier and rank, and return the new tier of each
    that changed it. A card in use is not moved, except back into the queue."""
    ranking, moved = LEARNED.get(db).ranking, []
    for card, old_rank, in_use in _waiting(db, ids, now):
        learned_move, rank = placement(ranking, card)
        moved_to = {LearnedMove.DOWN: State.UNSURE, LearnedMove.UP: State.OPEN}
        state = moved_to.get(learned_move, card.models_tier)
        if state is not card.state and in_use and card.move is not LearnedMove.DOWN:
            learned_move, state = card.move, card.state
        if (learned_move, rank) == (card.move, old_rank):
            continue
        if state is not card.state:
            move(db, card.id, Event.LEARN, state)
            moved.append(state)
        sql = """UPDATE questions SET learned_move = ?, learned_rank = ?, report = (state = 'open')
            WHERE id = ?"""
        db.conn.execute(sql, [learned_move, rank, card.id])
    return moved


def place_all(db: Database, now: float) -> list[State]:
    """As `place`. With no ranking, only the cards that one has touched are read."""
    sql = """SELECT id FROM questions WHERE state IN ('open', 'unsure')
        AND (? OR learned_rank IS NOT NULL OR learned_move != '')"""
    learned = LEARNED.get(db)
    ids = sorted(id_ for (id_,) in db.execute(sql, [learned.ranking is not None]))
    moved = []
    for start in range(0, len(ids), PAGE):
        began = time.monotonic()
        with writing(db):
            moved += place(db, ids[start : start + PAGE], now)
        time.sleep(time.monotonic() - began)  # SQLite's lock has no queue: give reviewers a turn
    PLACED.put(db, learned.at)
    return moved


def is_half_placed(db: Database) -> bool:
    """Whether the last fit or reset is still moving cards, or was stopped while it did."""
    return PLACED.get(db) != LEARNED.get(db).at
