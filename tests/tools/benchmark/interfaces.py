"""Commands, the review screen and the web tool, timed as people use them."""

import json
import os
import statistics
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np
import requests

from bot.entries import as_row
from bot.home import Home
from bot.pipeline.related import Index
from bot.stackexchange.standin import StandIn, made_recent
from model.questions.readers import read_questions
from storage import drafts, handoff, log, polls
from storage.drafts import Draft
from storage.states import Origin, State
from tests.fakes import BOT, DRAFT, WITH_DRAFTS, question, wait_until, write_jsonl
from tests.terminal import Terminal
from tests.tools.benchmark.model_speed import seconds
from tests.web import Tab


def command(*arguments, runs=5):
    def run():
        subprocess.run([*BOT, *map(str, arguments)], capture_output=True, check=True)

    return statistics.median(seconds(run) for _ in range(runs))


def fresh_home(folder):
    """With the small model alone."""
    os.environ |= {"BOT_HOME": str(folder), "BOT_MODELS": str(folder / "no models")}
    return Home.from_environment()


def daemon(folder, questions):
    home = fresh_home(folder / "daemon")
    wanted = sum(not q.closed and (q.score or 0) <= 0 for q in questions)
    with StandIn() as api, home.connect() as db:
        api.add(made_recent(questions, api.now()))
        start, environment = time.perf_counter(), os.environ | {"BOT_API_URL": api.url}
        process = subprocess.Popen([*BOT, "run"], env=environment, stderr=subprocess.DEVNULL)

        def drafted():
            time.sleep(0.2)
            return db["questions"].count == wanted and not log.count(db, State.PENDING)

        wait_until(drafted, 3600)
        took, status = time.perf_counter() - start, Path(f"/proc/{process.pid}/status").read_text()
        process.terminate()
        process.wait()
        subprocess.run(
            [*BOT, "poll", "--since", "3h"], env=environment, check=True, capture_output=True
        )
        assert db["questions"].count == wanted and log.count(db, "failed") == 0
    yield f"`bot run`: {len(questions):,} fetched, {wanted:,} logged", f"{took:.1f} s"
    yield "`bot run`: peak memory", f"{int(status.split('VmHWM:')[1].split()[0]) >> 10} MB"
    one = write_jsonl(
        folder / "one.jsonl", [{"title": questions[0].title, "body": questions[0].body}]
    )
    yield "`bot suggest`, one question, cold", f"{command('suggest', one):.2f} s"
    for name in ("--help", "list", "status", "digest"):
        yield f"`bot {name}`", f"{command(name):.2f} s"
    with subprocess.Popen(
        [*BOT, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        url = server.stderr.readline().split()[-1] + "/api/suggest"
        bodies = (json.dumps({"title": q.title, "body": q.body}) for q in questions[:50])
        took = statistics.median(seconds(requests.post, url, body) for body in bodies)
        server.terminate()
    yield "`bot serve`, one request", f"{1000 * took:.0f} ms"


@contextmanager
def large_log(folder, questions, count):
    """A fifth of the log is open and has never been checked against the API, which this gives."""
    home = fresh_home(folder)
    home.folder.mkdir()
    (home.folder / "config.toml").write_text(WITH_DRAFTS)
    many = [
        replace(q, question_id=n, site="stackoverflow", closed=False)
        for n, q in enumerate(islice(cycle(questions), count), 1)
    ]
    with home.connect() as db, db.atomic():
        log.add(db, map(as_row, many), Origin.POLL, time.time())
        db.execute("UPDATE questions SET state = iif(id % 5, 'quiet', state), awaits = ''")
        for id_ in range(5, count + 1, 5):
            draft = Draft("m1", State.OPEN, [DRAFT], ["vague"], confidence=1 - id_ / 1e6)
            drafts.store(db, id_, draft)
            handoff.advance(db, id_, handoff.Handoff.FINISH)
            drafts.publish(db, id_, draft, [], time.time())
        polls.record(db, "stackoverflow", time.time())
    with StandIn() as api:
        api.add(many[:5000])
        yield api


def median_and_worst(times):
    return f"{1000 * statistics.median(times):.0f}, {1000 * max(times):.0f} ms"


def browser(folder, questions, count=100_000):
    """The requests of the queue's page. A verdict's reply holds the next card."""
    with large_log(folder / "browser", questions, count) as api:
        serve, environment = [*BOT, "serve", "--port", "0"], os.environ | {"BOT_API_URL": api.url}
        with subprocess.Popen(serve, env=environment, stderr=subprocess.PIPE, text=True) as server:
            url = server.stderr.readline().split()[-1]
            token = subprocess.check_output([*BOT, "reviewers", "add", "ada"], text=True)
            tab = Tab(url, token.strip())
            first, cards, verdicts = seconds(tab.do, "next"), [], []
            for _ in range(100):
                verdicts.append(seconds(lambda: tab.do("accept", edit={"title": DRAFT})))
                cards.append(seconds(tab.do, "next"))
            server.terminate()
    assert tab.card == 5 * 101
    yield f"`/review`, first card of {count:,} logged", f"{1000 * first:.0f} ms"
    yield "`/review`, a card: median, worst", median_and_worst(cards)
    yield "`/review`, a verdict and the next card: median, worst", median_and_worst(verdicts)


def review(folder, questions, count=100_000):
    with large_log(folder / "review", questions, count) as api:
        start = time.perf_counter()
        terminal = Terminal("review", BOT_API_URL=api.url)
        terminal.press("", "q quit")
        yield (
            f"`bot review`, first card of {count:,} logged",
            f"{time.perf_counter() - start:.2f} s",
        )
        keys = [seconds(terminal.press, "a", f"/posts/{5 * n}/edit") for n in range(1, 41)]
        terminal.quit()
    yield "`bot review`, accept: median, worst", median_and_worst(keys)
    for name in ("status", "list", "backup"):
        yield f"`bot {name}`, same log", f"{command(name, runs=1):.2f} s"


def dump(folder, questions, count=250_000):
    """Two rows in five are questions, as on Stack Overflow."""
    fresh_home(folder / "dump")
    with (path := folder / "Posts.xml").open("w", encoding="utf-8") as file:
        texts = cycle([f"Title={quoteattr(q.title)} Body={quoteattr(q.body)}" for q in questions])
        file.write("<posts>\n")
        for n in range(1, count + 1):
            facts = 'CreationDate="2020-01-01T00:00:00.000" Score="1" Tags="|a|b|"'
            file.write(
                f'<row Id="{n}" PostTypeId="{1 if n % 5 < 2 else 2}" {facts} {next(texts)} />\n'
            )
        file.write("</posts>")
    took = seconds(sum, (1 for _ in read_questions(path)))
    yield f"Reading a {path.stat().st_size >> 20} MB dump", f"{count / took:,.0f} rows a second"
    yield (
        "`bot import --no-index` of it",
        f"{count / command('import', '--no-index', path, runs=1):,.0f} rows a second",
    )


def related(folder, questions, count=1_000_000):
    """Real vectors with noise added, since a million real questions are not at hand."""
    home, random = fresh_home(folder / "related"), np.random.default_rng(0)
    index = Index(drafter := home.drafter())
    start = time.perf_counter()
    real = drafter.embed(questions[:500])
    yield "Indexing", f"{len(real) / (time.perf_counter() - start):.0f} questions a second"
    with home.connect() as db:
        row = as_row(question(0, body=""))
        log.add(db, (row | {"question_id": n} for n in range(1, count + 1)), Origin.POLL, 0)
        for first in range(1, count, 2000):
            noise = random.standard_normal((2000, real.shape[1]), np.float32) * real.std()
            index.add(db, dict(enumerate(np.resize(real, noise.shape) + noise, first)))
        took = [seconds(index.related, db, vector, question(0)) for vector in real[:31]]
    yield (
        f"Related questions among {count:,}: first, median",
        f"{1000 * took[0]:.0f}, {1000 * statistics.median(took):.0f} ms",
    )
