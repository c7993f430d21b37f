"""Output for people and for programs. Mail never reaches a terminal as control codes."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, NamedTuple, TextIO

from textclf.progress import Progress, silent

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BREAKS = re.compile("[\t\n\u2028\u2029]")
_PATIENCE = 0.3  # seconds before work counts as long
_encode = json.JSONEncoder(allow_nan=False).encode

BOLD, DIM, RED, GREEN = "1", "2", "31", "32"


class Cell(NamedTuple):
    text: str
    style: str = ""


Table = Iterable[Sequence[str | Cell]]


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(_BREAKS.sub(" ", text))


def styled(text: str, style: str) -> str:
    coloured = style and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    if sys.platform == "win32":
        coloured = coloured and not _prints_codes()
    return f"\x1b[{style}m{text}\x1b[0m" if coloured else text


@cache
def _prints_codes() -> bool:
    """Windows's older console shows colour codes as text."""
    from rich.console import Console

    return Console().legacy_windows


def say(text: str = "", style: str = "") -> None:
    print(styled(one_line(text), style))


def warn(text: str) -> None:
    if sys.stderr:  # if it is closed, `print` would write into the output
        print(f"textclf: {one_line(text)}", file=sys.stderr)


def emit(record: dict[str, Any], file: TextIO | None = None) -> None:
    (file or sys.stdout).write(_encode(record) + "\n")


def shortened(text: str, width: int) -> str:
    from rich.cells import cell_len, set_cell_size

    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def table(headings: Sequence[str], rows: Table, alignment: str) -> None:
    """`alignment` has "<" or ">" per column. Rich's own tables take seconds for a mailbox."""
    from rich.cells import cell_len

    cells = [[Cell(one_line(heading), BOLD) for heading in headings]]
    for row in rows:
        as_cells = (Cell(cell) if isinstance(cell, str) else cell for cell in row)
        cells.append([Cell(one_line(text), style) for text, style in as_cells])
    widths = [max(cell_len(cell.text) for cell in column) for column in zip(*cells, strict=True)]
    for line in cells:
        pieces = []
        for cell, width, side in zip(line, widths, alignment, strict=True):
            text, gap = styled(*cell), " " * (width - cell_len(cell.text))
            pieces.append(text + gap if side == "<" else gap + text)
        print("  ".join(pieces).rstrip())


@contextmanager
def progress_bar(while_printing: bool = False) -> Iterator[Progress]:
    """On standard error, once the work has turned out to be long."""
    if not sys.stderr.isatty() or (while_printing and sys.stdout.isatty()):
        yield silent
        return
    started = time.monotonic()

    @cache
    def bar() -> Any:
        from rich import console, progress

        columns = progress.SpinnerColumn(), *progress.Progress.get_default_columns()[:3]
        errors = console.Console(stderr=True)
        shown = progress.Progress(*columns, console=errors, transient=True, redirect_stdout=False)
        shown.add_task("")
        return stack.enter_context(shown)

    def report(stage: str, done: int, total: int) -> None:
        if time.monotonic() - started > _PATIENCE:
            bar().update(0, description=stage, completed=done, total=total or None)

    with ExitStack() as stack:
        yield report
