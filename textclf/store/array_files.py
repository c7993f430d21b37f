"""Immutable files of named arrays, published by atomic rename and read by mapping them."""

import json
import mmap
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from textclf.sparse import Array
from textclf.store import atomic

_ALIGNMENT = 64
_TRAILER = 16  # the length of the JSON contents, and their checksum


class Unsound(Exception):
    pass


def write(path: Path, arrays: Mapping[str, Array]) -> None:
    checksum, layout = xxhash.xxh3_64(), {}
    # Whole even seconds survive any file system, and no later write can fall on a past one.
    sealed = (int(time.time()) // 2 - 1) * 2
    with atomic.drafting(path) as draft:
        file = draft.file
        for name, array in arrays.items():
            layout[name] = array.dtype.str, array.shape, file.tell()
            content = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            for piece in (content, bytes(-array.nbytes % _ALIGNMENT)):
                file.write(piece)
                checksum.update(piece)
        contents = {"layout": layout, "checksum": checksum.hexdigest(), "sealed": sealed}
        text = json.dumps(contents).encode()
        file.write(text + len(text).to_bytes(8) + xxhash.xxh3_64_digest(text))
        draft.publish(path)
    os.utime(path, (sealed, sealed))


def read(path: Path, thorough: bool = False) -> dict[str, Array]:
    """Costs the same at any size, unless the file has been touched since it was written."""
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size < _TRAILER:
            raise Unsound(path)
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    end = len(mapped) - _TRAILER
    start = max(0, end - int.from_bytes(mapped[end : end + 8]))
    if xxhash.xxh3_64_digest(memoryview(mapped)[start:end]) != mapped[end + 8 :]:
        raise Unsound(path)
    contents: dict[str, Any] = json.loads(mapped[start:end])
    if thorough or status.st_mtime != contents["sealed"]:
        if xxhash.xxh3_64_hexdigest(memoryview(mapped)[:start]) != contents["checksum"]:
            raise Unsound(path)
        with suppress(OSError):
            os.utime(path, (contents["sealed"], contents["sealed"]))
    return {
        name: np.ndarray(shape, dtype, mapped, offset)
        for name, (dtype, shape, offset) in contents["layout"].items()
    }
