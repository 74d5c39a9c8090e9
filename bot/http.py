"""HTTP with a deadline for the whole exchange, and errors that never quote a URL."""

import re
import threading
import time
from concurrent.futures import Future, wait
from email.utils import parsedate_to_datetime
from typing import Any

import requests

from bot.errors import BotError

USER_AGENT = "Retitle/0.1 (a title review bot)"
_CAUSES: dict[type[Exception], str] = {
    requests.exceptions.SSLError: "the TLS handshake failed",
    requests.exceptions.Timeout: "timed out",
    requests.exceptions.ConnectionError: "could not connect",
    requests.exceptions.ChunkedEncodingError: "the reply was cut off",
    requests.exceptions.ContentDecodingError: "the reply could not be unpacked",
    ValueError: "the address or key is malformed",
}


class NetworkError(BotError):
    pass


def new_session() -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = USER_AGENT
    return session


def request(
    session: requests.Session,
    method: str,
    url: str,
    seconds: float,
    stopping: threading.Event,
    **arguments: Any,
) -> requests.Response:
    """The timeout of requests is for each read, so alone it would let a dripping server hang us."""
    reply: Future[requests.Response] = Future()

    def exchange() -> None:
        try:
            reply.set_result(session.request(method, url, timeout=seconds, **arguments))
        except Exception as error:
            causes = (cause for kind, cause in _CAUSES.items() if isinstance(error, kind))
            reply.set_exception(NetworkError(next(causes, type(error).__name__)))

    threading.Thread(target=exchange, daemon=True).start()
    deadline = time.monotonic() + seconds
    while not wait([reply], 0.05).done:
        if stopping.is_set() or time.monotonic() > deadline:
            raise NetworkError("interrupted" if stopping.is_set() else "timed out")
    return reply.result()


def date(header: str) -> float | None:
    try:
        return parsedate_to_datetime(header).timestamp()
    except ValueError:
        return None


def retry_after(response: requests.Response, now: float) -> float | None:
    """The Retry-After header in seconds, at most a day."""
    value = response.headers.get("Retry-After", "")
    if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", value):
        seconds = float(value)
    elif then := date(value):
        seconds = then - now
    else:
        return None
    return min(max(seconds, 0), 86400)
