"""Dialogs that never block: what follows an answer is a callback."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPushButton, QWidget
from shiboken6 import isValid

from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import Item, column


class Dialog(QDialog):
    """With a `verb` it has that button and Cancel, and without one only Close."""

    def __init__(self, title: str, parent: QWidget, verb: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self.problem = plain.label(wrap=True)
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Cancel if verb else standard.Close, self)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        for one in self.buttons.findChildren(QPushButton):
            one.setAutoDefault(False)  # Enter in a field must not close the dialog
        if verb:
            self.confirm = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
            self.confirm.setDefault(True)

    def complain(self, text: str) -> None:
        """Shown in `problem`, wherever the dialog has laid that out."""
        self.problem.setText(text and f"⚠  {text}")

    def while_open(self, show: Callable[[Any], None]) -> Callable[[Any], None]:
        """For an answer that may come after the dialog has gone."""
        return lambda answer: show(answer) if isValid(self) else None

    def fit(self) -> None:
        """After its contents have changed."""
        self.adjustSize()
        if parent := self.parentWidget():
            self.move(parent.window().geometry().center() - self.rect().center())

    def lay_out(self, *items: Item, grow: Item = None) -> None:
        self.setLayout(column(*items, self.buttons, grow=grow, margins=(18, 16, 18, 14), gap=10))


def confirm(
    parent: QWidget, question: str, detail: str, verb: str, then: Callable[[], object]
) -> None:
    """Enter cancels, so that a hasty key does no harm."""
    dialog = Dialog(verb, parent, verb)
    dialog.lay_out(plain.label(question, wrap=True, scale=1.15), plain.label(detail, wrap=True))
    cancel = dialog.buttons.button(QDialogButtonBox.StandardButton.Cancel)
    dialog.confirm.setDefault(False)
    cancel.setDefault(True)
    cancel.setFocus()
    dialog.accepted.connect(then)
    dialog.open()


def line_edit(name: str, hint: str = "") -> QLineEdit:
    edit = QLineEdit(placeholderText=hint)
    edit.setAccessibleName(name)
    return edit
