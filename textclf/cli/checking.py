"""The command that verifies and restores a workspace."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from textclf.cli.options import command
from textclf.cli.terminal import emit, progress_bar, say, warn
from textclf.errors import Damaged
from textclf.workspace import Workspace


def _check_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--rebuild", action="store_true", help="make every derived file again, even a sound one")
    add("--restore", action="store_true", help="replace a damaged database; the old file is kept")


@command("check", _check_options)
def check(options: Namespace) -> int:
    """Verify the workspace, back up its labels, and rebuild or restore what is damaged."""
    try:
        with progress_bar() as progress:
            restored = Workspace.restore(options.workspace, progress) if options.restore else None
            with Workspace(options.workspace) as workspace:
                report = workspace.check(rebuild=options.rebuild, progress=progress)
    except Damaged as error:
        if options.json:
            emit({"sound": False, "problems": [str(error)]})
        raise
    if restored:
        report = replace(report, problems=[*restored.problems, *report.problems])
    if options.json:
        emit({"sound": True, **report.as_json(), "restored": restored and restored.as_json()})
    else:
        shown = restored or report
        for line in (shown.summary, *shown.details):
            say(line)
    for problem in report.problems:
        warn(problem)
    return int(bool(report.problems))
