"""Puts back the visits, by which New tells mail that has arrived from an archive's history."""

import os
from bisect import bisect_left
from pathlib import Path

from textclf.store import listing, pages
from textclf.store.backup_files import Place
from textclf.store.database import Database


class Visits:
    """The backups lack them. Where the old database does too, each source is one visit's mail."""

    def __init__(self) -> None:
        self._old_visits: list[int] = []
        self._old_ids: dict[bytes, int] = {}
        self._batch: int | None = None
        self._source: Path | None = None
        self._highest = 0
        self._cuts: list[int] = []

    def salvage(self, file: pages.Pages) -> None:
        for _, row in file.rows():
            match row.values:
                case ["visit", int(negated)]:
                    self._old_visits.append(-negated)
                case [None, bytes(digest), int(), _, str(), *_] if row.id:
                    self._old_ids[digest] = row.id
        self._old_visits.sort()

    def note(self, id_: int, digest: bytes, place: Place) -> None:
        """Of each restored message, in the order of the new ids."""
        if id_ <= self._highest:
            return
        source = Path(os.fsdecode(place.source))
        if source == Path(place.path) and place.number is None:
            source = source.parent  # single files count as their folder
        if self._old_visits and digest in self._old_ids:
            batch = bisect_left(self._old_visits, self._old_ids[digest])
            is_first, self._batch = batch != self._batch, batch
        else:
            is_first = source != self._source
        if is_first and self._highest:
            self._cuts.append(self._highest)
        self._source, self._highest = source, id_

    def record(self, database: Database) -> None:
        """With one at the end, so that what a sync brings cannot make this mail history."""
        for highest in filter(None, [*self._cuts, self._highest]):
            listing.record_visit(database, highest)
