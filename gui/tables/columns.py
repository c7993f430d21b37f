"""A table's columns with their types, which can be corrected, beside its rows."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtWidgets import QFrame, QTableView

from textclf.errors import TextclfError
from textclf.gui.backend.hub import Hub
from textclf.gui.evaluation.computed import reworded
from textclf.gui.evaluation.sheets import GOOD, LINK
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, panel, row, splitter
from textclf.gui.widgets.cells import LEFT, RIGHT, Cell, Look
from textclf.gui.widgets.notices import button_for
from textclf.gui.widgets.tables import Column, RecordTable
from textclf.workspace.tables import ColumnFacts, Lab

_MOST_SHOWN = 200  # columns of the rows


class DataTab(QFrame):
    retyped = Signal(object)  # TableOptions
    row_chosen = Signal(int)  # its number
    acted = Signal()

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self.setObjectName("paper")
        self._hub = hub
        self._lab: Lab | None = None
        self.columns: RecordTable[ColumnFacts] = RecordTable("Columns", narrowest=130)
        self.columns.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.rows: RecordTable[int] = RecordTable("Rows", wide_column=None)
        self.notes = plain.label(wrap=True)
        kinds = (
            ("nominal", "No&minal", "N"),
            ("numeric", "N&umeric", "U"),
            ("ignored", "&Ignored", "I"),
        )
        self.menu_actions = [
            plain.action(
                text,
                self,
                partial(self._give, kind),
                f"Alt+Shift+{key}",
                tip=f"Make the chosen columns {kind}",
            )
            for kind, text, key in kinds
        ]
        target = plain.action(
            "&Target", self, self._make_target, "Alt+Shift+T", tip="Predict the chosen column"
        )
        suggested = plain.action(
            "Take the &suggestions", self, self._take_suggestions, "Alt+Shift+S"
        )
        buttons = row(*map(button_for, (*self.menu_actions, target)), None, gap=4)
        self.menu_actions += [target, suggested]
        self.suggestions_button = button_for(suggested)
        left = column(
            plain.line("Choose columns, and say what they are.", muted=True),
            buttons,
            self.columns,
            row(self.suggestions_button, None),
            grow=self.columns,
            margins=(16, 10, 8, 8),
            gap=6,
        )
        hint = plain.line("Double-click a row to see the working for it.", muted=True)
        right = column(hint, self.rows, grow=self.rows, margins=(12, 10, 0, 0), gap=6)
        panes = splitter("table", Qt.Orientation.Horizontal, {panel(left): 450, panel(right): 420})
        self._notes = panel(row(self.notes, margins=(16, 6, 12, 6)), "strip")
        self.setLayout(column(self._notes, panes, grow=panes))
        self.rows.opened.connect(self._choose_row)

    def begin(self, lab: Lab, notes: list[str]) -> None:
        same = self._lab is not None and self._lab.table.grid is lab.table.grid
        chosen = self._chosen() if same else []
        self._lab, facts, grid = lab, lab.table.columns, lab.table.grid
        about: list[Column[ColumnFacts]] = [
            Column("Column", lambda one: Cell(one.name, one.name, muted=one.kind == "ignored")),
            Column("Type", _kind),
            Column("Values", lambda one: Cell(f"{one.distinct:,}", align=RIGHT), RIGHT),
            Column("Missing", lambda one: Cell(f"{one.missing:,}", align=RIGHT), RIGHT),
        ]
        suggests = any(one.suggestion for one in facts)
        self.columns.fill(about, facts)
        flags = QItemSelectionModel.SelectionFlag
        for at in chosen or [0]:
            index = self.columns.rows.index(at, 0)
            self.columns.selectionModel().setCurrentIndex(index, flags.Select | flags.Rows)
        self.suggestions_button.setVisible(suggests)

        def cell(at: int, align: Qt.AlignmentFlag, place: int) -> Cell:
            text, one = grid.rows[place][at], facts[at]
            shown = plain.shortened(text, 40)
            return Cell(shown, text, align=align, muted=one.kind == "ignored", bold=one.is_target)

        shown: list[Column[int]] = [Column("Row", lambda at: Cell(str(at + 1), muted=True))]
        for at, one in enumerate(facts[:_MOST_SHOWN]):
            align = RIGHT if one.kind == "numeric" else LEFT
            shown.append(Column(one.name, partial(cell, at, align), align))
        self.rows.fill(shown, range(len(grid.rows)))
        if len(facts) > _MOST_SHOWN:
            notes = [*notes, f"The rows show the first {_MOST_SHOWN} columns; all are used."]
        self.notes.setText(plain.shortened(reworded(" ".join(notes)), 600))
        self._notes.setVisible(bool(notes))

    def _chosen(self) -> list[int]:
        return [one.row() for one in self.columns.selectionModel().selectedRows()]

    def _give(self, kind: str) -> None:
        self._retype(dict.fromkeys(self._chosen(), kind))

    def _take_suggestions(self) -> None:
        facts = enumerate(self.columns.rows.records)
        self._retype(
            {
                at: one.suggestion
                for at, one in facts
                if one.suggestion and not (one.is_target and one.suggestion == "ignored")
            }
        )

    def _retype(self, kinds: dict[int, str]) -> None:
        assert self._lab
        self.acted.emit()
        try:
            self.retyped.emit(self._lab.table.with_kinds(kinds))
        except TextclfError as error:
            self._hub.report(error)

    def _make_target(self) -> None:
        assert self._lab
        self.acted.emit()
        table = self._lab.table
        if chosen := self._chosen():
            self.retyped.emit(replace(table.options, target=table.key(chosen[0])))

    def _choose_row(self) -> None:
        if self.rows.current is not None:
            self.row_chosen.emit(self.rows.current + 1)


def _kind(facts: ColumnFacts) -> Cell:
    doubt = f" ({facts.suggestion}?)" if facts.suggestion else ""
    tip = f"Suggested: {facts.suggestion}" if facts.suggestion else ""
    if facts.is_target:
        return Cell(f"{facts.kind} target", look=Look.TAG, colour=GOOD)
    if facts.kind == "nominal":
        return Cell(facts.kind + doubt, tip, look=Look.TAG, colour=LINK)
    return Cell(facts.kind + doubt, tip, muted=facts.kind == "ignored")
