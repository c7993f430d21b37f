"""Adds files, folders and pasted text in the background, and reports how it went."""

from functools import partial
from operator import methodcaller
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog, QPlainTextEdit, QWidget

from textclf.display import counted
from textclf.errors import Cancelled
from textclf.gui.backend.hub import Hub
from textclf.gui.mail.listings import Subset
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import Dialog
from textclf.gui.widgets.notices import Banner, ProgressStrip, Report
from textclf.progress import Progress
from textclf.workspace import ImportReport, Leak, ReadOptions, Workspace, thunderbird_profiles

_MOST_NAMED = 5


class Importing(QWidget):
    started = Signal()
    new_workspace_wanted = Signal(object, object)  # for these sources and options

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub = hub
        self._reports: list[ImportReport] = []  # of the imports queued behind one another
        files = "An mbox, Gmail Takeout, .eml, Outlook or Apple Mail files, or a table of texts"
        folder = "A Maildir, a mail client's folder, or a folder of texts for each class"
        self.ways_to_add = [
            plain.action("Add &files…", self, self._pick_files, "Ctrl+O", tip=files),
            plain.action("Add f&older…", self, self._pick_folder, "Ctrl+Shift+O", tip=folder),
            plain.action(
                "Add &Thunderbird's mail…",
                self,
                self._find_thunderbird,
                "Ctrl+Shift+T",
                tip="From the profile that Thunderbird keeps on this computer",
            ),
            plain.action(
                "&Paste a text…",
                self,
                self._paste,
                "Ctrl+V",
                tip="One text, or a mail with its headers",
            ),
        ]
        self.progress, self.report = ProgressStrip(), Report()
        self.leaks = Banner("Review…", self._review_leaks)
        self.setLayout(column(self.progress, self.report, self.leaks))
        self.progress.cancelled.connect(hub.importer.stop_all)
        hub.importer.idle.connect(self.progress.hide)

    def offer(self, sources: list[Path]) -> None:
        """Shows what they hold, asks how to label them, and then adds them."""
        from textclf.gui.sources.dialog import ImportDialog

        dialog = ImportDialog(self._hub, sources, self)
        dialog.accepted.connect(lambda: self._check_classes(sources, dialog.options))
        dialog.open()

    def add(self, sources: list[Path], options: ReadOptions) -> None:
        def add(workspace: Workspace, progress: Progress) -> ImportReport:
            return workspace.add(sources, options, settle=False, progress=progress)

        self._start()
        self._hub.importer.run(add, self._show_report, self._fail, self.progress.advance)
        self.started.emit()

    def _start(self) -> None:
        if not self._hub.importer.busy and not self.progress.isVisible():
            self._reports.clear()
            self.report.hide()
        self.progress.start("Reading")

    def _pick_files(self) -> None:
        if names := QFileDialog.getOpenFileNames(self, "Add files")[0]:
            self.offer([Path(name) for name in names])

    def _pick_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Add a folder"):
            self.offer([Path(name)])

    def _find_thunderbird(self) -> None:
        self._hub.errands.submit(lambda _: thunderbird_profiles(), self._offer_profiles, self._fail)

    def _offer_profiles(self, profiles: list[Path]) -> None:
        if not profiles:
            self.report.say("No Thunderbird profile with mail was found. Use Add folder instead.")
        elif len(profiles) == 1:
            self.offer(profiles)
        else:
            dialog = Dialog("Thunderbird", self, "Continue")
            box = choice("Profile", {str(profile): str(profile) for profile in profiles})
            dialog.lay_out(plain.label("Which profile? Those in use come first."), box)
            dialog.accepted.connect(lambda: self.offer([profiles[box.currentIndex()]]))
            dialog.open()

    def _paste(self) -> None:
        dialog, edit = Dialog("Paste a text", self, "Add and explain"), QPlainTextEdit()
        edit.setAccessibleName("Text")
        edit.setTabChangesFocus(True)
        edit.setPlaceholderText("Type or paste a text, or a mail with its headers.")
        edit.setPlainText(QApplication.clipboard().text())
        dialog.confirm.setShortcut("Ctrl+Return")
        dialog.lay_out(edit, grow=edit)
        dialog.resize(640, 380)
        dialog.accepted.connect(lambda: self.add_text(edit.toPlainText()))
        dialog.open()

    def add_text(self, text: str) -> None:
        def show(report: ImportReport) -> None:
            self._hub.news.emit(report.summary)
            if report.last_id:
                self._hub.list_wanted.emit(Subset("Pasted text", frozenset([report.last_id])))

        self._hub.importer.ask(methodcaller("add_text", text), show, self._hub.report)

    def _check_classes(self, sources: list[Path], options: ReadOptions) -> None:
        def decide(unrelated: list[str]) -> None:
            if not self.progress.cancel_button.isEnabled():
                self._fail(Cancelled())
            elif unrelated:
                self._offer_new_workspace(unrelated, sources, options)
            else:
                self.add(sources, options)

        self._start()
        self._hub.importer.ask(
            methodcaller("unrelated_labels", sources, options), decide, self._fail
        )
        self.started.emit()

    def _offer_new_workspace(
        self, labels: list[str], sources: list[Path], options: ReadOptions
    ) -> None:
        dialog = Dialog("Other classes", self, "Start a new workspace…")
        here = dialog.buttons.addButton("Add them here", QDialogButtonBox.ButtonRole.ActionRole)
        named = ", ".join(plain.shortened(one, 30) for one in labels[:_MOST_NAMED])
        dialog.lay_out(
            plain.label("These seem to belong in a workspace of their own", scale=1.15),
            plain.label(
                f"They have {counted(len(labels), 'class')} that this workspace does not use:"
                f" {named}{' and others' * (len(labels) > _MOST_NAMED)}. Here, one model would"
                " have to choose among both sets of classes.",
                wrap=True,
            ),
        )
        here.clicked.connect(dialog.reject)
        here.clicked.connect(partial(self.add, sources, options))
        dialog.accepted.connect(partial(self.new_workspace_wanted.emit, sources, options))
        dialog.open()

    def _show_report(self, report: ImportReport) -> None:
        self._reports.append(report)
        lines = [line for one in self._reports for line in one.details]
        text = " ".join(one.summary for one in self._reports)
        if len(lines) == 1:
            text += f" {plain.shortened(lines[0], 300)}"
        self.report.say(text, lines, error=any(one.unreadable for one in self._reports))
        if report.labelled:
            self._hub.finder.ask(methodcaller("leaks"), self._warn_of, self._hub.report)

    def _warn_of(self, leaks: list[Leak]) -> None:
        if leaks:
            more = f" And {counted(len(leaks) - 1, 'other')}." * (len(leaks) > 1)
            self.leaks.say(f"⚠  Possible leak: {plain.shortened(leaks[0].text, 260)}{more}")

    def _review_leaks(self) -> None:
        from textclf.gui.arranging.leaks import LeaksDialog

        self.leaks.hide()
        LeaksDialog(self._hub, self).open()

    def _fail(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self._show_report(ImportReport(cancelled=True))
        else:
            self._hub.failed.emit(f"The import stopped. {error}")
