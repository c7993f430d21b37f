"""Naive Bayes with a table for each nominal attribute, and a normal curve for each numeric one."""

import math

import numpy as np

from textclf.display import percent, probability, product
from textclf.errors import TextclfError
from textclf.evaluation.exhibits import Sheet, number
from textclf.models.base import Scores
from textclf.models.priors import log_priors
from textclf.models.verdicts import Verdict, Verdicts
from textclf.progress import Progress, silent
from textclf.sparse import Array
from textclf.tabular.dataset import Dataset
from textclf.tabular.method import SHOWN_ROWS, Method
from textclf.tabular.settings import TableSettings

_LEAST_VARIANCE = 1e-9  # as a share of the attribute's own, so that units do not matter
_BLOCK = 4096


class Counts:
    def __init__(self, data: Dataset, at: int, settings: TableSettings) -> None:
        self.column, self._settings = data.attributes[at], settings
        known = ~np.isnan(data.cells[:, at])
        shape = len(self.column.values or ()) + 1, len(data.names)
        places = data.cells[known, at].astype(int) * shape[1] + data.given[known]
        self.counts = np.bincount(places, minlength=math.prod(shape)).reshape(shape)
        self.seen, self.totals = np.flatnonzero(self.counts.any(1)), self.counts.sum(0)

    def _probabilities(self, counts: Array, totals: Array) -> Array:
        smoothing, values = self._settings.smoothing, max(len(self.seen), 1)
        wholes = totals + smoothing * values
        # A class that never has this attribute favours no value of it.
        shares = np.where(totals > 0, (counts + smoothing) / np.maximum(wholes, 1), 1 / values)
        return np.where(shares > 0, shares, self._settings.zero)

    def logs(self, cells: Array, itself: Array) -> Array:
        """By row and class; NaN where the attribute is skipped."""
        missing = np.isnan(cells)
        counts = self.counts[np.where(missing, -1, cells).astype(int)] - itself * ~missing[:, None]
        with np.errstate(divide="ignore"):
            logs = np.log(self._probabilities(counts, self.totals - itself))
        logs[~counts.any(1)] = np.nan
        return logs

    def sum_for(self, cell: float, class_: int) -> str:
        count, total = self.counts[int(cell), class_], self.totals[class_]
        smoothing, value = self._settings.smoothing, self._probabilities(count, total)
        if not total:
            return f"1/{len(self.seen)} = {probability(float(value))}"
        if smoothing:
            count, total = f"({count}+{smoothing:g})", f"({total}+{len(self.seen)}×{smoothing:g})"
        sign = "→" if not smoothing and not count and value else "="
        return f"{count}/{total} {sign} {probability(float(value))}"

    def rows(self, classes: Array) -> list[list[str]]:
        return [
            [self.column.text(value), *(self.sum_for(value, class_) for class_ in classes)]
            for value in self.seen[:SHOWN_ROWS]
        ]


class Normal:
    def __init__(self, data: Dataset, at: int, settings: TableSettings) -> None:
        self.column = data.attributes[at]
        known = ~np.isnan(data.cells[:, at])
        values, given, classes = data.cells[known, at], data.given[known], len(data.names)
        self._counts = np.bincount(given, minlength=classes)
        self._means = np.bincount(given, values, classes) / np.maximum(self._counts, 1)
        self._squares = np.bincount(given, (values - self._means[given]) ** 2, classes)
        self._varies = len(values) > 0 and values.min() < values.max()

    def _curves(self, cells: Array, itself: Array) -> tuple[Array, Array]:
        """Means and variances by row and class."""
        itself = itself & ~np.isnan(cells)[:, None]
        counts, gaps = self._counts - itself, np.where(itself, cells[:, None] - self._means, 0)
        some = np.maximum(counts, 1)
        means = self._means - gaps / some
        squares = np.maximum(self._squares - gaps**2 * self._counts / some, 0) * (counts > 1)
        shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
        mean = (shares * means).sum(1, keepdims=True)
        variance = (shares * (squares / some + (means - mean) ** 2)).sum(1, keepdims=True)
        # A class that never has this attribute takes the curve of all classes.
        variances = np.where(counts > 0, squares / some, variance) + _LEAST_VARIANCE * variance
        return np.where(counts > 0, means, mean), np.maximum(variances, 1e-300)

    def logs(self, cells: Array, itself: Array) -> Array:
        if not self._varies:
            return np.full(itself.shape, np.nan)
        rows = slice(None if itself.any() else 1)  # unless left out, all rows meet the same curves
        means, variances = self._curves(cells[rows], itself[rows])
        with np.errstate(over="ignore"):
            logs: Array = -(
                np.log(math.tau * variances) + (cells[:, None] - means) ** 2 / variances
            )
        return logs / 2

    def _fitted(self) -> tuple[Array, Array]:
        means, variances = self._curves(np.zeros(1), np.zeros((1, len(self._counts)), bool))
        return means[0], np.sqrt(variances[0]) * self._varies

    def sum_for(self, cell: float, class_: int) -> str:
        mean, deviation = (number(part[class_]) for part in self._fitted())
        log = self.logs(np.array([cell]), np.zeros((1, len(self._counts)), bool))[0, class_]
        return f"N({mean}, {deviation}) gives {product(log)}"

    def rows(self, classes: Array) -> list[list[str]]:
        parts = zip(("mean", "standard deviation"), self._fitted(), strict=True)
        return [[name, *map(number, part[classes])] for name, part in parts]


