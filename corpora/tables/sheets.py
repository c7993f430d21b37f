"""Workbooks: xlsx, and the xls, xlsb and ods that the same library reads."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, time
from typing import IO, TYPE_CHECKING, Any

from textclf.corpora import archives, charsets, compound
from textclf.corpora.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, MEGABYTE
from textclf.corpora.records import Problem, ReadOptions, SourceFile, locate
from textclf.corpora.tables import columns, names
from textclf.corpora.tables.layout import Rows, Table, lay_out
from textclf.errors import TextclfError

if TYPE_CHECKING:
    from zipfile import ZipFile

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,9})"[^>/]*+>')
_AS_CSV = "save it as CSV"


def is_workbook(archive: "ZipFile") -> bool:
    """Refuses one that is damaged or too large to load."""
    members = set(archive.namelist())
    try:
        if "mimetype" in members:
            with archive.open("mimetype") as stream:
                found = b"opendocument.spreadsheet" in stream.read(100)
        else:
            found = not members.isdisjoint({"xl/workbook.xml", "xl/workbook.bin"})
        if found:
            _check_size(archive)
    except archives.damage():
        raise TextclfError(archives.DAMAGED) from None
    return found


def _check_size(archive: "ZipFile") -> None:
    """The library holds a sheet as a full rectangle, and aborts if that does not fit in memory."""
    parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".bin"))]
    if sum(part.file_size for part in parts) > MAX_WORKBOOK_BYTES:
        limit = MAX_WORKBOOK_BYTES // MEGABYTE
        raise TextclfError(f"unpacks to more than the limit of {limit:,} MB; {_AS_CSV}")
    for part in parts:
        if part.filename.startswith("xl/worksheets/"):
            with archive.open(part) as stream:
                if _area(stream) > MAX_SHEET_CELLS:
                    raise TextclfError(
                        f"has a sheet that spans more than the limit of {MAX_SHEET_CELLS:,} cells; "
                        f"clear the cells far from the table, or {_AS_CSV}"
                    )


def tables(file: SourceFile, stream: IO[bytes], options: ReadOptions) -> list[Table | Problem]:
    """The sheet that is most clearly a table of texts, and those with the same columns."""
    location = locate(file.path)
    sheets = list(read_sheets(stream, columns.asked_names(options)))
    shown = [table for table, hidden in sheets if not hidden]
    if not shown:
        return [Problem(location, "has no rows in view; there is nothing to read", skipped=True)]
    best = max(shown, key=lambda table: _clarity(table, options))
    found: list[Table | Problem] = []
    for table, hidden in sheets:
        if not hidden and sorted(table.names) == sorted(best.names):
            found.append(table)
        else:
            cause = "is hidden" if hidden else f'has other columns than "{best.sheet}"'
            reason = f'has a sheet "{table.sheet}" that {cause}; {_AS_CSV} to have it read'
            found.append(Problem(location, reason, skipped=True))
    return found


def read_sheets(stream: IO[bytes], asked: frozenset[str]) -> Iterator[tuple[Table, bool]]:
    """Each sheet that has rows, and whether it is hidden."""
    import python_calamine as calamine

    stream.seek(0)
    with _explained():
        workbook = calamine.CalamineWorkbook.from_filelike(stream)
    sheets = _Sheets(workbook, asked)
    for about in workbook.sheets_metadata:
        if about.typ == calamine.SheetTypeEnum.WorkSheet and (table := sheets.sample(about.name)):
            yield table, about.visible != calamine.SheetVisibleEnum.Visible


class _Sheets:
    """The library loads a sheet whole, so only one is held, and the others are loaded again."""

    def __init__(self, workbook: Any, asked: frozenset[str]) -> None:
        self._workbook, self._asked = workbook, asked
        self._held: dict[str, Any] = {}

    def sample(self, name: str) -> Table | None:
        table = self._table(name)
        return replace(table, rows=self._rows(name)) if table.names else None

    def _rows(self, name: str) -> Rows:
        yield from self._table(name).rows

    def _table(self, name: str) -> Table:
        if name not in self._held:
            self._held.clear()
            with _explained():
                self._held[name] = self._workbook.get_sheet_by_name(name, load_merged_cells=False)
        sheet = self._held[name]
        rows = () if sheet.start is None else sheet.iter_rows()
        return lay_out((list(map(_cell, row)) for row in rows), self._asked, sheet=name)


@contextmanager
def _explained() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError:
        raise TextclfError(compound.LOCKED) from None
    except CalamineError as error:
        raise TextclfError(f"is a damaged workbook; open it and {_AS_CSV}") from error


def _clarity(table: Table, options: ReadOptions) -> tuple[bool, bool, bool, int]:
    choice = columns.choose(table, options)
    return (
        bool(table.sample and (choice.text or choice.text_candidates)),
        any(names.has_role(table.names[column]) for column in choice.text),
        choice.label is not None,
        len(table.sample),
    )


def _cell(value: object) -> str:
    if isinstance(value, str):
        return charsets.cleaned(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _area(sheet: IO[bytes]) -> int:
    """From A1 to the last row and the last column that hold a value."""
    letters: set[bytes] = set()
    height, tail = 0, b""
    while block := sheet.read(MEGABYTE):
        if cells := _FILLED_CELL.findall(tail + block):
            letters.update(column for column, _ in cells)
            height = max(height, int(cells[-1][1]))
        tail = block[-200:]
    width = 0
    for letter in max(letters, key=lambda column: (len(column), column), default=b""):
        width = 26 * width + letter - ord("A") + 1
    return width * height
