"""Checks a workspace, and restores a damaged one, whether or not it has opened."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from textclf.errors import Cancelled, Damaged
from textclf.gui.backend.worker import Ticket, Worker
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column
from textclf.gui.widgets.dialogs import confirm
from textclf.gui.widgets.notices import Banner, ProgressStrip, Report
from textclf.progress import Progress
from textclf.workspace import CheckReport, RestoreReport, Workspace


class Repair(QWidget):
    restore_wanted = Signal(object)  # of this folder: close what is open, and call `restore`
    ended = Signal(object)  # a restore of this folder, for better or worse

    def __init__(self, opener: Worker) -> None:
        """On the opener's thread, a restore comes after the closing of the workspace's files."""
        super().__init__()
        self._opener, self._checking = opener, Ticket()
        self._open: Path | None = None
        self._damaged: Path | None = None
        self._reported: Path | None = None  # the folder that the report is about
        self.progress, self.report = ProgressStrip(), Report()
        self.offer = Banner("Restore…", self._ask)
        self.setLayout(column(self.offer, self.progress, self.report))
        self.check = plain.action("Chec&k the workspace", self, self._check, "Ctrl+Alt+K")
        self.restore_action = plain.action("Restore the works&pace…", self, self._ask, "Ctrl+Alt+B")
        self.progress.cancelled.connect(opener.stop_all)
        opener.idle.connect(self.progress.hide)
        self.follow(None)

    def follow(self, folder: Path | None) -> None:
        """The workspace that is open."""
        self._open, self._damaged = folder, None
        self.offer.hide()
        if folder not in (None, self._reported):
            self.report.hide()
        self.check.setEnabled(folder is not None)
        self.restore_action.setEnabled(folder is not None)

    def give_way(self) -> None:
        """To the opening of a workspace."""
        self._checking.drop()

    def note_damage(self, folder: Path) -> None:
        self._damaged = folder
        self.restore_action.setEnabled(True)
        self.offer.warn(f"{folder} is damaged. It can be restored, with its labels, from backups.")

    def restore(self, folder: Path) -> None:
        def done(report: RestoreReport | None) -> None:
            if report is None:
                self.report.say("The workspace is sound, so it was left as it is.")
            else:
                self._tell(report, *report.problems, error=bool(report.missing or report.problems))
            self.ended.emit(folder)

        def failed(error: Exception) -> None:
            self._fail(folder, error)
            self.ended.emit(folder)

        self._start("Restoring", folder)
        self._opener.submit(partial(Workspace.restore, folder), done, failed, self.progress.advance)

    def _ask(self) -> None:
        if folder := self._damaged or self._open:
            confirm(
                self,
                f"Restore {folder}?",
                "If its database is damaged, a new one is built from the backups of your labels,"
                " from what can still be read, and from your mail files. The damaged file is kept."
                " Steps from before can no longer be undone.",
                "Restore",
                partial(self.restore_wanted.emit, folder),
            )

    def _check(self) -> None:
        def check(progress: Progress) -> CheckReport:
            with Workspace(folder) as workspace:
                return workspace.check(progress=progress)

        def done(report: CheckReport) -> None:
            self._tell(report, *report.problems, error=bool(report.problems))

        if folder := self._open:
            self._start("Checking", folder)
            failed = partial(self._fail, folder)
            self._checking = self._opener.submit(check, done, failed, self.progress.advance)

    def _start(self, stage: str, folder: Path) -> None:
        self._reported = folder
        self.give_way()
        self.report.hide()
        self.progress.start(stage)

    def _tell(self, report: CheckReport | RestoreReport, *more: str, error: bool) -> None:
        lines = [*more, *report.details]
        text = " ".join([report.summary, *lines[-2:]])
        self.report.say(text, lines if len(lines) > 2 else None, error)

    def _fail(self, folder: Path, error: Exception) -> None:
        if isinstance(error, Damaged):
            self.note_damage(folder)
        elif isinstance(error, Cancelled):
            self.report.say("Cancelled. The messages and labels are as they were.")
        else:
            self.report.warn(str(error))
