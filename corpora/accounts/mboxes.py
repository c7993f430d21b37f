"""Watched mboxes: one file, or a folder of them as Thunderbird keeps. They are never written."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import xxhash

from textclf.corpora import mbox, states
from textclf.corpora.accounts import postbox
from textclf.corpora.accounts.postbox import Folder, Item, Opened, Postbox, Refused
from textclf.corpora.folders import list_source
from textclf.corpora.limits import MEGABYTE
from textclf.corpora.mail import SNIFFED_BYTES
from textclf.corpora.records import Found, Problem, ReadOptions, SourceFile, encodable, locate

_DELIVERY_SECONDS = 5


class _Span(NamedTuple):
    number: int
    start: int
    size: int


def _is_mbox(file: SourceFile) -> bool:
    try:
        with Path(file.path).open("rb") as stream:
            head = stream.read(SNIFFED_BYTES)
    except OSError:
        return True  # opening it reports the cause
    return mbox.recognises(head) if head else file.asked_for or mbox.is_named_as_mailbox(file)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """A mail client may delete the file at any time, and on Windows lock it."""
    try:
        yield
    except OSError as error:
        raise Refused(f"{path} {Problem.from_error(str(path), error).reason}.") from None


class Mboxes(Postbox):
    """A key is a hash of the message's bytes, so compacting the file changes none."""

    def __init__(self, root: Path) -> None:
        files = (one for one in list_source(root) if isinstance(one, SourceFile) and _is_mbox(one))
        self._files = {self._name(root, Path(file.path)): file for file in files}
        self._spans: dict[str, dict[str, _Span]] = {}  # by folder, then by key
        self._folder, self._is_growing = "", False

    @staticmethod
    def _name(root: Path, path: Path) -> str:
        levels = [path.name] if root.is_file() else path.relative_to(root).parts
        name = "/".join(level.removesuffix(".sbd").removesuffix(".mbox") for level in levels)
        return encodable(name.removesuffix("/mbox"))

    def folders(self) -> list[Folder]:
        if len(self._files) == 1 and next(iter(self._files.values())).asked_for:
            name = next(iter(self._files))
            is_junk = postbox.role_by_name(name) == postbox.JUNK
            return [Folder(name, postbox.JUNK if is_junk else postbox.INBOX)]
        return [Folder(name, postbox.role_by_name(name)) for name in self._files]

    def open(self, folder: str, writable: bool = False) -> Opened:
        self._folder, path = folder, Path(self._files[folder].path)
        with _explained(path):
            status = path.stat()
        self._is_growing = abs(time.time() - status.st_mtime) < _DELIVERY_SECONDS
        return Opened(1, "" if self._is_growing else f"{status.st_size} {status.st_mtime_ns}")

    def keys(self, with_deleted: bool = False) -> list[str]:
        path, spans, start = Path(self._files[self._folder].path), {}, 0
        with _explained(path), path.open("rb") as stream:
            entries = mbox.split(iter(partial(stream.read, MEGABYTE), b""))
            for number, (raw, size, is_last) in enumerate(entries, start=1):
                is_whole = raw and not (is_last and self._is_half_written(path, raw))
                if raw and is_whole and not states.of(raw).deleted:
                    spans[_key(raw)] = _Span(number, start, size)
                start += size
        self._spans[self._folder] = spans
        return list(reversed(spans))

    def _is_half_written(self, path: Path, raw: bytes) -> bool:
        is_locked = path.with_name(f"{path.name}.lock").exists()
        return self._is_growing and (is_locked or not raw.endswith(b"\n"))

    def describe(self, keys: Sequence[str]) -> list[Item]:
        spans = self._spans[self._folder]
        return [Item(key, spans[key].size) for key in keys if key in spans]

    def fetch(self, items: Sequence[Item]) -> Iterator[tuple[Item, Found | Problem]]:
        file = self._files[self._folder]
        with _explained(path := Path(file.path)), path.open("rb") as stream:
            for item in items:
                span = self._spans[self._folder][item.key]
                stream.seek(span.start)
                raw = stream.read(span.size)
                if _key(raw) == item.key:  # else it has been compacted meanwhile
                    found = next(mbox.read(file, [raw], ReadOptions()))
                    yield item, replace(found, location=locate(file.path, span.number))


def _key(raw: bytes) -> str:
    return xxhash.xxh3_128_hexdigest(raw.rstrip())
