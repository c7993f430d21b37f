"""Reads a whole database, to find damage that no query has met yet."""

import sqlite3
from contextlib import closing

from textclf.progress import Progress
from textclf.store import log, messages
from textclf.store.database import Database
from textclf.store.fields import FIELDS
from textclf.store.records import unpack

_BATCH = 1000  # messages
_COLUMNS = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
_MUST_FIND_NOTHING = (
    "SELECT 1 FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'",
    "SELECT 1 FROM (SELECT count(*) AS n, max(id) AS last FROM messages) WHERE n != last",
    "SELECT 1 FROM messages WHERE id NOT IN (SELECT message FROM contents)",
    "SELECT 1 FROM messages WHERE id NOT IN (SELECT message FROM locations)",
    "SELECT 1 FROM labels WHERE message NOT IN (SELECT id FROM messages)",
    "SELECT 1 FROM labels WHERE class NOT IN (SELECT id FROM classes)",
    "SELECT 1 FROM messages WHERE typeof(date) NOT IN ('integer', 'null') OR length(digest) != 16",
    "SELECT 1 FROM settings WHERE NOT json_valid(json)",
)


def verify_structure(database: Database) -> None:
    """Raises `Damaged`."""
    try:
        is_sound = not any(database.value(f"{sql} LIMIT 1") for sql in _MUST_FIND_NOTHING)
        with closing(Database(database.folder / "none")) as blank:  # it stays in memory
            is_sound &= set(blank.rows(_COLUMNS)) <= set(database.rows(_COLUMNS))
    except sqlite3.DatabaseError as error:  # such as a column whose name is garbled
        raise database.damaged() from error
    if not is_sound:
        raise database.damaged()


def verify(database: Database, progress: Progress) -> None:
    """The structure, the log and every message."""
    progress("Checking", 0, 0)
    with database.reading():
        verify_structure(database)
        if any(edits and name not in FIELDS for name, edits in log.entries_after(database, 0)):
            raise database.damaged()
        last = messages.last_id(database)
        for first in range(1, last + 1, _BATCH):
            ids = range(first, min(first + _BATCH, last + 1))
            try:
                unpack(messages.packed(database, ids))  # each has a checksum
                messages.summaries(database, ids)
            except (ValueError, TypeError, OverflowError) as error:
                raise database.damaged() from error
            progress("Checking", ids[-1], last)
