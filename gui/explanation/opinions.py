"""Asks the models about the message on show, and about the next one before it is needed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import methodcaller

from PySide6.QtCore import QObject, QTimer, Signal

from textclf.errors import Unsettled
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import Newest
from textclf.gui.backend.worker import Failed, unreported
from textclf.settings import MODELS
from textclf.workspace import Explanation

_WITNESSES = ("bayes", "knn")  # shown whichever model decides
_PATIENCE_MS = 100  # a quicker answer replaces the last one without a blank in between


class Opinions(QObject):
    changed = Signal()  # there is something else to show
    decided = Signal(object)  # the explanation of the model that decides
    undecided = Signal()  # in place of `decided`: no explanation is on its way
    complete = Signal()  # every model has answered under the present labels
    stopped = Signal()

    def __init__(self, hub: Hub, parent: QObject) -> None:
        super().__init__(parent)
        self._hub, self._settings = hub, hub.snapshot.settings
        self.id: int | None = None
        self.by_model: dict[str, Explanation | None] = {}  # the deciding model first
        self.failure = ""
        self._requests = {model: Newest() for model in MODELS}
        self._awaited: set[str] = set()
        self._unsettled: set[str] = set()
        self._ahead: dict[tuple[int, str], Explanation] = {}
        self._postponed = False
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self.changed)
        hub.changed.connect(self._ask)
        hub.settled.connect(self._ask)
        hub.writer.idle.connect(self._on_written)

    @property
    def deciding(self) -> Explanation | None:
        return self.by_model.get(self._settings.model)

    @property
    def is_learning(self) -> bool:
        return self._settings.model in self._unsettled

    def stop(self) -> None:
        self.id, self.by_model, self.failure = None, {}, ""
        self._unsettled.clear()
        for request in self._requests.values():
            request.drop()
        self.stopped.emit()

    def explain(self, id_: int | None) -> None:
        """What was prepared shows at once, until the last label has been learned."""
        self.stop()
        self.id = id_
        if id_ is not None:
            models = self._settings.model, *_WITNESSES
            self.by_model = {model: self._ahead.get((id_, model)) for model in models}
        if self.deciding:
            self.decided.emit(self.deciding)
        elif id_ is None:
            self.undecided.emit()
        if self.deciding or id_ is None:
            self._show()
        elif not self._patience.isActive():
            self._patience.start()
        self._ask()

    def prepare(self, id_: int) -> None:
        self._ahead = {key: one for key, one in self._ahead.items() if key[0] == id_}
        for model in self.by_model:
            keep = partial(self._ahead.__setitem__, (id_, model))
            self._request(id_, model, keep, unreported)

    def _on_written(self) -> None:
        if self._postponed:
            self._ask()

    def _ask(self) -> None:
        if (settings := self._hub.snapshot.settings) != self._settings:
            self._settings, self._ahead = settings, {}
            self.explain(self.id)
            return
        # An answer now would be out of date as soon as the label on its way is written.
        self._postponed = self._hub.writer.busy and self.deciding is not None
        if self.id is not None and not self._postponed:
            self._awaited = set(self.by_model)
            for model in self.by_model:
                receive, fail = partial(self._receive, model), partial(self._fail, model)
                self._request(self.id, model, receive, fail)

    def _request(
        self, id_: int, model: str, done: Callable[[Explanation], None], failed: Failed
    ) -> None:
        call = methodcaller("explain", id_, replace(self._settings, model=model))
        # One lane for all: side by side, the others would take the GIL from the one that decides.
        self._requests[model].ask(self._hub.explainer, call, done, failed)

    def _receive(self, model: str, explanation: Explanation) -> None:
        self._unsettled.discard(model)
        if explanation != self.by_model[model]:
            self.by_model[model] = explanation
            if model == self._settings.model:
                self.decided.emit(explanation)
        self._strike_off(model)

    def _fail(self, model: str, error: Exception) -> None:
        if isinstance(error, Unsettled):
            self.by_model[model] = None
            self._unsettled.add(model)
            self._hub.report(error)
            self._strike_off(model)
        else:
            self.stop()
            self.failure = str(error)
            self._show()
        if self.failure or model == self._settings.model:
            self.undecided.emit()

    def _strike_off(self, model: str) -> None:
        self._awaited.discard(model)
        if not self._awaited or not self._patience.isActive():
            self._show()
        if not self._awaited:
            self.complete.emit()

    def _show(self) -> None:
        self._patience.stop()
        self.changed.emit()
