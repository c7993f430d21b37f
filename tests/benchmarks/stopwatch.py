"""What the benchmarks of the readers, of syncing and of tables share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple


class Time(NamedTuple):
    seconds: float
    processor: float  # seconds, with those of the processes that it has waited for


class Row(NamedTuple):
    work: str
    size: int  # messages or rows
    ours: Time
    peer: str = ""
    theirs: Time | None = None


def _now() -> tuple[float, float]:
    used = os.times()
    return time.perf_counter(), time.process_time() + used.children_user + used.children_system


def timed(work: Callable[..., object], *arguments: object) -> Time:
    before = _now()
    work(*arguments)
    return Time(*(end - start for start, end in zip(before, _now(), strict=True)))


def textclf(*arguments: object) -> Time:
    """A whole process."""
    command = [sys.executable, "-m", "textclf", *map(str, arguments)]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))


def show(rows: Iterable[Row]) -> None:
    print("| Work | Size | Seconds | Of the processor | Peer | Its seconds | Ratio |")
    print("| --- " * 7 + "|")
    for work, size, ours, peer, theirs in rows:
        beside = f"{theirs.seconds:.3g} | {theirs.seconds / ours.seconds:.2f}" if theirs else "|"
        own = f"{work} | {size:,} | {ours.seconds:.3g} | {ours.processor:.3g}"
        print(f"| {own} | {peer} | {beside} |", flush=True)
