"""The commands for classes and rules, and those that take messages out."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from pathlib import Path

from textclf.cli.common import report_change, target
from textclf.cli.options import anywhere, command
from textclf.cli.terminal import emit, progress_bar, table
from textclf.display import counted
from textclf.errors import TextclfError
from textclf.workspace import Workspace


def actions_of(parser: ArgumentParser) -> Callable[[str, str], ArgumentParser]:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")

    def action(name: str, about: str) -> ArgumentParser:
        made: ArgumentParser = actions.add_parser(name, help=about, allow_abbrev=False)
        anywhere(made)
        return made

    action("list", "list them (the default)")
    return action


def _class_options(parser: ArgumentParser) -> None:
    action = actions_of(parser)
    add, change = action("add", "make a class"), action("set", "set its key, colour or role")
    rename, merge = action("rename", "rename it"), action("merge", "move its labels to another")
    for each in (add, change, rename, merge, action("delete", "delete it; its messages stay")):
        each.add_argument("name", metavar="NAME")
    for each in (add, change):
        each.add_argument("--key", help="a letter or digit for the window, or '' for none")
        each.add_argument("--colour", "--color", metavar="#RRGGBB")
    change.add_argument("--junk", action=BooleanOptionalAction, help="the role of spam")
    rename.add_argument("other", metavar="NEW")
    merge.add_argument("other", metavar="INTO")


@command("class", _class_options)
def class_(options: Namespace) -> None:
    """List, add, rename, merge or delete classes, or set a key, a colour or the junk role."""
    with Workspace(options.workspace) as workspace:
        match options.action:
            case "add":
                change = workspace.add_class(options.name, options.key, options.colour)
            case "set":
                change = workspace.edit_class(
                    options.name, key=options.key, colour=options.colour, junk=options.junk
                )
            case "rename":
                change = workspace.edit_class(options.name, name=options.other)
            case "merge":
                change = workspace.merge_classes(options.name, options.other)
            case "delete":
                change = workspace.delete_class(options.name)
            case _:
                _list_classes(options, workspace)
                return
    report_change(options, change)


def _list_classes(options: Namespace, workspace: Workspace) -> None:
    status = workspace.status()
    sized = [(one, status.labels.get(one.name, 0)) for one in status.classes]
    if options.json:
        for one, size in sized:
            emit(one._asdict() | {"labels": size})
    else:
        rows = ((one.name, f"{n:,}", one.key, one.colour, "junk" * one.junk) for one, n in sized)
        table(["Class", "Labels", "Key", "Colour", "Role"], rows, "<><<<")


def _rule_options(parser: ArgumentParser) -> None:
    action = actions_of(parser)
    about = {"allow": "never call it junk", "block": "always call it junk", "remove": "end a rule"}
    for each in map(action, about, about.values()):
        each.add_argument("sender", metavar="SENDER", help="an address, or a domain")
        each.add_argument(
            "--list", dest="kind", action="store_const", const="list", help="SENDER is a List-Id"
        )


@command("rule", _rule_options)
def rule(options: Namespace) -> None:
    """Always allow or always block an address, a domain or a mailing list."""
    with Workspace(options.workspace) as workspace:
        if options.action not in (None, "list"):
            action = None if options.action == "remove" else options.action
            report_change(options, workspace.set_rule(action, options.sender, options.kind))
        elif options.json:
            for one in workspace.rules():
                emit(one._asdict())
        else:
            table(["Always", "Kind", "Sender"], workspace.rules(), "<<<")


_TARGET = "an id from `list`, or a file or folder that was added"


def _ids_and_sources(workspace: Workspace, texts: list[str]) -> tuple[list[int], list[Path]]:
    targets = [target(workspace, text) for text in texts]
    ids = [one for one in targets if isinstance(one, int)]
    return ids, [one for one in targets if isinstance(one, Path)]


def _remove_options(parser: ArgumentParser) -> None:
    parser.add_argument("targets", nargs="+", metavar="ID|SOURCE", help=_TARGET)


@command("remove", _remove_options)
def remove(options: Namespace) -> None:
    """Take messages or a source out of the workspace. Undo brings them back."""
    with Workspace(options.workspace) as workspace:
        report_change(options, workspace.remove(*_ids_and_sources(workspace, options.targets)))


def _forget_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="*", metavar="ID|SOURCE", help=_TARGET)
    add("--removed", action="store_true", help="all that were removed, replaced or undone")
    add("--finish", action="store_true", help="finish the cleaning after an interruption")
    add("--yes", action="store_true", help="do not ask")


@command("forget", _forget_options)
def forget(options: Namespace) -> None:
    """Purge messages from the workspace for good. Their sources are not touched."""
    if not (options.targets or options.removed or options.finish):
        raise TextclfError("Name the ids or sources to forget, or give --removed.")
    with Workspace(options.workspace) as workspace:
        named = _ids_and_sources(workspace, options.targets)
        ids = workspace.forgettable(*named, removed=options.removed)
        if ids and not options.yes:
            _confirm(f"This purges {counted(len(ids), 'message')}, and cannot be undone")
        with progress_bar() as progress:
            change = workspace.forget(ids, progress=progress)
        report_change(options, change)


def _confirm(warning: str) -> None:
    if not sys.stdin.isatty():
        raise TextclfError(f"{warning}; give --yes to go ahead.")
    print(f"{warning}. Go ahead? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise TextclfError("Nothing was forgotten.")
