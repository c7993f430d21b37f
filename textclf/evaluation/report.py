"""The figures of an evaluation, from its record of predictions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from textclf.display import percent
from textclf.evaluation import baseline, statistics
from textclf.models.base import NO_CLASS, Setup
from textclf.models.verdicts import Verdicts, log_odds, most_probable
from textclf.sparse import Array

_LEAST_PROBABILITY = np.finfo(float).eps  # keeps one sure mistake from making log loss infinite


@dataclass(frozen=True)
class ClassFigures:
    examples: int
    precision: float | None  # None if the class was never predicted
    recall: float | None  # None if no test row has it
    f1: float
    auc: float | None  # against the rest


@dataclass(frozen=True)
class SureFigures:
    verdicts: int
    wrong: int
    junk: int  # in the test rows
    junk_caught: int
    good_called_junk: int


@dataclass(frozen=True)
class Evaluation:
    protocol: str
    method: str  # in words, such as "10-fold cross-validation"
    setup: Setup
    ids: Array  # a table's row numbers; a test set's messages count from 1 too
    given: Array  # class numbers
    verdicts: Verdicts
    title: str = ""  # of the model
    estimate: bool = False  # no model was really refitted
    sources: list[str] | None = None  # of a test set's messages
    plan: Mapping[str, Any] = field(default_factory=dict)  # of the split, such as its seed
    table_settings: Mapping[str, Any] | None = None

    @property
    def settings(self) -> Mapping[str, Any]:
        if self.table_settings is not None:
            return self.table_settings
        return {} if self.verdicts.model == baseline.NAME else vars(self.setup.settings)

    @cached_property
    def _coarse(self) -> Array:
        """The rows labelled ham and judged among finer classes, where any good class is right."""
        ham = self.setup.ham
        if ham is None or self.verdicts.model != "combined":
            return np.zeros(self.n, bool)
        absent = np.isnan(self.verdicts.scores)
        finer = np.delete(~absent, [] if self.setup.junk is None else [self.setup.junk], 1).sum(1)
        coarse: Array = (self.given == ham) & absent[:, ham] & (finer > 1)
        return coarse

    @cached_property
    def right(self) -> Array:
        called = self.verdicts.classes
        right: Array = np.where(self._coarse, called != self.setup.junk, called == self.given)
        return right

    @property
    def n(self) -> int:
        return len(self.ids)

    @property
    def correct(self) -> int:
        return int(self.right.sum())

    @property
    def accuracy(self) -> float:
        return self.correct / self.n

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        low, high = statistics.wilson(self.correct, self.n)
        return float(low), float(high)

    def rows_needed(self, within: float) -> int:
        """How many test rows would give this accuracy to within so much either way."""
        return statistics.rows_needed(self.accuracy, within)

    def about_size(self, within: float = 0.01) -> str:
        low, high = self.interval
        return (
            f"{self.n:,} test rows resolve steps of {100 / self.n:.2g} points, but their 95%"
            f" interval is {50 * (high - low):.1f} points either way. For ±{100 * within:g} at this"
            f" accuracy, test on {self.rows_needed(within):,}."
        )

    @cached_property
    def _log_odds(self) -> Array:
        """Of every class against the rest. Unlike posteriors, they do not saturate at 1."""
        verdicts = self.verdicts
        if verdicts.model == baseline.NAME:
            # 0-R ranks nothing. Its shares differ only by the rows that each fold leaves out.
            return np.zeros_like(verdicts.scores)
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.where(
                verdicts.impossible[:, None], np.log(verdicts.posteriors), verdicts.scores
            )
            logs[np.isnan(logs)] = -np.inf
            top = most_probable(logs)
            shares = logs - np.logaddexp.reduce(logs, axis=1, keepdims=True)
            odds = shares - np.log1p(-verdicts.posteriors)
        odds[np.arange(self.n), top] = log_odds(logs, top)
        # Rounded, so that equal votes tie however they were summed.
        rounded: Array = np.nan_to_num(odds, nan=-1e200, posinf=1e200, neginf=-1e200).round(9)
        return rounded

    def ranking(self, name: str) -> tuple[Array, Array]:
        """Which rows have this class, and their scores for it."""
        number = self.verdicts.names.index(name)
        known = ~self._coarse | (number == self.setup.junk)
        return self.given[known] == number, self._log_odds[known, number]

    @property
    def auc(self) -> float | None:
        """The mean over the classes, each against the rest."""
        known = [one.auc for one in self.classes.values() if one.auc is not None]
        return float(np.mean(known)) if known else None

    @property
    def f1(self) -> float:
        """The mean over the classes."""
        return float(np.mean([one.f1 for one in self.classes.values()]))

    @cached_property
    def log_loss(self) -> float | None:
        posteriors, judged = self.verdicts.posteriors, self.verdicts.classes != NO_CLASS
        junk = 0 if self.setup.junk is None else posteriors[:, self.setup.junk]
        true = np.where(self._coarse, 1 - junk, posteriors[np.arange(self.n), self.given])
        losses = -np.log(np.maximum(true[judged], _LEAST_PROBABILITY))
        return float(losses.mean()) if judged.any() else None

    @cached_property
    def confusion(self) -> dict[str, dict[str, int]]:
        """Counts by given label, and then by verdict."""
        names, predicted = self.verdicts.names, self.verdicts.classes
        judged = predicted >= 0
        matrix = np.zeros((len(names), len(names)), int)
        np.add.at(matrix, (self.given[judged], predicted[judged]), 1)
        used = np.union1d(self.given, predicted[judged])
        return {names[row]: {names[col]: int(matrix[row, col]) for col in used} for row in used}

    @cached_property
    def classes(self) -> dict[str, ClassFigures]:
        figures = {}
        for name in self.confusion:
            number = self.verdicts.names.index(name)
            given = self.given == number
            # Ham that is given a finer class may or may not belong there.
            called = (self.verdicts.classes == number) & ~(self._coarse & self.right)
            precision, recall = (
                float(self.right[rows].mean()) if rows.any() else None for rows in (called, given)
            )
            f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
            # A lone example is tested by a model that lacks its class, which ranks nothing.
            is_ranked = not np.isnan(self.verdicts.scores[given, number]).all()
            auc = statistics.auc(*self.ranking(name)) if is_ranked else None
            figures[name] = ClassFigures(int(given.sum()), precision, recall, f1, auc)
        return figures

    @cached_property
    def _sure_rows(self) -> dict[str, Array]:
        sure, is_junk = ~self.verdicts.unsure, self.given == self.setup.junk
        junked = sure & (self.verdicts.classes == self.setup.junk)
        rows = (sure, sure & ~self.right, is_junk, junked & is_junk, junked & ~is_junk)
        return dict(zip(SureFigures.__match_args__, rows, strict=True))

    @cached_property
    def sure(self) -> SureFigures:
        return SureFigures(*(int(rows.sum()) for rows in self._sure_rows.values()))

    def sure_ids(self, figure: str) -> Array:
        """The ids that one field of `sure` counts."""
        return self.ids_where(self._sure_rows[figure])

    def ids_where(self, rows: Array) -> Array:
        ids: Array = self.ids[rows]
        return ids

    def labelled(self, name: str) -> Array:
        return self.ids_where(self.given == self.verdicts.names.index(name))

    @property
    def about_sure(self) -> str:
        sure = self.sure
        text = f"Sure verdicts: {percent(sure.verdicts / self.n)}, of which {sure.wrong:,} wrong."
        if sure.junk and self.setup.junk is not None:
            name = self.setup.names[self.setup.junk]
            text += (
                f" Surely called {name}: {percent(sure.junk_caught / sure.junk)} of the {name}, and"
                f" {sure.good_called_junk:,} of {self.n - sure.junk:,} good messages."
            )
        return text

    def cell(self, given: str, verdict: str) -> Array:
        """The ids of the messages that one cell of the confusion matrix counts."""
        row, column = map(self.verdicts.names.index, (given, verdict))
        return self.ids_where((self.given == row) & (self.verdicts.classes == column))

    def predictions(self) -> Iterator[dict[str, Any]]:
        for given, verdict in zip(self.given.tolist(), self.verdicts, strict=True):
            yield {"given": self.verdicts.names[given]} | verdict.as_json()

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.verdicts.model,
            "title": self.title,
            "protocol": self.protocol,
            "method": self.method,
            "plan": dict(self.plan),
            "settings": dict(self.settings),
            "estimate": self.estimate,
            "n": self.n,
            "correct": self.correct,
            "accuracy": self.accuracy,
            "interval": self.interval,
            "f1": self.f1,
            "auc": self.auc,
            "log_loss": self.log_loss,
            "confusion": self.confusion,
            "sure": vars(self.sure),
            "classes": {name: vars(figures) for name, figures in self.classes.items()},
        }


@dataclass(frozen=True)
class Regression:
    """The evaluation of a numeric target."""

    title: str
    protocol: str
    method: str
    model: str
    ids: Array
    given: Array
    values: Array
    plan: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def n(self) -> int:
        return len(self.ids)

    @property
    def errors(self) -> Array:
        errors: Array = np.abs(self.values - self.given)
        return errors

    @property
    def mae(self) -> float:
        return float(self.errors.mean())

    @property
    def rmse(self) -> float:
        return float(np.sqrt((self.errors**2).mean()))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval for the mean absolute error."""
        return statistics.mean_interval(self.errors)

    def predictions(self) -> Iterator[dict[str, Any]]:
        for given, value in zip(self.given.tolist(), self.values.tolist(), strict=True):
            yield {"given": given, "model": self.model, "value": value}

    def as_json(self) -> dict[str, Any]:
        keys = ("model", "title", "protocol", "method", "n", "mae", "rmse", "interval")
        return {key: getattr(self, key) for key in (*keys, "plan", "settings")}


Result = Evaluation | Regression
