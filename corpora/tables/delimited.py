"""CSV, TSV and their kin."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from textclf.corpora import charsets
from textclf.corpora.limits import MAX_CELL_CHARACTERS, MAX_COLUMNS, TOO_LONG_ROW, TOO_WIDE_ROW
from textclf.corpora.tables import cells
from textclf.corpora.tables.layout import BadRow, Cells, Rows, find_start, is_named_header
from textclf.errors import TextclfError

_DELIMITERS = "\t,;|"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_SNIFFED_ROWS = 200
_OPENING_LINES = 25
_NO_DELIMITER = "\x1f"  # for a table of one column

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


class Dialect(NamedTuple):
    delimiter: str
    width: int = 0
    quoted: bool = True
    hinted: bool = False  # by a first line such as "sep=;"


class _Trial(NamedTuple):
    has_named_header: bool
    regularity: float  # the share of rows that have the usual width
    dialect: Dialect
    rows: list[Cells]


def sniff(opening: str, asked: frozenset[str], *, expected: bool) -> Dialect | None:
    """The dialect of a table, or None for prose. An `expected` table needs no evidence."""
    if hint := _EXCEL_HINT.match(opening):
        return Dialect(hint[1], hinted=True)
    lines = list(charsets.lines([opening], len(opening)))
    if len(lines) < 2 and not expected:
        return None
    start = "".join(lines[:_OPENING_LINES])
    present = [mark for mark in _DELIMITERS if start.count(mark) >= (1 if expected else 2)]
    trials = [trial for mark in present if (trial := _try(lines, mark, asked, expected))]
    if not expected:
        trials = [trial for trial in trials if _is_evident(trial)]
    elif not any(trial.has_named_header for trial in trials):
        first = [[line.strip().strip('"')] for line in lines[:1]]
        if first and is_named_header(first, asked):
            return Dialect(_NO_DELIMITER, 1)
        trials = [trial for trial in trials if trial.regularity > 0.5 and not _is_prose(trial)]
    if not trials:
        return Dialect(_NO_DELIMITER, 1) if expected else None
    best = max(trials, key=lambda trial: (trial.has_named_header, trial.regularity))
    return best.dialect._replace(quoted=_uses_quotes(lines, best.dialect))


def rows(lines: Iterable[str], dialect: Dialect) -> Rows:
    """The rows in order. A quote that is never closed costs nothing: it is part of the text."""
    source = _Lines(islice(lines, dialect.hinted, None))
    delimiter = dialect.delimiter
    quoted = csv.reader(source, delimiter=delimiter, strict=True, skipinitialspace=True)
    while (line := source.next_line()) is not None:
        if len(line) > MAX_CELL_CHARACTERS:
            yield BadRow(TOO_LONG_ROW)
            continue
        if dialect.quoted and '"' in line:
            row = _quoted_row(line, source, quoted, dialect)
        else:
            row = line.removesuffix("\n").split(delimiter, MAX_COLUMNS)
        yield row if len(row) <= MAX_COLUMNS else BadRow(TOO_WIDE_ROW)


class _Lines:
    """Lends lines to the csv module, and takes back those that a stray quote swallowed."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self._returned: deque[str] = deque()
        self._size = 0
        self.lent: list[str] = []

    def next_line(self) -> str | None:
        return self._returned.popleft() if self._returned else next(self._lines, None)

    def start_row(self, line: str) -> None:
        self._returned.appendleft(line)
        self.lent, self._size = [], 0

    def take_back(self) -> None:
        self._returned.extendleft(reversed(self.lent[1:]))

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if (line := self.next_line()) is None:
            raise StopIteration
        self.lent.append(line)
        self._size += len(line)
        if self._size > MAX_CELL_CHARACTERS:
            # Where this row ends cannot be known, so neither can the rows after it.
            raise TextclfError(f"{TOO_LONG_ROW} or close its quote, so that the rest can be read")
        return line


