"""Builds a new database from the backups, the remains of the old one, and the sources."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from textclf.corpora import ReadOptions
from textclf.display import counted
from textclf.errors import TextclfError
from textclf.message import Location, Message
from textclf.progress import Progress
from textclf.store import backups, messages, pages, salvage
from textclf.store.backup_files import TABLES, Entry, Kept, Place
from textclf.store.database import DERIVED, FILE_NAME, Database
from textclf.store.fields import REMOVED
from textclf.store.messages import Arrival
from textclf.store.records import Record, records
from textclf.workspace.organising.removing import withdraw
from textclf.workspace.repair import waiting
from textclf.workspace.repair.visits import Visits
from textclf.workspace.transfer import reading

_BATCH = 1000  # messages
_NAMED = 5  # sources in one line


@dataclass
class RestoreReport:
    salvaged: int = 0  # messages whose text was read from the damaged database
    reread: int = 0  # from their sources
    labels: int = 0
    missing: int = 0  # messages that were found in neither
    waiting: int = 0  # labels of those, which return with their messages
    missing_sources: list[str] = field(default_factory=list)
    damaged_copy: Path | None = None  # the folder to which the old database has moved
    incomplete_backup: bool = False  # so more may be missing than is counted here
    sources_to_add: list[str] = field(default_factory=list)  # all that are known, in that case

    @property
    def summary(self) -> str:
        found = counted(self.salvaged + self.reread, "message")
        doubt = ", but that may not be all" * self.incomplete_backup
        return f"Restored {found} and {counted(self.labels, 'label')}{doubt}."

    @property
    def problems(self) -> list[str]:
        if not self.incomplete_backup:
            return []
        named, more = self.sources_to_add[:_NAMED], len(self.sources_to_add) - _NAMED
        sources = ": " * bool(named) + ", ".join(named) + f" and {more:,} more" * (more > 0)
        return [
            "Part of the backup was unreadable or missing, so messages, labels, classes and rules"
            f" may be lost. Look them over, and add your sources again{sources}."
        ]

    @property
    def details(self) -> list[str]:
        lines = [f"Missing messages came from {source}" for source in self.missing_sources[:20]]
        if self.missing:
            lines.append(
                f"Not found: {counted(self.missing, 'message')}, with"
                f" {counted(self.waiting, 'label')}. Sync, or add them again with the same"
                " options, and their labels return."
            )
        if self.damaged_copy:
            lines.append(f"The damaged database is kept in {self.damaged_copy}.")
        return lines

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"damaged_copy": self.damaged_copy and str(self.damaged_copy)}


def restore(folder: Path, progress: Progress) -> RestoreReport:
    """Until the new database is whole, nothing else in the folder changes."""
    staging = folder / salvage.STAGING
    try:
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(0o700)
        before = _backup_sizes(folder)
        with closing(Database(staging)) as database:
            job = _Restoring(database, progress)
            job.run(folder)
            database.value("PRAGMA wal_checkpoint(TRUNCATE)")  # closing would hide a full disk
            if before != _backup_sizes(folder):
                raise TextclfError(
                    f"Another program is changing {folder}; close it, and restore again."
                )
            backups.set_waiting(folder, job.left())
            backups.renew(database, folder=folder)
        job.report.damaged_copy = salvage.set_aside(folder)
        (staging / FILE_NAME).rename(folder / FILE_NAME)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    shutil.rmtree(folder / DERIVED, ignore_errors=True)
    return job.report


def _backup_sizes(folder: Path) -> list[int]:
    return [path.stat().st_size for path in backups.generations(folder)]


def _merged(backup: Kept, remains: Kept) -> Kept:
    """The backup is believed, but for what may have changed in transactions that it missed."""

    def is_current(key: bytes | str) -> bool:
        has_tail = remains.position <= backup.position
        return has_tail and (key in backup.since_gap or remains.position <= backup.gap)

    merged = Kept(0, dict(backup.entries), dict(backup.tables))
    for digest, entry in remains.entries.items():
        # A label that is not in the remains may have been on a page that is lost.
        says_more = entry.origin or not entry.places
        if digest not in backup.entries or (says_more and not is_current(digest)):
            merged.entries[digest] = entry
    for name, rows in remains.tables.items():
        if name not in backup.tables or (rows and not is_current(name)):
            merged.tables[name] = rows
    return merged


class _Restoring:
    def __init__(self, database: Database, progress: Progress) -> None:
        self.report = RestoreReport()
        self._database, self._progress = database, progress
        self._step = waiting.step_of(database)
        self._wanted: dict[bytes, Entry] = {}
        self._visits = Visits()

    def run(self, folder: Path) -> None:
        for at, path in enumerate(salvage.files(folder)):
            if at and not self._wanted:
                break
            self._progress("Salvaging", 0, 0)
            with pages.opened(path) as file:
                remains = salvage.Remains(file, self._database.folder / str(at))
                if not at:
                    self._visits.salvage(file)
                    backup = backups.read(folder)
                    self._begin(_merged(backup, remains.kept))
                    if not backup.is_whole:
                        self.report.incomplete_backup = True
                        known = (one for one in self._missing_sources() if one.is_absolute())
                        self.report.sources_to_add = list(map(str, known))
                self._take_remains(remains.messages())
        for source in self._missing_sources():
            if source.is_absolute() and source.exists():
                self._take_source(source)
        self._visits.record(self._database)

    def _begin(self, kept: Kept) -> None:
        database = self._database
        with database.writing():
            for name, columns in TABLES.items():
                slots = ",".join("?" * len(columns.split(",")))
                sql = f"REPLACE INTO {name} ({columns}) VALUES ({slots})"
                database.run_many(sql, kept.tables.get(name, ()))
        # What the user removed is stored too, so that a sync goes on passing over it.
        self._wanted = {
            digest: entry
            for digest, entry in kept.entries.items()
            if entry.places or REMOVED.name in entry.marks
        }

    def _take_remains(self, texts: Iterator[Message]) -> None:
        total = len(self._wanted)
        while batch := list(islice(texts, _BATCH)):
            self.report.salvaged += self._store((one, None) for one in records(batch))
            self._progress("Salvaging", total - len(self._wanted), total)

    def _take_source(self, source: Path) -> None:
        with suppress(TextclfError):  # its messages are reported as missing
            for batch in reading.read([source], ReadOptions(), records, self._progress):
                places = (Place(os.fsencode(source), *one.location) for one in batch.entries)
                self.report.reread += self._store(zip(batch.digest, places, strict=True))

    def _store(self, found: Iterable[tuple[Record, Place | None]]) -> int:
        """Only what the workspace held: a source may have more, even what was forgotten."""
        arrivals, entries, seen = [], [], []
        for record, seen_at in found:
            if entry := self._wanted.pop(record.digest, None):
                places = entry.places or [Place(b"", salvage.NOWHERE, None)]
                if seen_at and seen_at not in places:  # its source has changed
                    places = [seen_at, *(one for one in places if one.source != seen_at.source)]
                for source, path, number in places:
                    origin = Path(os.fsdecode(source) or path)
                    arrivals.append(Arrival(record, origin, Location(path, number)))
                    entries.append(entry)
                    seen.append((record.digest, places[0]))
        if not arrivals:
            return 0
        with self._database.writing():
            ids = messages.store(self._step, arrivals).ids
            for id_, (digest, place) in zip(ids, seen, strict=True):
                self._visits.note(id_, digest, place)
            by_id = dict(zip(ids, entries, strict=True))
            waiting.give(self._step, by_id)
            removed = [id_ for id_, entry in by_id.items() if not entry.places]
            withdraw(self._step, messages.locations_of(self._database, removed))
        self._step.touched.clear()
        self.report.labels += sum(entry.class_ is not None for entry in by_id.values())
        return len(by_id) - len(removed)

    def _missing_sources(self) -> list[Path]:
        places = (place for entry in self._wanted.values() for place in entry.places)
        names = dict.fromkeys(os.fsdecode(place.source) or place.path for place in places)
        return list(map(Path, names))

    def left(self) -> Kept:
        """Notes what is missing, and returns those of them that have something to wait for."""
        missing = {digest: entry for digest, entry in self._wanted.items() if entry.places}
        self.report.missing = len(missing)
        self.report.waiting = sum(entry.class_ is not None for entry in missing.values())
        self.report.missing_sources = list(map(str, self._missing_sources()))
        return Kept(0, {digest: one for digest, one in missing.items() if one.origin or one.marks})
