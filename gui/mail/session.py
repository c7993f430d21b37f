"""What a labelling session shows above the message: why it was picked, and how it is going."""

from operator import methodcaller

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QFrame

from textclf.display import counted
from textclf.gui.backend.following import Following
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import Call, Newest
from textclf.gui.backend.worker import unreported
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, row
from textclf.gui.widgets.notices import button_for
from textclf.workspace import Curve

_MOST_FOR_A_CURVE = 2000  # labels; it refits on all of them, in competition with the queue


class SessionStrip(QFrame):
    def __init__(self, hub: Hub, accept: QAction, skip: QAction, back: QAction) -> None:
        super().__init__()
        self.setObjectName("strip")
        self._hub, self._asking = hub, Newest()
        self._twins: list[int] = []
        self.reason = plain.line()
        self.advice = plain.line(muted=True)
        self.twins_box = QCheckBox()
        self.twins_box.setAccessibleName("Label its near-duplicates too")
        self.with_twins = plain.action(
            "With its near-d&uplicates", self, self.twins_box.click, "Ctrl+D"
        )
        self.twins_box.setToolTip(plain.tooltip("Give them the next label too (Ctrl+D)"))
        self.twins_box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.advice.setFixedHeight(self.twins_box.sizeHint().height() + 4)
        self._accept = button_for(accept)
        buttons = button_for(back), button_for(skip), self._accept
        self.setLayout(
            column(
                row(*buttons, self.reason, grow=self.reason, gap=6),
                row(self.advice, self.twins_box, grow=self.advice),
                margins=(8, 6, 8, 2),
                gap=1,
            )
        )
        self._curve = Following(hub, hub.plotter, _quick_curve(), self, rest=6)
        self._curve.answered.connect(self._advise)
        self._offer([])
        self.suggest(None)

    @property
    def chosen_twins(self) -> list[int]:
        return self._twins if self.twins_box.isChecked() else []

    def show_pick(self, id_: int | None, reason: str) -> None:
        self.reason.setText(reason)
        self.reason.setToolTip(plain.tooltip(reason))
        self._asking.drop()
        self._offer([])
        if id_ is not None:
            finding = methodcaller("near_duplicates", id_)
            self._asking.ask(self._hub.afterthoughts, finding, self._offer, unreported)

    def suggest(self, name: str | None) -> None:
        self._accept.setEnabled(name is not None)
        self._accept.setText(plain.caption(f"↵  Accept {plain.shortened(name or '', 20)}"))

    def _offer(self, twins: list[int]) -> None:
        self._twins = twins
        self.twins_box.setChecked(False)
        self.twins_box.setText(f"With its {counted(len(twins), 'near-duplicate')}")
        self.twins_box.setVisible(bool(twins))
        self.with_twins.setEnabled(bool(twins))

    def _advise(self, curve: Curve | None) -> None:
        self.advice.setText(curve.advice if curve else "Progress says whether more labels help.")
        self.advice.setToolTip(plain.tooltip(curve.estimate if curve else ""))


def _quick_curve() -> Call[Curve | None]:
    """A lambda, since a function of this module would bring Qt into the lane's process."""
    return lambda space: (
        space.learning_curve() if sum(space.status().labels.values()) <= _MOST_FOR_A_CURVE else None
    )
