"""Layouts in one expression."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QSplitter, QWidget

from textclf.gui import preferences

Item = QWidget | QLayout | None  # None is empty space that stretches
Margins = tuple[int, int, int, int]
_FLUSH = (0, 0, 0, 0)


def row(*items: Item, grow: Item = None, margins: Margins = _FLUSH, gap: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, grow, margins, gap)


def column(*items: Item, grow: Item = None, margins: Margins = _FLUSH, gap: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, grow, margins, gap)


def panel(layout: QLayout, name: str = "") -> QFrame:
    """`name` is what the theme styles it by."""
    frame = QFrame()
    frame.setObjectName(name)
    frame.setLayout(layout)
    return frame


def splitter(name: str, orientation: Qt.Orientation, panes: dict[QWidget, int]) -> QSplitter:
    """Starts with the given sizes, and remembers under `name` where the user drags it."""
    made = QSplitter(orientation)
    for at, pane in enumerate(panes):
        made.addWidget(pane)
        made.setStretchFactor(at, 1)
    made.setSizes(list(panes.values()))
    made.restoreState(preferences.layout(name))
    made.setHandleWidth(1)
    made.setChildrenCollapsible(False)
    made.splitterMoved.connect(lambda: preferences.remember_layout(name, made.saveState()))
    return made


class Folding(QWidget):
    """Two parts side by side, or one above the other where they would widen the window."""

    def __init__(self, first: QLayout, second: QLayout, margins: Margins = _FLUSH) -> None:
        super().__init__()
        self._parts = first, second
        self._box = row(first, second, grow=first, margins=margins)
        self._sides = margins[0] + margins[2]
        self.setLayout(self._box)

    def minimumSizeHint(self) -> QSize:
        return QSize(max(self._widths()) + self._sides, self._box.minimumSize().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            fits = sum(self._widths()) + self._box.spacing() + self._sides <= self.width()
            ways = QBoxLayout.Direction
            self._box.setDirection(ways.LeftToRight if fits else ways.TopToBottom)
        return super().event(event)

    def _widths(self) -> list[int]:
        return [part.minimumSize().width() for part in self._parts]


def _box(
    direction: QBoxLayout.Direction, items: tuple[Item, ...], grow: Item, margins: Margins, gap: int
) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(*margins)
    layout.setSpacing(gap)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        else:
            layout.addWidget(item, int(item is grow))
    return layout
