"""What lets an exported row be read back as the message that it was made from."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import xxhash

from textclf.corpora import Found
from textclf.corpora.records import Row
from textclf.message import Message

# Spreadsheets run a CSV cell that starts so. Quotes count, so that escaping can be reversed.
_FORMULA = r"'*+(?:[\t\r]|\s*+[-=+@])"
_NEEDS_ESCAPE, _ESCAPED = re.compile(_FORMULA), re.compile(f"'{_FORMULA}")
_TOKEN = re.compile(r"textclf(-csv)?:(.*):([0-9a-f]{32})", re.DOTALL)
_MARK = re.compile(r"was-[0-9a-f]{12}")


def token(digest: bytes, key: str, is_csv: bool) -> str:
    """The row's id. It says whether cells are escaped, which outlasts saving in another format."""
    return f"textclf{'-csv' * is_csv}:{key}:{digest.hex()}"


@lru_cache(2000)
def mark(label: str | None) -> str:
    """Stands beside an exported label, and tells later whether the cell was edited.

    It outlasts what spreadsheets and our reader do to a cell by themselves, and replacing a
    class's name throughout the file.
    """
    folded = unicodedata.normalize("NFC", label or "").casefold()
    plain = "".join(one for one in folded if one.isprintable() and one not in " \ufffd")
    plain = plain.rstrip(".") or plain
    with suppress(ValueError):
        plain = repr(float(plain))
    return f"was-{xxhash.xxh3_64_hexdigest(plain.encode())[:12]}"


def escaped(cell: str) -> str:
    return f"'{cell}" if _NEEDS_ESCAPE.match(cell) else cell


def _unescaped(cell: str) -> str:
    return cell[1:] if _ESCAPED.match(cell) else cell


def label_of(found: Found) -> tuple[str | None, bool, str | None]:
    """Its label without escaping, whether it is an exported row, and that row's `mark`.

    The mark is None unless the label is read from our own column, and "" if the file has none.
    """
    if not found.row or not (match := _TOKEN.fullmatch(found.row.key)):
        return found.label, False, None
    label = _unescaped(found.label) if match[1] and found.label else found.label
    chosen = found.columns.label if found.columns else None
    if (places := _mark_columns(chosen, tuple(found.row.names))) is None:
        return label, True, None
    cell = "".join(found.row.cells[at] for at in places).strip()
    return label, True, cell if _MARK.fullmatch(cell) else ""


@lru_cache(8)
def _mark_columns(label_column: str | None, header: tuple[str, ...]) -> list[int] | None:
    from textclf.corpora.tables import names

    is_ours = names.best([label_column or ""], names.EXPORTED_LABEL)
    return names.best(list(header), names.EXPORTED_CHECK) if is_ours else None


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
