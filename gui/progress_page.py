"""The learning curve, and whether more labels still help."""

from operator import methodcaller

from PySide6.QtWidgets import QFrame, QGridLayout

from textclf.gui.backend.following import Following
from textclf.gui.backend.hub import Hub
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column
from textclf.gui.widgets.charts import Axis, LineChart, Series
from textclf.workspace import Curve


class ProgressPage(QFrame):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self.setObjectName("paper")
        self.advice = plain.label("Drawing the learning curve…", wrap=True, scale=1.4)
        wait = "The model is refitted for each point, which takes minutes with 20,000 labels."
        self.estimate = plain.label(wait, wrap=True)
        labels, share = Axis("Labels", low=0), "{:.0%}".format
        self.accuracy = LineChart(
            "Accuracy", labels, Axis("Right on the random picks", share, high=1)
        )
        self.changes = LineChart("Changes", labels, Axis("Verdicts that changed", share, low=0))
        notes = (
            "The queue asks about the hardest messages, so the accuracy on those would say little."
            " One pick in ten is random, and only those count here. The band is the 95% interval.",
            "The share of unlabelled messages whose verdict differs from the point before. When it"
            " stays near zero, more labels have stopped helping.",
        )
        charts = QGridLayout()
        charts.setContentsMargins(0, 18, 0, 0)
        charts.setSpacing(16)
        for at, (chart, note) in enumerate(zip((self.accuracy, self.changes), notes, strict=True)):
            charts.addWidget(chart, 0, at)
            charts.addWidget(plain.label(note, wrap=True, muted=True), 1, at)
        parts = self.advice, self.estimate, charts
        self.setLayout(column(*parts, grow=charts, margins=(24, 18, 24, 24), gap=4))
        self._curve = Following(hub, hub.plotter, methodcaller("learning_curve"), self, rest=3)
        self._curve.answered.connect(self._show)

    def _show(self, curve: Curve) -> None:
        self.advice.setText(curve.advice)
        self.estimate.setText(curve.estimate)
        self.accuracy.when_empty = "No random pick has been judged yet. Label more in To label."
        self.changes.when_empty = "This takes more labels, and unlabelled messages to watch."
        points = [(one.labels, one.accuracy) for one in curve.points if one.accuracy is not None]
        band = [one.interval for one in curve.points if one.interval]
        self.accuracy.plot(Series("Accuracy", points, band=band))
        points = [(one.labels, one.changed) for one in curve.points if one.changed is not None]
        self.changes.plot(Series("Changed", points))
