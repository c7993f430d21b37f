"""Files that appear whole or not at all, whenever their writer is killed."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

UNFINISHED = ".part"
_ABANDONED = 120  # seconds without a write, after which a draft has no writer
private = partial(os.open, mode=0o600)  # an opener


class Draft(NamedTuple):
    path: Path
    file: BinaryIO

    def publish(self, path: Path) -> None:
        self.file.flush()
        os.fsync(self.file.fileno())
        self.file.close()
        self.path.replace(path)


@contextmanager
def drafting(near: Path) -> Iterator[Draft]:
    """A draft that is not published is deleted, here or by the next writer in its folder."""
    path = near.with_suffix(f".{os.urandom(6).hex()}{UNFINISHED}")
    for other in near.parent.glob(f"*{UNFINISHED}"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > _ABANDONED:
                other.unlink()
    try:
        with open(path, "wb", opener=private) as file:
            yield Draft(path, file)
    finally:
        path.unlink(missing_ok=True)
