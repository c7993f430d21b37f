"""Writes an Outlook item as a mail, so that it is parsed like any other."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import quote

from textclf.corpora import charsets, headers
from textclf.corpora.records import Found, Problem, ReadOptions, SourceFile, in_folder
from textclf.message import Location


class Tag(IntEnum):
    """The properties that are read, numbered as in [MS-OXPROPS]."""

    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DISPLAY_CC = 0x0E03
    DISPLAY_TO = 0x0E04
    DELIVERY_TIME = 0x0E06
    ATTACHMENT_SIZE = 0x0E20
    BODY = 0x1000
    COMPRESSED_RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    LAST_VERB = 0x1081
    FLAG_STATUS = 0x1090
    DISPLAY_NAME = 0x3001
    ADDRESS = 0x3003
    SHORT_FILENAME = 0x3704
    FILENAME = 0x3707
    MIME_TYPE = 0x370E
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    MESSAGE_CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


TAGS = frozenset(map(int, Tag))
# Strings in a code page stay bytes until the code page is known.
Properties = dict[int, int | str | bytes]


class Attachment(NamedTuple):
    properties: Properties
    item: "Item | None" = None  # a forwarded message
    entity: bytes = b""  # the MIME of a signed message


class Item(NamedTuple):
    properties: Properties
    recipients: Sequence[Properties] = ()
    attachments: Sequence[Attachment] = ()


SIGNED = "multipart/signed"
INTEGER_BYTES = {0x0003: 4, 0x0040: 8}  # by property type: a number and a time
_UNICODE = 0x001F
_FLAGGED, _REPLIES = 2, (102, 103)
_TO, _CC = 1, 2
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)
_NOT_MAIL = (
    *("ipm.appointment", "ipm.contact", "ipm.distlist", "ipm.task", "ipm.stickynote"),
    *("ipm.activity", "ipm.microsoft.", "ipm.configuration"),
)
_CODE_PAGES = {
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
    **dict.fromkeys((50220, 50221, 50222), "iso-2022-jp"),
    **dict.fromkeys((936, 54936), "gb18030"),
    **{20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp", 51949: "euc-kr", 65001: "utf-8"},
}


def value(kind: int, data: bytes) -> int | str | bytes:
    if kind in INTEGER_BYTES:
        return int.from_bytes(data[: INTEGER_BYTES[kind]], "little")
    return charsets.decode_as(data, "utf-16-le") if kind == _UNICODE else data


def is_mail(properties: Properties) -> bool:
    return not text(properties, Tag.MESSAGE_CLASS).lower().startswith(_NOT_MAIL)


def found(
    item: Item, location: Location, file: SourceFile, options: ReadOptions
) -> Found | Problem:
    properties = item.properties
    if not is_mail(properties):
        reason = "is an Outlook contact, appointment, task or note; only mail is read"
        return Problem(location, reason, skipped=True)
    flagged = (
        properties.get(Tag.FLAG_STATUS) == _FLAGGED or properties.get(Tag.LAST_VERB) in _REPLIES
    )
    raw = _as_mail(item)
    return options.found(
        location, len(raw), raw, in_folder(file.folder), file.stated_label, flagged=flagged
    )


def text(properties: Properties, *tags: Tag, code_page: Tag = Tag.MESSAGE_CODE_PAGE) -> str:
    """The first of these properties that holds any text."""
    for tag in tags:
        held = properties.get(tag)
        if isinstance(held, bytes):
            page = properties.get(code_page)
            label = _CODE_PAGES.get(page, f"cp{page}") if isinstance(page, int) else ""
            held = charsets.decode_doubting(held.rstrip(b"\0"), label)[0]
        if isinstance(held, str) and held.strip():
            return held
    return ""


def _as_mail(item: Item) -> bytes:
    head = "".join(f"{name}: {' '.join(value.split())}\n" for name, value in _fields(item))
    entities = [*_body(item.properties), *map(_attachment, item.attachments)]
    if signed := [attached.entity for attached in item.attachments if attached.entity]:
        entities = signed
    return f"{head}MIME-Version: 1.0\n".encode() + _multipart("mixed", entities)


def _fields(item: Item) -> list[headers.Field]:
    """The headers that it arrived with. Drafts and a company's own mail have none."""
    properties = item.properties
    written = text(properties, Tag.TRANSPORT_HEADERS).lstrip().encode()
    if written.startswith(b"Microsoft Mail Internet Headers"):
        written = written.partition(b"\n")[2]
    fields = [
        (name, headers.to_bytes(held).decode(errors="replace"))
        for name, held in headers.split_fields(written, 0, len(written))[0]
        if not name.startswith("content-") and name != "mime-version"
    ]
    subject = text(properties, Tag.SUBJECT)
    authors = (Tag.AUTHOR_SMTP_ADDRESS, Tag.AUTHOR_ADDRESS)
    senders = (Tag.SENDER_SMTP_ADDRESS, Tag.SENDER_ADDRESS)
    own = {
        "from": _mailbox(properties, (Tag.AUTHOR_NAME, Tag.SENDER_NAME), (*authors, *senders)),
        "to": _recipients(item, _TO) or text(properties, Tag.DISPLAY_TO),
        "cc": _recipients(item, _CC) or text(properties, Tag.DISPLAY_CC),
        # In a .pst, two leading characters may give the length of a prefix such as "Re: ".
        "subject": subject[2:] if subject.startswith("\x01") else subject,
        "date": _date(properties),
        "message-id": text(properties, Tag.MESSAGE_ID),
    }
    present = {name for name, held in fields if held}
    missing = {name: held for name, held in own.items() if held and name not in present}
    return [*missing.items(), *fields]


