"""A day without a key: polls first, then review's checks, then outcomes."""

from itertools import pairwise

import pytest

from bot.pipeline.jobs import Jobs
from bot.review.freshness import refresh, refresh_edits, refresh_one
from bot.stackexchange.quota import Allowance, Purpose
from storage import facts, log, polls, queue, suggested_edits, verdicts
from storage.database import writing
from storage.facts import Poller, Quota
from storage.outcomes import due, due_edits
from storage.suggested_edits import Fate
from storage.verdicts import Action, Verdict
from tests.fakes import DRAFT, question, seed

HOUR, DAY = 3600, 86400


@pytest.mark.parametrize(
    ("left", "served"),
    [(181, "REVIEW EDITS OUTCOMES"), (180, "REVIEW EDITS"), (135, "REVIEW"), (90, "")],
)
def test_the_least_purpose_stops_first(home, db, clock, left, served):
    clock.time += DAY / 2 - clock.time % DAY  # noon, with 60 polls to come
    facts.POLLER.put(db, Poller(keyed=False, interval=720))
    facts.QUOTA.put(db, Quota(left, 300, clock.now()), "no key")
    allowance = Allowance(home, db)
    ranked = (Purpose.REVIEW, Purpose.EDITS, Purpose.OUTCOMES)
    assert [purpose.name for purpose in ranked if allowance.can_spare(purpose)] == served.split()
    assert allowance.poll_interval() == 720


def sitting(home, db, api):
    """Twenty minutes, with an edit in each. Returns what went wrong with its checks."""
    view, troubles = queue.View(reviewer="ada"), set()
    for _ in range(20):
        troubles |= {refresh(home, view)[1], refresh_edits(home, view)}
        entry = queue.claim(db, view, "screen", home.clock.now())
        yield home.clock.sleep(60)
        troubles.add(refresh_one(home, db, log.get(db, entry.id)))
        verdicts.give(db, entry.id, Verdict("ada", Action.EDIT, DRAFT), "screen", home.clock.now())
        api.suggest_edit(entry.question_id, DRAFT)
    assert troubles == {""}


def test_a_keyless_day_with_more_outcomes_than_fit(home, db, api, clock, bot):
    start = clock.time = clock.time - clock.time % DAY
    asked = [question(n, start - 5 * HOUR, view_count=9) for n in range(1, 91)]
    api.add(asked)
    with writing(db):
        for one in asked:
            seed(home, db, one)
        for number in range(200):  # each site's outcomes take a request of their own
            api.add([one := question(1, site=f"site{number}")], one.site)
            seed(home, db, one, state="unsure")
    api.suggest_edit(3)
    jobs, next_poll, minutes = Jobs(home), start, iter(())
    sittings = [start + 9 * HOUR, start + 21 * HOUR]
    while clock.now() < start + DAY - 1:
        if clock.now() >= next_poll:
            next_poll += jobs.interval
            jobs.cycle()
        if sittings and clock.now() >= sittings[0]:
            minutes, _ = sitting(home, db, api), sittings.pop(0)
        if next(minutes, "over") == "over":
            clock.sleep(60)

    times = polls.good_times(db, "stackoverflow", start, start + DAY)
    assert len(times) == 120 and {later - sooner for sooner, later in pairwise(times)} == {720}
    assert api.violations == 0 and 230 < api.spent[start // DAY] <= 300 - 30
    assert log.get(db, 3).state == "open" and suggested_edits.is_held_back(db, 3, clock.now())
    assert suggested_edits.fates(db)[Fate.PENDING] >= 30  # of 40; the rest come next
    assert len(due(db, clock.now(), 1000)) > 100 and not due_edits(db, start + 21 * HOUR, 1000)
