"""One Outlook message in a compound file, laid out as in [MS-OXMSG]."""

import re
import struct
from contextlib import suppress
from typing import Any

from textclf.corpora.limits import MAX_MIME_DEPTH
from textclf.corpora.outlook import mapi
from textclf.corpora.outlook.mapi import Attachment, Item, Properties, Tag
from textclf.errors import TextclfError

_FIXED = "__properties_version1.0"
_VARIABLE = re.compile(r"__substg1\.0_([0-9A-F]{4})(001E|001F|0102)", re.IGNORECASE)
_ATTACHED_BYTES, _ATTACHED_ITEM = "__substg1.0_37010102", "__substg1.0_3701000D"
_ENTRY = struct.Struct("<HH4x8s")  # type, tag, value
# The bytes before the first entry of the fixed properties.
_TOP_HEADER, _EMBEDDED_HEADER, _CHILD_HEADER = 32, 24, 8


def is_message(compound: Any) -> bool:
    return bool(compound.exists(_FIXED))


def read(compound: Any) -> Item:
    """`compound` is an open olefile.OleFileIO."""
    return _item(compound, compound.root, [])


def _item(compound: Any, storage: Any, path: list[str]) -> Item:
    if len(path) > MAX_MIME_DEPTH:
        raise TextclfError("has forwarded messages nested too deeply; save its text as a text file")
    recipients, attachments = [], []
    for child in storage.kids:
        inner = [*path, child.name]
        if child.name.startswith("__recip_"):
            recipients.append(_properties(compound, child, inner, _CHILD_HEADER))
        elif child.name.startswith("__attach_"):
            attachments.append(_attachment(compound, child, inner))
    header = _EMBEDDED_HEADER if path else _TOP_HEADER
    return Item(_properties(compound, storage, path, header), recipients, attachments)


def _attachment(compound: Any, storage: Any, path: list[str]) -> Attachment:
    properties = _properties(compound, storage, path, _CHILD_HEADER)
    for child in storage.kids:
        inner = [*path, child.name]
        if child.name == _ATTACHED_ITEM and compound.exists([*inner, _FIXED]):
            return Attachment(properties, item=_item(compound, child, inner))
        if child.name == _ATTACHED_BYTES:
            properties[Tag.ATTACHMENT_SIZE] = child.size
            if mapi.text(properties, Tag.MIME_TYPE) == mapi.SIGNED:
                return Attachment(properties, entity=compound.openstream(inner).read())
    return Attachment(properties)


def _properties(compound: Any, storage: Any, path: list[str], header: int) -> Properties:
    properties: Properties = {}
    for child in storage.kids:
        with suppress(OSError):  # a damaged stream costs only its property
            if child.name == _FIXED:
                table = compound.openstream([*path, child.name]).read()[header:]
                whole = table[: len(table) - len(table) % _ENTRY.size]
                for kind, tag, data in _ENTRY.iter_unpack(whole):
                    if tag in mapi.TAGS and kind in mapi.INTEGER_BYTES:
                        properties[tag] = mapi.value(kind, data)
            elif (name := _VARIABLE.fullmatch(child.name)) and int(name[1], 16) in mapi.TAGS:
                data = compound.openstream([*path, child.name]).read()
                properties[int(name[1], 16)] = mapi.value(int(name[2], 16), data)
    return properties
