"""The full-text index: an FTS5 database of its own among the derived files."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from typing import NamedTuple, TypeVar

from textclf.errors import TextclfError
from textclf.sparse import Array
from textclf.store import log
from textclf.store.database import DERIVED, Database
from textclf.store.listing import numbers
from textclf.store.log import Mark

Result = TypeVar("Result")

_BUSY_SECONDS = 60
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
# The words arrive split and folded, so SQLite's plainest tokeniser only has to find the spaces.
# Merging more segments at a time rewrites each entry less often.
_SCHEMA = """
    BEGIN IMMEDIATE;
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
        subject, sender, rest, content = '', columnsize = 0, tokenize = "ascii tokenchars '$'"
    );
    INSERT INTO words (words, rank) VALUES ('automerge', 16), ('crisismerge', 64);
    CREATE TABLE IF NOT EXISTS stamp (through INTEGER, position INTEGER, token INTEGER);
    INSERT INTO stamp SELECT 0, 0, 0 WHERE NOT EXISTS (SELECT 1 FROM stamp);
    COMMIT;
"""


class Document(NamedTuple):
    """Words with spaces between them."""

    subject: str
    sender: str
    rest: str


class Phrase(NamedTuple):
    words: str
    column: str | None = None  # one of Document's fields
    is_prefix: bool = False


class _Stale(Exception):
    pass


class SearchIndex:
    """It holds the messages with ids from 1 to `through`, present or not."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @property
    def through(self) -> int:
        return int(self._connection.execute("SELECT through FROM stamp").fetchone()[0])

    def append(self, first_id: int, documents: Sequence[Document], mark: Mark) -> None:
        """Leaves out those that another process has added meanwhile."""
        with self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            through = self.through
            rows = [(id_, *one) for id_, one in enumerate(documents, first_id) if id_ > through]
            if rows:
                self._connection.executemany(
                    "INSERT INTO words (rowid, subject, sender, rest) VALUES (?, ?, ?, ?)", rows
                )
                self._connection.execute(
                    "UPDATE stamp SET through = ?, position = ?, token = ?", (rows[-1][0], *mark)
                )

    def matching(self, phrases: Iterable[Phrase]) -> list[Array]:
        """The ids that have each phrase."""
        sql = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
        return [
            numbers(self._connection.execute(sql, (_expression(phrase),)).fetchone()[0])
            for phrase in phrases
        ]


def _expression(phrase: Phrase) -> str:
    quoted = '"' + phrase.words.replace('"', '""') + '"' + "*" * phrase.is_prefix
    return f"{phrase.column}:{quoted}" if phrase.column else quoted


def using(database: Database, name: str, work: Callable[[SearchIndex], Result]) -> Result:
    """Runs `work`, and again on an empty index if this one is damaged or from another history.

    The file is opened for each use, since anyone may delete the derived folder in between.
    """
    path = database.folder / DERIVED / f"{name}.sqlite"

    def attempt() -> Result:
        path.parent.mkdir(0o700, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(0o600, exist_ok=False)
        with suppress(OSError):  # an index that is up to date needs no writing
            os.utime(path)  # derived files that look unused are tidied away
        with closing(
            sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        ) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                connection.executescript(_SCHEMA)
            stamps = connection.execute("SELECT through, position, token FROM stamp").fetchall()
            if not stamps or (stamps[0][0] and not log.has_passed(database, Mark(*stamps[0][1:]))):
                raise _Stale
            return work(SearchIndex(connection))

    try:
        try:
            return attempt()
        except _Stale:
            pass
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in _DAMAGE:
                raise
        path.unlink(missing_ok=True)
        return attempt()
    except (OSError, sqlite3.OperationalError) as error:
        raise TextclfError(
            f"The search index {path} cannot be used ({error}); check the disk's free space and"
            " the folder's permissions, then search again."
        ) from error
