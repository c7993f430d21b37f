"""Sparse rows on NumPy alone: importing scipy.sparse takes longer than judging a message."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK = 1 << 18  # entries whose temporaries stay in the processor's cache


def offsets(lengths: Array) -> Array:
    """Where each of several consecutive runs starts, and then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of `arange(start, start + length)` for each pair."""
    placed = offsets(lengths)
    indices: Array = np.repeat(starts - placed[:-1], lengths)
    indices += np.arange(placed[-1])
    return indices


def runs_of(starts: Array, entries: int) -> list[slice]:
    """Divides rows that have these offsets into runs with about so many entries."""
    cuts = np.searchsorted(starts, np.arange(entries, starts[-1], entries))
    return [slice(*run) for run in pairwise(sorted({0, *cuts.tolist(), len(starts) - 1}))]


def run_starts(ordered: Array) -> Array:
    """The indices at which a new value begins in a sorted array."""
    begins = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=begins[1:])
    return np.flatnonzero(begins)


def positions(ordered: Array, wanted: Array) -> Array:
    """The index of each wanted value in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    found = np.searchsorted(ordered, wanted.astype(ordered.dtype, copy=False))
    np.minimum(found, len(ordered) - 1, out=found)
    found[ordered[found] != wanted] = -1
    return found


def sort_order(values: Array) -> tuple[Array, Array]:
    """Non-negative 32-bit values, sorted, and their stable argsort."""
    # Sorting value and index as one integer is several times quicker than argsort.
    packed = values.astype(np.int64) << 32
    packed |= np.arange(len(values))
    packed.sort()
    return (packed >> 32).astype(values.dtype), packed & 0xFFFFFFFF


def groups(ordered: Array, order: Array) -> tuple[Array, Array]:
    """From values and the order that sorted them: a member of each run, and each value's run."""
    begins = run_starts(ordered)
    numbers = np.arange(len(begins), dtype=np.int32)
    group = np.empty(len(order), np.int32)
    group[order] = np.repeat(numbers, np.diff(begins, append=len(order)))
    return order[begins], group


def distinct(values: Array) -> tuple[Array, Array]:
    """The sorted distinct values, and the index of each given value among them."""
    members, group = groups(*sort_order(values))
    return values[members], group


