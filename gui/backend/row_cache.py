"""Values by message id, fetched in the background when they are first asked for."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from textclf.gui.backend.lanes import Lane
from textclf.gui.backend.worker import Failed
from textclf.workspace import Workspace

Value = TypeVar("Value")

_MOST_KEPT = 5000
_MOST_AT_ONCE = 200  # rows that have been scrolled past are not worth fetching


class RowCache(QObject, Generic[Value]):
    """A stale value is shown until its successor arrives, so that the list does not flicker."""

    loaded = Signal()

    def __init__(
        self,
        lane: Lane,
        fetch: Callable[[Workspace, list[int]], dict[int, Value]],
        failed: Failed,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._lane, self._fetch, self._failed = lane, fetch, failed
        self._values: dict[int, Value] = {}
        self._asked: set[int] = set()  # since the last `invalidate`
        self._wanted: dict[int, None] = {}
        self._generation = 0
        self._fetching = False
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._request)

    def get(self, id_: int) -> Value | None:
        if id_ not in self._asked and id_ not in self._wanted:
            self._wanted[id_] = None
            self._timer.start()
        return self._values.get(id_)

    def values(self) -> Iterable[Value]:
        return self._values.values()

    def amend(self, ids: Iterable[int], change: Callable[[Value], Value]) -> None:
        for id_ in self._values.keys() & ids:
            self._values[id_] = change(self._values[id_])

    def invalidate(self) -> None:
        self._generation += 1
        self._asked.clear()

    def clear(self) -> None:
        self._values.clear()
        self.invalidate()

    def _request(self) -> None:
        if self._fetching or not self._wanted:
            return
        ids, generation = list(self._wanted)[-_MOST_AT_ONCE:], self._generation
        self._wanted.clear()
        self._asked.update(ids)
        self._fetching = True

        def done(values: dict[int, Value]) -> None:
            self._go_on()
            is_stale = generation != self._generation  # then a repaint asks again
            is_news = is_stale or any(self._values.get(id_) != values[id_] for id_ in values)
            if not is_stale:
                self._keep(values)
            if is_news:
                self.loaded.emit()

        def failed(error: Exception) -> None:
            self._go_on()
            self._failed(error)
            self.loaded.emit()

        self._lane.run(lambda workspace, _: self._fetch(workspace, ids), done, failed)

    def _keep(self, values: dict[int, Value]) -> None:
        self._values.update(values)
        for oldest in list(self._values)[:-_MOST_KEPT]:
            del self._values[oldest]
            self._asked.discard(oldest)

    def _go_on(self) -> None:
        self._fetching = False
        self._timer.start()
