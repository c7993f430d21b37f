"""A button, a key and a menu entry for each class."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QComboBox, QMenu, QSizePolicy, QToolBar, QWidget

from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column
from textclf.gui.widgets.cells import draw_key
from textclf.gui.widgets.dialogs import Dialog
from textclf.workspace import Class

_ICON = 18
_ICON_SIZE = QSize(_ICON + 4, _ICON)  # with a gap before the name
_BUTTON = 50  # pixels, without its name but with the gap after it
_PADDING = 12  # of a line
_NAME_WIDTHS = (200, 150, 110, 80, 60)  # with less room, the sidebar says which key is which
_MOST_LINES = 3
_GREY = "#6b7280"
_BY_NAME_TIP = "Label by typing a name. A new name makes a class of your own"
_ICON_SHARPNESS = 3  # pixels per point, for high-density screens


class LabelBar(QWidget):
    def __init__(self, label: Callable[[str | None], None]) -> None:
        super().__init__()
        self.lines = [QToolBar("Labels") for _ in range(_MOST_LINES)]
        for line in self.lines:
            line.setObjectName("labels")
            line.setIconSize(_ICON_SIZE)
        self.setLayout(column(*self.lines))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._names: dict[QAction, str] = {}
        self.menu = QMenu("&Label", self)
        self._label = label
        self._divider = self.menu.addSeparator()  # the classes stand above it
        self.by_name = plain.action("By &name…", self, self._ask_name, "=", tip=_BY_NAME_TIP)
        self.by_name.setIcon(self._key_cap("=", _GREY))
        self.menu.insertAction(self._divider, self.by_name)
        self._classes: list[Class] = []
        self._usable = True

    def show_classes(self, classes: list[Class]) -> None:
        if classes == self._classes:
            return
        self._classes = classes
        for old in self._names:
            self.menu.removeAction(old)
            old.deleteLater()
        self._names = {}
        for class_ in classes:
            self._add(class_.name, class_.name, class_.colour, class_.key)
        self._add("Clear", None, _GREY, "0", "Backspace")
        self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._arrange()

    def _arrange(self) -> None:
        """Takes another line rather than cut a name short, and drops the names only at the last."""
        metrics, styles = self.fontMetrics(), Qt.ToolButtonStyle
        names = self._names | {self.by_name: "New class…"}
        widths = [metrics.horizontalAdvance(name) for name in names.values()]
        room = self.width() - _PADDING
        for limit in _NAME_WIDTHS:
            places = _wrapped([_BUTTON + min(width, limit) for width in widths], room)
            if max(places, default=0) < len(self.lines):
                break
        else:
            limit, places = 0, [0] * len(widths)
        for at, line in enumerate(self.lines):
            line.clear()
            line.setVisible(at in places)
            line.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if limit else styles.ToolButtonIconOnly
            )
        for (action, name), at in zip(names.items(), places, strict=True):
            fitted = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, limit + 1)
            action.setIconText(plain.caption(fitted))
            self.lines[at].addAction(action)

    def set_usable(self, usable: bool) -> None:
        self._usable = usable
        for action in (*self._names, self.by_name):
            action.setEnabled(usable)

    def _ask_name(self) -> None:
        dialog, name = Dialog("Label by name", self, "Label"), QComboBox(editable=True)
        name.setAccessibleName("Class")
        name.addItems([class_.name for class_ in self._classes])
        name.setEditText("")
        dialog.lay_out(plain.label("Type a class. A new name makes a new class."), name)
        dialog.accepted.connect(lambda: self._label(name.currentText().strip()))
        dialog.confirm.setEnabled(False)
        name.editTextChanged.connect(lambda text: dialog.confirm.setEnabled(bool(text.strip())))
        name.setFocus()
        dialog.open()

    def _add(self, text: str, name: str | None, colour: str, *keys: str) -> None:
        action = plain.action(
            plain.caption(plain.shortened(text, 30)),
            self,
            partial(self._label, name),
            *keys,
            tip="Clear the selection's label" if name is None else f"Label as {name} and move on",
        )
        action.setIcon(self._key_cap(keys[0], colour))
        action.setAutoRepeat(False)  # a held key would label messages that nobody has seen
        action.setEnabled(self._usable)
        self._names[action] = text
        self.menu.insertAction(self.by_name, action)

    def _key_cap(self, key: str, colour: str) -> QIcon:
        pixmap = QPixmap(_ICON_SIZE * _ICON_SHARPNESS)
        pixmap.setDevicePixelRatio(_ICON_SHARPNESS)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            draw_key(painter, QRectF(0, 0, _ICON, _ICON), key, colour)
        return QIcon(pixmap)


def _wrapped(widths: list[int], room: int) -> list[int]:
    """The line of each item."""
    places, line, used = [], 0, 0
    for width in widths:
        if used and used + width > room:
            line, used = line + 1, 0
        places.append(line)
        used += width
    return places
