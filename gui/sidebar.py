"""The lists and pages of a workspace, with live counts."""

from dataclasses import dataclass

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import QFrame

from textclf.gui.accounts.roster import Roster
from textclf.gui.backend.hub import Hub
from textclf.gui.mail import listings
from textclf.gui.mail.listings import Listing
from textclf.gui.widgets.boxes import column, panel
from textclf.gui.widgets.cells import Cell, Look
from textclf.gui.widgets.tables import Column, RecordTable
from textclf.workspace import Source

Target = Listing | str  # or a page's title


@dataclass(frozen=True)
class _Line:
    cell: Cell
    target: Target | None = None  # None in a heading


_COLUMNS: list[Column[_Line]] = [Column("Name", lambda line: line.cell)]


class _Lines(RecordTable[_Line]):
    def __init__(self, name: str) -> None:
        super().__init__(name, narrowest=0)
        self.make_passive()
        self.horizontalHeader().hide()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_lines(self, lines: list[_Line], chosen: Target | None) -> None:
        if lines != self.rows.records:
            scrolled = self.verticalScrollBar().value()
            self.fill(_COLUMNS, lines)
            self.verticalScrollBar().setValue(scrolled)
        self.clearSelection()
        flags = QItemSelectionModel.SelectionFlag
        for at, line in enumerate(lines):
            if line.target == chosen:
                self.selectionModel().select(self.rows.index(at, 0), flags.Select | flags.Rows)


class Sidebar(QFrame):
    chosen = Signal(object)  # a Target

    def __init__(self, hub: Hub, roster: Roster, pages: list[str]) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("interesting 1,000 + 10,000") + 26)
        self._hub, self._roster = hub, roster
        self._current: Target = listings.HOME
        self._page_lines = [_Line(Cell(title), target=title) for title in pages]
        self.lists, self.pages = _Lines("Lists"), _Lines("Pages")
        self.pages.setFixedHeight(len(pages) * self.pages.verticalHeader().defaultSectionSize() + 2)
        rule = panel(column(), "ruled")
        rule.setFixedHeight(1)
        parts = self.lists, rule, self.pages
        self.setLayout(column(*parts, grow=self.lists, margins=(4, 6, 5, 4), gap=4))
        for table in (self.lists, self.pages):
            table.chosen.connect(lambda at, _, table=table: self._choose(table.rows.records[at]))
        hub.changed.connect(self._show)
        hub.surveyor.counted.connect(self._show)
        roster.changed.connect(self._show)

    def point_at(self, target: Target) -> None:
        self._current = target
        self._show()

    def step(self, by: int) -> None:
        """To the next or the previous list or page."""
        lines = (*self.lists.rows.records, *self._page_lines)
        targets = [line.target for line in lines if line.target]
        at = targets.index(self._current) + by if self._current in targets else 0
        self.chosen.emit(targets[at % len(targets)])

    def _choose(self, line: _Line) -> None:
        if line.target:
            self.chosen.emit(line.target)

    def _show(self) -> None:
        lines = [*self._standard(), _heading("Labels", "+ guesses"), *self._classes()]
        if (counts := self._hub.surveyor.counts) and counts.sources:
            lines.append(_heading("Sources"))
            for source in counts.sources:
                name = self._name_of(source)
                cell = Cell(name, source.path, aside=f"{source.messages:,}")
                lines.append(_Line(cell, listings.of_source(name, source.path)))
        self.lists.show_lines(lines, self._current)
        self.pages.show_lines(self._page_lines, self._current)

    def _name_of(self, source: Source) -> str:
        """A server's mail goes by the name of its account, for as long as there is one."""
        login = source.name.removeprefix("imap:")
        accounts = self._roster.accounts.values()
        return next((one.name for one in accounts if login == f"{one.user}@{one.host}"), login)

    def _standard(self) -> list[_Line]:
        status, counts = self._hub.snapshot.status, self._hub.surveyor.counts
        sizes = {listings.QUEUE: status.unlabelled, listings.EVERYTHING: status.messages}
        if counts:
            sizes |= {listings.HOME: counts.new, listings.DOUBTS: counts.unsure}
            sizes[listings.DONE] = counts.done
        return [
            _Line(
                Cell(
                    one.title,
                    f"{one.about or one.title} ({one.key})",
                    aside=f"{sizes[one]:,}" if sizes.get(one) else "",
                ),
                one,
            )
            for one in listings.STANDARD
        ]

    def _classes(self) -> list[_Line]:
        status, counts, lines = self._hub.snapshot.status, self._hub.surveyor.counts, []
        for class_ in status.classes:
            labels = status.labels.get(class_.name, 0)
            guesses = counts.guesses.get(class_.name, 0) if counts else 0
            tip = f"{class_.name}: {labels:,} labelled, and {guesses:,} guessed"
            figure = f"{labels:,}" + f" + {guesses:,}" * bool(guesses)
            name = Cell(class_.name, tip, Look.DOT, class_.colour, aside=figure, key=class_.key)
            lines.append(_Line(name, listings.of_class(class_.name)))
        return lines


def _heading(title: str, figure: str = "") -> _Line:
    return _Line(Cell(title, muted=True, bold=True, aside=figure))
