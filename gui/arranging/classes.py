"""Adds, renames, recolours, merges and deletes classes. Each change is a step for Undo."""

from operator import methodcaller

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog, QFormLayout, QWidget

from textclf.gui.backend.hub import Hub
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, row
from textclf.gui.widgets.cells import CENTRE, RIGHT, Cell, Look
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import Dialog, line_edit
from textclf.gui.widgets.notices import button
from textclf.gui.widgets.tables import Column, RecordTable
from textclf.workspace import Class


class ClassesDialog(Dialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__("Classes", parent)
        self._hub = hub
        self.table: RecordTable[Class] = RecordTable("Classes")
        self.new_name = line_edit("Name of a new class", "A new class")
        self.name, self.key = line_edit("Name"), line_edit("Key")
        self.key.setMaxLength(1)
        self.junk = QCheckBox("It is &junk: the risk and block rules are about it")
        self.heir = choice("The class to merge into", {})
        self.add = button("&Add", self._add)
        self.apply = button("A&pply", self._apply)
        self.merge = button("&Merge into", self._merge)
        self.delete = button("&Delete, and unlabel its messages", self._delete)
        form = QFormLayout()
        plain.add_field(form, "&Name", self.name)
        plain.add_field(form, "&Key", self.key)
        left = column(self.table, row(self.new_name, self.add), grow=self.table, gap=8)
        right = column(
            *(form, self.junk, row(self.apply, button("C&olour…", self._recolour), None), None),
            *(row(self.merge, self.heir, grow=self.heir), self.delete),
            plain.label("Undo takes back each of these.", muted=True),
            gap=8,
        )
        body = row(left, right, grow=left, gap=24)
        self.lay_out(body, self.problem, grow=body)
        self.resize(760, 400)
        self.new_name.returnPressed.connect(self._add)
        for edit in (self.name, self.key):
            edit.returnPressed.connect(self._apply)
        self.junk.clicked.connect(self._apply)
        self.table.selectionModel().currentRowChanged.connect(self._show_class)
        hub.write_failed.connect(self.complain)
        hub.changed.connect(self._show)
        self._show()
        self.new_name.setFocus()

    @property
    def _chosen(self) -> Class:
        return self.table.current or self.table.rows.records[0]

    def _show(self) -> None:
        status, at = self._hub.snapshot.status, self.table.currentIndex().row()
        columns: list[Column[Class]] = [
            Column("Class", lambda one: Cell(one.name, one.name, Look.DOT, one.colour)),
            Column("Role", lambda one: Cell("junk" * one.junk, muted=True)),
            Column("Key", lambda one: Cell(one.key, align=CENTRE), CENTRE),
            Column(
                "Labels",
                lambda one: Cell(f"{status.labels.get(one.name, 0):,}", align=RIGHT),
                RIGHT,
            ),
        ]
        self.complain("")
        self.table.fill(columns, status.classes)
        self.table.selectRow(min(max(at, 0), len(status.classes) - 1))

    def _show_class(self) -> None:
        chosen = self._chosen
        self.name.setText(chosen.name)
        self.key.setText(chosen.key)
        self.junk.setChecked(chosen.junk)
        self.heir.clear()
        for other in self.table.rows.records:
            if other != chosen:
                self.heir.addItem(plain.shortened(other.name, 30), other.name)
        self.merge.setEnabled(self.heir.count() > 0)

    def _add(self) -> None:
        self._hub.write(methodcaller("add_class", self.new_name.text()))
        self.new_name.clear()

    def _apply(self) -> None:
        wanted = {"name": self.name.text(), "key": self.key.text(), "junk": self.junk.isChecked()}
        self._hub.write(methodcaller("edit_class", self._chosen.name, **wanted))

    def _recolour(self) -> None:
        chosen = self._chosen
        if (colour := QColorDialog.getColor(QColor(chosen.colour), self)).isValid():
            self._hub.write(methodcaller("edit_class", chosen.name, colour=colour.name()))

    def _merge(self) -> None:
        self._hub.write(methodcaller("merge_classes", self._chosen.name, self.heir.currentData()))

    def _delete(self) -> None:
        self._hub.write(methodcaller("delete_class", self._chosen.name))
