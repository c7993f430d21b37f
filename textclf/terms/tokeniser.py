"""Splits one message or a thousand into terms, as array operations over their joined text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from textclf.message import Message
from textclf.sparse import Array, Rows, groups, offsets
from textclf.terms import characters
from textclf.terms.characters import APOSTROPHE, HOST_JOINER, LETTER, MARK, SYMBOL, UNSPACED
from textclf.terms.hashing import Substrings
from textclf.terms.passages import Passage, passages
from textclf.terms.sketches import sketch
from textclf.terms.spelling import Prefixes, Words, as_terms
from textclf.terms.vocabulary import Terms

VERSION = 2  # raise it whenever a message would get other terms: derived files carry it
LONGEST_WORD = 64  # longer runs are encoded data, not words
_WINDOW = 1 << 16  # characters at a time, so that the temporaries stay in the processor's cache


@dataclass(frozen=True)
class Counted:
    """How often each message of a batch has each term. Columns index `terms`."""

    terms: Terms
    rows: Rows

    def sketches(self) -> Array:
        return sketch(self.rows, self.terms)


@dataclass(frozen=True)
class Occurrences:
    """Every occurrence of a term in a batch of messages."""

    terms: Terms  # in the order of their keys
    first_passages: Array  # of each message, and then the end
    passage_starts: Array  # in the joined text
    term: Array
    passage: Array
    start: Array  # in the joined text
    end: Array

    def message(self) -> Array:
        """The message of each occurrence."""
        counts = np.diff(self.first_passages)
        owners: Array = np.repeat(np.arange(len(counts), dtype=np.int32), counts)[self.passage]
        return owners

    def spans(self, chosen: Array | slice) -> Iterator[tuple[int, int, int]]:
        """The passage of each chosen occurrence, and its start and end there."""
        passage = self.passage[chosen]
        start, end = (
            edge[chosen] - self.passage_starts[passage] for edge in (self.start, self.end)
        )
        return zip(passage.tolist(), start.tolist(), end.tolist(), strict=True)

    def counted(self) -> Counted:
        messages, bits = len(self.first_passages) - 1, len(self.terms).bit_length()
        rows = Rows.tally(self.message(), self.term, messages, bits)
        if rows.values.max(initial=0) <= np.iinfo(np.int16).max:  # a quarter off the index's size
            rows = rows.with_values(rows.values.astype(np.int16))
        return Counted(self.terms, rows)


@dataclass(frozen=True)
class Tokens(Occurrences):
    """The occurrences, with the passages that they stand in."""

    passages: list[Passage]


def tokenise(messages: Iterable[Message], stemming: str | None = None) -> Tokens:
    """`stemming` names the language of a Snowball stemmer for the bare words."""
    by_message = list(map(passages, messages))
    found = _occurrences(by_message, stemming)
    return Tokens(**vars(found), passages=list(chain.from_iterable(by_message)))


def count_terms(messages: Iterable[Message], stemming: str | None = None) -> Counted:
    """Holds one message at a time, so that a stream of them stays in the processor's cache."""
    return _occurrences(map(passages, messages), stemming).counted()


def _occurrences(by_message: Iterable[list[Passage]], stemming: str | None) -> Occurrences:
    numbers = defaultdict(count(1).__next__, {"": 0})
    joined, firsts = [], [0]
    field_list: list[int] = []
    length_list: list[int] = []
    for found in by_message:
        names, texts, _, _ = zip(*found, strict=True)
        field_list += map(numbers.__getitem__, names)
        length_list += map(len, texts)
        joined.append("\n".join(texts))
        firsts.append(len(field_list))
    fields, lengths = np.array(field_list, np.int32), np.array(length_list, np.int64) + 1
    bounds, text = offsets(lengths), "\n".join([*joined, ""])
    codes = characters.code_points(text)

    in_field = np.repeat(fields > 0, lengths)
    words = [_words(codes[span], in_field[span], span.start) for span in _windows(text)]
    start, end, hashes = (np.concatenate(column) for column in zip(*words, strict=True))
    counts = np.diff(np.searchsorted(start, bounds))
    passage = np.repeat(np.arange(len(fields), dtype=np.int32), counts)

    prefixes = Prefixes(list(numbers))
    keys = prefixes.keys(np.repeat(fields, counts), hashes)
    chosen, written = _group(keys)
    spelled = Words.cut(codes, start[chosen], end[chosen], fields[passage[chosen]])
    terms, term = as_terms(spelled, keys[chosen], prefixes, stemming)
    return Occurrences(terms, np.array(firsts), bounds, term.take(written), passage, start, end)


def _windows(text: str) -> Iterator[slice]:
    first = 0
    while len(text) - first > _WINDOW:
        limit = first + _WINDOW
        # Looking forward makes the cut a property of the text there, not of the batch around it.
        stop = text.find("\n", limit)
        space = text.find(" ", limit, stop)
        stop = (stop if space < 0 else space) + 1
        yield slice(first, stop)
        first = stop
    yield slice(first, len(text))


def _words(codes: Array, in_field: Array, offset: int) -> tuple[Array, Array, Array]:
    """The start, end and hash of each word, symbol, unspaced character and pair of those."""
    kinds = characters.kinds_of(codes)
    is_mark = kinds == MARK
    has_marks = is_mark.any()
    if has_marks:  # a mark belongs to the character before it
        kinds = kinds[np.maximum.accumulate(np.where(is_mark, 0, np.arange(len(kinds))))]
    inside = np.zeros(len(kinds) + 2, bool)
    inside[1:-1] = kinds == LETTER
    joiner = (kinds == APOSTROPHE) | (in_field & (kinds == HOST_JOINER))
    inside[1:-1] |= joiner & inside[:-2] & inside[2:]
    edges = np.flatnonzero(inside[1:] != inside[:-1])
    starts, ends = edges[::2], edges[1::2]

    single = np.flatnonzero((kinds >= SYMBOL) & ~is_mark)
    if len(single):
        after = single + 1
        if has_marks:
            unmarked = np.flatnonzero(~is_mark)
            after = unmarked[np.searchsorted(unmarked, after)]
        unspaced = kinds[single] == UNSPACED
        paired = np.flatnonzero(unspaced[:-1] & unspaced[1:] & (after[:-1] == single[1:]))
        starts = np.concatenate([starts, single, single[paired]])
        ends = np.concatenate([ends, after, after[paired + 1]])
        order = np.argsort(starts, kind="stable")
        starts, ends = starts[order], ends[order]
    short = ends - starts <= LONGEST_WORD
    if not short.all():
        starts, ends = starts[short], ends[short]
    hashes = Substrings(characters.lower_ascii(codes)).hashes(starts, ends)
    return starts + offset, ends + offset, hashes


def _group(keys: Array) -> tuple[Array, Array]:
    """One index per group of equal keys, and each key's group.

    Keys that agree in their high bits alone may split a group; `as_terms` joins it again.
    """
    low = np.uint64((1 << len(keys).bit_length()) - 1)
    packed = keys & ~low
    packed |= np.arange(len(keys), dtype=np.uint64)
    packed.sort()
    packed &= low
    order = packed.view(np.int64)
    return groups(keys.take(order), order)
