"""Commands and pages on a small and a large input, in CPU time. The questions need Markdown."""

import json
import os
import resource
import time
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from statistics import median
from urllib.parse import urlsplit
from xml.sax.saxutils import escape

from bot.stackexchange.standin import StandIn
from bot.web.server import serving
from storage import bodies, drafts, polls
from storage.database import writing
from storage.drafts import Draft
from storage.states import State
from tests.fakes import DRAFT, write_jsonl
from tests.signing_in import HOMES, client
from tests.tools import impact
from tests.tools.benchmark.interfaces import command, fresh_home
from tests.web import Tab

SIZES = (100, 100_000)
POSTS = (1, 1000)
# None of what is timed sends the model server a request.
CONFIG = '[model.server]\nurl = "{}/v1"\nname = "large"\n[web]\nurl = "http://127.0.0.1:8000"\n'


def _used():
    both = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in both)


def _cpu(work, runs=3):
    """The median, in seconds. A page's includes its client's."""
    times = []
    for _ in range(runs):
        before = _used()
        work()
        times.append(_used() - before)
    return median(times)


def _bot(*arguments, runs=3):
    return _cpu(partial(command, *arguments, runs=1), runs)


def _fill(db, questions, count):
    """A year of reports, of which three in ten were edited and the rest wait, just checked."""
    impact.fill(db, count)
    now = time.time()
    with writing(db):
        for id_, asked in enumerate(islice(cycle(questions), count), 1):
            db.execute("INSERT INTO bodies VALUES (?, ?)", [id_, asked.body])
            bodies.store_markdown(db, id_, asked.markdown)
            drafts.store(db, id_, Draft("m1", State.OPEN, [DRAFT], ["vague"], 0.9))
            db.execute(
                """UPDATE questions SET title = ?, tags = ?, confidence = ?, awaits = '',
                    checked_at = ?, edits_asked_at = ? WHERE id = ?""",
                [asked.title, json.dumps(asked.tags), 1 - id_ / 1e6, now, now, id_],
            )
        polls.record(db, "stackoverflow", now)


def _pages(home):
    with serving(home, "127.0.0.1", 0) as server:
        HOMES[urlsplit(server.url).port] = home
        tab = Tab(server.url)

        def get(path):
            tab.http.get(server.url + path, headers={"Accept": "text/html"}).raise_for_status()

        yield "Making a link, and signing in with it", _cpu(partial(client, server.url))
        for path in ("/impact", "/digest"):
            yield f"`{path}`", _cpu(partial(get, path))
        tab.do("next")
        yield "The next card, with its fixes", _cpu(partial(tab.do, "skip"), 21)
        assert tab.card


def _logged(folder, questions, count):
    folder.mkdir()
    with StandIn() as api:
        (folder / "config.toml").write_text(CONFIG.format(api.url))
        home = replace(fresh_home(folder), api_url=api.url)
        with home.connect() as db:
            _fill(db, questions, count)
        for name in ("status", "digest", "impact", "reviewers link ada"):
            yield f"`bot {name}`", _bot(*name.split())
        yield from _pages(home)


def _imported(folder, questions, count):
    fresh_home(folder).folder.mkdir()
    with (feed := folder / "feed.xml").open("w", encoding="utf-8") as file:
        file.write('<feed xmlns="http://www.w3.org/2005/Atom">')
        for number, asked in enumerate(islice(cycle(questions), count), 1):
            body = "".join(filter(str.isprintable, asked.body.replace("\n", " ")))
            file.write(
                f'<entry><link href="https://stackoverflow.com/q/{number}"/>'
                f"<title>{escape(asked.title)}</title><summary>{escape(body)}</summary></entry>"
            )
        file.write("</feed>")
    yield "`bot import --no-index` of a feed", _bot("import", "--no-index", feed, runs=1)
    with fresh_home(folder).connect() as db, writing(db):
        db.execute("UPDATE questions SET view_count = 100 * (id % 100)")
    sweep = "sweep --imported --min-views 1000 --limit 10"
    yield f"`bot {sweep}`", _bot(*sweep.split())


def _tidied(folder, questions, count):
    rows = ({"title": q.title, "body_markdown": q.markdown} for q in questions[:count])
    yield "`bot tidy`", _bot("tidy", write_jsonl(folder.with_suffix(".jsonl"), rows), runs=1)


def sizes(scratch, questions):
    questions = [asked for asked in questions if asked.markdown]
    os.environ["BOT_HOME"] = str(scratch / "sizes")
    for measure, counts in ((_logged, SIZES), (_imported, SIZES), (_tidied, POSTS)):
        for count in counts:
            for name, took in measure(scratch / f"{measure.__name__}{count}", questions, count):
                yield f"{name}, of {count:,}", f"{1000 * took:,.0f} ms"
