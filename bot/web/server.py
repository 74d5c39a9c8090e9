"""The HTTP server that `bot serve`, `bot run --serve` and `bot demo --browser` run."""

import logging
import os
import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from sqlite_utils import Database
from waitress import wasyncore
from waitress.server import create_server

from bot.home import Home
from bot.web.access import is_loopback
from bot.web.app import MAX_REQUEST, create_app
from bot.web.background import Background
from bot.web.context import Services
from bot.web.models import Models
from storage import facts, sessions

THREADS = 64  # so that requests which wait their turn at a model do not hold up the queue
MAX_IDLE = 200  # connections; with as many again at work, they fit the usual 1,024 open files
FINISH_SECONDS = 0.5  # for the requests in flight when the server stops
DEMO_FINISH_SECONDS = 10  # its home is deleted next, and late work would make the database anew
# waitress reads a request whole before the app refuses it, so the sender gets to read why.
# Past this size it answers from the headers and hangs up.
MAX_READ = 8 * MAX_REQUEST


@dataclass(frozen=True)
class Server:
    url: str
    local_url: str  # differs where `url` names every address, which a browser cannot open
    thread: threading.Thread

    def wait(self) -> None:
        """Until Ctrl-C."""
        while self.thread.is_alive():
            self.thread.join(1)  # Windows cannot interrupt a wait without a limit


def _cookie_name(home: Home, db: Database) -> str:
    """Browsers share cookies among a host's ports, so each home needs a name of its own.

    Homes in containers have the same folder, and a copied home has the same id, so it takes both.
    """
    if not facts.HOME_ID.get(db):
        facts.HOME_ID.put(db, secrets.token_hex(16))
    both = f"{facts.HOME_ID.get(db)} {home.folder.resolve()!a}"
    return f"retitle_session_{sessions.hash_of(both)[:12]}"


def _close_longest_idle(server: Any) -> None:
    """At its limit waitress accepts nobody, so connections that send nothing must make room."""
    channels = server.active_channels.values()
    idle = [each for each in channels if not (each.requests or each.total_outbufs_len)]
    for channel in sorted(idle, key=lambda each: each.last_activity)[:-MAX_IDLE]:
        channel.handle_close()


@contextmanager
def _running(services: Services, listener: socket.socket, path: str) -> Iterator[threading.Thread]:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every wait
    connections: dict[int, Any] = {}
    server: Any = create_server(
        create_app(services),
        map=connections,
        sockets=[listener],
        threads=THREADS,
        connection_limit=2 * MAX_IDLE,
        max_request_body_size=MAX_READ,
        url_prefix=path,
        clear_untrusted_proxy_headers=False,  # they are never trusted, only noticed
    )
    stopping = threading.Event()

    def run() -> None:  # waitress's own loop cannot be ended from another thread
        try:
            while not stopping.is_set():
                wasyncore.loop(timeout=1, use_poll=True, map=connections, count=1)
                _close_longest_idle(server)
        except Exception:  # a daemon without its pages must not pass for healthy
            logging.getLogger("bot").exception("the web server failed")
            os._exit(1)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield thread
    finally:
        stopping.set()
        server.pull_trigger()
        thread.join()
        server.task_dispatcher.shutdown(
            timeout=DEMO_FINISH_SECONDS if services.demo else FINISH_SECONDS
        )
        if services.demo:
            services.background.finish(DEMO_FINISH_SECONDS)
        wasyncore.close_all(connections)


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving(
    home: Home, host: str, port: int, models: Models | None = None, demo: bool = False
) -> Iterator[Server]:
    """Serve in a thread. A caller that drafts too passes its `models`, so each is loaded once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    models, public = models or Models(home), urlsplit(home.config.web.url)
    with (
        home.connect() as db,  # while this is open, `bot restore` is refused
        socket.create_server((host, port), family=family) as listener,
        closing(Background(models)) as background,
    ):
        address, port = listener.getsockname()[:2]
        local_url = _url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, host), port)
        facts.SERVED_AT.put(db, local_url)
        local_only = is_loopback(address) and is_loopback(public.hostname or "localhost")
        services = Services(home, models, background, _cookie_name(home, db), local_only, demo)
        with _running(services, listener, public.path) as thread:
            yield Server(_url(host, port), local_url, thread)
