"""The margin learner's loops. See `compiling` for how each runs with Numba and without.

The loops wait for memory, not for arithmetic. So several classes are solved side by side, in a
table with a row for each feature: a lane for its weight in each class, and last its squared scale.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from textclf.models.compiling import Packed, prefetch, primitive, vector_primitive
from textclf.sparse import Array, Rows

Groups = tuple[tuple[Array, Array], ...]  # the starts and columns of rows without values

LANES = (4, 16)  # the widths that a table may have
_MOST_EPOCHS = 200
_AHEAD = 12  # features
_RESTING = 0.05  # an example this far beyond the margin sits out until the others have converged


def _named_rows(builder: Any, table: Any, columns: Any, lanes: Any) -> Iterator[tuple[Any, Any]]:
    """Emits a loop for each width. Yields where a row of the table is, and a copy of `lanes`."""
    from llvmlite import ir
    from numba.core import cgutils

    for width in LANES:
        vector = ir.VectorType(ir.FloatType(), width).as_pointer()
        with builder.if_then(builder.icmp_signed("==", lanes.nitems, lanes.nitems.type(width))):
            rows, given = builder.bitcast(table.data, vector), builder.bitcast(lanes.data, vector)
            held = cgutils.alloca_once_value(builder, builder.load(given, align=4))
            with cgutils.for_range(builder, columns.nitems) as loop:
                column = builder.load(builder.gep(columns.data, [loop.index]))
                yield builder.gep(rows, [builder.zext(column, loop.index.type)]), held
            builder.store(builder.load(held), given, align=4)


def _emit_sum(builder: Any, *arrays: Any) -> None:
    for row, total in _named_rows(builder, *arrays):
        builder.store(builder.fadd(builder.load(total), builder.load(row, align=4)), total)


@vector_primitive(_emit_sum)
def _sum_rows(table: Array, columns: Array, total: Array) -> None:
    total += np.ones(len(columns), np.float32) @ table.take(columns, axis=0)


def _emit_shift(builder: Any, *arrays: Any) -> None:
    from llvmlite import ir

    for row, multiples in _named_rows(builder, *arrays):
        old = builder.load(row, align=4)
        last = ir.VectorType(ir.IntType(32), old.type.count)([old.type.count - 1] * old.type.count)
        shift = builder.fmul(builder.shuffle_vector(old, old, last), builder.load(multiples))
        builder.store(builder.fadd(old, shift), row, align=4)


@vector_primitive(_emit_shift)
def _shift_rows(table: Array, columns: Array, multiples: Array) -> None:
    """Adds to each lane a multiple of the last."""
    rows = table.take(columns, axis=0)
    table[columns] = rows + rows[:, -1:] * multiples


def _count_loop(counts: Array, columns: Array, met: Array) -> int:
    new = 0
    for column in columns:
        met[new] = column
        new += counts[column] == 0
        counts[column] += 1
    return new


@primitive(_count_loop)
def _count(counts: Array, columns: Array, met: Array) -> int:
    """Lists in `met` the columns that had no count, and returns their number."""
    new = columns[counts[columns] == 0]
    met[: len(new)] = new
    counts[columns] += 1
    return len(new)


def count(groups: Groups, zeros: Array, rows: Array) -> tuple[Array, Array]:
    """The features that the rows have, and how many have each. `zeros` is left as it was."""
    met, used = np.empty(len(zeros) + 1, np.int32), 0
    for group in range(len(groups)):
        starts, columns = groups[group]
        for row in rows:
            used += _count(zeros, columns[starts[row] : starts[row + 1]], met[used:])
    met = met[:used].copy()
    counts = zeros[met]
    zeros[met] = 0
    return met, counts


@primitive()
def _margins(groups: Groups, lengths: Array, row: int, table: Array) -> tuple[Array, Array]:
    """By lane, and the factors that give the row's groups their lengths."""
    found, factors = np.zeros(table.shape[1]), np.empty(len(groups))
    sums = np.empty(table.shape[1], np.float32)
    for group in range(len(groups)):
        starts, columns = groups[group]
        prefetch(columns[starts[row] : starts[row + 1]])
    for group in range(len(groups)):
        starts, columns = groups[group]
        sums[:] = 0
        _sum_rows(table, columns[starts[row] : starts[row + 1]], sums)
        factors[group] = lengths[group] / np.sqrt(max(sums[-1], 1e-30))
        found += factors[group] * sums
    return found, factors


