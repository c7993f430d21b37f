"""Watched Maildirs: one alone, Maildir++, or a tree of them as mbsync and offlineimap keep."""

import os
import re
import shutil
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from textclf.corpora import maildir
from textclf.corpora.accounts import postbox
from textclf.corpora.accounts.postbox import Folder, Item, Movable, Opened, Refused
from textclf.corpora.limits import MAX_MESSAGE_BYTES, TOO_LARGE
from textclf.corpora.records import Found, Problem, encodable, locate

_FLAGS = {
    "D": "\\Draft",
    "F": postbox.FLAGGED,
    "R": postbox.ANSWERED,
    "S": "\\Seen",
    "T": postbox.DELETED,
}
_SYNCHRONISER_UID = re.compile(r",U=\d+")  # mbsync and offlineimap: it is valid in one folder only
_UNSAFE = re.compile(r'[.:<>|?"]|^/|//|/$')
_KEYWORDS = "dovecot-keywords"
_COARSEST_CLOCK = 2  # seconds within which a folder can change without a new time


def find(root: Path) -> dict[str, Path]:
    """The Maildirs at or under a folder, by the names that a client shows."""
    found: dict[str, Path] = {}
    for parent, inside, _ in os.walk(root):
        path = Path(parent)
        if maildir.is_maildir(path):
            found.setdefault(_name(path.relative_to(root)), path)
            inside[:] = set(inside) - {*maildir.DELIVERED, "tmp"}
        inside.sort()
    return found


def _name(relative: Path) -> str:
    name = "/".join(level for part in relative.parts for level in maildir.levels(encodable(part)))
    return postbox.INBOX_NAME if name.upper() in ("", postbox.INBOX_NAME) else name


def _files(folder: Path) -> dict[str, str]:
    """Paths by key. Clients move from new to cur, so this order misses none."""
    files = {}
    for place in ("new", "cur"):
        with suppress(FileNotFoundError), os.scandir(folder / place) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and entry.is_file():
                    files[encodable(maildir.split_name(entry.name)[0])] = entry.path
    return files


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(f"{error.filename}: {error.strerror}; check it and try again.") from None


