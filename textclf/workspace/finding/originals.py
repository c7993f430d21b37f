"""The operations that lead from a stored message to where it came from, and back."""

import os
import re
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from textclf.corpora import Found, read_message, scan
from textclf.corpora.mail import parse_message
from textclf.corpora.records import locate
from textclf.errors import TextclfError
from textclf.message import Message
from textclf.store import listing
from textclf.store.database import DERIVED
from textclf.workspace.core import Core

# The desktop picks a program by the extension, and any other might run or render the file.
_MAIL_SUFFIXES = (".eml", ".emlx", ".msg")
_NUMBERED = re.compile(r"(.+)#([0-9]{1,18})", re.DOTALL)


@dataclass(frozen=True)
class MailFile:
    path: Path
    rebuilt: bool  # from the stored text, so it lacks the attachments


class Originals(Core):
    def mail_file(self, id_: int) -> MailFile:
        """A file for the user's mail client: the original if it is unchanged, or a private copy."""
        message, content = self.message(id_), None
        for path in map(Path, listing.own_files(self._database, id_)):
            with suppress(TextclfError, OSError):
                if path.is_file() and read_message(path).digest == message.digest:
                    if path.suffix.lower() in _MAIL_SUFFIXES:
                        return MailFile(path, rebuilt=False)
                    raw = path.read_bytes()
                    if message.headers and parse_message(raw).digest == message.digest:
                        content = raw
        from textclf.workspace.finding.rebuilding import (
            as_eml,  # the email package is slow to import
        )

        copy = self.folder / DERIVED / f"message-{id_}.eml"
        try:
            copy.parent.mkdir(0o700, exist_ok=True)
            with os.fdopen(
                os.open(copy, os.O_CREAT | os.O_TRUNC | os.O_WRONLY, 0o600), "wb"
            ) as out:
                out.write(content or as_eml(message))
        except OSError as error:
            raise TextclfError(
                f"{copy} cannot be written ({error.strerror}); check the disk and try again."
            ) from error
        return MailFile(copy, rebuilt=content is None)

    def webmail_link(self, id_: int) -> str | None:
        """For mail from Gmail, a search there that finds it."""
        message = self.message(id_)
        identifier = re.fullmatch(r"<?([^\s<>]+)>?", message.header("message-id").strip())
        if not identifier or not (message.header("x-gm-thrid") or message.header("x-gmail-labels")):
            return None
        account = quote(message.header("delivered-to").strip() or "0", safe="")
        search = quote(f"in:anywhere rfc822msgid:{identifier[1]}", safe="")
        return f"https://mail.google.com/mail/?authuser={account}#search/{search}"

    def at_source(self, source: str) -> int | Message | None:
        """The message that a printed `source` names: its id if it is stored.

        None if `source` is the name of a file, or of nothing known.
        """
        if os.path.lexists(source):
            return None
        numbered = _NUMBERED.fullmatch(source)
        path, number = (Path(numbered[1]), int(numbered[2])) if numbered else (Path(source), None)
        spellings = {str(path.absolute()), os.path.abspath(path)}  # noqa: PTH100
        stored = listing.found_at(self._database, (locate(one, number) for one in spellings))
        found = _numbered(path, number) if number is not None and path.is_file() else None
        # A row's text depends on the columns that were chosen when it was added.
        if found is None or (stored and found.row):
            if not stored and numbered and path.is_file():
                raise TextclfError(f"{path} has no message {number}; check the number.")
            return stored[-1] if stored else None
        message = found.parse()
        id_ = self.find(message)
        if stored and id_ not in stored:
            raise TextclfError(
                f"{path} has changed since it was added; use the id {stored[-1]} for the message"
                f" that was number {number}, or add the file again."
            )
        return message if id_ is None else id_


def _numbered(path: Path, number: int) -> Found | None:
    with closing(iter(scan([path]))) as items:
        wanted = (item for item in items if (item.location.number or 1) == number)
        return next((item for item in wanted if isinstance(item, Found)), None)