@primitive()
def _step(groups: Groups, factors: Array, row: int, sizes: Array, table: Array) -> None:
    multiples = np.zeros(table.shape[1], np.float32)
    for group in range(len(groups)):
        starts, columns = groups[group]
        for lane in range(len(sizes)):
            multiples[lane] = factors[group] * sizes[lane]
        _shift_rows(table, columns[starts[row] : starts[row + 1]], multiples)


def margins(groups: Groups, lengths: Array, rows: Array, table: Array) -> Array:
    found = np.empty((len(rows), table.shape[1]))
    for at in range(len(rows)):
        for lane, margin in enumerate(_margins(groups, lengths, rows[at], table)[0]):
            found[at, lane] = margin
    return found


def descend(
    groups: Groups,
    lengths: Array,
    diagonal: Array,
    rows: Array,
    signs: Array,
    duals: Array,
    table: Array,
    ridge: float,
    tolerance: float,
) -> None:
    """Dual coordinate descent on the squared hinge loss (Hsieh and others, 2008).

    It starts from the given duals and a table without weights.
    """
    for row in rows:
        if duals[row].any():
            factors = _margins(groups, lengths, row, table)[1]
            _step(groups, factors, row, signs[row] * duals[row], table)
    resting, sizes = np.zeros(len(signs), np.bool_), np.empty(signs.shape[1])
    stride = 0
    for _ in range(_MOST_EPOCHS):
        # Another order each epoch converges much sooner than a fixed one.
        stride += int(0.618 * len(rows)) + 1
        while len(rows) and math.gcd(stride, len(rows)) > 1:
            stride += 1
        excess, was_resting = np.zeros(len(sizes)), False
        for at in range(len(rows)):
            row = rows[at * stride % len(rows)]
            if resting[row]:
                was_resting = True
                continue
            found, factors = _margins(groups, lengths, row, table)
            resting[row] = True
            for lane in range(len(sizes)):
                gradient = signs[row, lane] * found[lane] - 1 + ridge * duals[row, lane]
                change = max(-duals[row, lane], -gradient / (diagonal[row] + ridge))
                duals[row, lane] += change
                sizes[lane] = signs[row, lane] * change
                if change != 0:
                    excess[lane] += (change * (diagonal[row] + ridge)) ** 2 - tolerance**2
                if change != 0 or gradient <= _RESTING:
                    resting[row] = False
            if sizes.any():
                _step(groups, factors, row, sizes, table)
        if not (excess > 0).any():
            if not was_resting:
                return
            resting[:] = False


def _sum_weights_loop(table: Packed, starts: Array, features: Array, classes: int) -> Array:
    sums = np.zeros((len(starts) - 1, classes))
    bounds, columns, values = table
    for row in range(len(sums)):
        own, total = features[starts[row] : starts[row + 1]], sums[row]
        firsts, stops = bounds[own], bounds[1:][own]  # in one go, so that the waits overlap
        for at in range(len(own)):
            ahead = min(at + _AHEAD, len(own) - 1)
            prefetch(columns[firsts[ahead] : stops[ahead]])
            prefetch(values[firsts[ahead] : stops[ahead]])
            for entry in range(np.uint64(firsts[at]), np.uint64(stops[at])):
                total[columns[entry]] += values[entry]
    return sums


@primitive(_sum_weights_loop)
def sum_weights(table: Packed, starts: Array, features: Array, classes: int) -> Array:
    """For each run of features, the sum of their sparse rows of weights."""
    weights = Rows(*table).take(features)
    cells = np.repeat(np.arange(len(starts) - 1) * classes, np.diff(weights.starts[starts]))
    sums = np.bincount(cells + weights.columns, weights.values, (len(starts) - 1) * classes)
    return sums.reshape(-1, classes)
