"""Hands each file to the reader that knows its content."""

import io
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import IO, TYPE_CHECKING

from textclf.corpora import (
    archives,
    compound,
    emlx,
    folders,
    headers,
    maildir,
    mbox,
    states,
    strays,
    unsupported,
)
from textclf.corpora.content import Content
from textclf.corpora.limits import MAX_ARCHIVE_DEPTH, MAX_MESSAGE_BYTES, TOO_LARGE, TOO_NESTED
from textclf.corpora.mail import is_wide, leading_fields, narrowed, starts_as_mail
from textclf.corpora.outlook import mapi, msg, pst
from textclf.corpora.records import Found, Problem, ReadOptions, SourceFile, in_folder, locate
from textclf.corpora.tables import DELIMITED_SUFFIXES
from textclf.errors import TextclfError

if TYPE_CHECKING:
    from zipfile import ZipFile

    from textclf.corpora.tables.layout import Table

Items = Iterator[Found | Problem]
Tables = Iterable["Table | Problem"]
TableReader = Callable[[SourceFile, Tables, ReadOptions], Items]


def _examples(file: SourceFile, tables: Tables, options: ReadOptions) -> Items:
    from textclf.corpora.tables import examples

    return examples.read(file, tables, options)


def read_file(
    file: SourceFile, options: ReadOptions, read_tables: TableReader = _examples
) -> Generator[Found | Problem, None, None]:
    """Everything in one file, with sizes that add up to the file's."""
    unread = file.size
    held = None
    for item in _FileReader(file, options, read_tables).read():
        if held:
            yield held if held.size <= unread else replace(held, size=unread)
            unread -= min(held.size, unread)
        held = item
    if held:
        yield held if held.size == unread else replace(held, size=unread)


