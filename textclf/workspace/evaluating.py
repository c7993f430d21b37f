"""Evaluates models on the workspace's labelled messages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from textclf.corpora import ReadOptions
from textclf.errors import TextclfError
from textclf.evaluation import tuning
from textclf.evaluation.comparison import Comparison, result_of, titled, zero_r
from textclf.evaluation.exhibits import Originals, Plot
from textclf.evaluation.protocols import STAGE, Plan, Population, Split, parted, predict, split
from textclf.evaluation.report import Evaluation, Result
from textclf.evaluation.texts import TextLearner, TextSweep
from textclf.message import Message
from textclf.models.base import NO_CLASS, Examples
from textclf.models.catalogue import MODEL_TYPES, USES_FEATURES
from textclf.models.duplicates import families
from textclf.models.verdicts import Verdicts, judge
from textclf.progress import Progress, part_of, silent
from textclf.settings import MODELS, Settings
from textclf.sparse import Array
from textclf.store import messages
from textclf.store.fields import LABELS, USER
from textclf.workspace.core import Core, PathLike, as_paths
from textclf.workspace.learned import examples
from textclf.workspace.learned.examples import Digested
from textclf.workspace.learned.learning import Learning
from textclf.workspace.learned.state import State
from textclf.workspace.organising import classes
from textclf.workspace.reports import note_use
from textclf.workspace.transfer import reading

_DEFAULT_PLAN = Plan()


def _states(learning: Learning, models: Sequence[Settings | None]) -> dict[str, State]:
    """By title, all at one point in the log."""
    state = learning.state()
    if len(np.unique(state.labels[state.labelled])) < 2:
        raise TextclfError("Evaluation needs labels in at least two classes; label more messages.")
    chosen = [settings or state.settings for settings in models or [None]]
    titles = titled([MODELS[settings.model] for settings in chosen], chosen)
    return {
        title: state.using(**vars(settings)) for title, settings in zip(titles, chosen, strict=True)
    }


def _compare(
    learning: Learning, states: dict[str, State], plan: Plan, progress: Progress
) -> Comparison:
    first = next(iter(states.values()))
    ids = first.labelled
    if plan.protocol == "replay" and plan.order == "date":
        ids = ids[_by_time(messages.times(learning.database, ids.tolist()))]
    rows = _population(learning, first, ids, progress)
    folds, results = split(rows, plan), list[Result]()
    for title, state in states.items():
        share = part_of(progress, STAGE, len(results), len(states))
        if plan.protocol == "loo":
            results.append(_left_out(learning, title, state, share))
        else:
            learner = TextLearner(learning.examples(state, ids, progress=progress), state.setup)
            found = predict(learner, folds, share)
            results.append(result_of(title, state.settings.model, rows, folds, state.setup, found))
    comparison = Comparison.of([*results, zero_r(rows, folds, first.setup)], rows.family)
    return replace(comparison, chosen_from=_chosen_from(learning, ids))


def _chosen_from(learning: Learning, ids: Array) -> int:
    """The number of all messages, if under half are labelled, and those mostly by the user."""
    if 2 * len(ids) >= (total := messages.count(learning.database)):
        return 0
    labels = LABELS.read(learning.database, ids.tolist()).values()
    return total if 2 * sum(one.origin == USER for one in labels) > len(ids) else 0


def _population(learning: Learning, state: State, ids: Array, progress: Progress) -> Population:
    """Without the messages' terms, which leave-one-out never holds all at once."""
    hashes = messages.hashes(learning.database, ids.tolist())
    family = families(learning.index(state, progress).sketches(ids - 1), hashes)
    return Population(ids, state.labels[ids].astype(np.int64), state.setup.names, hashes, family)


def _left_out(learning: Learning, title: str, state: State, progress: Progress) -> Evaluation:
    """From the workspace's own settled model."""
    learning.model(state, progress, settled=True)
    ids, estimate = state.labelled, state.settings.model in USES_FEATURES
    method = "an estimate of leave-one-out" if estimate else "leave-one-out"
    verdicts = learning.verdicts(state, ids, progress, ruled=False)
    return Evaluation("loo", method, state.setup, ids, state.labels[ids], verdicts, title, estimate)


