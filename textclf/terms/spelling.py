"""From the words of a batch as they are written to the terms that they stand for."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from textclf.sparse import Array, groups, offsets, ranges
from textclf.terms.characters import code_points, lower_ascii, normalised, text_of
from textclf.terms.hashing import field_key, hashes_of, mixed, shifts_of
from textclf.terms.vocabulary import Terms


class Prefixes:
    """What stands before the words of each field of a batch. Field 0 has the bare words."""

    def __init__(self, fields: list[str]) -> None:
        prefixes = [field and normalised(f"{field}:") for field in fields]
        self.field_keys = np.array(list(map(field_key, fields)), np.uint32)
        self.codes = code_points("".join(prefixes))
        self.bounds = offsets(np.array(list(map(len, prefixes))))
        self._hashes, self._shifts = hashes_of(prefixes), shifts_of(prefixes)

    def keys(self, fields: Array, hashes: Array) -> Array:
        """Of the whole terms, from the hashes of their words."""
        whole = self._shifts.take(fields)
        whole *= hashes
        whole += self._hashes.take(fields)
        return mixed(whole)


class Words(NamedTuple):
    codes: Array  # a line for each word
    bounds: Array
    fields: Array

    @classmethod
    def cut(cls, text: Array, starts: Array, ends: Array, fields: Array) -> "Words":
        lengths = ends - starts + 1
        codes, bounds = lower_ascii(text.take(ranges(starts, lengths))), offsets(lengths)
        codes[bounds[1:] - 1] = ord("\n")
        return cls(codes, bounds, fields)


def as_terms(
    words: Words, keys: Array, prefixes: Prefixes, stemming: str | None
) -> tuple[Terms, Array]:
    """The distinct terms, and the term of each word. `keys` are of the words as they stand."""
    starts, lengths, keys = words.bounds[:-1].copy(), np.diff(words.bounds), keys.copy()
    may_change = (words.fields == 0) & bool(stemming)
    may_change[np.searchsorted(starts, np.flatnonzero(words.codes > 127), "right") - 1] = True
    changing = np.flatnonzero(may_change)
    fields = words.fields[changing]
    written = text_of(words.codes.take(ranges(starts[changing], lengths[changing])))
    respelled = normalised(written).split("\n")[:-1]
    if stemming:
        stem, pairs = _stemmer(stemming), zip(respelled, fields.tolist(), strict=True)
        respelled = [word if field else stem(word) for word, field in pairs]
    keys[changing] = prefixes.keys(fields, hashes_of(respelled))
    lengths[changing] = np.fromiter(map(len, respelled), np.int64, len(respelled)) + 1
    starts[changing] = len(words.codes) + offsets(lengths[changing])[:-1]

    order = np.argsort(keys, kind="stable")  # which is quick where most are in order
    members, term = groups(keys[order], order)
    fields = words.fields[members]
    codes = np.concatenate([prefixes.codes, words.codes, code_points("\n".join([*respelled, ""]))])
    firsts = np.column_stack([prefixes.bounds[fields], starts[members] + len(prefixes.codes)])
    sizes = np.column_stack([np.diff(prefixes.bounds)[fields], lengths[members]])
    lines = text_of(codes.take(ranges(firsts.ravel(), sizes.ravel())))
    return Terms.spelled(keys[members], prefixes.field_keys[fields], lines), term


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer  # NLTK takes seconds to import

    return lru_cache(1 << 17)(SnowballStemmer(language).stem)
