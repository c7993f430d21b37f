"""The word table: Bayes's counts and probabilities for the whole vocabulary."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from textclf.display import counted
from textclf.errors import TextclfError
from textclf.models.base import Examples, resized
from textclf.models.bayes import Bayes
from textclf.progress import Progress, silent
from textclf.settings import Settings
from textclf.sparse import Array, Rows
from textclf.store.fields import SETTINGS
from textclf.terms.characters import normalised
from textclf.terms.ignoring import WHOLE_FIELD
from textclf.terms.index import TermIndex
from textclf.workspace.core import Change, Core
from textclf.workspace.finding.likeness import column_of
from textclf.workspace.learned.learning import Learning
from textclf.workspace.learned.state import State
from textclf.workspace.organising import classes

WORD_ORDERS = ("commonest", "telling")
_NAMED_IN_A_SUMMARY = 3
_AT_ONCE = 2000  # words


@dataclass(frozen=True)
class Word:
    term: str
    count: dict[str, int]
    probability: dict[str, float]

    @property
    def favours(self) -> str:
        """The class in which it is most probable."""
        return max(self.probability, key=self.probability.__getitem__)


def _telling(learning: Learning, state: State, class_: int | None, progress: Progress) -> Rows:
    """Each term's information gain about a class that it speaks for, or the best of those.

    It counts messages, not positions, so a rare word gains little however often it is repeated.
    """
    state = state.using(model="bayes")  # needs no patterns
    members = {number: np.flatnonzero(state.labels == number) for number in state.classes}
    frequencies: dict[int, Rows] = {}
    for number, ids in members.items():
        progress("Weighing words", len(frequencies), len(members))
        frequencies[number] = learning.examples(state, ids).counts.as_ones().total()
    width, labelled = learning.index(state).width, len(state.labelled)
    overall, gains = np.zeros(width), np.zeros(width)
    for row in frequencies.values():
        overall[row.columns] += row.values
    for number in frequencies if class_ is None else [class_]:
        row, size = frequencies[number], len(members[number])
        speaks_for = row.values * labelled > overall[row.columns] * size
        columns, inside = row.columns[speaks_for], row.values[speaks_for]
        having = overall[columns]
        gain = _entropy(size, labelled) - _entropy(inside, having)
        gain -= _entropy(size - inside, labelled - having)
        gains[columns] = np.maximum(gains[columns], gain)
    columns = np.flatnonzero(gains > 0)
    return Rows.single(columns, gains[columns])


def _entropy(some: Array | int, total: Array | int) -> Array:
    """Of a split in two, times the total."""
    whole, one, other = (n * np.log(np.maximum(n, 1)) for n in (total, some, total - some))
    return np.asarray(whole - one - other)


def _containing(index: TermIndex, text: str) -> Array:
    """A mask by column, found in the packed letters without spelling out any term."""
    needle = normalised(" ".join(text.split())).encode(errors="replace")
    masks = [np.zeros(0, bool)]
    for terms in (segment.terms for segment in index.segments):
        starts = terms.starts[:-1]
        if needle:
            starts = np.flatnonzero(terms.letters[: -len(needle)] == needle[0])
        for offset, letter in enumerate(needle[1:], 1):
            starts = starts[terms.letters[starts + offset] == letter]
        masks.append(np.zeros(len(terms), bool))
        masks[-1][np.searchsorted(terms.starts, starts, "right") - 1] = True
    return np.concatenate(masks)


def _table(learning: Learning, state: State, bayes: Bayes, columns: Array) -> list[Word]:
    present = np.flatnonzero(resized(bayes.sizes, len(state.setup.names)))
    names = [state.setup.names[number] for number in present]
    once_each = Rows.single(columns, np.ones(len(columns), np.int32))
    logs, _ = bayes.log_probabilities(Examples.new(once_each), state.setup)
    counts = bayes.counts(columns, len(state.setup.names))
    return [
        Word(term, dict(zip(names, count, strict=True)), dict(zip(names, shares, strict=True)))
        for term, count, shares in zip(
            learning.index(state).terms(columns).words(),
            counts[:, present].tolist(),
            np.exp(logs[present].T).tolist(),
            strict=True,
        )
    ]


class Words(Core):
    _ranking: tuple[object, Array] | None = None  # the last one, so that paging is quick

    def words(
        self,
        class_name: str | None = None,
        limit: int | None = None,
        settings: Settings | None = None,
        *,
        search: str = "",
        order: str = "commonest",
        offset: int = 0,
        progress: Progress = silent,
    ) -> list[Word]:
        """A page of the terms that contain `search`, over all classes or for one."""
        chosen = self.each_word(
            class_name,
            limit,
            settings,
            search=search,
            order=order,
            offset=offset,
            progress=progress,
        )
        return list(chosen)

    def each_word(
        self,
        class_name: str | None = None,
        limit: int | None = None,
        settings: Settings | None = None,
        *,
        search: str = "",
        order: str = "commonest",
        offset: int = 0,
        progress: Progress = silent,
    ) -> Iterator[Word]:
        """As `words`, a few at a time: a whole vocabulary of them need not fit in memory."""
        state = self._learning.state(settings)
        columns = self._columns(state, class_name, search, order, progress)[offset:][:limit]
        bayes = self._learning.bayes(state, progress)
        for first in range(0, len(columns), _AT_ONCE):
            yield from _table(self._learning, state, bayes, columns[first : first + _AT_ONCE])

    def word_count(
        self,
        class_name: str | None = None,
        settings: Settings | None = None,
        *,
        search: str = "",
        order: str = "commonest",
        progress: Progress = silent,
    ) -> int:
        """How many terms all the pages of `words` hold."""
        state = self._learning.state(settings)
        return len(self._columns(state, class_name, search, order, progress))

    def _columns(
        self, state: State, class_name: str | None, search: str, order: str, progress: Progress
    ) -> Array:
        if order not in WORD_ORDERS:
            raise TextclfError(f"Words have no order {order!r}; choose {' or '.join(WORD_ORDERS)}.")
        number = None if class_name is None else classes.existing(state.classes, class_name)
        index = self._learning.index(state, progress)
        key = state.mark, state.settings, number, order
        if self._ranking is None or self._ranking[0] != key:
            if order == "telling":
                row = _telling(self._learning, state, number, progress)
            else:
                bayes = self._learning.bayes(state, progress)
                row = bayes.term_totals(number, len(state.setup.names))
            self._ranking = key, row.columns[np.argsort(-row.values, kind="stable")]
        columns = self._ranking[1]
        return columns[_containing(index, search)[columns]] if search.strip() else columns

    def ignore(self, terms: Iterable[str] | str) -> Change | None:
        """Keeps terms, or whole headers as "name:*", from all models, as an undoable step."""
        wanted = _entries(terms)
        index = self._learning.index(self._learning.state())
        for term in wanted:
            if not term.endswith(WHOLE_FIELD) and column_of(index, term) < 0:
                raise TextclfError(
                    f"No message has the term {term!r}; spell it as the word table does."
                )
        return self._set_ignored(wanted, True) if wanted else None

    def unignore(self, terms: Iterable[str] | str) -> Change | None:
        return self._set_ignored(_entries(terms), False) if self.settings.ignored else None

    def _set_ignored(self, terms: list[str], ignored: bool) -> Change | None:
        with self._database.writing():
            held = set(_entries(self.settings.ignored))
            changed = [term for term in terms if (term in held) != ignored]
            if not changed:
                return None
            what = counted(len(changed), "term")
            if len(changed) <= _NAMED_IN_A_SUMMARY:
                what = ", ".join(f"“{term}”" for term in changed)
            step = self._step("settings", f"{'Ignore' if ignored else 'Stop ignoring'} {what}")
            entries = sorted(held.symmetric_difference(changed))
            step.set(SETTINGS, {"ignored": json.dumps(entries) if entries else None})
        return Change.of(step)


def _entries(terms: Iterable[str] | str) -> list[str]:
    listed = [terms] if isinstance(terms, str) else terms
    return list(dict.fromkeys(normalised(term.strip()) for term in listed))
