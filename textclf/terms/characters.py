"""What each character does in a word, and how a word is normalised."""

import re
import unicodedata

import numpy as np

from textclf.sparse import Array

GAP, LETTER, APOSTROPHE, HOST_JOINER, MARK, SYMBOL, UNSPACED = range(1, 8)

# Thai and Lao, Myanmar, Khmer, kana and Han: scripts that put no spaces between words.
_UNSPACED_BLOCKS = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x3007),
    (0x3040, 0x30FF),
    (0x31F0, 0x31FF),
    (0x3400, 0x9FFF),
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9D),
    (0x20000, 0x323AF),
)
# Spam hides these inside words, and they change nothing that a reader sees.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]"
)
_HALF_WIDTH_VOICING = "\uff9e\uff9f"

# Filled as characters are met: classifying all of Unicode would add a second to every start.
_kinds = np.zeros(0x110000, np.uint8)


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def text_of(codes: Array) -> str:
    return codes.tobytes().decode("utf-32-le")


def lower_ascii(codes: Array) -> Array:
    lowered: Array = codes | (codes - 65 < 26).view(np.uint8) * np.uint8(32)
    return lowered


def kinds_of(codes: Array) -> Array:
    kinds = _kinds.take(codes, mode="clip")  # which spares a check of each index
    if kinds.all():
        return kinds
    for code in np.flatnonzero(np.bincount(codes[kinds == 0])).tolist():
        _kinds[code] = _kind(chr(code))
    return _kinds.take(codes)


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] == "M" or character in _HALF_WIDTH_VOICING or _INVISIBLE.match(character):
        return MARK
    if category[0] in "LN":
        unspaced = any(low <= ord(character) <= high for low, high in _UNSPACED_BLOCKS)
        return UNSPACED if unspaced else LETTER
    if character in "'\u2019":
        return APOSTROPHE
    if character in ".-_":
        return HOST_JOINER
    return SYMBOL if category in ("Sc", "So") and character != "\ufffd" else GAP


def normalised(word: str) -> str:
    """One spelling for every case, width and composition of a word, or of lines of words."""
    visible = _INVISIBLE.sub("", word).replace("\u2019", "'")
    folded = unicodedata.normalize("NFKC", visible).casefold()
    # Folding İ leaves a dot that the i of the same word in small letters does not have.
    return unicodedata.normalize("NFKC", folded.replace("i\u0307", "i"))
