"""Which class each folder or Gmail label becomes."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from textclf.gui.widgets.cells import LEFT
from textclf.workspace import FolderPreview

FOLDER, MESSAGES, CLASS = range(3)


class FolderMapping(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, 3)
        self.setAccessibleName("The class of each folder")
        self.setHorizontalHeaderLabels(["Folder", "Messages", "Class (edit it, or leave it empty)"])
        self.horizontalHeader().setDefaultAlignment(LEFT)
        for stretching in (FOLDER, CLASS):
            self.horizontalHeader().setSectionResizeMode(stretching, QHeaderView.ResizeMode.Stretch)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.setTabKeyNavigation(False)
        self.setMinimumHeight(130)
        self._classes: dict[str, QTableWidgetItem] = {}

    def show_folders(self, folders: Iterable[FolderPreview], unfinished: frozenset[str]) -> None:
        for folder in folders:
            at = self.rowCount()
            self.insertRow(at)
            count = QTableWidgetItem(
                f"{'at least ' * (folder.name in unfinished)}{folder.messages:,}"
            )
            for column, fixed in ((FOLDER, QTableWidgetItem(folder.name)), (MESSAGES, count)):
                fixed.setFlags(Qt.ItemFlag.ItemIsEnabled)
                self.setItem(at, column, fixed)
            self._classes[folder.name] = QTableWidgetItem(folder.label or "")
            self.setItem(at, CLASS, self._classes[folder.name])

    @property
    def classes(self) -> dict[str, str | None]:
        return {name: item.text().strip() or None for name, item in self._classes.items()}
