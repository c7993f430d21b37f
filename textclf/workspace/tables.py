"""The operations on a table of attributes. They need no workspace."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from textclf.corpora.tables.attributes import Grid, read_grid
from textclf.errors import TextclfError
from textclf.evaluation import baseline, tuning
from textclf.evaluation.comparison import Comparison, result_of, titled, zero_r
from textclf.evaluation.exhibits import Originals, Plot, Sheet
from textclf.evaluation.protocols import STAGE, Plan, Split, parted, predict, split
from textclf.evaluation.report import Result
from textclf.progress import Progress, part_of, silent
from textclf.sparse import Array
from textclf.tabular.calculator import calculate, calculate_typed
from textclf.tabular.dataset import Dataset
from textclf.tabular.indexes import INDEXES
from textclf.tabular.learners import (
    TableLearner,
    TableSweep,
    fit,
    methods_for,
    population,
    replay_split,
)
from textclf.tabular.lessons import LESSONS, CalculatorLesson, Lesson, TableLesson, TextLesson
from textclf.tabular.matching import is_header, with_test_set
from textclf.tabular.neighbours import Neighbours
from textclf.tabular.plane import Click, Plane, Regions, Shape, Voronoi
from textclf.tabular.queries import read_query
from textclf.tabular.settings import METHODS, TABLE_CHOICES, TableSettings
from textclf.tabular.table import KINDS, ColumnFacts, Table, TableOptions
from textclf.tabular.working import Working, work_out
from textclf.workspace.core import PathLike
from textclf.workspace.reports import note_use

__all__ = [
    "KINDS",
    "LESSONS",
    "METHODS",
    "TABLE_CHOICES",
    "Array",
    "CalculatorLesson",
    "Click",
    "ColumnFacts",
    "Lab",
    "Lesson",
    "Plane",
    "Regions",
    "Shape",
    "TableLesson",
    "TableOptions",
    "TableSettings",
    "TextLesson",
    "Voronoi",
    "Working",
    "calculate",
    "calculate_typed",
]

Models = Sequence[TableSettings]
_DEFAULT_PLAN = Plan()
_TRIED_QUERIES = 200


class Lab:
    """One table. It never changes, so any thread may use it."""

    def __init__(self, table: Table) -> None:
        self.table, self.data = table, table.data

    @classmethod
    def open(cls, path: PathLike, options: TableOptions | None = None) -> "Lab":
        options = options or TableOptions()
        grid = read_grid(Path(path), options.header, options.sheet)
        return cls(Table(Path(path).name, grid, options))

    def retyped(self, options: TableOptions) -> "Lab":
        """With another target or other types. A change of header or sheet needs `open`."""
        return Lab(Table(self.table.name, self.table.grid, options))

    @property
    def methods(self) -> list[str]:
        """Those that suit the target."""
        return methods_for(self.data)

    @property
    def default_method(self) -> str:
        return "bayes" if self.data.names else "knn"

    def describe(self, settings: TableSettings, progress: Progress = silent) -> list[Sheet]:
        """What the method learns from all rows: rules, probabilities, kept examples, weights."""
        return fit(self.data, settings, progress).description()

    def query(
        self, row: str | Sequence[str], settings: TableSettings, progress: Progress = silent
    ) -> Working:
        cells, warnings = read_query(self.table, row)
        warnings += self._about_k([settings], len(self.data))
        return replace(work_out(fit(self.data, settings, progress), cells), warnings=warnings)

    def plane(self, x: str, y: str, settings: TableSettings, progress: Progress = silent) -> Plane:
        return Plane(
            self.data, self.table.attribute(x), self.table.attribute(y), settings, progress
        )

    def index_costs(self, settings: TableSettings, progress: Progress = silent) -> Sheet:
        """The distances that each index computes to find the neighbours of some of the rows."""
        self._require_rows()
        own, rows = np.arange(0, len(self.data), len(self.data) // _TRIED_QUERIES + 1), []
        for index in INDEXES:
            model = Neighbours(self.data, replace(settings, method="knn", index=index))
            mean = model.nearest(self.data.cells[own], model.k, own, progress).computed.mean()
            rows.append([index, f"{mean:,.1f}", f"{mean / len(self.data):.1%}"])
        note = (
            f"For {len(own):,} of the rows, with leaves of {settings.leaf_size}. Centres count too."
        )
        return Sheet("Distances computed", note, ["Index", "Per query", "Of a full scan"], rows)

    def _about_k(self, models: Models, learned: int) -> tuple[str, ...]:
        asked = {one.k or 0 for one in models if "k" in one.in_effect(len(self.data.attributes))}
        return tuple(
            f"k is {k:,}, but there are only {learned:,} rows to learn from, so all of them count"
            " as neighbours; choose a smaller k."
            for k in sorted(asked)
            if k > learned
        )

    def _require_rows(self) -> None:
        if len(self.data) < 2:
            raise TextclfError(f"{self.table.name} has only one row; evaluation needs more.")
        if self.data.names and not np.ptp(self.data.given):
            raise TextclfError(
                f'The target "{self.data.target.name}" has only one class; choose another with'
                " --target."
            )

    def compare(
        self, models: Models, plan: Plan = _DEFAULT_PLAN, progress: Progress = silent
    ) -> Comparison:
        """These methods and 0-R, on the same folds."""
        self._require_rows()
        data = self.data
        folds = replay_split(data) if plan.protocol == "replay" else split(population(data), plan)
        results = _results(data, models, folds, progress)
        copies: dict[bytes, int] = {}
        family = [copies.setdefault(row.tobytes(), len(copies)) for row in data.cells]
        remarks = [*self._about_k(models, len(data)), *self.table.notes]
        comparison = Comparison.of(results, np.array(family), remarks)
        return replace(comparison, originals=_originals(self.table.grid))

    def compare_on(
        self, test: PathLike | int, models: Models, progress: Progress = silent
    ) -> Comparison:
        """On the rows of another file, or on those after this table's first so many."""
        self._require_rows()
        grid = self.table.grid
        if isinstance(test, int):
            data, method = self.data, f"the rows after the first {test:,}"
            is_test = data.ids > test
            if is_test.all() or not is_test.any():
                raise TextclfError(f"Train on 1 to {data.ids[-1] - 1:,} rows, not {test:,}.")
        else:
            grid = read_grid(Path(test), partial(is_header, self.table))
            data, method = with_test_set(self.table, Path(test).name, grid), "a test set"
            is_test = np.arange(len(data)) >= len(self.data)
        fold = parted(is_test)
        results = _results(data, models, Split("test", method, fold[1], [fold]), progress)
        texts = grid.rows[test:] if isinstance(test, int) else grid.rows
        uses = note_use(_state_folder(), (repr(row).encode() for row in texts))
        remarks = [*self._about_k(models, len(fold[0])), *data.unseen(*fold), *self.table.notes]
        if not isinstance(test, int):
            remarks += [f"{Path(test).name}: {note}" for note in grid.notes]
        learned = {row.tobytes() for row in data.cells[fold[0]]}
        if repeats := sum(row.tobytes() in learned for row in data.cells[fold[1]]):
            remarks.append(f"Test rows that the training rows have too: {repeats:,}.")
        return Comparison(results, earlier_uses=uses, remarks=remarks, originals=_originals(grid))

    def sweep(
        self,
        setting: str,
        settings: TableSettings,
        plan: Plan = _DEFAULT_PLAN,
        values: Sequence[float] | None = None,
        progress: Progress = silent,
    ) -> tuning.Sweep:
        """Against "k", from one search, or against "smoothing"."""
        self._require_rows()
        values = tuning.swept_values(setting, values, plan)
        if setting == "smoothing" and not self.data.nominal.any():
            raise TextclfError("Smoothing affects only nominal attributes; make some nominal.")
        if setting != "k" or settings.method in ("zero-r", "one-r", "bayes"):
            settings = replace(settings, method=tuning.SWEPT_MODELS[setting])
        if setting == "k":
            values = [k for k in values if k < len(self.data)] or values[:1]
        learner, rows = TableSweep(self.data, settings, setting, values), population(self.data)
        return tuning.sweep(
            METHODS[settings.method], learner, rows, plan, setting, values, progress
        )

    def learning_curves(
        self, models: Models, plan: Plan = _DEFAULT_PLAN, progress: Progress = silent
    ) -> Plot:
        self._require_rows()
        learners = {title: TableLearner(self.data, one) for title, one in _titled(models).items()}
        setup = TableSettings().setup(self.data.names)
        return tuning.learning_curve(learners, population(self.data), setup, plan, progress)

    def predictions(self, result: Result, source: PathLike) -> Iterator[dict[str, Any]]:
        """`source` is the file of the tested rows."""
        path = Path(source).absolute()
        for id_, prediction in zip(result.ids.tolist(), result.predictions(), strict=True):
            yield {"id": id_, "source": f"{path}#{id_}"} | prediction


def _originals(grid: Grid) -> Originals:
    return Originals(grid.names, lambda id_: grid.rows[id_ - 1])


def _state_folder() -> Path:
    import platformdirs

    return platformdirs.user_state_path("textclf", appauthor=False)


def _titled(models: Models) -> dict[str, TableSettings]:
    """Without 0-R, which every comparison has anyway."""
    models = [one for one in models if one.method != baseline.NAME]
    return dict(zip(titled([METHODS[one.method] for one in models], models), models, strict=True))


def _results(data: Dataset, models: Models, folds: Split, progress: Progress) -> list[Result]:
    rows, chosen, results = population(data), _titled(models), list[Result]()
    setup = TableSettings().setup(data.names)
    for title, settings in chosen.items():
        share = part_of(progress, STAGE, len(results), len(chosen))
        # A scan's matrix products are so thin that BLAS's own threads slow them down.
        with threadpool_limits(1, "blas"):
            found = predict(TableLearner(data, settings), folds, share)
        used = settings.in_effect(len(data.attributes))
        results.append(result_of(title, settings.method, rows, folds, setup, found, used))
    return [*results, zero_r(rows, folds, setup)]
