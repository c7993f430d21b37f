"""What mail clients note in a message's headers: starred, answered or deleted."""

import re
from typing import NamedTuple

from textclf.corpora import gmail
from textclf.corpora.records import Problem
from textclf.message import Location

_HEADER_END = re.compile(rb"\n\r?\n")
_NOTE = re.compile(rb"\nX-(Mozilla-Status2?|Status|Gmail-Labels):[ \t]*+(\w*+)")
_HEXADECIMAL = re.compile(rb"[0-9a-fA-F]{4,8}")
_MOZILLA_REPLIED, _MOZILLA_STARRED = 0x0002, 0x0004
# Thunderbird keeps deleted mail in the file, flagged, until the folder is compacted.
_MOZILLA_DELETED = {b"Mozilla-Status": 0x0008, b"Mozilla-Status2": 0x0020_0000}


class State(NamedTuple):
    flagged: bool = False
    deleted: bool = False
    gmail_labels: list[str] | None = None


_UNMARKED = State()


def of(raw: bytes) -> State:
    end = _HEADER_END.search(raw)
    head = b"\n" + (raw[: end.end()] if end else raw)
    notes = _NOTE.findall(head)
    if not notes:
        return _UNMARKED
    flagged, is_deleted, labels = False, False, None
    for name, value in notes:
        if name == b"Gmail-Labels":
            labels = labels or gmail.labels_in(head)
        elif name == b"Status":
            flagged |= value.isupper() and len(value) <= 4 and (b"F" in value or b"A" in value)
        elif _HEXADECIMAL.fullmatch(value):
            flags = int(value, 16)
            is_deleted |= bool(flags & _MOZILLA_DELETED[name])
            if name == b"Mozilla-Status":
                flagged |= bool(flags & (_MOZILLA_REPLIED | _MOZILLA_STARRED))
    return State(flagged or gmail.is_starred(labels or []), is_deleted, labels)


def deleted(location: Location, client: str, size: int = 0) -> Problem:
    reason = f"is marked as deleted by {client}; undelete it there to have it read"
    return Problem(location, reason, skipped=True, size=size)
