"""A file's table: its target, the types of its columns, and what was assumed about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from textclf.corpora.tables.attributes import Grid
from textclf.corpora.tables.names import folded
from textclf.display import counted
from textclf.errors import TextclfError
from textclf.evaluation.exhibits import Sheet
from textclf.sparse import Array
from textclf.tabular import numerals
from textclf.tabular.coding import Spelling, Texts, decimal_mark
from textclf.tabular.dataset import Column, Dataset, are_few_integers

KINDS = ("nominal", "numeric", "ignored")
MAX_CLASSES = 1000
MAX_SCORES = 100_000_000  # rows times classes
_LISTED = 12


@dataclass(frozen=True)
class TableOptions:
    """Columns go by name, or by number from 1."""

    target: str | None = None  # the last column, unless the file names another
    kinds: Mapping[str, str] | None = None  # one of KINDS, by column
    nominal: bool = False  # all columns that `kinds` does not name
    numeric_target: bool = False  # even if it holds only a few integers
    missing: Sequence[str] = ()  # further spellings of a missing value
    exact: bool = False  # values that differ only in case or a last full stop stay apart
    decimal: str | None = None  # "." or ","
    header: bool | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class ColumnFacts:
    name: str
    kind: str
    is_target: bool
    distinct: int
    missing: int
    suggestion: str | None  # a kind that may suit it better


class Table:
    """`data` holds the rows that have a target. Columns are known by their place in the grid."""

    def __init__(self, name: str, grid: Grid, options: TableOptions) -> None:
        self.name, self.grid, self.options = name, grid, options
        chosen = dict.fromkeys(grid.ignored, "ignored")
        for column, kind in (options.kinds or {}).items():
            if kind not in KINDS:
                raise TextclfError(f"A column is {' or '.join(KINDS)}, not {kind!r}.")
            chosen[self.find(column)] = kind
        used = [at for at in range(len(grid.names)) if chosen.get(at) != "ignored"]
        if len(used) < 2:
            raise TextclfError(f"{name} needs a target and an attribute; give it two columns.")
        self.target = used[-1] if grid.target is None else grid.target
        if options.target:
            self.target = self.find(options.target)
        self.attributes = [at for at in used if at != self.target]
        nominal = "nominal" * options.nominal
        numeric = (grid.column(at) for at in used if chosen.get(at, nominal) != "nominal")
        mark = options.decimal or decimal_mark(name, grid, numeric)
        self.spelling = Spelling(mark, grid.strict, options.exact, options.missing)
        self.used: dict[int, Column] = {}
        self._cells: dict[int, Array] = {}
        self._assumed: list[str] = []
        for at in (*self.attributes, self.target):
            texts = Texts(grid.names[at], grid.column(at), self.spelling)
            self.used[at] = self._column(at, texts, chosen.get(at))
            self._cells[at] = texts.encoded(self.used[at])
            self._assumed += texts.assumed
        self.data = self.dataset(self._cells, self.used)

    def find(self, column: str) -> int:
        names, wanted = self.grid.names, folded(column)
        found = [at for at, name in enumerate(names) if name == column] or [
            at for at, name in enumerate(names) if folded(name) == wanted
        ]
        if len(found) == 1:
            return found[0]
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(names):
            return int(wanted) - 1
        raise TextclfError(
            f'{self.name} has {"more than one" if found else "no"} column "{column}"; give a number'
            f" from 1 to {len(names)}, or one of {listed(names)}."
        )

    def key(self, at: int) -> str:
        """What `find` takes for this column."""
        name = self.grid.names[at]
        return name if self.grid.names.count(name) == 1 else str(at + 1)

    def with_kinds(self, kinds: Mapping[int, str]) -> TableOptions:
        """The options that give these columns other types, and keep the target."""
        if kinds.get(self.target) == "ignored":
            raise TextclfError("The target cannot be ignored; choose another target first.")
        earlier = {self.find(name): kind for name, kind in (self.options.kinds or {}).items()}
        named = {self.key(at): kind for at, kind in {**earlier, **kinds}.items()}
        return replace(self.options, target=self.key(self.target), kinds=named)

    def typed(self, id_: int) -> list[str]:
        """The attributes of the row with this number, as a query takes them."""
        columns = ((self.used[at], self._cells[at][id_ - 1]) for at in self.attributes)
        return [column.text(cell) for column, cell in columns]

    def attribute(self, column: str) -> int:
        """A column's place among the attributes."""
        if (at := self.find(column)) not in self.attributes:
            raise TextclfError(f'"{column}" is the target or is ignored; choose an attribute.')
        return self.attributes.index(at)

    def _is_numeric(self, at: int, texts: Texts, kind: str | None) -> bool:
        """By what the user says, else the file, else the values."""
        is_target, declared = at == self.target, self.grid.declared
        if kind in ("numeric", "nominal"):
            return kind == "numeric"
        if is_target and self.options.numeric_target:
            return True
        if self.options.nominal:
            return False
        if at in declared:
            return declared[at] is None
        return texts.look_numeric() and not (is_target and texts.look_like_classes(at + 1))

    def _column(self, at: int, texts: Texts, kind: str | None) -> Column:
        if self._is_numeric(at, texts, kind):
            return Column(self.grid.names[at])
        column = texts.as_nominal(self.grid.declared.get(at) or ())
        most = min(MAX_CLASSES, MAX_SCORES // len(self.grid.rows))
        if at == self.target and (classes := len(column.values or ())) > most:
            raise TextclfError(
                f'The target "{column.name}" has {classes:,} classes, over the limit of'
                f" {most:,} for this table; choose another with --target."
            )
        return column

    def dataset(self, cells: Mapping[int, Array], columns: Mapping[int, Column]) -> Dataset:
        target, given = columns[self.target], cells[self.target]
        if not len(rows := np.flatnonzero(~np.isnan(given))):
            raise TextclfError(f'No row has a value of "{target.name}"; choose another --target.')
        return Dataset(
            tuple(columns[at] for at in self.attributes),
            target,
            np.column_stack([cells[at][rows] for at in self.attributes]),
            given[rows].astype(int if target.nominal else float),
            rows + 1,
        )

    @cached_property
    def columns(self) -> list[ColumnFacts]:
        facts = []
        for at, name in enumerate(self.grid.names):
            kind, suggestion, missing = "ignored", None, 0
            if column := self.used.get(at):
                known = self._cells[at][~np.isnan(self._cells[at])]
                values = np.unique(known)
                missing, distinct = len(self.grid.rows) - len(known), len(values)
                kind = "nominal" if column.nominal else "numeric"
                is_serial = column.nominal or (np.diff(known) == 1).all()
                if is_serial and distinct == len(self.grid.rows) > _LISTED:
                    suggestion = "ignored"
                elif not column.nominal and are_few_integers(known):
                    suggestion = "nominal"
            else:
                distinct = len(set(self.grid.column(at)))
            facts.append(ColumnFacts(name, kind, at == self.target, distinct, missing, suggestion))
        return facts

    @property
    def notes(self) -> list[str]:
        """What was assumed or left out, and what may be wrong."""
        notes = [*self.grid.notes, *self._assumed]
        if dropped := len(self.grid.rows) - len(self.data):
            notes.append(f"Left out for want of a target: {counted(dropped, 'row')}.")
        for kind, advice in (
            ("nominal", "Only a few integers, so perhaps nominal"),
            ("ignored", "Different in every row, like an id, so perhaps better ignored"),
        ):
            if names := [one.name for one in self.columns if one.suggestion == kind]:
                notes.append(f"{advice}: {listed(names)}.")
        if not (self.options.target or self.grid.has_header or self.columns[-1].kind == "ignored"):
            first, *others = (numerals.parse(one, self.spelling.mark) for one in self.grid.rows[0])
            if first is None and None not in others and not self.columns[0].suggestion:
                notes.append("Only column 1 holds words; if it is the class, use --target 1.")
        return notes

    def overview(self) -> Sheet:
        rows = [
            [
                f"{at}. {one.name}",
                one.kind + " target" * one.is_target,
                *(f"{count:,}" for count in (one.distinct, one.missing)),
                one.suggestion or "",
            ]
            for at, one in enumerate(self.columns, 1)
        ]
        headings = ["Column", "Type", "Values", "Missing", "Suggested"]
        return Sheet("Columns", f"{counted(len(self.data), 'row')}.", headings, rows)


def listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + ", …" * (len(names) > _LISTED)
