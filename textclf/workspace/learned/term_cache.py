"""Keeps the term index level with the stored messages, and its segments on disk."""

from collections.abc import Iterator
from functools import partial

from textclf.errors import Unsettled
from textclf.progress import Progress
from textclf.store import log, messages
from textclf.store.database import Database
from textclf.store.derived import Derived, Published
from textclf.store.records import unpack
from textclf.terms import tokeniser
from textclf.terms.index import Segment, TermIndex
from textclf.terms.tokeniser import Counted, count_terms
from textclf.workspace.workers import in_order

_BATCH = 500  # messages


class TermCache:
    """Row i of the index is the message with id i + 1."""

    def __init__(self, database: Database, derived: Derived, stemming: str | None) -> None:
        self._database, self._derived, self._stemming = database, derived, stemming
        self.name = f"terms{tokeniser.VERSION}-{stemming or 'plain'}"
        self._index = TermIndex()
        self._mapped: set[Segment] = set()

    def index(self, through: int, progress: Progress, most_read: int | None = None) -> TermIndex:
        """An index that has at least the messages up to this id."""
        if len(self._index) < through:
            self.map_files()
        if (first := len(self._index)) < through:
            if most_read is not None and through - first > most_read:
                raise Unsettled
            work = partial(_count_stored, self._stemming)
            for counted in in_order(work, self._stored(first + 1, through + 1)):
                self.append(len(self._index) + 1, counted)
                progress("Reading words", len(self._index) - first, through - first)
            self.publish()
        return self._index

    def _stored(self, first: int, stop: int) -> Iterator[list[bytes]]:
        for at in range(first, stop, _BATCH):
            yield messages.packed(self._database, range(at, min(at + _BATCH, stop)))

    def append(self, first_id: int, counted: Counted) -> None:
        """Takes terms that an import has counted anyway, unless another writer came between."""
        if len(counted.rows) and first_id == len(self._index) + 1:
            self._index.append(counted)
            self.publish(only_full=True)

    def _spans(self) -> Iterator[tuple[int, int, Published]]:
        for published in self._derived.listing(f"{self.name}-"):
            first, _, stop = published.name.removeprefix(f"{self.name}-").partition("-")
            if first.isdecimal() and stop.isdecimal():
                yield int(first), int(stop), published

    def map_files(self) -> None:
        index, tried = TermIndex(), set()
        while fitting := [
            (stop, published)
            for first, stop, published in self._spans()
            if first == len(index) and published not in tried
        ]:
            _, longest = max(fitting)
            tried.add(longest)
            if arrays := self._derived.load(longest):
                index.segments.append(Segment.from_arrays(arrays))
        if len(index) >= len(self._index):
            self._index, self._mapped = index, set(index.segments)

    def publish(self, only_full: bool = False) -> None:
        segments, first = self._index.segments, 0
        for at, segment in enumerate(segments):
            stop = first + len(segment)
            if segment not in self._mapped and (segment.is_full or not only_full):
                published = Published(f"{self.name}-{first}-{stop}", log.latest(self._database))
                if arrays := self._derived.publish(published, segment.arrays()):
                    segments[at] = Segment.from_arrays(arrays)  # the memory goes back
                    for other_first, other_stop, other in self._spans():
                        if first <= other_first and other_stop <= stop and other != published:
                            self._derived.discard(other)
                self._mapped.add(segments[at])
            first = stop
        self._mapped.intersection_update(segments)


def _count_stored(stemming: str | None, packed: list[bytes]) -> Counted:
    return count_terms(unpack(packed), stemming)
