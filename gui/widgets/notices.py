"""Ways to tell the user something without stopping them."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QFrame,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
)

from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, row
from textclf.gui.widgets.dialogs import Dialog

_STRIP_MARGINS = (12, 3, 8, 3)
_BAR_STEPS = 1000  # totals are in bytes at times, which overflow the bar's integers


def button(text: str, run: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: run())
    return made


def button_for(action: QAction) -> QPushButton:
    """A click leaves the keys where they were."""
    made = button(plain.caption(action.iconText()), action.trigger)
    made.setAccessibleName(plain.uncaptioned(action.text()))
    made.setToolTip(action.toolTip())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


class Placeholder(QFrame):
    """Stands where there is nothing to show, and says why."""

    def __init__(self, *actions: QAction) -> None:
        super().__init__()
        self.setObjectName("paper")
        self.title = plain.label(wrap=True, scale=1.25)
        self.advice = plain.label(wrap=True, muted=True)
        for label in (self.title, self.advice):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._buttons = [button_for(action) for action in actions]
        buttons = row(None, *self._buttons, None, margins=(0, 8, 0, 0))
        self.setLayout(
            column(None, self.title, self.advice, buttons, None, margins=(24, 8, 24, 8), gap=8)
        )

    def say(self, title: str, advice: str = "", offer_actions: bool = True) -> None:
        self.title.setText(title)
        self.advice.setText(advice)
        for button in self._buttons:
            button.setVisible(offer_actions)


class Banner(QFrame):
    """A strip with one piece of news, which stays until it is dismissed."""

    def __init__(self, offer: str = "", accept: Callable[[], object] | None = None) -> None:
        super().__init__()
        self.setObjectName("strip")
        self.text = plain.label(wrap=True)
        self._details: list[str] = []
        self.details_button = button("Show why", self._show_details)
        buttons = [self.details_button, button("Dismiss", self.hide)]
        if accept:
            buttons.insert(0, button(offer, accept))
        for one in buttons:
            one.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(row(self.text, *buttons, grow=self.text, margins=_STRIP_MARGINS))
        self.hide()

    def say(self, text: str, details: list[str] | None = None, error: bool = False) -> None:
        self.text.setText(f"⚠  {text}" if error else text)
        self._details = details or []
        self.details_button.setVisible(bool(details))
        self.setProperty("error", error)
        self.style().unpolish(self)
        self.style().polish(self)
        self.show()

    def warn(self, text: str) -> None:
        self.say(text, error=True)

    def _show_details(self) -> None:
        dialog, view = Dialog("Details", self), QPlainTextEdit(readOnly=True)
        view.setAccessibleName("Details")
        view.setPlainText("\n".join(self._details))
        dialog.lay_out(view)
        dialog.resize(760, 380)
        dialog.open()


class Report(Banner):
    """How a job ended. Unless it is a warning, it gives way to the next report in the window."""

    def say(self, text: str, details: list[str] | None = None, error: bool = False) -> None:
        for other in self.window().findChildren(Report):
            if not other.property("error"):
                other.hide()
        super().say(text, details, error)


class ProgressStrip(QFrame):
    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("strip")
        self._stage = plain.label()
        self._stage.setMinimumWidth(150)
        self._bar = QProgressBar(textVisible=False)
        self.cancel_button = QPushButton("Cancel")
        self.cancel_button.clicked.connect(self._cancel)
        items = self._stage, self._bar, self.cancel_button
        self.setLayout(row(*items, grow=self._bar, margins=_STRIP_MARGINS, gap=14))
        self.hide()

    def start(self, stage: str) -> None:
        self.cancel_button.setEnabled(True)
        self.advance(stage, 0, 0)
        self.show()

    def advance(self, stage: str, done: int, total: int) -> None:
        if self.cancel_button.isEnabled():
            self._stage.setText(f"{stage}…")
            self._bar.setRange(0, _BAR_STEPS if total else 0)
            self._bar.setValue(_BAR_STEPS * done // max(total, 1))

    def _cancel(self) -> None:
        self.advance("Cancelling", 0, 0)
        self.cancel_button.setEnabled(False)
        self.cancelled.emit()
