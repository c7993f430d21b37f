"""One thread that runs jobs in order, and reports on the GUI thread."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from textclf.errors import Cancelled
from textclf.gui.mishaps import Bug, explained
from textclf.progress import Progress, silent

Result = TypeVar("Result")
Failed = Callable[[Exception], None]  # the error's text is fit to show

_SECONDS_BETWEEN_REPORTS = 0.05


def unreported(error: Exception) -> None:
    """For an extra, whose failure the request that it goes with will meet and report."""
    if isinstance(error, Bug):
        raise error  # to the alarm


@dataclass(eq=False)
class Ticket:
    """A hold on a submitted job."""

    stopping: bool = False
    wanted: bool = True

    def stop(self) -> None:
        """The job's next progress report raises `Cancelled`. Its outcome is still delivered."""
        self.stopping = True

    def drop(self) -> None:
        self.stopping, self.wanted = True, False


class Worker(QObject):
    idle = Signal()
    _posted = Signal(object)

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, f"textclf-{name}")
        self._tickets: set[Ticket] = set()
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._tickets)

    def submit(
        self,
        job: Callable[[Progress], Result],
        done: Callable[[Result], None],
        failed: Failed,
        watch: Progress = silent,
    ) -> Ticket:
        """`done`, `failed` and `watch` are called on the GUI thread."""
        ticket = Ticket()

        def run() -> None:
            try:
                if ticket.stopping:
                    raise Cancelled
                deliver = partial(done, job(self._reporter(ticket, watch)))
            except BaseException as error:  # a panic in a library's Rust is no Exception
                deliver = partial(failed, explained(error))
            self._posted.emit(partial(self._finish, ticket, deliver))

        if not self._closed:
            self._tickets.add(ticket)
            self._thread.submit(run)
        return ticket

    def stop_all(self) -> None:
        for ticket in self._tickets:
            ticket.stop()

    def close(self, last: Callable[[], None]) -> None:
        """Drops every job, and ends the thread with `last`. Does not wait."""
        if not self._closed:
            self._closed = True
            for ticket in self._tickets:
                ticket.drop()
            self._thread.submit(last)

    def join(self) -> None:
        self._thread.shutdown()

    def _reporter(self, ticket: Ticket, watch: Progress) -> Progress:
        due = 0.0

        def show(stage: str, done: int, total: int) -> None:
            if ticket.wanted:
                watch(stage, done, total)

        def report(stage: str, done: int, total: int) -> None:
            nonlocal due
            if ticket.stopping:
                raise Cancelled
            if watch is not silent and (now := time.monotonic()) >= due:
                due = now + _SECONDS_BETWEEN_REPORTS
                self._posted.emit(partial(show, stage, done, total))

        return report

    def _call(self, function: Callable[[], None]) -> None:
        function()

    def _finish(self, ticket: Ticket, deliver: Callable[[], None]) -> None:
        self._tickets.discard(ticket)
        try:
            if ticket.wanted:
                deliver()
        finally:
            if not self.busy and not self._closed:
                self.idle.emit()
