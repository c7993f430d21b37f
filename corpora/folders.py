"""Lists the files of a source in reading order, and says which are left out."""

import os
import re
import stat
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import IO

from textclf.corpora import emlx, maildir, strays, thunderbird, trec
from textclf.corpora.records import Problem, SourceFile, locate

Listed = SourceFile | Problem

_NUMBER = re.compile(r"(\d+)")
_CLIENT_FILE = re.compile(
    r".*\.(?:msf|ibex\.index(?:\.data)?|cmeta|ev-summary(?:-meta)?|toc)|dovecot[.-].*"
    r"|courierimap.*|maildirfolder|maildirsize|table_of_contents|thumbs\.db|desktop\.ini|__macosx"
    r"|(?:msgfilterrules|popstate|rules)\.dat|(?:filter|junk)log\.html|nstmp(?:-\d+)?|feed(?:item)?s\.json"
    r"|.*\.(?:mozmsgs|emlxpart)|info\.plist|maildata|archive_browser\.html|~\$.*\.xls[xmb]?"
    r"|icon\r|\$recycle\.bin|system volume information|.*zone\.identifier",
    re.IGNORECASE,
)
_HIDDEN = "is hidden; name it as a source to have it read"
_PROGRAM_FILE = "is a program's own file; name it as a source to have it read"
_STRAY = "is a table among mail; name it as a source to have it read"
_WORKSPACE_DATABASE = "workspace.sqlite"
_WORKSPACE_FILES = (_WORKSPACE_DATABASE, "derived", "backups", "damaged", "restoring")


def list_source(source: Path) -> list[Listed]:
    path = Path(os.path.abspath(source))  # noqa: PTH100 (links keep the names that the user knows)
    try:
        if path.is_dir():
            return _without_strays(_without_repeats(list(_walk(path))))
        if path.name == trec.NAME and (listed := _list_index(path)) is not None:
            return listed
        folder, one_message = _place(path.parent)
    except OSError as error:
        return [Problem.from_error(str(path), error)]
    return [_list_file(str(path), folder, one_message=one_message, asked_for=True)]


def list_member(archive: SourceFile, name: str, among_mail: bool = False) -> Listed:
    """Places a file in an archive by its path alone, since its neighbours may not have come yet."""
    path, (directory, _, own) = f"{archive.path}/{name}", name.rpartition("/")
    inner = _member_folder(archive.name, directory)
    in_maildir = inner.name == "cur" or (inner.name == "new" and maildir.is_delivery_name(own))
    parts = (*inner.parts, own)
    unhidden = (*parts[1:-3], own) if in_maildir else parts[1:]
    if any(part.startswith(".") and part != ".." for part in unhidden):
        return _skipped(path, "is hidden; unpack it to have it read")
    if any(_is_program_file(*pair) for pair in pairwise(parts)):
        return _skipped(path, "is a program's own file; unpack it to have it read")
    if own == trec.NAME:
        return Problem(locate(path), "is an index; unpack the archive to have its labels read")
    folder = maildir.folder_name(inner.parent) if in_maildir else emlx.folder_name(inner)
    file = SourceFile(path, own, 0, folder, one_message=in_maildir)
    if among_mail and strays.is_table(file):
        return _skipped(path, "is a table among mail; unpack it to have it read")
    return file


@lru_cache(maxsize=16)
def _member_folder(archive: str, directory: str) -> PurePosixPath:
    return PurePosixPath(Path(archive).stem.removesuffix(".tar"), directory.lstrip("/"))


def _is_program_file(folder: str, name: str) -> bool:
    return bool(_CLIENT_FILE.fullmatch(name)) or (folder, name) == ("Mail", "User Settings")


def _walk(root: Path) -> Iterator[Listed]:
    """Depth first, a folder's own files before its subfolders."""
    real_root = root.resolve()
    entered: set[Path] = set()
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            real = folder.resolve()
            links_back = folder != root and folder.is_symlink() and _overlap(real, real_root)
            if real in entered or links_back:
                yield _skipped(str(folder), "is a link back to a folder that is being read")
                continue
            entered.add(real)
            listed, subfolders = _list_folder(folder)
        except OSError as error:
            yield Problem.from_error(str(folder), error)
            continue
        yield from listed
        pending += reversed(subfolders)


