"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Iterator, Sequence

from textclf.errors import TextclfError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|%.*|[^\s,{{}}%]+")
_SPECIAL = re.compile(r"""['"{}%?]""")  # most rows have none of these
_ESCAPE = re.compile(r"\\(.)")
_NUMERIC = ("numeric", "real", "integer")

Declared = tuple[str, ...] | None  # the values of a nominal attribute; None for a numeric one


def recognises(lines: Sequence[str]) -> bool:
    return next(_statements(lines), "").lower().startswith(("@relation", "@attribute"))


def read(lines: Sequence[str]) -> tuple[list[str], list[Declared], Iterator[list[str]]]:
    """The names, the types and the rows. A missing value is an empty cell."""
    names, types, statements = list[str](), list[Declared](), _statements(lines)
    for line in statements:
        if line.lower().startswith("@data"):
            return names, types, (_row(row, types) for row in statements)
        if attribute := _ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
            kind, *values = _tokens(attribute[2]) or [""]
            if kind.lower() in _NUMERIC:
                types.append(None)
            elif kind.lower() in ("{", "string", "date"):
                types.append(tuple(map(_unquoted, values[:-1])) if kind == "{" else ())
            else:
                raise TextclfError(
                    f'gives "{names[-1]}" the type "{kind}"; make it numeric or nominal'
                )
    raise TextclfError("has no @data line; put one above its rows")


def typed_cells(line: str) -> list[str]:
    """A data line, in which a value with spaces may also lack its quotes."""
    mark = ";" if ";" in re.sub(_QUOTED, "", line) else ","
    found = re.findall(rf"{mark}\s*({_QUOTED}|[^{mark}]*)", mark + line)
    return [_unquoted(cell.strip()) for cell in found]


def _statements(lines: Sequence[str]) -> Iterator[str]:
    return (line for line in map(str.strip, lines) if line and not line.startswith("%"))


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _unquoted(token: str) -> str:
    is_quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "'\""
    return _ESCAPE.sub(r"\1", token[1:-1]) if is_quoted else "" if token == "?" else token


def _row(line: str, types: list[Declared]) -> list[str]:
    if not _SPECIAL.search(line):
        return line.replace(",", " ").split()
    tokens = _tokens(line)
    if "{" in tokens[1:]:
        raise TextclfError("gives its rows weights in braces, which no method uses; remove them")
    if tokens[:1] != ["{"]:
        return list(map(_unquoted, tokens))
    row = [values[0] if values else "0" for values in types]
    try:
        for place, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            row[int(place)] = _unquoted(value)
    except (ValueError, IndexError):
        raise TextclfError(
            f"has a sparse row that cannot be read: {line[:60]}; correct it"
        ) from None
    return row
