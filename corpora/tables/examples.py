"""Turns the rows of tables into examples."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache

from textclf.corpora.limits import MAX_CELL_CHARACTERS, TOO_LONG_ROW
from textclf.corpora.records import (
    Columns,
    Found,
    Problem,
    ReadOptions,
    Row,
    SourceFile,
    in_folder,
    locate,
)
from textclf.corpora.tables import cells, columns, names
from textclf.corpora.tables.columns import Choice
from textclf.corpora.tables.layout import BadRow, Cells, Table, used_width
from textclf.corpora.tables.repeats import Repeats
from textclf.message import Location, without_mailbox_marks

_MOST_SPELLINGS = 10_000


def read(
    file: SourceFile, tables: Iterable[Table | Problem], options: ReadOptions
) -> Iterator[Found | Problem]:
    with closing(Repeats()) as repeats:
        reader = _RowReader(file, options, repeats)
        for table in tables:
            if isinstance(table, Problem):
                yield table
            else:
                yield from reader.read(table)


class _RowReader:
    """Numbers rows, repeats and the spellings of labels across all the sheets of one file."""

    def __init__(self, file: SourceFile, options: ReadOptions, repeats: Repeats) -> None:
        self._file, self._options, self._repeats = file, options, repeats
        self._whole = locate(file.path)
        self._file_label = options.choose_label(None, in_folder(file.folder))
        self._number = 0
        self._spellings: dict[str, str] = {}
        self._label = lru_cache(maxsize=_MOST_SPELLINGS)(self._choose_label)

    def read(self, table: Table) -> Iterator[Found | Problem]:
        choice = columns.choose(table, self._options)
        if choice.problem and table.sample:
            yield Problem(self._whole, choice.problem)
            return
        if table.titles:
            yield Problem(self._whole, "has lines above its header, which are not rows", True)
        before, chosen = self._number, self._named(table, choice)
        for row in table.rows:
            if row == table.header:
                yield Problem(self._whole, "repeats its header, which is not a row", True)
                continue
            self._number += 1
            location = Location(self._whole.path, self._number)
            if not isinstance(row, BadRow) and len(row) != len(table.names):
                row = _fitted(row, table, choice)
            if isinstance(row, BadRow):
                yield Problem(location, row.reason)
            else:
                yield self._example(location, row, table, choice, chosen)
        if self._number == before:
            yield Problem(self._whole, "is a table without rows; there is nothing to read", True)

    def _named(self, table: Table, choice: Choice) -> Columns:
        label = None if self._options.unlabelled or self._options.label else choice.label
        return Columns(
            tuple(table.names[at] for at in choice.text),
            *(None if at is None else table.names[at] for at in (label, choice.id)),
        )

    def _example(
        self, location: Location, row: Cells, table: Table, choice: Choice, chosen: Columns
    ) -> Found | Problem:
        size = sum(map(len, row)) + len(row)
        if size > MAX_CELL_CHARACTERS + len(row):
            return Problem(location, TOO_LONG_ROW, size=size)
        text = "\n\n".join([cell for at in choice.text if (cell := row[at].strip())])
        if not text:
            return Problem(location, "is a row without text", skipped=True, size=size)
        key = "" if choice.id is None else _name(row[choice.id])
        repeat = self._repeats.count(f"#{key}" if key else f":{without_mailbox_marks(text)}")
        if key and repeat:  # a second row with one id is another example, not an edit
            key, repeat = f"{key}#{repeat + 1}", 0
        label = self._file_label if choice.label is None else self._label(row[choice.label])
        column_names = table.names
        if len(row) > len(column_names):
            column_names = [*column_names, *map(names.unnamed, range(len(column_names), len(row)))]
        content = Row(text, key, repeat, column_names, row)
        return Found(location, label, size, b"", False, content, (), chosen)

    def _choose_label(self, cell: str) -> str | None:
        stated = _name(cell)
        folded = cells.loosely(stated)
        if len(self._spellings) < _MOST_SPELLINGS:
            self._spellings.setdefault(folded, stated)
        return self._options.choose_label(self._spellings.get(folded, stated), ())


def _name(cell: str) -> str:
    """An id or a label. Programs write 12 as 12.0 once its column has a gap."""
    cell = cell.strip()
    return cell[:-2] if cell.endswith(".0") and cell[:-2].lstrip("-").isdecimal() else cell


def _fitted(row: Cells, table: Table, choice: Choice) -> Cells | BadRow:
    """A row with at least a cell for each column."""
    width, used = len(table.names), used_width(row)
    if used <= width:
        return row[:width] + [""] * (width - len(row))
    if table.delimiter and width - 1 in choice.text:  # a last text that was written without quotes
        return [*row[: width - 1], table.delimiter.join(row[width - 1 : used])]
    if table.delimiter and used > len(table.header or table.sample[0]):
        return BadRow(
            f"has {used} cells where the table has {width} columns; "
            f"put quotes around a text that holds {table.delimiter!r}"
        )
    return row[:used]
