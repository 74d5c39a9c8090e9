"""Long trials of the daemon: `python -m tests.tools.soak kills 100`, or `week 7`.

`kills` uses the writer in BOT_MODELS, if there is one.
"""

import asyncio
import json
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections import Counter
from dataclasses import replace
from email import message_from_bytes
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest.mock import patch

from aiosmtpd.controller import Controller

from bot.clock import Clock
from bot.config import parse
from bot.errors import BotError
from bot.home import Home
from bot.pipeline import daemon, drafting, writer_process
from bot.pipeline.drafting import Drafting
from bot.pipeline.jobs import Jobs
from bot.review.handover import Edit
from bot.review.session import ReviewSession
from bot.stackexchange.standin import ODD_REPLIES, Reply, StandIn
from model.drafting.workers import Worker
from model.writer import store
from storage import log, outbox
from storage.queue import View
from tests.fakes import FakeClock, Receiver, samples

SPEED = 2000  # simulated seconds in a real one
ALWAYS_NEWS = 10**9  # at that speed a day passes between two rounds, and every report must count


class FastClock(Clock):
    """Every process that is given the same start agrees on the time."""

    def __init__(self, start):
        super().__init__()
        self.start = start

    def now(self):
        return self.start + (time.time() - self.start) * SPEED

    def sleep(self, seconds):
        super().sleep(seconds / SPEED)


class Inbox:
    def __init__(self, random):
        self.random, self.taken, self.moody = random, [], True

    async def handle_DATA(self, server, session, envelope):
        luck = self.random.random() if self.moody else 1
        await asyncio.sleep(1 if luck < 0.05 else 0)
        if luck < 0.3:
            return "451 try later"
        self.taken.append(message_from_bytes(envelope.content)["Message-ID"].strip())
        return "250 OK"


def _home(folder, config, url, start):
    return Home(Path(folder), parse(config), url, "key", FastClock(start))


def _daemon(ready, *where):
    """Tells when it has loaded a model, polled, and drafted with the writer. A number is the id of
    a process of the writer's."""
    logging.disable()
    drafting.NEWS_SECONDS = ALWAYS_NEWS
    daemon.DELIVER_EVERY = daemon.DRAFT_EVERY = writer_process.FIRST_RETRY = 0.05
    poll, write, start = Jobs.poll, Drafting.with_writer, Worker.__init__
    telling = threading.Lock()

    def tell(news):
        with telling:
            ready.send(news)

    def telling_start(worker):
        start(worker)
        tell(worker.process.pid)

    def telling_poll(*arguments):
        try:
            poll(*arguments)
        finally:
            tell("polled")

    def telling_write(*arguments, **options):
        for counts in write(*arguments, **options):
            tell("written")
            yield counts
        tell("written")

    Jobs.poll, Drafting.with_writer, Worker.__init__ = telling_poll, telling_write, telling_start
    home = _home(*where)
    with home.lock():
        jobs = Jobs(home)
        tell("loaded")
        daemon.run(jobs)


class _News:
    """What a daemon has told."""

    def __init__(self, pipe):
        self.pipe, self.writers = pipe, []

    def _next(self):
        assert self.pipe.poll(300), "the daemon has gone quiet"
        if isinstance(news := self.pipe.recv(), int):
            self.writers.append(news)
        return news

    def wait_for(self, stages):
        for stage in stages:
            while self._next() != stage:
                pass

    def writer(self, number):
        """The id of the daemon's first process for the writer, its second, and so on."""
        while len(self.writers) < number:
            self._next()
        return self.writers[number - 1]


def _reviewer(*where):
    """Notes each verdict in a file once it has been acknowledged."""
    home = _home(*where)
    with home.connect() as db, (home.folder / "acknowledged").open("ab", buffering=0) as noted:
        session = ReviewSession(home, db, View(reviewer="ada"))
        while True:
            if card := session.next_card():
                entry = card.entry
                try:
                    session.approve(entry.id, Edit(card.best_draft))
                except BotError:
                    continue
                noted.write(b"%d\n" % entry.id)
            time.sleep(0.05)


