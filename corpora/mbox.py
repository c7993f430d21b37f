"""Mailboxes of many messages in one file, read a block at a time."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from textclf.corpora import gmail, states
from textclf.corpora.headers import FIELD_START
from textclf.corpora.limits import MAX_MESSAGE_BYTES, TOO_LARGE
from textclf.corpora.mail import DATED_ENVELOPE, SNIFFED_BYTES, starts_as_mail
from textclf.corpora.records import (
    Folder,
    Found,
    Problem,
    ReadOptions,
    SourceFile,
    in_folder,
    locate,
)

_DATED = re.compile(rb"%s(%s)?" % (DATED_ENVELOPE, FIELD_START))
# Other writers give no date, or one in a form of their own.
_LOOSE = re.compile(rb"From (?:-?|MAILER-DAEMON|[^\s@]*+@\S++|.{0,300}\d:\d\d.{0,30})[ \r]*+\n")
_ESCAPE = re.compile(rb"\n>(?=>*+From )")
_HEADER_END = re.compile(rb"\n\r?\n")
_CONTENT_LENGTH = re.compile(rb"\nContent-Length: *(\d{1,12})\s", re.IGNORECASE)
_AFTER_BODY = re.compile(rb"[\r\n]{0,4}+(?:(?<=\n)(?=From )|\Z)")
_SUFFIXES = (".mbox", ".mbx")


class Entry(NamedTuple):
    raw: bytes | None  # with its envelope line; None past the size limit
    size: int
    is_last: bool


def recognises(head: bytes) -> bool:
    head = head.removeprefix(codecs.BOM_UTF8).lstrip(b"\r\n")
    return head.startswith(b"From ") and bool(_DATED.match(head) or starts_as_mail(head))


def read(
    file: SourceFile, blocks: Iterable[bytes], options: ReadOptions
) -> Iterator[Found | Problem]:
    own_folders = cache(partial(_folders, file))  # it asks the file system
    for number, (raw, size, is_last) in enumerate(split(blocks), start=1):
        alone = is_last and number == 1
        location = locate(file.path, None if alone else number)
        if raw is None:
            yield Problem(location, TOO_LARGE, size=size)
            continue
        state = states.of(raw)
        if state.deleted:
            yield states.deleted(location, "Thunderbird", size)
            continue
        folders: tuple[Folder, ...] = ()
        if options.uses_folders:
            labels = state.gmail_labels
            folders = own_folders(alone) if labels is None else gmail.folders(labels)
        unescaped = _ESCAPE.sub(b"\n", raw) if b">From " in raw else raw
        yield options.found(location, size, unescaped, folders, flagged=state.flagged)


def split(blocks: Iterable[bytes], limit: int = MAX_MESSAGE_BYTES) -> Iterator[Entry]:
    """Cuts a mailbox at its separator lines. The result does not depend on the blocks' sizes."""
    source = iter(blocks)
    buffer = bytearray()
    searched = 0  # no separator starts before this offset
    dropped = 0  # bytes let go of a message that is too large
    exhausted = False
    while not exhausted:
        block = next(source, None)
        exhausted = block is None
        buffer += block or b""
        # A line is judged only once the headers after it have arrived.
        horizon = len(buffer) if exhausted else max(len(buffer) - SNIFFED_BYTES, 0)
        start = 0
        while 0 <= (found := buffer.find(b"\nFrom ", searched)) < horizon:
            searched = found + 1
            if not _is_separator(buffer, searched) or _is_preamble(buffer, start, searched):
                continue
            end = 0 if dropped else _stated_end(buffer, start, searched)
            if searched < end <= start + limit:
                if end >= horizon and not exhausted:
                    searched = horizon = found  # it is judged again with more at hand
                    break
                if _ends_message(buffer, end):
                    searched = end - 1
                    continue
            size = dropped + searched - start
            raw = memoryview(buffer)[start:searched].tobytes() if size <= limit else None
            yield Entry(raw, size, False)
            start, dropped = searched, 0
        searched = max(searched, horizon)
        if searched - start > limit + SNIFFED_BYTES:
            dropped += searched - SNIFFED_BYTES - start
            start = searched - SNIFFED_BYTES
        del buffer[:start]
        searched -= start
    size = dropped + len(buffer)
    yield Entry(bytes(buffer) if size <= limit else None, size, True)


def is_named_as_mailbox(file: SourceFile) -> bool:
    """Whether the file is a mailbox even if it holds one message or none."""
    name = file.name.lower()
    return name == "mbox" or name.endswith(_SUFFIXES) or _has_summary(file)


def _is_separator(buffer: bytearray, start: int) -> bool:
    """Tells a separator from a line of a body that starts with "From " and was not escaped."""
    if dated := _DATED.match(buffer, start):
        return dated[1] is not None or buffer.endswith((b"\n\n", b"\n\r\n"), 0, start)
    if not _LOOSE.match(buffer, start):
        return False
    next_candidate = buffer.find(b"\nFrom ", start, start + SNIFFED_BYTES)
    end = next_candidate if next_candidate >= 0 else start + SNIFFED_BYTES
    return starts_as_mail(bytes(buffer[start:end]))


def _is_preamble(buffer: bytearray, start: int, end: int) -> bool:
    """Blank lines before the first separator are not a message."""
    return start == 0 and not buffer[:end].removeprefix(codecs.BOM_UTF8).strip()


def _stated_end(buffer: bytearray, start: int, separator: int) -> int:
    """Where Content-Length ends the message at `start`, or 0. Its writers escape nothing."""
    body = _HEADER_END.search(buffer, start, min(separator, start + SNIFFED_BYTES))
    length = body and _CONTENT_LENGTH.search(buffer, start, body.end())
    return body.end() + int(length[1]) if body and length else 0


def _ends_message(buffer: bytearray, end: int) -> bool:
    """A stated length is often wrong, so it counts only if a separator or the end follows."""
    after = _AFTER_BODY.match(buffer, end) if end <= len(buffer) else None
    return after is not None and (after.end() == len(buffer) or _is_separator(buffer, after.end()))


def _folders(file: SourceFile, alone: bool) -> tuple[Folder, ...]:
    if alone and not is_named_as_mailbox(file):
        return in_folder(file.folder)  # a saved message that kept its envelope line
    if file.name == "mbox":  # Apple Mail: Junk.mbox/mbox
        return in_folder(Path(file.path).parent.stem)
    # Thunderbird adds no suffix, so a dot in the name is the folder's own.
    return in_folder(file.name if _has_summary(file) else Path(file.name).stem)


def _has_summary(file: SourceFile) -> bool:
    return os.path.exists(file.path + ".msf")  # noqa: PTH110 (never raises)
