"""Draws a scene within the axes of the window's line chart, and takes clicks and arrow keys."""

import math
from functools import cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QPixmap,
    QPolygonF,
    QResizeEvent,
    QTransform,
)

from textclf.gui import theme
from textclf.gui.evaluation.plots import Place, framed
from textclf.gui.tables.scene import Scene, polygon
from textclf.gui.widgets.charts import Axis, LineChart, Series
from textclf.workspace.reports import number
from textclf.workspace.tables import Click

_DEEPEST = 7  # levels of the index that are drawn unasked
_STEPS = 50  # of an arrow key, across the picture
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
# Corners, the turn of the first, and how far every other one is drawn in. Seven, against eight
# colours, so that 56 classes differ in one or the other.
_FIGURES = (
    *((16, 0, 1), (4, 1 / 8, 1), (3, 0, 1), (4, 0, 1)),
    *((3, 1 / 2, 1), (10, 0, 0.5), (8, 1 / 8, 0.4)),
)


def draw_mark(
    painter: QPainter, scene: Scene, mark: int, at: QPointF, size: float, solid: bool = True
) -> None:
    """A class has a figure, and a value a size, so that neither rests on colour."""
    if scene.plane.data.names:
        corners, turn, waist = _FIGURES[mark % len(_FIGURES)]
        size *= 1 if corners == 16 else 1.3
    else:
        (corners, turn, waist), size = _FIGURES[0], size * (0.7 + 0.18 * mark)
    colour = scene.colour(mark)
    painter.setPen(QPen(colour.darker(150) if solid else colour, 1))
    painter.setBrush(colour if solid else Qt.BrushStyle.NoBrush)
    painter.drawPolygon(_outline(corners, turn, waist, size).translated(at))


@cache
def _outline(corners: int, turn: float, waist: float, size: float) -> QPolygonF:
    angles = (math.tau * (turn + corner / corners) for corner in range(corners))
    return QPolygonF(
        [
            QPointF(math.sin(angle), -math.cos(angle)) * size * (waist if corner % 2 else 1)
            for corner, angle in enumerate(angles)
        ]
    )


