"""Work through a stream in batches, on several threads, without losing its order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from threading import get_ident
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_batches(
    work: Callable[[list[Item]], list[Result]], items: Iterable[Item], size: int, workers: int
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result. It reads only a few batches ahead, so memory stays flat."""
    remaining = iter(items)
    if workers == 1:
        while batch := list(islice(remaining, size)):
            yield from zip(batch, work(batch), strict=True)
        return
    running: deque[tuple[list[Item], Future[list[Result]]]] = deque()
    pool, owner = ThreadPoolExecutor(workers), get_ident()
    try:
        while (batch := list(islice(remaining, size))) or running:
            if batch:
                running.append((batch, pool.submit(work, batch)))
            if not batch or len(running) > 2 * workers:
                done, results = running.popleft()
                yield from zip(done, results.result(), strict=True)
    finally:
        # The garbage collector may run this in one of the pool's own threads, which cannot wait.
        pool.shutdown(wait=get_ident() == owner, cancel_futures=True)
