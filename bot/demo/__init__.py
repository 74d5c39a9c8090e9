"""A scratch home, filled by one real poll of the bundled sample questions."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.config import parse
from bot.home import Home
from bot.pipeline.jobs import Jobs
from bot.stackexchange.standin import StandIn, made_recent
from model.questions.readers import read_questions
from storage import log

SAMPLES = Path(__file__).parent / "questions.jsonl"  # for Stack Overflow, which bans drafts
WITH_DRAFTS = Path(__file__).parent / "datascience.jsonl"  # for a site that allows them
CONFIG = "[sites.datascience]\n[sites.stackoverflow]\n[model]\nwriter = false"
OPENING = 2  # cards of the site that allows drafts, which come first


@contextmanager
def demo_home() -> Iterator[Home]:
    with TemporaryDirectory(prefix="retitle-demo-") as folder, StandIn() as api:
        leading = list(read_questions(WITH_DRAFTS))
        api.add(made_recent(leading, api.now()), "datascience")
        api.add(made_recent(read_questions(SAMPLES), api.now()))
        home = Home(Path(folder), parse(CONFIG), api.url)
        Jobs(home).once()
        with home.connect() as db:
            for asked in leading[:OPENING]:
                for entry in log.find(db, asked.question_id or 0, ["datascience"]):
                    log.request(db, entry.id, entry.title, home.clock.now())
        yield home
