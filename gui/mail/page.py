"""The list, the message and its explanation."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget

from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import Newest
from textclf.gui.backend.worker import unreported
from textclf.gui.explanation.pane import ExplanationPane
from textclf.gui.mail import errands
from textclf.gui.mail.label_bar import LabelBar
from textclf.gui.mail.labelling import Labelling
from textclf.gui.mail.list_pane import ListPane
from textclf.gui.mail.listings import Listing
from textclf.gui.mail.message_pane import MessagePane
from textclf.gui.mail.session import SessionStrip
from textclf.gui.welcome import Welcome
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, panel, row, splitter
from textclf.gui.widgets.notices import button_for
from textclf.message import Message
from textclf.workspace import Explanation, Workspace


class MailPage(QStackedWidget):
    def __init__(self, hub: Hub, first: Listing, ways_to_start: list[QAction]) -> None:
        super().__init__()
        self._hub, self._reading = hub, Newest()
        self._current: int | None = None
        self._ahead: dict[int, Message | None] = {}  # the next message, read before it is needed
        self._trail: list[tuple[int, int | None]] = []  # left for a neighbour, and its extra row

        self.list_pane = ListPane(hub, first)
        self._list = self.list_pane.list
        self.labelling = Labelling(hub, self.list_pane, lambda: self.session.chosen_twins)
        self.label_bar = LabelBar(self.labelling.label)
        self.message, self.explanation = MessagePane(), ExplanationPane(hub)
        self.welcome = Welcome(ways_to_start)
        self._make_actions()
        self.session = SessionStrip(hub, self.accept, self.skip, self.previous)
        self._make_menus()

        buttons = map(button_for, (self.done, self.open))
        bar = panel(row(self.label_bar, *buttons, grow=self.label_bar, margins=(0, 0, 8, 0), gap=4))
        bar.setObjectName("ruled")
        reader = panel(column(bar, self.session, self.message, grow=self.message))
        left = splitter("list", Qt.Orientation.Vertical, {self.list_pane: 280, reader: 350})
        self._panes = splitter("why", Qt.Orientation.Horizontal, {left: 655, self.explanation: 445})
        self.addWidget(self.welcome)
        self.addWidget(self._panes)
        self.setFocusProxy(self._list)

        self._list.moved.connect(self._on_moved)
        self.list_pane.listing_changed.connect(self._on_listing)
        opinions = self.explanation.opinions
        opinions.decided.connect(self._on_decided)
        opinions.undecided.connect(partial(self._suggest, None))
        opinions.complete.connect(self._read_ahead)
        self.explanation.neighbour_chosen.connect(self._open_neighbour)
        self.explanation.places_chosen.connect(self.message.point_out)
        hub.changed.connect(self._on_changed)
        self._on_changed()
        self._on_listing()

    def _make_actions(self) -> None:
        def local(text: str, run: Callable[[], object], *keys: str, tip: str = "") -> QAction:
            """For keys that mean something else in other widgets."""
            made = plain.action(text, self, run, *keys, tip=tip)
            made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            made.setAutoRepeat(False)
            for widget in (self._list, self.message.text):
                widget.addAction(made)
            return made

        labelling = self.labelling
        tip = "Clear it from New, and teach the model nothing"
        self.done = local("&Done", partial(labelling.mark_done, True), "Space", tip=tip)
        self.not_done = local("&Not done", partial(labelling.mark_done, False), "Shift+Space")
        self.accept = local("&Accept the suggestion", labelling.accept, "Return", "Enter")
        self.skip = local("S&kip", labelling.skip, "Right")
        self.previous = local("Go &back", labelling.go_back, "Left")
        self.remove = local("&Remove from the workspace", labelling.remove, "Delete")
        self.open = self._for_current(
            "&Open in the mail client", partial(errands.open_original, self._hub), "Ctrl+Return"
        )
        self.back = plain.action("Back from the nei&ghbour", self, self._go_back, "Alt+Left")
        for action, text in (
            (self.open, "Open"),
            (self.skip, "Skip →"),
            (self.previous, "←"),
        ):
            action.setIconText(text)

    def _for_current(self, text: str, run: Callable[[int], object], key: str) -> QAction:
        return plain.action(text, self, lambda: self._current and run(self._current), key)

    def _make_menus(self) -> None:
        hub, for_current = self._hub, self._for_current
        self.menu = QMenu("Me&ssage", self)
        plain.fill_menu(
            self.menu,
            *(self.done, self.not_done, self.open, None),
            for_current("More &like this", self._list_alike, "Ctrl+L"),
            for_current("Always allow or &block…", self._offer_rule, "Ctrl+B"),
            for_current(
                "&Save the explanation…",
                lambda id_: errands.save_explanation(hub, id_, self),
                "Ctrl+S",
            ),
            *(self.message.all_headers, None, self.remove),
            for_current("&Forget for good…", self._forget, "Shift+Delete"),
        )
        self._list.customContextMenuRequested.connect(
            lambda at: self.menu.popup(self._list.viewport().mapToGlobal(at))
        )
        self._list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        plain.fill_menu(
            self.label_bar.menu, self.accept, self.skip, self.previous, self.session.with_twins
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._enable_actions()

    def hideEvent(self, event: QHideEvent) -> None:
        self._enable_actions()

    def _enable_actions(self) -> None:
        # The menu keeps the keys alive on other pages, where they would label unseen messages.
        in_view = self.isVisible() and self.currentWidget() is self._panes
        self.label_bar.set_usable(in_view)
        for action in (*self.menu.actions(), self.accept, self.skip, self.previous):
            action.setEnabled(in_view)
        self.back.setEnabled(in_view and bool(self._trail))

    def _on_changed(self) -> None:
        status = self._hub.snapshot.status
        self.label_bar.show_classes(status.classes)
        wanted = self._panes if status.messages else self.welcome
        if wanted is not self.currentWidget():
            self.setCurrentWidget(wanted)
            self.setFocus()
        self._enable_actions()

    def _on_listing(self) -> None:
        self._trail.clear()
        self.session.setVisible(self.list_pane.in_session)
        self._enable_actions()

    def _on_moved(self) -> None:
        if (current := self._list.current_id) == self._current:
            return
        self._current = current
        self.labelling.expect_suggestion()
        self.session.suggest(None)
        self._reading.drop()
        self.explanation.opinions.stop()
        picked = current if self.list_pane.in_session else None
        self.session.show_pick(picked, self.list_pane.reasons.get(picked or 0, ""))
        if current is None or current in self._ahead:
            self._show(self._ahead.get(current or 0))
        else:
            self._reading.ask(self._hub.reader, partial(_read, current), self._show, self._fail)

    def _show(self, message: Message | None) -> None:
        # Only now, so that an explanation can never tint the message before its own.
        try:
            self.message.show_message(message)
        finally:  # an Enter may be waiting for the outcome
            self.explanation.opinions.explain(None if message is None else self._current)

    def _fail(self, error: Exception) -> None:
        self._show(None)
        self._hub.report(error)

    def _read_ahead(self) -> None:
        if (id_ := self._list.next_id) is None:
            return

        def keep(message: Message | None) -> None:
            self._ahead = {id_: message}

        if id_ not in self._ahead:
            self._hub.reader.ask(partial(_read, id_), keep, unreported)
        self.explanation.opinions.prepare(id_)

    def _on_decided(self, explanation: Explanation) -> None:
        self._suggest(explanation.verdict.label)
        self.message.tint(explanation, self._hub.snapshot)

    def _suggest(self, name: str | None) -> None:
        if self._current is not None:
            self.labelling.suggest(self._current, name)
        self.session.suggest(name)

    def _offer_rule(self, id_: int) -> None:
        from textclf.gui.arranging.rules import RulesDialog

        RulesDialog(self._hub, self, id_).open()

    def _list_alike(self, id_: int) -> None:
        errands.list_alike(self._hub, id_, self.message.text.document().begin().text())

    def _forget(self, _: int) -> None:
        errands.forget(self._hub, self, methodcaller("forgettable", self._list.selected_ids()))

    def _open_neighbour(self, id_: int) -> None:
        if (left := self._current) is not None:
            self._trail.append((left, id_ if self._list.reveal(id_) else None))
        self.setFocus()
        self._enable_actions()

    def _go_back(self) -> None:
        left, visitor = self._trail.pop()
        if visitor is not None:
            self._list.take_out([visitor])
        self._list.go_to(left)
        self.setFocus()
        self._enable_actions()


def _read(id_: int, workspace: Workspace) -> Message | None:
    if id_ not in workspace:  # it was removed, and its row is about to go
        return None
    message = workspace.message(id_)
    message.text  # noqa: B018 (renders HTML here, and not on the GUI thread)
    return message
