"""An open workspace as the views see it: its lanes, its latest state, and news of changes."""

from collections.abc import Callable
from operator import methodcaller
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from textclf.errors import Damaged, Unsettled
from textclf.gui.backend.lanes import WORTH_A_PROCESS, FarLane, Lane, Paced
from textclf.gui.backend.snapshot import Snapshot
from textclf.gui.backend.surveyor import Surveyor
from textclf.gui.backend.worker import unreported
from textclf.gui.mishaps import explained
from textclf.settings import MODELS
from textclf.workspace import Change, Workspace

POLL_MS = 500
SETTLE_AFTER_MS = 1500
INDEX_AFTER_MS = 5000
_FIRST_ROWS_SECONDS = 0.5  # at the start, counting and rescoring would only delay them
_SETTLER_REST = 3  # times as long as it last worked


class Hub(QObject):
    changed = Signal()  # `snapshot` is new
    changed_elsewhere = Signal()  # follows `changed` when the writer was not the cause
    written = Signal(object)  # a Change, after `changed`
    settled = Signal()  # a model was refitted, so what raised `Unsettled` is worth another try
    learning = Signal(bool)
    news = Signal(str)  # for the status bar
    write_failed = Signal(str)
    failed = Signal(str)
    damaged = Signal()
    list_wanted = Signal(object)  # emit a Listing or a Subset to show those messages

    def __init__(self, folder: Path, snapshot: Snapshot, parent: QObject) -> None:
        super().__init__(parent)
        self.folder, self.snapshot = folder, snapshot
        # A lane that does not wait raises `Unsettled` rather than fit a model.
        self.writer = Lane("writer", folder, self)
        self.importer = Lane("importer", folder, self)
        self.reader = Lane("reader", folder, self)  # asks no model, so that texts never queue
        self.errands = Lane("errands", folder, self)  # files to look at or to write
        self.exporter = Lane("exporter", folder, self)
        self.evaluator = Lane("evaluator", folder, self)
        self.lister = Lane("lister", folder, self, waits=False)
        self.explainer = Lane("explainer", folder, self, waits=False)
        self.guesser = Lane("guesser", folder, self, waits=False)
        self.afterthoughts = FarLane("afterthoughts", folder, self, waits=False)
        self.planner = FarLane("planner", folder, self, waits=False)
        self.finder = FarLane("finder", folder, self)  # searches and the vocabulary
        self.analyst = FarLane("analyst", folder, self)  # whatever may take minutes
        self.plotter = FarLane("plotter", folder, self)  # the learning curve, which takes longest
        self._settler = FarLane("settler", folder, self)
        self._indexer = FarLane("indexer", folder, self)
        self.surveyor = Surveyor(
            FarLane("surveyor", folder, self, waits=False), self.lister, self.report
        )

        self._lanes = self.findChildren(Lane)
        self._settled_revision = -1
        self._polling, self._poll_failure = False, ""
        self._settling = Paced(self._settler, self._settle, _SETTLER_REST, SETTLE_AFTER_MS)
        self._indexed = 0  # messages
        self._indexing = Paced(self._indexer, self._index, rest=0, delay_ms=INDEX_AFTER_MS)
        self._settler.idle.connect(self._on_settler_idle)
        self.settled.connect(self.surveyor.catch_up)
        self.importer.idle.connect(self._look)
        self._poll_timer = QTimer(self, interval=POLL_MS)
        self._poll_timer.timeout.connect(self._poll)
        self._poll_timer.start()
        if snapshot.status.messages >= WORTH_A_PROCESS:
            self.surveyor.hold(_FIRST_ROWS_SECONDS)
        self._follow()

    @property
    def busy(self) -> bool:
        due = (one.due for one in self.findChildren(Paced) if one is not self._settling)
        return any(due) or any(lane.busy for lane in self._lanes)

    def write(
        self,
        operation: Callable[[Workspace], Change | None],
        then: Callable[[Change | None], None] = lambda _: None,
        wording: str = "",
        refused: Callable[[], None] | None = None,
    ) -> None:
        """Writes happen in the order of the calls. `then` gets None if nothing was changed.

        `wording` is a format for the change's summary, in place of the usual news.
        `refused` is called in place of `then` if the write fails.
        """

        def write(workspace: Workspace) -> tuple[Change | None, Snapshot | Exception]:
            change = operation(workspace)
            try:
                return change, Snapshot.of(workspace)
            except Exception as error:  # the change is saved all the same
                return change, explained(error)

        def done(outcome: tuple[Change | None, Snapshot | Exception]) -> None:
            change, after = outcome
            try:
                self._adopt(after) if isinstance(after, Snapshot) else self.report(after)
                if change:
                    self.news.emit(wording.format(change.summary) or change.outcome)
                    self.written.emit(change)
                else:
                    self.news.emit("Nothing changed")
            finally:
                then(change)

        def failed(error: Exception) -> None:
            self.news.emit("Not saved")
            self.write_failed.emit(str(error))
            if isinstance(error, Damaged):
                self.damaged.emit()
            then(None) if refused is None else refused()

        self.writer.ask(write, done, failed)

    def attach(self, lane: Lane) -> None:
        """For a lane that is made later, so that it closes with the others."""
        self._lanes.append(lane)

    def report(self, error: Exception) -> None:
        """The usual answer to a job that failed."""
        if isinstance(error, Unsettled):
            self._settling.now()
        elif isinstance(error, Damaged):
            self.damaged.emit()
        else:
            self.failed.emit(str(error))

    def close(self) -> None:
        """Drops all unfinished work, so the writer must be idle."""
        for timer in self.findChildren(QTimer):
            timer.stop()
        for lane in self._lanes:
            lane.retire()

    def join(self) -> None:
        for lane in self._lanes:
            lane.join()

    def _adopt(self, snapshot: Snapshot) -> bool:
        if snapshot.revision <= self.snapshot.revision:
            return False
        self.snapshot = snapshot
        self._follow()
        self.changed.emit()
        return True

    def _follow(self) -> None:
        for lane in self.findChildren(FarLane):
            lane.size = self.snapshot.status.messages
        self._settling.soon()
        if self.snapshot.status.messages >= self._indexed + WORTH_A_PROCESS:
            self._indexing.soon()
        self.surveyor.follow(has_labels=bool(self.snapshot.status.labels))

    def _poll(self) -> None:
        # A look half way through an import would make every lane tokenise the new messages too.
        if not (self._polling or self.writer.busy or self.importer.busy):
            self._look()

    def _look(self) -> None:
        known, self._polling = self.snapshot.revision, True

        def done(snapshot: Snapshot | None) -> None:
            self._polling, self._poll_failure = False, ""
            if snapshot and not self.writer.busy and self._adopt(snapshot):
                self.changed_elsewhere.emit()

        def failed(error: Exception) -> None:
            is_news = str(error) != self._poll_failure  # or it could never be dismissed
            self._polling, self._poll_failure = False, str(error)
            if is_news:
                self.report(error)

        self.reader.ask(
            lambda space: None if space.revision() == known else Snapshot.of(space), done, failed
        )

    def _settle(self) -> None:
        up_to_date = self._settled_revision == self.snapshot.revision
        if up_to_date or not self.snapshot.status.labels:
            return
        if self.importer.busy:
            self._settling.soon()
            return
        self._settled_revision = self.snapshot.revision
        self.learning.emit(True)
        for model in dict.fromkeys([self.snapshot.settings.model, *MODELS]):
            job = methodcaller("settle", [model])
            self._settler.ask(job, lambda _: self.settled.emit(), self.report)

    def _index(self) -> None:
        """Ahead of the first search, which then has only a few messages left to index."""
        if self.importer.busy or self._settler.busy:
            self._indexing.soon()
        else:
            self._indexed = self.snapshot.status.messages
            self._indexer.ask(methodcaller("prepare_search"), lambda _: None, unreported)

    def _on_settler_idle(self) -> None:
        self.learning.emit(False)
