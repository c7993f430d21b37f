"""Exports messages, and takes a source out of the workspace."""

from operator import methodcaller
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu

from textclf.errors import Cancelled
from textclf.gui.backend.hub import Hub
from textclf.gui.mail import errands
from textclf.gui.mail.list_pane import ListPane
from textclf.gui.mail.listings import EVERYTHING
from textclf.gui.widgets import plain
from textclf.gui.widgets.notices import ProgressStrip, Report
from textclf.progress import Progress
from textclf.workspace import ExportReport, Workspace

_FORMATS = {"CSV (*.csv)": ".csv", "Excel (*.xlsx)": ".xlsx", "JSON Lines (*.jsonl)": ".jsonl"}


class SourceMenu(QMenu):
    def __init__(self, hub: Hub, pane: ListPane) -> None:
        super().__init__(pane)
        self._hub, self._pane = hub, pane
        self.progress, self.report = ProgressStrip(), Report()
        self._for_a_source = (
            plain.action("Remo&ve this source", self, self._remove, "Ctrl+Delete"),
            plain.action("Forget this source for &good…", self, self._forget, "Ctrl+Shift+Delete"),
        )
        plain.fill_menu(
            self,
            plain.action("&Export all messages…", self, lambda: self._export(None), "Ctrl+E"),
            plain.action("E&xport this list…", self, self._export_list, "Ctrl+Shift+E"),
            *(None, *self._for_a_source),
            plain.action("Forget &all removed messages…", self, self._forget_removed, "Ctrl+Alt+R"),
        )
        self.progress.cancelled.connect(hub.exporter.stop_all)
        hub.exporter.idle.connect(self.progress.hide)
        pane.listing_changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for action in self._for_a_source:
            action.setEnabled(self._pane.listing.view.source is not None)

    def _remove(self) -> None:
        self._hub.write(methodcaller("remove", sources=[self._pane.listing.view.source]))
        self._hub.list_wanted.emit(EVERYTHING)

    def _forget(self) -> None:
        finding = methodcaller("forgettable", sources=[self._pane.listing.view.source])
        errands.forget(self._hub, self._pane, finding)

    def _forget_removed(self) -> None:
        errands.forget(self._hub, self._pane, methodcaller("forgettable", removed=True))

    def _export_list(self) -> None:
        self._export(list(self._pane.list.rows.records))

    def _export(self, ids: list[int] | None) -> None:
        name, kind = QFileDialog.getSaveFileName(self._pane, "Export", "", ";;".join(_FORMATS))
        if not name:
            return
        path = Path(name if Path(name).suffix else name + _FORMATS.get(kind, ".csv"))
        if str(path) != name and path.exists():  # the file dialog has not asked about this one
            self.report.warn(f"{path} exists; to replace it, choose it by its full name.")
            return

        def export(workspace: Workspace, progress: Progress) -> ExportReport:
            return workspace.export(path, ids, progress=progress)

        self.progress.start("Exporting")
        self._hub.exporter.run(export, self._show, self._fail, self.progress.advance)

    def _show(self, report: ExportReport) -> None:
        self.report.say(" ".join([report.summary, *(f"{note}." for note in report.notes)]))

    def _fail(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self.report.say("The export was cancelled, and nothing was written.")
        else:
            self._hub.report(error)
