"""The term counts of every stored message, over one growing vocabulary."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textclf.sparse import Array, Rows, positions
from textclf.terms.sketches import BINS
from textclf.terms.tokeniser import Counted
from textclf.terms.vocabulary import Terms

# Larger segments are never merged, which bounds the memory that an import needs.
_LARGEST_MERGE = 1 << 25  # entries


@dataclass(frozen=True, eq=False)
class Segment:
    """Consecutive messages, and the terms that they were the first to use."""

    blocks: tuple[Rows, ...]  # an import merges segments many times before it needs their rows
    sketches: Array
    terms: Terms
    sorted_keys: Array
    key_order: Array

    @classmethod
    def merge(cls, segments: Sequence["Segment"]) -> "Segment":
        firsts = np.cumsum([0, *(len(segment.terms) for segment in segments)]).tolist()
        keys = np.concatenate([segment.sorted_keys for segment in segments])
        order = np.argsort(keys, kind="stable")  # merges the sorted runs in linear time
        key_order = [segment.key_order + firsts[at] for at, segment in enumerate(segments)]
        return cls(
            tuple(block for segment in segments for block in segment.blocks),
            np.concatenate([segment.sketches for segment in segments]),
            Terms.join([segment.terms for segment in segments]),
            keys[order],
            np.concatenate(key_order)[order],
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Segment":
        rows, terms = Rows.from_arrays(arrays, "rows"), Terms.from_arrays(arrays)
        return cls((rows,), arrays["sketches"], terms, arrays["sorted_keys"], arrays["key_order"])

    def arrays(self) -> dict[str, Array]:
        lookup = {"sorted_keys": self.sorted_keys, "key_order": self.key_order}
        return self.rows.arrays("rows") | self.terms.arrays() | lookup | {"sketches": self.sketches}

    def __len__(self) -> int:
        return len(self.sketches)

    @cached_property
    def rows(self) -> Rows:
        return Rows.stack(self.blocks)

    @cached_property
    def size(self) -> int:
        return sum(len(block.columns) for block in self.blocks) + len(self)

    @property
    def is_full(self) -> bool:
        return self.size > _LARGEST_MERGE // 2


class TermIndex:
    """Row i holds the i-th message ever appended.

    Columns number the terms in order of first use, however the messages were batched. So every
    process arrives at the same columns, and a model stays valid while the index grows.
    """

    def __init__(self) -> None:
        self.segments: list[Segment] = []

    def __len__(self) -> int:
        return sum(len(segment) for segment in self.segments)

    @property
    def width(self) -> int:
        return sum(len(segment.terms) for segment in self.segments)

    def find(self, keys: Array) -> Array:
        """The column of each key, or -1."""
        columns = np.full(len(keys), -1, np.int32)
        missing, first = np.arange(len(keys)), 0
        for segment in self.segments:
            found = positions(segment.sorted_keys, keys[missing])
            known = found >= 0
            columns[missing[known]] = segment.key_order[found[known]] + first
            missing, first = missing[~known], first + len(segment.terms)
        return columns

    def columns_of(self, terms: Terms) -> Array:
        """Like `find`, but a new term gets a passing column beyond the vocabulary."""
        columns = self.find(terms.keys)
        new = np.flatnonzero(columns < 0)
        columns[new] = self.width + np.arange(len(new))
        return columns

    def append(self, counted: Counted) -> None:
        rows, columns = counted.rows, self.find(counted.terms.keys)
        entries = len(rows.columns)
        first_use = np.full(len(columns), entries, np.int32)
        np.minimum.at(first_use, rows.columns, np.arange(entries, dtype=np.int32))
        new = np.flatnonzero((columns < 0) & (first_use < entries))
        by_use = new[np.argsort(first_use[new])]
        columns[by_use] = self.width + np.arange(len(new))
        self.segments.append(
            Segment(
                (rows.with_columns(columns.take(rows.columns)),),
                counted.sketches(),
                counted.terms.take(by_use),
                counted.terms.keys[new],
                columns[new] - self.width,
            )
        )
        self._merge_small_segments()

    def _merge_small_segments(self) -> None:
        # Sizes fall geometrically, so there are few segments and each row is copied few times.
        first, size = len(self.segments) - 1, self.segments[-1].size
        while first and not self.segments[first - 1].is_full:
            if self.segments[first - 1].size > 2 * size:
                break
            first -= 1
            size += self.segments[first].size
        if first < len(self.segments) - 1:
            self.segments[first:] = [Segment.merge(self.segments[first:])]

    def rows(self, messages: Array) -> Rows:
        sizes = [len(segment) for segment in self.segments]
        parts = list(self._split(messages, sizes))
        rows = Rows.stack([segment.rows.take(local) for segment, local, _ in parts])
        return rows.take(_reassembly(parts)) if len(parts) > 1 else rows

    def terms(self, columns: Array) -> Terms:
        sizes = [len(segment.terms) for segment in self.segments]
        parts = list(self._split(columns, sizes))
        if not parts:
            return Terms.spelled(np.empty(0, np.uint64), np.empty(0, np.uint32), "")
        terms = Terms.join([segment.terms.take(local) for segment, local, _ in parts])
        return terms.take(_reassembly(parts))

    def fields(self, columns: Array) -> Array:
        if len(columns) > self.width:
            return np.concatenate([one.terms.fields for one in self.segments]).take(columns)
        fields = np.zeros(len(columns), np.uint32)
        sizes = [len(segment.terms) for segment in self.segments]
        for segment, local, asked in self._split(columns, sizes):
            fields[asked] = segment.terms.fields[local]
        return fields

    def sketches(self, messages: Array) -> Array:
        sketches = np.zeros((len(messages), BINS), np.uint16)
        sizes = [len(segment) for segment in self.segments]
        for segment, local, asked in self._split(messages, sizes):
            sketches[asked] = segment.sketches[local]
        return sketches

    def _split(self, wanted: Array, sizes: list[int]) -> Iterator[tuple[Segment, Array, Array]]:
        """Each segment with its own numbers for some of `wanted`, and which those are."""
        first = 0
        for segment, size in zip(self.segments, sizes, strict=True):
            asked = np.flatnonzero((wanted >= first) & (wanted < first + size))
            if len(asked):
                yield segment, wanted[asked] - first, asked
            first += size


def _reassembly(parts: list[tuple[Segment, Array, Array]]) -> Array:
    return np.argsort(np.concatenate([asked for _, _, asked in parts]), kind="stable")
