"""The one way to draw charts: `LineChart` for lines and points, `BarChart` for bars.

Both follow the theme, show a tip for what is pointed at, and describe themselves to screen readers.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from textclf.gui import theme
from textclf.gui.widgets import plain
from textclf.gui.widgets.cells import CENTRE, LEFT, RIGHT

_GAP = 6
_TICKS = 5
_MOST_DOTS = 40  # on a line; more would hide it
_DASHES = (
    Qt.PenStyle.SolidLine,
    Qt.PenStyle.DashLine,
    Qt.PenStyle.DashDotLine,
    Qt.PenStyle.DotLine,
)


@dataclass(frozen=True)
class Axis:
    title: str
    show: Callable[[float], str] = "{:,g}".format
    low: float | None = None  # None fits the data
    high: float | None = None
    log: bool = False


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float, float]]
    colour: str = ""  # the accent, if empty
    band: Sequence[tuple[float, float]] = ()  # a low and a high y for each point
    joined: bool = True


@dataclass(frozen=True)
class Bar:
    title: str
    start: float
    end: float
    text: str
    colour: str
    tip: str = ""
    bold: bool = False


class _Scale:
    """From an axis's values to shares of its length."""

    def __init__(self, axis: Axis, values: Sequence[float]) -> None:
        self._log = axis.log
        usable = [one for one in values if math.isfinite(one) and (one > 0 or not axis.log)] or [1]
        self._low = self._warp(min(usable) if axis.low is None else axis.low)
        self._high = self._warp(max(usable) if axis.high is None else axis.high)
        if self._high <= self._low:
            self._low = self._high - 1

    def __call__(self, value: float) -> float:
        return min(max((self._warp(value) - self._low) / (self._high - self._low), 0), 1)

    def ticks(self) -> list[float]:
        rough = (self._high - self._low) / _TICKS
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * size for size in (1, 2, 5, 10) if unit * size >= 0.999 * rough)
        step = max(step, 1) if self._log else step
        steps = range(math.ceil(self._low / step - 1e-9), math.floor(self._high / step + 1e-9) + 1)
        return [10 ** (at * step) if self._log else at * step for at in steps]

    def _warp(self, value: float) -> float:
        return math.log10(max(value, 1e-300)) if self._log else value


