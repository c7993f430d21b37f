"""k nearest neighbours, for classes and for numbers, and locally weighted regression."""

import numpy as np

from textclf.display import counted, percent
from textclf.evaluation.exhibits import Sheet, number
from textclf.evaluation.protocols import Predictions
from textclf.models.ball_tree import Nearest
from textclf.models.neighbours import vote_shares
from textclf.progress import Progress, silent
from textclf.sparse import Array
from textclf.tabular.indexes import INDEXES, Found
from textclf.tabular.method import Method
from textclf.tabular.space import Space

_FORMULAS = {
    "euclidean": "The distance is the root of the sum of the squared differences.",
    "manhattan": "The distance is the sum of the differences.",
    "hamming": "The distance is the number of attributes that differ.",
    "cosine": "The distance is 1 minus the cosine of the angle between the rows.",
    "mahalanobis": "The distance is √(dᵀ S⁻¹ d), for the differences d and the covariances S.",
}
_RUNNERS_UP = 3
_RIDGE = 0.1  # of the neighbours' mean variance, where their values are all noise
_ASSUMED_NOISE = 0.01  # among so few rows that some plane passes through them all
_FLAT = 1e-9  # a spread this far below the widest is rounding error
_CELLS_AT_ONCE = 1 << 22


class Neighbours(Method):
    def _fit(self, progress: Progress) -> None:
        self.space = Space(self.data, self.settings)
        points = self.space.points(self.data.cells)
        self.voters = self._choose_voters(points, progress)
        self.index = INDEXES[self.settings.index](
            self.space, points[self.voters], self.settings.leaf_size
        )

    def _choose_voters(self, points: Array, progress: Progress) -> Array:
        return np.arange(len(points))

    @property
    def k(self) -> int:
        return self.settings.neighbours(len(self.data.attributes))

    def entangled(self) -> Array:
        data, space = self.data, self.space
        if space.metric == "mahalanobis":
            return super().entangled()
        uses_range = space.scales.any() or np.isnan(data.cells[:, ~space.nominal]).any()
        return data.lone_extremes() if uses_range else np.empty(0, int)

    def nearest(
        self, cells: Array, k: int, own: Array | None = None, progress: Progress = silent
    ) -> Found:
        found = self.index.search(self.space.points(cells), k + (own is not None), progress)
        found = Found(self.voters[found.rows], found.lengths, found.computed)
        return found if own is None else found.without(own)

    def predict(
        self, cells: Array, own: Array | None = None, progress: Progress = silent
    ) -> Predictions:
        return self.answer(cells, self.nearest(cells, self.k, own, progress), own)

    def shares(self, found: Found) -> Array:
        """Each neighbour's part of the answer."""
        distances = self.space.distances(found.lengths)
        similarities = 1 - distances / np.maximum(distances[:, -1:], 1e-300)
        return vote_shares(Nearest(found.rows, similarities, 0), self.setup)

    def answer(self, cells: Array, found: Found, own: Array | None = None) -> Predictions:
        """Of classes with equal votes, the one with the nearest neighbour wins."""
        shares, given = self.shares(found), self.data.given[found.rows]
        if not self.data.names:
            means: Array = (shares * given).sum(1)
            return means
        votes, nearness = np.zeros((2, len(cells), len(self.sizes)))
        every = np.arange(len(cells))
        for place in reversed(range(given.shape[1])):
            votes[every, given[:, place]] += shares[:, place]
            nearness[every, given[:, place]] = 1 / (place + 1)
        return self._by_shares(votes, own, nearness)

    def _ranges(self, query: Array | None = None) -> list[Sheet]:
        space, rows = self.space, []
        for at in np.flatnonzero(space.scales):
            column = self.data.attributes[at]
            low, high = column.text(space.low[at]), column.text(space.high[at])
            rows.append([column.name, low, high])
            if query is not None:
                value, scaled = column.text(query[at]), number(space.scaled(query)[at])
                sum_ = f"({value} - {low}) / ({high} - {low}) = {scaled}"
                rows[-1].append("?" if value == "?" else "never varies" if low == high else sum_)
        headings = ["Attribute", "Minimum", "Maximum", *["The query"] * (query is not None)]
        return [Sheet("Scale to 0..1 by the training rows", "", headings, rows)] if rows else []

    def description(self) -> list[Sheet]:
        note = f"All {len(self.data):,} rows. {_FORMULAS[self.space.metric]}"
        return [Sheet("Examples kept", note), *self._ranges()]

    def working(self, query: Array) -> list[Sheet]:
        found = self.nearest(query[None], self.k)
        return [*self._ranges(query), self._measured(query, found), *self._voted(query, found)]

    def _measured(self, query: Array, voting: Found) -> Sheet:
        data, space, k = self.data, self.space, voting.rows.shape[1]
        found = self.nearest(query[None], k + _RUNNERS_UP)
        rows = []
        for row, distance in zip(found.rows[0], space.distances(found.lengths[0]), strict=True):
            cells = zip(data.attributes, data.cells[row], strict=True)
            values = ", ".join(column.text(cell) for column, cell in cells)
            sum_ = self._sum(query, data.cells[row]) + number(distance)
            rows.append([str(data.ids[row]), values, data.answer(row), sum_])
        notes = [_FORMULAS[space.metric]]
        if not space.moves_points:
            if data.nominal.any():
                notes.append("A nominal attribute differs by 0 or 1.")
            if np.isnan(data.cells[found.rows]).any() or np.isnan(query).any():
                notes.append("A missing value differs by as much as it could.")
        if len(rows) > k:
            notes.append(
                f"Only the first {counted(k, 'row')} can vote; the list goes on for"
                f" {len(rows) - k} more to show how close it was."
            )
        way = "full scan" if self.settings.index == "scan" else self.settings.index
        notes.append(
            f"The {way} computed {counted(int(voting.computed[0]), 'distance')} for"
            f" {counted(len(self.voters), 'row')}."
        )
        headings = ["Row", "Values", data.target.name, "Distance"]
        marked = [(at, 3) for at in range(k)]
        return Sheet(f"Find the {k} nearest", " ".join(notes), headings, rows, marked)

    def _sum(self, query: Array, cells: Array) -> str:
        space = self.space
        if space.moves_points:
            return ""
        terms = list(map(number, space.gaps(space.scaled(query), space.scaled(cells))))
        if space.weights is not None:
            weights = map(number, space.weights)
            terms = [f"({weight}×{term})" for weight, term in zip(weights, terms, strict=True)]
        return f"√({'² + '.join(terms)}²) = " if space.power == 2 else f"{' + '.join(terms)} = "

    def _voted(self, query: Array, found: Found) -> list[Sheet]:
        data, shares = self.data, self.shares(found)[0]
        rows, distances = found.rows[0], self.space.distances(found.lengths[0])
        note, votes = "Each neighbour counts the same.", np.full(len(rows), "1", object)
        if self.settings.votes == "closeness" and distances[0]:
            note, votes[:] = "Each counts 1 / distance.", [f"1/{number(d)}" for d in distances]
        elif self.settings.votes == "closeness":
            note, votes[shares == 0] = "A neighbour at distance 0 decides alone.", "0"
        if not data.names:
            parts = (f"{number(s)} × {data.answer(r)}" for s, r in zip(shares, rows, strict=True))
            mean = number(shares @ data.given[rows])
            return [Sheet("Average", f"{note} {' + '.join(parts)} = {mean}")]
        given = data.given[rows]
        totals = np.bincount(given, shares)
        classes = sorted(dict.fromkeys(given.tolist()), key=lambda class_: -totals[class_])
        if np.count_nonzero(totals == totals.max()) > 1:
            note += " In a tie, the class of the nearest wins."
        tally = [
            [data.names[c], " + ".join(votes[given == c]), percent(totals[c])] for c in classes
        ]
        return [Sheet("Vote", note, ["Class", "Votes", "Share"], tally, [(0, 2)])]


