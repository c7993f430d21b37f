"""Keeps one account in sync: a sync, a wait for mail, and a growing pause after a failure."""

import time
from datetime import datetime, timedelta
from enum import Enum

from PySide6.QtCore import QObject, QTimer, Signal

from textclf.errors import Cancelled
from textclf.gui.accounts.network import NetworkLane, WaitingLane
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.worker import Ticket
from textclf.gui.widgets import plain
from textclf.gui.widgets.notices import ProgressStrip
from textclf.workspace import SyncReport, retry_delay

_QUIET_SECONDS = 2  # a sync that nobody asked for shows its progress only after this


class State(Enum):
    """The most pressing first."""

    SIGN_IN = "⚠ Sign-in needed"
    FAILED = "⚠ Sync failed"
    SYNCING = "Syncing…"
    PAUSED = "Not watching"
    WATCHING = "Watching for mail"


class Watcher(QObject):
    changed = Signal()
    synced = Signal(object, bool)  # a SyncReport, and whether the user asked for it

    def __init__(self, hub: Hub, name: str) -> None:
        super().__init__(hub)
        self.name, self.state, self.problem = name, State.PAUSED, ""
        self.failures = 0  # in a row
        self._goes_on = self._asked = self._again = False
        self._started = 0.0
        self._syncer, self._waiter = NetworkLane("syncer", hub), WaitingLane("waiter", hub)
        self._waiting = Ticket()
        self._retry, self._retry_at = QTimer(self, singleShot=True), datetime.now()
        self._retry.timeout.connect(self.sync)
        self.progress = ProgressStrip()
        self.progress.cancelled.connect(self.stop)

    @property
    def status(self) -> str:
        retrying = f"; next try at {self._retry_at:%H:%M:%S}" * self._retry.isActive()
        return self.state.value + retrying

    def start(self, goes_on: bool, asked: bool = False) -> None:
        """Syncs now, and with `goes_on` whenever mail comes."""
        self._goes_on = goes_on
        self._asked |= asked
        if asked:
            self.progress.start(self._titled("Connecting"))
        self.sync()

    def sync(self) -> None:
        if self.state is State.SYNCING:
            self._again = True  # the running one may have passed what is new
            return
        self._retry.stop()
        self._waiting.drop()
        self._started, name = time.monotonic(), self.name
        self._syncer.run(
            lambda space, progress: space.sync(name, settle=False, progress=progress)[0],
            self._on_report,
            self._on_failure,
            self._advance,
        )
        self._enter(State.SYNCING)

    def stop(self) -> None:
        self._goes_on = self._again = False
        self._retry.stop()
        self._waiting.drop()
        self._syncer.stop_all()
        self._enter(State.PAUSED if self.state is State.WATCHING else self.state)

    def _titled(self, stage: str) -> str:
        return f"{plain.shortened(self.name, 30)}: {stage}"

    def _advance(self, stage: str, done: int, total: int) -> None:
        if self.progress.isHidden() and time.monotonic() > self._started + _QUIET_SECONDS:
            self.progress.start(stage)
        self.progress.advance(self._titled(stage), done, total)

    def _on_failure(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self._on_report(SyncReport(self.name, cancelled=True))
        else:
            self._on_report(SyncReport(self.name, error=str(error)))

    def _on_report(self, report: SyncReport) -> None:
        asked, again, self._again = self._asked, self._again, False
        self.problem = report.error or ""
        self.failures = self.failures + 1 if report.error else 0
        self.state = State.PAUSED
        if again:
            self.sync()
        else:
            self._asked = False
            self.progress.hide()
            self._rest(report)
        self.synced.emit(report, asked)

    def _rest(self, report: SyncReport) -> None:
        if report.needs_sign_in:
            self._enter(State.SIGN_IN)  # more tries could get the account locked
        elif report.error:
            if self._goes_on:
                seconds = retry_delay(self.failures)
                self._retry_at = datetime.now() + timedelta(seconds=seconds)
                self._retry.start(round(1000 * seconds))
            self._enter(State.FAILED)
        elif self._goes_on:
            name = self.name
            self._waiting = self._waiter.run(
                lambda space, progress: space.wait_for_mail(name, progress),
                lambda _: self.sync(),
                self._on_failure,
            )
            self._enter(State.WATCHING)
        else:
            self._enter(State.PAUSED)

    def _enter(self, state: State) -> None:
        self.state = state
        self.changed.emit()
