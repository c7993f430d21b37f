"""The ball tree's loops. See `compiling` for how each runs with Numba and without."""

import numpy as np

from textclf.models.compiling import Packed, prefetch, primitive
from textclf.sparse import Array, ranges

LEAF = 16  # points in every leaf but the last
STEPS = 255  # bounds keep a weight in one byte, rounded up

_REFINEMENTS = 3
_SAMPLE = 128  # points that decide where a large ball is cut
_SMALLEST_SIDE = 0.2  # of a ball's points: outliers would otherwise make the tree a list

# Bounds and similarities are rounded differently; pruning must err on the side of looking.
_SLACK = 1e-4
# Sums of the same products in another order must tie.
_DIGITS = 1e12
_COMPARISON = 400  # postings that take as long to add as one point takes to compare
_AHEAD, _FETCHED = 2, 256  # rows, and entries of each
_FEW_LEAVES = 0.01  # of all: too few to repay a closer bound for every leaf


@primitive()
def _fetch_ahead(rows: Packed, chosen: Array, at: int) -> None:
    """The beginning of a row that is soon to come; the processor itself follows a long one."""
    starts, columns, values = rows
    if at + 2 * _AHEAD < len(chosen):
        prefetch(starts[chosen[at + 2 * _AHEAD] :][:1])
    if at + _AHEAD < len(chosen):
        first = starts[chosen[at + _AHEAD]]
        stop = min(starts[chosen[at + _AHEAD] + 1], first + _FETCHED)
        prefetch(columns[first:stop])
        prefetch(values[first:stop])


def _dot_rows_loop(rows: Packed, chosen: Array, dense: Array) -> Array:
    starts, columns, values = rows
    dots = np.empty(len(chosen))
    for at in range(len(chosen)):
        _fetch_ahead(rows, chosen, at)
        total = 0.0
        for entry in range(np.uint64(starts[chosen[at]]), np.uint64(starts[chosen[at] + 1])):
            total += dense[columns[entry]] * values[entry]
        dots[at] = total
    return dots


@primitive(_dot_rows_loop)
def _dot_rows(rows: Packed, chosen: Array, dense: Array) -> Array:
    """The dot product of each chosen row with a dense vector."""
    starts, columns, values = rows
    lengths = starts[chosen + 1] - starts[chosen]
    entries, owners = ranges(starts[chosen], lengths), np.repeat(np.arange(len(chosen)), lengths)
    dots = np.bincount(owners, dense.take(columns[entries]) * values[entries], len(chosen))
    return dots.astype(float, copy=False)


def _add_rows_loop(rows: Packed, chosen: Array, weights: Array, dense: Array) -> None:
    starts, columns, values = rows
    for at in range(len(chosen)):
        _fetch_ahead(rows, chosen, at)
        weight = weights[at]
        for entry in range(np.uint64(starts[chosen[at]]), np.uint64(starts[chosen[at] + 1])):
            dense[columns[entry]] += weight * values[entry]


@primitive(_add_rows_loop)
def _add_rows(rows: Packed, chosen: Array, weights: Array, dense: Array) -> None:
    """Adds a multiple of each chosen row to a dense vector."""
    starts, columns, values = rows
    lengths = starts[chosen + 1] - starts[chosen]
    entries = ranges(starts[chosen], lengths)
    np.add.at(dense, columns[entries], np.repeat(weights, lengths) * values[entries])


def _put_loop(dense: Array, columns: Array, values: Array) -> None:
    for at in range(len(columns)):
        dense[columns[at]] = values[at]


@primitive(_put_loop)
def _put(dense: Array, columns: Array, values: Array) -> None:
    """Numba has this assignment, but takes seconds to compile its message for a wrong shape."""
    dense[columns] = values


