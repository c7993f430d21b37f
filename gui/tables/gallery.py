"""The worked examples, each one click away."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QSizePolicy

from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column
from textclf.workspace.tables import LESSONS

_ACROSS = 3


class Gallery(QFrame):
    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setObjectName("paper")
        self.cards: dict[str, QPushButton] = {}
        grid = QGridLayout()
        grid.setSpacing(12)
        for at, (name, lesson) in enumerate(LESSONS.items()):
            card = self.cards[name] = QPushButton()
            card.setAccessibleName(lesson.title)
            card.setAccessibleDescription(lesson.about)
            card.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
            card.setMaximumHeight(8 * self.fontMetrics().height())
            title = plain.label(lesson.title, wrap=True, scale=1.15)
            about = plain.label(lesson.about, wrap=True, muted=True)
            card.setLayout(column(title, about, None, margins=(14, 12, 14, 8), gap=6))
            card.clicked.connect(actions[name].trigger)
            grid.addWidget(card, *divmod(at, _ACROSS))
        heading = plain.label("Worked examples", scale=1.5)
        advice = (
            "Each shows its working step by step. Change the question, and the working follows."
        )
        layout = column(
            heading, plain.label(advice, muted=True), grid, None, margins=(20, 16, 20, 16), gap=10
        )
        layout.setStretchFactor(grid, 100)
        self.setLayout(layout)
        self.setFocusProxy(next(iter(self.cards.values())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Outside a dialog, Qt's buttons take only Space."""
        card = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(card, QPushButton):
            card.click()
        else:
            super().keyPressEvent(event)
