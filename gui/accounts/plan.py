"""What filing would do, for the user to approve."""

from collections.abc import Callable
from operator import methodcaller

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QTableView, QWidget

from textclf.display import counted
from textclf.gui.accounts.destinations import DestinationsDialog
from textclf.gui.accounts.roster import Roster
from textclf.gui.backend.lanes import Newest
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import row
from textclf.gui.widgets.cells import Cell
from textclf.gui.widgets.dialogs import Dialog
from textclf.gui.widgets.notices import button
from textclf.gui.widgets.tables import Column, RecordTable
from textclf.workspace import Destination, PlannedMove, Summary

Line = tuple[PlannedMove, Summary]
_REASONS = {"label": "your label", "rule": "your rule", "verdict": "sure verdict"}


def _short(text: str, length: int = 24) -> Cell:
    return Cell(plain.shortened(text, length), text)


def _action(move: PlannedMove) -> Cell:
    return _short(f"Flag {move.flag}" if move.flag else f"Move to {move.destination}", 34)


_COLUMNS: list[Column[Line]] = [
    Column("Subject", lambda line: Cell(line[1].title, line[1].title)),
    Column("Sender", lambda line: _short(line[1].sender)),
    Column("Account", lambda line: _short(line[0].account, 16)),
    Column("Now in", lambda line: _short(line[0].origin, 18)),
    Column("Action", lambda line: _action(line[0])),
    Column("Why", lambda line: _short(f"{line[0].label}: {_REASONS[line[0].reason]}", 30)),
]


class PlanDialog(Dialog):
    """It files exactly the lines on show, so the plan never changes by itself."""

    def __init__(
        self,
        roster: Roster,
        parent: QWidget,
        file: Callable[[list[PlannedMove]], None],
        rescue: bool = False,
    ) -> None:
        super().__init__("File mail", parent, "&File")
        self._roster, self._hub, self._asking = roster, roster.hub, Newest()
        self._left_out: set[tuple[str, int]] = set()
        self.table: RecordTable[Line] = RecordTable("Filing plan")
        self.table.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.rescue = QCheckBox("Also rescue good mail from the provider's &Junk")
        self.rescue.setChecked(rescue)
        self.leave_out = button("&Leave out the selected", self._leave_out)
        self.rules = button("Filing &rules…", self._edit_rules)
        self.lay_out(
            plain.label(
                "This is the plan, as of the last sync. Nothing has moved yet. Filing deletes"
                " nothing, and one undo puts the batch back.",
                wrap=True,
            ),
            self.table,
            row(self.rescue, None, self.leave_out, self.rules),
            self.problem,
            grow=self.table,
        )
        self.confirm.setDefault(False)  # a hasty Enter moves no mail
        self.confirm.setAutoDefault(False)
        self.buttons.button(QDialogButtonBox.StandardButton.Cancel).setDefault(True)
        self.resize(980, 520)
        self.rescue.toggled.connect(self._plan)
        self.accepted.connect(lambda: file([move for move, _ in self.table.rows.records]))
        self.finished.connect(lambda: self._asking.drop())
        self._plan()

    def _plan(self) -> None:
        self._show([], "Working out the plan…")
        self.complain("")
        planning = methodcaller("filing_plan", rescue=self.rescue.isChecked())
        self._asking.ask(self._hub.analyst, planning, self._look_up, self._fail)

    def _look_up(self, moves: list[PlannedMove]) -> None:
        def show(summaries: list[Summary]) -> None:
            known = {one.id: one for one in summaries}
            self._show([(move, known[move.id]) for move in moves if move.id in known])

        reading = methodcaller("summaries", [move.id for move in moves])
        self._asking.ask(self._hub.errands, reading, show, self._fail)

    def _show(self, lines: list[Line], when_empty: str = "") -> None:
        lines = [one for one in lines if (one[0].account, one[0].id) not in self._left_out]
        nothing = "Nothing to file. Mail is filed by your label, a rule or a sure verdict."
        if not any(account.can_file for account in self._roster.accounts.values()):
            nothing = (
                "No account allows filing. A Maildir's settings can; an mbox is never written."
            )
        self.table.when_empty = when_empty or nothing
        self.table.fill(_COLUMNS, lines)
        self.confirm.setText(f"&File {counted(len(lines), 'message')}" if lines else "&File")
        for one in (self.confirm, self.leave_out):
            one.setEnabled(bool(lines))

    def _fail(self, error: Exception) -> None:
        self._show([], "There is no plan.")
        self.complain(str(error))

    def _leave_out(self) -> None:
        lines = list(self.table.rows.records)
        for span in self.table.selectionModel().selection():  # type: ignore[attr-defined]
            chosen = lines[span.top() : span.bottom() + 1]
            self._left_out.update((move.account, move.id) for move, _ in chosen)
        self._show(lines, "Everything is left out.")

    def _edit_rules(self) -> None:
        show = self.while_open(self._open_rules)
        self._hub.reader.ask(methodcaller("destinations"), show, self._hub.report)

    def _open_rules(self, held: dict[str, Destination]) -> None:
        dialog = DestinationsDialog(self._roster, held, self)
        dialog.finished.connect(self._plan)
        dialog.open()
