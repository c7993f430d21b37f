"""Tells which kind of table a file holds, if any."""

from collections.abc import Iterable

from textclf.corpora import charsets
from textclf.corpora.content import Content
from textclf.corpora.limits import MAX_CELL_CHARACTERS
from textclf.corpora.records import Problem, ReadOptions, SourceFile, locate
from textclf.corpora.tables import JSON_SUFFIXES, SUFFIXES, delimited, json_rows
from textclf.corpora.tables.columns import asked_names
from textclf.corpora.tables.layout import Table, lay_out


def in_text(
    file: SourceFile, content: Content, options: ReadOptions, *, expected: bool
) -> Iterable[Table | Problem] | None:
    """The table in a file of text, or None if it is prose."""
    name = file.name.lower()
    opening = content.opening()
    if not opening.strip():
        empty = Problem(locate(file.path), "is empty; there is nothing to read", not file.asked_for)
        return [empty] if expected or name.endswith(SUFFIXES) else None
    asked = asked_names(options)
    if json_rows.recognises(opening, expected=name.endswith(JSON_SUFFIXES)):
        return [json_rows.table(charsets.decode_stream(content.blocks()), asked)]
    if (dialect := delimited.sniff(opening, asked, expected=expected)) is None:
        return None
    lines = charsets.lines(charsets.decode_stream(content.blocks()), MAX_CELL_CHARACTERS)
    return [lay_out(delimited.rows(lines, dialect), asked, dialect.delimiter)]