class _FileReader:
    """Reads one file, and the files inside it. A failure keeps what came before it."""

    def __init__(self, file: SourceFile, options: ReadOptions, read_tables: TableReader) -> None:
        self._file, self._options, self._read_tables = file, options, read_tables
        self._allowance = archives.Allowance(file.size)

    def read(self) -> Items:
        file = self._file
        try:
            with open(file.path, "rb") as stream:  # noqa: PTH123 (Path is slower)
                yield from self._read(file, stream, depth=0)
        except OSError as error:
            yield Problem.from_error(file.path, error)
        except TextclfError as error:
            yield Problem(locate(file.path), str(error))

    def _read(self, file: SourceFile, stream: IO[bytes], depth: int) -> Items:
        content = Content(stream)
        head = content.head
        if archives.is_compressed(head) or archives.is_zip(head) or archives.is_tar(head):
            items = self._read_archive(file, content, depth + 1)
            return items if depth else _sized_by_position(items, stream)
        if head.startswith(compound.SIGNATURE):
            return self._read_compound(file, content)
        if pst.recognises(head):
            return self._read_pst(file, content)
        if not file.one_message and mbox.recognises(content.narrow_head):
            blocks = [narrowed(content.whole())] if is_wide(head) else content.blocks()
            return mbox.read(file, blocks, self._options)
        if emlx.recognises(head):
            return iter([emlx.read(file, content.whole(), self._options)])
        if reason := unsupported.refusal(head):
            return iter([_refused(file, reason)])
        if not file.one_message and (tables := self._tables_in_text(file, content)):
            return self._read_tables(file, tables, self._options)
        return iter([self._read_one(file, content)])

    def _tables_in_text(self, file: SourceFile, content: Content) -> Tables | None:
        # A name or a named column settles only what the content leaves open, as with one column.
        is_named = file.name.lower().endswith(DELIMITED_SUFFIXES)
        expected = is_named or (file.asked_for and bool(self._options.text_columns))
        if _is_mail(content.narrow_head, expected=expected):
            return None
        from textclf.corpora.tables import formats

        return formats.in_text(file, content, self._options, expected=expected)

    def _read_one(self, file: SourceFile, content: Content) -> Found | Problem:
        location = locate(file.path)
        if file.size > MAX_MESSAGE_BYTES:
            return Problem(location, TOO_LARGE)
        if not content.head and not file.one_message and mbox.is_named_as_mailbox(file):
            return Problem(location, "is an empty mailbox; there is nothing to read", skipped=True)
        state, flags = states.of(content.narrow_head), maildir.flags(file.name)
        if file.one_message and not file.asked_for and (state.deleted or maildir.TRASHED in flags):
            return states.deleted(location, "a mail client")
        return self._options.found(
            location,
            file.size,
            content.whole(),
            in_folder(file.folder),
            file.stated_label,
            flagged=state.flagged or not maildir.FLAGGED_OR_ANSWERED.isdisjoint(flags),
        )

    def _read_pst(self, file: SourceFile, content: Content) -> Items:
        with content.seekable() as stream:
            yield from pst.read(file, stream, self._options)

    def _read_compound(self, file: SourceFile, content: Content) -> Items:
        with content.seekable() as stream:
            with compound.opened(stream) as opened:
                item = msg.read(opened) if msg.is_message(opened) else None
                is_workbook = compound.is_workbook(opened)
                if not (item or is_workbook) and opened.parsing_issues:
                    raise TextclfError(compound.DAMAGED)
            if item:
                yield mapi.found(item, locate(file.path), file, self._options)
            elif is_workbook:
                yield from self._read_workbook(file, stream)
            else:
                yield _refused(file, unsupported.DOCUMENT)

    def _read_workbook(self, file: SourceFile, stream: IO[bytes]) -> Items:
        from textclf.corpora.tables import sheets

        return self._read_tables(file, sheets.tables(file, stream, self._options), self._options)

    def _read_archive(self, file: SourceFile, content: Content, depth: int) -> Items:
        if depth > MAX_ARCHIVE_DEPTH:
            raise TextclfError(TOO_NESTED)
        if archives.is_compressed(content.head):
            inner = file._replace(size=0, name=archives.without_suffix(file.name))
            with archives.decompressed(content.head, content.rewound()) as packed:
                yield from self._read_packed(inner, packed, depth)
        elif archives.is_zip(content.head):
            yield from self._read_zip(file, content, depth)
        else:
            yield from self._read_members(file, archives.tar_members(content.rewound()), depth)

    def _read_zip(self, file: SourceFile, content: Content, depth: int) -> Items:
        from textclf.corpora.tables import sheets

        with content.seekable() as stream, archives.open_zip(stream) as archive:
            if sheets.is_workbook(archive):
                yield from self._read_workbook(file, stream)
            elif archives.is_document(archive):
                yield _refused(file, unsupported.DOCUMENT)
            else:
                members = archives.zip_members(archive, self._allowance)
                yield from self._read_members(file, members, depth, _has_strays(file, archive))

    def _read_members(
        self,
        archive: SourceFile,
        members: Iterable[archives.Member],
        depth: int,
        among_mail: bool = False,
    ) -> Items:
        """Numbers the messages through the whole archive. A problem keeps its member's name."""
        number, is_empty = 0, True
        for name, packed, refusal in members:
            is_empty = False
            listed = folders.list_member(archive, name, among_mail)
            if isinstance(listed, Problem):
                yield listed
            elif packed is None:
                yield Problem(locate(listed.path), refusal)
            else:
                for item in self._read_packed(listed, packed, depth):
                    if isinstance(item, Found):
                        number += 1
                        # A tar is read in one pass, so it shows its mail only as that comes.
                        among_mail = among_mail or starts_as_mail(item.raw)
                        item = replace(item, location=locate(archive.path, number))
                    yield item
        if is_empty:
            yield Problem(
                locate(archive.path), "is an empty archive; there is nothing to read", True
            )

    def _read_packed(self, file: SourceFile, packed: io.BufferedIOBase, depth: int) -> Items:
        unpacked = archives.Unpacked(packed, self._allowance)
        try:
            with io.BufferedReader(unpacked) as stream:
                if stream.peek(1) or not unpacked.is_damaged:
                    yield from self._read(file, stream, depth)
        except archives.TooExpanded:
            raise
        except TextclfError as error:
            yield Problem(locate(file.path), str(error))
        if unpacked.is_damaged:
            yield Problem(locate(file.path), archives.DAMAGED)


def _is_mail(head: bytes, *, expected: bool) -> bool:
    if head.startswith((b"{", b"[")):  # a JSON key can pass for the name of a field
        return False
    fields = leading_fields(head)
    # Each row of a table of mail may start with "Subject:".
    return headers.is_mail(fields) and not (expected and len(dict(fields)) == 1)


def _has_strays(file: SourceFile, archive: "ZipFile") -> bool:
    """Whether a zip holds both tables and mail."""
    listed = ((folders.list_member(file, name), name) for name in archive.namelist())
    files = [(one, name) for one, name in listed if isinstance(one, SourceFile) and one.name]
    return any(strays.is_table(one) for one, _ in files) and any(
        strays.is_mail(one, partial(archive.open, name)) for one, name in files
    )


def _refused(file: SourceFile, reason: str) -> Problem:
    return Problem(locate(file.path), reason, skipped=not file.asked_for)


def _sized_by_position(items: Items, stream: IO[bytes]) -> Items:
    """Progress through an archive is measured in its packed bytes."""
    done = 0
    for item in items:
        # A workbook is loaded at once, so its rows keep their own sizes.
        size = min(item.size, max(stream.tell() - done, 0))
        done += size
        yield item if size == item.size else replace(item, size=size)
