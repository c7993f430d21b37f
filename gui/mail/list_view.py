"""The table of messages, and its selection in terms of ids."""

from collections.abc import Sequence

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView

from textclf.gui import preferences
from textclf.gui.mail.rows import DATE, GUESS, LABEL, SENDER, SUBJECT, MessageRows
from textclf.gui.widgets.tables import CellView

_WIDEST_TEXTS = {
    SENDER: "Firstname Surname",
    DATE: "2000-00-00",
    LABEL: " interesting   ",
    GUESS: "Combined guess",
}
_NARROWEST_SUBJECT = 110
_REPLACE = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows


class MessageList(CellView):
    moved = Signal()  # `current_id` or the selection may have changed

    def __init__(self, rows: MessageRows) -> None:
        super().__init__("Messages")
        self.rows = rows
        self._filled = {SENDER: True, DATE: True}
        self._usual: dict[int, int] = {}  # widths
        self.setModel(rows)
        header = self.horizontalHeader()
        # With the real selection, each repaint of the header would visit every selected row.
        header.setSelectionModel(QItemSelectionModel(rows, self))
        header.setSectionResizeMode(SUBJECT, QHeaderView.ResizeMode.Stretch)
        for column, text in _WIDEST_TEXTS.items():
            usual = self._usual[column] = self.fontMetrics().horizontalAdvance(text) + 14
            header.resizeSection(column, preferences.number(f"column{column}", usual))
        header.sectionResized.connect(_remember_width)
        rows.filled_columns.connect(self._show_columns)
        self.selectionModel().selectionChanged.connect(self.moved)
        self.selectionModel().currentRowChanged.connect(self.moved)

    @property
    def current_id(self) -> int | None:
        """The message to show, which is always one that a label would land on."""
        spans, row = self._spans(), self.currentIndex().row()
        if not spans:
            return None
        return self.rows.records[row if any(row in span for span in spans) else spans[0].start]

    @property
    def next_id(self) -> int | None:
        """Where a label would lead."""
        return (
            self.rows.records[after] if (after := self._after()) < len(self.rows.records) else None
        )

    def selected_ids(self) -> list[int]:
        ids = self.rows.records
        return [id_ for span in self._spans() for id_ in ids[span.start : span.stop]]

    def selected_count(self) -> int:
        return sum(map(len, self._spans()))

    def go_to(self, id_: int) -> bool:
        if (row := self.rows.row_of(id_)) is not None:
            self._go_to_row(row)
        return row is not None

    def move_on(self) -> None:
        """To the row after the selection, if there is one."""
        if self._after() < len(self.rows.records):
            self._go_to_row(self._after())

    def move_back(self) -> None:
        if (row := self.currentIndex().row()) > 0:
            self._go_to_row(row - 1)

    def reveal(self, id_: int) -> bool:
        """Selects a message. Returns whether it had to be given a row, beside the current one."""
        if self.go_to(id_):
            return False
        row = max(self.currentIndex().row(), 0)
        self.rows.splice(row, row, [id_])
        self._go_to_row(row)
        return True

    def show_ids(self, ids: Sequence[int]) -> None:
        """Keeps the selection on the same messages, or else near where it was."""
        if ids == self.rows.records and self._spans():
            return
        current, selected = self.current_id, set(self.selected_ids())
        row = min((span.start for span in self._spans()), default=0)
        self.rows.show_ids(ids)
        if current is not None and self.go_to(current):
            if len(selected) > 1:
                self._select([row for row, id_ in enumerate(ids) if id_ in selected])
        elif ids:
            self._go_to_row(min(row, len(ids) - 1))
        self.moved.emit()

    def take_out(self, ids: Sequence[int]) -> None:
        gone, scrolled = set(ids), self.verticalScrollBar().value()
        self.show_ids([id_ for id_ in self.rows.records if id_ not in gone])
        self.verticalScrollBar().setValue(scrolled)
        self.scrollTo(self.currentIndex())

    def continue_with(self, ids: Sequence[int]) -> None:
        """Replaces what follows the selection and the next row, which keys may be aimed at."""
        if not self._spans():
            self.show_ids(ids)
            return
        kept = self.rows.records[: self._after() + 1]
        seen = set(kept)
        self.rows.splice(len(kept), len(self.rows.records), [one for one in ids if one not in seen])

    def _show_columns(self, filled: dict[int, bool]) -> None:
        """In a narrow list the date gives way, then the sender, so that labels stay in view."""
        self._filled = filled
        room = self.width() - self._usual[LABEL] - self._usual[GUESS] - _NARROWEST_SUBJECT
        for column in (SENDER, DATE):
            room -= self._usual[column] * filled[column]
            self.setColumnHidden(column, not filled[column] or room < 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show_columns(self._filled)

    def _after(self) -> int:
        return max((span.stop for span in self._spans()), default=0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # A table's Home and End go along the row, and with Ctrl they leave the selection behind.
        extending = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End) and self.rows.records and not extending:
            self._go_to_row(0 if event.key() == Qt.Key.Key_Home else len(self.rows.records) - 1)
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt would jump to a row with that initial, where the next label would land unseen."""

    def _spans(self) -> list[range]:
        # Ranges, because `selectedRows` takes a second for 100,000 rows.
        selection = self.selectionModel().selection()
        ranges = (selection.at(at) for at in range(selection.count()))
        return [range(one.top(), one.bottom() + 1) for one in ranges]

    def _select(self, rows: list[int]) -> None:
        among, selection = set(rows), QItemSelection()
        firsts, lasts = ([row for row in rows if row + step not in among] for step in (-1, 1))
        for first, last in zip(firsts, lasts, strict=True):
            selection.select(self.rows.index(first, 0), self.rows.index(last, GUESS))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _go_to_row(self, row: int) -> None:
        self.selectionModel().setCurrentIndex(self.rows.index(row, SUBJECT), _REPLACE)
        # The next rows are in view too, so that the user sees what is coming.
        for shown in (min(row + 2, len(self.rows.records) - 1), row):
            self.scrollTo(self.rows.index(shown, SUBJECT))


def _remember_width(column: int, before: int, width: int) -> None:
    if column in _WIDEST_TEXTS and before and width:  # hiding a column resizes it too
        preferences.remember_number(f"column{column}", width)
