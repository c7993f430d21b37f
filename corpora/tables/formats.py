"""Tells which kind of table a file holds, if any."""

from collections.abc import Iterable

from textclf.corpora import charsets, headers
from textclf.corpora.content import Content
from textclf.corpora.limits import MAX_CELL_CHARACTERS
from textclf.corpora.mail import leading_fields
from textclf.corpora.records import Problem, ReadOptions, SourceFile, locate
from textclf.corpora.tables import delimited, json_rows, sheets
from textclf.corpora.tables.columns import asked_names
from textclf.corpora.tables.layout import Table, lay_out


def in_text(
    file: SourceFile, content: Content, options: ReadOptions
) -> Iterable[Table | Problem] | None:
    """The table in a file of text, or None if it is mail or prose."""
    name = file.name.lower()
    # A name or a named column settles only what the content leaves open, as with a single column.
    expected = name.endswith(delimited.SUFFIXES) or (file.asked_for and bool(options.text_columns))
    if _is_mail(content.narrow_head, expected=expected):
        return None
    opening = content.opening()
    if not opening.strip():
        empty = Problem(locate(file.path), "is empty; there is nothing to read", not file.asked_for)
        return [empty] if expected or name.endswith(json_rows.SUFFIXES + sheets.SUFFIXES) else None
    asked = asked_names(options)
    if json_rows.recognises(opening, expected=name.endswith(json_rows.SUFFIXES)):
        return [json_rows.table(charsets.decode_stream(content.blocks()), asked)]
    if (dialect := delimited.sniff(opening, asked, expected=expected)) is None:
        return None
    lines = charsets.lines(charsets.decode_stream(content.blocks()), MAX_CELL_CHARACTERS)
    return [lay_out(delimited.rows(lines, dialect), asked, dialect.delimiter)]


def _is_mail(head: bytes, *, expected: bool) -> bool:
    if head.startswith((b"{", b"[")):  # a JSON key can pass for the name of a field
        return False
    fields = leading_fields(head)
    # Each row of a table of mail may start with "Subject:".
    return headers.is_mail(fields) and not (expected and len(dict(fields)) == 1)
