"""Labels, marks, undo and redo, carried out in the order of the key presses."""

from collections import deque
from collections.abc import Callable
from functools import partial
from operator import methodcaller

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent

from textclf.gui.accounts.undoing import Reversal, reverse_unless_filing
from textclf.gui.backend.hub import Hub
from textclf.gui.mail.list_pane import ListPane
from textclf.gui.mail.listings import DONE, HOME
from textclf.workspace import Change

# The summary and messages of each step that marked or removed some; a Change does not name them.
_Marks = list[tuple[str, list[int]]]
_MOVING_KEYS = {Qt.Key[f"Key_{key}"] for key in ("Up", "Down", "PageUp", "PageDown", "Home", "End")}


class Labelling(QObject):
    """Keys wait behind an undo, which moves the selection when it ends, and behind an Enter
    whose suggestion is still being worked out."""

    went_back = Signal()
    caught_up = Signal()
    made_good = Signal()  # a label that was not saved has been given again
    would_move_mail = Signal(object)  # a Reversal that was not made, since it needs a question

    def __init__(self, hub: Hub, pane: ListPane, companions: Callable[[], list[int]]) -> None:
        """`companions` gives the messages that take a label along with the selection."""
        super().__init__(pane)
        self._hub, self._pane, self._list = hub, pane, pane.list
        self._companions = companions
        self._waiting: deque[Callable[[], None]] = deque()
        self._reversing = False
        self._accepting: int | None = None  # the message whose suggestion an Enter waits for
        self._suggestions: dict[int, str | None] = {}  # of the current message, once it is known
        self.refused: list[set[int]] = []  # of each label that was not saved, its messages
        self._marked: _Marks = []
        self._unmarked: _Marks = []
        self._list.installEventFilter(self)
        hub.writer.idle.connect(self._go_on)

    @property
    def busy(self) -> bool:
        return bool(self._waiting) or self._is_held or self._hub.writer.busy

    @property
    def _is_held(self) -> bool:
        return self._reversing or self._accepting is not None

    def label(self, name: str | None) -> None:
        self._on_selection(partial(self._label, name))

    def accept(self) -> None:
        self._on_selection(self._accept)

    def expect_suggestion(self) -> None:
        """For another message. `suggest` must follow, if only with None."""
        self._suggestions = {}
        if self._accepting is not None:
            self._accepting = None
            self._waiting.clear()  # they were aimed at the messages that have been left
            self._hub.news.emit("The selection moved before there was a suggestion to accept")
            self._go_on()

    def suggest(self, id_: int, name: str | None) -> None:
        self._suggestions = {id_: name}
        if self._accepting == id_:
            # Later, since accepting moves the selection under the caller's feet.
            QTimer.singleShot(0, self, partial(self._resume, id_))

    def mark_done(self, done: bool) -> None:
        self._on_selection(partial(self._mark_done, done))

    def skip(self) -> None:
        self._on_selection(self._skip)

    def go_back(self) -> None:
        self._in_turn(self._list.move_back)

    def remove(self) -> None:
        self._on_selection(self._remove)

    def undo(self) -> None:
        self._in_turn(partial(self._reverse, "undo", "Undone: {}", self._marked, self._unmarked))

    def redo(self) -> None:
        self._in_turn(partial(self._reverse, "redo", "Redone: {}", self._unmarked, self._marked))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = event.type() == QEvent.Type.KeyPress and self._is_held
        if pressed and isinstance(event, QKeyEvent) and event.key() in _MOVING_KEYS:
            again = QKeyEvent(event.type(), event.key(), event.modifiers())
            self._in_turn(partial(self._list.keyPressEvent, again))
            return True
        return False

    def _on_selection(self, command: Callable[[list[int]], None]) -> None:
        def run() -> None:
            if ids := self._list.selected_ids():
                command(ids)
            else:
                self._hub.news.emit("No message is selected")

        self._in_turn(run)

    def _in_turn(self, command: Callable[[], None]) -> None:
        self._waiting.append(command)
        self._go_on()

    def _go_on(self) -> None:
        try:
            while self._waiting and not self._is_held:
                self._waiting.popleft()()
        except BaseException:
            self._waiting.clear()  # the selection is not where those keys expected it
            raise
        finally:
            if not self.busy:
                self.caught_up.emit()

    def _accept(self, ids: list[int]) -> None:
        if len(ids) > 1:
            self._hub.news.emit("A suggestion is for one message; label a selection by its key")
        elif ids[0] not in self._suggestions:
            self._accepting = ids[0]
        elif (name := self._suggestions[ids[0]]) is None:
            self._hub.news.emit("There is no suggestion yet")
        else:
            self._label(name, ids)

    def _resume(self, id_: int) -> None:
        if self._accepting == id_:
            self._accepting = None
            self._waiting.appendleft(partial(self._accept, [id_]))
            self._go_on()

    def _label(self, name: str | None, ids: list[int]) -> None:
        ids = ids + self._companions()
        resolve = self._list.rows.assume_label(ids, name)

        def saved(_: Change | None) -> None:
            resolve(True)
            left = [one.difference(ids) for one in self.refused]
            self.refused = list(filter(None, left))
            for _one in range(len(left) - len(self.refused)):
                self.made_good.emit()

        def refused() -> None:
            resolve(False)
            self.refused.append(set(ids))

        self._hub.write(methodcaller("label", ids, name), saved, refused=refused)
        self._list.setFocus()
        if name is not None:
            self._list.move_on()

    def _mark_done(self, done: bool, ids: list[int]) -> None:
        self._mark(ids, methodcaller("mark_done", ids, done))
        if self._pane.shown == (HOME if done else DONE):
            self._list.take_out(ids)
        else:
            self._list.move_on()

    def _skip(self, ids: list[int]) -> None:
        if self._pane.in_session:
            self._mark(ids, methodcaller("skip", ids))
        self._list.move_on()

    def _remove(self, ids: list[int]) -> None:
        self._mark(ids, methodcaller("remove", ids))
        self._list.take_out(ids)

    def _mark(self, ids: list[int], operation: methodcaller) -> None:
        def note(change: Change | None) -> None:
            if change:
                self._marked.append((change.summary, ids))
            elif ids[0] not in self._list.rows.records:
                self._pane.reload()  # its row was taken out in vain

        self._hub.write(operation, note)

    def _follow(self, change: Change, ids: list[int], undone: bool) -> None:
        """Moves the selection at once, since the waiting keys do not wait for the reload."""
        if undone:
            self._list.reveal(ids[0])
        elif change.kind == "remove" or (
            change.kind == "done" and self._pane.shown in (HOME, DONE)
        ):
            self._list.take_out(ids)
        else:
            self._list.go_to(ids[0])
        if change.kind != "skip":
            self._pane.reload()

    def _reverse(self, operation: str, wording: str, source: _Marks, sink: _Marks) -> None:
        def go_back(change: Change | None) -> None:
            try:
                follow(change)
            finally:
                self._reversing = False
            self._go_on()

        def follow(change: Change | None) -> None:
            if held:
                self.would_move_mail.emit(held[0])
            elif change and change.kind == "label" and change.messages:
                self._list.reveal(change.messages[0])
                self.went_back.emit()
            elif change and source and change.summary == source[-1][0]:
                sink.append(source.pop())
                self._follow(change, sink[-1][1], operation == "undo")

        held: list[Reversal] = []
        self._reversing = True
        reversing = partial(reverse_unless_filing, operation == "redo", held.append)
        self._hub.write(reversing, go_back, wording)
