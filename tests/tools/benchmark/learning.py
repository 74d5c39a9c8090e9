"""`bot learn` on small and large logs, and the queue that it has ordered, in CPU time."""

import os
import time
from itertools import cycle, islice
from random import Random

from bot.entries import as_row
from storage import drafts, log, queue, verdicts
from storage.database import writing
from storage.drafts import Draft
from storage.queue import View
from storage.states import Origin, State
from storage.verdicts import Action, Verdict
from tests.fakes import DRAFT, question
from tests.tools.benchmark.interfaces import command, fresh_home

FEATURES = 23  # as many as the small model has


def _fill(db, questions, judged, waiting):
    """The team rejects `java`."""
    random, now = Random(0), time.time()
    asked = islice(cycle(questions), judged + waiting)
    cards = [question(n, tags=one.tags) for n, one in enumerate(asked, 1)]
    with writing(db):
        log.add(db, map(as_row, cards), Origin.POLL, now)
        for id_, card in enumerate(cards, 1):
            features = {f"feature {n}": round(random.random(), 4) for n in range(FEATURES)}
            draft = Draft("m1", State.OPEN, [DRAFT], ["vague"], random.random(), features=features)
            drafts.store(db, id_, draft)
            drafts.publish(db, id_, draft, [], now)
            if id_ <= judged:
                action = Action.REJECT if "java" in card.tags else Action.ACCEPT
                verdicts.give(db, id_, Verdict("ada", action), "script", now)


def _cpu_time(*arguments):
    before = os.times()
    command(*arguments, runs=1)
    after = os.times()
    spent = after.children_user + after.children_system
    return f"{spent - before.children_user - before.children_system:.1f} s"


def learning(folder, questions):
    for judged, waiting in ((200, 1000), (50_000, 1000), (50_000, 100_000)):
        home, size = fresh_home(folder / f"{judged}-{waiting}"), f"{waiting:,} waiting"
        with home.connect() as db:
            _fill(db, questions, judged, waiting)
            yield f"`bot learn`, {judged:,} verdicts, {size}", _cpu_time("learn")
            began = time.process_time()
            queue.claim(db, View(), "screen", time.time())
            took = time.process_time() - began
            yield f"The next card, {size}", f"{1000 * took:.1f} ms"
            yield f"`bot learn --reset`, {size}", _cpu_time("learn", "--reset")
