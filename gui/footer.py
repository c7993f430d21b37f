"""The status bar's part for one workspace: the last news, what it changed, and work under way."""

from PySide6.QtWidgets import QWidget

from textclf.gui.backend.hub import Hub
from textclf.gui.mail.listings import Subset
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import row
from textclf.gui.widgets.notices import button_for
from textclf.workspace import Change

_MOST_MOVES = 2
_TEACHING = ("label", "settings", "class", "rule")


class Footer(QWidget):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub = hub
        self._learning = self._awaits_moves = False
        self.news, self.activity = plain.label(), plain.line(muted=True)
        self.show_moves = plain.action("Show what &moved", self, self._list_moves, "Ctrl+M")
        self.moves = button_for(self.show_moves)
        self.moves.setObjectName("link")
        parts = self.news, self.moves, self.activity
        self._row = row(*parts, grow=self.activity, margins=(8, 0, 8, 0), gap=12)
        self.setLayout(self._row)
        hub.news.connect(self._announce)
        hub.written.connect(self._on_written)
        hub.learning.connect(self._on_learning)
        hub.changed.connect(self._show)
        hub.surveyor.surveyed.connect(self._show)
        self._show()

    def append(self, widget: QWidget) -> None:
        self._row.addWidget(widget)

    def _announce(self, news: str) -> None:
        self.news.setText(plain.shortened(news, 80))
        self._awaits_moves = False
        self._show()

    def _on_written(self, change: Change) -> None:
        self._awaits_moves = change.kind in _TEACHING

    def _on_learning(self, learning: bool) -> None:
        self._learning = learning
        self._show()

    def _show(self) -> None:
        surveyor = self._hub.surveyor
        moves = surveyor.moves if self._awaits_moves else []
        said = [plain.shortened(move.summary, 44) for move in moves[:_MOST_MOVES]]
        self.moves.setText(plain.caption(", ".join(said + ["…"] * (len(moves) > _MOST_MOVES))))
        self.moves.setVisible(bool(moves))
        self.show_moves.setEnabled(bool(moves))
        survey, snapshot = surveyor.survey, self._hub.snapshot
        if survey and survey.revision >= snapshot.revision:
            rescoring = f"Rescoring, {survey.pending:,} to go…" if survey.pending else ""
        else:
            rescoring = "Rescoring…" if survey or snapshot.status.labels else ""
        self.activity.setText("Learning…" if self._learning else rescoring)

    def _list_moves(self) -> None:
        ids = frozenset(id_ for move in self._hub.surveyor.moves for id_ in move.ids)
        self._hub.list_wanted.emit(Subset("Moved by the last change", ids))
