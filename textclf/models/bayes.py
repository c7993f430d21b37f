"""Multinomial naive Bayes over word positions, which ignores the words that it has never seen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from textclf.models.base import (
    NO_CLASS,
    Evidence,
    Examples,
    Scores,
    Setup,
    resized,
    without_own,
)
from textclf.models.priors import log_priors
from textclf.progress import Progress, silent
from textclf.sparse import BLOCK, Array, Rows, distinct
from textclf.tables import ClassTable, Overlay

_CELLS_AT_ONCE = 1 << 24  # entries times classes; only the distinct terms' cells are held

# How many times each entry counts, given which entries are of terms that were seen.
Multiples = Callable[[Rows, Array], Array]


@dataclass(frozen=True)
class _Likelihoods:
    """log P(term | class) for some examples, kept by term since many entries share each."""

    rows: Rows  # their columns index `numerators`
    known: Array  # by entry
    numerators: Array  # by class and term
    denominators: Array  # by class and example
    own: Array  # the entries of examples that are left out
    own_class: Array
    own_numerators: Array

    def by_entry(self, first: int, stop: int) -> Array:
        """For a run of classes."""
        logs: Array = self.numerators[first:stop].take(self.rows.columns, axis=1)
        among = np.flatnonzero((first <= self.own_class) & (self.own_class < stop))
        logs[self.own_class[among] - first, self.own[among]] = self.own_numerators[among]
        logs -= np.repeat(self.denominators[first:stop], self.rows.lengths, axis=1)
        return logs

    def weights(self, multiples: Array, first: int, stop: int) -> Array:
        logs = self.by_entry(first, stop)
        logs[:, np.flatnonzero(~self.known)] = 0
        logs *= multiples
        return logs.T


@dataclass
class Bayes:
    """Integer counts are the state, so unlearning and leaving one out are exact subtractions."""

    fitted: ClassTable
    sizes: Array  # examples per class
    positions: Array  # word positions per class
    vocabulary: int  # terms with a count in some class
    # Kept apart from `fitted`, which may be a read-only map of millions of terms.
    changes: Overlay = field(default_factory=lambda: Overlay(np.int64))

    @classmethod
    def fit(cls, examples: Examples, setup: Setup, progress: Progress = silent) -> "Bayes":
        members = (np.flatnonzero(examples.classes == at) for at in range(len(setup.names)))
        counts = Rows.stack([examples.counts.take(rows).total() for rows in members])
        table = ClassTable.of(counts)
        sizes = np.bincount(examples.classes, minlength=len(setup.names))
        return cls(table, sizes, counts.sums(counts.values), len(table.columns))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Bayes":
        table = ClassTable.from_arrays(arrays, "counts")
        return cls(table, arrays["sizes"], arrays["positions"], len(table.columns))

    def arrays(self) -> dict[str, Array]:
        return self.fitted.arrays("counts") | {"sizes": self.sizes, "positions": self.positions}

    def without(self, examples: Examples, setup: Setup) -> "Bayes":
        """A fitted model less many of its examples, which takes less than fitting the rest."""
        part, cells = Bayes.fit(examples, setup), self.fitted.by_class
        taken, classes = part.fitted.by_class, len(setup.names)
        rows = taken.spread(np.append(self.fitted.find(part.fitted.columns), 0)).astype(np.int64)
        numbers = cells.owners().astype(np.int64) * classes + cells.columns
        counts = cells.values.copy()
        counts[np.searchsorted(numbers, rows * classes + taken.columns)] -= taken.values
        return Bayes(
            ClassTable(self.fitted.columns, cells.with_values(counts)),
            self.sizes - part.sizes,
            self.positions - part.positions,
            int(np.count_nonzero(cells.sums(counts))),
        )

    def learn(self, examples: Examples, setup: Setup) -> None:
        self._count(examples, len(setup.names), 1)

    def unlearn(self, examples: Examples, setup: Setup) -> None:
        self._count(examples, len(setup.names), -1)

    def _count(self, examples: Examples, classes: int, sign: int) -> None:
        rows = examples.counts
        columns, local = distinct(rows.columns)
        cells = local.astype(np.int64) * classes + rows.spread(examples.classes)
        sums = np.bincount(cells, rows.values, len(columns) * classes)
        change = sign * sums.astype(np.int64).reshape(-1, classes)
        before = self.counts(columns, classes).sum(1)
        self.vocabulary += int(np.count_nonzero(before + change.sum(1)) - np.count_nonzero(before))
        self.changes.add(columns, change)
        added = np.bincount(examples.classes, minlength=classes)
        self.sizes = resized(self.sizes, classes) + sign * added
        self.positions = resized(self.positions, classes) + change.sum(0)

    def counts(self, columns: Array, classes: int) -> Array:
        """How often each of these terms occurs in each class."""
        counts = self.fitted.dense(self.fitted.find(columns), classes).astype(np.int64, copy=False)
        self.changes.add_to(counts, columns)
        return counts

    def term_totals(self, class_: int | None, classes: int) -> Rows:
        """One row with every term's count, in one class or in all."""
        wanted = np.ones(classes, int) if class_ is None else np.arange(classes) == class_
        cells, changed = self.fitted.by_class, self.changes.columns
        changes = np.zeros((len(changed), classes), np.int64)
        self.changes.add_to(changes, changed)
        fitted = Rows.single(
            self.fitted.columns, cells.sums(cells.values * wanted[cells.columns])[:-1]
        )
        return Rows.stack([fitted, Rows.single(changed, changes @ wanted)]).total()

    def _likelihoods(self, examples: Examples, setup: Setup) -> _Likelihoods:
        rows, smoothing, classes = examples.counts, setup.settings.smoothing, len(setup.names)
        columns, local = distinct(rows.columns)
        counts = self.counts(columns, classes)
        own_class = rows.spread(examples.classes)
        own = np.flatnonzero(own_class != NO_CLASS)
        learned = examples.original.counts if examples.original else rows
        own_counts = learned.values_at(rows.columns) if examples.original else rows.values
        own_class, own_count = own_class[own], own_counts[own]

        seen = counts.sum(1)[local]
        seen[own] -= own_count
        known = seen > 0
        # The words that only this example has leave the vocabulary with it.
        if examples.original:
            lone = learned.sums(self.counts(learned.columns, classes).sum(1) == learned.values)
        else:
            lone = rows.sums(~known)
        vocabulary = self.vocabulary - lone * (examples.classes != NO_CLASS)
        lengths = learned.sums(learned.values)
        positions = without_own(resized(self.positions, classes), examples.classes, lengths)
        denominators = positions + smoothing * vocabulary[:, None]
        numerators = np.add(counts.T, smoothing, dtype=np.float64, order="C")
        with np.errstate(divide="ignore"):
            np.log(numerators, out=numerators)
            own_numerators = np.log(counts[local[own], own_class] - own_count + smoothing)
        # A class of empty messages gives every word 0/0, which counts as 0.
        denominators = np.log(np.where(denominators > 0, denominators, 1)).T
        return _Likelihoods(
            rows.with_columns(local),
            known,
            numerators,
            denominators,
            own,
            own_class,
            own_numerators,
        )

    def log_probabilities(self, examples: Examples, setup: Setup) -> tuple[Array, Array]:
        """log P(term | class) by class and entry, and which entries are of terms that were seen."""
        found = self._likelihoods(examples, setup)
        return found.by_entry(0, len(setup.names)), found.known

    def weights(self, examples: Examples, setup: Setup, multiples: Multiples) -> Array:
        """Each entry's multiple of its log probability in each class, or 0 if it was not seen."""
        found = self._likelihoods(examples, setup)
        return found.weights(multiples(found.rows, found.known), 0, len(setup.names))

    def sums(self, examples: Examples, setup: Setup, multiples: Multiples) -> Array:
        """Of each example's `weights`, a few classes at a time so that they stay in the cache."""
        sums = np.zeros((len(examples), classes := len(setup.names)))
        entries = min(BLOCK, _CELLS_AT_ONCE // classes)
        for rows, block in examples.without_features().chunks(entries):
            found = self._likelihoods(block, setup)
            times, step = multiples(found.rows, found.known), 1 + BLOCK // (len(found.known) + 1)
            for first in range(0, classes, step):
                weights = found.weights(times, first, first + step)
                sums[rows, first : first + step] = found.rows.sums(weights)
        return sums

    def score(self, examples: Examples, setup: Setup) -> Scores:
        priors = log_priors(self.sizes, examples.classes, setup)
        return Scores(priors + self.sums(examples, setup, _positions), priors)

    def explain(self, example: Examples, setup: Setup) -> Evidence:
        priors = log_priors(self.sizes, example.classes, setup)
        weights = self.weights(example, setup, _positions)
        scores = Scores(priors + example.counts.sums(weights), priors)
        return Evidence(scores, priors[0], weights)


def _positions(rows: Rows, _: Array) -> Array:
    return rows.values.astype(np.float64)
