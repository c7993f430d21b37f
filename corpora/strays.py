"""Tables that lie among mail. They are manifests or saved attachments, and hold no examples."""

from collections.abc import Callable
from contextlib import suppress
from typing import IO

from textclf.corpora import archives, compound, emlx, mbox
from textclf.corpora.mail import SNIFFED_BYTES, narrowed, starts_as_mail
from textclf.corpora.outlook import pst
from textclf.corpora.records import SourceFile
from textclf.corpora.tables import SUFFIXES


def is_table(file: SourceFile) -> bool:
    """Whether it is named as a table, and nobody has asked for it."""
    is_chosen = file.asked_for or file.one_message
    return not is_chosen and archives.without_suffix(file.name).lower().endswith(SUFFIXES)


def is_mail(file: SourceFile, opened: Callable[[], IO[bytes]]) -> bool:
    if file.one_message:
        return True
    if not is_table(file):
        with suppress(*archives.damage()), opened() as stream:  # reading it reports the cause
            head = stream.read(SNIFFED_BYTES)
            if archives.is_compressed(head):
                stream.seek(0)
                head = archives.decompressed(head, stream).read(SNIFFED_BYTES)
            if head.startswith(compound.SIGNATURE):
                return file.name.lower().endswith(".msg")
            tests = starts_as_mail, mbox.recognises, emlx.recognises, pst.recognises
            return not head.startswith((b"{", b"[")) and any(is_(narrowed(head)) for is_ in tests)
    return False
