"""Maildir and Maildir++: a folder whose messages are the files in `cur` and `new`."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PurePath

DELIVERED = ("cur", "new")
FLAGGED_OR_ANSWERED, TRASHED = frozenset("FR"), "T"
# Windows allows no colon in a name. Clients write ; or !, and WSL, Cygwin and Samba a private sign.
_INFO = re.compile(r"[:;!\uf03a\uf022]2,[A-Za-z]*$")
_DELIVERY_TIME = re.compile(r"\d{9,}\.")


def is_maildir(folder: Path) -> bool:
    # Archives and version control drop the empty ones, but "new" alone is an everyday name.
    return (folder / "cur").is_dir() or ((folder / "new").is_dir() and (folder / "tmp").is_dir())


def holds_messages(folder: Path) -> bool:
    return folder.name in DELIVERED and is_maildir(folder.parent)


def is_delivery_name(name: str) -> bool:
    return _DELIVERY_TIME.match(name) is not None


def split_name(name: str) -> tuple[str, str]:
    """The part that lasts, and the rest such as ":2,RS"."""
    info = _INFO.search(name)
    return (name[: info.start()], info[0]) if info else (name, "")


def flags(name: str) -> str:
    return split_name(name)[1][3:]


def folder_name(maildir: PurePath) -> str:
    return levels(maildir.name)[-1]


@lru_cache(maxsize=256)
def levels(name: str) -> tuple[str, ...]:
    """As a mail client shows them. Maildir++ spells Work/Entwürfe ".Work.Entw&APw-rfe"."""
    if not name.startswith("."):
        return (name,)
    if "&" in name and name.isascii():
        from imapclient import imap_utf7  # slow to import

        with suppress(UnicodeError):  # a plain name, such as R&D
            name = imap_utf7.decode(name.encode())
    return tuple(name[1:].split("."))
