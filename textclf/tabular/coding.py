"""Gives a column of texts its type, and turns its texts into numbers."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textclf.corpora.tables.attributes import Grid
from textclf.corpora.tables.cells import loosely
from textclf.corpora.tables.names import folded
from textclf.errors import TextclfError
from textclf.sparse import Array
from textclf.tabular import numerals
from textclf.tabular.dataset import Column, are_few_integers

_MOST_SCATTERED_CODES = 10  # more integers are classes only if they lie close together
_LONGEST_CODE = 2  # characters; in codes such as "Aa" and "AA", case has meaning
_DECISIVE_VOTES = 1000
_SAFE_IN_ANY_SHELL = re.compile(r"\w[\w.-]*")


@dataclass(frozen=True)
class Spelling:
    """How a file writes its values."""

    mark: str  # of decimals
    strict: bool  # as in ARFF, where only "?" is missing
    exact: bool
    also_missing: Sequence[str]

    def missing(self, numeric: bool) -> frozenset[str]:
        usual = numerals.MISSING_NUMBER if numeric else numerals.MISSING
        return frozenset({"", "?"} if self.strict else usual).union(map(folded, self.also_missing))


class Texts:
    """The cells of one column. Each distinct text is read once."""

    def __init__(self, name: str, cells: Sequence[str], spelling: Spelling) -> None:
        self._name, self._cells, self._spelling = name, cells, spelling
        self._distinct = dict.fromkeys(cells)
        self.assumed: list[str] = []

    def _present(self, numeric: bool) -> list[str]:
        missing = self._spelling.missing(numeric)
        return [text for text in self._distinct if text.casefold() not in missing]

    @cached_property
    def _numbers(self) -> dict[str, float | None]:
        mark = self._spelling.mark
        return {text: numerals.parse(text, mark) for text in self._present(numeric=True)}

    @cached_property
    def _words(self) -> list[str]:
        return [text for text, value in self._numbers.items() if value is None]

    def _place(self, text: str) -> str:
        row = f" in row {self._cells.index(text) + 1:,}" if len(self._cells) > 1 else ""
        return f'"{text[:40]}"{row}'

    def look_numeric(self) -> bool:
        """A stray word among numbers does not count. It is reported when the column is read."""
        words, numbers = self._words, len(self._numbers) - len(self._words)
        is_typo = len(words) == 1 and numbers > 2 and self._cells.count(words[0]) == 1
        if is_typo or numbers >= 0.9 * len(self._numbers):
            return numbers > 0
        if numbers > len(words):
            self.assumed.append(
                f"{self._name} is nominal, since {self._place(words[0])} is not a number; if that"
                " is a mistake, correct it or use --missing."
            )
        return False

    def look_like_classes(self, number: int) -> bool:
        """Of a target that looks numeric, and is the column with this number."""
        if self._words:
            return False
        cells = self.encoded(Column(self._name))
        cells = cells[~np.isnan(cells)]
        distinct = len(np.unique(cells))
        is_compact = distinct <= _MOST_SCATTERED_CODES or np.ptp(cells) < 2 * distinct
        if not (distinct < len(cells) and are_few_integers(cells) and is_compact):
            return False
        option = self._name if _SAFE_IN_ANY_SHELL.fullmatch(self._name) else number
        self.assumed.append(
            f"The integers in {self._name} were taken as classes; to predict a number, use"
            f" --numeric-column {option}."
        )
        return True

    def as_nominal(self, declared: Sequence[str]) -> Column:
        seen = self._present(numeric=False)
        if not (self._spelling.strict or self._spelling.exact):
            seen = self._one_spelling_each(seen)
        seen.sort(key=lambda text: (numerals.parse(text, self._spelling.mark) or 0, text))
        return Column(self._name, tuple(dict.fromkeys([*declared, *seen])))

    def _one_spelling_each(self, texts: list[str]) -> list[str]:
        firsts: dict[str, str] = {}
        kept, remark = [], ""
        for text in texts:
            first = firsts.setdefault(key := plain(text), text)
            is_code = len(key) <= _LONGEST_CODE and not key.lstrip("-").isdecimal()
            if is_kept := first == text or is_code:
                kept.append(text)
            if first != text:
                taken = "two values" if is_kept else "one value; --exact keeps them apart"
                remark = f'In {self._name}, "{first}" and "{text}" count as {taken}.'
        self.assumed += [remark] if remark else []
        return kept

    def encoded(self, column: Column) -> Array:
        """NaN is missing, and a value that a nominal column lacks follows those that it has."""
        codes: dict[str, float | None]
        if column.values is not None:
            places = {plain(value): place for place, value in enumerate(column.values)}
            places |= {value: place for place, value in enumerate(column.values)}
            codes = {
                text: places[text]
                if text in places
                else places.get(plain(text), len(column.values))
                for text in self._present(numeric=False)
            }
        elif self._words:
            raise TextclfError(
                f'{self._place(self._words[0])} is not a number, but "{self._name}" is numeric;'
                " correct it, or use --missing or --nominal-column."
            )
        else:
            codes = self._numbers
        return np.array([codes.get(text, math.nan) for text in self._cells], float)


def decimal_mark(
    name: str, grid: Grid, columns: Iterable[Iterable[str]], usual: str | None = None
) -> str:
    """One for the whole file, shown by the numbers that can be read in only one way."""
    if grid.strict:
        return "."
    votes, doubtful = {".": 0, ",": 0}, ""
    distinct = (text for texts in columns for text in dict.fromkeys(texts))
    for text in (text for text in distinct if "." in text or "," in text):
        point, comma = numerals.parse(text, "."), numerals.parse(text, ",")
        if (point is None) != (comma is None):
            votes["," if point is None else "."] += 1
            if abs(votes["."] - votes[","]) >= _DECISIVE_VOTES:
                break
        elif point != comma and ("," in text or grid.delimiter == ";"):
            doubtful = text
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if doubtful and not usual:
        raise TextclfError(
            f'In {name}, "{doubtful}" may have decimals or thousands; give the decimal'
            " mark with --decimal . or --decimal ,"
        )
    return usual or "."


def plain(value: str) -> str:
    """The same for the spellings of one nominal value."""
    return numerals.shortest(loosely(value))
