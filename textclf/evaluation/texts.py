"""The text models, as learners for the protocols."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from textclf.evaluation.protocols import STAGE, Predictions
from textclf.models.ball_tree import Nearest
from textclf.models.base import Examples, Model, Setup
from textclf.models.catalogue import MODEL_TYPES
from textclf.models.neighbours import Neighbours
from textclf.models.verdicts import Verdicts, judge
from textclf.progress import Progress, part_of
from textclf.sparse import Array

_GROWTH = 1.05  # replay settles each time the labels have grown by this factor
_BLOCK = 512
_WORTH_THREADS = 2000  # messages


@dataclass(frozen=True)
class TextLearner:
    examples: Examples
    setup: Setup

    @property
    def workers(self) -> str | None:
        """Bayes gains nothing from them, and the margin learner has threads of its own."""
        is_knn = self.setup.settings.model == "knn"
        return "threads" if is_knn and len(self.examples) >= _WORTH_THREADS else None

    def _fit(self, examples: Examples, progress: Progress) -> Model:
        return MODEL_TYPES[self.setup.settings.model].fit(examples, self.setup, progress)

    def _judge(self, model: Model, examples: Examples, progress: Progress) -> Predictions:
        return judge(model, examples, self.setup, progress)

    def _run(self, train: Examples, test: Examples, progress: Progress) -> Predictions:
        model = self._fit(train, part_of(progress, STAGE, 0, 2))
        return self._judge(model, test, part_of(progress, STAGE, 1, 2))

    def held_out(self, train: Array, test: Array, progress: Progress) -> Predictions:
        return self._run(self.examples.take(train), self.examples.take(test).unlabelled(), progress)

    def left_out(self, progress: Progress) -> Predictions:
        return self._run(self.examples, self.examples, progress)

    def replayed(self, progress: Progress) -> Verdicts:
        """Judges each example and only then learns it, as a workspace in use would."""
        examples, setup = self.examples, self.setup
        _, firsts = np.unique(examples.classes, return_index=True)
        new_classes, verdicts, due = set((firsts + 1).tolist()), list[Verdicts](), 0.0

        def report(*_: object) -> None:
            progress(STAGE, len(verdicts), len(examples))

        for done, example in enumerate(examples.blocks(1)):
            report()
            if done >= due or done in new_classes:
                model, due = self._fit(examples.take(np.arange(done)), report), done * _GROWTH
            verdicts.append(Verdicts.decide(model.score(example.unlabelled(), setup), setup))
            model.learn(example, setup)
        return Verdicts.join(verdicts)


@dataclass
class _Searched(Neighbours):
    """Answers for any smaller k from the search for the largest."""

    found: Nearest

    def nearest(self, examples: Examples, setup: Setup, families: Array | None = None) -> Nearest:
        first = np.s_[:, : setup.settings.k]
        return replace(
            self.found, ids=self.found.ids[first], similarities=self.found.similarities[first]
        )


@dataclass(frozen=True)
class TextSweep(TextLearner):
    """Gives a column of classes for each value of a setting, from one fit."""

    setting: str
    values: Sequence[float]

    def _judge(self, model: Model, examples: Examples, progress: Progress) -> Array:
        setups = [self.setup.with_settings(**{self.setting: value}) for value in self.values]
        blocks: list[Array] = []
        for block in examples.blocks(_BLOCK):
            progress(STAGE, len(blocks) * _BLOCK, len(examples))
            judging = model
            if isinstance(model, Neighbours):
                found = model.nearest(block, setups[-1])
                judging = cast(Neighbours, _Searched(**vars(model), found=found))
            blocks.append(np.column_stack([judge(judging, block, one).classes for one in setups]))
        return np.concatenate(blocks)
