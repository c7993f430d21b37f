"""How the models are to be tested."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from textclf.errors import TextclfError
from textclf.gui.evaluation.form import spin
from textclf.gui.evaluation.subject import TestSet
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import row
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.notices import button_for
from textclf.workspace import PROTOCOLS
from textclf.workspace.reports import Plan

_USUAL_FOLDS = 10
_ABOUT = {
    "cv": "Each fold in turn is judged by a model of the others.",
    "loo": "Each is judged by a model of all the others.",
    "holdout": "One random part is judged by a model of the rest.",
    "replay": "Each is judged, and only then learned.",
    "first": "The rows after those are the test set.",
}


class ProtocolChoice(QWidget):
    def __init__(self, of_mail: bool) -> None:
        super().__init__()
        self._path: Path | None = None
        titles = PROTOCOLS | {"test": "A given test set"}
        self.box = choice("Protocol", titles if of_mail else titles | {"first": "The last rows"})
        self.folds = spin("Folds", 2, 1000, _USUAL_FOLDS, suffix=" folds")
        self.held_out = spin("Share held out", 1, 99, 30, "test on ", "%")
        self.seed = spin("Seed", 0, 9999, 0, "seed ")
        self.seed.setToolTip(plain.tooltip("Another seed deals the rows differently"))
        self.first = spin("Rows to train on", 1, 1, 1, "train on the first ")
        self.order = choice("Order", {"date": "by date", "added": "as added"})
        self.actions_ = [plain.action("Test &file…", self, self._pick_file, "Shift+F7")]
        if of_mail:
            self.actions_.append(plain.action("Test f&older…", self, self._pick_folder, "Ctrl+F7"))
        self.about = plain.line(muted=True)
        self._used_by: dict[QWidget, tuple[str, ...]] = {
            self.folds: ("cv",),
            self.held_out: ("holdout",),
            self.seed: ("cv", "holdout"),
            self.order: ("replay",) * of_mail,
            self.first: ("first",),
            **{button_for(action): ("test",) for action in self.actions_},
        }
        self.setLayout(row(self.box, *self._used_by, self.about, grow=self.about))
        self.box.currentIndexChanged.connect(self._show_fields)
        self._show_fields()

    def chosen(self) -> tuple[Plan, TestSet | None]:
        """With a test set, the plan is for what must not use it: sweeps and learning curves."""
        protocol = self.box.currentData()
        if protocol == "test" and self._path is None:
            raise TextclfError("Choose the test set first, with the button beside the protocol.")
        if protocol not in PROTOCOLS:
            return Plan(), self._path if protocol == "test" else self.first.value()
        # Left alone, the engine lowers the usual number where there are fewer rows.
        folds = None if self.folds.value() == _USUAL_FOLDS else self.folds.value()
        share = self.held_out.value() / 100
        return Plan(protocol, folds, self.seed.value(), self.order.currentData(), share), None

    def start_afresh(self, rows: int) -> None:
        """For a new table."""
        self._path = None
        self.first.setMaximum(max(rows - 1, 1))
        self.first.setValue(rows * 3 // 4)
        self._show_fields()

    def _pick_file(self) -> None:
        self._use(QFileDialog.getOpenFileName(self, "Choose the test set")[0])

    def _pick_folder(self) -> None:
        self._use(QFileDialog.getExistingDirectory(self, "Choose a folder with one per class"))

    def _use(self, name: str) -> None:
        if name:
            self._path = Path(name)
            self.box.setCurrentIndex(self.box.findData("test"))
            self._show_fields()

    def _show_fields(self) -> None:
        protocol = self.box.currentData()
        for widget, protocols in self._used_by.items():
            widget.setVisible(protocol in protocols)
        test = self._path.name if self._path else "Labelled, and best used only once."
        self.about.setText(_ABOUT.get(protocol, test))