class _Chart(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._tips: list[tuple[QRectF, str]] = []

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            tip = next((text for area, text in self._tips if area.contains(event.pos())), "")
            QToolTip.showText(event.globalPos(), plain.tooltip(tip), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._tips.clear()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._draw(painter)

    def _draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def _write(
        self, painter: QPainter, area: QRectF, align: Qt.AlignmentFlag, text: str, muted: bool
    ) -> None:
        painter.setPen(theme.muted() if muted else self.palette().text().color())
        fitted = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, int(area.width())
        )
        painter.drawText(area, align, fitted)


class LineChart(_Chart):
    def __init__(self, name: str, x: Axis, y: Axis) -> None:
        super().__init__(name)
        self.x_axis, self.y_axis = x, y
        self.series: Sequence[Series] = ()
        self.when_empty = ""
        self.setMinimumSize(200, 140)

    def plot(self, *series: Series) -> None:
        self.series = series
        ends = (self._about(one, *one.points[-1]) for one in series if one.points)
        self.setAccessibleDescription("; ".join(ends) or self.when_empty)
        self.update()

    def _about(self, series: Series, x: float, y: float) -> str:
        return f"{series.name}: {self.y_axis.show(y)} at {self.x_axis.show(x)}"

    def _draw(self, painter: QPainter) -> None:
        points = [point for one in self.series for point in one.points]
        edges = [edge for one in self.series for band in one.band for edge in band]
        across = _Scale(self.x_axis, [x for x, _ in points])
        up = _Scale(self.y_axis, [y for _, y in points] + edges)
        line, width = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance
        left = max((width(self.y_axis.show(y)) for y in up.ticks()), default=0) + 2 * _GAP
        area = QRectF(self.rect()).adjusted(left, 2 * line, -4 * _GAP, -2 * line - 2 * _GAP)

        def at(x: float, y: float) -> QPointF:
            return area.bottomLeft() + QPointF(across(x) * area.width(), -up(y) * area.height())

        if not points:
            painter.setPen(self.palette().mid().color())
            painter.drawRect(area)
            painter.setPen(theme.muted())
            wrapped = CENTRE.value | Qt.TextFlag.TextWordWrap.value
            painter.drawText(area.adjusted(line, 0, -line, 0), wrapped, self.when_empty)
        for y in up.ticks() if points else ():
            level = at(0, y).y()
            painter.setPen(self.palette().mid().color())
            painter.drawLine(QLineF(area.left(), level, area.right(), level))
            beside = QRectF(0, level - line / 2, left - _GAP, line)
            self._write(painter, beside, RIGHT, self.y_axis.show(y), muted=True)
        for x in across.ticks() if points else ():
            below = QRectF(at(x, 0).x() - 40, area.bottom() + _GAP, 80, line)
            self._write(painter, below, CENTRE, self.x_axis.show(x), muted=True)
        foot = QRectF(area.left(), self.height() - line, area.width(), line)
        self._write(painter, foot, CENTRE, self.x_axis.title, muted=True)
        self._write(painter, QRectF(0, 0, self.width(), line), LEFT, self.y_axis.title, muted=False)

        key_end = area.right()
        for number, series in reversed(list(enumerate(self.series))):
            colour = QColor(series.colour) if series.colour else self.palette().accent().color()
            pen = QPen(colour, 2, _DASHES[number % len(_DASHES)])
            self._draw_series(painter, series, pen, at)
            if len(self.series) > 1:
                name = plain.shortened(series.name, 20)
                key = QRectF(key_end - width(name) - 2, 0, width(name) + 2, line)
                self._write(painter, key, LEFT, name, muted=False)
                painter.setPen(pen)
                painter.drawLine(QLineF(key.left() - 26, line / 2, key.left() - _GAP, line / 2))
                key_end = key.left() - 26 - 2 * _GAP

    def _draw_series(
        self, painter: QPainter, series: Series, pen: QPen, at: Callable[[float, float], QPointF]
    ) -> None:
        spots = [at(x, y) for x, y in series.points]
        painter.setPen(Qt.PenStyle.NoPen)
        if series.band:
            lows, highs = (
                [at(x, band[side]) for (x, _), band in zip(series.points, series.band, strict=True)]
                for side in (0, 1)
            )
            painter.setBrush(theme.wash(pen.color().name(), 0.15))
            painter.drawPolygon(QPolygonF(lows + highs[::-1]))
        painter.setBrush(pen.color())
        for spot, point in zip(spots, series.points, strict=True):
            if not series.joined or len(spots) <= _MOST_DOTS:
                painter.drawEllipse(spot, 3, 3)
            near = QRectF(spot.x() - 8, spot.y() - 8, 16, 16)
            self._tips.append((near, self._about(series, *point)))
        if series.joined:
            painter.setPen(pen)
            painter.drawPolyline(QPolygonF(spots))


class BarChart(_Chart):
    """A row for each bar. Bars that start where the last one ended make a waterfall."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.bars: Sequence[Bar] = ()
        self._sides = "", ""

    def plot(self, bars: Sequence[Bar], below_zero: str = "", above_zero: str = "") -> None:
        self.bars, self._sides = bars, (below_zero, above_zero)
        self.setAccessibleDescription("; ".join(f"{bar.title} {bar.text}" for bar in bars))
        self.setMinimumHeight((len(bars) + 1) * self.fontMetrics().height())
        self.update()

    def _draw(self, painter: QPainter) -> None:
        if not self.bars:
            return
        line, width = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance
        step = min(line + 8, self.height() / (len(self.bars) + 1))
        left, figures = 0.36 * self.width(), max(width(bar.text) for bar in self.bars) + 3 * _GAP
        room = self.width() - left - figures - _GAP
        scale = _Scale(Axis(""), [0, *(edge for bar in self.bars for edge in (bar.start, bar.end))])
        zero = left + room * scale(0)
        self._write(painter, QRectF(0, 0, zero - _GAP, step), RIGHT, self._sides[0], muted=True)
        after = QRectF(zero + _GAP, 0, self.width() - zero - _GAP, step)
        self._write(painter, after, LEFT, self._sides[1], muted=True)
        painter.setPen(QPen(theme.muted(), 1))
        painter.drawLine(QLineF(zero, 4, zero, step * (len(self.bars) + 1)))
        for number, bar in enumerate(self.bars, 1):
            whole = QRectF(_GAP, number * step, self.width() - 2 * _GAP, step)
            start, end = (left + room * scale(edge) for edge in (bar.start, bar.end))
            # The bar ends in a point, so that its direction shows without its colour.
            top, bottom = whole.top() + 3, whole.bottom() - 3
            neck = end - math.copysign(min(4, abs(end - start)), end - start)
            corners = (start, top), (neck, top), (end, whole.center().y()), (neck, bottom)
            painter.setPen(QColor(bar.colour))
            painter.setBrush(theme.wash(bar.colour, 0.9 if bar.bold else 0.55))
            painter.drawPolygon(QPolygonF([QPointF(*one) for one in (*corners, (start, bottom))]))
            painter.setFont(plain.heading_font(self.font(), 1) if bar.bold else self.font())
            title = QRectF(_GAP, whole.top(), left - 2 * _GAP, step)
            self._write(painter, title, LEFT, bar.title, muted=False)
            self._write(painter, whole, RIGHT, bar.text, muted=False)
            self._tips.append((whole, bar.tip))
