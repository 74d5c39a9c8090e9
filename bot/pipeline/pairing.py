"""Give each accepted edit a partner: a like question that was reported and left alone.

A question gains most of its answers and views in its first hours. So the two are read at about the
same time and the same age, while both are open, and then after the same spans.
"""

import math
from collections.abc import Iterable

from sqlite_utils import Database

from storage import log, outcomes, readings
from storage.database import writing
from storage.log import Entry
from storage.readings import BASELINE_WITHIN, HOUR, Start

NEARBY = 3 * HOUR  # between the readings that a pair starts from
MOST_UNLIKE = math.log(1.25)  # a quarter more, in age or in views a day


def _unlikeness(one: Start, other: Start) -> float:
    """By age for new questions, and by views a day for old ones."""

    def size(start: Start) -> float:
        age = max(start.at - start.asked_at, 60)
        return (max(start.views, 0) + 1) / age if start.old else age

    return abs(math.log(size(one) / size(other))) if one.old == other.old else math.inf


def _nearest(edited: Start, others: Iterable[Start], taken: set[int]) -> Start | None:
    """The most alike of those that are not `taken`, which it joins."""
    free = (other for other in others if other.question not in taken)
    found = min(free, key=lambda other: _unlikeness(edited, other), default=None)
    if not found or _unlikeness(edited, found) > MOST_UNLIKE:
        return None
    taken.add(found.question)
    return found


def worth_reading(db: Database, now: float) -> list[Entry]:
    """Questions that would suit the latest edits, if they were read now. And those whose partner
    has just been edited, since it matters whether they are still open."""
    taken: set[int] = set()
    cards: dict[tuple[str, bool], list[Start]] = {}
    for _, _, edited in readings.unpaired(db):
        if edited and 0 <= now - edited.at < NEARBY:
            if (kind := (edited.site, edited.old)) not in cards:
                cards[kind] = readings.free_cards(db, *kind, now)
            _nearest(edited, cards[kind], taken)
    return list(log.get_many(db, sorted({*taken, *readings.with_accepted_partner(db)})))


def pair_up(db: Database, now: float) -> None:
    """Seek a partner for each edit whose nearby readings are all in, and plan the pair's checks."""
    readings.record_polled(db, NEARBY + BASELINE_WITHIN)
    taken: set[int] = set()
    for verdict, given_at, edited in readings.unpaired(db):
        if 0 <= now - given_at < NEARBY:
            return
        partner = None
        if edited:
            nearby = readings.left_alone(db, edited.site, edited.at - NEARBY, edited.at + NEARBY)
            partner = _nearest(edited, nearby, taken)
        with writing(db):
            readings.add_pair(db, verdict, edited, partner)
            for start in (edited, partner) if edited and partner else ():
                if end := readings.next_span_end(db, start.question, now):
                    outcomes.check_by(db, start.question, end)
