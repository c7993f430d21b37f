"""The search, the period and the order, which narrow and sort whichever list is shown."""

from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import QDate, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDateEdit, QFormLayout, QMenu, QWidget

from textclf.gui.widgets import plain
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import Dialog, line_edit
from textclf.workspace import View

_TYPING_MS = 200
_BETWEEN = "between"
_PERIODS = {
    "": "Any date",
    "1": "Today",
    "7": "Last 7 days",
    "30": "Last 30 days",
    "365": "Last year",
    _BETWEEN: "Between…",
}
_ORDERS = {
    "date": "Newest first",
    "interesting": "Interesting first",
    "probability": "Surest first",
    "sender": "By sender",
    "subject": "By subject",
    "label": "By label",
    "guess": "By guess",
}
_OWN_ORDERS = {"similarity": "Most alike first", "given": "As found"}  # of some lists only


class Filters(QObject):
    changed = Signal()
    search_ended = Signal()  # the keys belong to the list again

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._parent = parent
        self.search = line_edit("Search", "Search (Ctrl+F)")
        self.search.setClearButtonEnabled(True)
        self.search.setToolTip(plain.tooltip('words, "a phrase", begin*, -not, from:x, subject:x'))
        self.search.installEventFilter(self)
        self.period, self.order = choice("Period", _PERIODS), choice("Order", {"": "", **_ORDERS})
        self.text = ""
        self._days: tuple[date | None, date | None] = None, None
        self._period_at = 0
        self.is_reversed = False
        self._usual = ""
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)

        self.menu = QMenu("Sor&t and limit", parent)
        for text, box, key in (("&Order…", self.order, "F3"), ("&Period…", self.period, "F4")):
            self.menu.addAction(plain.action(text, self, box.showPopup, key))
            box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToContents)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.menu.addAction(plain.action("&Reverse the order", self, self._reverse, "Shift+F3"))
        self.search.textChanged.connect(lambda: self._pause.start())
        self._pause.timeout.connect(self._take_search)
        self.period.activated.connect(self._on_period)
        self.order.activated.connect(self._on_order)

    @property
    def narrows(self) -> bool:
        return bool(self.text) or any(self._days)

    @property
    def reorders(self) -> bool:
        return self.is_reversed or bool(self.order.currentData())

    def applied(self, view: View) -> View:
        since, until = self._days
        order = self.order.currentData() or view.order
        view = view.where(search=self.text, since=since, until=until, order=order)
        return view.where(descending=not view.falls) if self.is_reversed else view

    def start_afresh(self) -> None:
        """For another list."""
        self.is_reversed, self.text = False, ""
        self.search.clear()
        self._pause.stop()
        self.order.setCurrentIndex(0)

    def offer_orders(self, usual: str) -> None:
        """`usual` is a view's sorting, or words for an order of the list's own."""
        if usual == self._usual:
            return
        self._usual, chosen = usual, self.order.currentData()
        while self.order.count():
            self.order.removeItem(0)
        self.order.addItem((_ORDERS | _OWN_ORDERS).get(usual, usual), "")
        for order, title in _ORDERS.items():
            if order != usual:
                self.order.addItem(title, order)
        self.order.setCurrentIndex(max(self.order.findData(chosen), 0))

    def sort_by(self, order: str) -> None:
        if order == (self.order.currentData() or self._usual):
            self._reverse()
        else:
            self.order.setCurrentIndex(max(self.order.findData(order), 0))
            self._on_order()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        leaving = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down
        pressed = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if pressed and isinstance(event, QKeyEvent) and event.key() in leaving:
            self._take_search()
            self.search_ended.emit()
            return True
        return False

    def _take_search(self) -> None:
        self._pause.stop()
        if (text := self.search.text().strip()) != self.text:
            self.text = text
            self.changed.emit()

    def _reverse(self) -> None:
        self.is_reversed = not self.is_reversed
        self.changed.emit()

    def _on_order(self) -> None:
        self.is_reversed = False
        self.changed.emit()

    def _on_period(self, at: int) -> None:
        if (days := self.period.itemData(at)) != _BETWEEN:
            self._limit(at, date.today() - timedelta(int(days) - 1) if days else None, None)
            return
        self.period.setCurrentIndex(self._period_at)
        dialog, form = Dialog("Limit by date", self._parent, "Limit"), QFormLayout()
        edits = [QDateEdit() for _ in self._days]
        for title, edit, day in zip(("&From", "&Until"), edits, self._days, strict=True):
            edit.setCalendarPopup(True)
            edit.setDisplayFormat("yyyy-MM-dd")
            edit.setAccessibleName(plain.uncaptioned(title))
            edit.setDate(QDate.fromString((day or date.today()).isoformat(), "yyyy-MM-dd"))
            plain.add_field(form, title, edit)
        dialog.lay_out(form)
        dialog.accepted.connect(partial(self._limit_between, at, edits))
        dialog.open()

    def _limit_between(self, at: int, edits: list[QDateEdit]) -> None:
        days = sorted(date.fromisoformat(edit.date().toString("yyyy-MM-dd")) for edit in edits)
        self._limit(at, days[0], days[1])

    def _limit(self, at: int, since: date | None, until: date | None) -> None:
        self._period_at, self._days = at, (since, until)
        self.period.setCurrentIndex(at)
        self.period.setToolTip(plain.tooltip(f"{since} to {until or 'today'}" if since else ""))
        self.changed.emit()
