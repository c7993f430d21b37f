"""Finds the examples in a Markdown page, and runs them in this process.

| A block marked        | Is                                                                  |
| --------------------- | ------------------------------------------------------------------- |
| python                | Run. The blocks of one page share their names.                      |
| sh                    | Run line by line. Each command must succeed.                        |
| console               | The same after each `$ `, and must print the lines that follow.     |
| python or sh `parsed` | Only compiled, or read by the real argument parser.                 |
| anything else         | Left alone, unless its first word is `textclf` and it has no mark.  |

A line may have `echo TEXT |` before the command, and `< FILE`, `> FILE` or `| PROGRAM` after it.
"""

import argparse
import io
import re
import runpy
import shlex
import sys
from contextlib import redirect_stdout
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from textclf.cli import main
from textclf.cli.arguments import parse

_FENCE = re.compile(r"^( *)```(.*)\n((?s:.*?))^\1```$", re.MULTILINE)
# These open a window, need an account, or change the user's desktop.
_ONLY_PARSED = {None, "sample", "account", "sync", "file", "filing", "desktop-entry"}
# .ci/test_installing.py tries what the docs do with the installers.
_OTHER_PROGRAMS = {"cd", "git", "pip", "pipx", "uv", "ruff", "mypy", "lint-imports", ".ci/run"}


class Block(NamedTuple):
    marks: list[str]
    text: str


def blocks(page: str) -> list[Block]:
    found = []
    for indent, marks, text in _FENCE.findall(page):
        text = re.sub(f"(?m)^{indent}", "", text)
        found.append(Block(marks.split() or ["sh" if text.startswith("textclf ") else ""], text))
    return found


def prose(page: str) -> str:
    return _FENCE.sub("", page)


def run_page(page: str) -> None:
    names = {"__name__": "example"}
    for (language, *marks), text in blocks(page):
        runs = "parsed" not in marks
        if language == "python":
            code = compile(text, "the example", "exec")
            if runs:
                exec(code, names)
        elif language in ("sh", "bash", "shell"):
            for line in text.replace("\\\n", " ").splitlines():
                run_line(line, runs)
        elif language == "console":
            for exchange in re.split(r"(?m)^\$ ", text)[1:]:
                line, _, shown = exchange.partition("\n")
                printed = run_line(line, runs)
                assert printed is None or not shown or printed == shown, line


def run_line(line: str, runs: bool = True) -> str | None:
    """What it printed, or None if it was only parsed."""
    words, given = shlex.split(line, comments=True), b""
    if words[:1] == ["echo"]:
        pipe = words.index("|")
        words, given = words[pipe + 1 :], " ".join(words[1:pipe]).encode() + b"\n"
    while words and re.match(r"[A-Z_]+=", words[0]):
        del words[0]
    command = list(takewhile(lambda word: not re.match(r"[<>|]", word), words))
    redirected = dict(zip(words[len(command) :: 2], words[len(command) + 1 :: 2], strict=False))
    arguments = _textclf_arguments(command)
    if arguments is None or not _is_runnable(arguments, line) or not runs:
        return None
    if "<" in redirected:
        given = Path(redirected["<"]).read_bytes()
    output = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n", write_through=True)
    input_ = io.TextIOWrapper(io.BytesIO(given), "utf-8")
    with mock.patch.object(sys, "stdin", input_), redirect_stdout(output):
        assert main(arguments) == 0, f"{line}: mark the block `sh parsed` if it cannot run here"
    if ">" in redirected:
        Path(redirected[">"]).write_bytes(output.buffer.getvalue())
    return output.buffer.getvalue().decode()


def _textclf_arguments(command: list[str]) -> list[str] | None:
    """Checks any other command as far as it can be checked."""
    if not command or command[0] in _OTHER_PROGRAMS:
        return None
    program, *words = command
    if program == "textclf":
        return words
    if not re.fullmatch(r"(.*/)?python3?|py", program):
        pytest.fail(f"Teach tests/examples.py what to do with {program}.")
    if words[0] == "start.py":
        return None if words[1:2] in (["test"], ["open"]) else words[1:]
    assert words[0] == "-m"
    if words[1] == "textclf":
        return words[2:]
    assert find_spec(words[1]), f"There is no module {words[1]}."
    if words[1].startswith("tests."):
        _parse_for_benchmark(words[1], words[2:])
    return None


def _is_runnable(arguments: list[str], line: str) -> bool:
    try:
        options = parse(arguments)
    except SystemExit as stop:
        if stop.code:
            pytest.fail(f"The parser refuses: {line}")
        return False  # as after --help
    words = (word for word in arguments if word[0] != "-" and Path(word) != options.workspace)
    return next(words, None) not in _ONLY_PARSED


class _Parsed(Exception):
    pass


def _parse_for_benchmark(module: str, words: list[str]) -> None:
    """Stops it as soon as its own parser has accepted the words."""
    parse_args = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser, *_):
        parse_args(parser, words)
        raise _Parsed

    spec = find_spec(module)
    if spec.submodule_search_locations:
        spec = find_spec(f"{module}.__main__")
    if "parse_args(" in Path(spec.origin).read_text(encoding="utf-8"):
        with (
            mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
            pytest.raises(_Parsed),
        ):
            runpy.run_path(spec.origin, run_name="__main__")
