"""Runs jobs that release the GIL on all cores."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 4)  # each job holds large arrays, and all wait for one memory


@contextmanager
def side_by_side(
    work: Callable[[Job], Result], jobs: Sequence[Job], threads: int = CORES
) -> Iterator[Iterator[Result]]:
    """Starts the jobs, and gives their results in order. Leaving drops those that still wait."""
    if threads < 2:
        yield map(work, jobs)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)
