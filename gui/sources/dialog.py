"""Shows what is about to be added, and asks how it is labelled."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QRadioButton, QWidget

from textclf.gui import theme
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import Newest
from textclf.gui.sources.columns import ColumnChoice, question
from textclf.gui.sources.folders import FolderMapping
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, row
from textclf.gui.widgets.dialogs import Dialog
from textclf.workspace import Preview, ReadOptions, preview_sources

_MOST_NAMED = 3


class ImportDialog(Dialog):
    def __init__(self, hub: Hub, sources: list[Path], parent: QWidget) -> None:
        super().__init__("Add messages", parent, "Add")
        self._hub, self._sources, self._looking = hub, sources, Newest()
        self._previewed = False
        self.setMinimumWidth(680)
        self.columns, self.folders = ColumnChoice(), FolderMapping()
        self.as_stated = QRadioButton("As the &source says")
        self.from_folders = QRadioButton("By their &folders, mailboxes or Gmail labels")
        self.as_one_class = QRadioButton("All as &one class:")
        self.unlabelled = QRadioButton("Leave them &unlabelled")
        self.as_stated.setChecked(True)
        self.class_name = QComboBox(editable=True)
        self.class_name.setAccessibleName("Class")
        self.class_name.setToolTip(plain.tooltip("Choose a class, or type a new name"))
        self.class_name.addItems([class_.name for class_ in hub.snapshot.status.classes])

        named = [plain.shortened(str(source), 200) for source in sources[:_MOST_NAMED]]
        if rest := sources[_MOST_NAMED:]:
            named.append(f"and {len(rest):,} more")
        self.lay_out(
            plain.label("\n".join(named), muted=True, wrap=True),
            self.columns,
            plain.label("How should these be labelled?", scale=1.15),
            column(
                self.as_stated,
                self.from_folders,
                self.folders,
                row(self.as_one_class, self.class_name, grow=self.class_name),
                self.unlabelled,
                gap=6,
            ),
            self.problem,
        )
        for hidden in (self.columns, self.folders):
            hidden.hide()
        for button in (self.as_stated, self.from_folders, self.as_one_class, self.unlabelled):
            button.clicked.connect(self._on_chosen)
        self.class_name.editTextChanged.connect(self._on_chosen)
        self.columns.changed.connect(self._on_chosen)
        self.folders.itemChanged.connect(self._on_mapped)
        self.finished.connect(self._looking.drop)
        self._on_chosen()

    @property
    def options(self) -> ReadOptions:
        return replace(
            self.columns.options,
            label=self.class_name.currentText().strip() if self.as_one_class.isChecked() else None,
            folder_classes=self.folders.classes if self.from_folders.isChecked() else None,
            unlabelled=self.unlabelled.isChecked(),
        )

    def _on_mapped(self) -> None:
        if self._previewed:  # so it is the user's typing
            self.from_folders.click()

    def _on_chosen(self) -> None:
        self.class_name.setEnabled(self.as_one_class.isChecked())
        in_use = self.from_folders.isChecked()
        self.folders.setStyleSheet(
            "" if in_use else f"QTableView {{ color: {theme.muted().name()} }}"
        )
        if self._previewed and self.columns.isHidden():  # only a table depends on the choices
            self.confirm.setEnabled(self.options.label != "")
            return
        self.confirm.setEnabled(False)
        if not self._previewed:
            self.problem.setText("Taking a look…")
        sources, options = self._sources, self.options
        self._looking.ask(
            self._hub.errands, lambda _: preview_sources(sources, options), self._show, self._fail
        )

    def _show(self, preview: Preview) -> None:
        if not self._previewed:
            self.folders.show_folders(preview.folders, preview.unfinished)
            self.folders.setVisible(bool(preview.folders))
            self.from_folders.setVisible(bool(preview.folders) or self.from_folders.isChecked())
            self.columns.setVisible(preview.table is not None)
            if preview.table is None:
                self.as_stated.setText("As the &source says: unlabelled, unless it has an index")
        asked = ""
        if preview.table:
            self.columns.show_table(preview.table)
            asked = question(preview.table, self.columns.has_text)
        trouble = "".join(f"{one.location} {one.reason}" for one in preview.problems[:1])
        self.complain(plain.shortened(asked or trouble, 400))
        self.confirm.setEnabled(not asked and self.options.label != "")
        if not self._previewed:
            self._previewed = True
            self.fit()

    def _fail(self, error: Exception) -> None:
        self.complain(str(error))
