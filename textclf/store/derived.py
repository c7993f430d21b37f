"""The folder of arrays that are derived from the database, and can always be made again."""

import sqlite3
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from textclf.sparse import Array
from textclf.store import array_files, atomic, log
from textclf.store.database import DERIVED, Database
from textclf.store.log import Mark

_SUFFIX = ".arrays"
_KEPT_UNUSED = 7 * 24 * 3600  # seconds after which a file of other settings is not worth its space


class Published(NamedTuple):
    name: str
    mark: Mark

    @property
    def file_name(self) -> str:
        return f"{self.name}@{self.mark.position}@{self.mark.token}{_SUFFIX}"


class Derived:
    """A file is stamped with the point in the log that it was made from.

    A newer one gets a new name, since Windows cannot replace a file that a reader has mapped.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._folder = database.folder / DERIVED
        self._purge = log.last_purge(database)

    def _paths(self) -> list[Path]:
        try:
            return list(self._folder.iterdir()) if self._database.on_disk else []
        except OSError:
            return []

    def listing(self, prefix: str) -> list[Published]:
        """Newest first."""
        found = []
        for path in self._paths():
            if path.name.startswith(prefix) and path.suffix == _SUFFIX:
                with suppress(ValueError):
                    name, position, token = path.stem.split("@")
                    found.append(Published(name, Mark(int(position), int(token))))
        return sorted(found, key=lambda published: published.mark, reverse=True)

    def load(self, published: Published) -> dict[str, Array] | None:
        """None for a file that is gone, damaged, or from another history."""
        with suppress(OSError, array_files.Unsound):
            if log.has_passed(self._database, published.mark):
                return array_files.read(self._folder / published.file_name)
        self.discard(published)
        return None

    def newer(self, name: str, than: Mark, up_to: Mark) -> tuple[Mark, dict[str, Array]] | None:
        for published in self.listing(f"{name}@"):
            in_range = than.position < published.mark.position <= up_to.position
            if in_range and (arrays := self.load(published)):
                return published.mark, arrays
        return None

    def publish(self, published: Published, arrays: Mapping[str, Array]) -> dict[str, Array] | None:
        """Returns the arrays as mapped from the file, or None if it could not be written."""
        if not published.mark.position or self._purge != log.last_purge(self._database):
            return None
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            array_files.write(self._folder / published.file_name, arrays)
        except OSError:  # a full disk makes the next start slower, and nothing worse
            return None
        if self._purge != log.last_purge(self._database):  # it came while the file was written
            self.discard(published)
            return None
        for other in self.listing(f"{published.name}@"):
            if other.mark.position < published.mark.position:
                self.discard(other)
        return self.load(published)

    def discard(self, published: Published) -> None:
        with suppress(OSError):
            (self._folder / published.file_name).unlink()

    def tidy(self, in_use: tuple[str, ...]) -> None:
        """Removes old files whose names start otherwise."""
        for path in self._paths():
            with suppress(OSError):
                age = time.time() - path.stat().st_mtime
                if age > _KEPT_UNUSED and not path.name.startswith(in_use):
                    path.unlink()

    def discard_damaged(self, everything: bool = False) -> list[str]:
        """Reads every byte. Returns the names of the files that it has removed."""
        removed = []
        for path in self._paths():
            with suppress(OSError):
                if path.suffix == atomic.UNFINISHED:
                    path.unlink()
                elif everything or not _is_sound(path):
                    path.unlink()
                    removed.append(path.name)
        return sorted(removed)


def _is_sound(path: Path) -> bool:
    try:
        if path.suffix == _SUFFIX:
            array_files.read(path, thorough=True)
        elif path.suffix == ".sqlite":
            with closing(sqlite3.connect(path)) as connection:
                return bool(connection.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except sqlite3.OperationalError:  # in use
        return True
    except (array_files.Unsound, sqlite3.DatabaseError):
        return False
    return True
