"""Orders unlabelled messages by what a label on each would teach."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from textclf.models.base import Examples
from textclf.models.duplicates import families
from textclf.sparse import Array, Rows, distinct

REASONS = {
    "cover": "It stands for many messages that are unlike those labelled.",
    "uncertain": "The model cannot tell what it is.",
    "flagged": "You starred or answered it, so it may be interesting.",
    "random": "It was picked at random, to measure the accuracy fairly.",
}
COVERING_LABELS = 20  # before these, a model's doubts say little
_TURNS = {"random": 10, "flagged": 4}  # each has one pick in so many
_COVER_POOL = 1200
_SHORTLIST = 200  # the most uncertain, among which the picks are kept varied
_VARIETY = 3.0  # log odds that a pick gives up to avoid a twin of an earlier pick
_HALF_LIFE = 365 * 86400.0
_OLDEST = 0.5  # what the oldest mail is worth beside the newest


@dataclass(frozen=True)
class Pool:
    """Unlabelled messages, and what is known about them."""

    examples: Examples
    gaps: Array | None  # log odds between the two likeliest classes; None while there is no model
    flagged: Array  # rows to offer as interesting
    random: Array  # rows in an order that nothing about them affects


def picks(pool: Pool, labelled: Examples, label_count: int) -> Iterator[tuple[int, str]]:
    """Rows of the pool with the reason for each. `labelled` may be a sample."""
    examples = pool.examples
    both = np.concatenate([examples.sketches, labelled.sketches])
    family = families(both, np.concatenate([examples.hashes, labelled.hashes]))
    seen = set(family[len(examples) :].tolist())
    fresh = np.flatnonzero(~np.isin(family[: len(examples)], list(seen)))
    if pool.gaps is None or label_count < COVERING_LABELS:
        reason, rows = "cover", _covering(examples, fresh, labelled)
    else:
        reason, rows = "uncertain", _uncertain(examples, fresh, pool.gaps)
    streams = {
        reason: rows,
        "flagged": iter(pool.flagged.tolist()),
        "random": iter(pool.random.tolist()),
    }
    given: set[int] = set()

    def is_fresh(row: int, stream: str) -> bool:
        # A random pick may be a near-duplicate: passing those over would bias the sample.
        return row not in given and (stream == "random" or family[row] not in seen)

    while True:
        turn = label_count + len(given) + 1
        wanted = [name for name, every in _TURNS.items() if turn % every == 0]
        offers = ((row, name) for name in (*wanted, reason) for row in streams[name])
        found = next((offer for offer in offers if is_fresh(*offer)), None)
        if found is None:
            return
        given.add(found[0])
        seen.add(family[found[0]])
        yield found


def _worth(times: Array) -> Array:
    """Recent mail is more like the mail to come."""
    dated = times[~np.isnan(times)]
    if not len(dated):
        return np.ones(len(times))
    age = np.maximum(np.quantile(dated, 0.98) - np.nan_to_num(times, nan=np.median(dated)), 0)
    worth: Array = _OLDEST + (1 - _OLDEST) * 0.5 ** (age / _HALF_LIFE)
    return worth


def _cosines(counts: Rows, asked: int) -> Array:
    """Of the first rows with all rows, by tf-idf among these."""
    from scipy.sparse import csr_array

    columns, local = distinct(counts.columns)
    weights = 1 + np.log(counts.values, dtype=float)
    weights *= np.log((1 + len(counts)) / np.bincount(local)[local])
    weights /= counts.spread(np.maximum(counts.with_values(weights).norms(), 1e-12))
    vectors = csr_array(
        (weights.astype(np.float32), local, counts.starts), (len(counts), len(columns))
    )
    cosines: Array = (vectors[:asked] @ vectors.T).toarray()
    return cosines


def _covering(examples: Examples, rows: Array, labelled: Examples) -> Iterator[int]:
    """Each pick is the one that brings the most messages closer to some labelled one."""
    rows = rows[np.argsort(examples.hashes[rows], kind="stable")]
    sample = rows[:_COVER_POOL]
    cosines = _cosines(Rows.stack([examples.counts.take(sample), labelled.counts]), len(sample))
    covered = cosines[:, len(sample) :].max(1, initial=0)
    cosines, worth = cosines[:, : len(sample)], _worth(examples.times)[sample]
    np.fill_diagonal(cosines, 0)  # else every outlier would be worth as much as a small cluster
    gains = np.full(len(sample), np.inf)
    for _ in range(len(sample)):
        # Gains only fall, so an old one need be worked out again only while it is the largest.
        best = -1
        while (top := int(gains.argmax())) != best:
            best, gains[top] = top, worth[top] * (worth @ np.maximum(cosines[top] - covered, 0))
        gains[best] = -np.inf
        covered = np.maximum(covered, cosines[best])
        covered[best] = 1
        yield int(sample[best])
    yield from rows[_COVER_POOL:].tolist()


def _uncertain(examples: Examples, rows: Array, gaps: Array) -> Iterator[int]:
    costs = gaps - np.log(_worth(examples.times))
    rows = rows[np.lexsort((examples.hashes[rows], costs[rows]))]
    shortlist = rows[:_SHORTLIST]
    cosines = _cosines(examples.counts.take(shortlist), len(shortlist))
    costs, likest = costs[shortlist], np.zeros(len(shortlist))
    for _ in range(len(shortlist)):
        best = int((costs + _VARIETY * likest).argmin())
        costs[best], likest = np.inf, np.maximum(likest, cosines[best])
        yield int(shortlist[best])
    yield from rows[_SHORTLIST:].tolist()


def gaps(scores: Array) -> Array | None:
    """None until two classes have examples."""
    if not len(scores) or (~np.isnan(scores)).sum(1).min() < 2:
        return None
    top = np.sort(np.nan_to_num(scores, nan=-1e9, neginf=-1e9), axis=1)
    differences: Array = top[:, -1] - top[:, -2]
    return differences
