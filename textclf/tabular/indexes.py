"""Three ways to the same nearest points: a full scan, a k-d tree and a ball tree."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from textclf.progress import Progress, silent
from textclf.sparse import Array
from textclf.tabular.space import Space

_STAGE = "Finding neighbours"
_CELLS_AT_ONCE = 1 << 21
_GROUPS = 64
_MOST_VALUES, _MOST_INDICATORS = 300, 1 << 26  # of nominal attributes, in a matrix product
_SLACK = 1e-9  # rounding must never prune a tie
_LEAST_SHARE = 0.1  # of a ball's points on each side, which bounds the depth


@dataclass(frozen=True)
class Found:
    """By query, the nearest first. Of equally near points, the earlier comes first."""

    rows: Array
    lengths: Array
    computed: Array  # distances to points and to the centres of balls

    def take(self, queries: Array) -> "Found":
        return Found(self.rows[queries], self.lengths[queries], self.computed[queries])

    def first(self, k: int) -> "Found":
        return Found(self.rows[:, :k], self.lengths[:, :k], self.computed)

    def without(self, own: Array) -> "Found":
        """One neighbour fewer: the query itself, or else the farthest."""
        kept = self.rows != own[:, None]
        kept[kept.all(1), -1] = False
        shape = len(own), self.rows.shape[1] - 1
        rows, lengths = (part[kept].reshape(shape) for part in (self.rows, self.lengths))
        return Found(rows, lengths, self.computed)


class Index(ABC):
    def __init__(self, space: Space, points: Array, leaf_size: int) -> None:
        self.space, self.points, self.leaf_size = space, points, leaf_size

    def search(self, queries: Array, k: int, progress: Progress = silent) -> Found:
        # Tables of a few nominal attributes repeat their rows many times over.
        keys = np.ascontiguousarray(queries).view(f"V{queries.shape[1] * queries.itemsize}")
        _, firsts, copies = np.unique(keys[:, 0], return_index=True, return_inverse=True)
        shape = len(firsts), min(k, len(self.points))
        found = Found(np.full(shape, -1), np.full(shape, np.inf), np.zeros(len(firsts), int))
        self._fill(found, queries[firsts], progress)
        return found.take(copies)

    @abstractmethod
    def _fill(self, found: Found, queries: Array, progress: Progress) -> None: ...


class Scan(Index):
    """Rough lengths to all points leave a few candidates, which are then measured exactly."""

    def _fill(self, found: Found, queries: Array, progress: Progress) -> None:
        count, k = len(self.points), found.rows.shape[1]
        found.computed[:] = count
        starts = np.unique(np.linspace(0, count, max(_GROUPS, 4 * k), endpoint=False).astype(int))
        for first, rough, error in self._rough(queries):
            progress(_STAGE, first, len(queries))
            # The kth least of some groups' minima is a cheap bound on the kth least of all.
            minima = np.minimum.reduceat(rough, starts, axis=1)
            bound = np.partition(minima, k - 1)[:, k - 1]
            limit = (bound + np.abs(bound) * _SLACK + error).astype(rough.dtype)
            query, row = np.divmod(np.flatnonzero(rough <= limit[:, None]), count)
            step = _CELLS_AT_ONCE // queries.shape[1] + 1
            lengths = np.concatenate(
                [
                    self.space.lengths(
                        queries[first + query[at : at + step]], self.points[row[at : at + step]]
                    )
                    for at in range(0, len(row), step)
                ]
            )
            order = np.lexsort((lengths, query))
            best = order[np.searchsorted(query, np.arange(len(rough)))[:, None] + np.arange(k)]
            block = slice(first, first + len(rough))
            found.rows[block], found.lengths[block] = row[best], lengths[best]

    def _rough(self, queries: Array) -> Iterator[tuple[int, Array, Array | float]]:
        """Blocks of numbers that order the points as their lengths do, up to an error."""
        space, step = self.space, max(1, _CELLS_AT_ONCE // len(self.points))
        nominal = np.zeros(queries.shape[1], bool) if space.moves_points else space.nominal
        values = {at: np.unique(self.points[:, at]) for at in np.flatnonzero(nominal).tolist()}
        most = min(_MOST_VALUES, _MOST_INDICATORS // len(self.points))
        if sum(map(len, values.values())) > most or not space.is_product(queries, self.points):
            for first in range(0, len(queries), step):
                yield first, space.powers(queries[first : first + step], self.points), 0
            return
        centre = self.points[:, ~nominal].mean(0)
        points, asked = (one[:, ~nominal] - centre for one in (self.points, queries))
        unit = max(np.abs(one).max(initial=bool(values)) for one in (points, asked)) or 1
        points, asked, agreement = (
            points / unit,
            asked / unit,
            np.float32(unit**-2.0 if values else 0),
        )
        squares = (points**2).sum(1)
        # Each nominal value that a point shares with the query takes 1 off the squared length.
        shared = (-agreement * one.T for one in _indicators(self.points, values))
        right = np.vstack([-2 * points.T, squares, *shared], dtype=np.float32)
        largest = squares.max() + (asked**2).sum(1) + agreement * len(values)
        errors = (len(right) + 4) * 2.0**-21 * largest + 1e-30
        for first in range(0, len(queries), step):
            block = slice(first, first + step)
            parts = asked[block], np.ones(len(asked[block])), *_indicators(queries[block], values)
            yield first, np.column_stack(parts).astype(np.float32) @ right, errors[block]


def _indicators(points: Array, values: dict[int, Array]) -> Iterator[Array]:
    return (points[:, at, None] == own for at, own in values.items())


@dataclass
class Node:
    rows: Array
    children: list["Node"] = field(default_factory=list)


@dataclass(kw_only=True)
class Box(Node):
    low: Array
    high: Array
    axis: int
    median: float = np.nan


@dataclass(kw_only=True)
class Ball(Node):
    centre: Array
    radius: float


class Tree(Index):
    """Searches the nearer child first, and the other only if it may hold something nearer."""

    _cost_of_bound = 0

    def __init__(self, space: Space, points: Array, leaf_size: int) -> None:
        super().__init__(space, points, leaf_size)
        self._filled = space.filled(points)
        self.root = self._build(np.arange(len(points)), 0)

    @abstractmethod
    def _build(self, rows: Array, depth: int) -> Node: ...

    @abstractmethod
    def _bound(self, node: Node, queries: Array) -> Array:
        """No point in the node is nearer than this."""

    def _fill(self, found: Found, queries: Array, progress: Progress) -> None:
        step = max(1, _CELLS_AT_ONCE // (queries.shape[1] * min(self.leaf_size, len(self.points))))
        for first in range(0, len(queries), step):
            _Walk(self, found, queries, progress).descend(
                self.root, np.arange(first, min(first + step, len(queries)))
            )

    def leaves_searched(self, query: Array, k: int) -> list[Node]:
        k = min(k, len(self.points))
        found = Found(np.full((1, k), -1), np.full((1, k), np.inf), np.zeros(1, int))
        walk = _Walk(self, found, query[None], silent)
        walk.descend(self.root, np.zeros(1, int))
        return walk.leaves


@dataclass
class _Walk:
    """Takes many queries through a tree together."""

    tree: Tree
    found: Found
    queries: Array
    progress: Progress
    leaves: list[Node] = field(default_factory=list)

    def _bounds(self, node: Node, asking: Array) -> list[Array]:
        self.found.computed[asking] += 2 * self.tree._cost_of_bound
        return [self.tree._bound(child, self.queries[asking]) for child in node.children]

    def descend(self, node: Node, asking: Array) -> None:
        """Each query goes to its own leaf first, and looks at the other sides on its way back."""
        if not node.children:
            return self._scan(node, asking)
        bounds = self._bounds(node, asking)
        goes_left = bounds[0] <= bounds[1]
        for side, going in enumerate((goes_left, ~goes_left)):
            if going.any():
                self.descend(node.children[side], asking[going])
                self._revisit(node.children[1 - side], asking[going], bounds[1 - side][going])
        return None

    def _revisit(self, node: Node, asking: Array, bound: Array) -> None:
        asking = asking[bound <= self.found.lengths[asking, -1] * (1 + _SLACK)]
        if not len(asking):
            return
        if not node.children:
            self._scan(node, asking)
            return
        sides = zip(node.children, self._bounds(node, asking), strict=True)
        for child, own in sorted(sides, key=lambda side: side[1].sum()):
            self._revisit(child, asking, own)

    def _scan(self, leaf: Node, asking: Array) -> None:
        found, tree = self.found, self.tree
        self.progress(_STAGE, 0, 0)
        self.leaves.append(leaf)
        found.computed[asking] += len(leaf.rows)
        lengths = tree.space.lengths(self.queries[asking, None], tree.points[leaf.rows])
        gains = lengths.min(1) <= found.lengths[asking, -1]
        asking, lengths = asking[gains], lengths[gains]
        rows = np.hstack([found.rows[asking], np.broadcast_to(leaf.rows, lengths.shape)])
        lengths = np.hstack([found.lengths[asking], lengths])
        best = np.lexsort((rows, lengths))[:, : found.rows.shape[1]]
        found.rows[asking] = np.take_along_axis(rows, best, 1)
        found.lengths[asking] = np.take_along_axis(lengths, best, 1)


class KdTree(Tree):
    """Splits at the median, one axis after another."""

    def _build(self, rows: Array, depth: int) -> Box:
        points = self._filled[rows]
        box = Box(rows, low=points.min(0), high=points.max(0), axis=depth % points.shape[1])
        if len(rows) > self.leaf_size:
            values = points[:, box.axis]
            box.median = float(np.median(values))
            halves = np.array_split(rows[np.argsort(values, kind="stable")], 2)
            box.children = [self._build(half, depth + 1) for half in halves]
        return box

    def _bound(self, node: Node, queries: Array) -> Array:
        assert isinstance(node, Box)
        filled = self.space.filled(queries)
        return self.space.lengths(filled, filled.clip(node.low, node.high))


class BallTree(Tree):
    """Splits by the point farthest from the centre, and the point farthest from that one."""

    _cost_of_bound = 1

    def _build(self, rows: Array, depth: int) -> Ball:
        points, filled, space = self.points[rows], self._filled[rows], self.space
        centre = filled.mean(0)
        if not space.moves_points:
            for at in np.flatnonzero(space.nominal):
                values, counts = np.unique(filled[:, at], return_counts=True)
                centre[at] = values[counts.argmax()]
        reach = space.lengths(points, centre)
        ball = Ball(rows, centre=centre, radius=float(reach.max()))
        if len(rows) > self.leaf_size:
            from_one = space.lengths(points, points[reach.argmax()])
            leaning = from_one - space.lengths(points, points[from_one.argmax()])
            least = int(np.ceil(_LEAST_SHARE * len(rows)))
            cut = np.clip(np.count_nonzero(leaning <= 0), least, len(rows) - least)
            sides = np.split(rows[np.argsort(leaning, kind="stable")], [cut])
            ball.children = [self._build(side, depth + 1) for side in sides]
        return ball

    def _bound(self, node: Node, queries: Array) -> Array:
        assert isinstance(node, Ball)
        return self.space.lengths(queries, node.centre) * (1 - _SLACK) - node.radius


INDEXES: dict[str, type[Index]] = {"scan": Scan, "kd-tree": KdTree, "ball-tree": BallTree}
