"""Give each accepted edit a partner: a like question that was reported and left alone.

A question gains most of its answers and views in its first hours. So the two are read at about the
same time and the same age, while both are open, and then after the same spans.
"""

import math
from bisect import bisect_left

from sqlite_utils import Database

from storage import log, outcomes, readings
from storage.database import writing
from storage.log import Entry
from storage.readings import BASELINE_WITHIN, HOUR, Start

NEARBY = 3 * HOUR  # between the readings that a pair starts from
MOST_UNLIKE = math.log(1.25)  # a quarter more, in age or in views a day


def _size(start: Start) -> float:
    """What partners must be alike in: the logarithm of age or, for old ones, of views a second."""
    age = max(start.at - start.asked_at, 60)
    return math.log((max(start.views, 0) + 1) / age if start.old else age)


def _take_nearest(edited: Start, by_size: list[Start]) -> Start | None:
    """Remove the most alike from the sorted list and return it, if it is alike enough."""
    size = _size(edited)
    above = bisect_left(by_size, size, key=_size)
    neighbours = range(max(above - 1, 0), min(above + 1, len(by_size)))
    gaps = [(abs(_size(by_size[place]) - size), place) for place in neighbours]
    gap, place = min(gaps, default=(math.inf, 0))
    return by_size.pop(place) if gap <= MOST_UNLIKE else None


def worth_reading(db: Database, now: float) -> list[Entry]:
    """Questions that would suit the latest edits, if they were read now. And those whose partner
    has just been edited, since it matters whether they are still open."""
    wanted = set(readings.with_accepted_partner(db))
    cards: dict[tuple[str, bool], list[Start]] = {}
    for _, _, edited in readings.unpaired(db):
        if edited and 0 <= now - edited.at < NEARBY:
            if (kind := (edited.site, edited.old)) not in cards:
                cards[kind] = sorted(readings.free_cards(db, *kind, now), key=_size)
            if suitable := _take_nearest(edited, cards[kind]):
                wanted.add(suitable.question)
    return list(log.get_many(db, sorted(wanted)))


def pair_up(db: Database, now: float) -> None:
    """Seek a partner for each edit whose nearby readings are all in, and plan the pair's checks."""
    readings.record_polled(db, NEARBY + BASELINE_WITHIN)
    for verdict, given_at, edited in readings.unpaired(db):
        if abs(now - given_at) < NEARBY:  # a clock may step back
            return
        partner = None
        if edited:
            nearby = readings.left_alone(db, edited, NEARBY)
            partner = _take_nearest(edited, sorted(nearby, key=_size))
        with writing(db):
            readings.add_pair(db, verdict, edited, partner)
            for start in (edited, partner) if edited and partner else ():
                if end := readings.next_span_end(db, start.question, now):
                    outcomes.check_by(db, start.question, end)
