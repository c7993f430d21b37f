"""Multinomial naive Bayes over word positions, which ignores the words that it has never seen."""

from collections.abc import Mapping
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
from textclf.sparse import Array, Rows, distinct
from textclf.tables import ClassTable, Overlay

_CELLS_AT_ONCE = 1 << 20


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

    def log_probabilities(self, examples: Examples, setup: Setup) -> tuple[Array, Array]:
        """log P(term | class) by class and entry, and which entries are of terms that were seen."""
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
        with np.errstate(divide="ignore"):
            logs = np.log(counts.T + smoothing).take(local, axis=1)
            logs[own_class, own] = np.log(counts[local[own], own_class] - own_count + smoothing)
        # A class of empty messages gives every word 0/0, which counts as 0.
        log_denominators = np.log(np.where(denominators > 0, denominators, 1))
        logs -= np.repeat(log_denominators.T, rows.lengths, axis=1)
        return logs, known

    def _weights(self, examples: Examples, setup: Setup) -> Array:
        logs, known = self.log_probabilities(examples, setup)
        logs[:, ~known] = 0
        logs *= examples.counts.values
        return logs.T

    def score(self, examples: Examples, setup: Setup) -> Scores:
        priors = log_priors(self.sizes, examples.classes, setup)
        values = priors.copy()
        for rows, block in examples.without_features().chunks(_CELLS_AT_ONCE // len(setup.names)):
            values[rows] += block.counts.sums(self._weights(block, setup))
        return Scores(values, priors)

    def explain(self, example: Examples, setup: Setup) -> Evidence:
        priors = log_priors(self.sizes, example.classes, setup)
        weights = self._weights(example, setup)
        scores = Scores(priors + example.counts.sums(weights), priors)
        return Evidence(scores, priors[0], weights)
