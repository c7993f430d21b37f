"""The message list's model: ids, whose rows and guesses are loaded as they come into view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from PySide6.QtCore import QObject, Qt, Signal

from textclf import display
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.row_cache import RowCache
from textclf.gui.widgets.cells import Cell, Look
from textclf.gui.widgets.tables import ROOT, Column, RecordModel
from textclf.settings import MODELS
from textclf.workspace import Summary, Verdict, Workspace

SENDER, SUBJECT, DATE, LABEL, GUESS = range(5)
SORTINGS = "sender", "subject", "date", "label", "guess"


@dataclass(eq=False)
class _Unwritten:
    ids: frozenset[int]
    name: str | None


class MessageRows(RecordModel[int]):
    filled_columns = Signal(object)  # whether SENDER and DATE are of any use; texts have neither

    def __init__(self, hub: Hub, parent: QObject) -> None:
        super().__init__(parent)
        self._hub = hub
        self._summaries = RowCache(hub.reader, _fetch_summaries, hub.report, self)
        self._guesses = RowCache(hub.guesser, _fetch_guesses, hub.report, self)
        self._done = RowCache(hub.reader, _fetch_done, hub.report, self)
        self._unwritten: list[_Unwritten] = []
        self._refused: set[int] = set()  # whose last label could not be saved
        self._settings = hub.snapshot.settings
        self.columns = self._columns()
        for cache in (self._summaries, self._guesses, self._done):
            cache.loaded.connect(self._repaint)
        self._summaries.loaded.connect(self._note_filled)
        hub.changed.connect(self._on_changed)
        hub.settled.connect(self._on_settled)

    def show_ids(self, ids: Sequence[int]) -> None:
        self.fill(self.columns, ids)

    def splice(self, start: int, stop: int, ids: list[int]) -> None:
        """Replaces rows without a reset, which would lose the selection and the scrolling."""
        records, end = [*self.records[:start], *ids, *self.records[stop:]], start + len(ids)
        if end > stop:
            self.beginInsertRows(ROOT, stop, end - 1)
            self.records = records
            self.endInsertRows()
        elif end < stop:
            self.beginRemoveRows(ROOT, end, stop - 1)
            self.records = records
            self.endRemoveRows()
        self.records = records
        self._repaint()

    def row_of(self, id_: int) -> int | None:
        try:
            return self.records.index(id_)
        except ValueError:
            return None

    def assume_label(self, ids: Sequence[int], name: str | None) -> Callable[[bool], None]:
        """Shows a label as on its way. Call the result with whether it is stored."""
        assumed = _Unwritten(frozenset(ids), name)
        self._unwritten.append(assumed)
        self._repaint()

        def resolve(written: bool) -> None:
            self._unwritten.remove(assumed)
            if written:
                self._summaries.amend(ids, lambda row: replace(row, given=name, origin="user"))
                self._refused -= assumed.ids
            else:
                self._refused |= assumed.ids
            self._repaint()

        return resolve

    def _on_changed(self) -> None:
        if self._hub.snapshot.settings != self._settings:
            self._settings = self._hub.snapshot.settings
            self._guesses.clear()  # or one model's guesses would stand under another's name
            self.columns = self._columns()
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, GUESS, GUESS)
        self._summaries.invalidate()
        self._done.invalidate()
        self._on_settled()

    def _note_filled(self) -> None:
        if summaries := self._summaries.values():
            senders, dates = (one.sender for one in summaries), (one.date for one in summaries)
            self.filled_columns.emit({SENDER: any(senders), DATE: any(dates)})

    def _on_settled(self) -> None:
        self._guesses.invalidate()
        self._repaint()

    def _repaint(self) -> None:
        if self.records:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.records) - 1, GUESS))

    def _columns(self) -> list[Column[int]]:
        model = self._hub.snapshot.model_name
        return [
            Column("From", self._from_summary(_sender)),
            Column("Subject", self._from_summary(self._subject)),
            Column("Date", self._from_summary(_date)),
            Column("Label", self._from_summary(self._label), tip="Given by you, or by an import"),
            Column(f"{model} guess", self._guess, tip="Made without the message's own label"),
        ]

    def _from_summary(self, cell: Callable[[Summary], Cell]) -> Callable[[int], Cell]:
        return lambda id_: cell(summary) if (summary := self._summaries.get(id_)) else Cell()

    def _subject(self, summary: Summary) -> Cell:
        title = summary.title or "(empty)"
        if self._done.get(summary.id):
            return Cell(f"✓ {title}", f"Done: {title}", muted=True)
        return Cell(title, summary.title, muted=not summary.title)

    def _label(self, summary: Summary) -> Cell:
        name, by_user = summary.given, summary.origin == "user"
        for assumed in reversed(self._unwritten):
            if summary.id in assumed.ids:
                return Cell(f"{assumed.name or ''}…", "Not saved yet", muted=True)
        if summary.id in self._refused:
            stored = f"is still {name}" if name else "has none"
            return Cell("⚠ not saved", f"Your label was not saved; it {stored}")
        if name is None:
            return Cell()
        tip = f"You labelled it {name}" if by_user else f"Imported with the label {name}"
        return Cell(name, tip, Look.TAG, self._hub.snapshot.colour(name), bold=by_user)

    def _guess(self, id_: int) -> Cell:
        if not self._hub.snapshot.status.labels:
            return Cell()
        verdict = self._guesses.get(id_)
        if verdict is None:
            return Cell("…", muted=True)
        if verdict.label is None:
            return Cell()
        text, share = verdict.label + "?" * verdict.unsure, display.percent(verdict.confidence)
        tip = f"{MODELS[verdict.model]} guesses {verdict.label}, at {share}"
        if verdict.rule:
            text = f"{'⚠ ' * bool(verdict.warning)}{verdict.label} (rule)"
            tip = "\n".join(verdict.rule_notes)
        return Cell(text, tip, Look.GUESS, self._hub.snapshot.colour(verdict.label), muted=True)


def local_time(moment: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OverflowError, OSError, ValueError):  # spam is dated in any millennium
        return moment


def _sender(summary: Summary) -> Cell:
    name = summary.sender.rpartition("<")[0].strip(" \"'")
    return Cell(name or summary.sender.strip('<> "'), summary.sender)


def _date(summary: Summary) -> Cell:
    return Cell(local_time(summary.date).date().isoformat() if summary.date else "", muted=True)


def _fetch_summaries(workspace: Workspace, ids: list[int]) -> dict[int, Summary]:
    return {summary.id: summary for summary in workspace.summaries(ids)}


def _fetch_done(workspace: Workspace, ids: list[int]) -> dict[int, bool]:
    return dict.fromkeys(ids, False) | dict.fromkeys(workspace.done_among(ids), True)


def _fetch_guesses(workspace: Workspace, ids: list[int]) -> dict[int, Verdict]:
    return dict(zip(ids, workspace.verdicts(ids), strict=True))
