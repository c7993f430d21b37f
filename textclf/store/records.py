"""A message in the form in which it is written to the database."""

from typing import NamedTuple

import msgpack
import zstandard

from textclf.errors import Damaged
from textclf.message import Message, Part
from textclf.store.senders import Sender, sender_of

_OPENING = 120  # characters


class Record(NamedTuple):
    digest: bytes
    date: int | None
    sender: str
    subject: str
    opening: str
    packed: bytes
    key: str  # a table row's id, or empty
    origin: Sender
    outline: bytes  # the digest less the attachments' content; empty without attachments
    is_partial: bool  # its large attachments were left on the server


def records(messages: list[Message]) -> list[Record]:
    compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)
    pack = msgpack.Packer().pack
    return [
        Record(
            message.digest,
            int(date.timestamp()) if (date := message.arrival) else None,
            message.sender,
            message.subject,
            "" if message.subject else " ".join(message.text[: 4 * _OPENING].split())[:_OPENING],
            compressor.compress(pack(_fields(message))),
            message.key,
            sender_of(message),
            outline := _outline(message),
            bool(outline and message.header("x-textclf-attachments")),
        )
        for message in messages
    ]


def _outline(message: Message) -> bytes:
    if not any(part.checksum for part in message.parts):
        return b""
    # A forwarded message's heading has a checksum too, of headers that are always fetched.
    parts = (part if part.text else part._replace(checksum="") for part in message.parts)
    return Message(message.headers, tuple(parts)).digest


def unpack(packed: list[bytes]) -> list[Message]:
    decompressor = zstandard.ZstdDecompressor()
    try:
        fields = [msgpack.unpackb(decompressor.decompress(one), use_list=False) for one in packed]
    except zstandard.ZstdError as error:
        raise Damaged(f"A stored message is damaged; {Damaged.WAY_OUT}.") from error
    return [
        Message(headers, tuple(Part(*part) for part in parts), *of_row)
        for headers, parts, *of_row in fields
    ]


def _fields(message: Message) -> tuple[object, ...]:
    of_row = (message.key, message.columns, message.repeat)
    return (message.headers, message.parts, *(of_row if any(of_row) else ()))
