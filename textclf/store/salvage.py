"""What can still be read in a damaged database, and the putting aside of that file."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import count, product
from pathlib import Path
from typing import Any

import zstandard

from textclf.errors import Damaged
from textclf.message import Message
from textclf.store import backups, pages
from textclf.store.backup_files import TABLES, Kept
from textclf.store.database import FILE_NAME, Database
from textclf.store.fields import FIELDS
from textclf.store.records import unpack

FOLDER_NAME = "damaged"
STAGING = "restoring"  # the folder in which a new database is built
NOWHERE = "(salvaged)"  # the location of a message whose own is lost
_TYPES = {"INTEGER": int, "TEXT": str, "BLOB": bytes}
_WITHOUT_IDS = ("rules", "marks", "unwanted")
_READ = (*TABLES, "messages", "sources", "locations", "labels", "marks", "operations", "log")


def _tables_by_shape(database: Database) -> dict[tuple[object, ...], tuple[str, bool]]:
    """A page does not say whose it is, but the types in a row do. True if the id is a column."""
    shapes = {}
    for table in _READ:
        columns = database.rows("""SELECT type, "notnull", pk FROM pragma_table_info(?)""", table)
        types: list[list[type]] = [
            [_TYPES[name], *[type(None)] * (not required and not key)]
            for name, required, key in columns
        ]
        if starts_with_id := table not in _WITHOUT_IDS and columns[0][0] == "INTEGER":
            types[0] = [type(None)]
        for shape in product([table in _WITHOUT_IDS], *types):
            shapes[shape] = table, starts_with_id
    return shapes


def _packed_message(row: pages.Row) -> bytes | None:
    match row.values:
        case [None, bytes(packed)] if row.id and packed.startswith(zstandard.FRAME_HEADER):
            return packed
    return None


def _unpacked(row: pages.Row) -> Message | None:
    with suppress(Damaged):
        return unpack([packed])[0] if (packed := _packed_message(row)) else None
    return None


class Remains:
    def __init__(self, file: pages.Pages, scratch: Path) -> None:
        """Reads the whole file. `scratch` is a folder for a database of its rows."""
        self._file, self._texts = file, list[tuple[int, pages.Cell]]()
        self.kept = Kept()
        with closing(Database(scratch)) as database, database.writing():
            self._sort_rows(database)
            self._fill_gaps(database)
            for frame in backups.full_copy(database):
                self.kept.apply(frame)

    def _sort_rows(self, database: Database) -> None:
        shapes, marks = _tables_by_shape(database), Counter[tuple[Any, ...]]()
        database.run("DELETE FROM classes")  # the defaults
        for cell, row in self._file.rows():
            values: list[Any] = row.values
            if _packed_message(row):
                self._texts.append((row.id or 0, cell))
            elif found := shapes.get((row.id is None, *map(type, values))):
                table, starts_with_id = found
                values[0] = row.id if starts_with_id else values[0]
                if table == "marks":
                    marks[tuple(values)] += 1
                else:
                    slots = ",".join("?" * len(values))
                    database.run(f"INSERT OR IGNORE INTO {table} VALUES ({slots})", *values)
        # An index of a text column looks the same, and that of operations even says "done".
        marks -= Counter(database.rows("SELECT state, id FROM operations"))
        database.run_many("INSERT INTO marks VALUES (?, ?)", (m for m in marks if m[0] in FIELDS))
        self._texts.sort()

    def _fill_gaps(self, database: Database) -> None:
        """A text whose row or location is lost still has its number, and so its label."""
        known = {id_ for (id_,) in database.rows("SELECT id FROM messages")}
        for id_, cell in self._texts:
            if id_ not in known and (one := _unpacked(self._file.row(cell))) and one.parts:
                database.run(
                    """INSERT OR IGNORE INTO messages VALUES (?1, ?2, NOT EXISTS (
                        SELECT 1 FROM locations WHERE message = ?1
                    ), NULL, '', '', '', '', '', '', 0, 0, 0)""",
                    id_,
                    one.digest,
                )
        database.run(
            """INSERT INTO locations SELECT NULL, id, 0, ?, NULL, 1 FROM messages WHERE present
            AND NOT EXISTS (SELECT 1 FROM locations WHERE message = messages.id AND active)""",
            NOWHERE,
        )

    def messages(self) -> Iterator[Message]:
        """Those whose checksum holds, in the order in which they were added."""
        return filter(None, (_unpacked(self._file.row(cell)) for _, cell in self._texts))


def set_aside(folder: Path) -> Path | None:
    """Moves the database and its journals to a folder of their own, and returns that."""
    names = [f"{FILE_NAME}{suffix}" for suffix in ("", "-wal", "-shm", "-journal")]
    if not (present := [name for name in names if (folder / name).exists()]):
        return None
    (folder / FOLDER_NAME).mkdir(0o700, exist_ok=True)
    places = (folder / FOLDER_NAME / f"{time.strftime('%Y-%m-%d')}-{at}" for at in count(1))
    aside = next(place for place in places if not place.exists())
    aside.mkdir(0o700)
    for name in present:
        (folder / name).rename(aside / name)
    return aside


def files(folder: Path) -> list[Path]:
    """The database, then those set aside earlier, in case that restore was interrupted."""
    earlier = sorted((folder / FOLDER_NAME).glob("*/"), reverse=True)
    return [one / FILE_NAME for one in (folder, *earlier)]
