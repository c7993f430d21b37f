"""The Tables page: opens a file, a worked example or the calculator."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMenu, QStackedWidget, QWidget

from textclf.display import counted
from textclf.errors import Cancelled
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.worker import Ticket
from textclf.gui.evaluation.computed import reworded
from textclf.gui.evaluation.menu_page import MenuPage
from textclf.gui.tables.calculator import Calculator, TextExample
from textclf.gui.tables.desk import Desk
from textclf.gui.tables.gallery import Gallery
from textclf.gui.tables.reading import ReadingDialog
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, row
from textclf.gui.widgets.notices import Banner, ProgressStrip, button_for
from textclf.workspace.tables import (
    LESSONS,
    CalculatorLesson,
    Lab,
    TableLesson,
    TableOptions,
    TableSettings,
)

_FILES = "Tables (*.csv *.tsv *.txt *.tab *.data *.arff *.xlsx *.xls *.ods);;All files (*)"
_CALCULATOR = "Bayes calculator", "From priors and likelihoods to posteriors, and the optimal vote."


class TablesPage(MenuPage):
    def __init__(self, hub: Hub) -> None:
        super().__init__("&Tables")
        self._hub, self._reading = hub, Ticket()
        self._path: Path | None = None
        self._lesson = ""
        self._headings: dict[QWidget, tuple[str, str]] = {}
        self.setAcceptDrops(True)
        self.title, self.about = plain.line(), plain.line(muted=True)
        self.title.setFont(plain.heading_font(self.font(), 1.2))
        self.progress, self.problem = ProgressStrip(), Banner()
        self.progress.cancelled.connect(self._stop_reading)

        open_ = plain.action("&Open a table…", self, self._pick, "Ctrl+Shift+B")
        self._options = plain.action("Rea&ding options…", self, self._ask_options, "Alt+Shift+D")
        self._back = plain.action(
            "&Back to the table", self, lambda: self._turn_to(self.desk), "Alt+Shift+K"
        )
        examples = plain.action(
            "&Worked examples", self, lambda: self._turn_to(self.gallery), "Ctrl+J"
        )
        following = plain.action("Ne&xt example", self, self._next_lesson, "Ctrl+Shift+J")
        calculator = plain.action("Bayes ca&lculator", self, self._open_calculator, "Alt+Shift+C")
        lessons = {
            name: plain.action(f"&{at} {lesson.title}", self, partial(self.open_lesson, name))
            for at, (name, lesson) in enumerate(LESSONS.items(), 1)
        }
        self.gallery, self.calculator, self.texts = (
            Gallery(lessons),
            Calculator(hub),
            TextExample(hub),
        )
        self._stack = QStackedWidget()
        for view in (self.gallery, self.calculator, self.texts):
            self._stack.addWidget(view)
        self._headings[self.gallery] = (
            "The textbook methods on tables",
            "Open or drop a CSV, Excel, ARFF, .tab or .data file.",
        )
        self._buttons = {one: button_for(one) for one in (self._back, self._options)}
        heading = column(self.title, self.about)
        buttons = *self._buttons.values(), *map(button_for, (open_, examples, calculator))
        top = row(heading, *buttons, grow=heading, margins=(12, 6, 12, 6), gap=6)
        self.setLayout(column(top, self.progress, self.problem, self._stack, grow=self._stack))

        plain.fill_menu(self.menu, open_, self._options, self._back, None, examples, following)
        self.menu.addMenu("Open an exa&mple").addActions(list(lessons.values()))
        plain.fill_menu(self.menu, calculator, *self.calculator.menu_actions, None)
        self._desk_menus: list[QMenu] = [
            self.menu.addMenu(title) for title in ("Col&umns", "P&icture", "&Evaluate")
        ]
        plain.fill_menu(self.menu, None, *self.common_actions)
        self.common_actions[0].triggered.connect(self._stop_reading)
        self._turn_to(self.gallery)

    @cached_property
    def desk(self) -> Desk:
        desk = Desk(self._hub)
        desk.retyped.connect(self._retype)
        self._stack.addWidget(desk)
        actions = desk.data.menu_actions, desk.picture.menu_actions, desk.bench.menu_actions
        for menu, own in zip(self._desk_menus, actions, strict=True):
            menu.addActions(own)
        return desk

    def open_file(self, path: Path, options: TableOptions | None = None) -> None:
        def opened(lab: Lab, notes: list[str]) -> None:
            self._path = path
            self._begin(lab, notes, TableSettings(lab.default_method))

        def failed(text: str) -> None:
            dialog = ReadingDialog(
                path.name, options or TableOptions(), partial(self.open_file, path), self
            )
            dialog.complain(text)
            dialog.open()

        self._read(partial(Lab.open, path, options), opened, failed)

    def open_lesson(self, name: str) -> None:
        self._stop_reading()
        self._lesson, lesson = name, LESSONS[name]
        view: QWidget
        if isinstance(lesson, TableLesson):
            self._path, view = None, self.desk
            self.desk.begin(Lab(lesson.table()), [], lesson.settings)
            self.desk.pose(lesson)
        elif isinstance(lesson, CalculatorLesson):
            self.calculator.show_lesson(lesson)
            view = self.calculator
        else:
            self.texts.show_lesson(lesson)
            view = self.texts
        self._headings[view] = lesson.title, lesson.about
        self._turn_to(view)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self._dropped(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := self._dropped(event):
            self.open_file(path)

    def _dropped(self, event: QDropEvent) -> Path | None:
        urls = event.mimeData().urls()
        if len(urls) != 1 or not urls[0].isLocalFile():
            return None
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file would be deleted
        event.accept()
        return Path(urls[0].toLocalFile())

    def _pick(self) -> None:
        folder = str(self._path.parent) if self._path else ""
        if name := QFileDialog.getOpenFileName(self, "Open a table", folder, _FILES)[0]:
            self.open_file(Path(name))

    def _ask_options(self) -> None:
        if self._path and (lab := self.desk.lab):
            read = partial(self.open_file, self._path)
            ReadingDialog(self._path.name, lab.table.options, read, self).open()

    def _retype(self, options: TableOptions) -> None:
        def failed(text: str) -> None:
            self.desk.show_target()
            self.problem.warn(text)

        assert self.desk.lab
        self._read(partial(self.desk.lab.retyped, options), self._begin, failed)

    def _read(
        self,
        make: Callable[[], Lab],
        then: Callable[[Lab, list[str]], None],
        failed: Callable[[str], None],
    ) -> None:
        def done(found: tuple[Lab, list[str]]) -> None:
            self.progress.hide()
            then(*found)

        def fail(error: Exception) -> None:
            self.progress.hide()
            if not isinstance(error, Cancelled):
                failed(reworded(str(error)))

        self._reading.drop()
        self.problem.hide()
        self.progress.start("Reading the table")
        self._reading = self._hub.errands.submit(
            lambda _: (lab := make(), lab.table.notes), done, fail
        )

    def _stop_reading(self) -> None:
        self._reading.drop()
        self.progress.hide()
        if "desk" in vars(self):
            self.desk.show_target()

    def _begin(self, lab: Lab, notes: list[str], settings: TableSettings | None = None) -> None:
        data = lab.data
        target = counted(len(data.names), "class") if data.names else "a numeric target"
        size = f"{counted(len(data), 'row')}, {counted(len(data.attributes), 'attribute')}"
        self.desk.begin(lab, notes, settings)
        self._headings[self.desk] = lab.table.name, f"{size} and {target}"
        self._turn_to(self.desk)

    def _next_lesson(self) -> None:
        names = ["", *LESSONS, next(iter(LESSONS))]
        self.open_lesson(names[names.index(self._lesson) + 1])

    def _open_calculator(self) -> None:
        if not self.calculator.fields:
            lessons = (one for one in LESSONS.values() if isinstance(one, CalculatorLesson))
            self.calculator.show_lesson(next(lessons))
        self._headings[self.calculator] = _CALCULATOR
        self._turn_to(self.calculator)

    def _turn_to(self, view: QWidget) -> None:
        self.setFocusProxy(view)
        if view is not self._stack.currentWidget():
            self._stack.setCurrentWidget(view)
            view.setFocus()
        title, about = self._headings[view]
        self.title.setText(title)
        self.about.setText(about)
        at_desk = isinstance(view, Desk)
        self._options.setEnabled(at_desk and self._path is not None)
        self._back.setEnabled(not at_desk and "desk" in vars(self))
        for action, button in self._buttons.items():
            button.setVisible(action.isEnabled())
        for action in self.calculator.menu_actions:
            action.setEnabled(view is self.calculator)
        for menu in self._desk_menus:
            menu.menuAction().setEnabled(at_desk)
