"""The command that measures models, and what it shares with the one for tables."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from textclf.cli.advice import warn_if_never_sure
from textclf.cli.common import overridden, read_options, warn_of
from textclf.cli.options import column_options, command, model_options, share, whole_number
from textclf.cli.terminal import BOLD, DIM, GREEN, Cell, emit, progress_bar, say, table
from textclf.errors import TextclfError
from textclf.settings import MODELS
from textclf.workspace import PROTOCOLS, REPLAY_ORDERS, Evaluation, Workspace, as_path, reports
from textclf.workspace.reports import Comparison, Plan, Plot, Sheet, Sweep


def protocol_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("evaluation").add_argument
    add("--protocol", choices=PROTOCOLS, default="cv")
    add("--folds", type=whole_number, metavar="N", help="default: 10")
    add("--held-out", type=share, default=Plan.held_out, metavar="P", help="default: 30%%")
    add("--seed", type=whole_number, default=0, metavar="N")
    add("--order", choices=REPLAY_ORDERS, default="date", help="for a replay of messages")
    add("--sweep", choices=reports.SWEEPS, action="append", default=[], help="try many values")
    add("--learning-curve", action="store_true", help="also learn from fewer examples")
    add("--curves", action="store_true", help="add ROC, precision-recall and reliability to --json")
    add("--within", type=share, default=0.01, metavar="P", help="the precision to size a test for")
    add("--predictions", type=as_path, metavar="FILE", help="write each verdict as a line of JSON")
    add("--report", type=as_path, metavar="FILE", help="write tables and plots as one HTML page")


def _own_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--test", nargs="+", action="extend", type=as_path, metavar="SOURCE", help="a test set")
    add("--compare", nargs="+", action="extend", choices=MODELS, default=[], help="more models")


def checked_plan(options: Namespace, tests: bool, is_data: Callable[[Path], bool]) -> Plan:
    """Refuses now whatever would otherwise fail after the long run."""
    for path in filter(None, (options.predictions, options.report)):
        if is_data(path):
            raise TextclfError(f"{path} holds your data; choose another file.")
        if not path.parent.is_dir():
            raise TextclfError(f"{path} is in a folder that does not exist; choose another file.")
    if tests and (options.sweep or options.learning_curve):
        raise TextclfError("A test set must not choose a setting; sweep or draw curves without it.")
    plan = Plan(options.protocol, options.folds, options.seed, options.order, options.held_out)
    for setting in options.sweep:
        reports.swept_values(setting, None, plan)
    reports.rows_needed(0.5, options.within)
    return plan


def is_among(path: Path, sources: Iterable[Path]) -> bool:
    """Whether it is one of these files, or an existing file in one of these folders."""
    return path.exists() and any(path.resolve().is_relative_to(one.resolve()) for one in sources)


@dataclass
class Findings:
    title: str
    comparison: Comparison
    sweeps: list[Sweep]
    curve: Plot | None
    more: dict[str, Any] = field(default_factory=dict)  # keys for JSON

    def deliver(self, options: Namespace, predictions: Iterable[dict[str, Any]]) -> None:
        comparison = self.comparison
        plots = [*(sweep.plot for sweep in self.sweeps), *filter(None, [self.curve])]
        if options.predictions:
            with options.predictions.open("w", encoding="utf-8") as file:
                for prediction in predictions:
                    emit(prediction, file)
        if options.report:
            reports.save_report(options.report, self.title, comparison, plots, options.within)
        if options.json:
            more = dict(self.more)
            if self.sweeps:
                more["sweeps"] = [sweep.as_json() for sweep in self.sweeps]
            if self.curve:
                more["learning_curve"] = self.curve.as_json()
            if options.curves:
                more["curves"] = [plot.as_json() for plot in reports.plots(comparison)]
            emit(comparison.as_json(options.within) | more)
            return
        say(self.title, BOLD)
        for note in (*comparison.warnings, *comparison.remarks):
            say(note)
        print_sheets([*comparison.sheets(options.within), *map(reports.tabulated, plots)])


@command("evaluate", _own_options, protocol_options, column_options, model_options)
def evaluate(options: Namespace) -> None:
    """Measure models on labelled messages that they have not seen."""
    with Workspace(options.workspace) as workspace:
        tests = options.test or []
        plan = checked_plan(
            options, bool(tests), lambda path: workspace.is_source(path) or is_among(path, tests)
        )
        settings = overridden(workspace.settings, options)
        models = [settings, *(replace(settings, model=model) for model in options.compare)]
        with progress_bar() as progress:
            if tests:
                comparison = workspace.compare_on(tests, models, read_options(options), progress)
            else:
                comparison = workspace.compare(models, plan, progress)
            sweeps = [workspace.sweep(one, settings, plan, None, progress) for one in options.sweep]
            curve = (
                workspace.learning_curves(models, plan, progress)
                if options.learning_curve
                else None
            )
        leaks, first = workspace.leaks(settings), comparison.evaluations[0]
        title, more = f"Evaluation of {workspace.folder.name}", {"leaks": list(map(vars, leaks))}
        Findings(title, comparison, sweeps, curve, more).deliver(
            options, workspace.predictions(first)
        )
        if not options.json:
            say()
            say(f"{first.title}. {first.about_sure}")
            if not first.sure.verdicts:
                warn_if_never_sure(workspace, settings)
    warn_of(leaks)


def print_sheets(sheets: Sequence[Sheet], numbered: bool = False) -> None:
    for step, sheet in enumerate(sheets, 1):
        say()
        say(f"{step}. " * numbered + sheet.title, BOLD)
        if sheet.rows:
            marked = set(sheet.marked)
            rows = (
                [Cell(text, GREEN * ((at, column) in marked)) for column, text in enumerate(row)]
                for at, row in enumerate(sheet.rows)
            )
            table(sheet.headings, rows, "<" + ">" * (len(sheet.headings) - 1))
        if sheet.note:
            say(sheet.note, DIM if sheet.rows else "")


def print_evaluation(evaluation: Evaluation) -> None:
    say(evaluation.about_sure)
    print_sheets(Comparison([evaluation]).sheets())
