"""The format of a backup: checksummed frames, each of which says how some things are now."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
import zstandard

from textclf.store.database import Database, listed

# Before each frame, so that a torn or damaged one costs no other. No valid text holds it.
_SEPARATOR = b"\xff\xfetxcf\x01\xfd"
# What is kept whole, with its columns. An account's settings and secrets live elsewhere.
TABLES = {
    "classes": "id, name, key, colour, junk, active",
    "rules": "kind, value, action",
    "settings": "name, json",
    "destinations": "class, folder, flag",
    "accounts": "id, name, key",
    "unwanted": "hash",
}

Rows = Iterable[tuple[Any, ...]]


class Place(NamedTuple):
    source: bytes
    path: str
    number: int | None


class Entry(NamedTuple):
    """All that is kept of one message."""

    class_: int | None
    origin: str | None  # None without a label
    marks: list[str]
    places: list[Place]  # none once it is removed


class Frame(NamedTuple):
    after: int  # the log position before what it tells
    through: int
    messages: Rows = ()  # digest, class, origin, source, path, number; a row per location
    marks: Rows = ()  # digest, name
    sources: Rows = ()
    tables: dict[str, Rows] | None = None

    def packed(self) -> bytes:
        compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
        return _SEPARATOR + compressor.compress(msgpack.packb(self))

    def with_messages(self, database: Database, ids: Iterable[int]) -> "Frame":
        among = listed(ids)
        chosen = "FROM json_each(?) j CROSS JOIN messages m ON m.id = j.value AND NOT forgotten"
        rows = database.rows(
            f"""SELECT digest, class, origin, source, l.path, number {chosen}
            LEFT JOIN labels ON labels.message = m.id
            LEFT JOIN locations l ON l.message = m.id AND active""",
            among,
        )
        marks = [
            row
            for name in _mark_names(database)
            for row in database.rows(
                f"SELECT digest, name {chosen} CROSS JOIN marks ON name = ? AND message = m.id",
                among,
                name,
            )
        ]
        sources = database.rows(
            "SELECT s.id, s.path FROM json_each(?) j CROSS JOIN sources s ON s.id = j.value",
            listed({row[3] or 0 for row in rows}),
        )
        return self._replace(messages=rows, marks=marks, sources=sources)

    def with_tables(self, database: Database) -> "Frame":
        return self._replace(tables={name: table_rows(database, name) for name in TABLES})


def _mark_names(database: Database) -> Iterator[str]:
    """Those in use, without a scan."""
    name = ""
    while name := database.value("SELECT min(name) FROM marks WHERE name > ?", name):
        yield name


def table_rows(database: Database, name: str) -> Rows:
    return database.rows(f"SELECT {TABLES[name]} FROM {name}")


def frames(path: Path) -> Iterator[Frame | None]:
    """None stands for a stretch that cannot be read."""
    decompressor = zstandard.ZstdDecompressor()
    lead, *pieces = path.read_bytes().split(_SEPARATOR)
    if lead or not pieces:
        yield None
    for piece in pieces:
        try:
            # As a stream, since a damaged header could ask for any amount of memory.
            stream = decompressor.decompressobj()
            packed = stream.decompress(piece)
            if stream.eof:
                yield Frame(*msgpack.unpackb(packed, use_list=False))
            if not stream.eof or stream.unused_data:  # the latter has lost its separator
                yield None
        except (zstandard.ZstdError, ValueError, TypeError):
            yield None


@dataclass
class Kept:
    """What a series of frames adds up to."""

    position: int = 0
    entries: dict[bytes, Entry] = field(default_factory=dict)  # by digest
    tables: dict[str, Rows] = field(default_factory=dict)
    gap: int = 0  # the log position before the last transactions that no frame has told
    since_gap: set[bytes | str] = field(default_factory=set)  # the digests and tables told since
    is_whole: bool = True  # nothing is missing that a frame should have told

    def apply(self, frame: Frame) -> None:
        sources, told = dict[int, bytes](frame.sources), dict[bytes, Entry]()
        for digest, class_, origin, source, path, number in frame.messages:
            entry = told.setdefault(digest, Entry(class_, origin, [], []))
            if path is not None:
                entry.places.append(Place(sources.get(source, b""), path, number))
        for digest, name in frame.marks:
            told[digest].marks.append(name)
        if frame.after != self.position:
            self.gap, self.since_gap, self.is_whole = self.position, set(), False
        self.since_gap.update(told, frame.tables or ())
        self.position = frame.through
        self.entries |= told
        self.tables |= frame.tables or {}

    def as_frame(self) -> Frame:
        sources: dict[bytes, int] = {}
        rows = [
            (digest, entry.class_, entry.origin, sources.setdefault(source, len(sources)), *place)
            for digest, entry in self.entries.items()
            for source, *place in entry.places
        ]
        marks = [(digest, name) for digest, one in self.entries.items() for name in one.marks]
        return Frame(0, self.position, rows, marks, list(enumerate(sources)), self.tables)