def _pen(colour: QColor, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    pen = QPen(colour, width, style)
    pen.setCosmetic(True)
    return pen


class PlaneChart(LineChart):
    pointed = Signal(float, float)

    def __init__(self) -> None:
        super().__init__("Picture of two attributes", Axis(""), Axis(""))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.scene: Scene | None = None
        self.layers: frozenset[str] = frozenset()
        self.query: QPointF | None = None
        self.click: Click | None = None
        self.node: int | None = None
        self.to_pixels, self._area = QTransform(), QRectF()
        self._backdrop, self._backdrop_of = QPixmap(), tuple[object, ...]()

    def show_scene(self, scene: Scene) -> None:
        self.scene, self.click, self.node, self._backdrop_of = scene, None, None, ()
        plane = scene.plane
        self.x_axis, self.y_axis = (Axis(one.name, number) for one in plane.data.attributes)
        self.plot(Series("", [tuple(plane.low), tuple(plane.high)]))
        self.setAccessibleDescription("The arrow keys move the point whose neighbours are shown.")

    def resizeEvent(self, event: QResizeEvent) -> None:
        # About square, so that a circle among scaled attributes looks like one.
        self.setMaximumWidth(max(self.height() - self.fontMetrics().height(), 200))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _ARROWS.get(Qt.Key(event.key())):
            here = self._area.center() if self.query is None else self.to_pixels.map(self.query)
            self._point_at(here + QPointF(*step) * self._area.width() / _STEPS)
        else:
            super().keyPressEvent(event)

    def _point_at(self, pixel: QPointF) -> None:
        if self._area.contains(pixel) and self.scene:
            (left, bottom), (right, top) = self.series[0].points
            across = (pixel.x() - self._area.left()) / self._area.width()
            up = (self._area.bottom() - pixel.y()) / self._area.height()
            self.pointed.emit(_between(left, right, across), _between(bottom, top, up))

    def _draw_series(self, painter: QPainter, series: Series, pen: QPen, at: Place) -> None:
        assert self.scene
        area, self.to_pixels = framed(series, at)
        self._area = area
        state = self.size(), self.layers, self.palette().cacheKey(), self.devicePixelRatio()
        if state != self._backdrop_of:
            self._backdrop, self._backdrop_of = self._draw_backdrop(self.scene), state
        painter.drawPixmap(0, 0, self._backdrop)
        painter.save()
        painter.setClipRect(area)
        self._draw_search(painter, self.scene)
        painter.restore()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(self.palette().accent().color() if self.hasFocus() else theme.muted())
        painter.drawRect(area)

    def _draw_backdrop(self, scene: Scene) -> QPixmap:
        """What a click leaves as it is."""
        backdrop = QPixmap(self.size() * self.devicePixelRatio())
        backdrop.setDevicePixelRatio(self.devicePixelRatio())
        backdrop.fill(Qt.GlobalColor.transparent)
        ink = self.palette().text().color()
        with QPainter(backdrop) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.setClipRect(self._area)
            painter.fillRect(self._area, self.palette().base())
            if "regions" in self.layers:
                painter.drawImage(self._area, scene.regions)
            painter.setTransform(self.to_pixels)
            if "cells" in self.layers and scene.edges:
                pens = (
                    _pen(theme.wash(ink.name(), 0.3), 1),
                    _pen(ink, 1.4 if len(scene.drawn) < 500 else 1),
                )
                for lines, pen in zip(scene.edges, pens, strict=True):
                    painter.setPen(pen)
                    painter.drawLines(lines)
            for shape in scene.shapes if "index" in self.layers else ():
                if shape.depth <= _DEEPEST:
                    width = max(2.4 - 0.45 * shape.depth, 0.8)
                    painter.setPen(_pen(theme.muted(), width))
                    painter.drawPolyline(polygon(shape.outline))
            painter.resetTransform()
            voters, size = set(scene.plane.voters.tolist()), _mark_size(scene)
            for place in scene.drawn.tolist():
                mark = int(scene.marks[place])
                draw_mark(painter, scene, mark, self._pixel(scene, place), size, place in voters)
        return backdrop

    def _pixel(self, scene: Scene, place: int) -> QPointF:
        return self.to_pixels.map(QPointF(*scene.plane.points[place]))

    def _draw_search(self, painter: QPainter, scene: Scene) -> None:
        ink, accent = self.palette().text().color(), self.palette().accent().color()
        if "index" in self.layers:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.wash(ink.name(), 0.13))
            for at in self.click.searched[:200] if self.click else ():
                painter.drawPolygon(self.to_pixels.map(polygon(scene.shapes[at].outline)))
        if self.node is not None:
            painter.setPen(QPen(accent, 3))
            painter.setBrush(theme.wash(accent.name(), 0.12))
            painter.drawPolygon(self.to_pixels.map(polygon(scene.shapes[self.node].outline)))
        if self.query is None:
            return
        here = self.to_pixels.map(self.query)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if self.click and self.click.reach is not None:
            painter.setPen(QPen(ink, 1.3, Qt.PenStyle.DashLine))
            painter.drawPolyline(self.to_pixels.map(polygon(self.click.reach)))
        painter.setPen(QPen(ink, 1.2))
        ring = _mark_size(scene) + 4
        for place in self.click.rows.tolist() if self.click else ():
            painter.drawLine(QLineF(here, self._pixel(scene, place)))
            painter.drawEllipse(self._pixel(scene, place), ring, ring)
        for pen in (QPen(self.palette().base().color(), 5), QPen(ink, 2.5)):
            painter.setPen(pen)
            for arm in (QPointF(5, 5), QPointF(5, -5)):
                painter.drawLine(QLineF(here - arm, here + arm))


def _mark_size(scene: Scene) -> float:
    return 5.5 if len(scene.drawn) < 60 else 3.8 if len(scene.drawn) < 500 else 2.4


def _between(low: float, high: float, share: float) -> float:
    """With no more digits than a pixel is worth, so that the working stays readable."""
    return float(round(low + share * (high - low), 2 - math.floor(math.log10(high - low) - 0.5)))
