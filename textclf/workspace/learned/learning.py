"""Keeps the models level with the labels: settled ones from disk, then bounded updates."""

from dataclasses import dataclass

import numpy as np
import xxhash

from textclf.errors import Unsettled
from textclf.models.base import NO_CLASS, Examples, Model, Setup
from textclf.models.bayes import Bayes
from textclf.models.catalogue import MODEL_TYPES
from textclf.models.combined import Combined
from textclf.models.verdicts import Verdicts, judge
from textclf.progress import Progress, part_of, silent
from textclf.settings import Settings
from textclf.sparse import Array
from textclf.store import messages
from textclf.store.database import Database
from textclf.store.derived import Derived, Published
from textclf.store.fields import CLASSES, SETTINGS
from textclf.store.log import Mark
from textclf.terms.index import TermIndex
from textclf.workspace.learned import examples
from textclf.workspace.learned.examples import Digested
from textclf.workspace.learned.label_cache import LabelCache, extended
from textclf.workspace.learned.state import State
from textclf.workspace.learned.term_cache import TermCache
from textclf.workspace.organising import rules

VERSION = 4  # raise it whenever a model would fit or store other arrays
_BLOCK = 5000  # messages judged at a time
_SHORTEST_TAIL, _LONGEST_TAIL = 20, 200  # labels that a reader applies as bounded updates
_LABELS_PER_DRIFT = 1000  # a command lets one label in so many wait for settling


@dataclass
class _Held:
    model: Model
    settled_at: Mark
    settled_labels: Array
    labels: Array  # those that the model has learned


