"""A number per column and class: a large part that never changes, and a small one that does."""

from collections.abc import Mapping

import numpy as np

from textclf.sparse import Array, Rows, positions, ranges

_LARGEST_MATRIX = 1 << 25  # cells


class Lookup:
    """Finds columns in a sorted array of them."""

    def __init__(self, columns: Array) -> None:
        self.columns = columns
        self._searched = 0
        self._places: Array | None = None

    def find(self, columns: Array) -> Array:
        """The place of each column, or the one after the last."""
        blank = len(self.columns)
        if self._places is None:
            self._searched += len(columns)
            if not blank or self._searched < self.columns[-1] // 20:
                found = positions(self.columns, columns)
                return np.where(found < 0, blank, found)
            # By now the searches have cost as much as a table that makes them needless.
            places = np.full(self.columns[-1] + 2, blank, np.int32)
            places[self.columns] = np.arange(blank)
            self._places = places
        return self._places.take(columns, mode="clip")


class ClassTable(Lookup):
    """Immutable and sparse, so that it can be mapped from a file at any number of classes."""

    def __init__(self, columns: Array, by_class: Rows) -> None:
        """`columns` are sorted, and `by_class` has a row for each and then a blank one."""
        super().__init__(columns)
        self.by_class = by_class
        self._read = 0
        self._matrix: Array | None = None

    @classmethod
    def of(cls, classes: Rows) -> "ClassTable":
        """From one sparse row per class."""
        columns, rows = classes.transposed()
        return cls(columns, rows.and_a_blank())

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> "ClassTable":
        return cls(arrays[name], Rows.from_arrays(arrays, name))

    def arrays(self, name: str) -> dict[str, Array]:
        return {name: self.columns, **self.by_class.arrays(name)}

    def dense(self, rows: Array, classes: int) -> Array:
        """Those rows as a matrix by classes."""
        self._read += len(rows)
        if self._matrix is None or self._matrix.shape[1] != classes:
            if self._read < len(self.by_class) or len(self.by_class) * classes > _LARGEST_MATRIX:
                return self._expanded(rows, classes)
            # Likewise, one dense copy is by now cheaper than expanding the same rows again.
            self._matrix = self._expanded(np.arange(len(self.by_class)), classes)
        return self._matrix.take(rows, axis=0)

    def _expanded(self, rows: Array, classes: int) -> Array:
        starts = self.by_class.starts[rows]
        lengths = self.by_class.starts[rows + 1] - starts
        entries = ranges(starts, lengths)
        cells = np.repeat(np.arange(0, len(rows) * classes, classes), lengths)
        cells += self.by_class.columns[entries]
        dense: Array = np.zeros(len(rows) * classes, self.by_class.values.dtype)
        dense[cells] = self.by_class.values[entries]
        return dense.reshape(-1, classes)


class Overlay:
    """Changes to a few columns. Adding and reading cost the same however many there are."""

    def __init__(self, dtype: type) -> None:
        self._places = np.zeros(1, np.int32)  # 0 for none; untouched pages take no memory
        self._values: Array = np.zeros((1, 0), dtype)
        self._used = 1

    @property
    def columns(self) -> Array:
        return np.flatnonzero(self._places)

    def add(self, columns: Array, values: Array) -> None:
        """`values` has a row by classes for each of the distinct columns."""
        if not len(columns):
            return
        if (width := int(columns.max()) + 2) > len(self._places):
            held, places = self.columns, np.zeros(width + width // 2, np.int32)
            places[held] = self._places[held]
            self._places = places
        new = columns[self._places[columns] == 0]
        self._places[new] = self._used + np.arange(len(new))
        self._used += len(new)
        rows, classes = self._values.shape
        if self._used > rows or values.shape[1] > classes:
            grown = np.zeros((2 * self._used, max(classes, values.shape[1])), self._values.dtype)
            grown[: min(rows, self._used), :classes] = self._values[: self._used]
            self._values = grown
        self._values[self._places[columns], : values.shape[1]] += values

    def add_to(self, dense: Array, columns: Array) -> None:
        if self._used > 1:
            places = self._places.take(columns, mode="clip")
            dense[:, : self._values.shape[1]] += self._values.take(places, axis=0)

    def sums(self, rows: Rows, classes: int) -> Array:
        """Of the changes to each row's columns."""
        sums = np.zeros((len(rows), classes), self._values.dtype)
        if self._used > 1:
            places = self._places.take(rows.columns, mode="clip")
            changed = Rows.without_values(rows.starts, places).keep(places > 0)
            sums[:, : self._values.shape[1]] = changed.sums(self._values.take(changed.columns, 0))
        return sums
