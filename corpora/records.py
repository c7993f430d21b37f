"""What the readers are given, and what they give back."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from textclf.corpora.mail import parse_message
from textclf.corpora.tables import EXPORT_PREFIX
from textclf.message import Location, Message, Part


class Folder(NamedTuple):
    """A folder or a Gmail label."""

    name: str
    proposed: str | None  # its class, unless the user says otherwise


@lru_cache(maxsize=256)
def in_folder(name: str) -> tuple[Folder, ...]:
    return (Folder(encodable(name), encodable(name)),) if name else ()


@dataclass(frozen=True)
class ReadOptions:
    """Where labels come from. By default, only from an index or a table."""

    label: str | None = None  # overrides the labels in the source
    labels_from_folders: bool = False
    unlabelled: bool = False
    # A table's columns, by name or by number from 1. None is "choose one", and "" is "none".
    text_columns: tuple[str, ...] = ()
    label_column: str | None = None
    id_column: str | None = None
    # Turns labels from folders on. A folder that it does not name keeps its proposed class.
    folder_classes: Mapping[str, str | None] | None = None

    @property
    def uses_folders(self) -> bool:
        return self.labels_from_folders or self.folder_classes is not None

    def class_of(self, folder: Folder) -> str | None:
        return (self.folder_classes or {}).get(folder.name, folder.proposed)

    def choose_label(self, stated: str | None, folders: Sequence[Folder]) -> str | None:
        """A message's label, given the one that its source states and its folders in order."""
        if self.unlabelled:
            return None
        if label := self.label or stated:
            return encodable(label)
        return next(filter(None, map(self.class_of, folders)), None) if self.uses_folders else None

    def found(
        self,
        location: Location,
        size: int,
        raw: bytes,
        folders: tuple[Folder, ...],
        stated: str | None = None,
        *,
        flagged: bool = False,
    ) -> "Found":
        label = self.choose_label(stated, folders)
        return Found(
            location, label, size, raw, flagged, None, folders if self.uses_folders else ()
        )


class Row(NamedTuple):
    """A table's row, in a form that is quick to send to another process."""

    text: str
    key: str
    repeat: int
    names: Sequence[str]
    cells: Sequence[str]

    def message(self) -> Message:
        pairs = zip(self.names, self.cells, strict=False)
        own = tuple([pair for pair in pairs if not pair[0].startswith(EXPORT_PREFIX)])
        return Message((), (Part("text/plain", self.text),), self.key, own, self.repeat)


class Columns(NamedTuple):
    """The names of those that a table was read by."""

    text: tuple[str, ...]
    label: str | None
    id: str | None


@dataclass(slots=True)  # a frozen one takes five times as long to make
class Found:
    """A message that is not parsed yet."""

    location: Location
    label: str | None
    size: int  # its share of Scan.total
    raw: bytes  # empty for a row
    flagged: bool = False  # starred or answered, as far as the source says
    row: Row | None = None
    folders: tuple[Folder, ...] = ()  # only where labels come from folders
    columns: Columns | None = None  # of a row

    @property
    def content(self) -> bytes | Row:
        return self.row or self.raw

    def parse(self) -> Message:
        return parse_content(self.content)


def parse_content(content: bytes | Row) -> Message:
    return content.message() if isinstance(content, Row) else parse_message(content)


@dataclass(frozen=True, slots=True)
class Problem:
    """Something in a source that gave no message."""

    location: Location
    reason: str  # the cause and the way out, worded to follow the location
    skipped: bool = False  # left out on purpose, as opposed to missing or unreadable
    size: int = 0

    @classmethod
    def from_error(cls, path: str, error: OSError, size: int = 0) -> "Problem":
        if isinstance(error, FileNotFoundError | NotADirectoryError):
            reason = "does not exist; check the path"
        elif isinstance(error, PermissionError):
            reason = "cannot be read: permission denied; check its owner and permissions"
        else:
            reason = f"cannot be read: {error.strerror or error}; check the file and try again"
        return cls(locate(path), reason, size=size)


class SourceFile(NamedTuple):
    """A file to read, with what its surroundings say about it."""

    path: str
    name: str  # without the suffix of a compression that has been undone
    size: int  # 0 inside an archive
    folder: str  # the class that its place suggests
    stated_label: str | None = None
    one_message: bool = False  # listed in an index or kept in a Maildir, so never a mailbox
    asked_for: bool = False  # named by the user or an index, not just met in a folder


def locate(path: str, number: int | None = None) -> Location:
    return Location(encodable(path), number)


def encodable(name: str) -> str:
    """A file's name with any bytes that are not UTF-8 spelled out, so that it can be stored."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
