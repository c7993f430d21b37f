"""Models side by side on the same rows, always beside 0-R."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np

from textclf.display import counted, percent, probability, setting
from textclf.evaluation import baseline, statistics
from textclf.evaluation.exhibits import Links, Originals, Sheet, number
from textclf.evaluation.protocols import Population, Predictions, Split, predict
from textclf.evaluation.report import Evaluation, Regression, Result
from textclf.models.base import Setup
from textclf.models.verdicts import Verdicts
from textclf.sparse import Array

_SIGNIFICANT = 0.05


def result_of(
    title: str,
    model: str,
    rows: Population,
    split: Split,
    setup: Setup,
    found: Predictions,
    table_settings: Mapping[str, Any] | None = None,
) -> Result:
    named, tested = (split.protocol, split.method), split.tested
    if isinstance(found, Verdicts):
        return Evaluation(
            *named,
            setup,
            rows.ids[tested],
            rows.given[tested],
            found,
            title,
            plan=split.plan,
            table_settings=table_settings,
        )
    return Regression(
        title,
        *named,
        model,
        rows.ids[tested],
        rows.given[tested],
        found,
        split.plan,
        table_settings or {},
    )


def zero_r(rows: Population, split: Split, setup: Setup) -> Result:
    found = predict(baseline.ZeroR(rows), split)
    return result_of(baseline.TITLE, baseline.NAME, rows, split, setup, found)


def titled(names: Sequence[str], settings: Sequence[Any]) -> list[str]:
    """Models of one name are told apart by the settings in which they differ."""
    titles = []
    for name, own in zip(names, settings, strict=True):
        namesakes = [one for other, one in zip(names, settings, strict=True) if other == name]
        differing = [
            f"{key} {setting(getattr(own, key))}"
            for key in (field.name for field in fields(own))
            if any(getattr(one, key) != getattr(own, key) for one in namesakes)
        ]
        titles.append(f"{name} ({', '.join(differing)})" if differing else name)
    return titles


@dataclass(frozen=True)
class Difference:
    """McNemar's exact test, or for a numeric target the paired t-test of absolute errors."""

    first: str
    second: str
    first_better: Array  # the ids where only the first is right, or where it is closer
    second_better: Array
    p: float
    winner: str | None  # None where chance could explain the difference

    @classmethod
    def between(cls, first: Result, second: Result) -> "Difference":
        lead = _losses(second) - _losses(first)
        ahead, behind = first.ids[lead > 0], first.ids[lead < 0]
        if isinstance(first, Evaluation):
            p = statistics.mcnemar(len(ahead), len(behind))
        else:
            p = statistics.paired_t(lead)
        winner = (first if lead.sum() > 0 else second).title if p < _SIGNIFICANT else None
        return cls(first.title, second.title, ahead, behind, p, winner)

    def as_json(self) -> dict[str, Any]:
        counts = {"first_better": len(self.first_better), "second_better": len(self.second_better)}
        return vars(self) | counts


def _answers(result: Result, places: Array) -> list[str]:
    if isinstance(result, Regression):
        return list(map(number, result.values[places]))
    names = (*result.verdicts.names, "none")  # the last one is for NO_CLASS
    pairs = zip(result.verdicts.classes[places].tolist(), result.right[places], strict=True)
    return [f"{'✓' if right else '✗'} {names[class_]}" for class_, right in pairs]


def _losses(result: Result) -> Array:
    return result.errors if isinstance(result, Regression) else 1.0 - result.right


