"""Reads a test set by the columns of the training table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from textclf.corpora.tables.attributes import Grid
from textclf.corpora.tables.names import folded
from textclf.errors import TextclfError
from textclf.tabular import numerals
from textclf.tabular.coding import Texts, decimal_mark, plain
from textclf.tabular.dataset import Dataset
from textclf.tabular.table import Table, listed


def is_header(table: Table, row: Sequence[str]) -> bool | None:
    """Of the test set's first row; None if the table does not settle it."""
    own, theirs = list(map(folded, table.grid.names)), list(map(folded, row))
    if table.options.header is not None:
        return table.options.header
    if own == theirs:
        return True
    fitting = sum(
        plain(row[at]) in map(plain, column.values)
        if column.values is not None
        else any(numerals.parse(row[at], mark) is not None for mark in ".,")
        for at, column in table.used.items()
        if at < len(row)
    )
    named = sum(name in own for name in theirs if not name.isdecimal())
    if named > fitting or not (fitting or "?" in row):
        return True
    return False if 2 * fitting >= len(table.used) else None


def with_test_set(table: Table, name: str, grid: Grid) -> Dataset:
    """The table's rows, and then those of the grid."""
    matched = {at: grid.column(place) for at, place in _places(table, name, grid).items()}
    numeric = (matched[at] for at, column in table.used.items() if not column.nominal)
    is_alike = table.options.decimal or grid.delimiter == table.grid.delimiter
    mark = decimal_mark(name, grid, numeric, table.spelling.mark if is_alike else None)
    columns, cells = dict(table.used), {}
    for at, column in table.used.items():
        texts = Texts(column.name, matched[at], replace(table.spelling, mark=mark))
        if column.values is not None:
            new = set(compress(matched[at], texts.encoded(column) == len(column.values)))
            columns[at] = replace(column, values=(*column.values, *sorted(new)))
        try:
            cells[at] = texts.encoded(columns[at])
        except TextclfError as error:
            raise TextclfError(f"In {name}, {error}") from None
    test = table.dataset(cells, columns)
    joined = {
        part: np.concatenate([getattr(table.data, part), getattr(test, part)])
        for part in ("cells", "given", "ids")
    }
    return Dataset(test.attributes, test.target, **joined)


def _places(table: Table, name: str, grid: Grid) -> dict[int, int]:
    """Where the grid has each column: by name if both have a header, and else by place."""
    own, theirs = (list(map(folded, one.names)) for one in (table.grid, grid))
    if table.grid.has_header and grid.has_header and own != theirs:
        if all(own[at] in theirs for at in table.used):
            return {at: theirs.index(own[at]) for at in table.used}
    elif len(own) == len(theirs):
        return {at: at for at in table.used}
    raise TextclfError(
        f"{name} has other columns than {table.name}; give it {listed(table.grid.names)}."
    )
