"""Qt guesses at rich text, and loads what it names. Every text reaches a widget through here."""

import html
import re
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QFont, QHelpEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QFormLayout, QLabel, QMenu, QSizePolicy, QToolTip, QWidget

_LONGEST_TIP = 600  # characters


def label(text: str = "", *, muted: bool = False, wrap: bool = False, scale: float = 1) -> QLabel:
    """A scale above 1 makes a heading."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("muted", muted)
    if wrap:
        widget.setWordWrap(True)
        # A long name without spaces must not widen the window.
        policy = widget.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        widget.setSizePolicy(policy)
    if scale > 1:
        widget.setFont(heading_font(widget.font(), scale))
    return widget


class Line(QLabel):
    """One line, shortened to fit. Its tooltip then has the whole."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and not self.toolTip():
            is_cut = self.fontMetrics().horizontalAdvance(self.text()) > self.contentsRect().width()
            QToolTip.showText(event.globalPos(), tooltip(self.text() if is_cut else ""), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), text)


def line(text: str = "", *, muted: bool = False) -> Line:
    widget = Line(text, textFormat=Qt.TextFormat.PlainText)
    widget.setProperty("muted", muted)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return widget


def heading_font(base: QFont, scale: float) -> QFont:
    font = QFont(base)
    font.setPointSizeF(base.pointSizeF() * scale)
    font.setBold(True)
    return font


def can_slant(text: str) -> bool:
    """Scripts from Hebrew on have no italics, and an italic font may lack their letters."""
    return max(text, default="") < "\u0590"


def tooltip(text: str) -> str:
    """Tooltips have no plain mode, so this is rich text that spells out the given text."""
    escaped = html.escape(shortened(text, _LONGEST_TIP))
    wrapping = "pre" if max(map(len, text.split("\n"))) < 80 else "pre-wrap"
    return f'<p style="white-space: {wrapping}">{escaped}</p>' if text else ""


def caption(text: str) -> str:
    """For menus and buttons, where & marks a mnemonic and a tab starts the shortcut."""
    return text.replace("&", "&&").replace("\t", " ")


def uncaptioned(text: str) -> str:
    return re.sub("&(.)", r"\1", text).removesuffix("…")


def add_field(form: QFormLayout, title: str, field: QWidget) -> None:
    """`title` is a caption, whose mnemonic leads to the field."""
    name = label(title)
    name.setBuddy(field)
    form.addRow(name, field)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def action(
    text: str, parent: QObject, run: Callable[[], object], *keys: str, tip: str = ""
) -> QAction:
    """`text` is a caption: pass users' text through `caption` first."""
    made = QAction(text, parent)
    made.setShortcuts([QKeySequence(key) for key in keys if key])
    key = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(tooltip((tip or made.iconText()) + (f" ({key})" if key else "")))
    made.setIconText(uncaptioned(text) + "…" * text.endswith("…"))
    made.setWhatsThis(tip)
    made.triggered.connect(lambda: run())
    return made


def fill_menu(menu: QMenu, *actions: QAction | None) -> None:
    """None is a separator."""
    for one in actions:
        menu.addAction(one) if one else menu.addSeparator()
