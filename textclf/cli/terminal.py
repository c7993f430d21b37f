"""Output for people and for programs. Mail never reaches a terminal as control codes."""

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from itertools import starmap
from typing import Any, NamedTuple, TextIO

from textclf.display import printable
from textclf.progress import Progress, silent

_BREAKS = re.compile("[\t\n\u2028\u2029]")
_PATIENCE = 0.3  # seconds before work counts as long
_LINES_AT_ONCE = 200
_encode = json.JSONEncoder(allow_nan=False).encode

BOLD, DIM, RED, GREEN = "1", "2", "31", "32"


class Cell(NamedTuple):
    text: str
    style: str = ""


Table = Iterable[Sequence[str | Cell]]


def one_line(text: str) -> str:
    return text if text.isprintable() else printable(_BREAKS.sub(" ", text))


@lru_cache(maxsize=1)
def _has_colour(stream: TextIO) -> bool:
    wanted = stream.isatty() and not os.environ.get("NO_COLOR")
    if wanted and sys.platform == "win32":
        from rich.console import Console

        return not Console().legacy_windows  # the older console shows colour codes as text
    return wanted


def styled(text: str, style: str) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if style and _has_colour(sys.stdout) else text


def say(text: str = "", style: str = "") -> None:
    print(styled(one_line(text), style))


def warn(text: str) -> None:
    if sys.stderr:  # if it is closed, `print` would write into the output
        print(f"textclf: {one_line(text)}", file=sys.stderr)


def emit(record: dict[str, Any], file: TextIO | None = None) -> None:
    (file or sys.stdout).write(_encode(record) + "\n")


def print_lines(lines: Iterable[str]) -> None:
    """Many at a time, since unbuffered output would take longer than making them."""
    waiting: list[str] = []
    try:
        for line in lines:
            waiting.append(f"{line}\n")
            if len(waiting) == _LINES_AT_ONCE:
                block, waiting = waiting, []
                sys.stdout.write("".join(block))
    finally:
        sys.stdout.write("".join(waiting))


def emit_all(records: Iterable[dict[str, Any]]) -> None:
    print_lines(map(_encode, records))


def _width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def shortened(text: str, width: int) -> str:
    if _width(text) <= width:
        return text
    from rich.cells import set_cell_size

    return set_cell_size(text, width - 1) + "…"


def table(headings: Sequence[str], rows: Table, alignment: str) -> None:
    """`alignment` has "<" or ">" per column. Rich's own tables take seconds for a mailbox."""
    cells = [[(one_line(heading), BOLD) for heading in headings]]
    cells += (
        [(one_line(one), "") if isinstance(one, str) else (one_line(one[0]), one[1]) for one in row]
        for row in rows
    )
    columns = []
    for column, side in zip(zip(*cells, strict=True), alignment, strict=True):
        widths = [_width(text) for text, _ in column]
        widest, pattern = max(widths), "{0}{1}" if side == "<" else "{1}{0}"
        gaps = [" " * (widest - width) for width in widths]
        columns.append(list(map(pattern.format, starmap(styled, column), gaps)))
    print_lines("  ".join(line).rstrip() for line in zip(*columns, strict=True))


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
