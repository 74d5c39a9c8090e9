import json
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from hypothesis import settings

from bot.cli import main
from bot.config import parse
from bot.home import Home
from bot.stackexchange.standin import StandIn
from bot.web.server import serving
from model.drafting.drafter import Drafter
from model.drafting.manifest import SHIPPED
from tests.browser import chromium
from tests.fakes import FakeClock, Receiver
from tests.signing_in import HOMES

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path, monkeypatch):
    """No test may reach a real home or the real API."""
    monkeypatch.setenv("BOT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("BOT_MODELS", str(tmp_path / "models"))
    monkeypatch.setenv("BOT_API_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("BOT_REVIEWER", "ada")
    monkeypatch.setenv("SSH_CONNECTION", "test")  # keeps the browser and clipboard out of it
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.delenv("BOT_API_KEY", raising=False)


@pytest.fixture(autouse=True)
def subnormal_floats():
    """Training turns them off for the whole process, and Hypothesis refuses to work without."""
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture(scope="session")
def drafter():
    return Drafter(device="cpu")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def api(clock, monkeypatch):
    with StandIn(now=clock.now) as server:
        monkeypatch.setenv("BOT_API_URL", server.url)
        yield server


@pytest.fixture
def make_home(tmp_path, api, clock):
    def make(config="", key=""):
        folder = tmp_path / "home"
        folder.mkdir(exist_ok=True)
        (folder / "config.toml").write_text(config)
        return Home(folder, parse(config), api.url, key, clock)

    return make


@pytest.fixture
def home(make_home):
    return make_home()


@pytest.fixture
def db(home):
    with home.connect() as connection:
        yield connection


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def bot(drafter, monkeypatch):
    """Runs a command in this process, loading the shipped model only once."""
    load = Home.drafter

    def shared(home, folder=None):
        return drafter if (folder or home.small_folder()) == SHIPPED else load(home, folder)

    monkeypatch.setattr(Home, "drafter", shared)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        if "--json" in arguments:
            result.rows = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture
def serve(bot):
    """Gives a function from a home to its server's address. `bot` shares the small model."""
    with ExitStack() as servers:

        def start(home):
            url = servers.enter_context(serving(home, "127.0.0.1", 0)).url
            HOMES[urlsplit(url).port] = home
            return url

        yield start
