"""What words miss: runs of four characters, and the shapes of headers. These are hashed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from textclf.message import Message
from textclf.sparse import Array, Rows, offsets
from textclf.terms.characters import code_points
from textclf.terms.hashing import Substrings, keys_of, mixed
from textclf.terms.passages import NOWHERE, TEXT, Passage, header_passages, subject_passage

_BITS = 20
GROUPS = 3  # runs in the text, runs in the headers, and shapes
WIDTH = GROUPS << _BITS

# Greetings and signatures tell the most, and the words cover what lies between.
_OPENING, _CLOSING, _HEADER = 1000, 400, 80
_MARKUP_READ, _MARKUP = 3000, 500
_RUN = 4
_PAD = "\0" * (_RUN - 1)  # so that no run reaches into two passages
_TAG = re.compile(r"<[^<>]*>")
_MULTIPLIERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F], np.uint32)


def _table(digit: str, small: str, capital: str) -> Array:
    """Replacements for ASCII. An empty one keeps a letter, in its small form."""

    def replaced(character: str) -> str:
        if character.isalpha():
            return (small if character.islower() else capital) or character.lower()
        return digit if character.isdigit() else " " if character.isspace() else character

    return code_points("".join(replaced(chr(code)) for code in range(128)))


_LETTERS = _table("0", "", "")
_SHAPES = np.append(_table("0", "a", "A"), np.uint32(ord("u")))  # "u" for all beyond ASCII


class Scope(NamedTuple):
    headers: bool
    ignored_fields: frozenset[str]


@dataclass(frozen=True)
class Occurrences:
    """Where the patterns of one group stand. Places count from the start of their passage."""

    passages: list[Passage]
    column: Array
    passage: Array
    start: Array
    end: Array
    whole: bool  # each pattern is a whole passage


class _Joined:
    def __init__(self, by_message: list[list[Passage]], group: int) -> None:
        self.passages = [found for passages in by_message for found in passages]
        self.group, self.count = group, len(by_message)
        texts = [found[1] for found in self.passages]
        self.codes = code_points(_PAD.join(["", *texts, ""]))
        lengths = np.fromiter(map(len, texts), np.int64, len(texts)) + len(_PAD)
        self.starts = offsets(lengths) + len(_PAD)
        self.owners = np.repeat(np.arange(self.count), [len(found) for found in by_message])
        self._found: list[tuple[Array, Array, Array | None]] = []

    def add_runs(self, stream: tuple[Array, Array], salt: int) -> "_Joined":
        codes, kept = stream
        runs = max(0, len(codes) - _RUN + 1)
        hashes = np.full(runs, salt, np.uint32)
        for shift in range(_RUN):
            hashes += codes[shift : shift + runs] * _MULTIPLIERS[shift]
        hashes ^= hashes >> 15
        hashes *= _MULTIPLIERS[1]
        # A run belongs to the passage of its last character.
        counts = np.diff(np.searchsorted(kept, self.starts))
        self._found.append((hashes >> (32 - _BITS), counts, kept))
        return self

    def add_wholes(self, stream: tuple[Array, Array]) -> "_Joined":
        codes, kept = stream
        bounds = np.searchsorted(kept, self.starts)
        hashes = Substrings(codes).hashes(bounds[:-1], bounds[1:])
        names = keys_of([found[0] for found in self.passages])
        follows = np.diff(self.owners, prepend=-1) == 0
        # Each passage's shape, and then which name comes before its own.
        for keys in (mixed(hashes + names), mixed(mixed(np.roll(names, 1) * follows) + names)):
            self._found.append(
                ((keys >> (64 - _BITS)).astype(np.uint32), np.ones(len(keys), int), None)
            )
        return self

    def letters(self) -> tuple[Array, Array]:
        codes = np.where(self.codes < 128, _LETTERS.take(self.codes, mode="clip"), self.codes)
        return _collapsed(codes, codes == ord(" "))

    def shapes(self) -> tuple[Array, Array]:
        codes = _SHAPES.take(self.codes, mode="clip")
        return _collapsed(codes, codes != 0)

    def rows(self) -> Rows:
        owners = np.concatenate(
            [np.repeat(self.owners.astype(np.int32), counts) for _, counts, _ in self._found]
        )
        hashes = np.concatenate([hashes for hashes, _, _ in self._found])
        rows = Rows.tally(owners, hashes, self.count, _BITS)
        return Rows.without_values(rows.starts, rows.columns + (self.group << _BITS))

    def occurrences(self) -> Occurrences:
        passages, starts, ends = [], [], []
        for _, counts, kept in self._found:
            passage = np.repeat(np.arange(len(counts)), counts)
            origin, length = self.starts[passage], np.diff(self.starts)[passage] - len(_PAD)
            if kept is None:
                start, end = origin, origin + length
            else:
                start, end = kept[: len(passage)], np.append(kept, len(self.codes))[_RUN:]
            passages.append(passage)
            starts.append(np.clip(start - origin, 0, length))
            ends.append(np.clip(end - origin, 0, length))
        passage, start, end = map(np.concatenate, (passages, starts, ends))
        whole = self._found[0][2] is None
        hashes = np.concatenate([hashes for hashes, _, _ in self._found]).astype(np.int32)
        return Occurrences(
            self.passages, hashes + (self.group << _BITS), passage, start, end, whole
        )


def _collapsed(codes: Array, collapsible: Array) -> tuple[Array, Array]:
    """The codes without repeats of the collapsible ones, and where each came from."""
    repeated = np.zeros(len(codes), bool)
    repeated[1:] = collapsible[1:] & (codes[1:] == codes[:-1])
    kept = np.flatnonzero(~repeated)
    codes = codes[kept]
    # Nor does blank space at either end of a passage count.
    outer = np.zeros(len(codes), bool)
    outer[1:-1] = (codes[1:-1] == ord(" ")) & ((codes[:-2] == 0) | (codes[2:] == 0))
    return codes[~outer], kept[~outer]


def _text_passages(message: Message) -> list[Passage]:
    text, (_, subject, number, _) = message.text, subject_passage(message)
    found: list[Passage] = [("", subject[:_OPENING], number, 0)]
    if len(text) <= _OPENING + _CLOSING:
        found.append(("", text, TEXT, 0))
    else:
        found += [
            ("", text[:_OPENING], TEXT, 0),
            ("", text[-_CLOSING:], TEXT, len(text) - _CLOSING),
        ]
    return [passage for passage in found if passage[1]]


def _header_passages(message: Message, scope: Scope) -> tuple[list[Passage], ...]:
    """Those for runs, and those for shapes."""
    if not scope.headers:
        return [], []
    values: list[Passage] = [
        (name, value[:_HEADER], number, 0)
        for name, value, number, _ in header_passages(message)
        if name not in scope.ignored_fields
    ]
    parts = [(f"parts>{part.content_type}>{part.shown}", "", NOWHERE, 0) for part in message.parts]
    runs = [passage for passage in values if passage[1]]
    for part in message.parts:
        if part.content_type == "text/html" and "html" not in scope.ignored_fields:
            runs.append(
                ("html", "".join(_TAG.findall(part.text, 0, _MARKUP_READ))[:_MARKUP], NOWHERE, 0)
            )
            break
    return runs, values + parts


def _groups(messages: Sequence[Message], scope: Scope) -> list[_Joined]:
    headers = [_header_passages(message, scope) for message in messages]
    text = _Joined([_text_passages(message) for message in messages], 0)
    runs, shapes = (_Joined([found[at] for found in headers], 1 + at) for at in range(2))
    return [
        text.add_runs(text.letters(), 0).add_runs(text.shapes(), 1),
        runs.add_runs(runs.letters(), 0),
        shapes.add_wholes(shapes.shapes()),
    ]


def pattern_rows(messages: Sequence[Message], scope: Scope) -> tuple[Rows, ...]:
    """For each group, which patterns each message has."""
    return tuple(group.rows() for group in _groups(messages, scope))


def pattern_occurrences(message: Message, scope: Scope) -> list[Occurrences]:
    return [group.occurrences() for group in _groups([message], scope)]