class Bayes(Method):
    """A missing value is skipped, and so is one that no training row has."""

    def _fit(self, progress: Progress) -> None:
        data, settings = self.data, self.settings
        if settings.zero * len(data) >= 1:
            raise TextclfError(
                f"{settings.zero:g} would outweigh a value seen once in {len(data):,} rows;"
                f" replace zero by less than {1 / len(data):.2g}."
            )
        self.tables = [
            (Counts if column.nominal else Normal)(data, at, settings)
            for at, column in enumerate(data.attributes)
        ]

    @property
    def parameters(self) -> int:
        """The numbers in the attributes' tables. The priors come on top."""
        rows = sum(len(one.seen) if isinstance(one, Counts) else 2 for one in self.tables)
        return rows * int(np.count_nonzero(self.sizes))

    def entangled(self) -> Array:
        # Subtracting an outlier from a variance leaves mostly rounding error.
        return self.data.lone_extremes()

    def predict(
        self, cells: Array, own: Array | None = None, progress: Progress = silent
    ) -> Verdicts:
        classes = self._own_classes(len(cells), own)
        priors = log_priors(self.sizes, classes, self.setup)
        values = priors.copy()
        for first in range(0, len(cells), _BLOCK):
            progress("Classifying", first, len(cells))
            block = slice(first, first + _BLOCK)
            itself = classes[block, None] == np.arange(len(self.sizes))
            for at, table in enumerate(self.tables):
                logs = table.logs(cells[block, at], itself)
                values[block] += np.where(np.isnan(logs), 0, logs)
        return self._verdicts(Scores(values, priors))

    def _priors(self) -> Sheet:
        logs = log_priors(self.sizes, self._own_classes(1, None), self.setup)[0]
        counted, note = self.settings.prior == "counts", "Set by you, not counted."
        rows = [
            [name, f"{size}/{len(self.data)} = " * counted + product(log)]
            for name, size, log in zip(self.data.names, self.sizes, logs, strict=True)
            if size
        ]
        return Sheet("Priors", "" if counted else note, ["Class", "P(class)"], rows)

    def description(self) -> list[Sheet]:
        classes = np.flatnonzero(self.sizes)
        names = [self.data.names[class_] for class_ in classes]
        size = f"The model is {self.parameters:,} + {len(classes)} numbers."
        tables = (
            Sheet(f"P({one.column.name} | class)", "", ["", *names], one.rows(classes))
            for one in self.tables
        )
        return [self._priors(), *tables, Sheet("Size", size)]

    def working(self, query: Array) -> list[Sheet]:
        classes, nobody = np.flatnonzero(self.sizes), np.zeros((1, len(self.sizes)), bool)
        factors = [log_priors(self.sizes, self._own_classes(1, None), self.setup)[0]]
        rows, notes = [], []
        for cell, table in zip(query, self.tables, strict=True):
            column, logs = table.column, table.logs(np.array([cell]), nobody)[0]
            if np.isnan(logs).all():
                why = "has a value never seen in training" if column.nominal else "never varies"
                notes.append(f"{column.name} {'is missing' if cell != cell else why}: skipped.")
                continue
            factors.append(logs)
            sums = (table.sum_for(cell, class_) for class_ in classes.tolist())
            rows.append([f"{column.name} = {column.text(cell)}", *sums])
        if not self.data.nominal.all():
            notes.append("N(mean, standard deviation) is the class's normal density.")
        names = [self.data.names[class_] for class_ in classes]
        return [
            self._priors(),
            Sheet("P(value | class)", " ".join(notes), ["Value", *names], rows),
            *multiplied(np.array(factors)[:, classes], self.predict(query[None])[0]),
        ]


def multiplied(logs: Array, verdict: Verdict) -> list[Sheet]:
    """The last steps of Bayes's rule, from the logarithms of the prior and the other factors."""
    names = list(verdict.scores)
    products = [
        [name, " × ".join(map(product, factors)), product(verdict.scores[name])]
        for name, factors in zip(names, logs.T, strict=True)
    ]
    sheets = [Sheet("Multiply", "", ["Class", "Prior × likelihoods", "Product"], products)]
    if verdict.impossible:
        note = "Every product is 0, so the priors stand. Smoothing avoids this."
        return [*sheets, Sheet("Divide by their sum", note)]
    total = product(np.logaddexp.reduce(list(verdict.scores.values())))
    shares = [
        [name, f"{product(score)} / {total}", percent(verdict.posteriors[name])]
        for name, score in verdict.scores.items()
    ]
    headings = ["Class", "Product / sum", "Posterior"]
    marked = [(names.index(verdict.label or ""), 2)]
    return [*sheets, Sheet("Divide by their sum", "", headings, shares, marked)]
