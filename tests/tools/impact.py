"""Trials of `bot impact`: `python -m tests.tools.impact coverage 200`.

`coverage` runs the daemon's own checks and pairing on made-up questions whose true histories, with
an edit and without, are known. It counts how often an interval holds the true mean effect.
"""

import math
import sys
import time
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from sqlite_utils import Database

from bot.config import parse
from bot.home import Home
from bot.pipeline import following, outcomes
from bot.reports.impact.comparing import gather
from storage import log, queue, verdicts
from storage.database import writing
from storage.readings import MEASURES, SPANS
from storage.schema import migrations
from storage.suggested_edits import Status, SuggestedEdit
from storage.verdicts import Action, Reason, Verdict
from tests.fakes import DRAFT, FakeClock, question, seed

HOUR, DAY = 3600, 86400
START = 1_798_761_600  # 1 January 2027
NEVER = math.inf


def _events(random, expected, typical_age):
    """The sorted ages of about `expected` events, most of them early."""
    ages, left = [], expected - random.expovariate(1)
    while left > 0:
        ages.append(random.lognormvariate(math.log(typical_age), 2))
        left -= random.expovariate(1)
    return sorted(ages)


@dataclass
class Life:
    """What happens to a question, by its age. An edit adds the `extra` events after it is live."""

    asked_at: float
    events: dict
    extra: dict
    closed_at: float
    deleted_at: float
    can_be_saved: bool
    live_at: float = NEVER

    @classmethod
    def drawn(cls, random, asked_at, effect):
        appeal = random.lognormvariate(0, 0.7)
        usual = {"answers": 0.6, "score": 0.4, "views": 40}
        events = {name: _events(random, n * appeal, 4 * HOUR) for name, n in usual.items()}
        extra = {name: _events(random, effect * n / 2, 4 * HOUR) for name, n in usual.items()}
        closed_at = random.lognormvariate(math.log(DAY), 1.5) if random.random() < 0.25 else NEVER
        deleted_at = random.expovariate(1 / (3 * DAY)) if random.random() < 0.1 else NEVER
        saved = random.random() < effect / 2
        return cls(asked_at, events, extra, closed_at, deleted_at, saved)

    def figures(self, now, edited=True):
        age, live_at = now - self.asked_at, self.live_at if edited else NEVER
        saved = self.can_be_saved and live_at < self.asked_at + self.closed_at
        closed_at = NEVER if saved else self.closed_at
        counts = {
            name: bisect(ages, age) + bisect(self.extra[name], now - live_at)
            for name, ages in self.events.items()
        }
        deleted = age >= min(self.deleted_at, closed_at + 9 * DAY)
        return counts | {"closed": age >= closed_at or deleted, "deleted": deleted}

    def change(self, start, days, edited):
        before, after = self.figures(start), self.figures(start + days * DAY, edited)
        gone = dict.fromkeys(self.events, 0) if after["deleted"] else {}
        return {name: after[name] - before[name] for name in MEASURES} | gone


class Site:
    """Takes the place of the API's client, without the cost of HTTP."""

    def __init__(self, home, db):
        self.home, self.db, self.lives = home, db, {}
        self.allowance = SimpleNamespace(can_spare=lambda _: True)

    @property
    def time(self):
        return self.home.clock.now()

    def question(self, number):
        life, now = self.lives[number], self.home.clock.now()
        seen = life.figures(now)
        figures = {"answer_count": seen["answers"], "view_count": seen["views"]}
        figures |= {"score": seen["score"], "closed": seen["closed"]}
        figures |= {"title": DRAFT} if now >= life.live_at else {}
        return None if seen["deleted"] else question(number, life.asked_at, **figures)

    def by_ids(self, site, ids):
        return {number: self.question(number) for number in ids}

    def suggested_edits(self, site, ids, since):
        """Every edit that is made goes through the site's review, and is approved."""
        now, lives = self.home.clock.now(), {number: self.lives[number] for number in ids}
        return [
            SuggestedEdit(
                n, n, DRAFT, int(now), Status.PENDING if now < life.live_at else Status.APPROVED
            )
            for n, life in lives.items()
            if life.live_at < NEVER and not life.figures(now)["deleted"]
        ]


def _sitting(site, random, cards):
    """A reviewer judges the best cards. Some of their edits wait for hours, or are not made."""
    home, db, now = site.home, site.db, site.home.clock.now()
    outcomes.check(home, db, site, queue.best(db, queue.View(), now, 95))
    for entry in queue.best(db, queue.View(), now, cards):
        if random.random() < 0.35:
            verdict = Verdict("ada", Action.REJECT, reason=Reason.FINE)
        else:
            verdict = Verdict("ada", Action.EDIT, DRAFT)
            delay = random.choices([60, random.uniform(0, 6 * HOUR), NEVER], [6, 3, 1])[0]
            site.lives[entry.question_id].live_at = now + delay
        verdicts.give(db, entry.id, verdict, "screen", now)


