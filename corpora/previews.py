"""A quick look at sources, so that the user can correct what would be chosen."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from textclf.corpora.files import Tables, read_file
from textclf.corpora.folders import list_source
from textclf.corpora.limits import MEGABYTE
from textclf.corpora.outlook import pst
from textclf.corpora.records import Folder, Found, Problem, ReadOptions, SourceFile, in_folder
from textclf.errors import TextclfError

if TYPE_CHECKING:
    from textclf.corpora.tables.layout import Table

_ROWS = 20
_PROBLEMS = 20
_FILES_OPENED = 30  # in a folder of single messages; the others are taken to be the same
_READ_BYTES = 128 * MEGABYTE
_READ_MESSAGES = 40_000
_READ_OF_EACH = 100  # messages, even past those limits, or a large mailbox would look empty
_DEFAULT_OPTIONS = ReadOptions()


@dataclass(frozen=True)
class TablePreview:
    """Columns are given by their names, which ReadOptions takes."""

    path: str
    sheet: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    text_columns: tuple[str, ...]
    label_column: str | None
    id_column: str | None
    text_candidates: tuple[str, ...]  # empty unless the choice is ambiguous
    label_candidates: tuple[str, ...]
    problem: str  # why it cannot be read with these options, or empty


class FolderPreview(NamedTuple):
    name: str
    label: str | None  # its class: the one in the options, or else the proposed one
    messages: int  # at least this many


@dataclass(frozen=True)
class Preview:
    table: TablePreview | None  # the first one in the sources
    folders: tuple[FolderPreview, ...]  # and Gmail labels
    problems: tuple[Problem, ...]  # the first few, without what is skipped on purpose
    complete: bool  # False if only the start of a large file was looked at
    unfinished: frozenset[str] = frozenset()  # the folders that may hold more than was counted


def preview_sources(sources: Sequence[Path], options: ReadOptions = _DEFAULT_OPTIONS) -> Preview:
    survey = _Survey(options)
    for listed in chain.from_iterable(map(list_source, sources)):
        if isinstance(listed, Problem):
            survey.note(listed)
        else:
            survey.look_at(listed)
    folders = tuple(
        FolderPreview(folder.name, options.class_of(folder), count)
        for folder, count in survey.folders.items()
    )
    unfinished = frozenset(folder.name for folder in survey.unfinished)
    return Preview(survey.table, folders, tuple(survey.problems), survey.complete, unfinished)


class _Survey:
    def __init__(self, options: ReadOptions) -> None:
        self._options = replace(options, labels_from_folders=True)
        self._singles: Counter[Path] = Counter()
        self._bytes = self._messages = 0
        self.table: TablePreview | None = None
        self.folders: Counter[Folder] = Counter()
        self.problems: list[Problem] = []
        self.complete = True
        self.unfinished: set[Folder] = set()

    def note(self, problem: Problem) -> None:
        if not problem.skipped and len(self.problems) < _PROBLEMS:
            self.problems.append(problem)

    def look_at(self, file: SourceFile) -> None:
        directory = Path(file.path).parent
        if file.one_message or self._singles[directory] >= _FILES_OPENED:
            self.folders.update(in_folder(file.folder))
        elif not self._count_outlook_folders(file):
            self._read(file, directory)

    def _read(self, file: SourceFile, directory: Path) -> None:
        seen, count = set[Folder](), 0
        with closing(read_file(file, self._options, self._look_at_tables)) as items:
            for item in items:
                if isinstance(item, Problem):
                    self.note(item)
                    continue
                self.folders.update(item.folders)
                seen.update(item.folders)
                if item.location.number is None:
                    self._singles[directory] += item.folders == in_folder(file.folder)
                    continue
                self._bytes += len(item.raw)
                self._messages += 1
                count += 1
                is_spent = self._bytes > _READ_BYTES or self._messages > _READ_MESSAGES
                if is_spent and count >= _READ_OF_EACH:
                    self.unfinished |= seen
                    self.complete = False
                    return

    def _count_outlook_folders(self, file: SourceFile) -> bool:
        # Whatever fails here fails again when the file is read, and is reported then.
        with suppress(OSError, TextclfError), Path(file.path).open("rb") as stream:
            if pst.recognises(stream.read(16)):
                for name, size in pst.folder_sizes(stream):
                    self.folders.update(dict.fromkeys(in_folder(name), size))
                return True
        return False

    def _look_at_tables(
        self, file: SourceFile, tables: Tables, options: ReadOptions
    ) -> Iterator[Found | Problem]:
        for table in tables:
            if isinstance(table, Problem):
                yield table
            elif self.table is None:
                self.table = _described(file, table, options)


def _described(file: SourceFile, table: "Table", options: ReadOptions) -> TablePreview:
    from textclf.corpora.tables import columns

    choice, names = columns.choose(table, options), table.names
    return TablePreview(
        file.path,
        table.sheet,
        tuple(names),
        tuple((*row, *[""] * len(names))[: len(names)] for row in table.sample[:_ROWS]),
        tuple(names[at] for at in choice.text),
        None if choice.label is None else names[choice.label],
        None if choice.id is None else names[choice.id],
        tuple(names[at] for at in choice.text_candidates),
        tuple(names[at] for at in choice.label_candidates),
        choice.problem,
    )
