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

SAMPLES = Path(__file__).parent / "questions.jsonl"


@contextmanager
def demo_home() -> Iterator[Home]:
    with TemporaryDirectory(prefix="retitle-demo-") as folder, StandIn() as api:
        api.add(made_recent(read_questions(SAMPLES), api.now()))
        home = Home(Path(folder), parse("[model]\nwriter = false"), api.url)
        Jobs(home).once()
        yield home
