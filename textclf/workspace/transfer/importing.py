"""Adds sources to a workspace, one short transaction per batch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textclf.corpora import Found, ReadOptions, scan
from textclf.display import counted
from textclf.errors import Cancelled
from textclf.message import Message
from textclf.progress import Progress
from textclf.store import messages
from textclf.store.database import Database
from textclf.store.fields import CLASSES, FLAGGED, IMPORT, LABELS, USER, Label
from textclf.store.log import Step
from textclf.store.messages import Arrival
from textclf.store.records import Record, records
from textclf.terms.tokeniser import Counted, count_terms
from textclf.workspace.learned.learning import Learning
from textclf.workspace.organising import classes, junk
from textclf.workspace.transfer import exported, reading
from textclf.workspace.transfer.import_report import Conflict, ImportReport
from textclf.workspace.transfer.reading import Batch, Entry
from textclf.workspace.transfer.updating import Updates

Prepared = tuple[list[Record], Counted]
Reader = Callable[[Callable[[list[Message]], Prepared]], Iterable[Batch[Prepared]]]

_SAMPLED = 20_000  # messages of a source whose labels are looked at beforehand


def add(
    learning: Learning,
    step: Step,
    sources: Sequence[Path] | reading.Items,
    options: ReadOptions,
    progress: Progress,
) -> ImportReport:
    """`sources` are paths, or what has been found already."""
    job = Import(step, options)
    if isinstance(sources, reading.Items):
        job.take(learning, [sources], progress)
    else:
        read = partial(reading.read, sources, options, progress=progress, is_stored=job.is_stored)
        job.run(learning, read, progress)
    job.finish()
    return job.report


def _prepare(stemming: str | None, batch: list[Message]) -> Prepared:
    return records(batch), count_terms(batch, stemming)


def unrelated_labels(
    database: Database, sources: Sequence[Path], options: ReadOptions
) -> list[str]:
    if options.label or not classes.in_use(database):
        return []
    names: dict[str, None] = {}
    for source in sources:
        with closing(iter(scan([source], options))) as items:
            found = (one for one in islice(items, _SAMPLED) if isinstance(one, Found))
            names |= dict.fromkeys(one.label for one in found if one.label)
    return list(names) if classes.are_unrelated(CLASSES.read(database, None), names) else []


class Import:
    def __init__(self, step: Step, options: ReadOptions) -> None:
        self.report = ImportReport()
        self._step, self._database, self._options = step, step.database, options
        self._updates = Updates(step, bool(options.id_column))
        self._classes_before = CLASSES.read(self._database, None)
        self._had_labels = bool(classes.in_use(self._database))
        self._names: set[str] = set()
        self._labelled = bytearray()  # by id: 1 once this import has given it a label

    def take(self, learning: Learning, found: Iterable[reading.Items], progress: Progress) -> None:
        self.run(learning, lambda prepare: reading.parsed(prepare, found), progress)

    def run(self, learning: Learning, read: Reader, progress: Progress) -> None:
        state = learning.state()
        terms = learning.term_cache(state.settings)
        try:
            learning.index(state, progress)
            for batch in read(partial(_prepare, state.settings.stemming)):
                self.report.note(batch.problems)
                if self.has_something_to_store(batch):
                    with self._database.writing():
                        new_rows = self.store(batch)
                    if new_rows:
                        words = batch.digest[1]
                        rows = words.rows.take(np.array(list(new_rows.values())))
                        terms.append(next(iter(new_rows)), Counted(words.terms, rows))
        except Cancelled:
            self.report.cancelled = True
        terms.publish()

    def has_something_to_store(self, batch: Batch[Prepared]) -> bool:
        return bool(batch.entries)

    def is_stored(self, fingerprint: bytes, count: int) -> bool:
        """Whether an interrupted import has stored this very batch."""
        labelled = messages.progress_of(self._database, fingerprint)
        if labelled is not None:
            self.report.known += count
            self._note_labelled(labelled)
        return labelled is not None

    def store(self, batch: Batch[Prepared]) -> dict[int, int]:
        """Returns the ids of the new rows, with their places in the batch."""
        report, conflicts = self.report, self.report.conflicts
        new_rows: dict[int, int] = {}
        labelled: list[int] = []
        for first, entries, arrivals in _tables_apart(batch):
            plan = self._updates.plan(arrivals, all(entry.exported for entry in entries))
            stored = messages.store(self._step, arrivals)
            self._updates.carry_out(plan, arrivals, stored.ids)
            new_rows |= {stored.ids[at]: first + at for at in stored.first_seen}
            pairs = list(zip(stored.ids, entries, strict=True))
            labelled += self._label([(id_, e) for id_, e in pairs if e.label or e.mark is not None])
            report.note_columns(e.columns for e in entries if e.columns and not e.exported)
            self._step.set(FLAGGED, {id_: True for id_, entry in pairs if entry.flagged})
            report.added += stored.added - len(plan.replaces)
            report.known += len(arrivals) - stored.added - len(plan.refreshes)
            report.updated += len(plan.replaces) + len(plan.refreshes)
            report.namesakes += plan.namesakes
            report.last_id = stored.ids[-1]
        if batch.fingerprint and report.conflicts == conflicts:
            messages.note_progress(self._database, batch.fingerprint, labelled)
        self._step.describe(_summary(report))
        # Only the classes are needed later, and the rest would grow with the source.
        self._step.touched = {CLASSES.name: self._step.touched.get(CLASSES.name, [])}
        return new_rows

    def finish(self) -> None:
        now = CLASSES.read(self._database, None)
        new = {at: one.name for at, one in now.items() if at not in self._classes_before}
        self.report.new_classes = list(new.values())
        if self._had_labels and self.report.labelled and not self._options.label:
            self.report.unrelated = classes.are_unrelated(self._classes_before, self._names)
        if self.report.added or self.report.known or self.report.updated:
            with self._database.writing():
                self.report.junk, self.report.like_junk = junk.adopt(self._step, new)
                # Whoever brings a junk folder is sorting mail, and will want the other defaults.
                if not self._had_labels and self.report.labelled and not self.report.junk:
                    classes.retire_defaults(self._step)
                if not self.report.cancelled:
                    messages.forget_progress(self._database)

    def _note_labelled(self, ids: list[int]) -> None:
        self._labelled += bytes(max(0, max(ids, default=0) + 1 - len(self._labelled)))
        for id_ in ids:
            self._labelled[id_] = 1

    def _label(self, given: list[tuple[int, Entry]]) -> list[int]:
        """By name, so that only the labels that are taken make classes."""
        names = {at: one.name for at, one in CLASSES.read(self._database, None).items()}
        held = {
            id_: _Named(None if label.class_ is None else names[label.class_], label.origin)
            for id_, label in LABELS.read(self._database, [id_ for id_, _ in given]).items()
        }
        wanted: dict[int, _Named] = {}
        folded = cache(lambda name: name and classes.folded(name))
        for id_, entry in given:
            old = wanted.get(id_) or held.get(id_)
            is_edited = bool(entry.mark) and entry.mark != exported.mark(entry.label)
            is_ours = id_ in wanted or (id_ < len(self._labelled) and self._labelled[id_] > 0)
            differs = folded(entry.label) != folded(old and old.name)
            if entry.label and not is_edited:
                self._names.add(entry.label)
            if is_edited and differs and _is_correctable(old, entry):
                wanted[id_] = _Named(entry.label, USER)
                self.report.corrected += 1
            elif entry.label and not is_edited and _yields(old, entry, is_ours):
                wanted[id_] = _Named(entry.label, IMPORT)
            elif old and differs and (entry.label or is_edited or not entry.mark):
                self.report.note_conflict(Conflict(str(entry.location), id_, entry.label, old.name))
        numbers = classes.ensure(self._step, (one.name for one in wanted.values() if one.name))
        labels = {
            id_: Label(numbers.get(one.name or ""), one.origin) for id_, one in wanted.items()
        }
        self.report.labelled += self._step.set(LABELS, labels)
        self._note_labelled(list(wanted))
        return list(wanted)


class _Named(NamedTuple):
    name: str | None  # None if the user has cleared the label
    origin: str


def _is_correctable(old: _Named | None, entry: Entry) -> bool:
    """An edit in an export counts unless the user has given another label since the export."""
    return not old or old.origin != USER or exported.mark(old.name) == entry.mark


def _yields(old: _Named | None, entry: Entry, is_ours: bool) -> bool:
    """The user's label wins, then this import's first, then an earlier import's.

    An unedited row of an export may be stale, so it only fills a gap.
    """
    return not old or not (old.origin == USER or is_ours or entry.mark)


def _tables_apart(batch: Batch[Prepared]) -> Iterator[tuple[int, list[Entry], list[Arrival]]]:
    """Runs of a batch with their starts, so that a file with ids can update the one before it."""
    entries, first = batch.entries, 0
    arrivals = (
        Arrival(record, entry.source, entry.location)
        for record, entry in zip(batch.digest[0], entries, strict=True)
    )
    keyed = {e.location.path for r, e in zip(batch.digest[0], entries, strict=True) if r.key}
    for _, grouped in groupby(
        arrivals, lambda one: one.location.path in keyed and one.location.path
    ):
        run = list(grouped)
        yield first, entries[first : first + len(run)], run
        first += len(run)


def _summary(report: ImportReport) -> str:
    if report.updated:
        return f"Update {counted(report.updated, 'row')}" + (
            f", with {report.added:,} new" * bool(report.added)
        )
    if report.labelled and not report.added:
        return f"Import {counted(report.labelled, 'label')}"
    return f"Add {counted(report.added or report.known, 'message')}"
