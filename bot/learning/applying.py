"""Learn from the verdicts, or forget, and place the waiting cards anew."""

from dataclasses import dataclass

from sqlite_utils import Database

from bot.learning.fitting import MOST_VERDICTS, Fit, fit
from storage import ranking
from storage.database import writing
from storage.ranking import LEARNED, Learned
from storage.states import State

DAY = 86400


@dataclass(frozen=True)
class Change:
    fit: Fit | None  # None for a reset
    was_in_effect: bool
    moved_down: int  # waiting cards, to the second tier
    moved_up: int

    @property
    def in_effect(self) -> bool:
        return bool(self.fit and self.fit.ranking)


def _placed(db: Database, found: Fit | None, before: Learned, now: float) -> Change:
    moved = ranking.place_all(db, now)
    return Change(found, bool(before.ranking), moved.count(State.UNSURE), moved.count(State.OPEN))


def learn(db: Database, now: float, after: int = 0) -> Change:
    """Fit to the verdicts whose ids are over `after`."""
    before = LEARNED.get(db)
    found = fit(ranking.judged(db, after, MOST_VERDICTS))
    with writing(db):
        if LEARNED.get(db) == before:  # or a reset came meanwhile, and stands
            LEARNED.put(db, Learned(found.ranking, found.verdicts, now, after))
    return _placed(db, found, before, now)


def learn_when_due(db: Database, now: float) -> Change | None:
    """Once a day. What a reset forgot is not learned again from the same verdicts.

    Between fits, it finishes the moves of one that was stopped.
    """
    last = LEARNED.get(db)
    if abs(now - last.at) >= DAY:
        return learn(db, now, last.forgotten)
    if ranking.is_half_placed(db):
        ranking.place_all(db, now)
    return None


def reset(db: Database, now: float) -> Change:
    before = LEARNED.get(db)
    LEARNED.put(db, Learned(at=now, forgotten=ranking.last_verdict(db)))
    return _placed(db, None, before, now)
