"""How much each feature counts for the margin learner, with all examples or without some."""

import math
from collections.abc import Callable

import numpy as np

from textclf.models.base import NO_CLASS
from textclf.sparse import Array

_RARITY_POWER = 0.75

Counter = Callable[[Array, Array], tuple[Array, Array]]  # `margin_kernels.count` of the examples


class Scales:
    """A feature counts for more the rarer it is, and the more it leans to one class.

    Rows without a class help with the first.
    """

    def __init__(self, labels: Array, width: int, count: Counter) -> None:
        self._labels, self._count = labels, count
        zeros, classes = np.zeros(width, np.int32), np.unique(labels).tolist()
        found = {one: count(zeros, np.flatnonzero(labels == one)) for one in classes}
        in_use = np.zeros(width, bool)
        for features, _ in found.values():
            in_use[features] = True
        self.features = np.flatnonzero(in_use).astype(np.int32)
        self._places = np.cumsum(in_use, dtype=np.int32) - 1
        self._counts = {
            class_: (self._places[features], counts) for class_, (features, counts) in found.items()
        }

    def squared(self, without: Array) -> Array:
        """For each of `features`, and last for one that no row has."""
        frequencies, taken = np.zeros((2, len(self.features) + 1), np.int32)
        zeros, by_class = np.zeros(len(self._places), np.int32), {}
        for class_, (places, counts) in self._counts.items():
            if len(rows := without[self._labels[without] == class_]):
                features, fewer = self._count(zeros, rows)
                lacking = self._places[features]
                taken[lacking] = fewer
                counts = counts - taken.take(places)
                taken[lacking] = 0
            by_class[class_] = places, counts
            if class_ != NO_CLASS:
                np.add.at(frequencies, places, counts)
        unlabelled = by_class.pop(NO_CLASS, None)
        odds, total = np.ones(len(frequencies), np.float32), frequencies.sum()
        for places, counts in by_class.values():
            if 0 < (share := float(counts.sum() / max(total, 1))) < 1:
                inside = counts.astype(np.float32)
                outside = (frequencies.take(places) - counts).astype(np.float32)
                np.maximum.at(odds, places, (inside / share + 2) / (outside / (1 - share) + 2))
        if unlabelled:
            np.add.at(frequencies, *unlabelled)
        rarest = math.log(1 + len(self._labels) - len(without)) + 1
        idf = rarest - np.log1p(frequencies, dtype=np.float32)
        squared: Array = np.square(idf**_RARITY_POWER * (1 + np.log(odds)))
        return squared
