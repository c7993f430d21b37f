"""The connection: creation, migration, transactions, and errors that name their cause."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from textclf.errors import Damaged, TextclfError
from textclf.store.schema import APPLICATION_ID, MIGRATIONS

FILE_NAME = "workspace.sqlite"
BACKUPS, DERIVED = "backups", "derived"  # the folders beside it
# Only a database with something in it leaves these. The folders alone could be anyone's.
_TRACES = (f"{BACKUPS}/*.labels", f"{DERIVED}/*@*.arrays")
_BUSY_SECONDS = 60
_FULL = "is on a full disk; free some space"
_UNWRITABLE = "is read-only; check the permissions of the folder and its files"
_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program; try again when that has finished",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check its permissions and the disk's free space",
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR: "cannot be read or written; check the disk and its free space",
    sqlite3.SQLITE_IOERR_SHMSIZE: _FULL,
    sqlite3.SQLITE_PERM: _UNWRITABLE,
    sqlite3.SQLITE_READONLY: _UNWRITABLE,
}
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Damage for which SQLite has no code of its own.
_GARBLED = ("Could not decode to UTF-8", "unsupported file format")
_NO_JOURNAL = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY)

Watcher = Callable[["Database"], AbstractContextManager[object]]


def listed(values: Iterable[int]) -> str:
    """A parameter for `IN (SELECT value FROM json_each(?))`, which has no limit on its length."""
    return json.dumps([int(value) for value in values])


def was_used(folder: Path) -> bool:
    """Whether it has held messages or labels, whatever has become of its database."""
    with suppress(OSError):
        if (folder / f"{FILE_NAME}-wal").stat().st_size:
            return True
    return any(any(folder.glob(pattern)) for pattern in _TRACES)


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0)


class Database:
    """Reads as empty until the first write creates it. One thread may use it at a time."""

    def __init__(self, folder: Path, watcher: Watcher = nullcontext) -> None:
        """`watcher` is entered inside each write transaction, and may commit it on leaving."""
        if sqlite3.sqlite_version_info < (3, 35):  # for RETURNING
            raise TextclfError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and textclf needs 3.35;"
                " use a newer Python."
            )
        self.folder, self._path, self._watcher = folder, folder.absolute() / FILE_NAME, watcher
        self.has_written = False
        self._inode: int | None = None
        self._frozen_at: object = None  # the state of the files, if they are read without locks
        self._connection = sqlite3.connect(":memory:", check_same_thread=False)
        try:
            self._connect()
        except BaseException:
            self.close()
            raise

    @property
    def on_disk(self) -> bool:
        return self._inode is not None

    def close(self) -> None:
        self.has_written = False
        self._connection.close()

    def damaged(self, how: str = "is damaged") -> Damaged:
        return Damaged(f"The workspace {self.folder} {how}; {Damaged.WAY_OUT}.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = _code(error)
            if code & 0xFF in _DAMAGE or str(error).startswith(_GARBLED):
                raise self.damaged() from error
            if code & 0xFF == sqlite3.SQLITE_CANTOPEN and not os.access(self.folder, os.W_OK):
                code = sqlite3.SQLITE_READONLY
            if cause := _CAUSES.get(code) or _CAUSES.get(code & 0xFF):
                raise TextclfError(f"The workspace {self.folder} {cause}.") from error
            raise

    def _status(self, suffix: str = "") -> os.stat_result | None:
        try:
            return os.stat(f"{self._path}{suffix}")  # noqa: PTH116
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._unusable(error) from error

    def _unusable(self, error: OSError) -> TextclfError:
        return TextclfError(
            f"{self.folder} cannot be a workspace ({error.strerror}); choose another folder."
        )

    def _file_state(self) -> tuple[int, int]:
        """When the database was last written, and the size of its journal."""
        status, journal = self._status(), self._status("-wal")
        return status.st_mtime_ns if status else 0, journal.st_size if journal else 0

    def _status_unless_lost(self) -> os.stat_result | None:
        """SQLite would start anew in a file that is missing or empty."""
        status = self._status()
        if not (status and status.st_size) and was_used(self.folder):
            status = self._status()  # another program may have made it all just now
            if not (status and status.st_size):
                raise self.damaged("has lost its database")
        return status

    def _connect(self, to_write: bool = False) -> None:
        status, frozen_at = self._status_unless_lost(), None
        with self._explained():
            try:
                connection = self._open(f"{self._path.as_uri()}?mode=rw" if status else ":memory:")
            except sqlite3.OperationalError as error:
                # Even a reader makes journal files, which a full or read-only disk refuses.
                frozen_at = _, journal = self._file_state()
                if to_write or journal or _code(error) & 0xFF not in _NO_JOURNAL:
                    raise
                try:
                    connection = self._open(f"{self._path.as_uri()}?immutable=1")
                except sqlite3.OperationalError:
                    raise error from None
        self._connection.close()
        self._connection, self._frozen_at = connection, frozen_at
        self._inode = status.st_ino if status else None

    def _open(self, uri: str) -> sqlite3.Connection:
        connection = sqlite3.connect(
            # The server of a Windows share belongs to the path; SQLite takes no host.
            uri if uri.startswith("file:///") else uri.replace("file://", "file:////"),
            timeout=_BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            # An acknowledged label must survive a power cut too.
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA cache_size = -65536")
            # Each batch of an import rewrites much of the indexes; copy them back less often.
            connection.execute("PRAGMA wal_autocheckpoint = 10000")
            self._migrate(connection)
        except BaseException as error:
            connection.close()
            if isinstance(error, UnicodeDecodeError):  # SQLite's complaint quotes the garbage
                raise self.damaged() from error
            raise
        return connection

    def _version(self, connection: sqlite3.Connection) -> int:
        version, application, tables = connection.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise TextclfError(f"{self.folder} holds another program's database; choose another.")
        if version > len(MIGRATIONS):
            raise TextclfError(
                f"The workspace {self.folder} needs a newer textclf; please upgrade."
            )
        return int(version)

    def _migrate(self, connection: sqlite3.Connection) -> None:
        if self._version(connection) == len(MIGRATIONS):
            return
        connection.execute("BEGIN IMMEDIATE")
        version = self._version(connection)  # another program may have come first
        if 0 < version < len(MIGRATIONS):
            self._copy_to(self.folder / BACKUPS / f"format-{version}.sqlite")
        for migration in MIGRATIONS[version:]:
            for statement in migration:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
        connection.execute("COMMIT")

    def _copy_to(self, path: Path) -> None:
        unfinished = path.with_suffix(".part")
        try:
            path.parent.mkdir(0o700, exist_ok=True)
            unfinished.unlink(missing_ok=True)
            unfinished.touch(0o600)
            try:
                with closing(sqlite3.connect(self._path, timeout=_BUSY_SECONDS)) as source:
                    source.execute("PRAGMA synchronous = FULL")
                    source.execute("VACUUM INTO ?", [str(unfinished)])
                unfinished.replace(path)
            finally:
                unfinished.unlink(missing_ok=True)
        except OSError as error:
            raise TextclfError(
                f"The workspace {self.folder} cannot be backed up before its upgrade"
                f" ({error.strerror}); check its permissions and the disk's free space."
            ) from error

    def create(self) -> None:
        self._follow_file()
        if not self.on_disk and not self._status_unless_lost():
            try:
                self._create_file()
            except OSError as error:
                raise self._unusable(error) from error
        if not self.on_disk or self._frozen_at:
            self._connect(to_write=True)

    def _create_file(self) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        if not any(self.folder.iterdir()):
            self.folder.chmod(0o700)
        # SQLite gives its journal files the permissions of the database. One that exists must not
        # be opened: closing it would drop the locks that other threads hold on it.
        with suppress(FileExistsError):
            self._path.touch(0o600, exist_ok=False)

    def _follow_file(self) -> None:
        """Between transactions. What is written to a file that has gone would be lost."""
        if self._connection.in_transaction:
            return
        status = self._status()
        if self.on_disk and not (status and status.st_ino == self._inode):
            raise TextclfError(
                f"The workspace {self.folder} has been restored, moved or deleted; open it again."
            )
        has_thawed = self._frozen_at and self._frozen_at != self._file_state()
        if status and (has_thawed or not self.on_disk):
            self._connect()

    def _use_write_ahead_log(self) -> None:
        if self._connection.execute("PRAGMA journal_mode").fetchone() == ("wal",):
            return
        try:
            self._connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            # The switch does not wait for other connections; the next write tries again.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Several queries that see one state."""
        self._follow_file()
        with self._transaction("BEGIN", nullcontext):
            yield

    @contextmanager
    def writing(self) -> Iterator[None]:
        if not self._connection.in_transaction:
            self.create()
            with self._explained():
                self._use_write_ahead_log()
        with self._transaction("BEGIN IMMEDIATE", self._watcher):
            yield
        self.has_written = True

    @contextmanager
    def _transaction(self, begin: str, watcher: Watcher) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        with self._explained(), self._connection:
            self._connection.execute(begin)
            with watcher(self):
                yield

    def compact(self) -> None:
        """Rewrites the file and empties the journal, so that nothing deleted is left in them."""
        with self._explained():
            self._connection.execute("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise TextclfError(f"The workspace {self.folder} {_CAUSES[sqlite3.SQLITE_BUSY]}.")

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        self._follow_file()
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    def run(self, sql: str, *parameters: object) -> int:
        """Inside `writing`. Returns the id of the row that it inserted."""
        return self._connection.execute(sql, parameters).lastrowid or 0

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)
