"""A workspace instance serves one thread, so each kind of work has its own pair of them."""

import os
import time
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer

from textclf.errors import Cancelled
from textclf.gui.backend import far_side
from textclf.gui.backend.worker import Failed, Result, Ticket, Worker
from textclf.progress import Progress, silent
from textclf.workspace import Workspace

ACTOR = "window"
Job = Callable[[Workspace, Progress], Result]
Call = Callable[[Workspace], Result]

WORTH_A_PROCESS = 1000  # messages; with fewer, the work ends before a process would have started
_GRACE_SECONDS = 3  # for a call that nobody awaits any more, before its process is ended
_IDLE_SECONDS = 900


class Lane(Worker):
    def __init__(self, name: str, folder: Path, parent: QObject, waits: bool = True) -> None:
        super().__init__(name, parent)
        self._folder, self._waits = folder, waits
        self._workspace: Workspace | None = None

    def run(
        self,
        job: Job[Result],
        done: Callable[[Result], None],
        failed: Failed,
        watch: Progress = silent,
    ) -> Ticket:
        return self.submit(lambda progress: job(self._opened(), progress), done, failed, watch)

    def ask(self, call: Call[Result], done: Callable[[Result], None], failed: Failed) -> Ticket:
        """For work that reports no progress."""
        return self.submit(lambda progress: self._answer(call, progress), done, failed)

    def retire(self) -> None:
        self.close(self._release)

    def _answer(self, call: Call[Result], progress: Progress) -> Result:
        return call(self._opened())

    def _opened(self) -> Workspace:
        if self._workspace is None:
            self._workspace = Workspace(self._folder, actor=ACTOR, waits=self._waits)
        return self._workspace

    def _release(self) -> None:
        if self._workspace is not None:
            self._workspace.close()


class FarLane(Lane):
    """Answers `ask` in a process of its own, so that long work never holds the window's GIL.

    The call is pickled: use `operator.methodcaller`, or a lambda that holds no Qt object.
    """

    size = 0  # of the workspace, in messages
    _pool: Any = None

    def _answer(self, call: Call[Result], progress: Progress) -> Result:
        if self._pool is None:
            if self.size < WORTH_A_PROCESS:
                return call(self._opened())
            import loky  # unlike multiprocessing, it does not run the calling script again

            self._pool = loky.ProcessPoolExecutor(
                1,
                timeout=_IDLE_SECONDS,
                initializer=far_side.start,
                initargs=(os.getpid(),),
                env=far_side.ONE_THREAD,
            )
        started = time.monotonic()
        future = self._pool.submit(far_side.answer, self._folder, self._waits, call)
        try:
            while not wait([future], timeout=0.05).done:
                if self._closed or time.monotonic() > started + _GRACE_SECONDS:
                    progress("", 0, 0)
            result: Result = future.result()
        except (Cancelled, RuntimeError):  # the latter includes a process that has died
            self._end_process()
            raise
        return result

    def _end_process(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)  # what it writes is published atomically
            self._pool = None

    def _release(self) -> None:
        self._end_process()
        super()._release()


class Newest:
    """Requests of which only the latest matters. Never for writes."""

    def __init__(self) -> None:
        self._ticket = Ticket()

    def ask(
        self, lane: Lane, call: Call[Result], done: Callable[[Result], None], failed: Failed
    ) -> None:
        self.drop()
        self._ticket = lane.ask(call, done, failed)

    def drop(self) -> None:
        self._ticket.drop()


class Paced(QObject):
    """Redoes a lane's work after changes, and rests in between in proportion to its cost."""

    def __init__(self, lane: Lane, start: Callable[[], object], rest: float, delay_ms: int = 0):
        """`start` puts the work on the lane. `rest` is in multiples of the last run's time."""
        super().__init__(lane)
        self._lane, self._start, self._rest, self._delay_ms = lane, start, rest, delay_ms
        self._started: float | None = None
        self._not_before = self._took = 0.0
        self.due = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.now)
        lane.idle.connect(self._on_idle)

    def hold(self, seconds: float) -> None:
        self._not_before = time.monotonic() + seconds

    def soon(self) -> None:
        self.due = True
        if not (self._timer.isActive() or self._lane.busy):
            resting_ms = int(1000 * (self._not_before - time.monotonic()))
            self._timer.start(max(self._delay_ms, resting_ms))

    def now(self) -> None:
        self._timer.stop()
        self.due = self._lane.busy
        if not self.due:
            self._start()
            self._started = time.monotonic() if self._lane.busy else None

    def _on_idle(self) -> None:
        if self._started is not None:
            now = time.monotonic()
            # The shorter of two runs, since one may have had loops to compile.
            took, self._started = now - self._started, None
            self._not_before, self._took = now + self._rest * min(took, self._took), took
        if self.due:
            self.soon()
