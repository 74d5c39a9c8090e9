"""Made-up questions, a clock that never really waits, and a loopback receiver."""

import json
import sys
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

from bot.channels.routing import enqueue_report
from bot.clock import Clock
from bot.demo import SAMPLES
from bot.entries import as_row
from model.questions.question import Question
from model.questions.readers import read_questions
from storage import drafts, handoff, log
from storage.drafts import Draft
from storage.handoff import Handoff
from storage.states import Origin, State

ROOT = Path(__file__).parent.parent
BOT = [sys.executable, "-m", "bot"]
DRAFT = "How to remove duplicates from a list in Python?"
WITH_DRAFTS = "[sites.stackoverflow]\ndrafts = true\n"


class FakeClock(Clock):
    def __init__(self):
        super().__init__()
        self.time = float(int(time.time()))

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds


def samples():
    return list(read_questions(SAMPLES))


def question(number, created=0, **changes):
    fields = {
        "title": f"List problem {number}",
        "body": "<p>I want to remove the duplicates from a list.</p><pre>items = [1, 1]</pre>",
        "tags": ("python",),
        "score": 0,
        "site": "stackoverflow",
        "author": "Robin",
        "author_link": "https://stackoverflow.com/users/7",
    }
    return Question(question_id=number, creation_date=int(created), **fields | changes)


def seed(home, db, asked, state="open", titles=(DRAFT,), confidence=0.9, surest=True, tag=""):
    """Log a question as the model would have, and queue its reports."""
    now = home.clock.now()
    log.add(db, [as_row(asked)], Origin.POLL, now)
    (entry,) = log.find(db, asked.question_id, [asked.site])
    draft = Draft(
        "m1", State(state), list(titles), ["vague"], confidence, surest=surest, missing_tag=tag
    )
    drafts.store(db, entry.id, draft)
    handoff.advance(db, entry.id, Handoff.FINISH)
    if drafts.publish(db, entry.id, draft, [], now):
        enqueue_report(db, home.config, log.get(db, entry.id), now)
    db["questions"].update(entry.id, {"checked_at": now, "edits_asked_at": now})
    return log.get(db, entry.id)


def make_stale(db):
    """Have review ask the site about the seeded questions, which start as just checked."""
    db.execute("UPDATE questions SET checked_at = 0")


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


class Receiver(ThreadingHTTPServer):
    """Answers with `respond(request)`: a status, or (status, headers, body), or "hang"."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.taken = deque(), [], []
        self.respond = lambda request: self.script.popleft() if self.script else 200

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length).decode()
        request = SimpleNamespace(
            method=self.command, path=self.path, headers=self.headers, body=body
        )
        self.server.requests.append(request)
        answer = self.server.respond(request)
        if answer == "hang":
            time.sleep(3)
            return
        status, headers, text = (answer, {}, "ok") if isinstance(answer, int) else answer
        if status == 200 and len(body) == length:
            self.server.taken.append(request)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass
