"""What a table's cell says, and how it is drawn."""

from dataclasses import dataclass
from enum import Enum, auto

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from textclf.gui import theme
from textclf.gui.widgets import plain

Index = QModelIndex | QPersistentModelIndex
CELL_ROLE = Qt.ItemDataRole.UserRole
ROLES = frozenset(
    {
        CELL_ROLE,
        Qt.ItemDataRole.DisplayRole,
        Qt.ItemDataRole.AccessibleTextRole,
        Qt.ItemDataRole.ToolTipRole,
    }
)
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter

_PADDING = 5
_MARK = 14  # pixels for a dot or a ring, and the gap after it


class Look(Enum):
    TEXT = auto()
    DOT = auto()  # a class
    TAG = auto()  # a label: solid and upright
    GUESS = auto()  # a model's verdict: hollow and slanted
    BAR = auto()  # as long as `share`
    HEAT = auto()  # as dark as `share`


@dataclass(frozen=True)
class Cell:
    text: str = ""
    tip: str = ""
    look: Look = Look.TEXT
    colour: str = ""
    share: float = 0
    align: Qt.AlignmentFlag = LEFT
    muted: bool = False
    bold: bool = False
    detail: str = ""  # a second, quieter line
    key: str = ""  # drawn in place of a class's dot
    aside: str = ""  # a quiet figure at the right, for which the text makes room

    def data(self, role: int) -> object:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            aloud = role == Qt.ItemDataRole.AccessibleTextRole
            return (
                " ".join(filter(None, (self.text, self.detail, self.aside))) if aloud else self.text
            )
        if role == Qt.ItemDataRole.ToolTipRole:
            return plain.tooltip(self.tip) or None
        return self if role == CELL_ROLE else None


class CellDelegate(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        cell: Cell = index.data(CELL_ROLE)
        metrics = QFontMetrics(_font(option.font, cell))
        marked = cell.look in (Look.DOT, Look.GUESS, Look.TAG)
        width = (
            metrics.horizontalAdvance(cell.text)
            + 2 * _PADDING
            + 2
            + _MARK * marked
            + _PADDING * bool(cell.key)
        )
        return QSize(width, metrics.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell: Cell = index.data(CELL_ROLE)
        painter.save()
        try:
            self._draw(painter, option, cell)
        finally:
            painter.restore()

    def _draw(self, painter: QPainter, option: QStyleOptionViewItem, cell: Cell) -> None:
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, option.palette.highlight())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(_font(option.font, cell))
        area = _decorate(painter, option.rect, cell)
        if cell.aside:
            painter.setPen(theme.muted())
            painter.setFont(option.font)
            painter.drawText(area, RIGHT, cell.aside)
            area.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(cell.aside) - _PADDING, 0)
            painter.setFont(_font(option.font, cell))
        if cell.detail:
            line = painter.fontMetrics().height()
            area = QRect(area.left(), area.center().y() - line, area.width(), line)
            painter.setPen(theme.muted())
            _write(painter, area.translated(0, line + 1), cell.align, cell.detail)
        painter.setPen(theme.muted() if cell.muted else option.palette.text().color())
        _write(painter, area, cell.align, cell.text)


def _write(painter: QPainter, area: QRect, align: Qt.AlignmentFlag, text: str) -> None:
    on_one_line = " ".join(text[:500].split())
    fitted = painter.fontMetrics().elidedText(
        on_one_line, Qt.TextElideMode.ElideRight, area.width()
    )
    painter.drawText(area, align, fitted)


def _font(base: QFont, cell: Cell) -> QFont:
    font = QFont(base)
    font.setBold(cell.bold)
    font.setItalic(cell.look is Look.GUESS and plain.can_slant(cell.text))
    return font


def draw_key(painter: QPainter, area: QRectF, key: str, colour: str) -> None:
    font = QFont(painter.font())
    font.setPixelSize(round(0.68 * area.height()))
    font.setBold(True)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(area, 4, 4)
    painter.setPen(QColor("black" if QColor(colour).lightness() > 150 else "white"))
    painter.setFont(font)
    painter.drawText(area, CENTRE, key)
    painter.restore()


def _decorate(painter: QPainter, rect: QRect, cell: Cell) -> QRect:
    """Returns the room that is left for the text."""
    area = rect.adjusted(_PADDING, 0, -_PADDING, 0)
    shape = QRectF(rect).adjusted(2, 3, -2, -3)
    painter.setPen(Qt.PenStyle.NoPen)
    if cell.key:
        side = _MARK + 1
        draw_key(
            painter,
            QRectF(area.left(), shape.center().y() - side / 2, side, side),
            cell.key,
            cell.colour,
        )
        return area.adjusted(_MARK + _PADDING + 1, 0, 0, 0)
    if cell.look in (Look.DOT, Look.GUESS):
        if cell.look is Look.DOT:
            painter.setBrush(QColor(cell.colour))
        else:
            painter.setPen(QPen(QColor(cell.colour), 1.5))
        painter.drawEllipse(QRectF(area.left(), shape.center().y() - 4, 8, 8))
        return area.adjusted(_MARK, 0, 0, 0)
    if cell.look is Look.TAG:
        wanted = painter.fontMetrics().horizontalAdvance(cell.text) + 2 * _PADDING + 2
        spare = max(shape.height() - painter.fontMetrics().height() - 4, 0) / 2
        shape.adjust(0, spare, 0, -spare)
        shape.setWidth(min(shape.width(), wanted))
        painter.setBrush(theme.wash(cell.colour, 0.38))
        painter.drawRoundedRect(shape, 4, 4)
        return area.adjusted(2, 0, 0, 0)
    if cell.look is Look.BAR:
        painter.setBrush(theme.wash(theme.muted().name(), 0.09))
        painter.drawRoundedRect(shape, 3, 3)
        shape.setWidth(shape.width() * cell.share)
        painter.setBrush(theme.wash(cell.colour, 0.42))
        painter.drawRoundedRect(shape, 3, 3)
    elif cell.look is Look.HEAT:
        painter.setBrush(theme.wash(cell.colour, 0.14 + 0.4 * cell.share))
        painter.drawRoundedRect(shape, 4, 4)
    return area