def kills(folder, rounds, seed=0, a_round=2):
    """Kill a daemon, a reviewer and, in half of the rounds, first the writer alone, at random
    moments. Then check that nothing was lost."""
    random, start = Random(seed), time.time()
    clock, inbox = FastClock(start), Inbox(Random(seed))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    mail = Controller(inbox, "127.0.0.1", port, server_hostname="localhost", ready_timeout=60)
    mail.start()
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["tests.tools.soak", "apscheduler.schedulers.background"])
    with StandIn(now=clock.now) as api, Receiver() as hook:
        moods = [200] * 14 + [500, 503, "hang", (429, {"Retry-After": "30"}, ""), (429, {}, "")]
        hook.respond = lambda _: random.choice(moods)
        common = "daily_cap = 0\nreports = true\ntimeout_seconds = 0.5"
        config = f"""
            [api]\nfirst_poll_hours = 10000
            [digest]\ntime = "00:00"
            [channels.webhook]\nurl = "{hook.url}"\n{common}
            [channels.email]\nhost = "127.0.0.1"\nport = {port}\nsecurity = "none"
            sender = "a@b.test"\nto = ["c@b.test"]\n{common}"""
        writers_killed = 0
        has_writer = store.installed() is not None
        where, asked, texts = (folder, config, api.url, start), 0, cycle(samples())
        for round_ in range(rounds):
            now = int(clock.now())
            api.add(
                replace(next(texts), question_id=asked + n, creation_date=now + n)
                for n in range(1, a_round + 1)
            )
            asked += a_round
            api.script.append(random.choice([*[None] * 8, Reply(backoff=10), *ODD_REPLIES]))
            loaded, ready = processes.Pipe()
            victims = [processes.Process(target=_daemon, args=(ready, *where))]
            victims.append(processes.Process(target=_reviewer, args=where))
            for victim in victims:
                victim.start()
            # Waiting for a stage spreads the kills over all the work, however slow the machine.
            stages = ["loaded", "polled", "written"] if has_writer else ["loaded", "polled"]
            reached = 3 if asked == a_round else random.choice([0, 1, 2, 3, 3, 3])
            news = _News(loaded)
            news.wait_for(stages[:reached])
            time.sleep(random.uniform(0, 0.5))
            if has_writer and round_ % 2:
                os.kill(news.writer(1), signal.SIGKILL)
                writers_killed += 1
                news.writer(2)  # the daemon lives on, and starts another
                time.sleep(random.uniform(0, 0.5))
            for victim in victims:
                victim.kill()
                victim.join()
                assert victim.exitcode == -9
        hook.respond, inbox.moody = lambda _: 200, False
        api.script.clear()
        patient = FakeClock()
        patient.time, api.now = clock.now() + 3600, patient.now
        home = replace(
            _home(folder, config.replace("= 0.5", "= 60"), api.url, start), clock=patient
        )
        jobs = Jobs(home)
        with patch.object(drafting, "NEWS_SECONDS", ALWAYS_NEWS):
            for _ in range(2):  # the second follow-up reopens any card that odd replies hid
                jobs.cycle()
                jobs.write()
                jobs.digest()
                patient.sleep(7200)
        patient.sleep(3600)
        jobs.deliver()
        jobs.close()
    mail.stop()
    with home.connect() as db:
        entries = list(log.everything(db))
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert sorted(entry.question_id for entry in entries) == list(range(1, asked + 1))
        assert not {entry.state for entry in entries} & {"pending", "failed", "dropped"}
        assert not any(entry.awaits or entry.missing_since for entry in entries)
        read = db.execute("SELECT count(*) FROM drafts WHERE model LIKE 'writer%'").fetchone()[0]
        assert read == asked * has_writer
        given = Counter(row["question"] for row in db["verdicts"].rows)
        noted = home.folder / "acknowledged"
        assert set(map(int, noted.read_text().split() if noted.exists() else [])) <= set(given)
        assert sorted(given.elements()) == [e.id for e in entries if e.state == "accepted"]
        reports = [entry for entry in entries if entry.report and not entry.is_kept_from_channels]
        due = {f"{entry.site}-{entry.question_id}" for entry in reports}
        due |= {f"digest-{row['day']}" for row in db["digests"].rows}
        posted = [json.loads(request.body)["id"] for request in hook.taken]
        assert set(posted) == due == {path.stem for path in home.folder.glob("reports/*.md")}
        assert set(inbox.taken) == {f"<retitle.{name}@b.test>" for name in due}
        assert not outbox.undelivered(db)
    repeats = len(posted) + len(inbox.taken) - 2 * len(due)
    return {
        "kills": 2 * rounds + writers_killed,
        "of the writer alone": writers_killed,
        "questions": asked,
        "read by the writer": read,
        "verdicts": len(given),
        "messages": 3 * len(due),
        "sent twice": repeats,
    }


def megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


def week(folder, days, a_day=10_000, real_every=10):
    """Simulated days without a key. The model runs on some batches; the rest reuse its drafts."""
    clock, texts = FakeClock(), samples()
    clock.time -= clock.time % 86400
    start, total = clock.time, days * a_day
    with StandIn(now=clock.now) as api:
        api.add(
            replace(
                texts[n % len(texts)],
                question_id=n + 1,
                creation_date=int(start + n * 86400 / a_day),
                score=n % 5 // 3,
            )
            for n in range(total)
        )
        config = "[channels.files]\ndaily_cap = 100\n[model]\nwriter = false"
        home = Home(Path(folder), parse(config), api.url, "", clock)
        jobs, batches, memory = Jobs(home), cycle(range(real_every)), []
        suggest = jobs.drafting.small.suggest
        known = {asked.title: made for asked, made in suggest(texts)}
        jobs.drafting.small.suggest = lambda qs, **_: (
            [(q, known[q.title]) for q in qs] if next(batches) else suggest(qs)
        )
        while clock.now() < start + days * 86400 + 1800:
            jobs.cycle()
            jobs.digest()
            jobs.deliver()
            clock.sleep(jobs.interval)
            if clock.now() >= start + 86400 * (len(memory) + 1):
                memory.append(megabytes())
    with home.connect() as db:
        logged = db["questions"].count
        assert logged == sum(n % 5 < 3 for n in range(total)) and db["digests"].count == days
    assert api.violations == 0 and max(api.spent.values()) < 300
    return {"logged": logged, "requests a day": list(api.spent.values())[:days], "MB a day": memory}


if __name__ == "__main__":
    from tests.tools import soak  # so that child processes find their functions by name

    os.environ["PYTHONWARNINGS"] = "ignore::RuntimeWarning:runpy"  # each child would warn of that
    with TemporaryDirectory() as scratch:
        print(getattr(soak, sys.argv[1])(scratch, int(sys.argv[2])))
