"""A linear support vector machine per class, solved in the dual."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from textclf.models.base import NO_CLASS, Evidence, Examples, Scores, Setup, resized
from textclf.models.compiling import frozen, indices, packed, quickest
from textclf.models.margin_kernels import sum_weights
from textclf.models.margin_solver import (
    GROUP_WEIGHTS,
    RIDGE,
    Folds,
    solve_with_folds,
    squared_lengths,
)
from textclf.models.priors import log_priors
from textclf.progress import Progress, silent
from textclf.sparse import Array, Rows
from textclf.tables import ClassTable, Overlay

# Margins run from about -1 to 1. This makes their softmax a fair guess at a probability.
SHARPNESS = 4.0
_PLAIN = ("squared_scales", "sizes", "duals", "own_parts")
# Settling also raises the scales of a new example's features; a longer step anticipates that.
_OVERSHOOT = 1.5
_ROUNDING = 1e-4  # what single precision may leave of a weight that has been taken back
_CELLS_AT_ONCE = 1 << 21
_PLAIN_WORK = 70_000  # per example and class; see `quickest`


@dataclass
class Margin:
    """Features are present or absent, and each group of them has a fixed length.

    A feature's weight for a class is the sum, over the support vectors, of their dual variable
    times their value of it times its scale. So a label is one step on its own dual variable.
    """

    fitted: ClassTable  # its columns are all the features of the last settling
    squared_scales: Array  # of those, and last of any other
    sizes: Array
    # By id and class: the signed dual variable, and the multiple of the example's own vector whose
    # removal gives the margin that a model without it gave.
    duals: Array
    own_parts: Array
    changes: Overlay = field(default_factory=lambda: Overlay(np.float64))

    @classmethod
    def fit(cls, examples: Examples, setup: Setup, progress: Progress = silent) -> "Margin":
        return cls.fit_with_folds(examples, setup, progress)[0]

    @classmethod
    def fit_with_folds(
        cls, examples: Examples, setup: Setup, progress: Progress = silent
    ) -> tuple["Margin", Folds]:
        solution = solve_with_folds(examples, setup, progress)
        taught = examples.classes != NO_CLASS
        ids, lengths = examples.ids[taught], squared_lengths(examples)[taught, None]
        by_id = np.zeros((2, examples.ids.max(initial=0) + 1, len(setup.names)), np.float32)
        by_id[0, ids] = solution.duals
        by_id[1, ids] = (solution.margins - solution.folds.held_out) / np.maximum(lengths, 1e-9)
        sizes = np.bincount(examples.classes[taught], minlength=len(setup.names))
        return cls(solution.weights, solution.squared_scales, sizes, *by_id), solution.folds

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Margin":
        plain: dict[str, Any] = {name: arrays[name] for name in _PLAIN}
        return cls(ClassTable.from_arrays(arrays, "weights"), **plain)

    def arrays(self) -> dict[str, Array]:
        return self.fitted.arrays("weights") | {name: getattr(self, name) for name in _PLAIN}

    def _scales(self, rows: Rows, found: Array, group: int) -> tuple[Array, Array]:
        """Each entry's squared scale, and what gives each row its fixed length."""
        squared = self.squared_scales.take(found)
        return squared, GROUP_WEIGHTS[group] / np.sqrt(np.maximum(rows.sums(squared), 1e-30))

    def _parts(self, rows: Rows, group: int, classes: int) -> tuple[Array, Array, Array]:
        """Each entry's weights, and the scales."""
        found = self.fitted.find(rows.columns)
        weights = self.fitted.dense(found, classes)
        self.changes.add_to(weights, rows.columns)
        return weights, *self._scales(rows, found, group)

    def _own(self, by_id: Array, examples: Examples, classes: int) -> Array:
        learned, own = examples.classes != NO_CLASS, np.zeros((len(examples), classes))
        own[learned, : by_id.shape[1]] = by_id[examples.ids[learned]]
        return own

    def margins(self, examples: Examples, classes: int) -> Array:
        if examples.original:
            return self._edited_margins(examples, examples.original, classes)
        own = self._own(self.own_parts, examples, classes)
        margins: Array = -own * squared_lengths(examples)[:, None]
        run = quickest(sum_weights, _PLAIN_WORK * len(examples) * classes)
        table = packed(self.fitted.by_class)
        for group, features in enumerate(examples.features):
            for block, rows in features.chunks(_CELLS_AT_ONCE // classes):
                found = self.fitted.find(rows.columns)
                sums = run(table, frozen(rows.starts, np.int64), indices(found), classes)
                sums = sums + self.changes.sums(rows, classes)
                margins[block] += self._scales(rows, found, group)[1][:, None] * sums
        return margins

    def _edited_margins(self, edited: Examples, original: Examples, classes: int) -> Array:
        """The features that it shares with the original keep their left-out weights."""
        margins = np.zeros((1, classes))
        for group, split in enumerate(self.split(original, classes)):
            rows, learned = edited.features[group], original.features[group]
            weights, _, factor = self._parts(learned, group, classes)
            corrections = learned.with_values(split / factor - weights).values_at(rows.columns)
            weights, _, factor = self._parts(rows, group, classes)
            margins += factor * (weights + corrections).sum(0)
        return margins

    def split(self, example: Examples, classes: int) -> list[Array]:
        """For each group, the part of the margins that is due to each feature."""
        parts = [self._parts(rows, group, classes) for group, rows in enumerate(example.features)]
        weights = np.concatenate([weights * factor for weights, _, factor in parts])
        if example.classes[0] != NO_CLASS and len(weights):
            squares = np.concatenate([squared * factor**2 for _, squared, factor in parts])
            duals, own = (
                self._own(one, example, classes)[0] for one in (self.duals, self.own_parts)
            )
            weights -= np.outer(squares, duals)
            # Without the example, others would make up for it, through the features they share.
            shared = np.abs(weights).max(1) > _ROUNDING * squares
            making_up = squares * shared if shared.any() else squares
            unexplained = (duals - own) * squared_lengths(example)[0] + weights[~shared].sum(0)
            weights[~shared] = 0
            weights += np.outer(making_up / making_up.sum(), unexplained)
        return np.split(weights, np.cumsum([len(rows.columns) for rows in example.features])[:-1])

    def learn(self, examples: Examples, setup: Setup) -> None:
        classes = len(setup.names)
        self.sizes = resized(self.sizes, classes) + np.bincount(examples.classes, minlength=classes)
        shape = max(len(self.duals), examples.ids.max(initial=0) + 1), classes
        self.duals, self.own_parts = resized(self.duals, *shape), resized(self.own_parts, *shape)
        for example in examples.blocks(1):
            signs = np.where(np.arange(classes) == example.classes[0], 1, -1) * (self.sizes > 0)
            shortfall = np.maximum(1 - signs * self.margins(example.unlabelled(), classes)[0], 0)
            duals = (_OVERSHOOT * signs * shortfall / (squared_lengths(example)[0] + RIDGE)).astype(
                np.float32
            )
            self.duals[example.ids] = self.own_parts[example.ids] = duals
            self._step(example, duals)

    def unlearn(self, examples: Examples, setup: Setup) -> None:
        classes = len(setup.names)
        self.sizes = resized(self.sizes, classes) - np.bincount(examples.classes, minlength=classes)
        for example in examples.blocks(1):
            self._step(example, -self.duals[example.ids[0]])

    def _step(self, example: Examples, duals: Array) -> None:
        if duals.any():
            for group, rows in enumerate(example.features):
                squared, factor = self._scales(rows, self.fitted.find(rows.columns), group)
                self.changes.add(rows.columns, np.outer(squared * factor, duals))

    def _scores(self, examples: Examples, margins: Array, setup: Setup) -> Scores:
        priors = log_priors(self.sizes, examples.classes, setup)
        return Scores(np.where(np.isnan(priors), np.nan, SHARPNESS * margins), priors)

    def score(self, examples: Examples, setup: Setup) -> Scores:
        return self._scores(examples, self.margins(examples, len(setup.names)), setup)

    def explain(self, example: Examples, setup: Setup) -> Evidence:
        classes = len(setup.names)
        split = self.split(example, classes)
        margins = np.concatenate(split).sum(0, keepdims=True)
        return Evidence(
            self._scores(example, margins, setup),
            np.zeros(classes),
            np.zeros((len(example.counts.columns), classes)),
            features=[SHARPNESS * weights for weights in split],
        )
