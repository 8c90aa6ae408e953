"""Works on several photos at once. Decoding, OpenCV and the networks let other threads run."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

WORKERS = 2  # each holds a photo in memory, and the networks spread over any further cores


def parallel_map(
    work: Callable[[Item], Answer], items: Iterable[Item], workers: int = WORKERS
) -> Generator[Answer, None, None]:
    """Yield the results of `work` in order, while threads already work on the next few items."""
    pool, waiting = ThreadPoolExecutor(workers), deque[Future[Answer]]()
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
