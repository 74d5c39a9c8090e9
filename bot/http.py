"""HTTP with limits on time and size, and errors that never quote a URL."""

import gzip
import io
import re
import threading
import zlib
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

import requests
from urllib3.exceptions import NewConnectionError

from bot.deadline import SOCKET_GRACE, within
from bot.deadline import NetworkError as NetworkError

USER_AGENT = "Retitle/0.2 (a title review bot)"
MAX_REPLY_MB = 32  # a page of 100 questions of 30,000 characters, all escaped, is 18 MB
MAX_REPLY_BYTES = MAX_REPLY_MB * 10**6
MAX_REDIRECTS = 5
LONGEST_PAUSE = 86400
_CHUNK_BYTES = 2**16
_GZIP_MAGIC = b"\x1f\x8b"
_CAUSES: dict[type[Exception], str] = {
    requests.exceptions.SSLError: "the TLS handshake failed",
    requests.exceptions.Timeout: "timed out",
    requests.exceptions.ConnectionError: "could not connect",
    requests.exceptions.TooManyRedirects: "too many redirects",
    requests.exceptions.ChunkedEncodingError: "the reply was cut off",
    EOFError: "the reply was cut off",
    requests.exceptions.ContentDecodingError: "the reply could not be unpacked",
    gzip.BadGzipFile: "the reply could not be unpacked",
    zlib.error: "the reply could not be unpacked",
    ValueError: "the address or key is malformed",
}


class Unreachable(NetworkError):
    """No connection was made, so nothing was sent."""


def _never_connected(error: Exception) -> bool:
    """Requests raises the same error for a connection that is reset after the request."""
    wrapped = error.args[0] if error.args else None
    return isinstance(getattr(wrapped, "reason", None), NewConnectionError)


def new_session() -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = USER_AGENT
    session.max_redirects = MAX_REDIRECTS
    return session


def request(
    session: requests.Session,
    method: str,
    url: str,
    seconds: float,
    stopping: threading.Event,
    **arguments: Any,
) -> requests.Response:
    """A reply within `seconds`, whose `content` is unpacked and at most MAX_REPLY_BYTES long."""
    responses: list[requests.Response] = []

    def read(response: requests.Response, **_: object) -> None:
        """A hook, since requests would read the body of a redirect with no limit."""
        responses.append(response)
        with response:
            response._content = _body(response)

    def exchange() -> requests.Response:
        timeout, hooks = seconds + SOCKET_GRACE, {"response": read}
        try:
            return session.request(method, url, timeout=timeout, hooks=hooks, **arguments)
        except NetworkError:
            raise
        except Exception as error:  # its text may quote the URL
            causes = (cause for kind, cause in _CAUSES.items() if isinstance(error, kind))
            failed = Unreachable if _never_connected(error) else NetworkError
            raise failed(next(causes, type(error).__name__)) from None

    def hang_up() -> None:
        if responses:
            responses[-1].raw.shutdown()

    return within(seconds, stopping, exchange, hang_up)


def _body(response: requests.Response) -> bytes:
    received = io.BytesIO()
    for chunk in response.iter_content(_CHUNK_BYTES):
        received.write(chunk)
        _check_size(received.tell())
    body = received.getvalue()
    if body.startswith(_GZIP_MAGIC):  # some proxies drop the Content-Encoding header
        body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_REPLY_BYTES + 1)
        _check_size(len(body))
    return body


def _check_size(size: int) -> None:
    if size > MAX_REPLY_BYTES:
        raise NetworkError(f"the reply is larger than {MAX_REPLY_MB} MB")


def date(header: str) -> float | None:
    """An HTTP date as Unix time, or None if it is not one."""
    try:
        moment = parsedate_to_datetime(header)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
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
    return min(max(seconds, 0), LONGEST_PAUSE)