def _recipients(item: Item, kind: int) -> str:
    return ", ".join(
        _mailbox(recipient, (Tag.DISPLAY_NAME,), (Tag.SMTP_ADDRESS, Tag.ADDRESS))
        for recipient in item.recipients
        if recipient.get(Tag.RECIPIENT_TYPE) == kind
    )


def _mailbox(properties: Properties, names: tuple[Tag, ...], addresses: tuple[Tag, ...]) -> str:
    name = text(properties, *names).replace('"', "")
    # Exchange's own addresses are directory paths.
    address = next((held for tag in addresses if "@" in (held := text(properties, tag))), "")
    return f'"{name}" <{address}>' if address and name not in ("", address) else address or name


def _date(properties: Properties) -> str:
    from email.utils import format_datetime  # slow to import

    ticks = properties.get(Tag.SUBMIT_TIME) or properties.get(Tag.DELIVERY_TIME)
    with suppress(OverflowError):
        if isinstance(ticks, int):
            return format_datetime(_EPOCH + timedelta(microseconds=ticks // 10))
    return ""


def _body(properties: Properties) -> list[bytes]:
    plain = text(properties, Tag.BODY)
    html = text(properties, Tag.HTML, code_page=Tag.INTERNET_CODE_PAGE)
    rtf = properties.get(Tag.COMPRESSED_RTF)
    if not plain and not html and isinstance(rtf, bytes):
        plain = _rtf_text(rtf)
    alternatives = [
        f"Content-Type: text/{subtype}; charset=utf-8\n\n{body}".encode()
        for subtype, body in (("plain", plain), ("html", html))
        if body
    ]
    return [_multipart("alternative", alternatives)]


def _rtf_text(compressed: bytes) -> str:
    from compressed_rtf import decompress  # type: ignore[import-untyped]
    from striprtf.striprtf import rtf_to_text

    try:
        rtf = decompress(compressed).decode("cp1252", "replace")
        found = rtf_to_text(rtf, errors="replace")  # type: ignore[no-untyped-call]
    except Exception:  # what the first library raises for damage; the headers are still a message
        return ""
    # RTF spells a character outside the basic plane as two surrogates.
    return charsets.decode_as(found.encode("utf-16-le", "surrogatepass"), "utf-16-le")


def _attachment(attachment: Attachment) -> bytes:
    if attachment.item:
        return b"Content-Type: message/rfc822\n\n" + _as_mail(attachment.item)
    properties = attachment.properties
    media_type = "".join(text(properties, Tag.MIME_TYPE).split())
    if not media_type or media_type.lower().startswith(("multipart", "message")):
        media_type = "application/octet-stream"
    name = quote(text(properties, Tag.FILENAME, Tag.SHORT_FILENAME, Tag.DISPLAY_NAME))
    size = properties.get(Tag.ATTACHMENT_SIZE, 0)  # stands for the content, which is never loaded
    disposition = f"attachment; filename*=utf-8''{name}"
    return f"Content-Type: {media_type}\nContent-Disposition: {disposition}\n\n{size!r}".encode()


def _multipart(subtype: str, entities: list[bytes]) -> bytes:
    if not entities:
        return b"Content-Type: text/plain\n\n"
    boundary = hashlib.sha256(b"".join(entities)).hexdigest()[:32].encode()
    body = b"".join(b"--%s\n%s\n" % (boundary, entity) for entity in entities)
    head = b"Content-Type: multipart/%s; boundary=%s" % (subtype.encode(), boundary)
    return b"%s\n\n%s--%s--\n" % (head, body, boundary)
