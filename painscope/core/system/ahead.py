"""Does the next piece of work on another core while this one is used."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import repeat, takewhile
from typing import TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")


def in_order(
    work: Callable[[Item], Made], items: Iterable[Item], workers: int
) -> Generator[Made, None, None]:
    """Like `map`, on threads, and only a little ahead. Closing it waits for the work that has begun."""
    pool, waiting = ThreadPoolExecutor(workers), deque[Future[Made]]()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """Close it before what `items` reads from is closed."""
    made = in_order(lambda _: next(items, None), repeat(None), workers=1)
    try:
        yield from takewhile(lambda item: item is not None, made)
    finally:
        made.close()
