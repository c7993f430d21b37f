"""64-bit keys for any number of substrings of a text, in a few array passes."""

import zlib
from functools import cache

import numpy as np

from textclf.sparse import Array, offsets
from textclf.terms.characters import code_points

_BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(_BASE, -1, 2**64)


@cache
def _powers(base: int, bits: int) -> Array:
    powers = np.full(1 << bits, base, np.uint64)
    powers[0] = 1
    return np.cumprod(powers)


class Substrings:
    """A polynomial hash of every prefix of a text, from which any substring's follows."""

    def __init__(self, codes: Array) -> None:
        self._bits = len(codes).bit_length()
        self._prefixes = np.zeros(len(codes) + 1, np.uint64)
        np.multiply(codes, _powers(_BASE, self._bits)[: len(codes)], out=self._prefixes[1:])
        np.cumsum(self._prefixes, out=self._prefixes)

    def hashes(self, starts: Array | slice, ends: Array | slice) -> Array:
        hashes: Array = self._prefixes[ends] - self._prefixes[starts]
        hashes *= _powers(_INVERSE, self._bits)[starts]
        return hashes


def mixed(hashes: Array) -> Array:
    """Spreads every bit of a hash over all 64, one to one."""
    keys: Array = hashes ^ (hashes >> 31)
    keys *= np.uint64(0xD6E8FEB86659FD93)
    keys ^= keys >> 29
    return keys


def hashes_of(words: list[str]) -> Array:
    bounds = offsets(np.fromiter(map(len, words), np.int64, len(words)))
    return Substrings(code_points("".join(words))).hashes(bounds[:-1], bounds[1:])


def shifts_of(words: list[str]) -> Array:
    """The hash of a word and then another is its own, plus its shift times the other's."""
    return np.array([pow(_BASE, len(word), 2**64) for word in words], np.uint64)


def keys_of(words: list[str]) -> Array:
    return mixed(hashes_of(words))


def field_key(field: str) -> int:
    """0 for bare words."""
    return zlib.crc32(field.encode())
