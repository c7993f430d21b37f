"""Everything that moves mail at the user's wish, with its progress and its outcome."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from textclf.errors import Cancelled
from textclf.gui.accounts.network import NetworkLane
from textclf.gui.accounts.undoing import Reversal, reverse_filing
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import Job
from textclf.gui.backend.worker import Result
from textclf.gui.widgets.boxes import column
from textclf.gui.widgets.dialogs import confirm
from textclf.gui.widgets.notices import Banner, ProgressStrip
from textclf.workspace import Change, FilingReport, PlannedMove


class Moving(QWidget):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub, self.lane = hub, NetworkLane("mover", hub)
        self.progress, self.report = ProgressStrip(), Banner()
        self.setLayout(column(self.progress, self.report))
        self.progress.cancelled.connect(self.lane.stop_all)
        self.lane.idle.connect(self.progress.hide)

    def file(self, moves: list[PlannedMove]) -> None:
        self._run("Filing", lambda space, progress: space.file(moves, progress), self._tell)

    def finish(self) -> None:
        """What an earlier run left half done. Usually there is nothing, and nothing shows."""

        def advance(stage: str, done: int, total: int) -> None:
            if total and self.progress.isHidden():
                self.progress.start(stage)
            self.progress.advance(stage, done, total)

        def tell(report: FilingReport) -> None:
            if report != FilingReport():
                self._tell(report, "Some moves were left unfinished last time. ")

        self.lane.run(
            lambda space, progress: space.finish_moves(progress), tell, self._fail, advance
        )

    def offer(self, reversal: Reversal) -> None:
        if any(one.isVisible() for one in self.findChildren(QDialog)):
            return  # the key was pressed several times
        verb, where = ("Redo", "again") if reversal.redo else ("Undo", "back")
        self._hub.news.emit(f"{verb} would move mail")
        confirm(
            self,
            f"{verb} “{reversal.summary}”?",
            f"This changes your real mailbox: the messages move {where}, and the flags that filing"
            " set follow. Mail that you have moved since is left alone, and nothing is deleted.",
            f"Move the mail {where}",
            lambda: self._run(
                f"Moving mail {where}",
                partial(reverse_filing, reversal),
                partial(self._tell_reversed, "Redone" if reversal.redo else "Undone"),
            ),
        )

    def _run(self, stage: str, job: Job[Result], done: Callable[[Result], None]) -> None:
        self.report.hide()
        self.progress.start(stage)
        self.lane.run(job, done, self._fail, self.progress.advance)

    def _tell(self, report: FilingReport, preface: str = "") -> None:
        text = " ".join([preface + report.summary, *report.problems[:1]])
        more = report.problems if len(report.problems) > 1 else None
        self.report.say(text, more, error=bool(report.problems))

    def _tell_reversed(self, participle: str, change: Change | None) -> None:
        if change:
            self._hub.news.emit(f"{participle}: {change.summary}")
            self.report.say(f"{participle}: {change.summary}.")

    def _fail(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self.report.say("Cancelled. The next sync finishes any move that had begun.")
        else:
            self.report.warn(str(error))
