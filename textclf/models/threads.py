"""Runs jobs that release the GIL on all cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 4)  # each job holds large arrays, and all wait for one memory


def side_by_side(
    work: Callable[[Job], Result], jobs: Sequence[Job], threads: int = CORES
) -> Iterator[Result]:
    """The results in order. Jobs that have not begun are dropped when the caller stops."""
    if min(threads, len(jobs)) < 2:
        yield from map(work, jobs)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, jobs)


@contextmanager
def in_background(work: Callable[..., Result], *arguments: Any) -> Iterator[Callable[[], Result]]:
    """Gives a function that waits for the result."""
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(work, *arguments).result
