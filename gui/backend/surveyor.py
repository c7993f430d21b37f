"""Rescores every message behind the user's back, and keeps the sidebar's counts."""

from operator import methodcaller

from PySide6.QtCore import QObject, Signal

from textclf.gui.backend.lanes import Lane, Paced
from textclf.gui.backend.worker import Failed
from textclf.workspace import Counts, Move, Survey, Workspace

_AT_A_TIME = 1500  # messages, after which a newer label gets its turn
_REST = 0.5  # times as long as the last round took


class Surveyor(QObject):
    counted = Signal()  # `counts` is new
    surveyed = Signal()  # `survey` and `moves` are new

    def __init__(self, lane: Lane, lister: Lane, failed: Failed) -> None:
        super().__init__(lane)
        self._lane, self._lister, self._failed = lane, lister, failed
        self.survey: Survey | None = None
        self.counts: Counts | None = None
        self.moves: list[Move] = []  # since the last change
        self._before: Survey | None = None
        self._has_labels = False
        self._rounds = Paced(lane, self._survey, _REST)
        self._counting = Paced(lister, self._count, rest=2)

    def hold(self, seconds: float) -> None:
        for work in (self._rounds, self._counting):
            work.hold(seconds)

    def follow(self, has_labels: bool) -> None:
        """To be called after each change."""
        self._has_labels, self._before, self.moves = has_labels, self.survey, []
        self._counting.soon()
        self.catch_up()

    def catch_up(self) -> None:
        if self._has_labels or self.survey is not None:
            self._rounds.soon()

    def _survey(self) -> None:
        self._lane.ask(methodcaller("survey", limit=_AT_A_TIME), self._adopt, self._failed)

    def _adopt(self, survey: Survey) -> None:
        self.survey = survey
        self.moves = survey.moves_since(self._before) if self._before else []
        self._counting.soon()
        if survey.pending:
            self._rounds.soon()
        self.surveyed.emit()

    def _count(self) -> None:
        def count(workspace: Workspace) -> Counts:
            return workspace.counts(survey)

        survey = self.survey
        self._lister.ask(count, self._keep, self._failed)

    def _keep(self, counts: Counts) -> None:
        self.counts = counts
        self.counted.emit()
