"""Gathers the commands into one parser."""

from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import NoReturn

from textclf import __version__
from textclf.cli.options import Command, anywhere
from textclf.cli.terminal import warn
from textclf.workspace import encodable

# The modules that declare commands, in the order of the help.
_MODULES = (
    "launching",
    "changing",
    "arranging",
    "checking",
    "looking",
    "exporting",
    "explaining",
    "words",
    "evaluating",
    "tables",
    "sessions",
    "accounts",
    "syncing",
    "filtering",
)
_QUICK = {"filter": "filtering", "explain": "explaining"}  # found without importing the others


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        warn(f"{message}; see `{self.prog} --help`.")
        raise SystemExit(2)


def _declared(modules: Sequence[str]) -> Iterator[Command]:
    for module in modules:
        names = vars(import_module(f"textclf.cli.{module}"))
        yield from (one for one in names.values() if isinstance(one, Command))


def _needed(arguments: Sequence[str] | None) -> list[Command]:
    """The command that is asked for, or all of them for the help and for a mistake."""
    parser = _Parser(prog="textclf", add_help=False, allow_abbrev=False)
    anywhere(parser)
    parser.add_argument("words", nargs=REMAINDER)
    options, others = parser.parse_known_args(arguments)
    if others:
        return list(_declared(_MODULES))
    if not options.words:
        return []
    name = options.words[0]
    declared = _declared([_QUICK[name]] if name in _QUICK else _MODULES)
    wanted = next((one for one in declared if one.name == name), None)
    return [wanted] if wanted else list(_declared(_MODULES))


def _window(options: Namespace) -> int:
    from textclf.cli.launching import window

    return window(options)


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = _Parser(
        prog="textclf",
        description="Mail triage and text classification. With no command, opens the window.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"textclf {__version__}")
    anywhere(parser)
    parser.set_defaults(run=_window)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, run, option_groups in _needed(arguments):
        about = run.__doc__
        command = commands.add_parser(name, help=about, description=about, allow_abbrev=False)
        command.set_defaults(run=run)
        for add_options in (*option_groups, anywhere):
            add_options(command)
    options = parser.parse_args(arguments, Namespace(workspace=None, json=False))
    for name, value in vars(options).items():
        if isinstance(value, str) and name not in ("message", "like"):  # those may be paths
            setattr(options, name, encodable(value))
    return options