class LocalRegression(Neighbours):
    """Fits a plane to the neighbours, with tricube weights, and reads it at the query."""

    def shares(self, found: Found) -> Array:
        distances = self.space.distances(found.lengths)
        # The reach ends a little past the last neighbour, so that it still counts.
        weights = (1 - (distances / np.maximum(1.1 * distances[:, -1:], 1e-300)) ** 3) ** 3
        shares: Array = weights / weights.sum(1, keepdims=True)
        return shares

    def _units(self) -> Array:
        spans = self.space.high - self.space.low
        return np.where(self.data.nominal | (spans == 0), 1, spans)

    def _planes(self, cells: Array, found: Found) -> Array:
        """With the query as the origin, the first coefficient is the answer."""
        near, here = self.data.cells[found.rows], cells[:, None]
        offsets = np.nan_to_num(near - here) / self._units()
        offsets = np.where(self.data.nominal, offsets != 0, offsets)
        return _ridge_planes(offsets, self.data.given[found.rows], self.shares(found))

    def answer(self, cells: Array, found: Found, own: Array | None = None) -> Array:
        size = len(cells) * cells.shape[1] * max(cells.shape[1], found.rows.shape[1])
        blocks = np.array_split(np.arange(len(cells)), min(len(cells), size // _CELLS_AT_ONCE + 1))
        return np.concatenate([self._planes(cells[at], found.take(at))[:, 0] for at in blocks])

    def _voted(self, query: Array, found: Found) -> list[Sheet]:
        data, plane = self.data, self._planes(query[None], found)[0]
        weights = [
            [str(data.ids[row]), data.answer(row), percent(share)]
            for row, share in zip(found.rows[0], self.shares(found)[0], strict=True)
        ]
        slopes = [
            [f"{column.name} {'differs' if column.nominal else 'grows by 1'}", number(slope)]
            for column, slope in zip(data.attributes, plane[1:] / self._units(), strict=True)
        ]
        kernel = "Each counts (1 - (distance / reach)³)³; the reach is 1.1 times the last distance."
        at_query = f"At the query, the plane of least weighted squares is at {number(plane[0])}."
        return [
            Sheet("Weigh them", kernel, ["Row", data.target.name, "Weight"], weights),
            Sheet("Fit a plane", at_query, ["If", f"{data.target.name} changes by"], slopes),
        ]


def _ridge_planes(points: Array, values: Array, shares: Array) -> Array:
    """For each set of points, the height at the origin and then the slopes.

    The ridge grows with the points' own spread, and with the part of the values' variance that no
    plane explains. So noise is damped, and an exact plane is found exactly at any scale.
    """
    both = np.dstack([points, values])
    moved = both - both[:, :1]  # so that equal cells differ by exactly 0
    means = shares[:, None] @ moved
    centred, centres = (moved - means) * np.sqrt(shares[..., None]), (both[:, :1] + means)[:, 0]
    left, spreads, axes = np.linalg.svd(centred[..., :-1], full_matrices=False)
    varies = spreads > _FLAT * spreads[:, :1]
    along = np.vecdot(left.mT, centred[:, None, :, -1]) * varies
    explained = (along**2).sum(1) / np.maximum((centred[..., -1] ** 2).sum(1), 1e-300)
    has_spare_rows = varies.sum(1) + 1 < points.shape[1]
    noise = np.where(has_spare_rows, np.maximum(1 - explained, 0), _ASSUMED_NOISE)
    ridge = (_RIDGE * noise * (spreads**2).mean(1))[:, None]
    slopes = np.vecdot(axes.mT, (along * spreads / np.maximum(spreads**2 + ridge, 1e-300))[:, None])
    return np.column_stack([centres[:, -1] - np.vecdot(centres[:, :-1], slopes), slopes])