def simulate(home, db, random, effect, days=4, a_day=60, cards=30):
    """Questions come for some days, with a sitting on each; the daemon is off for one day in
    twenty. Returns the true effect on each question that was edited, by span and measure."""
    site, clock, total = Site(home, db), home.clock, days * a_day
    steps = [(START + random.uniform(0, days * DAY), "poll") for _ in range(total)]
    steps += [(START + (day + random.uniform(1, 1.1)) * DAY, "sitting") for day in range(days)]
    off = {day for day in range(days + 32) if random.random() < 0.05}
    rounds = range(0, (days + 32) * DAY, 2 * HOUR + 600)
    steps += [(START + at, "round") for at in rounds if at // DAY not in off]
    for clock.time, step in sorted(steps):
        with writing(db):
            if step == "round":
                following.follow(home, db, site)
            elif step == "sitting":
                _sitting(site, random, cards)
            else:
                number = len(site.lives) + 1
                site.lives[number] = Life.drawn(random, clock.time - 900, effect)
                if (asked := site.question(number)) and not asked.closed:
                    seed(home, db, asked, confidence=random.random())
    effects = defaultdict(list)
    for entry in log.everything(db):
        if (life := site.lives[entry.question_id]).live_at < NEVER:
            start = verdicts.given_at(db, entry.id)
            for span in SPANS:
                edited, alone = life.change(start, span, True), life.change(start, span, False)
                for name in MEASURES:
                    effects[span, name].append(edited[name] - alone[name])
    return effects


def _scratch_home(folder):
    return Home(Path(folder), parse("[channels.files]\nreports = false"), "", "", FakeClock())


def coverage(folder, runs, *effects):
    for effect in effects or (0, 1):
        truths, found = defaultdict(list), defaultdict(list)
        for run in range(runs):
            home, db = _scratch_home(folder), Database(memory=True)
            migrations.apply(db)
            for key, some in simulate(home, db, Random(run), effect).items():
                truths[key] += some
            for one in gather(db, home.clock.now()).overall:
                for name, estimate in one.measures.items():
                    found[one.days, name].append((one.n, estimate))
        print("With an effect" if effect else "With none")
        shares = []
        for (days, name), results in sorted(found.items()):
            truth = mean(truths[days, name])
            shares.append(mean(e.interval[0] <= truth <= e.interval[1] for _, e in results))
            print(
                f"{days:3} {name:8} runs {len(results):4}  pairs {mean(n for n, _ in results):3.0f}"
                f"  true {truth:+7.3f}  found {mean(e.difference for _, e in results):+7.3f}"
                f"  margin {mean(e.margin for _, e in results):6.3f}  covered {shares[-1]:.1%}"
            )
        print(f"Covered in all: {mean(shares):.1%}", flush=True)


def fill(db, count, edited_share=0.3):
    """A year of reported questions on three sites, with their readings, verdicts and pairs."""
    random, now, edits = Random(0), time.time(), 0
    with writing(db):
        for id_ in range(1, count + 1):
            edited = id_ % 2 == 0 and random.random() < 2 * edited_share
            at, set_ = now - 365 * DAY * (1 - id_ / count), (id_ - 1) // 2
            site = ("stackoverflow", "superuser", "softwareengineering")[set_ % 3]
            db.execute(
                """INSERT INTO questions (id, site, question_id, title, tags, link, answer_count,
                    author, author_link, license, seen_at, creation_date, state, origin, report,
                    retitled)
                    VALUES (?, ?, ?, 'A title', '[]', '', 0, '', '', '', ?, ?, ?, ?, 1, ?)""",
                [id_, site, id_, at, int(at), "accepted" if edited else "open"]
                + ["poll" if set_ % 10 else "sweep", "draft" * edited],
            )
            life = Life.drawn(random, at - HOUR, 1)
            life.live_at = at + 60 if edited else NEVER
            for later in (0, HOUR, DAY + HOUR, 3 * DAY, 7 * DAY + HOUR, 30 * DAY + HOUR):
                if at + later < now:
                    *figures, deleted = life.figures(at + later).values()
                    row = [id_, at + later, *figures, edited and later > 0, deleted]
                    db.execute("INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
            if edited:
                edits += 1
                db.execute(
                    """INSERT INTO verdicts (question, reviewer, action, title, reason, fault,
                        model, earlier_state, at)
                        VALUES (?, 'ada', 'edit', ?, '', '', '', 'open', ?)""",
                    [id_, DRAFT, at],
                )
                db.execute(
                    """INSERT INTO pairs SELECT ?, ?, id, seen_at FROM questions WHERE id = ?""",
                    [edits, at, id_ - 1],
                )
    return edits


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        globals()[sys.argv[1]](scratch, *map(int, sys.argv[2:]))
