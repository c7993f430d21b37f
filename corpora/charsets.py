"""Bytes to text."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

import webencodings  # type: ignore[import-untyped]

# Families that mail uses and browsers dropped. Python's other codecs are not all charsets.
_MAIL_ONLY_LABEL = re.compile(r"(?:cp|ibm)-?\d+|utf-?(?:7|32)|iso-2022-[\w-]+|hz-gb-2312")
# Mailers write these whatever the bytes are.
_EMPTY_LABELS = frozenset({"", "ascii", "us-ascii", "ansi_x3.4-1968", "x-user-defined"})
_EAST_ASIAN = ("gb18030", "big5hkscs", "cp932", "euc_jp", "cp949")
_ASCII_AS_SPACE = bytes.maketrans(bytes(range(0x80)), b" " * 0x80)
# Western words have few accented letters in a row, and a rule drawn with one sign is no word.
_NOT_LATIN = re.compile(
    rb"(?:[\x80-\xff]{2}(?<![\x80-\xbf]{2})){3,}|(?:[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf])+"
)
_EVIDENCE_BYTES = 1 << 16


def decode(data: bytes, label: str = "") -> str:
    """The text of `data` with "\\n" line endings, by its charset label or else by detection."""
    return decode_as(data, codec_for(data, label))


def decode_doubting(data: bytes, label: str) -> tuple[str, str]:
    """The text, and the first reading of it if the bytes contradict that reading."""
    codec = codec_for(data, label)
    text = decode_as(data, codec)
    if text.isascii():
        return text, ""
    if _contradict(data, text, codec):
        better = _detected_codec(data, None if _labelled_codec(label) else _EAST_ASIAN, codec)
    elif codec in _EAST_ASIAN and "\ufffd" in text:  # they read each other with few failures
        better = _detected_codec(data, _EAST_ASIAN, codec)
    else:
        better = codec
    return (text, "") if better == codec else (decode_as(data, better), text)


def decode_as(data: bytes, codec: str) -> str:
    text = data.decode(codec, "replace").removeprefix("\ufeff")
    # UTF-7 has the one decoder that lets lone surrogates through.
    return cleaned(text) if codec == "utf-7" else _plain_lines(text)


def cleaned(text: str) -> str:
    """Text that a library decoded, with "\\n" line endings and nothing that cannot be stored."""
    return _plain_lines(text if text.isascii() else text.encode(errors="replace").decode())


def decode_stream(blocks: Iterable[bytes]) -> Iterator[str]:
    """Like `decode`, a block at a time. The first block that is not ASCII decides the charset."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = None
    for block in blocks:
        if decoder is None and not is_plain_ascii(block):
            decoder = codecs.getincrementaldecoder(codec_for(_evidence(block)))("replace")
        text = decoder.decode(block) if decoder else block.decode("ascii")
        # Files that were joined have a byte order mark at each seam.
        yield newlines.decode(text).replace("\0", "").replace("\ufeff", "")
    yield newlines.decode(decoder.decode(b"", final=True) if decoder else "", final=True)


def lines(text: Iterable[str], limit: int) -> Iterator[str]:
    """Lines with their ends. One that is longer than `limit` may be cut, but stays longer."""
    start = ""
    for piece in text:
        *whole, rest = piece.split("\n")
        for line in whole:
            yield f"{start}{line}\n"
            start = ""
        if len(start) <= limit:
            start += rest
    if start:
        yield start


def codec_for(data: bytes, label: str = "") -> str:
    return _labelled_codec(label) or ("ascii" if is_plain_ascii(data) else _detected_codec(data))


def is_plain_ascii(data: bytes) -> bool:
    # UTF-16 and ISO-2022 can stay within seven bits too, but not without NUL or ESC.
    return data.isascii() and 0x00 not in data and 0x1B not in data


@lru_cache(maxsize=256)
def _labelled_codec(label: str) -> str | None:
    label = label.strip().lower()
    if label in _EMPTY_LABELS or not label.isascii():
        return None
    if label == "utf-16":  # in mail, the byte order mark decides
        return label
    encoding = webencodings.lookup(label)
    if encoding and encoding.name != "replacement":
        # WHATWG reads GBK with the GB18030 decoder; Python's GBK is narrower.
        return "gb18030" if encoding.name == "gbk" else str(encoding.codec_info.name)
    try:
        return codecs.lookup(label).name if _MAIL_ONLY_LABEL.fullmatch(label) else None
    except LookupError:
        return None


def _contradict(data: bytes, text: str, codec: str) -> bool:
    """Mailers put their default label on bytes in any charset."""
    if codec == "cp1252":  # every byte means something in it
        runs = data.translate(_ASCII_AS_SPACE).split()
        return 2 * sum(map(len, _NOT_LATIN.findall(b" ".join(runs)))) > sum(map(len, runs))
    failures = text.count("\ufffd")
    return 3 * failures > len(text) - len(text.encode("ascii", "ignore")) if failures else False


def _detected_codec(data: bytes, among: Iterable[str] | None = None, fallback: str = "") -> str:
    import chardet  # slow to import, and most mail declares its charset

    guess = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data),
        prefer_superset=True,
        compat_names=False,
        include_encodings=among,
        no_match_encoding=None if among else "cp1252",
    )
    return codecs.lookup(guess["encoding"] or fallback or "utf-8").name


def _plain_lines(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "")


def _evidence(block: bytes) -> bytes:
    """The part of a block that says most about its charset."""
    if len(block) > _EVIDENCE_BYTES and 0 not in block:
        block = b"".join(line for line in block.splitlines(True) if not is_plain_ascii(line))
    return block[:_EVIDENCE_BYTES]
