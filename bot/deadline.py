"""A time limit for a whole exchange with a server.

A socket's timeout is for each read, so alone it lets a server that drips bytes hold us for ever.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TypeVar

from bot.errors import BotError

Result = TypeVar("Result")
CHECK_EVERY = 0.05  # seconds between looks at the deadline and the stop signal
SOCKET_GRACE = 1  # seconds to add to a socket's own timeout, so that the deadline comes first


class NetworkError(BotError):
    """The server gave no usable reply."""


def within(
    seconds: float,
    stopping: threading.Event,
    exchange: Callable[[], Result],
    hang_up: Callable[[], None],
) -> Result:
    """Run `exchange` in a thread. On a timeout, a stop or Ctrl-C, call `hang_up` to end it."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(exchange())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    deadline = time.monotonic() + seconds
    try:
        while not wait([outcome], CHECK_EVERY).done:
            if stopping.is_set():
                raise NetworkError("interrupted")
            if time.monotonic() > deadline:
                raise NetworkError("timed out")
    finally:
        if not outcome.done():
            with suppress(OSError, ValueError, RuntimeError):  # it has just closed by itself
                hang_up()
    return outcome.result()
