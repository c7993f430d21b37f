"""Reads a table of attributes as text cells: delimited, spaced, ARFF or a workbook."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from textclf.corpora import archives, charsets, compound, unsupported
from textclf.corpora.content import Content
from textclf.corpora.limits import MAX_CELL_CHARACTERS, MEGABYTE
from textclf.corpora.records import Problem
from textclf.corpora.tables import arff, cells, delimited, names, sheets
from textclf.corpora.tables.layout import BadRow, Cells, find_start, used_width
from textclf.errors import TextclfError

MAX_BYTES = 200 * MEGABYTE
MAX_CELLS = 20_000_000
_SAMPLED = 200
_NOT_A_TABLE = "is not a table; give CSV, xlsx, ARFF or spaced text, unpacked"
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+)')
_SEPARATING_COMMA = re.compile(r"(?<!\d),|,(?!\d)|,\d+[.,]|\.\d+,")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NOT_NAMES = {"na", "n/a", "#n/a", "nan", "null", "none"}
_ORANGE_NUMERIC, _ORANGE_NOMINAL = {"c", "continuous"}, {"d", "discrete", "s", "string"}

Header = bool | Callable[[Cells], bool | None] | None  # None leaves it to the guess


@dataclass(frozen=True)
class Grid:
    names: list[str]
    rows: list[Cells]  # each as wide as the names
    has_header: bool = True
    declared: dict[int, arff.Declared] = field(default_factory=dict)  # types, by column
    target: int | None = None  # if the file names one
    ignored: tuple[int, ...] = ()
    delimiter: str = ""
    strict: bool = False  # only an empty cell is missing, and only a point marks decimals
    notes: tuple[str, ...] = ()

    def column(self, at: int) -> Cells:
        return [row[at] for row in self.rows]


def read_grid(path: Path, header: Header = None, sheet: str | None = None) -> Grid:
    """`header` overrides the guess as to whether the first row holds names, or judges that row."""
    try:
        with path.open("rb") as stream:
            if path.stat().st_size > MAX_BYTES:
                raise TextclfError(
                    f"is over the limit of {MAX_BYTES // MEGABYTE} MB; take a sample"
                )
            content = Content(stream)
            if archives.is_zip(content.head) or content.head.startswith(compound.SIGNATURE):
                return _workbook(content, header, sheet)
            if archives.is_compressed(content.head) or unsupported.refusal(content.head):
                raise TextclfError(_NOT_A_TABLE)
            text = charsets.decode_stream(content.blocks())
            return _text(list(charsets.lines(text, MAX_CELL_CHARACTERS)), header)
    except OSError as error:
        raise TextclfError(f"{path} {Problem.from_error(str(path), error).reason}.") from None
    except TextclfError as error:
        raise TextclfError(f"{path} {error}.") from None


def _workbook(content: Content, header: Header, name: str | None) -> Grid:
    with content.seekable() as stream:
        if archives.is_zip(content.head):
            with archives.open_zip(stream) as archive:
                if not sheets.is_workbook(archive):
                    raise TextclfError(_NOT_A_TABLE)
        found = [table for table, hidden in sheets.read_sheets(stream, frozenset()) if not hidden]
    wanted = [one for one in found if name is None or names.folded(one.sheet) == names.folded(name)]
    listed = ", ".join(f'"{one.sheet}"' for one in found)
    if not wanted:
        raise TextclfError(f'has no sheet "{name}"; choose from {listed}' if found else "is empty")
    table = max(wanted, key=lambda one: len(one.sample) * len(one.names))
    rows = [*([table.header] if table.header else []), *table.rows]
    notes = [f'Read the sheet "{table.sheet}" of {listed}.'] if len(wanted) > 1 else []
    return _laid_out(_gathered(rows), header, "", notes)


def _text(lines: list[str], header: Header) -> Grid:
    if arff.recognises(lines):
        columns, types, found = arff.read(lines)
        rows = _fitted(_gathered(found), len(columns), len(columns))
        return Grid(columns, rows, declared=dict(enumerate(types)), strict=True)
    if delimiter := _delimiter([line for line in lines[:_SAMPLED] if line.strip()]):
        rows = _gathered(delimited.rows(lines, delimited.Dialect(delimiter)))
    else:
        rows = _gathered(list(map("".join, _SPACED_CELL.findall(line))) for line in lines)
    return _laid_out(rows, header, delimiter, [])


def _delimiter(lines: list[str]) -> str:
    """Empty for spaces. A comma comes last, since it may also mark decimals."""
    for mark in "\t;|,":
        rows = [row for row in delimited.rows(lines, delimited.Dialect(mark)) if len(row) > 1]
        if 2 * len(rows) <= len(lines):
            continue
        last = mark.join(rows[-1])
        figures = [part for part in last.split("\t")[0].split() if cells.is_figure(part)]
        if mark in "\t," and len(figures) > 1 and not _SEPARATING_COMMA.search(last):
            break
        return mark
    return ""


def _gathered(found: Iterable[Cells | BadRow]) -> list[Cells]:
    rows, size = [], 0
    for row in found:
        if isinstance(row, BadRow):
            raise TextclfError(row.reason)
        if (size := size + len(row)) > MAX_CELLS:
            raise TextclfError(f"has more than the limit of {MAX_CELLS:,} cells; take a sample")
        if any(stripped := list(map(str.strip, row))):
            rows.append(stripped)
    return rows


def _laid_out(rows: list[Cells], header: Header, delimiter: str, notes: list[str]) -> Grid:
    if not rows:
        raise TextclfError("is empty; there is nothing to read")
    length = Counter(map(len, rows[:_SAMPLED])).most_common(1)[0][0]
    width = max(used_width(row) for row in rows[:_SAMPLED] if len(row) == length)
    rows, left_out = _without_margins(rows, length, width)
    if left_out:
        notes.append(f"Lines that are not rows were left out: {left_out}.")
    if callable(header):
        header = header(rows[0])
    if header is None and not (header := _has_header(rows[:_SAMPLED], width)):
        header, shown = _has_numbers_for_names(rows[:_SAMPLED]), ", ".join(rows[0])[:40]
        if header:
            notes.append(f"The first row ({shown}) was taken as names; if not, use --no-header.")
        elif _may_be_names(rows[:_SAMPLED]):
            notes.append(f"The first row ({shown}) was taken as data; if not, use --header.")
    if not header:
        unnamed = list(map(names.unnamed, range(width)))
        rows = _fitted(rows, width, width)
        return Grid(unnamed, rows, False, delimiter=delimiter, notes=tuple(notes))
    first, *rows = rows
    rows = [row for row in rows if row != first]
    written = (first + [""] * width)[: max(width, used_width(first))]
    declared, target, ignored = _orange_header(rows)
    rows = _fitted(rows, len(written), width)
    # Programs leave the first name blank above a column of row numbers.
    blank = [at for at, name in enumerate(written) if not name]
    if blank[:1] == [0] and len({row[0] for row in rows if row[0].isdecimal()}) == len(rows):
        ignored += (0,)
    columns = [name or names.unnamed(at) for at, name in enumerate(written)]
    return Grid(columns, rows, True, declared, target, ignored, delimiter, notes=tuple(notes))


def _without_margins(rows: list[Cells], length: int, width: int) -> tuple[list[Cells], int]:
    """Drops titles and comments above the table, and remarks below it."""

    def is_remark(row: Cells) -> bool:
        return row[0].startswith(("#", "%")) and len(row[0]) > 1 and len(row) != length

    def is_lone(row: Cells) -> bool:
        return width > 1 and used_width(row) == 1

    start, end = 0, len(rows)
    while start < end - 1 and (
        len(first := rows[start]) < width
        or is_remark(first)
        or is_lone(first)
        or (2 * used_width(first) <= width and _has_header(rows[start + 1 : _SAMPLED], width))
    ):
        start += 1
    while end - 1 > start and (is_remark(rows[end - 1]) or is_lone(rows[end - 1])):
        end -= 1
    return rows[start:end], start + len(rows) - end


def _has_header(rows: list[Cells], width: int) -> bool:
    first, *others = rows or [[]]
    columns = [(name, cells.filled(others, at)) for at, name in enumerate(first[:width]) if name]
    numeric = [
        name
        for name, values in columns
        if 2 * sum(map(cells.is_figure, values)) > len(values) and any(map(str.isalpha, name))
    ]
    if any(not cells.is_figure(name) and name.lower() not in _NOT_NAMES for name in numeric):
        return True
    repeating = [name in values for name, values in columns if len(set(values)) < len(values)]
    if repeating and not any(cells.is_figure(name) for name, _ in columns):
        return 2 * sum(repeating) < len(repeating)
    return find_start(rows, frozenset()) == (0, True)


def _counts_up(row: Cells) -> bool:
    """As pandas names columns, perhaps after a blank above the row numbers."""
    numbers = row if row[0] else row[1:]
    return numbers == list(map(str, range(len(numbers))))


def _has_numbers_for_names(rows: list[Cells]) -> bool:
    """Years or 0, 1, 2, above values of another sort."""
    first, *others = rows
    below = [cells.filled(others, at) for at in range(len(first))]
    if _counts_up(first):
        return any(values and not any(map(str.isdecimal, values)) for values in below)
    figures = [at for at, name in enumerate(first) if cells.is_figure(name)]
    return len(figures) > 1 and all(
        _YEAR.fullmatch(first[at]) and below[at] and not any(map(_YEAR.fullmatch, below[at]))
        for at in figures
    )


def _may_be_names(rows: list[Cells]) -> bool:
    """Whether the first row counts up, or has a word of its own above values that repeat."""
    first, *others = rows
    return _counts_up(first) or any(
        name not in (values := cells.filled(others, at)) and cells.mostly_repeat(values)
        for at, name in enumerate(first)
        if any(map(str.isalpha, name))
    )


def _orange_header(
    rows: list[Cells],
) -> tuple[dict[int, arff.Declared], int | None, tuple[int, ...]]:
    """Takes off the rows of types and of flags that Orange puts below the names."""
    kinds = _ORANGE_NUMERIC | _ORANGE_NOMINAL
    if len(rows) < 2 or not all(cell in kinds or " " in cell for cell in rows[0] if cell):
        return {}, None, ()
    has_flags = set(rows[1]) <= {"", "c", "class", "m", "meta", "i", "ignore"}
    if kinds.isdisjoint(rows[0]) or not (has_flags or {"continuous", "discrete"} & set(rows[0])):
        return {}, None, ()
    types = {at: None if cell in _ORANGE_NUMERIC else () for at, cell in enumerate(rows.pop(0))}
    flags = [flag[:1] for flag in rows.pop(0)] if has_flags else []
    ignored = tuple(at for at, flag in enumerate(flags) if flag in ("m", "i"))
    return dict(types), flags.index("c") if "c" in flags else None, ignored


def _fitted(rows: list[Cells], width: int, least: int) -> list[Cells]:
    if not rows:
        raise TextclfError("is a table without rows; there is nothing to read")
    for at, row in enumerate(rows):
        if len(row) != width:
            if len(row) < least or used_width(row) > width:
                raise TextclfError(
                    f"has {len(row)} cells in row {at + 1:,} ({', '.join(row)[:40]}), but {width}"
                    " columns; write ? for a missing value, and quote one that holds the separator"
                )
            rows[at] = (row + [""] * width)[:width]
    return rows
