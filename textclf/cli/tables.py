"""The commands for the textbook methods. None of them needs a workspace."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from textclf.cli.evaluating import Findings, checked_plan, is_among, print_sheets, protocol_options
from textclf.cli.options import command, share, whole_number
from textclf.cli.terminal import BOLD, emit, progress_bar, say, table, warn
from textclf.display import counted
from textclf.errors import TextclfError
from textclf.settings import parse_prior
from textclf.workspace import TABLE_CHOICES, TableSettings, as_path

if TYPE_CHECKING:  # the methods are loaded only by the commands that use them
    from textclf.workspace.tables import Lab, Working

_KIND_OPTIONS = {
    "nominal": "--nominal-column",
    "numeric": "--numeric-column",
    "ignored": "--ignore-column",
}


def _table_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=as_path, metavar="FILE", help="CSV, xlsx, ARFF, .tab or .data")
    # As Python 3.14 does, so that a query may start with a negative number.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--query", metavar='"V1,V2,..."', help="show the working for one row; ? is missing")
    add("--describe", action="store_true", help="show the columns, and what the method learns")
    add("--test", type=as_path, metavar="FILE", help="a test set")
    add("--train-rows", type=whole_number, metavar="N", help="test on the rows after the first N")

    add = parser.add_argument_group("columns, by name or by number from 1").add_argument
    add("--target", metavar="COLUMN", help="default: the last")
    add("--nominal", action="store_true", help="take all columns as nominal")
    for kind, flag in _KIND_OPTIONS.items():
        add(flag, dest=kind + "_columns", nargs="+", action="extend", default=[], metavar="COLUMN")
    add("--header", action="store_true", default=None, help="the first row holds names")
    add("--no-header", dest="header", action="store_false", default=None)
    add("--missing", nargs="+", action="extend", default=[], metavar="TEXT", help="such as -999")
    add("--exact", action="store_true", help="keep Red and red apart")
    add("--decimal", choices=(".", ","), metavar=".|,")
    add("--sheet", metavar="NAME", help="default: the largest")

    add = parser.add_argument_group("the method").add_argument
    methods = TABLE_CHOICES["method"]
    add("--method", choices=methods, help="default: bayes, or knn for a number")
    add("--compare", nargs="+", action="extend", choices=methods, default=[], metavar="METHOD")
    add("--smoothing", type=float, metavar="A", help="added to each of Bayes's counts")
    add("--zero", type=float, metavar="P", help="no smoothing, and P in place of a zero")
    add("--textbook", action="store_true", help="no smoothing")
    add("--prior", type=parse_prior, metavar="counts|uniform|NAME=P,...")
    add("--k", type=whole_number, metavar="N", help="neighbours; default: 1, and more for lwr")
    for name in ("metric", "scaling", "votes", "index"):
        add(
            f"--{name}",
            choices=TABLE_CHOICES[name],
            help=f"default: {getattr(TableSettings, name)}",
        )
    add("--leaf-size", type=whole_number, metavar="N", help="of a tree")


def _open(options: Namespace) -> "Lab":
    from textclf.workspace.tables import Lab, TableOptions

    kinds = {one: kind for kind in _KIND_OPTIONS for one in getattr(options, f"{kind}_columns")}
    given: dict[str, Any] = {
        field.name: getattr(options, field.name, None) for field in fields(TableOptions)
    }
    own = {"kinds": kinds, "numeric_target": options.method == "lwr"}
    return Lab.open(options.file, TableOptions(**given | own))


def _settings(lab: "Lab", options: Namespace) -> TableSettings:
    given = {field.name: getattr(options, field.name) for field in fields(TableSettings)}
    of_neighbours = any(given[name] for name in ("k", "metric", "scaling", "votes", "index"))
    defaults: dict[str, Any] = {"method": "knn" if of_neighbours else lab.default_method}
    if options.textbook or options.zero:
        defaults["smoothing"] = 0.0
    return TableSettings(**defaults | {name: one for name, one in given.items() if one is not None})


@command("table", _table_options, protocol_options)
def table_(options: Namespace) -> None:
    """Run a textbook method on a table of attributes."""
    lab = _open(options)
    settings = _settings(lab, options)
    if options.query is None and not options.describe:
        _evaluate(lab, settings, options)
        return
    if options.report or options.predictions:
        raise TextclfError(
            "--report and --predictions record an evaluation; leave out --query and --describe, or"
            " save their output with --json."
        )
    with progress_bar() as progress:
        working = None if options.describe else lab.query(options.query, settings, progress)
        sheets = [] if working else [lab.table.overview(), *lab.describe(settings, progress)]
        if options.describe and options.index:
            sheets.append(lab.index_costs(settings, progress))
    notes = (*(working.warnings if working else ()), *lab.table.notes)
    if working:
        working = replace(working, warnings=notes)
        _print_working(working, options)
    elif options.json:
        columns = list(map(vars, lab.table.columns))
        emit({"columns": columns, "model": [one.as_json() for one in sheets[1:]], "notes": notes})
    else:
        print_sheets(sheets)
    for note in notes:
        warn(note)


def _evaluate(lab: "Lab", settings: TableSettings, options: Namespace) -> None:
    test, files = options.test or options.train_rows, [options.file, options.test or options.file]
    plan = checked_plan(options, test is not None, lambda path: is_among(path, files))
    models = [settings, *(replace(settings, method=method) for method in options.compare)]
    with progress_bar() as progress:
        if test is None:
            comparison = lab.compare(models, plan, progress)
        else:
            comparison = lab.compare_on(test, models, progress)
        sweeps = [lab.sweep(one, settings, plan, None, progress) for one in options.sweep]
        curve = lab.learning_curves(models, plan, progress) if options.learning_curve else None
        costs = [lab.index_costs(settings, progress)] if options.index else []
    data = lab.data
    title = (
        f"{lab.table.name}: {data.target.name} from {counted(len(data.attributes), 'attribute')},"
        f" {counted(len(data), 'row')}"
    )
    more = {"target": data.target.name} | ({"index_costs": costs[0].as_json()} if costs else {})
    predictions = lab.predictions(comparison.results[0], files[1])
    Findings(title, comparison, sweeps, curve, more).deliver(options, predictions)
    if not options.json:
        print_sheets(costs)


def _print_working(working: "Working", options: Namespace) -> None:
    if options.json:
        emit(working.as_json())
        return
    print_sheets(working.steps, numbered=True)
    say()
    say(working.conclusion, BOLD)


def _pairs(text: str) -> dict[str, str]:
    pairs = [pair.rpartition("=") for pair in text.split(",") if pair.strip()]
    if not all(name.strip() and value.strip() for name, _, value in pairs):
        raise ArgumentTypeError(f"write {text!r} as NAME=VALUE,NAME=VALUE")
    return _joined({name.strip(): value.strip()} for name, _, value in pairs)


def _joined(parts: Iterable[dict[str, Any]]) -> dict[str, Any]:
    joined: dict[str, Any] = {}
    for part in parts:
        if twice := joined.keys() & part:
            raise TextclfError(f"{min(twice)!r} is given twice; give it once.")
        joined |= part
    return joined


def _shares(text: str) -> dict[str, float]:
    return {name: share(value) for name, value in _pairs(text).items()}


def _posterior_options(parser: ArgumentParser) -> None:
    add = partial(parser.add_argument, action="append", default=[], metavar="NAME=P,...")
    add("--prior", type=_shares, help="default: uniform")
    add("--likelihood", type=_shares, help="of one observation")
    add("--says", type=_pairs, metavar="NAME=CLASS,...", help="take the Bayes optimal vote")


@command("posterior", _posterior_options)
def posterior(options: Namespace) -> None:
    """Work out Bayes's rule for priors and likelihoods."""
    from textclf.workspace.tables import calculate

    working = calculate(_joined(options.prior), options.likelihood, _joined(options.says))
    _print_working(working, options)


def _lesson_options(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="leave it out for the list")
    parser.add_argument("--csv", action="store_true", help="print its table, for `textclf table`")


@command("lesson", _lesson_options)
def lesson(options: Namespace) -> None:
    """Show a built-in worked example."""
    from textclf.workspace.tables import LESSONS, TableLesson

    if options.name is None and options.json:
        for name, one in LESSONS.items():
            emit({"name": name, "title": one.title, "about": one.about})
    elif options.name is None:
        table(["Name", "Example"], ([name, one.title] for name, one in LESSONS.items()), "<<")
    elif (chosen := LESSONS.get(options.name)) is None:
        raise TextclfError(
            f"There is no lesson {options.name!r}; choose from {', '.join(LESSONS)}."
        )
    elif options.csv:
        if not isinstance(chosen, TableLesson):
            raise TextclfError(f"The lesson {options.name} has no table; leave out --csv.")
        print(*chosen.text.split(), sep="\n")
    else:
        if not options.json:
            say(f"{chosen.title}. {chosen.about}", BOLD)
        _print_working(chosen.working(), options)