def _by_time(times: Array) -> Array:
    """A message without a date stays after the one that was added before it."""
    dated = np.maximum.accumulate(np.where(np.isnan(times), 0, np.arange(len(times))))
    return np.argsort(np.nan_to_num(times[dated], nan=-np.inf), kind="stable")


def _digest(settings: Settings, batch: list[Message]) -> tuple[list[tuple[bytes, str]], Digested]:
    marks = [(one.digest, one.subject or one.text[:200]) for one in batch]
    return marks, examples.digest(settings, batch)


@dataclass
class _TestSet:
    blocks: list[Examples]
    entries: list[reading.Entry]
    digests: list[bytes]
    titles: list[str]

    @classmethod
    def read(
        cls,
        learning: Learning,
        state: State,
        sources: Sequence[Path],
        options: ReadOptions,
        progress: Progress,
    ) -> "_TestSet":
        found, options = cls([], [], [], []), replace(options, labels_from_folders=True)
        for batch in reading.read(sources, options, partial(_digest, state.settings), progress):
            reading.report(batch.problems, None)
            labelled = np.flatnonzero([entry.label is not None for entry in batch.entries])
            marks, digested = batch.digest
            found.blocks.append(learning.outside(state, digested)[0].take(labelled))
            found.entries += [batch.entries[at] for at in labelled]
            found.digests += [marks[at][0] for at in labelled]
            found.titles += [marks[at][1] for at in labelled]
        return found

    def originals(self) -> Originals:
        rows = [
            (title, str(one.location)) for title, one in zip(self.titles, self.entries, strict=True)
        ]
        return Originals(["Subject", "Source"], lambda id_: rows[id_ - 1])


def _test_on(
    learning: Learning, title: str, state: State, tests: _TestSet, progress: Progress
) -> tuple[Evaluation, Array]:
    """Also gives the classes learned. Test messages that the workspace has are not learned."""
    given, names = _numbered(state, [entry.label or "" for entry in tests.entries])
    if not np.isin(given, state.labels).any():
        known = ", ".join(state.setup.names[one] for one in np.unique(state.labels[state.labelled]))
        raise TextclfError(
            f"The test set has no label among {known}; give an index, a table with labels, or a"
            " folder per class."
        )
    overlap = np.intersect1d(messages.ids_of(learning.database, tests.digests), state.labelled)
    setup, method = replace(state.setup, names=names), "a test set"
    if len(overlap):
        labels = state.labels.copy()
        labels[overlap] = NO_CLASS
        state = replace(state, labels=labels)
        if len(np.unique(labels[state.labelled])) < 2:
            raise TextclfError("The test set holds the training messages; test on other ones.")
        taught = learning.examples(state, state.labelled, progress=progress)
        model = MODEL_TYPES[state.settings.model].fit(taught, setup, progress)
        method += f", with {len(overlap):,} of its messages taken out of the training"
    else:
        model = learning.model(state, progress, settled=True)
    blocks: list[Verdicts] = []
    for block in tests.blocks:
        progress(STAGE, len(blocks), len(tests.blocks))
        blocks.append(judge(model, block, setup))
    ids, sources = np.arange(len(given)) + 1, [str(entry.location) for entry in tests.entries]
    evaluation = Evaluation(
        "test", method, setup, ids, given, Verdicts.join(blocks), title, sources=sources
    )
    return evaluation, state.labels[state.labelled]


def _zero_r_on(tested: Evaluation, learned: Array) -> Result:
    given = np.concatenate([learned, tested.given])
    every = np.arange(len(given))
    rows = Population(every + 1 - len(learned), given, tested.setup.names, every, every)
    fold = parted(every >= len(learned))
    return zero_r(rows, Split("test", tested.method, fold[1], [fold]), tested.setup)


