"""A view of what a background job gives, with its progress, its failure and a way to cancel."""

import re
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from textclf.errors import Cancelled
from textclf.gui.backend.lanes import Job, Lane
from textclf.gui.backend.worker import Ticket
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column
from textclf.gui.widgets.notices import Placeholder, ProgressStrip

_QUIET_MS = 250  # a quicker job ends before its strip could be read
_FIELDS = {
    r"--decimal \. or --decimal ,": "“Decimal mark”",
    "--target 1": "it as the target",
    "another --target": "another target",
    "--target": "“Target”",
    "--missing": "“Also missing”",
    "--nominal-column": "“Nominal columns”",
    r"--numeric-column (?:'[^']*'|\S*[^\s.])": "the type “numeric” for it",
    "--(?:no-)?header": "“First row”, in the reading options",
    "--exact": "“Exact spelling”, in the reading options,",
}


def reworded(text: str) -> str:
    """The engine names the command line's options, where the window has fields."""
    for option, field in _FIELDS.items():
        text = re.sub(f"(?<= ){option}", field, text)
    return text


class Computed(QFrame):
    """A job starts only once this is in view, and a newer one replaces it."""

    def __init__(self, lane: Lane, content: QWidget, failure: str) -> None:
        """`failure` is the heading over an error."""
        super().__init__()
        self.setObjectName("paper")
        self._lane, self._content, self._failure = lane, content, failure
        self._wanted: tuple[Job[Any], Callable[[Any], None]] | None = None
        self._due, self._ticket = False, Ticket()
        self.progress = ProgressStrip()
        self.placeholder = Placeholder(plain.action("Try again", self, self._start))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(content)
        self.setLayout(column(self.progress, self._stack, grow=self._stack))
        self._slow = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._slow.timeout.connect(self._show_progress)
        self.progress.cancelled.connect(self.cancel)
        self.say("")

    @property
    def ready(self) -> bool:
        return self._stack.currentWidget() is self._content

    def want(self, job: Job[Any], show: Callable[[Any], None]) -> None:
        self._wanted, self._due = (job, show), True
        if self.isVisible():
            self._start()
        else:
            self._stop()
            self._tell("")

    def say(self, title: str, advice: str = "") -> None:
        """In place of the content, and of any job."""
        self._stop()
        self._wanted, self._due = None, False
        self._tell(title, advice)

    def cancel(self) -> None:
        if self._slow.isActive() or not self.progress.isHidden():
            self._fail(Cancelled())

    def showEvent(self, event: QShowEvent) -> None:
        if self._due:
            self._start()

    def _start(self) -> None:
        assert self._wanted
        job, show = self._wanted

        def done(result: object) -> None:
            self._stop()
            self._stack.setCurrentWidget(self._content)
            show(result)

        self._ticket.drop()
        self._due = False
        self._ticket = self._lane.run(job, done, self._fail, self.progress.advance)
        self._slow.start()

    def _show_progress(self) -> None:
        self.progress.start("Working")
        self.placeholder.say("", offer_actions=False)

    def _stop(self) -> None:
        self._ticket.drop()
        self._slow.stop()
        self.progress.hide()

    def _fail(self, error: Exception) -> None:
        self._stop()
        if isinstance(error, Cancelled):
            self._tell("Cancelled", again=True)
        else:
            self._tell(self._failure, reworded(str(error)))

    def _tell(self, title: str, advice: str = "", again: bool = False) -> None:
        self.placeholder.say(title, advice, again)
        self._stack.setCurrentWidget(self.placeholder)
