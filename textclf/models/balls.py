"""Builds one immutable tree of nested balls over sparse vectors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from textclf.models.compiling import packed, quickest
from textclf.models.tree_kernels import LEAF, STEPS, nest_balls
from textclf.progress import Progress, silent
from textclf.sparse import Array, Growing, Rows
from textclf.tables import Lookup

NO_POINT = -1
_TIERS = (0.02, 0.06, 0.15)  # a column is common in a tier if this share of the points have it
_STAGE = "Building the ball tree"
_PASSES = 60  # over the points, to nest the balls


@dataclass(frozen=True)
class Balls:
    """Columns go by their ranks, the most frequent first. Bounds are for points at unit length."""

    columns: Array  # sorted
    ranks: Array  # of those, and last of any other
    points: Rows  # leaf by leaf
    scales: Array  # 1 / length of each point
    ids: Array  # with NO_POINT to fill the last leaf
    hashes: Array
    parents: Array
    centres: Array  # the point nearest to the ball's mean: a sparse mean has every term in it
    reaches: Array  # the radius, as a cosine that each point has at least with the centre
    leaf_nodes: Array
    postings: Rows  # for each column, its weight in each point; then one blank row
    cuts: Array  # for each tier, the number of common columns; the last has none
    peaks: Array  # by common column and leaf, the largest weight
    lengths: Array  # by tier and point, in the common columns alone
    leaf_lengths: Array  # the largest of those by tier and leaf

    @classmethod
    def build(cls, points: Rows, ids: Array, hashes: Array, progress: Progress = silent) -> "Balls":
        """There is at least one point, and none is zero."""
        progress(_STAGE, 0, 2)
        columns, frequencies = points.frequencies()
        by_rank = np.argsort(-frequencies, kind="stable")
        ranks = np.arange(len(columns) + 1, dtype=np.int32)
        ranks[by_rank] = ranks[:-1].copy()
        limits = [max(LEAF, share * len(points)) for share in _TIERS]
        cuts = np.unique([0, *(np.count_nonzero(frequencies > limit) for limit in limits)])[::-1]
        lookup = Lookup(columns)
        points = points.with_columns(
            points.by_entry(lambda block: ranks.take(lookup.find(block.columns)), np.int32)
        )
        scales = 1 / np.concatenate([block.norms() for _, block in points.chunks()])

        order = np.argsort(hashes, kind="stable")  # so that the first of any ball are a sample
        parents, centres, reaches, leaf_nodes = _nest(points, scales, order, cuts[0])
        progress(_STAGE, 1, 2)
        points, scales = points.take(order), scales[order]
        pieces = (_postings(first, block) for first, block in _at_unit_length(points, scales))
        postings = Rows.filled(np.append(frequencies[by_rank], 0), np.uint8, pieces)
        lengths = np.zeros((len(cuts), len(leaf_nodes) * LEAF), np.float32)
        for first, block in _at_unit_length(points, scales):
            for tier, cut in enumerate(cuts[:-1]):
                block = block.keep(block.columns < cut)
                lengths[tier, first : first + len(block)] = block.norms()
        return cls(
            columns,
            ranks,
            points,
            scales,
            np.append(ids[order], np.full(-len(ids) % LEAF, NO_POINT)),
            hashes[order],
            parents,
            np.argsort(order)[centres],
            np.minimum(reaches, 1) * (1 - 1e-5),  # they were summed in single precision
            leaf_nodes,
            postings,
            cuts,
            _peaks(postings.between(0, cuts[0]), len(leaf_nodes)),
            lengths,
            lengths.reshape(len(cuts), -1, LEAF).max(2),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Balls":
        rows = {name: Rows.from_arrays(arrays, name) for name in ("points", "postings")}
        plain = {one.name: arrays[one.name] for one in fields(cls) if one.name not in rows}
        everything: dict[str, Any] = plain | rows
        return cls(**everything)

    def arrays(self) -> dict[str, Array]:
        plain = {name: one for name, one in vars(self).items() if isinstance(one, np.ndarray)}
        return plain | self.points.arrays("points") | self.postings.arrays("postings")

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.columns)

    def ranks_of(self, columns: Array) -> Array:
        ranks: Array = self.ranks.take(self._lookup.find(columns))
        return ranks

    def take(self, places: Array) -> Rows:
        """Points with the columns that they came with."""
        columns = np.empty_like(self.columns)
        columns[self.ranks[:-1]] = self.columns
        points = self.points.take(places)
        return points.with_columns(columns[points.columns])


def _at_unit_length(points: Rows, scales: Array) -> Iterator[tuple[int, Rows]]:
    for rows, block in points.chunks():
        weights = block.values * block.spread(scales[rows].astype(np.float32))
        yield rows.start, block.with_values(weights)


def _nest(points: Rows, scales: Array, order: Array, common: int) -> tuple[Array, ...]:
    """By the common columns alone: those decide how close the bounds are, and fit in the cache."""
    growing = Growing(len(points))
    for _, block in _at_unit_length(points, scales):
        growing.add(block.keep(block.columns < common))
    rows = growing.rows()
    nest = quickest(nest_balls, _PASSES * len(rows.columns) + 20_000 * len(rows))
    nodes: tuple[Array, ...] = nest(packed(rows), order, int(common))
    return nodes


def _postings(first: int, block: Rows) -> tuple[Array, Rows]:
    steps = np.clip(np.ceil(block.values * STEPS), 1, STEPS).astype(np.uint8)
    columns, rows = block.with_values(steps).transposed()
    return columns, rows.with_columns(rows.columns + first)


def _peaks(postings: Rows, leaves: int) -> Array:
    peaks = np.zeros(len(postings) * leaves, np.uint8)
    for rows, block in postings.chunks():
        cells = block.spread(np.arange(rows.start, rows.stop) * leaves) + block.columns // LEAF
        np.maximum.at(peaks, cells, block.values)
    return peaks.reshape(-1, leaves)
