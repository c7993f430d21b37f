"""Reads a row that the user types."""

import csv
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textclf.corpora.tables import arff
from textclf.corpora.tables.names import folded
from textclf.display import counted
from textclf.errors import TextclfError
from textclf.sparse import Array
from textclf.tabular.coding import Texts
from textclf.tabular.table import Table, listed


class Query(NamedTuple):
    cells: Array
    warnings: tuple[str, ...]  # of the values that their attributes do not have


def read_query(table: Table, typed: str | Sequence[str]) -> Query:
    """A value for each attribute or for each column, or NAME=VALUE for some."""
    by_column, cells, warnings = _by_column(table, typed), [], []
    for at in table.attributes:
        column, text = table.used[at], by_column.get(at, "")
        if not column.nominal and "," not in text:
            text = text.replace(".", table.spelling.mark)  # a typed point always marks decimals
        cells.append(Texts(column.name, [text], table.spelling).encoded(column)[0])
        if column.values and cells[-1] == len(column.values):
            warnings.append(
                f'"{text[:40]}" is not a value of {column.name}, so it matches no row; the'
                f" values are {listed(column.values)}."
            )
    return Query(np.array(cells), tuple(warnings))


def _by_column(table: Table, typed: str | Sequence[str]) -> dict[int, str]:
    if isinstance(typed, str) and table.grid.strict and "'" in typed:
        typed = arff.typed_cells(typed)
    elif isinstance(typed, str):
        mark = ";" if ";" in typed else ","
        typed = next(csv.reader([" ".join(typed.split())], delimiter=mark, skipinitialspace=True))
    texts, names = [text.strip() for text in typed], set(map(folded, table.grid.names))
    pairs = [text.partition("=") for text in texts]
    if pairs and all(sign and folded(name) in names for name, sign, _ in pairs):
        return {table.find(name): value.strip() for name, _, value in pairs}
    if len(texts) == len(table.attributes):
        return dict(zip(table.attributes, texts, strict=True))
    if len(texts) == len(table.grid.names):
        return dict(enumerate(texts))
    wanted = [column.name for column in table.data.attributes]
    raise TextclfError(
        f"The query has {counted(len(texts), 'value')}; give {len(wanted)}, for"
        f" {listed(wanted)}, with ? for a missing one."
    )
