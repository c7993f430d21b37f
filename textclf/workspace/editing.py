"""The operations that add messages, label them and set settings, and their undoing."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from textclf.corpora import Found, ReadOptions, read_message
from textclf.corpora.records import locate
from textclf.display import counted
from textclf.errors import Cancelled, TextclfError
from textclf.models.base import NO_CLASS
from textclf.models.catalogue import MODEL_TYPES
from textclf.models.priors import log_priors
from textclf.progress import Progress, silent
from textclf.settings import Settings
from textclf.store import backups, log, messages
from textclf.store.fields import CLASSES, LABELS, SETTINGS, USER, Label
from textclf.store.messages import Arrival
from textclf.store.records import records
from textclf.workspace.core import Change, Core, PathLike, as_paths
from textclf.workspace.organising import classes
from textclf.workspace.repair import waiting
from textclf.workspace.transfer import importing, reading
from textclf.workspace.transfer.import_report import ImportReport

PASTED = "(pasted text)"  # the source of what `add_text` is given


class Editing(Core):
    def add(
        self,
        sources: Iterable[PathLike] | PathLike,
        options: ReadOptions | None = None,
        *,
        settle: bool = True,
        progress: Progress = silent,
    ) -> ImportReport:
        """Imports as one undoable step. Without `settle`, only Bayes is brought up to date."""
        return self._add(as_paths(sources), options or ReadOptions(), settle, progress)

    def add_text(
        self, text: str | bytes, label: str | None = None, *, settle: bool = False
    ) -> ImportReport:
        """Adds one text, or a mail with its headers. The report's `last_id` is its id."""
        if not text.strip():
            raise TextclfError("There is no text to add.")
        raw = text if isinstance(text, bytes) else text.encode("utf-8-sig", errors="replace")
        found = Found(locate(PASTED), label, 0, raw)
        return self._add(reading.Items([(Path(PASTED), found)]), ReadOptions(label), settle, silent)

    def unrelated_labels(
        self, sources: Iterable[PathLike] | PathLike, options: ReadOptions | None = None
    ) -> list[str]:
        """The labels at the start of the sources, if they belong in a new workspace; else []."""
        return importing.unrelated_labels(
            self._database, as_paths(sources), options or ReadOptions()
        )

    def _add(
        self,
        sources: list[Path] | reading.Items,
        options: ReadOptions,
        settle: bool,
        progress: Progress,
    ) -> ImportReport:
        if options.label is not None:
            classes.clean_name(options.label)
        step = self._step("import", "Add messages")
        report = importing.add(self._learning, step, sources, options, progress)
        waiting.reunite(self._database)
        try:
            if not report.cancelled:
                self.settle(None if settle else ["bayes"], progress)
        except Cancelled:
            pass  # every message is in, and whoever needs a model next will settle it
        return report

    def label(
        self, targets: Iterable[int | PathLike] | int | PathLike, name: str | None
    ) -> Change | None:
        """Gives the user's label, or with None clears it. A new name makes a class.

        A target is an id, or a file of one message, which is added if it is new.
        """
        if isinstance(targets, str) or not isinstance(targets, Iterable):
            targets = [targets]
        targets = list(targets)
        paths = [Path(one).absolute() for one in targets if isinstance(one, str | os.PathLike)]
        ids = [int(one) for one in targets if not isinstance(one, str | os.PathLike)]
        self._require(ids)
        filed = [read_message(path) for path in paths]
        if name is not None:
            classes.clean_name(name)
        if not targets:
            return None
        with self._database.writing():
            step = self._step("label", "")
            if name is None:
                ids += filter(None, map(self.find, filed))
            elif filed:
                arrivals = zip(records(filed), paths, map(locate, map(str, paths)), strict=True)
                ids += messages.store(step, [Arrival(*arrival) for arrival in arrivals]).ids
            ids = list(dict.fromkeys(ids))
            if name is None:
                held = LABELS.read(self._database, ids)
                ids = [id_ for id_, label in held.items() if label.class_ is not None]
                number, step.summary = None, f"Clear {counted(len(ids), 'label')}"
            else:
                number = classes.ensure(step, [name])[name]
                name = CLASSES.read(self._database, None)[number].name
                step.describe(f"Label {counted(len(ids), 'message')} as {name}")
            are_first = not classes.in_use(self._database)
            step.set(LABELS, dict.fromkeys(ids, Label(number, USER)))
            # Whoever starts on their mail with a class of their own still needs the key for spam.
            if are_first and not any(one.address for one in messages.senders(self._database, ids)):
                classes.retire_defaults(step)
        return Change.of(step)

    def configure(self, settings: Settings) -> Change | None:
        """Stores settings for every later call, as an undoable step."""
        state = self._learning.state(settings)
        log_priors(np.ones(1, int), np.array([NO_CLASS]), state.setup)  # rejects unknown classes
        defaults = vars(Settings())
        wanted = {
            name: None if value == defaults[name] else json.dumps(value)
            for name, value in vars(settings).items()
        }
        with self._database.writing():
            step = self._step("settings", "Change the settings")
            step.set(SETTINGS, wanted)
        return Change.of(step)

    def undo(self) -> Change | None:
        return self._reverse(redo=False)

    def redo(self) -> Change | None:
        return self._reverse(redo=True)

    def _reverse(self, redo: bool) -> Change | None:
        if log.next_to_reverse(self._database, redo, self._actor) is None:
            return None
        with self._database.writing():
            if step := log.next_to_reverse(self._database, redo, self._actor):
                log.reverse(step)
        return Change.of(step) if step else None

    def settle(self, models: Iterable[str] | None = None, progress: Progress = silent) -> None:
        """Refits what bounded updates leave behind. The result depends only on the labels."""
        self._finish_forgetting(progress)
        state = self._learning.state()
        for model in MODEL_TYPES if models is None else models:
            self._learning.model(state.using(model=model), progress, settled=True)
        self._learning.tidy(state)
        if models != ["bayes"]:  # that alone is expected to be quick
            backups.renew_daily(self._database)
