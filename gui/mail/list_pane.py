"""Decides which messages are listed, and in what order."""

from collections.abc import Callable
from contextlib import suppress
from operator import methodcaller

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from textclf.errors import Damaged, Unsettled
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import WORTH_A_PROCESS, Newest, Paced
from textclf.gui.backend.worker import unreported
from textclf.gui.certainty import why_unsure
from textclf.gui.mail.filters import Filters
from textclf.gui.mail.list_view import MessageList
from textclf.gui.mail.listings import DOUBTS, EVERYTHING, HOME, QUEUE, SUSPECTS, Listing
from textclf.gui.mail.rows import SORTINGS, MessageRows
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, row
from textclf.gui.widgets.notices import Banner, button_for
from textclf.workspace import Pick, Survey, View, Workspace

_QUEUED = 30
_OWN_ORDERS = {QUEUE: "Most useful first", SUSPECTS: "Most doubtful first"}
_WAITS = {QUEUE: "Choosing what to ask…", SUSPECTS: "Judging each label without itself…"}


class ListPane(QWidget):
    """No row moves under the keys: New and the queue are reordered only past the next message,
    and other lists only on request."""

    listing_changed = Signal()

    def __init__(self, hub: Hub, first: Listing) -> None:
        super().__init__()
        self._hub, self._asking = hub, Newest()
        self.listing = self._previous = first
        self.reasons: dict[int, str] = {}  # why the queue offers each message
        self._message_count = hub.snapshot.status.messages
        self._loaded_at = hub.snapshot.revision
        self._destination: int | None = None
        self._left_at: int | None = None
        self._loading = self._awaits_model = False
        self._opening = True
        self._requeuing = Paced(hub.planner, self._requeue, rest=0.5)
        self._reranking = Paced(hub.lister, self._rerank, rest=4)

        self.list, self.filters = MessageList(MessageRows(hub, self)), Filters(self)
        self.title = plain.label(wrap=True, scale=1.05)
        self.advice, self._advising = Banner(), Newest()
        self.leave = plain.action("&Back to the list", self, self._leave, "Esc")
        self.refresh = plain.action("&Refresh the list", self, self._start_over, "F5")
        self.leave.setIconText("Back")
        self.refresh.setIconText("Refresh")
        self._buttons = {one: button_for(one) for one in (self.leave, self.refresh)}
        controls = *self._buttons.values(), self.filters.period, self.filters.order
        top = row(self.title, *controls, grow=self.title, margins=(8, 5, 8, 5), gap=6)
        self.setLayout(column(top, self.advice, self.list, grow=self.list))

        self.filters.changed.connect(self._start_over)
        self.filters.search_ended.connect(self.list.setFocus)
        self.list.horizontalHeader().sectionClicked.connect(self._sort)
        self.list.moved.connect(self._describe)
        hub.changed.connect(self._on_changed)
        hub.changed_elsewhere.connect(self._on_changed_elsewhere)
        hub.settled.connect(self._on_settled)
        hub.surveyor.surveyed.connect(self._reranking.soon)
        hub.surveyor.counted.connect(self._on_counted)
        self._open(first)

    @property
    def shown(self) -> Listing:
        """A search in New or in the queue looks everywhere."""
        everywhere = self.filters.text and self.listing in (HOME, QUEUE)
        return EVERYTHING if everywhere else self.listing

    @property
    def in_session(self) -> bool:
        return self.shown == QUEUE and not (self.filters.narrows or self.filters.reorders)

    def show_listing(self, listing: Listing) -> None:
        self._opening = False
        if not self.listing.is_detour:
            self._previous, self._left_at = self.listing, self.list.current_id
        self._open(listing)

    def reload(self) -> None:
        self._load(self.list.show_ids)

    def _open(self, listing: Listing) -> None:
        self.listing = listing
        self.filters.start_afresh()
        self._start_over()
        self._advise()

    def _advise(self) -> None:
        """Not after each label, since it waits for the combined model."""

        def show(lines: list[str]) -> None:
            if lines:
                self.advice.say("Little is sure at your risk.", lines)

        self._advising.drop()
        self.advice.hide()
        snapshot = self._hub.snapshot
        self._advised_for = snapshot.settings, snapshot.status.classes
        by_risk = snapshot.settings.model == "combined" and snapshot.status.labels
        if self.listing == DOUBTS and by_risk:
            self._advising.ask(self._hub.analyst, why_unsure, show, unreported)

    def _start_over(self) -> None:
        own = None if self.shown == QUEUE and self.filters.narrows else _OWN_ORDERS.get(self.shown)
        self.filters.offer_orders(own or self.shown.view.sorting)
        view = self._view
        has_own_order = own and not self.filters.reorders
        marked = (
            SORTINGS.index(view.sorting) if view.sorting in SORTINGS and not has_own_order else -1
        )
        self.list.rows.mark_column(marked, " ▾" if view.falls else " ▴")
        self.list.show_ids([])
        self.reload()
        self.listing_changed.emit()

    def _leave(self) -> None:
        if self.filters.search.text():
            self._open(self.listing)
        elif self.listing.is_detour:
            self._destination = self._left_at
            self._hub.list_wanted.emit(self._previous)
        self.list.setFocus()

    def _sort(self, column_: int) -> None:
        self.filters.sort_by(SORTINGS[column_])

    def _on_changed(self) -> None:
        status, before = self._hub.snapshot.status, self._message_count
        self._message_count = status.messages
        if self._has_gone(self.listing):
            self.show_listing(EVERYTHING)
        elif status.messages and not before and not self.listing.is_detour:
            self._opening = True
            self._open(HOME)
        elif status.messages != before:
            self.reload()
        elif self.in_session:
            self._requeuing.soon()
        if self._advised_for != (self._hub.snapshot.settings, status.classes):
            self._advise()
        self._describe()

    def _has_gone(self, listing: Listing) -> bool:
        name, classes = listing.view.class_name, self._hub.snapshot.status.classes
        return name is not None and all(class_.name != name for class_ in classes)

    def _on_counted(self) -> None:
        counts, path = self._hub.surveyor.counts, self.listing.view.source
        if counts and path is not None and all(one.path != path for one in counts.sources):
            self.show_listing(EVERYTHING)

    def _on_changed_elsewhere(self) -> None:
        # As many messages as before may still be other messages.
        if self.shown == EVERYTHING and not (self._view.needs_verdicts or self._loading):
            self.reload()

    def _on_settled(self) -> None:
        if self._awaits_model:
            self.reload()

    def _requeue(self) -> None:
        if self.in_session and not self._loading:
            self._load(self.list.continue_with, quietly=True)

    def _rerank(self) -> None:
        if self.shown == HOME and self._view.needs_verdicts and not self._loading:
            self._load(self.list.continue_with, quietly=True)

    @property
    def _view(self) -> View:
        return self.filters.applied(self.shown.view)

    def _load(self, show: Callable[[list[int]], None], quietly: bool = False) -> None:
        hub, view, survey = self._hub, self._view, self._hub.surveyor.survey

        def done(ids: list[int]) -> None:
            self._loading = False
            if self._opening and not ids and self._message_count:
                self.show_listing(EVERYTHING)
                return
            self.list.when_empty = (
                "Nothing matches." if self.filters.narrows else self.shown.when_empty
            )
            show(ids)
            if self._destination is not None:
                self.list.go_to(self._destination)
            self._destination, self._opening = None, False
            self._describe()

        def queued(picks: list[Pick]) -> None:
            self.reasons |= {pick.id: pick.why for pick in picks}
            done([pick.id for pick in picks])

        if self.in_session:
            self._asking.ask(hub.planner, methodcaller("queue", _QUEUED), queued, self._fail)
        elif self.shown == SUSPECTS:
            self._asking.ask(
                hub.analyst,
                lambda space: space.ids(view.where(among=space.doubtful_by_last_survey())).tolist(),
                done,
                self._fail,
            )
        elif view.search or view.term is not None or view.like is not None:
            finding = methodcaller("ids", view, survey=survey)
            self._asking.ask(hub.finder, finding, lambda ids: done(ids.tolist()), self._fail)
        else:
            fresh = not quietly and self._message_count < WORTH_A_PROCESS
            self._asking.ask(
                hub.lister, lambda space: _listed(space, view, survey, fresh), done, self._fail
            )
        self._awaits_model = False
        if not quietly:
            self._loading, self._loaded_at = True, hub.snapshot.revision
            self.list.when_empty = (
                "Searching…" if view.search else _WAITS.get(self.shown, "Loading…")
            )
            self._describe()

    def _fail(self, error: Exception) -> None:
        self._loading, self._awaits_model = False, isinstance(error, Unsettled)
        if self._awaits_model:
            self.list.when_empty = "Learning from your labels…"
            self._hub.report(error)
        else:
            self.list.show_ids([])
            self.list.when_empty = str(error)
            if isinstance(error, Damaged):
                self._hub.report(error)
        self._describe()

    def _describe(self) -> None:
        parts = [plain.shortened(self.shown.title, 48)]
        if not (self.in_session or self._loading):
            parts.append(f"{len(self.list.rows.records):,}{' found' * bool(self.filters.text)}")
        if self.filters.is_reversed:
            parts.append("reversed")
        if (selected := self.list.selected_count()) > 1:
            parts.append(f"{selected:,} selected")
        self.title.setText(" · ".join(parts))
        view = self._view
        may_differ = view.needs_verdicts or view.labelled or view.sorting == "label"
        is_stale = self._loaded_at != self._hub.snapshot.revision
        self._buttons[self.leave].setVisible(self.listing.is_detour)
        self._buttons[self.refresh].setVisible(bool(is_stale and may_differ) and self.shown != HOME)
        self.list.viewport().update()


def _listed(workspace: Workspace, view: View, survey: Survey | None, fresh: bool) -> list[int]:
    """Without `fresh` it goes by the last survey, and so waits for no model."""
    if fresh:
        with suppress(Unsettled):
            return list(workspace.ids(view).tolist())
    return list(workspace.ids(view, survey=survey or workspace.last_survey()).tolist())
