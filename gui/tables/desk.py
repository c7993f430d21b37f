"""An open table: its target and method at the side, and a tab for each thing to do with them."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QTabWidget, QWidget

from textclf.errors import TextclfError
from textclf.gui.backend.hub import Hub
from textclf.gui.evaluation.bench import Bench
from textclf.gui.evaluation.computed import Computed
from textclf.gui.evaluation.form import SettingsForm
from textclf.gui.evaluation.sheets import Sheets
from textclf.gui.tables.columns import DataTab
from textclf.gui.tables.picture import PictureTab
from textclf.gui.tables.query import QueryTab
from textclf.gui.tables.subject import TableSubject
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, panel, row
from textclf.gui.widgets.choices import choice
from textclf.progress import Progress
from textclf.workspace import Workspace
from textclf.workspace.reports import Sheet
from textclf.workspace.tables import METHODS, Lab, TableLesson, TableSettings

_SIDE_WIDTH = 226
_ABOUT = {
    "zero-r": "Ignores the attributes, and answers the commonest class, or the mean.",
    "one-r": "Makes rules on the one attribute that gives the fewest errors.",
    "bayes": "Multiplies each class's prior by P(value | class) for every attribute.",
    "knn": "Asks the k nearest rows. The usual k is 1.",
    "ib1": "Keeps every example, and asks the nearest.",
    "ib2": "Keeps an example only if those kept so far get it wrong.",
    "ib3": "Like IB2, but trusts only examples with a good record, so it bears noise.",
    "ib4": "Like IB3, and learns a weight for each attribute, so it bears irrelevant ones.",
    "lwr": "Fits a plane to the k nearest rows. The usual k is 5 per attribute, and at least 20.",
}


class Desk(QWidget):
    retyped = Signal(object)  # TableOptions

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub = hub
        self.lab: Lab | None = None
        self.target = choice("Target", {})
        self.target.setMinimumWidth(100)
        self.form = SettingsForm(TableSubject.uses, TableSubject.choices)
        self.form.form.insertRow(0, plain.label("Target"), self.target)
        k = self.form.fields["k"]
        assert isinstance(k, QSpinBox)
        k.setMinimum(0)
        k.setSpecialValueText("usual")
        self.about, self.problem = plain.label(wrap=True, muted=True), plain.label(wrap=True)
        parts = self.form, self.problem, self.about, None
        side = panel(column(*parts, margins=(12, 8, 10, 8), gap=10), "sidebar")
        side.setFixedWidth(_SIDE_WIDTH)

        self.data, self.query, self.picture = DataTab(hub), QueryTab(hub), PictureTab(hub)
        self.learned, self.bench = Sheets("What was learned"), Bench(hub, of_mail=False)
        self._learned = Computed(hub.errands, self.learned, "Cannot learn from this table")
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Views of the table")
        self.tabs.addTab(self.data, "Data")
        self.tabs.addTab(self._learned, "What was learned")
        self.tabs.addTab(self.query, "Work out a row")
        self.tabs.addTab(self.picture, "Picture")
        self.tabs.addTab(self.bench, "Evaluate")
        self.setLayout(row(side, self.tabs, grow=self.tabs, gap=0))
        self.setFocusProxy(self.form.method)

        self.form.changed.connect(self._follow)
        self.target.activated.connect(self._on_target)
        self.data.retyped.connect(self.retyped)
        self.data.row_chosen.connect(self._work_out)
        self.picture.index_wanted.connect(partial(self.form.put, "index", "kd-tree"))
        self.bench.adopted.connect(self._adopt)
        for signal, tab in (
            (self.data.acted, self.data),
            (self.picture.acted, self.picture),
            (self.bench.started, self.bench),
        ):
            signal.connect(partial(self.tabs.setCurrentWidget, tab))

    def begin(self, lab: Lab, notes: list[str], settings: TableSettings | None) -> None:
        """Without `settings` it is the same table with other types, and the form stays."""
        self.lab, table = lab, lab.table
        self.target.clear()
        self.target.addItems([plain.shortened(name, 40) for name in table.grid.names])
        self.show_target()
        method, values = self.form.method.currentData(), None
        if settings:
            method, values = settings.method, vars(settings) | {"k": settings.k or 0}
            self.tabs.setCurrentWidget(self.data)
            self.bench.protocol.start_afresh(len(table.grid.rows))
        method = method if method in lab.methods else lab.default_method
        self.form.fill({key: METHODS[key] for key in lab.methods}, method, values)
        self.data.begin(lab, notes)
        self.query.begin(lab)
        self.picture.begin(lab)
        self.bench.begin(self._subject(lab), {method, "one-r", "bayes", "knn", "lwr"})
        self._follow()

    def show_target(self) -> None:
        if self.lab:
            self.target.setCurrentIndex(self.lab.table.target)

    def pose(self, lesson: TableLesson) -> None:
        """The lesson's question, in the tab that answers it best."""
        self.query.put(texts := lesson.query.split(","))
        if self.picture.across.count() == len(texts) == 2:
            self.picture.point_at(*map(float, texts))
            self.tabs.setCurrentWidget(self.picture)
        else:
            self.tabs.setCurrentWidget(self.query)

    def _subject(self, lab: Lab) -> TableSubject:
        methods = {key: METHODS[key] for key in lab.methods if key != "zero-r"}
        sweeps = ("k", "smoothing") if lab.data.names and lab.data.nominal.any() else ("k",)
        method = self.form.method.currentData()
        return TableSubject(lab.table.name, methods, method, self.form.values(), sweeps, lab)

    def _follow(self) -> None:
        assert self.lab
        self.about.setText(_ABOUT[self.form.method.currentData()])
        try:
            subject = self._subject(self.lab)
        except TextclfError as error:
            self.problem.setText(f"⚠  {error}")
            self.problem.show()
            return
        self.problem.hide()
        self._learned.want(partial(_describe, subject), self.learned.show_sheets)
        for tab in (self.query, self.picture, self.bench):
            tab.follow(subject)

    def _on_target(self, at: int) -> None:
        assert self.lab
        self.retyped.emit(replace(self.lab.table.options, target=self.lab.table.key(at)))

    def _work_out(self, id_: int) -> None:
        assert self.lab
        self.query.put(self.lab.table.typed(id_))
        self.tabs.setCurrentWidget(self.query)

    def _adopt(self, setting: str, value: float) -> None:
        method = TableSubject.method_with(setting, self.form.method.currentData())
        self.form.method.setCurrentIndex(self.form.method.findData(method))
        self.form.put(setting, value)
        self._hub.news.emit(f"Adopted {setting} = {value:g}")


def _describe(subject: TableSubject, _: Workspace, progress: Progress) -> list[Sheet]:
    lab, settings = subject.lab, subject.settings
    sheets = lab.describe(settings, progress)
    if subject.searches and settings.index != "scan":
        sheets.insert(1, lab.index_costs(settings, progress))
    return sheets
