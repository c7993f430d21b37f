"""A method on two attributes: its regions, cells and index, and the neighbours of any point."""

from functools import partial

from PySide6.QtCore import QPointF, QSize, Signal
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import QCheckBox, QWidget

from textclf.display import counted
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import Newest
from textclf.gui.evaluation.computed import Computed
from textclf.gui.evaluation.plots import Key
from textclf.gui.evaluation.sheets import SheetTable
from textclf.gui.tables.nodes import Nodes
from textclf.gui.tables.plane_chart import PlaneChart, draw_mark
from textclf.gui.tables.scene import MOST_POINTS, SHADES, Scene
from textclf.gui.tables.subject import TableSubject
from textclf.gui.tables.working import WorkingView
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import Folding, column, panel, row
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import Dialog
from textclf.gui.widgets.notices import button_for
from textclf.workspace.reports import Sheet, number
from textclf.workspace.tables import Click, Lab

_LAYERS = {
    "regions": ("Decision regions", "R", "What the method answers at every point"),
    "cells": ("Voronoi cells", "V", "The points nearest to each example"),
    "index": ("Boxes or balls", "B", "The nodes of a k-d tree or a ball tree"),
}
_MOST_IN_KEY = 56


class PictureTab(QWidget):
    acted = Signal()
    index_wanted = Signal()

    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub, self._clicking = hub, Newest()
        self._subject: TableSubject | None = None
        self.across, self.up = choice("Attribute across", {}), choice("Attribute up", {})
        self.chart, self.nodes, self.key = PlaneChart(), Nodes(), Key(QSize(18, 18))
        self.conclusion = plain.label(wrap=True, scale=1.25)
        self.detail, self.note = plain.label(wrap=True), plain.label(wrap=True, muted=True)
        self.neighbours = SheetTable("Neighbours")
        self.layers: dict[str, QAction] = {}
        boxes = [self._layer(name, *about) for name, about in _LAYERS.items()]
        working = plain.action("The point's &working…", self, self._show_working, "Alt+Shift+W")
        self.menu_actions = [*self.layers.values(), working]
        self._working_button = button_for(working)
        self._tree = panel(column(plain.label("The tree", scale=1.1), self.nodes, gap=2))
        side = column(
            self.key,
            self.conclusion,
            self.detail,
            self.neighbours,
            self._tree,
            None,
            self.note,
            row(self._working_button, None),
            gap=6,
        )
        side.setStretchFactor(self.neighbours, 200)
        side.setStretchFactor(self._tree, 200)
        content = row(self.chart, side, grow=side, margins=(12, 8, 12, 8), gap=4)
        content.setStretchFactor(self.chart, 3)
        self.outcome = Computed(hub.errands, panel(content), "Cannot draw the picture")
        axes = plain.label("Across"), self.across, plain.label("Up"), self.up
        top = Folding(row(*axes, None), row(*boxes), margins=(20, 6, 12, 6))
        self.setLayout(column(top, self.outcome, grow=self.outcome))
        self.setFocusProxy(self.chart)
        for box in (self.across, self.up):
            box.setMinimumWidth(90)
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToContents)
            box.activated.connect(partial(self._on_axis, box is self.across))
        self.chart.pointed.connect(self.point_at)
        self.nodes.node_chosen.connect(self._on_node)

    def _layer(self, name: str, title: str, key: str, tip: str) -> QCheckBox:
        action = plain.action(title, self, self.acted.emit, f"Alt+Shift+{key}", tip=tip)
        action.setCheckable(True)
        box = QCheckBox(title)
        box.setToolTip(action.toolTip())
        action.toggled.connect(box.setChecked)
        box.toggled.connect(action.setChecked)
        action.toggled.connect(partial(self._on_layer, name))
        self.layers[name] = action
        return box

    def begin(self, lab: Lab) -> None:
        self._subject, self.chart.query = None, None
        table = lab.table
        for name, action in self.layers.items():
            action.setChecked(name == "regions")
        for place, box in enumerate((self.across, self.up)):
            box.clear()
            for at, one in enumerate(table.columns):
                if one.kind == "numeric" and not one.is_target:
                    box.addItem(plain.shortened(one.name, 20), table.key(at))
            box.setCurrentIndex(place)

    def follow(self, subject: TableSubject) -> None:
        before, self._subject = self._subject, subject
        if before is None or before.values["index"] != subject.values["index"]:
            self.layers["index"].setChecked(subject.values["index"] != "scan")
        self._draw()

    def point_at(self, x: float, y: float) -> None:
        self.chart.query = QPointF(x, y)
        self.chart.update()
        if scene := self.chart.scene:
            show = partial(self._show_click, scene)
            self._clicking.ask(
                self._hub.errands, lambda _: scene.plane.click(x, y), show, self._hub.report
            )

    def _on_axis(self, across: bool, _: int) -> None:
        chosen, other = (self.across, self.up) if across else (self.up, self.across)
        if other.currentIndex() == chosen.currentIndex():
            other.setCurrentIndex((chosen.currentIndex() + 1) % other.count())
        self.chart.query = None
        self._draw()

    def _draw(self) -> None:
        subject, x, y = self._subject, self.across.currentData(), self.up.currentData()
        self._clicking.drop()
        self.chart.click = None
        if subject is None or self.across.count() < 2:
            advice = "Open another table, or a worked example such as “The verdict depends on k”."
            self.outcome.say("A picture needs two numeric attributes", advice)
        else:
            self.outcome.want(lambda _, progress: Scene.of(subject, x, y, progress), self._show)

    def _show(self, scene: Scene) -> None:
        data = scene.plane.data
        self.chart.show_scene(scene)
        self.nodes.show_shapes(scene.shapes)
        ends = (f"{data.target.name} {number(end)}" for end in (data.given.min(), data.given.max()))
        names = data.names[:_MOST_IN_KEY] or tuple(ends)

        def mark(painter: QPainter, at: int) -> None:
            draw_mark(painter, scene, at if data.names else at * (SHADES - 1), QPointF(9, 9), 5)

        self.key.explain([plain.shortened(name, 24) for name in names], mark)
        self._show_layers()
        if (query := self.chart.query) is not None:
            self.point_at(query.x(), query.y())
        else:
            self.conclusion.setText("Click anywhere in the picture")
            self.detail.setText("It shows the answer for that point, and its neighbours.")
            self.neighbours.hide()
        self._working_button.setVisible(query is not None)

    def _on_layer(self, name: str, shown: bool) -> None:
        subject = self._subject
        if shown and name == "index" and subject and subject.values["index"] == "scan":
            self.index_wanted.emit()
        self._show_layers()

    def _show_layers(self) -> None:
        layers = frozenset(name for name, action in self.layers.items() if action.isChecked())
        self.chart.layers = layers
        self.chart.update()
        if not (scene := self.chart.scene) or not self._subject:
            return
        plane, notes = scene.plane, []
        if len(self._subject.lab.data.attributes) > 2:
            notes.append("The method sees only these two attributes here.")
        if len(plane.voters) < len(plane.points):
            notes.append(f"Solid marks are the {len(plane.voters):,} examples that vote.")
        if len(scene.drawn) < len(plane.points):
            notes.append(f"{len(scene.drawn):,} of the {len(plane.points):,} rows are drawn.")
        if "cells" in layers and not scene.edges:
            notes.append(
                "Voronoi cells need a neighbour method with Euclidean or Mahalanobis distance, and"
                f" at most {MOST_POINTS:,} rows."
            )
        if "index" in layers and not scene.shapes:
            notes.append("Boxes and balls need a neighbour method, and not cosine or Hamming.")
        elif "index" in layers:
            notes.append("The leaves that a search opens are shaded.")
        self.note.setText(" ".join(notes))
        self._tree.setVisible("index" in layers and bool(scene.shapes))
        if self._tree.isHidden():
            self.nodes.clearSelection()

    def _on_node(self, at: int | None) -> None:
        self.chart.node = at
        self.chart.update()

    def _show_click(self, scene: Scene, click: Click) -> None:
        if scene is not self.chart.scene or (query := self.chart.query) is None:
            return
        self.chart.click, data = click, scene.plane.data
        self.chart.update()
        self.conclusion.setText(click.working.conclusion)
        detail = f"At ({query.x():.10g}, {query.y():.10g})."
        if len(click.rows):
            rows_kept = counted(len(scene.plane.voters), "row")
            detail += f" {counted(click.computed, 'distance')} computed for {rows_kept}."
        self.detail.setText(detail)
        rows = [
            [f"row {data.ids[at]}", plain.shortened(data.answer(at), 16), number(distance)]
            for at, distance in zip(click.rows, click.distances, strict=True)
        ]
        self.neighbours.show_sheet(Sheet("", "", ["Neighbour", data.target.name, "Distance"], rows))
        self.neighbours.fit_height(len(rows))
        self.neighbours.setMinimumHeight(0)
        self.neighbours.setVisible(bool(rows))
        self.nodes.mark_searched(click.searched)
        self._working_button.show()

    def _show_working(self) -> None:
        self.acted.emit()
        if click := self.chart.click:
            dialog, view = Dialog("The working", self), WorkingView()
            view.show_working(click.working)
            dialog.lay_out(view, grow=view)
            dialog.resize(820, 600)
            dialog.open()