def _mix_loop(matrix: Array, chosen: Array, weights: Array) -> Array:
    mixed = np.zeros(matrix.shape[1], np.float32)
    chosen = np.concatenate((chosen, np.zeros(-len(chosen) % 4, np.int64)))
    weights = np.concatenate((weights, np.zeros(-len(weights) % 4, np.float32)))
    for at in range(0, len(chosen), 4):  # four rows are fetched in little more time than one
        a, b = matrix[chosen[at]], matrix[chosen[at + 1]]
        c, d = matrix[chosen[at + 2]], matrix[chosen[at + 3]]
        p, q, r, s = weights[at], weights[at + 1], weights[at + 2], weights[at + 3]
        for leaf in range(len(mixed)):
            mixed[leaf] += p * a[leaf] + q * b[leaf] + r * c[leaf] + s * d[leaf]
    return mixed


@primitive(_mix_loop)
def _mix(matrix: Array, chosen: Array, weights: Array) -> Array:
    mixed: Array = np.einsum("r,rc->c", weights, matrix[chosen])
    return mixed


def _fourfold_maxima_loop(values: Array) -> Array:
    maxima = np.empty(len(values) // 4, values.dtype)
    for at in range(len(maxima)):
        maxima[at] = max(values[4 * at], values[4 * at + 1], values[4 * at + 2], values[4 * at + 3])
    return maxima


@primitive(_fourfold_maxima_loop)
def _fourfold_maxima(values: Array) -> Array:
    pairs = np.maximum(values[::2], values[1::2])
    return np.maximum(pairs[::2], pairs[1::2])


@primitive()
def _leaf_maxima(sums: Array) -> Array:
    """In two steps, and as the integers that order like them: both are several times quicker."""
    return _fourfold_maxima(_fourfold_maxima(sums.view(np.int32))).view(np.float32)


def _largest_loop(values: Array, count: int) -> Array:
    chosen, kept, found = np.empty(count + 1, np.int64), np.zeros(count + 1, np.float32), 0
    least = np.float32(0)
    for at in range(len(values)):
        if values[at] > least:
            place = found
            while place and values[at] > kept[place - 1]:
                chosen[place], kept[place] = chosen[place - 1], kept[place - 1]
                place -= 1
            chosen[place], kept[place] = at, values[at]
            found, least = min(found + 1, count), kept[count - 1]
    return chosen[:found]


@primitive(_largest_loop)
def _largest(values: Array, count: int) -> Array:
    """The places of so many of the largest positive values."""
    chosen = np.flatnonzero(values > 0)
    if len(chosen) > count:
        return chosen[np.argpartition(values[chosen], -count)[-count:]]
    return chosen


def _reaching_loop(
    leaves: Array, sums: Array, most: Array, length: np.float32, lengths: Array, needed: float
) -> Array:
    members, found = np.empty(len(leaves) * LEAF, np.int64), 0
    for leaf in leaves:
        for point in range(np.uint64(leaf * LEAF), np.uint64(leaf * LEAF + LEAF)):
            members[found] = point
            found += sums[point] + min(most[leaf], length * lengths[point]) >= needed
    return members[:found]


@primitive(_reaching_loop)
def _reaching(
    leaves: Array, sums: Array, most: Array, length: np.float32, lengths: Array, needed: float
) -> Array:
    """The points of these leaves whose sums could still grow to what is needed."""
    members: Array = (leaves[:, None] * LEAF + np.arange(LEAF)).ravel()
    growth = np.minimum(most[members // LEAF], length * lengths[members])
    reaching: Array = members[sums[members] + growth >= needed]
    return reaching


@primitive()
def _project(points: Packed, members: Array, along: Array, weights: Array, width: int) -> Array:
    """Each member's dot product with a weighted sum of other points."""
    dense = np.zeros(width, np.float32)
    _add_rows(points, along, weights.astype(np.float32), dense)
    return _dot_rows(points, members, dense)


@primitive()
def _cut(leaning: Array, middle: float, unit: int) -> Array:
    """Marks the upper side. The lower one gets a multiple of `unit` points."""
    least = int(len(leaning) * _SMALLEST_SIDE)
    below = min(max((leaning < middle).sum(), least), len(leaning) - least)
    below = min(max((below + unit // 2) // unit, 1), (len(leaning) - 1) // unit) * unit
    side = np.ones(len(leaning), np.bool_)
    side[np.argsort(leaning)[:below]] = False
    return side


@primitive()
def _split(points: Packed, members: Array, farthest: Array, width: int) -> Array:
    """Cuts between the farthest point and the one farthest from it, then moves the cut."""
    sample = members[:_SAMPLE]
    other = _project(points, sample, farthest, np.ones(1), width).argmin()
    poles = np.array([farthest[0], sample[other]])
    side = _cut(_project(points, sample, poles, np.array([1.0, -1.0]), width), 0.0, 1)
    for done in range(1, _REFINEMENTS + 1):
        is_last = done == _REFINEMENTS
        weights = side / side.sum() - ~side / (len(side) - side.sum())
        leaning = _project(points, members if is_last else sample, sample, weights, width)
        middle = (np.abs(weights) * leaning[: len(sample)]).sum() / 2
        side = _cut(leaning, middle, LEAF if is_last else 1)
    return side


def nest_balls(points: Packed, order: Array, width: int) -> tuple[Array, Array, Array, Array]:
    """Rearranges `order` leaf by leaf. Returns the parents, centres, reaches and leaves' nodes."""
    leaves = (len(order) + LEAF - 1) // LEAF
    parents, centres = np.full(2 * leaves - 1, -1), np.empty(2 * leaves - 1, np.int64)
    firsts, stops = np.zeros(len(parents), np.int64), np.full(len(parents), len(order))
    reaches, leaf_nodes = np.empty(len(parents)), np.empty(leaves, np.int64)
    for node in range(len(parents)):  # depth first, so that a ball's points are still in the cache
        members = order[firsts[node] : stops[node]]
        sample = members[:_SAMPLE]
        centre = _project(points, sample, sample, np.ones(len(sample)), width).argmax()
        cosines = _project(points, members, members[centre : centre + 1], np.ones(1), width)
        farthest = cosines.argmin()
        centres[node], reaches[node] = members[centre], cosines[farthest]
        if len(members) <= LEAF:
            leaf_nodes[firsts[node] // LEAF] = node
            continue
        side = _split(points, members, members[farthest : farthest + 1], width)
        lower, upper = members[~side], members[side]
        for at, point in enumerate(np.concatenate((lower, upper))):
            members[at] = point
        middle, left, right = firsts[node] + len(lower), node + 1, node + 2 * len(lower) // LEAF
        parents[left], firsts[left], stops[left] = node, firsts[node], middle
        parents[right], firsts[right], stops[right] = node, middle, stops[node]
    return parents, centres, reaches, leaf_nodes


@primitive()
def _compare(
    points: Packed,
    about_points: tuple[Array, Array, Array],
    members: Array,
    dense: Array,
    best: tuple[Array, Array, Array],
) -> None:
    """Puts those of the members that belong there among one query's best points."""
    scales, ids, hashes = about_points
    similarities, best_hashes, best_ids = best
    last = len(similarities) - 1
    found = np.rint(_dot_rows(points, members, dense) * scales[members] * _DIGITS) / _DIGITS
    for at in np.flatnonzero((found >= similarities[last]) & (found > 0)):
        point, place = members[at], last + 1
        while place and (
            found[at] > similarities[place - 1]
            or (found[at] == similarities[place - 1] and hashes[point] < best_hashes[place - 1])
        ):
            place -= 1
            if place < last:
                similarities[place + 1] = similarities[place]
                best_hashes[place + 1] = best_hashes[place]
                best_ids[place + 1] = best_ids[place]
        if place <= last:
            similarities[place] = found[at]
            best_hashes[place], best_ids[place] = hashes[point], ids[point]


@primitive()
def _within_reach(
    points: Packed,
    scales: Array,
    nodes: tuple[Array, Array, Array, Array],
    members: Array,
    dense: Array,
    needed: float,
) -> Array:
    """No point scores more than the nearest point of any ball around it would."""
    parents, centres, reaches, leaf_nodes = nodes
    # A query is at most a right angle from a centre, so wide balls rule out nothing.
    narrow = np.sqrt(max(1 - needed * abs(needed), 0.0))
    ceilings, kept = np.full(len(parents), -1.0), np.ones(len(members), np.bool_)
    for at in np.flatnonzero(reaches[leaf_nodes[members // LEAF]] > narrow):
        node = leaf_nodes[members[at] // LEAF]
        while node >= 0 and reaches[node] > narrow and kept[at]:
            if ceilings[node] < 0:
                centre = centres[node : node + 1].copy()
                cosine = min(1.0, _dot_rows(points, centre, dense)[0] * scales[centre[0]])
                ceilings[node] = np.cos(max(np.arccos(cosine) - np.arccos(reaches[node]), 0.0))
            kept[at], node = ceilings[node] >= needed, parents[node]
    within: Array = members[kept]
    return within


def search_balls(
    points: Packed,
    about_points: tuple[Array, Array, Array],
    bounds: tuple[Packed, Array, Array, Array, Array],
    nodes: tuple[Array, Array, Array, Array],
    queries: tuple[Array, Array, Array],
    hiding: tuple[Array, Array, Array],
    bests: tuple[Array, Array, Array],
    dense: Array,
) -> int:
    """Improves each query's best points, most similar first. Returns the points compared.

    A query's rarest terms are added up for the few points that have them. The others can add no
    more than the product of the two lengths in them, nor more than a leaf's largest weight of each
    would. While that leaves too many points to compare, the next tier of terms is added up too.
    """
    postings, cuts, peaks, lengths, leaf_lengths = bounds
    query_starts, query_columns, query_weights = queries
    hidden, tags, barred = hiding
    sums = np.empty(lengths.shape[1], np.float32)
    seeds, compared = 2 * bests[0].shape[1], 0
    for query in range(len(query_starts) - 1):
        best = bests[0][query], bests[1][query], bests[2][query]
        columns = query_columns[query_starts[query] : query_starts[query + 1]]
        exact = query_weights[query_starts[query] : query_starts[query + 1]]
        weights = (exact / STEPS).astype(np.float32)
        _put(dense, columns, exact)
        sums[:] = 0
        sums[hidden[(tags < 0) | (tags == barred[query])]] = -np.inf
        adding = columns >= cuts[0]
        for tier in range(len(cuts)):
            _add_rows(postings, columns[adding], weights[adding], sums)
            tops = _leaf_maxima(sums)
            rest = columns < cuts[tier]
            length = np.float32(np.sqrt(np.square(exact[rest]).sum()))
            most = length * leaf_lengths[tier]

            # The likeliest points come first, and show what the others must score.
            members = _reaching(_largest(tops, seeds), sums, most, length, lengths[tier], 0.0)
            members = members[_largest(sums[members], seeds)]
            _compare(points, about_points, members, dense, best)
            sums[members], compared = -np.inf, compared + len(members)
            needed = max(best[0][-1] - _SLACK, 1e-30)

            if (tops + most >= needed).sum() > _FEW_LEAVES * len(tops):
                most = np.minimum(most, _mix(peaks, columns[rest], weights[rest]))
            leaves = np.flatnonzero(tops + most >= needed)
            members = _reaching(leaves, sums, most, length, lengths[tier], needed)
            adding = rest & (columns >= cuts[min(tier + 1, len(cuts) - 1)])
            work = (postings[0][columns[adding] + 1] - postings[0][columns[adding]]).sum()
            if length == 0 or len(members) * _COMPARISON <= work + len(sums) // 2:
                if len(members) > LEAF * seeds:
                    members = _within_reach(points, about_points[0], nodes, members, dense, needed)
                _compare(points, about_points, members, dense, best)
                compared += len(members)
                break
        dense[columns] = 0.0
    return compared
