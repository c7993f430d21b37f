"""The commands that hand verdicts out."""

from argparse import ArgumentParser, Namespace
from typing import Any

from textclf.cli.advice import warn_if_never_sure
from textclf.cli.common import Problems, guess, overridden, read_options
from textclf.cli.options import command, model_options, source_options, whole_number
from textclf.cli.piping import Piped
from textclf.cli.terminal import emit, emit_all, one_line, print_lines, progress_bar, say, warn
from textclf.workspace import ExportReport, Workspace, as_path

_FILE = "a table to write: .csv, .jsonl or .xlsx"


def _classify_options(parser: ArgumentParser) -> None:
    parser.add_argument("--output", type=as_path, metavar="FILE", help=_FILE)


@command("classify", source_options, _classify_options, model_options)
def classify(options: Namespace) -> int:
    """Give a verdict on each message of a source, and store nothing. - is standard input."""
    with (
        Workspace(options.workspace) as workspace,
        Piped(options.sources) as piped,
        progress_bar(not options.output) as progress,
    ):
        settings, problems = overridden(workspace.settings, options), Problems(piped.source)
        reading: dict[str, Any] = {
            "options": read_options(options),
            "on_problem": problems,
            "progress": progress,
        }
        if options.output:
            report = workspace.classify_to(
                options.output, piped.paths, settings, source=piped.source, **reading
            )
            _tell(options, report)
            return problems.status
        verdicts = workspace.classify(piped.paths, settings, **reading)
        if options.json:
            emit_all({"source": piped.source(at)} | one.as_json() for at, one in verdicts)
        else:
            print_lines(one_line(f"{guess(one):<28}  {piped.source(at)}") for at, one in verdicts)
            warn_if_never_sure(workspace, settings)
    return problems.status


def _export_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=as_path, metavar="FILE", help=_FILE)
    parser.add_argument("ids", nargs="*", type=whole_number, metavar="ID", help="default: all")


@command("export", _export_options, model_options)
def export(options: Namespace) -> None:
    """Write the messages with their labels and verdicts to a table."""
    with Workspace(options.workspace) as workspace, progress_bar() as progress:
        settings = overridden(workspace.settings, options)
        report = workspace.export(options.file, options.ids or None, settings, progress)
    _tell(options, report)


def _tell(options: Namespace, report: ExportReport) -> None:
    for note in report.notes:
        warn(note)
    if options.json:
        emit(vars(report) | {"path": str(report.path)})
    else:
        say(report.summary)