@dataclass(frozen=True)
class Comparison:
    results: Sequence[Result]  # in the order asked for, and then 0-R
    near_duplicates: Array | None = None  # ids, for leave-one-out
    earlier_uses: int = 0  # of a test set
    remarks: Sequence[str] = ()
    originals: Originals | None = None
    tuned: Sequence[str] = ()  # the settings that a sweep over these same rows chose
    chosen_from: int = 0  # all the messages, where the user has labelled a small part of them

    @classmethod
    def of(
        cls, results: Sequence[Result], family: Array, remarks: Sequence[str] = ()
    ) -> "Comparison":
        """`family` has one number for each set of near-duplicates."""
        twins = None
        if results[0].protocol == "loo":
            twins = results[0].ids[np.bincount(family)[family] > 1]
        return cls(results, twins, remarks=remarks)

    @property
    def evaluations(self) -> list[Evaluation]:
        """The results, unless the target is numeric."""
        return [one for one in self.results if isinstance(one, Evaluation)]

    @cached_property
    def differences(self) -> list[Difference]:
        return [Difference.between(*pair) for pair in combinations(self.results, 2)]

    @property
    def warnings(self) -> list[str]:
        """What makes the figures misleading."""
        found = []
        if self.chosen_from:
            found.append(
                f"These figures cover only the labelled messages, a small part of all"
                f" {self.chosen_from:,}. The labelling queue picks the hardest, so the rest may be"
                " judged much better. The session's learning curve (`textclf curve`) measures on"
                " random picks."
            )
        if self.earlier_uses:
            found.append(
                f"This test set has been used {counted(self.earlier_uses, 'time')} before. If"
                " anything was chosen by its results, these figures are optimistic."
            )
        if self.tuned:
            found.append(
                f"These rows chose {' and '.join(self.tuned)}, so the figures are optimistic."
                " A test set gives an honest one."
            )
        if self.near_duplicates is not None and len(self.near_duplicates):
            found.append(
                f"{len(self.near_duplicates):,} of {self.results[0].n:,} rows have a"
                " near-duplicate, which stays in the training when they are left out."
            )
        return found

    def listed(self, title: str, ids: Sequence[int]) -> Sheet:
        """These of the `originals`, with each model's answer. A wrong class is crossed."""
        assert self.originals
        first, models = self.results[0], self.results[:-1] or self.results
        places = np.flatnonzero(np.isin(first.ids, ids))
        if isinstance(first, Evaluation):
            given = [first.verdicts.names[one] for one in first.given[places]]
        else:
            given = list(map(number, first.given[places]))
        columns = first.ids[places].tolist(), given, *(_answers(one, places) for one in models)
        rows = [
            [str(id_), *rest, *self.originals.row(id_)] for id_, *rest in zip(*columns, strict=True)
        ]
        headings = ["Row", "Truth", *(one.title for one in models), *self.originals.headings]
        return Sheet(title, "", headings, rows)

    def sureness(self) -> Sheet:
        """How many verdicts were sure, and how they fared. For classes only."""
        models = self.evaluations[:-1] or self.evaluations
        first, headings = models[0], {"verdicts": "Sure", "wrong": "Sure but wrong"}
        if first.sure.junk and first.setup.junk is not None:
            junk = first.setup.names[first.setup.junk]
            headings["junk_caught"] = f"Surely caught {junk}"
            headings["good_called_junk"] = f"Good, surely called {junk}"
        rows = [[one.title, *(f"{vars(one.sure)[key]:,}" for key in headings)] for one in models]
        links: Links = {
            (row, column): partial(one.sure_ids, key)
            for row, one in enumerate(models)
            for column, key in enumerate(headings, 1)
        }
        note = f"{first.title}. {first.about_sure}"
        return Sheet("How much was sure", note, ["Model", *headings.values()], rows, links=links)

    def summary(self, within: float = 0.01) -> Sheet:
        """`within` is the precision for which the note says how many test rows it needs."""
        title, first = f"By {self.results[-1].method}", self.results[0]
        if isinstance(first, Regression):
            rows = [
                [one.title, *map(number, (one.mae, *one.interval, one.rmse))]
                for one in self.results
                if isinstance(one, Regression)
            ]
            headings = ["Model", "MAE", "95% from", "to", "RMSE"]
            return Sheet(title, f"{counted(first.n, 'test row')}.", headings, rows)
        rows, links = [], Links()
        for at, one in enumerate(self.evaluations):
            rows.append(
                [
                    one.title + " (estimate)" * one.estimate,
                    *(f"{count:,}" for count in (one.correct, one.n - one.correct)),
                    *map(percent, (one.accuracy, *one.interval, one.f1)),
                    *map(number, (one.auc, one.log_loss)),
                ]
            )
            links[at, 1] = partial(one.ids_where, one.right)
            links[at, 2] = partial(one.ids_where, ~one.right)
        headings = [
            "Model",
            "Right",
            "Wrong",
            "Accuracy",
            "95% from",
            "to",
            "F1",
            "AUC",
            "Log loss",
        ]
        return Sheet(title, first.about_size(within), headings, rows, links=links)

    def significance(self) -> Sheet:
        rows, links = [], Links()
        for at, one in enumerate(self.differences):
            counts = (f"{len(ids):,}" for ids in (one.first_better, one.second_better))
            p = probability(one.p) if one.p >= 1e-4 else "<0.0001"
            rows.append([one.first, one.second, *counts, p, one.winner or "could be chance"])
            links[at, 2], links[at, 3] = one.first_better.copy, one.second_better.copy
        title, counts_of = "Paired t-test of the absolute errors", "{} closer"
        if self.evaluations:
            title, counts_of = "McNemar's test", "Only {} right"
        note = "Among many pairs, one in twenty passes by chance." if len(rows) > 3 else ""
        headings = ["A", "B", *map(counts_of.format, "AB"), "p", "Better"]
        return Sheet(title, note, headings, rows, links=links)

    def settings(self) -> Sheet:
        """What it takes to get these figures again."""
        first = self.results[0]
        parts: list[tuple[str, Mapping[str, Any]]]
        parts = [("Protocol", {"protocol": first.protocol, **first.plan})]
        parts += [(one.title, one.settings) for one in self.results if one.settings]
        rows = [
            [title, ", ".join(f"{name} {setting(value)}" for name, value in values.items())]
            for title, values in parts
        ]
        return Sheet("Settings", "", ["Of", "Values"], rows)

    def sheets(self, within: float = 0.01) -> list[Sheet]:
        """The summary, the paired tests, and the details of each model but the baseline."""
        details = [
            sheet(one)
            for one in self.evaluations[:-1] or self.evaluations
            for sheet in (confusion_sheet, class_sheet)
        ]
        return [
            self.summary(within),
            *([self.significance()] if self.differences else []),
            *details,
        ]

    def as_json(self, within: float = 0.01) -> dict[str, Any]:
        """The first model's figures, with everything else beside them."""
        first, twins = self.results[0], self.near_duplicates
        return first.as_json() | {
            "baseline": self.results[-1].as_json(),
            "compared": [one.as_json() for one in self.results[1:-1]],
            "differences": [one.as_json() for one in self.differences],
            "rows_needed": first.rows_needed(within) if isinstance(first, Evaluation) else None,
            "near_duplicates": None if twins is None else len(twins),
            "earlier_uses": self.earlier_uses,
            "notes": [*self.warnings, *self.remarks],
        }


def confusion_sheet(evaluation: Evaluation) -> Sheet:
    names = list(evaluation.confusion)
    rows = [
        [given, *(f"{count:,}" for count in counts.values())]
        for given, counts in evaluation.confusion.items()
    ]
    links: Links = {
        (row, column): partial(evaluation.cell, given, verdict)
        for row, given in enumerate(names)
        for column, verdict in enumerate(names, 1)
    }
    diagonal = [(at, at + 1) for at in range(len(names))]
    title = f"{evaluation.title}: confusion matrix"
    return Sheet(title, "", ["Label \\ verdict", *names], rows, diagonal, links)


def class_sheet(evaluation: Evaluation) -> Sheet:
    rows, links = [], Links()
    for at, (name, one) in enumerate(evaluation.classes.items()):
        shares = map(percent, (one.precision, one.recall, one.f1))
        rows.append([name, f"{one.examples:,}", *shares, number(one.auc)])
        links[at, 1] = partial(evaluation.labelled, name)
    headings = ["Class", "Examples", "Precision", "Recall", "F1", "AUC"]
    return Sheet(f"{evaluation.title}: by class", "", headings, rows, links=links)
