"""What a column's values say about its role."""

import re
import unicodedata
from collections.abc import Sequence

_FIGURE = re.compile(r"[-+(]?[$€£]? ?\d[\d\s.,:/'+TZeE-]*[%)$€£]?(?: ?[AP]M)?")
_SMALL_INTEGER = re.compile(r"[-+]?\d{1,3}(?:[.,]0)?")
_ADDRESS = re.compile(r"\S+@\S+|\w+://\S+")
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_LONGEST_LABEL = 50
_MOST_LABEL_WORDS = 5
_FEW_ROWS = 20
_EXAMINED = 300  # characters of a cell


def filled(rows: Sequence[Sequence[str]], column: int) -> list[str]:
    return [cell for row in rows if column < len(row) and (cell := row[column].strip())]


def loosely(cell: str) -> str:
    """The same for spellings that differ only in case, form or a last full stop."""
    folded = unicodedata.normalize("NFKC", cell).casefold()
    return folded.removesuffix(".") or folded


def is_figure(cell: str) -> bool:
    """Whether it is a number, a date or a time."""
    return _FIGURE.fullmatch(cell) is not None


def is_short(cell: str) -> bool:
    return len(cell) <= _LONGEST_LABEL and "\n" not in cell and words(cell) <= _MOST_LABEL_WORDS


def words(cell: str) -> float:
    cell = cell[:_EXAMINED]
    if is_figure(cell) or _ADDRESS.fullmatch(cell):
        return 0
    return len(cell.split()) + (0 if cell.isascii() else len(_UNSPACED_SCRIPT.findall(cell)) // 3)


def could_be_labels(values: list[str]) -> bool:
    return bool(values) and all(
        is_short(value) and (words(value) or _SMALL_INTEGER.fullmatch(value))
        for value in set(values)
    )


def are_labels(values: list[str]) -> bool:
    """Whether they are short names that come again and again."""
    repeat = _distinct(values) < len(values) if len(values) <= _FEW_ROWS else mostly_repeat(values)
    return repeat and could_be_labels(values)


def mostly_repeat(values: list[str]) -> bool:
    return 0 < 2 * _distinct(values) <= len(values)


def _distinct(values: list[str]) -> int:
    return len({value.casefold() for value in values})