class Learning:
    def __init__(self, database: Database, waits: bool, rebuilds: bool = True) -> None:
        """Without `rebuilds`, it fits not even a small model, and reads few messages again."""
        self.database, self._waits, self._rebuilds = database, waits, rebuilds
        self._derived = Derived(database)
        self._labels = LabelCache(database, self._derived)
        self._terms: dict[str | None, TermCache] = {}
        self._held: dict[str, _Held] = {}

    def state(self, settings: Settings | None = None) -> State:
        with self.database.reading():
            mark, labels = self._labels.current()
            classes = CLASSES.read(self.database, None)
            slots = self.database.value("SELECT max(id) + 1 FROM classes")
            settings = settings or Settings(**SETTINGS.values(self.database))
        names = tuple(classes[slot].name if slot in classes else "" for slot in range(slots))
        junk = next((number for number, class_ in classes.items() if class_.junk), None)
        return State(mark, labels, classes, Setup(settings, names, junk))

    def term_cache(self, settings: Settings) -> TermCache:
        if settings.stemming not in self._terms:
            self._terms[settings.stemming] = TermCache(
                self.database, self._derived, settings.stemming
            )
        return self._terms[settings.stemming]

    def index(self, state: State, progress: Progress = silent) -> TermIndex:
        most_read = None if self._rebuilds else _LONGEST_TAIL
        return self.term_cache(state.settings).index(len(state.labels) - 1, progress, most_read)

    def examples(
        self, state: State, ids: Array, labels: Array | None = None, progress: Progress = silent
    ) -> Examples:
        """Stored messages, with their present classes unless others are given."""
        classes = (state.labels if labels is None else labels)[ids]
        settings = state.settings
        found = examples.stored(self.database, self.index(state, progress), settings, ids, classes)
        if len(ids) > _BLOCK:  # they are copies, so the pages of the index can go back
            self.term_cache(settings).map_files()
        return examples.with_patterns(self.database, settings, found, progress)

    def outside(self, state: State, digested: Digested) -> tuple[Examples, Array]:
        return examples.outside(self.index(state), state.settings, digested)

    def _name(self, state: State) -> str:
        """It differs wherever the fitted arrays would."""
        settings, setup = state.settings, state.setup
        recipe: list[object] = [self.term_cache(settings).name, settings.terms, settings.ignored]
        if settings.model in ("knn", "combined"):
            recipe += [settings.vectors]
        if settings.model == "combined":
            recipe += [settings.k, settings.votes, setup.junk, setup.ham]
        return f"{settings.model}{VERSION}-{xxhash.xxh3_64_hexdigest(repr(recipe).encode())}"

    def model(self, state: State, progress: Progress = silent, settled: bool = False) -> Model:
        """The model that the state's settings name, with every label learned."""
        name = self._name(state)
        held = self._newest(name, state)
        labelled = int(np.count_nonzero(state.labels != NO_CLASS))
        if held is None or self._needs_settling(held, state, labelled, settled):
            if not self._rebuilds or not (self._waits or settled or labelled <= _LONGEST_TAIL):
                raise Unsettled
            held = self._settle(name, state, progress)
        elif len(changed := state.differences(held.labels)):
            self._held.pop(name, None)  # an update that fails half way must not be built on
            before = extended(held.labels, len(state.labels))
            old, new = (changed[labels[changed] != NO_CLASS] for labels in (before, state.labels))
            held.model.unlearn(self.examples(state, old, before), state.setup)
            held.model.learn(self.examples(state, new), state.setup)
            held.labels = state.labels
        self._held[name] = held
        return held.model

    def settled_at(self, state: State, progress: Progress = silent) -> int:
        """The log position of the last settling, which changes verdicts though no label does."""
        self.model(state, progress)
        is_exact = state.settings.model == "bayes"
        return 0 if is_exact else self._held[self._name(state)].settled_at.position

    def bayes(self, state: State, progress: Progress = silent) -> Bayes:
        model = self.model(state.using(model="bayes"), progress)
        assert isinstance(model, Bayes)
        return model

    def verdicts(
        self, state: State, ids: Array, progress: Progress = silent, *, ruled: bool = True
    ) -> Verdicts:
        """Of stored messages, each labelled one with itself left out."""
        model, order = self.model(state, progress), np.argsort(ids)
        blocks = []
        for first in range(0, len(ids) or 1, _BLOCK):
            share = part_of(progress, "Classifying", first // _BLOCK, len(ids) // _BLOCK + 1)
            block = self.examples(state, ids[order[first : first + _BLOCK]])
            blocks.append(judge(model, block, state.setup, share))
        verdicts = Verdicts.join(blocks).take(np.argsort(order))
        senders = messages.senders(self.database, ids)
        return rules.applied(self.database, verdicts, senders, state.setup) if ruled else verdicts

    def _needs_settling(self, held: _Held, state: State, labelled: int, settled: bool) -> bool:
        drifted = state.differences(held.settled_labels)
        if state.settings.model == "bayes":  # its updates are exact; a new file only saves time
            return len(drifted) > (_LONGEST_TAIL // 2 if settled else _LONGEST_TAIL)
        if not self._waits and not settled:
            # Steps on a long run of one class tilt a young model towards that class.
            return len(drifted) > min(_LONGEST_TAIL, max(_SHORTEST_TAIL, labelled // 10))
        allowed = 0 if settled else min(_LONGEST_TAIL, labelled // _LABELS_PER_DRIFT)
        new_classes = set(state.labels[drifted].tolist()) - {NO_CLASS}
        return len(drifted) > allowed or not all(one in held.settled_labels for one in new_classes)

    def _newest(self, name: str, state: State) -> _Held | None:
        held, model = self._held.get(name), state.settings.model
        # The combined model's file holds its witnesses, which need not be fitted twice.
        names = [name] if model == "combined" else [name, self._name(state.using(model="combined"))]
        for file_name in names:
            if newer := self._derived.newer(
                file_name, held.settled_at if held else Mark(), state.mark
            ):
                mark, arrays = newer
                if own := arrays if file_name == name else Combined.witness_arrays(arrays, model):
                    labels = arrays["labels"]
                    held = _Held(MODEL_TYPES[model].from_arrays(own), mark, labels, labels)
        return held

    def _settle(self, name: str, state: State, progress: Progress) -> _Held:
        model_type = MODEL_TYPES[state.settings.model]
        # The examples get no name here, so that the model can free their features half way.
        model = model_type.fit(
            self.examples(state, state.labelled, progress=progress), state.setup, progress
        )
        arrays = model.arrays() | {"labels": state.labels}
        if mapped := self._derived.publish(Published(name, state.mark), arrays):
            model = model_type.from_arrays(mapped)
        return _Held(model, state.mark, state.labels, state.labels)

    def tidy(self, state: State) -> None:
        models = (self._name(state.using(model=model)) for model in MODEL_TYPES)
        self._derived.tidy(
            ("labels", "search", "survey", self.term_cache(state.settings).name, *models)
        )
