"""The operations that write messages, labels and verdicts to a table."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgpack
import numpy as np

from textclf.corpora import Problem, ReadOptions
from textclf.corpora.tables import EXPORT_PREFIX
from textclf.display import counted
from textclf.errors import TextclfError
from textclf.message import Location, Message
from textclf.models.verdicts import Verdict
from textclf.progress import Progress, silent
from textclf.settings import Settings
from textclf.store import messages
from textclf.store.records import unpack
from textclf.workspace.core import Ids, PathLike, as_paths
from textclf.workspace.finding.browsing import Browsing
from textclf.workspace.reasons.judging import Judging
from textclf.workspace.transfer import exported, table_files
from textclf.workspace.transfer.table_files import Cell
from textclf.workspace.workers import in_order

_BATCH = 500  # messages
_NO_TEXT = "(no text)"  # a row with an empty text would not be read back
_ALWAYS = ("text", "label", "verdict", "unsure")


@dataclass(frozen=True)
class ExportReport:
    path: Path
    rows: int
    notes: list[str]  # what the format could not hold

    @property
    def summary(self) -> str:
        return f"Wrote {counted(self.rows, 'row')} to {self.path}."


class _Content(NamedTuple):
    text: str
    sender: str
    date: str
    columns: tuple[tuple[str, str], ...]
    key: str
    digest: bytes


class _Row(NamedTuple):
    content: _Content
    source: str
    label: str | None
    verdict: Verdict


class Exporting(Browsing, Judging):
    def export(
        self,
        path: PathLike,
        ids: Ids | None = None,
        settings: Settings | None = None,
        progress: Progress = silent,
    ) -> ExportReport:
        """Every message in the order of arrival, or the given ones. The extension is the format."""
        if ids is None:
            ids = np.sort(messages.newest_first(self._database))
        self._require(ids)
        return _write(self._destination(path), self._stored_rows(ids, settings, progress), progress)

    def classify_to(
        self,
        path: PathLike,
        sources: Iterable[PathLike] | PathLike,
        settings: Settings | None = None,
        *,
        options: ReadOptions | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        progress: Progress = silent,
        source: Callable[[Location], str] = str,
    ) -> ExportReport:
        """As `classify`, into a table. If nothing can be read, an existing file is kept.

        `source` words the column of that name.
        """
        destination, paths = self._destination(path), as_paths(sources)
        is_read = TextclfError(f"{destination} is being classified; choose another name.")
        replaces = destination.exists()
        if replaces and any(destination.is_relative_to(os.path.realpath(one)) for one in paths):
            raise is_read

        def rows() -> Iterator[_Row]:
            last = None
            for entry, content, verdict in self._classified(
                paths, settings, options, on_problem, progress, _content
            ):
                # An index or a link can lead to a file outside the sources.
                place = entry.location.path
                if replaces and place != last and os.path.realpath(place) == str(destination):
                    raise is_read
                last = place
                yield _Row(content, source(entry.location), None, verdict)
            if last is None:
                raise TextclfError(f"No message was read, so {destination} was not written.")

        return _write(destination, rows(), progress)

    def _destination(self, path: PathLike) -> Path:
        path = Path(path).expanduser()
        table_files.writer_for(path)
        if path.exists() and self.is_source(path):
            raise TextclfError(f"{path} is a source of this workspace; choose another name.")
        return path.resolve()

    def _stored_rows(
        self, ids: Ids, settings: Settings | None, progress: Progress
    ) -> Iterator[_Row]:
        verdicts = self.verdicts(ids, settings, progress)
        spans = [slice(first, first + _BATCH) for first in range(0, len(ids), _BATCH)]
        stored = (
            (
                messages.packed(self._database, ids[span]),
                messages.digests(self._database, ids[span]),
            )
            for span in spans
        )
        for span, contents in zip(spans, in_order(_stored_contents, stored), strict=True):
            progress("Exporting", span.start, len(ids))
            for content, summary, verdict in zip(
                contents, self.summaries(ids[span]), verdicts.take(span), strict=True
            ):
                yield _Row(content, summary.source, summary.given, verdict)


def _stored_contents(stored: tuple[list[bytes], list[bytes]]) -> list[_Content]:
    packed, digests = stored
    return list(map(_content, unpack(packed), digests))


def _content(message: Message, digest: bytes = b"") -> _Content:
    text = "\n\n".join(filter(None, (message.subject, message.text))).strip() or _NO_TEXT
    date = moment.isoformat() if (moment := message.date) else ""
    return _Content(
        text, message.sender, date, message.columns, message.key, digest or message.digest
    )


def _distinctly_named(columns: tuple[tuple[str, str], ...]) -> dict[str, str]:
    own = dict(columns)
    if len(own) == len(columns):
        return own
    own, seen = {}, Counter[str]()
    for written, cell in columns:
        name = written
        while name in own:
            seen[written] += 1
            name = f"{written} ({seen[written] + 1})"
        own[name] = cell
    return own


def _cells(row: _Row, is_csv: bool) -> list[dict[str, Any]]:
    """In groups whose columns stand together. Ours come last, where they outrank namesakes."""
    content, verdict = row.content, row.verdict
    fixed = zip(_ALWAYS, (content.text, row.label, verdict.label, verdict.unsure), strict=True)
    optional = {
        "rule": verdict.rule and str(verdict.rule),
        "warning": verdict.warning,
        "sender": content.sender,
        "date": content.date,
    }
    return [
        _distinctly_named(content.columns),
        dict(fixed),
        verdict.posteriors,
        {name: cell for name, cell in optional.items() if cell},
        {
            "source": row.source,
            "id": exported.token(content.digest, content.key, is_csv),
            "check": exported.mark(row.label),
        },
    ]


def _header(groups: list[dict[str, Any]]) -> list[str]:
    own, fixed, classes, optional, origin = groups
    ours = (*fixed, *(f"p({name})" for name in classes), *optional, *origin)
    return [*own, *(EXPORT_PREFIX + name for name in ours)]


def _write(path: Path, rows: Iterable[_Row], progress: Progress) -> ExportReport:
    """The header is known only after the last row, so the rows wait in a file."""
    write = table_files.writer_for(path)
    groups: list[dict[str, Any]] = [{}, dict.fromkeys(_ALWAYS), {}, {}, {}]
    count = 0

    def lined_up(spooled: Iterable[list[dict[str, Any]]]) -> Iterator[list[Cell]]:
        for done, cells in enumerate(spooled):
            if not done % _BATCH:
                progress("Writing", done, count)
            yield [
                held.get(name) for held, names in zip(cells, groups, strict=True) for name in names
            ]

    try:
        with TemporaryDirectory(prefix=".textclf-", dir=path.parent) as folder:
            unfinished = Path(folder, "table")
            with Path(folder, "rows").open("w+b") as spool:
                for row in rows:
                    cells = _cells(row, write is table_files.write_csv)
                    for names, held in zip(groups, cells, strict=True):
                        names.update(held)
                    spool.write(msgpack.packb(cells))
                    count += 1
                spool.seek(0)
                spooled = lined_up(msgpack.Unpacker(spool, max_buffer_size=0))
                altered = write(unfinished, _header(groups), spooled, len(groups[0]))
            with unfinished.open("r+b") as file:
                os.fsync(file.fileno())
            if path.is_file():
                unfinished.chmod(path.stat().st_mode)
            unfinished.replace(path)
    except OSError as error:
        raise TextclfError(
            f"{path} cannot be written ({error.strerror}); choose another place."
        ) from error
    notes = [f"{counted(cells, 'cell')} {what}" for what, cells in altered.items() if cells]
    return ExportReport(path, count, notes)
