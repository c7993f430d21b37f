"""What lets an exported row be read back as the message that it was made from."""

import re
from dataclasses import replace

from textclf.corpora import Found
from textclf.corpora.records import Row
from textclf.message import Message

# Spreadsheets run a CSV cell that starts so. Quotes count, so that escaping can be reversed.
_FORMULA = r"'*+(?:[\t\r]|\s*+[-=+@])"
_NEEDS_ESCAPE, _ESCAPED = re.compile(_FORMULA), re.compile(f"'{_FORMULA}")
_TOKEN = re.compile(r"textclf(-csv)?:(.*):([0-9a-f]{32})", re.DOTALL)


def token(digest: bytes, key: str, is_csv: bool) -> str:
    """The row's id. It says whether cells are escaped, which outlasts saving in another format."""
    return f"textclf{'-csv' * is_csv}:{key}:{digest.hex()}"


def escaped(cell: str) -> str:
    return f"'{cell}" if _NEEDS_ESCAPE.match(cell) else cell


def _unescaped(cell: str) -> str:
    return cell[1:] if _ESCAPED.match(cell) else cell


def label_of(found: Found) -> tuple[bool, str | None]:
    """Whether it is an exported row, and its label as it was before."""
    match = _TOKEN.fullmatch(found.row.key) if found.row else None
    return bool(match), _unescaped(found.label) if match and match[
        1
    ] and found.label else found.label


def restored(row: bytes | Row) -> Message | None:
    """The message of an exported row, or None for anything else."""
    if not isinstance(row, Row) or not (match := _TOKEN.fullmatch(row.key)):
        return None
    if match[1]:
        names, cells = (list(map(_unescaped, some)) for some in (row.names, row.cells))
        row = row._replace(text=_unescaped(row.text), names=names, cells=cells)
    message = replace(row.message(), key=match[2])
    # A cell lacks a mail's headers and may be cut short, so the identity cannot be worked out.
    vars(message)["digest"] = bytes.fromhex(match[3])
    return message
