"""Fits the margin learner on all examples, and once more without each of a few folds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from textclf.models import margin_kernels as kernels
from textclf.models.base import NO_CLASS, Examples, Setup
from textclf.models.compiling import CACHE_LINE, frozen, indices, quickest
from textclf.models.duplicates import deal_folds, families_of
from textclf.models.margin_scales import Scales
from textclf.models.threads import CORES, side_by_side
from textclf.progress import Progress
from textclf.sparse import BLOCK, Array, Rows, offsets
from textclf.tables import ClassTable

# Words, header terms, runs in the text, runs in the headers, and shapes.
GROUP_WEIGHTS = np.array([1.0, 0.55, 1.0, 0.55, 0.3])
RIDGE = 1 / (2 * 5)  # the squared hinge loss with C = 5 adds this to the kernel's diagonal
FOLDS = 5
_TOLERANCE, _FOLD_TOLERANCE = 0.03, 0.06  # the root mean square of an epoch's steps, in margins
# Losing a fold seldom lowers a margin by more than the first, plus the second over the root of
# the number of examples.
_USUAL_FALL, _FALL_AMONG_FEW = 0.12, 5
_PLAIN_WORK = 500_000  # an example without compiling takes as long as so many entries with it


@dataclass(frozen=True)
class Folds:
    """By labelled example."""

    family: Array  # of near-duplicates, which share a fold
    fold: Array
    held_out: Array  # margins by the model that lacked the fold


@dataclass(frozen=True)
class Solution:
    """Arrays by example cover the labelled ones."""

    weights: ClassTable
    squared_scales: Array
    duals: Array
    margins: Array
    folds: Folds


def squared_lengths(examples: Examples) -> Array:
    filled = np.stack([rows.lengths > 0 for rows in examples.features], axis=1)
    lengths: Array = filled @ GROUP_WEIGHTS**2
    return lengths


class _Problem:
    """Its methods take a team: classes that are solved side by side in one table."""

    def __init__(self, examples: Examples, lanes: int) -> None:
        self._labels, self._lanes = examples.classes, lanes
        self._diagonal = squared_lengths(examples)
        features, self._columns = _renumbered(examples.features, lanes)
        self._width = max(rows.width for rows in features)
        self._groups = tuple(
            (frozen(rows.starts, np.int64), indices(rows.columns)) for rows in features
        )
        count, self._margins, self._descend = (
            quickest(kernel, _PLAIN_WORK * len(examples))
            for kernel in (kernels.count, kernels.margins, kernels.descend)
        )
        self.threads = 1 if count is kernels.count else CORES
        self.scales = Scales(self._labels, self._width, partial(count, self._groups))

    @property
    def columns(self) -> Array:
        """The features in use, as the examples number them."""
        used = self.scales.features
        return used if self._columns is None else self._columns[used]

    def signs(self, team: list[int]) -> Array:
        return np.where(self._labels[:, None] == team, 1.0, -1.0)

    def solve(
        self, team: list[int], squared_scales: Array, rows: Array, duals: Array, tolerance: float
    ) -> Array:
        """Improves the duals of these rows, and returns the table."""
        cells = np.zeros(self._width * self._lanes + CACHE_LINE, np.float32)
        first = -cells.ctypes.data % CACHE_LINE // cells.itemsize  # so no row lies in two lines
        table = cells[first : first - CACHE_LINE].reshape(-1, self._lanes)
        table[self.scales.features, -1] = squared_scales[:-1]
        about_rows = self._diagonal, rows, self.signs(team), duals
        self._descend(self._groups, GROUP_WEIGHTS, *about_rows, table, RIDGE, tolerance)
        return table

    def margins(self, team: list[int], table: Array, rows: Array) -> Array:
        found: Array = self._margins(self._groups, GROUP_WEIGHTS, rows, table)
        return found[:, : len(team)]

    def weights(self, team: list[int], table: Array) -> Iterator[tuple[Array, Rows]]:
        """Pieces of the sparse rows of the features in use."""
        used = self.scales.features
        for first in range(0, len(used), BLOCK):
            dense = table.take(used[first : first + BLOCK], axis=0)[:, : len(team)]
            nonzero = dense != 0
            classes = np.broadcast_to(np.array(team, np.int16), dense.shape)[nonzero]
            rows = Rows(offsets(nonzero.sum(1)), classes, dense[nonzero])
            yield np.arange(first, first + len(dense), dtype=np.int32), rows


def _renumbered(features: tuple[Rows, ...], lanes: int) -> tuple[tuple[Rows, ...], Array | None]:
    """Without gaps, if the smaller tables make up for the copy; and then the former numbers."""
    width = max(rows.width for rows in features)
    if sum(len(rows.columns) for rows in features) > width * lanes:
        return features, None
    in_use = np.zeros(width, bool)
    for rows in features:
        in_use[rows.columns] = True
    columns, numbers = np.flatnonzero(in_use).astype(np.int32), np.zeros(width, np.int32)
    numbers[columns] = np.arange(len(columns))
    return tuple(rows.with_columns(numbers[rows.columns]) for rows in features), columns


def _joined(pieces: list[tuple[Array, Rows]], count: int) -> Rows:
    """Empties the list as it goes, since the weights of many classes are large."""
    lengths = np.zeros(count, np.int64)
    for rows, piece in pieces:
        lengths[rows] += piece.lengths
    pieces.sort(key=lambda piece: -piece[0][0])
    return Rows.filled(lengths, np.float32, (pieces.pop() for _ in range(len(pieces))))


def solve_with_folds(examples: Examples, setup: Setup, progress: Progress) -> Solution:
    taught = np.flatnonzero(examples.classes != NO_CLASS)
    fold_of = np.full(len(examples), -1)
    labelled = examples.without_features().labelled()
    family = families_of(labelled)
    fold_of[taught] = deal_folds(labelled, family, setup.names, FOLDS, 0)
    # The order of the steps must not depend on the order of arrival.
    order = taught[np.argsort(labelled.hashes, kind="stable")]
    present = sorted(np.unique(labelled.classes).tolist(), key=setup.names.__getitem__)
    # With two classes, each one's solution is the other's with the signs turned.
    solved = present[:1] if len(present) == 2 else present
    lanes = kernels.LANES[len(solved) >= kernels.LANES[0]]
    teams = [solved[at : at + lanes - 1] for at in range(0, len(solved), lanes - 1)]
    problem = _Problem(examples, lanes)
    duals, margins, held_out = np.zeros((3, len(examples), len(setup.names)))
    left_out = [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of[taught])]
    squared = problem.scales.squared(taught[:0])

    def solve_whole(team: list[int]) -> list[tuple[Array, Rows]]:
        found = np.zeros((len(examples), len(team)))
        table = problem.solve(team, squared, order, found, _TOLERANCE)
        duals[:, team], margins[taught[:, None], team] = found, problem.margins(team, table, taught)
        if len(present) == 2:
            table[:, 1] = -table[:, 0]
        return list(problem.weights(present if len(present) == 2 else team, table))

    def solve_fold(job: tuple[list[int], Array, Array]) -> None:
        """Starts from the whole solution, and with only the examples that matter to that."""
        team, asked, scales = job
        safe = 1 + _USUAL_FALL + _FALL_AMONG_FEW / len(taught) ** 0.5
        needed = (problem.signs(team) * margins[:, team] < safe).any(1)
        needed[asked] = False
        start = np.ascontiguousarray(duals[:, team])
        table = problem.solve(team, scales, order[needed[order]], start, _FOLD_TOLERANCE)
        held_out[asked[:, None], team] = problem.margins(team, table, asked)

    report = partial(progress, "Fitting the margin")
    pieces, steps = [], len(teams) * (1 + len(left_out))
    with side_by_side(solve_whole, teams, problem.threads) as wholes:
        report(0, steps)
        folds_scales = [(asked, problem.scales.squared(asked)) for asked in left_out]
        for done, found in enumerate(wholes, 1):
            pieces += found
            report(done, steps)
    jobs = [(team, *fold) for team in teams for fold in folds_scales]
    with side_by_side(solve_fold, jobs, problem.threads) as solved_folds:
        for done, _ in enumerate(solved_folds, len(teams) + 1):
            report(done, steps)

    duals *= problem.signs(list(range(len(setup.names))))
    if len(present) == 2:
        for by_class in (duals, margins, held_out):
            by_class[:, present[1]] = -by_class[:, present[0]]
    table = ClassTable(problem.columns, _joined(pieces, len(squared)))
    folds = Folds(family, fold_of[taught], held_out[taught])
    return Solution(table, squared, duals[taught], margins[taught], folds)
