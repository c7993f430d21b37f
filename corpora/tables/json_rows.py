"""JSON and JSON Lines. Lists are read a record at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import Any

from textclf.corpora import charsets
from textclf.corpora.limits import (
    MAX_CELL_CHARACTERS,
    MAX_COLUMNS,
    MAX_JSON_OBJECT_CHARACTERS,
    TOO_LARGE_OBJECT,
    TOO_LONG_ROW,
    TOO_WIDE_ROW,
)
from textclf.corpora.tables import names
from textclf.corpora.tables.layout import BadRow, Cells, Rows, Table, lay_out, sampled
from textclf.errors import TextclfError

_STRING = r'"(?:[^"\\]|\\.)*+"'
_START = re.compile(rf"[\s\[]*+\{{\s*+{_STRING}\s*+:|\s*+(?:\[\s*+){{1,2}}{_STRING}\s*+[,\]]")
_LIST_OF_RECORDS = re.compile(r'"\s*+:\s*+(?=\[\s*+\{)')
# People leave comments in JSON, and paste it with the fences of Markdown.
_BLANK = re.compile(r"(?:\s++|(?://|#|```).*+)*+")
_LONGEST_SEAM = 200  # characters of a token or a key that the end of a block may cut
_TOO_DEEP = "is JSON that is nested too deeply; save it as a list of flat records"
# Numbers stay as they are written, so that a long id keeps its digits.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def recognises(opening: str, *, expected: bool) -> bool:
    start = _after_blank(opening)
    return opening.startswith(("[", "{"), start) if expected else bool(_START.match(opening, start))


def table(text: Iterator[str], asked: frozenset[str]) -> Table:
    opening = next(text, "")
    text = chain([opening], text)
    records = _by_line(text) if _is_by_line(opening) else _Document(text).records()
    first = next(records, None)
    records = chain([] if first is None else [first], records)
    if isinstance(first, list):
        return lay_out(map(_positional, records), asked)
    column_names: list[str] = []
    sample, rows = sampled(_by_name(records, column_names))
    return Table(column_names, sample, rows)


def _after_blank(text: str, position: int = 0) -> int:
    blank = _BLANK.match(text, position)
    assert blank  # it can be empty
    return blank.end()


def _is_by_line(opening: str) -> bool:
    """Whether lines are whole values. One of the first two may be damaged."""
    lines = [line for line in opening.split("\n", 20)[:20] if not _BLANK.fullmatch(line)]
    if len(lines) < 2 or lines[0].strip() in ("[", "{"):
        return False
    if not isinstance(_parsed(lines[0]), BadRow):
        return True
    return lines[0].startswith("{") and all(line.startswith("{") for line in lines[1:3])


def _by_line(text: Iterable[str]) -> Iterator[Any]:
    for line in charsets.lines(text, MAX_CELL_CHARACTERS):
        if len(line) > MAX_CELL_CHARACTERS:
            yield BadRow(TOO_LONG_ROW)
        elif not _BLANK.fullmatch(line):
            yield _parsed(line)


def _parsed(line: str) -> Any:
    try:
        return _DECODER.decode(line.strip().removesuffix(","))
    except json.JSONDecodeError as error:
        return BadRow(f"is not valid JSON ({error.msg.lower()}); correct or remove that line")
    except RecursionError:
        return BadRow(_TOO_DEEP)


class _TooLong(TextclfError):
    pass


class _Document:
    """Walks a text that holds JSON values, with little more than one record in memory."""

    def __init__(self, text: Iterator[str]) -> None:
        self._text = text
        self._buffer = ""
        self._position = 0
        self._lines_before = 0

    def records(self) -> Iterator[Any]:
        while mark := self._peek():
            if mark == "[":
                yield from self._elements()
                continue
            try:
                yield from _unwrapped(self._value())
            except _TooLong:
                if _LIST_OF_RECORDS.search(self._buffer, self._position):
                    yield from self._wrapped_lists()
                else:  # a table written column by column has no row until its end
                    yield from _unwrapped(self._value(MAX_JSON_OBJECT_CHARACTERS, TOO_LARGE_OBJECT))

    def _wrapped_lists(self) -> Iterator[Any]:
        while True:
            if inner := _LIST_OF_RECORDS.search(self._buffer, self._position):
                self._position = inner.end()
                yield from self._elements()
                continue
            self._position = max(self._position, len(self._buffer) - _LONGEST_SEAM)
            if not self._read_more():
                self._position = len(self._buffer)
                return

    def _elements(self) -> Iterator[Any]:
        self._position += 1
        while (mark := self._peek()) != "]":
            if mark == ",":
                self._position += 1
            else:
                yield self._value()
        self._position += 1

    def _peek(self) -> str:
        while True:
            self._position = _after_blank(self._buffer, self._position)
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def _value(self, limit: int = MAX_CELL_CHARACTERS, excess: str = TOO_LONG_ROW) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except RecursionError:
                raise TextclfError(_TOO_DEEP) from None
            except json.JSONDecodeError as error:
                is_cut = (
                    error.msg.startswith("Unterminated")
                    or len(self._buffer) - error.pos < _LONGEST_SEAM
                )
                if is_cut and len(self._buffer) - self._position > limit:
                    raise _TooLong(excess) from None
                if not (is_cut and self._read_more()):
                    line = self._lines_before + error.lineno
                    cause = error.msg.lower().removesuffix(" at").removesuffix(" starting")
                    raise TextclfError(
                        f"is not valid JSON at line {line} ({cause}); correct it there"
                    ) from None
            else:
                # A number at the end of the buffer may go on.
                if len(self._buffer) - end > 2 or not self._read_more():
                    self._position = end
                    return value

    def _read_more(self) -> bool:
        """Doubles what is left, so that a long value is decoded only a few times."""
        pieces = [self._buffer[self._position :]]
        wanted = len(pieces[0])
        for piece in self._text:
            pieces.append(piece)
            if (wanted := wanted - len(piece)) <= 0:
                break
        if len(pieces) == 1:
            return False
        self._lines_before += self._buffer.count("\n", 0, self._position)
        self._buffer, self._position = "".join(pieces), 0
        return True


def _unwrapped(value: Any) -> list[Any]:
    """The records in an object: a list inside it, its columns, its members, or itself."""
    if not isinstance(value, dict):
        return [value]
    keys, members = list(value), list(value.values())
    header, data = value.get("columns"), value.get("data")
    if isinstance(header, list) and isinstance(data, list) and _all_are(list, data):
        return [dict(zip(map(_cell, header), row, strict=False)) for row in data]
    if any(isinstance(members[at], str) for at in names.best(keys, names.TEXT[:2])):
        return [value]
    if lists := _lists_of_records(value):
        return [record for found in lists for record in found]
    if _all_are(list, members):
        return [dict(zip(keys, row, strict=True)) for row in zip_longest(*members)]
    if _all_are(dict, members):
        if any(map(names.has_role, keys)) or all(key.isdecimal() for key in members[0]):
            return [{key: value[key].get(row) for key in keys} for row in members[0]]
        return members
    return [value]


def _all_are(kind: type, values: list[Any]) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _lists_of_records(wrapper: dict[str, Any]) -> list[list[Any]]:
    """The likeliest list of objects, and those of the same shape, such as "train" and "test"."""
    inner = [member.values() for member in wrapper.values() if isinstance(member, dict)]
    lists = [
        member
        for member in chain(wrapper.values(), *inner)
        if isinstance(member, list) and member and isinstance(member[0], dict)
    ]
    if not lists:
        return []
    best = max(lists, key=lambda found: (bool(names.best(list(found[0]), names.TEXT)), len(found)))
    return [found for found in lists if found[0].keys() == best[0].keys()]


def _by_name(records: Iterable[Any], column_names: list[str]) -> Rows:
    """Adds to `column_names` as new keys come."""
    known: set[str] = set()
    for record in records:
        if isinstance(record, BadRow):
            yield record
            continue
        flat = _flattened(record if isinstance(record, dict) else {"text": record})
        if new := [name for name in flat if name not in known]:
            if len(known) + len(new) > MAX_COLUMNS:
                yield BadRow(TOO_WIDE_ROW)
                continue
            known.update(new)
            column_names += new
        yield [flat.get(name, "") for name in column_names]


def _flattened(record: dict[str, Any], path: str = "", depth: int = 0) -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth < 5:
            flat |= _flattened(value, f"{path}{key}.", depth + 1)
        else:
            flat[charsets.cleaned(path + key)] = _cell(value)
    return flat


def _positional(record: Any) -> Cells | BadRow:
    if isinstance(record, BadRow):
        return record
    values = record if isinstance(record, list) else [record]
    return (
        [_cell(value) for value in values] if len(values) <= MAX_COLUMNS else BadRow(TOO_WIDE_ROW)
    )


def _cell(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    if not isinstance(value, str):
        value = "" if value is None else json.dumps(value, ensure_ascii=False)
    return charsets.cleaned(value)
