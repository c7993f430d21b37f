"""Turns messages, stored or not, into what the models take."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from textclf.message import Message
from textclf.models.base import Examples
from textclf.models.catalogue import USES_FEATURES
from textclf.progress import Progress
from textclf.settings import Settings
from textclf.sparse import BLOCK, Array, Growing, Rows
from textclf.store import messages
from textclf.store.database import Database
from textclf.store.records import unpack
from textclf.terms import patterns
from textclf.terms.ignoring import Ignored, blanked
from textclf.terms.index import TermIndex
from textclf.terms.tokeniser import Counted, count_terms
from textclf.workspace.workers import in_order

WORD_GROUPS = 2  # bare words and terms with a field, which come before the groups of patterns
_BATCH = 500  # messages


@dataclass(frozen=True)
class Digested:
    """All that the models need of some messages, and that a worker can find out alone."""

    counted: Counted
    patterns: tuple[Rows, ...]


def for_patterns(batch: Sequence[Message], settings: Settings) -> list[Message]:
    """The messages less what is ignored, which must not come back as runs of letters."""
    return blanked(batch, Ignored(settings.ignored).keys, settings.stemming)


def pattern_scope(settings: Settings) -> patterns.Scope:
    return patterns.Scope(settings.terms == "all", Ignored(settings.ignored).fields)


def patterns_of(settings: Settings, batch: Sequence[Message]) -> tuple[Rows, ...]:
    if settings.model not in USES_FEATURES:
        return ()
    return patterns.pattern_rows(for_patterns(batch, settings), pattern_scope(settings))


def _stored_patterns(settings: Settings, packed: list[bytes]) -> tuple[Rows, ...]:
    return patterns_of(settings, unpack(packed))


def digest(settings: Settings, batch: Sequence[Message]) -> Digested:
    return Digested(count_terms(batch, settings.stemming), patterns_of(settings, batch))


def _word_groups(counts: Rows, fields: Array) -> tuple[Rows, Rows]:
    words = Rows.without_values(counts.starts, counts.columns + patterns.WIDTH)
    return words.keep(fields == 0), words.keep(fields != 0)


def _joined(blocks: Iterable[tuple[Rows, ...]], count: int, groups: int) -> tuple[Rows, ...]:
    joined = [Growing(count) for _ in range(groups)]
    for block in blocks:
        for growing, rows in zip(joined, block, strict=True):
            growing.add(rows)
    return tuple(growing.rows() for growing in joined)


def _wanted(settings: Settings, fields: Array, is_ignored: Array) -> Array:
    wanted: Array = ~is_ignored & ~Ignored(settings.ignored).in_fields(fields)
    return wanted & (fields == 0) if settings.terms == "body" else wanted


def outside(index: TermIndex, settings: Settings, digested: Digested) -> tuple[Examples, Array]:
    """Messages that need not be stored, and which of their own terms each entry counts."""
    terms, rows = digested.counted.terms, digested.counted.rows
    wanted = _wanted(settings, terms.fields, np.isin(terms.keys, Ignored(settings.ignored).keys))
    if not wanted.all():
        rows = rows.keep(wanted[rows.columns])
    counts = rows.with_columns(index.columns_of(terms)[rows.columns])
    words = _word_groups(counts, terms.fields[rows.columns]) if digested.patterns else ()
    return Examples.new(counts, (*words, *digested.patterns)), rows.columns


def _pattern_blocks(
    database: Database, settings: Settings, ids: list[int], progress: Progress
) -> Iterator[tuple[Rows, ...]]:
    batches = (
        messages.packed(database, ids[at : at + _BATCH]) for at in range(0, len(ids), _BATCH)
    )
    for done, block in enumerate(in_order(partial(_stored_patterns, settings), batches)):
        progress("Reading patterns", done * _BATCH, len(ids))
        yield block


def stored(
    database: Database, index: TermIndex, settings: Settings, ids: Array, classes: Array
) -> Examples:
    """All that comes from the index; `with_patterns` completes them."""
    counts, listed = index.rows(ids - 1), ids.tolist()
    if settings.ignored or settings.terms == "body":
        is_ignored = np.isin(counts.columns, index.find(Ignored(settings.ignored).keys))
        counts = counts.keep(_wanted(settings, index.fields(counts.columns), is_ignored))
    features: tuple[Rows, ...] = ()
    if settings.model in USES_FEATURES:
        # Larger than the vocabulary, so that the index looks the fields up directly.
        blocks = (block for _, block in counts.chunks(max(BLOCK, 2 * index.width)))
        words = (_word_groups(block, index.fields(block.columns)) for block in blocks)
        features = _joined(words, len(ids), WORD_GROUPS)
    hashes, times = messages.hashes(database, listed), messages.times(database, listed)
    sketches = index.sketches(ids - 1)
    return Examples(counts, ids, classes.astype(np.int64), hashes, sketches, times, features)


def with_patterns(
    database: Database, settings: Settings, examples: Examples, progress: Progress
) -> Examples:
    if settings.model not in USES_FEATURES:
        return examples
    blocks = _pattern_blocks(database, settings, examples.ids.tolist(), progress)
    found = _joined(blocks, len(examples), patterns.GROUPS)
    return replace(examples, features=examples.features + found)
