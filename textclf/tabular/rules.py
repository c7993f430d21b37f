"""0-R and 1-R."""

from dataclasses import dataclass

import numpy as np

from textclf.display import percent
from textclf.evaluation import baseline
from textclf.evaluation.exhibits import Sheet, number
from textclf.evaluation.protocols import Predictions
from textclf.models.verdicts import Verdicts
from textclf.progress import Progress, silent
from textclf.sparse import Array
from textclf.tabular.dataset import Column, Dataset, are_few_integers
from textclf.tabular.method import SHOWN_ROWS, Method

_LEAST_MAJORITY = 6  # rows of its commonest class in an interval, after Holte (1993)


class ZeroR(Method):
    def _fit(self, progress: Progress) -> None:
        self._amounts = baseline.amounts(self.data.given, self.data.names)

    def predict(
        self, cells: Array, own: Array | None = None, progress: Progress = silent
    ) -> Predictions:
        totals = np.tile(self._amounts.sum(0), (len(cells), 1))
        return baseline.answers(
            totals - (0 if own is None else self._amounts[own]), self.data.names
        )

    def entangled(self) -> Array:
        return np.empty(0, int)

    def description(self) -> list[Sheet]:
        data = self.data
        if not data.names:
            sum_, mean = number(data.given.sum()), number(data.given.mean())
            return [Sheet("The mean", f"{sum_} / {len(data):,} rows = {mean}, for every row.")]
        rows = [
            [name, f"{size:,}", percent(size / len(data))]
            for name, size in zip(data.names, self.sizes, strict=True)
        ]
        note = "0-R looks at no attribute, and answers the commonest class."
        return [Sheet("Count the classes", note, ["Class", "Rows", "Share"], rows)]

    def working(self, query: Array) -> list[Sheet]:
        return self.description()


@dataclass(frozen=True)
class Rule:
    """Sends each value or interval of one attribute, and then "missing", to a branch."""

    column: Column
    cuts: Array
    counts: Array  # by branch and class

    @classmethod
    def of(cls, data: Dataset, at: int) -> "Rule":
        column, cells = data.attributes[at], data.cells[:, at]
        if column.values is None:
            cuts = _cuts(cells, data.given, len(data.names))
        else:
            cuts = np.arange(len(column.values)) + 0.5
        rule = cls(column, cuts, np.zeros((len(cuts) + 2, len(data.names)), int))
        np.add.at(rule.counts, (rule.branches(cells), data.given), 1)
        return rule

    def branches(self, cells: Array) -> Array:
        return np.where(np.isnan(cells), len(self.cuts) + 1, np.searchsorted(self.cuts, cells))

    @property
    def errors(self) -> int:
        return int(_errors(self.counts).sum())

    def condition(self, branch: int) -> str:
        name = self.column.name
        if branch > len(self.cuts):
            return f"{name} is missing"
        if self.column.nominal:
            return f"{name} = {self.column.text(branch)}"
        low = f"{self.column.text(self.cuts[branch - 1])} < " if branch else ""
        high = f" ≤ {self.column.text(self.cuts[branch])}" if branch < len(self.cuts) else ""
        return f"{low}{name}{high}" if low or high else f"{name} has any value"


def _errors(counts: Array) -> Array:
    errors: Array = counts.sum(-1) - counts.max(-1)
    return errors


def _cuts(cells: Array, given: Array, classes: int) -> Array:
    known = ~np.isnan(cells)
    values, places = np.unique(cells[known], return_inverse=True)
    middles: Array = (values[:-1] + values[1:]) / 2
    if are_few_integers(cells) or not len(middles):
        return middles
    counts = np.bincount(places * classes + given[known], minlength=len(values) * classes)
    counts = counts.reshape(-1, classes)
    is_commonest = counts == counts.max(1, keepdims=True)
    # One value at a time, which plain lists do several times as fast as arrays.
    ends, majorities = [], []
    running, best, last = [0] * classes, 0, 0
    filled = np.nonzero(counts)
    for place, one, count in zip(*map(np.ndarray.tolist, (*filled, counts[filled])), strict=True):
        if place > last and running[best] >= _LEAST_MAJORITY and not is_commonest[place, best]:
            ends.append(last)
            majorities.append(best)
            running, best = [0] * classes, 0
        running[one] += count
        if running[one] > running[best] or (running[one] == running[best] and one < best):
            best = one
        last = place
    majorities.append(best)
    cuts: Array = middles[np.array(ends, int)[np.diff(majorities) != 0]]
    return cuts


class OneR(Method):
    """Of attributes with equally few errors, the first is chosen."""

    def _fit(self, progress: Progress) -> None:
        self.rules = [Rule.of(self.data, at) for at in range(len(self.data.attributes))]
        self.chosen = int(np.argmin([rule.errors for rule in self.rules]))

    def entangled(self) -> Array:
        return np.empty(0, int) if self.data.nominal.all() else super().entangled()

    def predict(
        self, cells: Array, own: Array | None = None, progress: Progress = silent
    ) -> Verdicts:
        itself = self._own_classes(len(cells), own)[:, None] == np.arange(len(self.sizes))
        votes, fewest = np.zeros(itself.shape), np.full(len(cells), np.inf)
        for at, rule in enumerate(self.rules):
            before = rule.counts[rule.branches(cells[:, at])]
            errors = rule.errors - _errors(before) + _errors(before - itself)
            better = errors < fewest
            votes[better], fewest[better] = (before - itself)[better], errors[better]
        sizes = self.sizes - itself
        return self._by_shares(np.where(votes.any(1, keepdims=True), votes, sizes), own, sizes)

    def description(self) -> list[Sheet]:
        rule, names = self.rules[self.chosen], self.data.names
        errors = [[one.column.name, f"{one.errors:,}"] for one in self.rules]
        note = f"Each value answers its commonest class. {rule.column.name} errs least."
        used = np.flatnonzero(rule.counts.any(1))[:SHOWN_ROWS]
        counts = rule.counts[used]
        answers = self._by_shares(counts, None, np.tile(self.sizes, (len(used), 1))).classes
        rules = [
            [rule.condition(branch), names[class_], f"{row.sum():,}", f"{_errors(row):,}"]
            for branch, class_, row in zip(used, answers, counts, strict=True)
        ]
        return [
            Sheet("Errors by attribute", note, ["Attribute", "Errors"], errors, [(self.chosen, 1)]),
            Sheet(f"The rules on {rule.column.name}", "", ["If", "Then", "Rows", "Errors"], rules),
        ]

    def working(self, query: Array) -> list[Sheet]:
        rule = self.rules[self.chosen]
        branch = int(rule.branches(query[[self.chosen]])[0])
        text = f"{rule.condition(branch)}, so the rule says"
        if not rule.counts[branch].any():
            text = f"No rule covers {rule.condition(branch)}, so take the commonest class:"
        label = self.predict(query[None])[0].label
        return [*self.description(), Sheet("Apply the rule", f"{text} {label}.")]
