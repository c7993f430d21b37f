"""IB2, IB3 and IB4, which choose the examples to keep (Aha, Kibler and Albert 1991; Aha 1992)."""

from collections.abc import Iterator

import numpy as np

from textclf.display import percent
from textclf.evaluation.exhibits import Sheet, number
from textclf.evaluation.statistics import wilson
from textclf.progress import Progress
from textclf.sparse import Array
from textclf.tabular.method import SHOWN_ROWS
from textclf.tabular.neighbours import Neighbours

_STAGE = "Choosing examples"
# One-sided confidence of 90% and 75%. With more, a small table trusts too few examples.
_Z_TRUST, _Z_DROP = 1.282, 0.674
_BLOCK = 1024  # rows


class IB2(Neighbours):
    """Keeps an example only if the nearest of those kept so far has another class."""

    kept: Array

    def _choose_voters(self, points: Array, progress: Progress) -> Array:
        given, kept, row = self.data.given, [], 0
        nearest, called = np.full(len(points), np.inf), np.full(len(points), -1)
        while len(wrong := np.flatnonzero(called[row:] != given[row:])):
            row += wrong[0]
            progress(_STAGE, row, len(points))
            kept.append(row)
            powers = self.space.powers(points[row, None], points[row:])[0]
            nearer = row + np.flatnonzero(powers < nearest[row:] * (1 - 1e-10))
            nearest[nearer], called[nearer] = powers[nearer - row], given[row]
            row += 1
        self.kept = np.array(kept)
        return self.kept

    def entangled(self) -> Array:
        return np.arange(len(self.data))

    def _tally(self) -> str:
        kept, rows = len(self.kept), len(self.data)
        return f"{kept:,} of {rows:,} rows ({percent(kept / rows)})."

    def _records(self) -> dict[str, list[str]]:
        return {}

    def description(self) -> list[Sheet]:
        data, shown = self.data, self.kept[:SHOWN_ROWS]
        columns = {
            "Row": list(map(str, data.ids[shown])),
            "Class": list(map(data.answer, shown)),
            **self._records(),
        }
        note = self._tally() + f" The first {SHOWN_ROWS:,} are shown." * (
            len(shown) < len(self.kept)
        )
        rows = list(zip(*columns.values(), strict=False))
        return [Sheet("Examples kept", note, list(columns), rows), *self._ranges()]

    def working(self, query: Array) -> list[Sheet]:
        return [Sheet("Examples kept", self._tally()), *super().working(query)]


def _frequencies(given: Array, classes: int) -> Iterator[tuple[Array, Array]]:
    """After each row, the records by class above which to trust and below which to drop."""
    seen = np.zeros((1, classes))
    for first in range(0, len(given), _BLOCK):
        seen = seen[-1] + np.cumsum(given[first : first + _BLOCK, None] == np.arange(classes), 0)
        rows = seen.sum(1, keepdims=True)
        yield from zip(wilson(seen, rows, _Z_TRUST)[1], wilson(seen, rows, _Z_DROP)[0], strict=True)


class IB3(IB2):
    """Only examples whose record is significantly better than their class's frequency vote."""

    def _choose_voters(self, points: Array, progress: Progress) -> Array:
        random = np.random.default_rng(self.settings.seed)
        # Files are often sorted by class, which would give the early examples false records.
        order = random.permutation(len(points))
        given, points = self.data.given[order], points[order]
        hits, tries = np.zeros((2, len(points)), int)
        floors = np.zeros(len(points))
        kept, stored = np.zeros(1, int), points[:1]
        frequencies = _frequencies(given, len(self.sizes))
        ceilings, _ = next(frequencies)
        for row, (later_ceilings, class_floors) in enumerate(frequencies, start=1):
            progress(_STAGE, row, len(points))
            classes, powers = given[kept], self.space.powers(points[row, None], stored)[0]
            trusted = np.flatnonzero(floors[kept] > ceilings[classes])
            judge = (
                trusted[powers[trusted].argmin()] if len(trusted) else random.integers(len(kept))
            )
            ceilings = later_ceilings
            near = np.flatnonzero(powers <= powers[judge] * (1 + 1e-10))
            tested = kept[near]
            tries[tested] += 1
            hits[tested] += classes[near] == given[row]
            record = hits[tested], tries[tested]
            floors[tested] = wilson(*record, _Z_TRUST)[0]
            poor = wilson(*record, _Z_DROP)[1] < class_floors[classes[near]]
            self._weigh(points[row], stored, powers, classes == given[row])
            if poor.any():
                kept, stored = np.delete(kept, near[poor]), np.delete(stored, near[poor], 0)
            if classes[judge] != given[row] or not len(kept):
                kept, stored = np.append(kept, row), np.vstack([stored, points[row]])
        kept = kept[np.argsort(order[kept])]
        self.kept, self.hits, self.tries = order[kept], hits[kept], tries[kept]
        self.trusted = floors[kept] > ceilings[given[kept]]
        voters: Array = self.kept[self.trusted] if self.trusted.any() else self.kept
        return voters

    def _weigh(self, point: Array, stored: Array, powers: Array, agrees: Array) -> None:
        """IB3's attributes all count the same."""

    def _tally(self) -> str:
        if trusted := int(self.trusted.sum()):
            return f"{super()._tally()} Only the {trusted:,} with a trusted record vote."
        return f"{super()._tally()} None has earned trust yet, so all of them vote."

    def _records(self) -> dict[str, list[str]]:
        return {
            "Right": list(map("{} of {}".format, self.hits, self.tries)),
            "Trusted": ["yes" if trusted else "no" for trusted in self.trusted],
        }


class IB4(IB3):
    """An attribute gains weight by agreeing within a class, and by differing between classes.

    Aha keeps weights for each class, and balances the two kinds of evidence by the classes'
    frequencies. Here there is one set, and each row gives one piece of evidence of each kind.
    """

    def _choose_voters(self, points: Array, progress: Progress) -> Array:
        self._credit = np.zeros(points.shape[1])
        self.space.weights = np.ones(points.shape[1])
        return super()._choose_voters(points, progress)

    def _weigh(self, point: Array, stored: Array, powers: Array, agrees: Array) -> None:
        if agrees.all() or not agrees.any():
            return
        pair = [np.where(kind, powers, np.inf).argmin() for kind in (agrees, ~agrees)]
        within, between = self.space.gaps(point, stored[pair])
        self._credit += between - within
        weights = np.maximum(self._credit, 0) + 1  # the 1 keeps the first rows from deciding all
        self.space.weights = weights / weights.max()

    def _weights(self) -> Sheet:
        assert self.space.weights is not None
        pairs = zip(self.data.attributes, self.space.weights, strict=True)
        rows = [[column.name, number(weight)] for column, weight in pairs]
        return Sheet("Attribute weights", "", ["Attribute", "Weight"], rows)

    def description(self) -> list[Sheet]:
        return [self._weights(), *super().description()]

    def working(self, query: Array) -> list[Sheet]:
        return [self._weights(), *super().working(query)]
