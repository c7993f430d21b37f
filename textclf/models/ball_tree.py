"""Exact cosine search over sparse vectors, with insertion and removal."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from textclf.models.balls import NO_POINT, Balls
from textclf.models.compiling import frozen, packed, quickest
from textclf.models.threads import CORES, side_by_side
from textclf.models.tree_kernels import search_balls
from textclf.progress import Progress, silent
from textclf.sparse import Array, Rows

_LARGEST_MERGE = 512  # points; this bounds the work of one insertion
_FEWEST_QUERIES, _MOST_QUERIES = 64, 1000  # that a thread takes at a time


@dataclass(frozen=True)
class Nearest:
    """Per query, the most similar points first. Places left empty have the id -1."""

    ids: Array
    similarities: Array
    compared: int  # stored points that were compared with a query


@dataclass
class _Bough:
    balls: Balls
    live_ids: Array  # the ids, with NO_POINT for removed points
    blanks: list[Array] = field(default_factory=list)  # dense vectors that no search is using

    def search(
        self,
        run: Callable[..., int],
        queries: Rows,
        barred: Array,
        tags: Array | None,
        bests: tuple[Array, ...],
    ) -> int:
        balls, ids = self.balls, self.live_ids
        tags = ids if tags is None else np.where(ids == NO_POINT, NO_POINT, tags[ids])
        hidden = np.flatnonzero(_among(tags, np.append(barred, NO_POINT)))
        try:
            dense = self.blanks.pop()
        except IndexError:
            dense = np.zeros(len(balls.ranks))
        compared = run(
            packed(balls.points),
            (frozen(balls.scales, np.float64), *_integers(balls.ids, balls.hashes)),
            (
                packed(balls.postings, np.uint8),
                *_integers(balls.cuts),
                frozen(balls.peaks, np.uint8),
                frozen(balls.lengths, np.float32),
                frozen(balls.leaf_lengths, np.float32),
            ),
            (
                *_integers(balls.parents, balls.centres),
                frozen(balls.reaches, np.float64),
                *_integers(balls.leaf_nodes),
            ),
            (
                *_integers(queries.starts, balls.ranks_of(queries.columns)),
                frozen(queries.values, np.float64),
            ),
            _integers(hidden, tags[hidden], barred),
            bests,
            dense,
        )
        self.blanks.append(dense)
        return compared


class BallTree:
    """Points have non-negative weights. Those that share no column with a query are never found.

    The balls are packed into immutable arrays, so that a file of them can be mapped. A new point
    therefore starts a bough beside the others, and small boughs merge as they reach the same size.
    A removed point stays in place, marked: the bounds that held with it hold without it.
    """

    def __init__(self) -> None:
        self._boughs: list[_Bough] = []

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "BallTree":
        tree = cls()
        if "ids" in arrays:
            tree._boughs.append(_Bough(Balls.from_arrays(arrays), arrays["ids"]))
        return tree

    def arrays(self) -> dict[str, Array]:
        """The state of a tree that has had one insertion and no removal."""
        return self._boughs[0].balls.arrays() if self._boughs else {}

    def insert(self, points: Rows, ids: Array, hashes: Array, progress: Progress = silent) -> None:
        filled = np.flatnonzero(points.lengths)
        if not len(filled):
            return
        starts = np.append(points.starts[filled], points.starts[-1])
        points = Rows(starts, points.columns, points.values.astype(np.float32, copy=False))
        ids, hashes = ids[filled].astype(np.int64), hashes[filled]
        while self._boughs:
            last = self._boughs[-1].balls
            if len(last.points) > min(2 * len(ids), _LARGEST_MERGE - len(ids)):
                break
            live = np.flatnonzero(self._boughs.pop().live_ids != NO_POINT)
            points = Rows.stack([last.take(live), points])
            ids = np.concatenate([last.ids[live], ids])
            hashes = np.concatenate([last.hashes[live], hashes])
        balls = Balls.build(points, ids, hashes, progress)
        self._boughs.append(_Bough(balls, balls.ids))

    def remove(self, ids: Array) -> None:
        for bough in self._boughs:
            if (removed := _among(bough.live_ids, ids)).any():
                bough.live_ids = np.where(removed, NO_POINT, bough.live_ids)

    def weights(self, id_: int, columns: Array) -> Array:
        """Those of a stored point at unit length, in these columns."""
        for bough in self._boughs:
            if len(found := np.flatnonzero(bough.live_ids == id_)):
                point, wanted = bough.balls.points.take(found), bough.balls.ranks_of(columns)
                weights: Array = point.values_at(wanted) * bough.balls.scales[found]
                return weights
        raise KeyError(id_)

    def search(
        self, queries: Rows, k: int, skipped: Array | None = None, tags: Array | None = None
    ) -> Nearest:
        """Smaller hashes win ties.

        `skipped` gives each query an id to pass over, or -1. With `tags`, which gives each id a
        number, it passes over all points with that number.
        """
        count = len(queries)
        barred = np.full(count, NO_POINT) if skipped is None else skipped
        similarities, hashes = np.zeros((count, k)), np.zeros((count, k), np.int64)
        ids = np.full((count, k), NO_POINT)
        stored = sum(len(bough.balls.points.columns) for bough in self._boughs)
        run = quickest(search_balls, count * (stored / 10 + 200_000))
        size = min(max(-(-count // CORES), _FEWEST_QUERIES), _MOST_QUERIES)

        def search_share(first: int) -> int:
            rows, share = slice(first, first + size), queries.between(first, first + size)
            # Rounded like the stored points, so that a copy of one scores exactly 1.
            share = share.with_values(share.values.astype(np.float32))
            share = share.with_values(share.values / share.spread(share.norms()))
            bests = similarities[rows], hashes[rows], ids[rows]
            return sum(one.search(run, share, barred[rows], tags, bests) for one in self._boughs)

        threads = 1 if run is search_balls or count <= size else CORES
        with side_by_side(search_share, range(0, count, size), threads) as compared:
            total = sum(compared)
        return Nearest(ids, np.minimum(similarities, 1.0), total)


def _among(values: Array, wanted: Array) -> Array:
    """Told to sort, NumPy compares a few wanted values one by one, which beats its table."""
    return np.isin(values, wanted, kind="sort" if len(wanted) < 10 else None)


def _integers(*arrays: Array) -> tuple[Array, ...]:
    return tuple(frozen(array, np.int64) for array in arrays)
