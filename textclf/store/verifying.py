"""Reads a whole database, to find damage that no query has met yet."""

from textclf.progress import Progress
from textclf.store import log, messages
from textclf.store.database import Database
from textclf.store.fields import FIELDS
from textclf.store.records import unpack

_BATCH = 1000  # messages
_MUST_FIND_NOTHING = (
    "SELECT 1 FROM pragma_integrity_check(1) WHERE integrity_check != 'ok'",
    "SELECT 1 FROM (SELECT count(*) AS n, max(id) AS last FROM messages) WHERE n != last",
    "SELECT 1 FROM messages WHERE id NOT IN (SELECT message FROM contents)",
    "SELECT 1 FROM messages WHERE id NOT IN (SELECT message FROM locations)",
    "SELECT 1 FROM labels WHERE message NOT IN (SELECT id FROM messages)",
    "SELECT 1 FROM labels WHERE class NOT IN (SELECT id FROM classes)",
    "SELECT 1 FROM settings WHERE NOT json_valid(json)",
)


def verify(database: Database, progress: Progress) -> None:
    """Raises `Damaged`."""
    progress("Checking", 0, 0)
    with database.reading():
        if any(database.value(f"{sql} LIMIT 1") for sql in _MUST_FIND_NOTHING):
            raise database.damaged()
        if any(edits and name not in FIELDS for name, edits in log.entries_after(database, 0)):
            raise database.damaged()
        last = messages.last_id(database)
        for first in range(1, last + 1, _BATCH):
            ids = range(first, min(first + _BATCH, last + 1))
            unpack(messages.packed(database, ids))  # each has a checksum
            messages.summaries(database, ids)
            progress("Checking", ids[-1], last)