def _list_folder(folder: Path) -> tuple[list[Listed], list[Path]]:
    with os.scandir(folder) as found:
        entries = sorted(found, key=_natural_order)
    names = {entry.name for entry in entries}
    class_name, one_message = _place(folder)
    is_maildir = maildir.is_maildir(folder)
    indexed = _list_index(folder / trec.NAME) if trec.NAME in names else None

    listed, subfolders = indexed or [], []
    for entry in entries:
        name = entry.name
        is_folder = _is_folder(entry)
        if (name == trec.NAME and indexed is not None) or (name == "tmp" and is_maildir):
            continue
        if _WORKSPACE_DATABASE in names and name.startswith(_WORKSPACE_FILES):
            listed.append(_skipped(entry.path, "belongs to a textclf workspace"))
        elif name.startswith(".") and not (is_folder and _is_mail_folder(Path(entry.path))):
            listed.append(_skipped(entry.path, _HIDDEN))
        elif (
            (is_maildir and not is_folder)
            or _is_program_file(folder.name, name)
            or (name == "Attachments" and "Messages" in names)  # Apple Mail
            or thunderbird.is_beside_the_mail(folder, name, names)
        ):
            listed.append(_skipped(entry.path, _PROGRAM_FILE))
        elif is_folder:
            subfolders.append(Path(entry.path))
        else:
            listed.append(_list_file(entry.path, class_name, one_message=one_message))
    return listed, subfolders


def _list_index(index: Path) -> list[Listed] | None:
    entries = trec.read_index(index)
    if entries is None:
        return None
    return [
        entry
        if isinstance(entry, Problem)
        else _list_file(entry[1], "", entry[0], one_message=True, asked_for=True)
        for entry in entries
    ]


def _list_file(
    path: str, folder: str, label: str | None = None, *, one_message: bool, asked_for: bool = False
) -> Listed:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each file doubles the cost)
    except OSError as error:
        return Problem.from_error(path, error)
    if not stat.S_ISREG(status.st_mode):  # opening a pipe or a device can wait for ever
        reason = "is not an ordinary file; save the message to a file"
        return Problem(locate(path), reason, skipped=not asked_for)
    name = path.rpartition(os.sep)[2]
    return SourceFile(path, name, status.st_size, folder, label, one_message, asked_for)


def _without_repeats(listed: list[Listed]) -> list[Listed]:
    """Keeps a file that an index names only at its first mention in an index."""
    waiting = {item.path for item in listed if isinstance(item, SourceFile) and item.asked_for}
    named = {locate(path) for path in waiting}
    kept: list[Listed] = []
    for item in listed:
        if isinstance(item, Problem):
            if not (item.skipped and item.location in named):
                kept.append(item)
        elif item.asked_for and item.path in waiting:
            waiting.remove(item.path)
            kept.append(item)
        elif not named or locate(item.path) not in named:
            kept.append(item)
    return kept


def _without_strays(listed: list[Listed]) -> list[Listed]:
    files = [item for item in listed if isinstance(item, SourceFile)]
    tables = set(filter(strays.is_table, files))
    if not tables or not any(strays.is_mail(one, partial(_open, one)) for one in files):
        return listed
    return [
        _skipped(item.path, _STRAY) if isinstance(item, SourceFile) and item in tables else item
        for item in listed
    ]


def _open(file: SourceFile) -> IO[bytes]:
    return Path(file.path).open("rb")


def _place(folder: Path) -> tuple[str, bool]:
    """The class that a folder gives its files, and whether each is exactly one message."""
    if maildir.holds_messages(folder):
        return maildir.folder_name(folder.parent), True
    return emlx.folder_name(folder), False


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False  # listing it as a file reports the cause


def _is_mail_folder(hidden: Path) -> bool:
    try:
        return maildir.is_maildir(hidden)
    except OSError:
        return False


def _overlap(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)


def _natural_order(entry: os.DirEntry[str]) -> tuple[list[str], str]:
    """Sorts "2" before "10", ignoring case."""
    pieces = _NUMBER.split(entry.name.casefold())
    pieces[1::2] = [digits.zfill(20) for digits in pieces[1::2]]
    return pieces, entry.name


def _skipped(path: str, reason: str) -> Problem:
    return Problem(locate(path), reason, skipped=True)