def _quoted_row(line: str, source: _Lines, quoted: Iterator[Cells], dialect: Dialect) -> Cells:
    source.start_row(line)
    try:
        row = next(quoted)
        if len(source.lent) == 1 or not _are_rows(source.lent, dialect):
            return row
    except csv.Error:
        pass
    source.take_back()
    return _loosely_quoted(line.removesuffix("\n"), dialect.delimiter)


def _are_rows(lines: list[str], dialect: Dialect) -> bool:
    """Texts hardly ever hold tabs, so lines that each have a full set of them are rows."""
    tabs = dialect.width - 1
    return dialect.delimiter == "\t" and all(line.count("\t") == tabs for line in lines)


def _loosely_quoted(line: str, delimiter: str) -> Cells:
    """Splits a line whose quotes break the rules. Only those around a whole cell count."""
    mark = re.escape(delimiter)
    row, position = [], 0
    enclosed = re.compile(rf' *"(.*?)" *(?={mark}|\Z)')
    can_close = True
    while position <= len(line):
        if can_close and (cell := enclosed.match(line, position)):
            row.append(cell[1].replace('""', '"').replace('\\"', '"'))
            position = cell.end() + 1
        else:
            end = line.find(delimiter, position)
            end = len(line) if end < 0 else end
            row.append(line[position:end])
            can_close = can_close and not row[-1].lstrip(" ").startswith('"')
            position = end + 1
    return row


def _try(lines: list[str], delimiter: str, asked: frozenset[str], expected: bool) -> _Trial | None:
    found = islice(rows(lines, Dialect(delimiter)), _SNIFFED_ROWS)
    sample = [row for row in found if not isinstance(row, BadRow) and "".join(row).strip()]
    if not expected and not _are_mostly_alike(sample):  # the quick way out for most prose
        return None
    titles, has_header = find_start(sample, asked)
    sample = sample[titles:]
    if not sample:
        return None
    named = has_header and len(sample[0]) > 1 and is_named_header(sample, asked)
    widths = Counter(map(len, sample))
    width = len(sample[0]) if named else widths.most_common(1)[0][0]
    if width < 2:
        return None
    return _Trial(named, widths[width] / len(sample), Dialect(delimiter, width), sample)


def _are_mostly_alike(sample: list[Cells]) -> bool:
    widths = Counter(len(row) for row in sample if len(row) > 1)
    return 2 * max(widths.values(), default=0) > len(sample)


def _is_evident(trial: _Trial) -> bool:
    """Whether the content alone shows a table of texts."""
    columns = [cells.filled(trial.rows, at) for at in range(trial.dialect.width)]
    if sum(map(bool, columns)) < 2 or len(trial.rows) < 2:
        return False
    if trial.has_named_header:
        return trial.regularity > 0.7 and not _is_prose(trial, by_header=True)
    has_text = any(2 * sum(cells.words(cell) > 2 for cell in c) > len(trial.rows) for c in columns)
    return (
        trial.regularity >= 0.95
        and len(trial.rows) > 2
        and has_text
        and not _is_prose(trial)
        and any(cells.are_labels(column) or all(map(cells.is_figure, column)) for column in columns)
    )


def _is_prose(trial: _Trial, *, by_header: bool = False) -> bool:
    """People put a space after a comma, and programs do not."""
    if trial.dialect.delimiter not in ",;":
        return False
    if by_header and sum(is_named_header([[cell]], frozenset()) for cell in trial.rows[0]) > 1:
        return False
    later = list(chain.from_iterable(row[1:] for row in trial.rows))
    return 2 * sum(cell.startswith(" ") for cell in later) > sum(map(bool, later))


def _uses_quotes(lines: list[str], dialect: Dialect) -> bool:
    """False for the kind of TSV in which a quote is a character like any other."""
    if not _are_rows([line for line in lines if line.strip()], dialect):
        return True
    try:
        return all(
            next(csv.reader([line], delimiter="\t", strict=True)) for line in lines if '"' in line
        )
    except csv.Error:
        return False
