"""Runs bulk work in spawned processes, and hands back the results in order."""

import gc
import os
import pickle
import signal
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import cache
from itertools import islice
from threading import Thread
from typing import TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")

_WORTH_SPAWNING = 4  # batches
_MOST_WORKERS = 8  # one writer cannot keep up with more
_IDLE_SECONDS = 2  # an idle worker holds memory that fitting the models needs


def in_order(work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
    """Reads only a few batches ahead, so memory does not grow with the input."""
    pending = iter(batches)
    first = list(islice(pending, _WORTH_SPAWNING))
    if len(first) < _WORTH_SPAWNING:
        yield from map(work, first)
        return
    # Unlike multiprocessing, loky does not run the calling script again in each worker.
    import loky

    # An idle worker may leave just as work comes. loky starts another, but warns.
    warnings.filterwarnings("ignore", "A worker stopped while")
    workers = min(loky.cpu_count(), _MOST_WORKERS)
    pool = loky.get_reusable_executor(
        workers,
        timeout=_IDLE_SECONDS,
        initializer=_start_worker,
        initargs=(os.getpid(),),
        env=_ENVIRONMENT,
    )

    def submit(batch: Batch) -> Future[bytes]:
        # loky's own pickler calls back into Python for every object.
        future: Future[bytes] = pool.submit(
            _run, pickle.dumps((work, batch), pickle.HIGHEST_PROTOCOL)
        )
        return future

    running = deque(map(submit, first[1:]))
    try:
        yield work(first[0])  # while the workers start
        del first
        for batch in pending:
            running.append(submit(batch))
            while len(running) > 2 * workers:
                yield pickle.loads(running.popleft().result())
        while running:
            yield pickle.loads(running.popleft().result())
    finally:
        for future in running:
            future.cancel()


_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    # glibc would give each batch's arrays back to the system, and fault them in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
}


def _follow(parent: int) -> None:
    """A worker whose parent is killed would wait for ever, for work or to hand over its result."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def serve(parent: int) -> None:
    """Makes this process a helper of that one, which it does not outlive."""
    if os.name == "posix":  # on Windows the parent may be a launcher
        Thread(target=_follow, args=(parent,), daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the process that owns the work


def _start_worker(parent: int) -> None:
    serve(parent)
    gc.disable()  # a batch is many small objects, and hardly a cycle among them


_spare_imports = cache(gc.freeze)


def _run(job: bytes) -> bytes:
    work, batch = pickle.loads(job)
    _spare_imports()
    gc.collect()  # what the batch before has left
    return pickle.dumps(work(batch), pickle.HIGHEST_PROTOCOL)