@dataclass(frozen=True)
class Rows:
    """Compressed sparse rows of no fixed width. A row names a column at most once."""

    starts: Array
    columns: Array
    values: Array

    @classmethod
    def blank(cls, count: int = 0) -> "Rows":
        return cls(np.zeros(count + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.int32))

    @classmethod
    def single(cls, columns: Array, values: Array) -> "Rows":
        return cls(np.array([0, len(columns)]), columns.astype(np.int32, copy=False), values)

    @classmethod
    def tally(cls, rows: Array, columns: Array, count: int, bits: int = 31) -> "Rows":
        """`count` rows that say how often each (row, column) pair occurs, in column order.

        The columns fit in so many bits. Pairs that fit in 32 sort twice as fast.
        """
        dtype: Any = np.uint32 if (count + 1) << bits < 2**32 else np.uint64
        pairs = rows.astype(dtype) << bits
        pairs |= columns.astype(dtype, copy=False)
        pairs.sort()
        begins = run_starts(pairs)
        counts = np.diff(begins, append=len(pairs)).astype(np.int32)
        pairs = pairs[begins]
        starts = np.searchsorted(pairs, np.arange(count + 1, dtype=dtype) << bits)
        return cls(starts, (pairs & ((1 << bits) - 1)).astype(np.int32), counts)

    @classmethod
    def stack(cls, blocks: Sequence["Rows"]) -> "Rows":
        if len(blocks) < 2:
            return blocks[0] if blocks else cls.blank()
        return cls(
            offsets(np.concatenate([block.lengths for block in blocks])),
            np.concatenate([block.columns for block in blocks]),
            np.concatenate([block.values for block in blocks]),
        )

    @classmethod
    def without_values(cls, starts: Array, columns: Array) -> "Rows":
        """Rows that only name columns. Their values take no memory."""
        return cls(starts, columns, np.empty((len(columns), 0), np.int8))

    @classmethod
    def filled(cls, lengths: Array, dtype: Any, pieces: Iterable[tuple[Array, "Rows"]]) -> "Rows":
        """Rows of known lengths, from pieces that each continue the rows that they list."""
        starts = offsets(lengths)
        ends = starts[:-1].copy()
        columns, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], dtype)
        for rows, piece in pieces:
            entries = ranges(ends[rows], piece.lengths)
            columns[entries], values[entries] = piece.columns, piece.values
            ends[rows] += piece.lengths
        return cls(starts, columns, values)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> "Rows":
        return cls(*(arrays[f"{name}.{part}"] for part in ("starts", "columns", "values")))

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.{part}": array for part, array in vars(self).items()}

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    @property
    def width(self) -> int:
        return int(self.columns.max(initial=-1)) + 1

    def spread(self, per_row: Array) -> Array:
        """Each row's value, repeated for each of its entries."""
        return np.repeat(per_row, self.lengths, axis=0)

    def owners(self) -> Array:
        """The row of each entry."""
        return self.spread(np.arange(len(self), dtype=np.int32))

    def sums(self, per_entry: Array) -> Array:
        """Adds up one value, or one vector, per entry within each row."""
        dtype = np.float64 if per_entry.dtype.kind == "f" else np.int64
        totals = np.zeros((len(self), *per_entry.shape[1:]), dtype)
        filled = np.flatnonzero(self.lengths)
        if len(filled):
            totals[filled] = np.add.reduceat(per_entry, self.starts[filled], dtype=dtype)
        return totals

    def norms(self) -> Array:
        norms: Array = np.sqrt(self.sums(np.square(self.values, dtype=np.float64)))
        return norms

    def with_values(self, values: Array) -> "Rows":
        return Rows(self.starts, self.columns, values)

    def and_a_blank(self) -> "Rows":
        """With an empty last row, for look-ups that find nothing."""
        return Rows(np.append(self.starts, self.starts[-1]), self.columns, self.values)

    def as_ones(self) -> "Rows":
        return self.with_values(np.ones(len(self.columns), np.int8))

    def with_columns(self, columns: Array) -> "Rows":
        return Rows(self.starts, columns.astype(np.int32, copy=False), self.values)

    def between(self, first: int, stop: int) -> "Rows":
        starts = self.starts[first : stop + 1]
        entries = slice(starts[0], starts[-1])
        return Rows(starts - starts[0], self.columns[entries], self.values[entries])

    def take(self, rows: Array) -> "Rows":
        if len(rows) and (np.diff(rows) == 1).all():
            return self.between(rows[0], rows[-1] + 1)
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = offsets(lengths)
        columns = np.empty(starts[-1], self.columns.dtype)
        values = np.empty((starts[-1], *self.values.shape[1:]), self.values.dtype)
        for block in runs_of(starts, BLOCK):
            entries = ranges(self.starts[rows[block]], lengths[block])
            placed = slice(starts[block.start], starts[block.stop])
            columns[placed] = self.columns.take(entries)
            if values.size:
                values[placed] = self.values.take(entries)
        return Rows(starts, columns, values)

    def keep(self, entries: Array) -> "Rows":
        """The same rows with only the entries that a mask marks."""
        kept = np.flatnonzero(entries)
        starts = np.searchsorted(kept, self.starts)
        return Rows(starts, self.columns.take(kept), self.values.take(kept, axis=0))

    def chunks(self, entries: int = BLOCK) -> Iterator[tuple[slice, "Rows"]]:
        """Consecutive blocks of about so many entries, which keep temporaries small."""
        for block in runs_of(self.starts, entries):
            yield block, self.between(block.start, block.stop)

    def by_entry(self, work: Callable[["Rows"], Array], dtype: type) -> Array:
        """One value for each entry, worked out block by block."""
        found: Array = np.empty(len(self.columns), dtype)
        for rows, block in self.chunks():
            found[self.starts[rows.start] : self.starts[rows.stop]] = work(block)
        return found

    def values_at(self, columns: Array) -> Array:
        """Of a single row: its value or vector in each of these columns, or zero."""
        order = np.argsort(self.columns)
        found = positions(self.columns[order], columns)
        values = np.zeros((len(columns), *self.values.shape[1:]), self.values.dtype)
        values[found >= 0] = self.values[order[found[found >= 0]]]
        return values

    def frequencies(self) -> tuple[Array, Array]:
        """The columns in use, sorted, and how many rows name each."""
        total = self.with_values(np.broadcast_to(1, len(self.columns))).total()
        return total.columns, total.values

    def total(self) -> "Rows":
        """The sum of all rows, as one row without zeros."""
        dtype = np.int64 if self.values.dtype.kind == "i" else np.float64
        if (width := self.width) <= 4 * len(self.columns):
            columns, local = np.arange(width, dtype=np.int32), self
        else:  # a few rows must not cost the width of the vocabulary
            columns, places = distinct(self.columns)
            local = self.with_columns(places)
        sums = np.zeros(len(columns), dtype)
        for _, block in local.chunks():
            np.add.at(sums, block.columns, block.values.astype(dtype))
        used = np.flatnonzero(sums)
        return Rows.single(columns[used], sums[used])

    def transposed(self) -> tuple[Array, "Rows"]:
        """The columns in use, sorted, and for each of them a row of the rows that name it."""
        ordered, order = sort_order(self.columns)
        begins = run_starts(ordered)
        starts = np.append(begins, len(order))
        return ordered[begins], Rows(starts, self.owners()[order], self.values[order])


class Growing:
    """Joins blocks of rows as they come, which takes half the memory that stacking them would."""

    def __init__(self, count: int) -> None:
        """`count` rows will come."""
        self._starts, self._count = np.zeros(count + 1, np.int64), 0
        self._columns: Array = np.empty(0, np.int32)
        self._values: Array = np.empty(0, np.int8)

    def add(self, block: Rows) -> None:
        first, count = self._starts[self._count], self._count + len(block)
        stop = first + len(block.columns)
        if stop > len(self._columns) or not self._count:
            # Twice what is expected, since pages that are never touched take no memory.
            room = stop + 2 * stop * (len(self._starts) - 1 - count) // max(count, 1)
            columns = np.empty(room, np.int32)
            values = np.empty((room, *block.values.shape[1:]), block.values.dtype)
            if first:
                columns[:first], values[:first] = self._columns[:first], self._values[:first]
            self._columns, self._values = columns, values
        self._columns[first:stop], self._values[first:stop] = block.columns, block.values
        self._starts[self._count : count + 1], self._count = block.starts + first, count

    def rows(self) -> Rows:
        stop = self._starts[-1]
        return Rows(self._starts, self._columns[:stop], self._values[:stop])
