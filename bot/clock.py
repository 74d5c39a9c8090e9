"""The time, which tests replace."""

import threading
import time


class Clock:
    """Time, and waits that end early when the process is asked to stop."""

    def __init__(self) -> None:
        self.stopping = threading.Event()

    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        self.stopping.wait(seconds)


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size * (1 if unit == "min" else 2):
            return f"{seconds / size:.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def ago(then: float | None, now: float) -> str:
    if then is not None and then > now + 60:
        return f"{duration(then - now)} from now"
    return "never" if then is None else f"{duration(now - then)} ago"