class Maildirs(Movable):
    is_atomic = True

    def __init__(self, root: Path) -> None:
        self._root, self._paths = root, find(root)
        self._open = root
        self._listed: dict[str, str] | None = None

    def folders(self) -> list[Folder]:
        return [Folder(name, postbox.role_by_name(name)) for name in self._paths]

    def open(self, folder: str, writable: bool = False) -> Opened:
        if folder not in self._paths:
            raise Refused(f"There is no folder {folder} any more; sync to see what is there.")
        self._open, self._listed = self._paths[folder], None
        places = (self._open / place for place in maildir.DELIVERED)
        with _explained():
            times = [place.stat().st_mtime for place in places if place.exists()]
        is_quiet = abs(time.time() - max(times, default=0)) > _COARSEST_CLOCK
        return Opened(1, repr(times) if is_quiet else "")

    @property
    def _here(self) -> dict[str, str]:
        if self._listed is None:
            with _explained():
                self._listed = _files(self._open)
        return self._listed

    def keys(self, with_deleted: bool = False) -> list[str]:
        # A name starts with the time of delivery.
        return sorted(
            (
                key
                for key, path in self._here.items()
                if with_deleted or maildir.TRASHED not in maildir.flags(path)
            ),
            reverse=True,
        )

    def _path(self, key: str) -> Path | None:
        if key in self._here and not os.path.lexists(self._here[key]):
            self._listed = None  # a client has changed its flags
        return Path(self._here[key]) if key in self._here else None

    def describe(self, keys: Sequence[str]) -> list[Item]:
        items = []
        for key in keys:
            with _explained(), suppress(FileNotFoundError):
                if path := self._path(key):
                    flags = frozenset(_FLAGS.get(one, one) for one in maildir.flags(path.name))
                    items.append(Item(key, path.stat().st_size, flags, is_own=_FLAGS["D"] in flags))
        return items

    def fetch(self, items: Sequence[Item]) -> Iterator[tuple[Item, Found | Problem]]:
        for item in items:
            if (path := self._path(item.key)) is None:
                continue
            if item.size > MAX_MESSAGE_BYTES:
                yield item, Problem(locate(str(path)), TOO_LARGE)
                continue
            try:
                raw = path.read_bytes()
            except FileNotFoundError:
                continue
            except OSError as error:
                yield item, Problem.from_error(str(path), error)
                continue
            yield item, Found(locate(str(path)), None, item.size, raw, item.is_flagged)

    def create(self, folder: str) -> None:
        from imapclient import imap_utf7  # slow to import

        levels = folder.split("/")
        if folder not in self._paths:
            self._check_new(folder)
        is_plus_plus = maildir.is_maildir(self._root)
        name = "." + imap_utf7.encode(".".join(levels)).decode() if is_plus_plus else folder
        path = self._paths.get(folder, self._root / name)
        with _explained():
            for place in (path, path / "tmp", path / "new", path / "cur"):
                place.mkdir(0o700, parents=True, exist_ok=True)
            if is_plus_plus and folder not in self._paths:
                (path / "maildirfolder").touch(0o600)
        self._paths[folder] = path

    def _check_new(self, folder: str) -> None:
        """The name has to mean the same on Windows and macOS, where the Maildir may be too."""
        if _UNSAFE.search(folder):
            raise Refused(
                f'A new Maildir folder cannot be named {folder}; leave out dots and : < > | ? ".'
            )
        for known in self._paths:
            for own, theirs in zip(folder.split("/"), known.split("/"), strict=False):
                if own != theirs:
                    if own.casefold() == theirs.casefold():
                        raise Refused(f"There is a folder {theirs} already; spell {own} as it is.")
                    break

    def transfer(self, keys: Sequence[str], target: str) -> dict[str, str]:
        new_keys, folder, held_back = {}, self._paths[target], False
        with _explained():
            taken = set(_files(folder))
            for key in keys:
                if (path := self._path(key)) is None:
                    continue
                if not self._keeps_keywords(path, folder):
                    held_back = True
                    continue
                stem, info = maildir.split_name(path.name)
                stem = _SYNCHRONISER_UID.sub("", stem)
                if encodable(stem) in taken:  # renaming would overwrite it
                    first, comma, sizes = stem.partition(",")
                    stem = f"{first}R{os.urandom(8).hex()}{comma}{sizes}"
                path.rename(folder / path.parent.name / (stem + info))
                del self._here[key]
                new_keys[key] = encodable(stem)
                taken.add(new_keys[key])
        if held_back:
            raise Refused("Its keywords would change their meaning there; file it through IMAP.")
        return new_keys

    def _keeps_keywords(self, path: Path, target: Path) -> bool:
        """Dovecot writes a keyword as a small letter, whose meaning each folder has in a file."""
        numbers = {str(ord(one) - ord("a")) for one in maildir.flags(path.name) if one.islower()}
        if not numbers or not (self._open / _KEYWORDS).exists():
            return True
        if not (target / _KEYWORDS).exists():
            shutil.copy(self._open / _KEYWORDS, target)
        here, there = (
            set((folder / _KEYWORDS).read_text("latin-1").splitlines())
            for folder in (self._open, target)
        )
        return all(line in there for line in here if line.partition(" ")[0] in numbers)

    def set_flags(self, keys: Sequence[str], flags: Collection[str], on: bool) -> None:
        letters = {letter for letter, flag in _FLAGS.items() if flag in flags}
        if len(letters) < len(flags):
            raise Refused("A Maildir has no keywords; use the flag \\Flagged.")
        for key in keys:
            if path := self._path(key):
                held = set(maildir.flags(path.name))
                stem, info = maildir.split_name(path.name)
                mark = info[:1] or (";" if os.name == "nt" else ":")
                wanted = "".join(sorted(held | letters if on else held - letters))
                renamed = self._open / "cur" / f"{stem}{mark}2,{wanted}"
                if renamed != path and os.path.lexists(renamed):  # renaming would overwrite it
                    raise Refused(f"{path} has a namesake, {renamed.name}; rename one of them.")
                with _explained():
                    self._here[key] = str(path.rename(renamed))
