"""Writes rows as CSV, JSON Lines or xlsx, and says what a format could not hold."""

import json
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

from textclf.errors import TextclfError
from textclf.workspace.transfer.exported import escaped

Cell = str | float | bool | None
Rows = Iterable[Sequence[Cell]]
# Takes the header, the rows, and how many columns at their start are a table's own, whose cells
# may read as numbers. Counts the cells that it altered.
Writer = Callable[[Path, list[str], Rows, int], Counter[str]]

_NEGATIVE_NUMBER = re.compile(r"-\d++(?:[.,]\d++)?")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_BYTES = bytes(code for code in range(128) if _CONTROL.match(chr(code)))
_CSV_WORDS = {None: '""', True: '"true"', False: '"false"'}
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_576, 16_384, 32_767
_REPLACED = "had control characters, which became \ufffd; JSON Lines keeps them"
_CUT = f"had more than xlsx's {_LONGEST_CELL:,} characters, and were cut; CSV keeps them whole"


def writer_for(path: Path) -> Writer:
    writers = {".csv": write_csv, ".jsonl": _json_lines, ".ndjson": _json_lines, ".xlsx": _xlsx}
    if (writer := writers.get(path.suffix.lower())) is None:
        raise TextclfError(f"{path} names no format; end it with .csv, .jsonl or .xlsx.")
    return writer


def _printable(cell: str, altered: Counter[str]) -> str:
    # Deleting bytes tells ten times sooner than the pattern that there is nothing to replace.
    if cell.isascii() and len(cell.encode().translate(None, _CONTROL_BYTES)) == len(cell):
        return cell
    cell, replaced = _CONTROL.subn("\ufffd", cell)
    altered[_REPLACED] += bool(replaced)
    return cell


def write_csv(path: Path, header: list[str], rows: Rows, own: int) -> Counter[str]:
    """Not by `csv.writer`, which takes longer over a text than judging it does."""
    altered: Counter[str] = Counter()

    def written(cell: Cell, may_be_number: bool) -> str:
        if isinstance(cell, float):
            return repr(cell)
        if not isinstance(cell, str):
            return _CSV_WORDS[cell]
        if not (may_be_number and _NEGATIVE_NUMBER.fullmatch(cell)):
            cell = escaped(_printable(cell, altered))
        # Quotes keep a semicolon from starting a cell of its own.
        return '"' + cell.replace('"', '""') + '"'

    is_own = [column < own for column in range(len(header))]
    with path.open("wb") as file:
        file.write(BOM_UTF8)  # Excel needs it
        for row in chain([header], rows):
            file.write(f"{','.join(map(written, row, is_own))}\r\n".encode())
    return altered


def _json_lines(path: Path, header: list[str], rows: Rows, own: int) -> Counter[str]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(encode(dict(zip(header, row, strict=True))) + "\n" for row in rows)
    return Counter()


def _xlsx(path: Path, header: list[str], rows: Rows, own: int) -> Counter[str]:
    import xlsxwriter

    too_large = TextclfError(
        f"An xlsx sheet holds {_MOST_ROWS:,} rows, {_MOST_COLUMNS:,} columns and 4 GB; use .csv."
    )
    altered: Counter[str] = Counter()
    options = {"constant_memory": True, "tmpdir": str(path.parent)}
    try:
        with path.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
            sheet = book.add_worksheet("textclf")
            sheet.freeze_panes(1, 0)
            for row, cells in enumerate(chain([header], rows)):
                if row >= _MOST_ROWS or len(cells) > _MOST_COLUMNS:
                    raise too_large
                for column, cell in enumerate(cells):
                    if isinstance(cell, str) and cell:
                        sheet.write_string(row, column, _fitted(cell, altered))
                    elif isinstance(cell, float | bool):
                        sheet.write(row, column, cell)
    except xlsxwriter.exceptions.FileSizeError:
        raise too_large from None
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    return altered


def _fitted(cell: str, altered: Counter[str]) -> str:
    cell = _printable(cell, altered)
    if cell.startswith("<r>") and cell.endswith("</r>"):
        cell += " "  # the library would write it as markup
    if len(units := cell.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        altered[_CUT] += 1
        return units[: 2 * _LONGEST_CELL - 2].decode("utf-16-le", "ignore") + "…"
    return cell
