"""Turns rows into points, and measures between them."""

import numpy as np

from textclf.errors import TextclfError
from textclf.sparse import Array
from textclf.tabular.dataset import Dataset
from textclf.tabular.settings import TableSettings

MAX_DIMENSIONS = 2000
_KEPT_BITS = 36


class Space:
    """Lengths obey the triangle inequality, which the indexes need, and order as distances do.

    Mahalanobis and cosine move the points to where the Euclidean length does so. For the other
    metrics a point has one coordinate per attribute, and a missing one is as far from any value
    as the training range allows.
    """

    def __init__(self, data: Dataset, settings: TableSettings) -> None:
        self.metric, self._attributes, cells = settings.metric, data.attributes, data.cells
        self.low, self.high = (np.nan_to_num(end.reduce(cells)) for end in (np.fmin, np.fmax))
        self.nominal = data.nominal | (self.metric == "hamming")
        spans = self.high - self.low
        self.scales = ~self.nominal & (settings.scaling == "range")
        # An attribute that never varies says nothing about which row is nearer.
        self._factors = np.where(self.scales, (spans > 0) / np.where(spans > 0, spans, 1), 1)
        self._origin = np.where(self.scales, self.low, 0)
        self._middle = np.where(self.nominal, -1, self.scaled((self.low + self.high) / 2))
        self._half = spans * self._factors / 2
        self.power = 1 if self.metric in ("manhattan", "hamming") else 2
        self.moves_points = self.metric in ("mahalanobis", "cosine")
        self.weights: Array | None = None  # by attribute
        if self.metric == "mahalanobis":
            spread = self._spread(self.scaled(cells))
            self._mean = spread.mean(0)
            self._whitening = _whitening(spread - self._mean)

    def scaled(self, cells: Array) -> Array:
        scaled: Array = (cells - self._origin) * self._factors
        return scaled

    def filled(self, points: Array) -> Array:
        """Missing coordinates are put where no gap from them is larger than it really is."""
        return points if self.moves_points else np.where(np.isnan(points), self._middle, points)

    def _spread(self, scaled: Array) -> Array:
        """A nominal attribute becomes one coordinate of 0 or 1 for each value."""
        widths = [len(column.values or ()) + 1 for column in self._attributes]
        if sum(widths) > MAX_DIMENSIONS:
            raise TextclfError(
                f"The {self.metric} distance takes at most {MAX_DIMENSIONS:,} numeric attributes"
                " and nominal values; ignore some columns, or choose another metric."
            )
        filled = np.where(np.isnan(scaled), self._middle, scaled).T
        parts = [
            cells[:, None] == np.arange(width) if nominal else cells[:, None]
            for cells, width, nominal in zip(filled, widths, self.nominal, strict=True)
        ]
        return np.hstack(parts, dtype=float)

    def points(self, cells: Array) -> Array:
        scaled = self.scaled(cells)
        if not self.moves_points:
            return scaled
        spread = self._spread(scaled)
        if self.metric == "mahalanobis":
            # Unlike a matrix product, this gives equal rows exactly equal points in any batch.
            whitened: Array = np.einsum("ij,jk->ik", spread - self._mean, self._whitening)
            return whitened
        norms = np.linalg.norm(spread, axis=1, keepdims=True)
        # A row of zeros gets a direction of its own, at right angles to all others.
        return np.hstack([spread / np.where(norms > 0, norms, 1), norms == 0]).round(14)

    def gaps(self, points: Array, others: Array) -> Array:
        """By coordinate, before any weights."""
        gaps: Array = np.abs(points - others)
        if self.moves_points:
            return gaps
        if np.isnan(gaps).any():
            unknown = np.isnan(points) * self._half + np.isnan(others) * self._half
            gaps = np.abs(self.filled(points) - self.filled(others)) + unknown
        return np.where(self.nominal, points != others, gaps) if self.nominal.any() else gaps

    def lengths(self, points: Array, others: Array) -> Array:
        gaps = self.gaps(points, others)
        if self.weights is not None:
            gaps = gaps * self.weights
        lengths = gaps.sum(-1) if self.power == 1 else np.sqrt((gaps * gaps).sum(-1))
        # Rounded, so that lengths that are equal on paper tie.
        fractions, exponents = np.frexp(lengths)
        rounded: Array = np.ldexp(np.rint(fractions * 2.0**_KEPT_BITS), exponents - _KEPT_BITS)
        return rounded

    def distances(self, lengths: Array) -> Array:
        return lengths**2 / 2 if self.metric == "cosine" else lengths

    def is_product(self, *points: Array) -> bool:
        """Whether lengths follow from dot products of numbers and counts of agreeing values."""
        if self.moves_points:
            return True
        has_gaps = any(_with_gaps(one)[~self.nominal].any() for one in points)
        return (self.power == 2 or all(self.nominal)) and self.weights is None and not has_gaps

    def powers(self, points: Array, others: Array) -> Array:
        """All pairs' lengths to the metric's power, quickly and without the rounding."""
        from scipy.spatial.distance import cdist

        kind = "cityblock" if self.power == 1 else "sqeuclidean"
        if self.moves_points:
            return np.asarray(cdist(points, others, kind))
        weights = np.ones(len(self.nominal)) if self.weights is None else self.weights**self.power
        gappy = ~self.nominal & (_with_gaps(points) | _with_gaps(others))
        plain, totals = ~self.nominal & ~gappy, np.zeros((len(points), len(others)))
        for name, used in ((kind, plain), ("hamming", self.nominal)):
            if total := weights[used].sum():
                by = {} if self.weights is None else {"w": weights[used]}
                pair = (one if used.all() else one.compress(used, 1) for one in (points, others))
                part = cdist(*pair, name, **by)
                totals += part * total if name == "hamming" else part
        for at in np.flatnonzero(gappy):
            ends = points[:, at, None], others[:, at]
            one, other = (np.where(np.isnan(end), self._middle[at], end) for end in ends)
            unknown = sum(np.isnan(end) * self._half[at] for end in ends)
            totals += weights[at] * (np.abs(one - other) + unknown) ** self.power
        return totals


def _with_gaps(points: Array) -> Array:
    """By coordinate. Most tables have none, which is much quicker to tell for all at once."""
    gaps = np.isnan(points)
    return np.asarray(gaps.any(0)) if gaps.any() else np.zeros(points.shape[1], bool)


def _whitening(centred: Array) -> Array:
    """Directions in which the training rows do not vary count for nothing."""
    deviations = centred.std(0)
    units = np.where(np.ptp(centred, axis=0) > 0, deviations, np.inf)
    standard = centred / units
    variances, axes = np.linalg.eigh(standard.T @ standard / max(len(centred) - 1, 1))
    varies = variances > 1e-10 * variances.max()
    whitening: Array = axes / np.sqrt(np.where(varies, variances, np.inf)) / units[:, None]
    return whitening
