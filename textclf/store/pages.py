"""Reads rows straight from the pages of a damaged SQLite file (sqlite.org/fileformat2.html).

SQLite refuses a whole file for a bad first page, and a whole table for a bad root. Its recovery
interface is not part of Python's module.
"""

import mmap
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_SIZE = 4096  # SQLite's default, which no workspace changes
_TABLE_LEAF, _INDEX_LEAF, _INDEX_BRANCH = 13, 10, 2
_LOG_HEADER, _FRAME_HEADER = 32, 24
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
_GARBLED = (IndexError, ValueError, struct.error)

Value = int | str | bytes | None


class Cell(NamedTuple):
    page: int
    offset: int


class Row(NamedTuple):
    id: int | None  # None in an index, or a table without row ids
    values: list[Value]


@contextmanager
def opened(path: Path) -> Iterator["Pages"]:
    """The file with its write-ahead log. Either may be missing, and neither is changed."""
    with ExitStack() as stack:

        def mapped(one: Path) -> bytes | mmap.mmap:
            if not (one.is_file() and one.stat().st_size):
                return b""
            file = stack.enter_context(one.open("rb"))
            return stack.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))

        yield Pages(mapped(path), mapped(path.with_name(f"{path.name}-wal")))


class Pages:
    def __init__(self, main: bytes | mmap.mmap, log: bytes | mmap.mmap) -> None:
        self._main, self._log = main, log
        self._logged: dict[int, int] = {}  # where the log has a later version of a page
        pending = {}
        for at in range(_LOG_HEADER, len(log) - _FRAME_HEADER, _FRAME_HEADER + _SIZE):
            number, commits, salt = struct.unpack_from(">II8s", log, at)
            if salt == log[16:24]:
                pending[number] = at + _FRAME_HEADER
                if commits:
                    self._logged |= pending
                    pending = {}

    def _page(self, number: int) -> bytes:
        if at := self._logged.get(number):
            return self._log[at : at + _SIZE]
        return self._main[(number - 1) * _SIZE : number * _SIZE]

    def rows(self) -> Iterator[tuple[Cell, Row]]:
        for number in sorted({*range(2, len(self._main) // _SIZE + 1), *self._logged} - {0, 1}):
            page = self._page(number)
            if len(page) < _SIZE or page[0] not in (_TABLE_LEAF, _INDEX_LEAF, _INDEX_BRANCH):
                continue
            count, start = int.from_bytes(page[3:5]), 12 if page[0] == _INDEX_BRANCH else 8
            if start + 2 * count > int.from_bytes(page[5:7]) or page[5] > _SIZE >> 8:
                continue
            for offset in struct.unpack_from(f">{count}H", page, start):
                with suppress(*_GARBLED):
                    yield Cell(number, offset), self._row(page, offset)

    def row(self, cell: Cell) -> Row:
        return self._row(self._page(cell.page), cell.offset)

    def _row(self, page: bytes, at: int) -> Row:
        size, at = _varint(page, at + 4 * (page[0] == _INDEX_BRANCH))
        id_, most, least = None, (_SIZE - 12) * 64 // 255 - 23, (_SIZE - 12) * 32 // 255 - 23
        if page[0] == _TABLE_LEAF:
            (id_, at), most = _varint(page, at), _SIZE - 35
        local = size if size <= most else least + (size - least) % (_SIZE - 4)
        local = local if local <= most else least
        payload, following = bytearray(page[at : at + local]), page[at + local : at + local + 4]
        seen = set()
        while len(payload) < size:
            page = self._page(int.from_bytes(following))
            if len(page) < _SIZE or following in seen:
                raise ValueError
            seen.add(following)
            payload += page[4:]
            following = page[:4]
        return Row(id_, _values(bytes(payload[:size])))


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Those of nine bytes are larger than any size or id here."""
    value = 0
    for after, byte in enumerate(data[at : at + 8], at + 1):
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value, after
    raise ValueError


def _values(record: bytes) -> list[Value]:
    (header, at), values = _varint(record, 0), list[Value]()
    start = header
    while at < header:
        kind, at = _varint(record, at)
        size = (kind - 12) // 2 if kind >= 12 else 0 if kind in (8, 9) else _INTEGER_BYTES[kind]
        raw, start = record[start : start + size], start + size
        if kind >= 12:
            values.append(raw.decode() if kind % 2 else raw)
        else:
            values.append(
                kind - 8 if kind >= 8 else int.from_bytes(raw, signed=True) if kind else None
            )
    if start != len(record):
        raise ValueError
    return values
