"""Measures every figure of docs/speed.md. On two cores the whole takes about an hour.

python -m tests.benchmarks [SECTION ...]
"""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.mailboxes import REAL, labelled_mboxes
from tests.benchmarks.speed import PARTS, Bench
from tests.benchmarks.stopwatch import textclf

LARGE = 75_000
SECTIONS = ("peers", "classes", "scale", "features", "window", "formats")
_BULK_AND_SINGLE = ("classify", "one_message", "label")


def _benchmark(name, *arguments):
    """In a process of its own, which has loaded and compiled nothing yet."""
    print(f"\n{name}\n", flush=True)
    command = [sys.executable, "-m", f"tests.benchmarks.{name}", *map(str, arguments)]
    subprocess.run(command, check=True)


def _bench(scratch, size, classes, parts, peers):
    return Bench(size, classes, Path(tempfile.mkdtemp(dir=scratch)), peers).run(parts)


def _compile_loops(scratch):
    """Numba does it once after installing, and keeps the result."""
    mboxes, command = labelled_mboxes(REAL), partial(textclf, "--workspace", Path(scratch, "first"))
    first = command("add", "--labels-from-folders", *mboxes), command("classify", *mboxes)
    print(f"A first add and classify took {sum(one.seconds for one in first):.3g} s.")


def _growth(small, large):
    print("\n| Work | With ten times the messages |\n| --- | --- |")
    for work, seconds in large.times.items():
        print(f"| {work} | {seconds / small.times[work]:.3g}x |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    wanted = set(parser.parse_args().sections or SECTIONS)
    if unknown := wanted.difference(SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        _compile_loops(scratch)
        benches = {}
        if wanted & {"peers", "scale", "features", "window"}:
            parts = PARTS if "peers" in wanted else _BULK_AND_SINGLE * ("scale" in wanted)
            for size in (REAL, LARGE):
                benches[size] = _bench(scratch, size, 3, parts, peers="peers" in wanted)
        if "peers" in wanted:
            _benchmark("neighbours", benches[LARGE].folder)
        if "classes" in wanted:
            _bench(scratch, LARGE, 100, _BULK_AND_SINGLE, peers=False)
        if "scale" in wanted:
            _growth(benches[LARGE], _bench(scratch, 10 * LARGE, 3, _BULK_AND_SINGLE, peers=False))
        for size, bench in benches.items():
            if "features" in wanted:
                _benchmark("features", bench.folder)
            if "window" in wanted:
                source = labelled_mboxes(size)[0].parent
                _benchmark("window", "--workspace", bench.folder, "--source", source)
    if "formats" in wanted:
        for name in ("readers", "sync", "tables"):
            _benchmark(name)


if __name__ == "__main__":
    main()
