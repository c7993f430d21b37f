"""The whole vocabulary, with each term's counts and probabilities."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from textclf import display
from textclf.gui.backend.following import Following
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import Call
from textclf.gui.term_table import TermTable
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import Folding, column, panel, row
from textclf.gui.widgets.cells import RIGHT, Cell, Look
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import line_edit
from textclf.gui.widgets.notices import button
from textclf.gui.widgets.tables import Column
from textclf.workspace import Word

_PAGE = 500  # terms; scrolling to the end asks for twice as many
_TYPING_MS = 200
_ORDERS = {"telling": "Most telling first", "commonest": "Commonest first"}


class _Ignored(NamedTuple):
    term: str


class WordsPage(QFrame):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self.setObjectName("paper")
        self._hub, self._limit = hub, _PAGE
        self.search = line_edit("Search the words", "Words that contain…")
        self.search.setClearButtonEnabled(True)
        self.search.setMinimumWidth(240)
        self.class_, self.order = choice("Class", {}), choice("Order", _ORDERS)
        self.class_.setSizeAdjustPolicy(self.class_.SizeAdjustPolicy.AdjustToContents)
        self.total = plain.label(muted=True)
        self.table: TermTable[Word] = TermTable("Vocabulary", hub, narrowest=200)
        self.table.when_empty = "Weighing the words…"
        self.ignored: TermTable[_Ignored] = TermTable("Ignored words", hub)
        self.ignored.when_empty = "None"
        self.list_button = button("Show its messages", self.table.list_messages)
        self.ignore_button = button("Ignore it", self.table.toggle_ignored)
        self.heed_button = button("Stop ignoring it", self.ignored.toggle_ignored)

        top = Folding(row(self.search), row(self.class_, self.order, self.total, None))
        actions = self.list_button, self.ignore_button, button("Copy the table", self.table.copy)
        note = plain.line("Counts and P(word | class) are from Bayes.", muted=True)
        main = column(top, self.table, row(*actions, note, grow=note), grow=self.table, gap=8)
        side = panel(column(self.ignored, self.heed_button, grow=self.ignored, gap=8))
        side.setFixedWidth(170)
        self.setLayout(row(main, side, grow=main, margins=(16, 12, 12, 10), gap=20))
        self.setFocusProxy(self.search)

        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self._start_over)
        self.search.textChanged.connect(lambda: self._pause.start())
        for box in (self.class_, self.order):
            box.activated.connect(self._start_over)
        self.table.verticalScrollBar().valueChanged.connect(self._on_scrolled)
        self._words = Following(hub, hub.finder, self._call(), self, rest=2)
        self._words.answered.connect(self._show)
        hub.changed.connect(self._on_changed)
        self._on_changed()

    def _on_changed(self) -> None:
        snapshot, chosen = self._hub.snapshot, self.class_.currentData()
        self.class_.clear()
        self.class_.addItem("All classes", None)
        for name in snapshot.status.labels:
            self.class_.addItem(f"For {plain.shortened(name, 30)}", name)
        self.class_.setCurrentIndex(max(self.class_.findData(chosen), 0))
        if self.class_.currentData() != chosen:
            self._start_over()
        columns: list[Column[_Ignored]] = [Column("Ignored", lambda one: Cell(one.term, one.term))]
        self.ignored.fill(columns, list(map(_Ignored, snapshot.settings.ignored)))

    def _call(self) -> Call[tuple[list[Word], int]]:
        name, limit = self.class_.currentData(), self._limit
        search, order = self.search.text(), self.order.currentData()
        return lambda workspace: (
            workspace.words(name, limit, search=search, order=order),
            workspace.word_count(name, search=search, order=order),
        )

    def _start_over(self) -> None:
        self._limit = _PAGE
        self.table.scrollToTop()
        self._words.follow(self._call())

    def _on_scrolled(self, value: int) -> None:
        at_end = value == self.table.verticalScrollBar().maximum()
        if at_end and len(self.table.rows.records) == self._limit:
            self._limit *= 2
            self._words.follow(self._call())

    def _show(self, answer: tuple[list[Word], int]) -> None:
        words, total = answer
        columns: list[Column[Word]] = [
            Column("Word", lambda word: Cell(word.term, word.term)),
            Column("Most probable in", self._favoured),
        ]
        for name in words[0].count if words else ():
            columns.append(Column(f"Count in\n{name}", partial(_count, name), RIGHT))
            columns.append(Column(f"P(word |\n{name})", partial(_probability, name), RIGHT))
        scrolled = self.table.verticalScrollBar().value()
        has_labels = bool(self._hub.snapshot.status.labels)
        self.table.when_empty = "No such word." if has_labels else "Label some messages first."
        self.table.fill(columns, words)
        self.table.verticalScrollBar().setValue(scrolled)
        self.total.setText(display.counted(total, "term"))

    def _favoured(self, word: Word) -> Cell:
        return Cell(word.favours, word.favours, Look.DOT, self._hub.snapshot.colour(word.favours))


def _count(name: str, word: Word) -> Cell:
    return Cell(f"{word.count[name]:,}", align=RIGHT, muted=not word.count[name])


def _probability(name: str, word: Word) -> Cell:
    return Cell(display.probability(word.probability[name]), align=RIGHT, muted=True)
