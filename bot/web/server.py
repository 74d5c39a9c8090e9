"""The HTTP server that `bot serve` and `bot demo --browser` run."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from waitress import wasyncore
from waitress.server import create_server

from bot.home import Home
from bot.web.access import is_loopback
from bot.web.app import MAX_REQUEST, create_app
from bot.web.background import Background
from bot.web.context import Services
from bot.web.models import Models

THREADS = 64  # so that requests which wait their turn at a model do not hold up the queue
# waitress reads a request whole before the app refuses it, so the sender gets to read why.
# Past this size it answers from the headers and hangs up.
MAX_READ = 8 * MAX_REQUEST


@dataclass(frozen=True)
class Server:
    url: str
    needs_sign_in: bool
    thread: threading.Thread

    def wait(self) -> None:
        """Until Ctrl-C."""
        while self.thread.is_alive():
            self.thread.join(1)  # Windows cannot interrupt a wait without a limit


@contextmanager
def serving(
    home: Home, host: str, port: int, reviewer: str, demo: bool = False
) -> Iterator[Server]:
    """Serve in a thread. `reviewer` gives the verdicts where nobody has to sign in."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every wait
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    models, public = Models(home), urlsplit(home.config.web.url)
    with (
        home.connect(),  # while this is open, `bot restore` is refused
        socket.create_server((host, port), family=family) as listener,
        closing(Background(models)) as background,
    ):
        address, port = listener.getsockname()[:2]
        local = is_loopback(address) and is_loopback(public.hostname or "localhost")
        services = Services(home, models, background, reviewer if local else None, demo)
        connections: dict[int, Any] = {}
        server: Any = create_server(
            create_app(services),
            map=connections,
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=MAX_READ,
            url_prefix=public.path,
            clear_untrusted_proxy_headers=False,  # they are never trusted, only noticed
        )
        stopping = threading.Event()

        def run() -> None:  # waitress's own loop cannot be ended from another thread
            while not stopping.is_set():
                wasyncore.loop(timeout=1, map=connections, count=1)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        try:
            name = f"[{host}]" if family == socket.AF_INET6 else host
            yield Server(f"http://{name}:{port}", not local, thread)
        finally:
            stopping.set()
            server.pull_trigger()
            thread.join()
            server.task_dispatcher.shutdown()
            wasyncore.close_all(connections)
