"""The commands that change a workspace."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from textclf.cli.common import overridden, read_options, report_change, target, warn_of
from textclf.cli.options import (
    MESSAGE_HELP,
    command,
    label_options,
    model_options,
    source_options,
)
from textclf.cli.terminal import emit, progress_bar, say, table, warn
from textclf.display import setting
from textclf.errors import TextclfError
from textclf.settings import Settings
from textclf.workspace import Workspace


def _add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--defer", action="store_true", help="leave settling until it is needed")


@command("add", source_options, label_options, _add_options)
def add(options: Namespace) -> int:
    """Import messages, and learn their labels. A SOURCE of - is one text on standard input."""
    with Workspace(options.workspace) as workspace, progress_bar() as progress:
        settle = not options.defer
        if options.sources == [Path("-")]:
            report = workspace.add_text(sys.stdin.buffer.read(), options.label, settle=settle)
        else:
            report = workspace.add(
                options.sources, read_options(options), settle=settle, progress=progress
            )
        leaks = workspace.leaks() if report.labelled and not options.defer else []
    warn_of(leaks)
    for line in report.details:
        warn(line)
    if report.unrelated:
        warn(
            "none of these labels was a class here; to keep them apart, run `textclf undo` and add"
            " them with another --workspace."
        )
    if options.json:
        emit(report.as_json() | {"leaks": list(map(vars, leaks))})
    elif report.added or report.known or report.updated or not report.unreadable:
        say(report.summary)
        for columns in report.columns:
            say(_about_columns(*columns, not (options.unlabelled or options.label)))
    return int(report.unreadable > 0)


def _about_columns(
    text: tuple[str, ...], label: str | None, id_: str | None, seeks_labels: bool
) -> str:
    roles = {"text": " and ".join(text), "labels": label, "ids": id_}
    named = ", ".join(f"{role} from {name}" for role, name in roles.items() if name)
    if label:
        way_out = " If those are no labels, undo, and add with --unlabelled or --label-column."
    else:
        way_out = " If a column holds labels, name it with --label-column." * seeks_labels
    return f"Columns: {named}.{way_out}"


def _labelling_options(parser: ArgumentParser) -> None:
    parser.add_argument("messages", nargs="+", metavar="MESSAGE", help=MESSAGE_HELP)
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("--as", dest="name", metavar="NAME", help="a new name makes a class")
    add("--clear", action="store_true", help="remove the label")


@command("label", _labelling_options)
def label(options: Namespace) -> None:
    """Label messages, or clear their labels."""
    with Workspace(options.workspace) as workspace:
        targets = [target(workspace, text) for text in options.messages]
        report_change(options, workspace.label(targets, options.name))
        sys.stdout.flush()
        with progress_bar() as progress:
            workspace.prepare_filter(progress)


@command("undo")
def undo(options: Namespace) -> None:
    """Take back the last operation."""
    with Workspace(options.workspace) as workspace:
        if (change := workspace.undo()) is None:
            raise TextclfError("There is nothing to undo.")
        report_change(options, change, "Undone")


@command("redo")
def redo(options: Namespace) -> None:
    """Repeat the operation that was last undone."""
    with Workspace(options.workspace) as workspace:
        if (change := workspace.redo()) is None:
            raise TextclfError("There is nothing to redo.")
        report_change(options, change, "Redone")


def _settings_options(parser: ArgumentParser) -> None:
    parser.add_argument("--reset", action="store_true", help="start from the defaults")
    parser.add_argument("--unignore", nargs="+", default=[], metavar="TERM")
    model_options(parser, "settings to store")


@command("settings", _settings_options)
def settings(options: Namespace) -> None:
    """Show the workspace's settings, or store new ones."""
    with Workspace(options.workspace) as workspace, progress_bar() as progress:
        chosen = overridden(Settings() if options.reset else workspace.settings, options)
        chosen = replace(chosen, ignored=tuple(set(chosen.ignored) - set(options.unignore)))
        if chosen != workspace.settings:
            workspace.configure(chosen)
        certainty = workspace.certainty(progress=progress)
        advice = [] if options.json else workspace.why_unsure(progress=progress)
    if options.json:
        emit(vars(chosen) | {"certainty": vars(certainty)})
    else:
        table(
            ["Setting", "Value"],
            ((name, setting(value)) for name, value in vars(chosen).items()),
            "<<",
        )
        say()
        say(f"{certainty.promise} {certainty.outcome}")
        for line in advice:
            say(line)


@command("settle")
def settle(options: Namespace) -> None:
    """Refit the models now, rather than when they are next needed."""
    with Workspace(options.workspace) as workspace, progress_bar() as progress:
        workspace.settle(progress=progress)