def _numbered(state: State, labels: list[str]) -> tuple[Array, tuple[str, ...]]:
    """A class that only the test set has gets a number after the workspace's own."""
    names, numbers, extra = list(state.setup.names), {}, dict[str, int]()
    for label in dict.fromkeys(labels):
        number, name = classes.number_of(state.classes, label), classes.clean_name(label)
        if number is None:
            number = extra.setdefault(name.casefold(), len(names))
        if number == len(names):
            names.append(name)
        numbers[label] = number
    return np.array([numbers[label] for label in labels], int), tuple(names)


class Evaluating(Core):
    def compare(
        self,
        models: Sequence[Settings | None] = (),
        plan: Plan = _DEFAULT_PLAN,
        progress: Progress = silent,
    ) -> Comparison:
        """These models and 0-R, on the same folds."""
        return _compare(self._learning, _states(self._learning, models), plan, progress)

    def compare_on(
        self,
        sources: Iterable[PathLike] | PathLike,
        models: Sequence[Settings | None] = (),
        options: ReadOptions | None = None,
        progress: Progress = silent,
    ) -> Comparison:
        """On messages that their source labels, or else their folders. None of them is stored."""
        learning, paths, results = self._learning, as_paths(sources), []
        for title, state in _states(learning, models).items():
            tests = _TestSet.read(learning, state, paths, options or ReadOptions(), progress)
            evaluation, learned = _test_on(learning, title, state, tests, progress)
            results.append(evaluation)
        uses = note_use(self.folder, tests.digests)
        results_and_baseline = [*results, _zero_r_on(evaluation, learned)]
        return Comparison(results_and_baseline, earlier_uses=uses, originals=tests.originals())

    def evaluate(
        self,
        protocol: str = "cv",
        settings: Settings | None = None,
        *,
        folds: int | None = None,
        seed: int = 0,
        order: str = "date",
        progress: Progress = silent,
    ) -> Evaluation:
        """Cross-validation has 10 folds unless told otherwise, or fewer for fewer labels."""
        return self.compare([settings], Plan(protocol, folds, seed, order), progress).evaluations[0]

    def test(
        self,
        sources: Iterable[PathLike] | PathLike,
        settings: Settings | None = None,
        *,
        options: ReadOptions | None = None,
        progress: Progress = silent,
    ) -> Evaluation:
        return self.compare_on(sources, [settings], options, progress).evaluations[0]

    def sweep(
        self,
        setting: str,
        settings: Settings | None = None,
        plan: Plan = _DEFAULT_PLAN,
        values: Sequence[float] | None = None,
        progress: Progress = silent,
    ) -> tuning.Sweep:
        """kNN's accuracy against "k", from one search, or Bayes's against "smoothing"."""
        values = tuning.swept_values(setting, values, plan)
        swept = replace(settings or self.settings, model=tuning.SWEPT_MODELS[setting])
        ((title, state),) = _states(self._learning, [swept]).items()
        taught = self._learning.examples(state, state.labelled, progress=progress)
        learner = TextSweep(taught, state.setup, setting, values)
        rows = _population(self._learning, state, state.labelled, progress)
        return tuning.sweep(title, learner, rows, plan, setting, values, progress)

    def learning_curves(
        self,
        models: Sequence[Settings | None] = (),
        plan: Plan = _DEFAULT_PLAN,
        progress: Progress = silent,
    ) -> Plot:
        """By hold-out if the plan says so, and otherwise by cross-validation."""
        learners = {}
        for title, state in _states(self._learning, models).items():
            taught = self._learning.examples(state, state.labelled, progress=progress)
            learners[title] = TextLearner(taught, state.setup)
        rows = _population(self._learning, state, state.labelled, progress)
        return tuning.learning_curve(learners, rows, state.setup, plan, progress)

    def predictions(self, evaluation: Evaluation) -> Iterator[dict[str, Any]]:
        """Each row of an evaluation: where it is from, its label and its verdict."""
        sources = evaluation.sources or [
            one.source for one in messages.summaries(self._database, evaluation.ids)
        ]
        columns = evaluation.ids.tolist(), sources, evaluation.predictions()
        for id_, source, prediction in zip(*columns, strict=True):
            yield {"id": None if evaluation.sources else id_, "source": source} | prediction
