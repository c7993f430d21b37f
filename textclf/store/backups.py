"""Rotating backups of all that the user has decided, and of where each message came from.

A generation starts with a full copy, and every transaction appends what it has changed. So a
label costs the same at any size, and the backup is as new as the database.
"""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

from textclf.errors import TextclfError
from textclf.store import atomic, log
from textclf.store.backup_files import Frame, Kept, frames, table_rows
from textclf.store.database import BACKUPS, Database, listed
from textclf.store.fields import CONTENTS, FIELDS, LABELS, LOCATIONS, Marks
from textclf.store.filing_fields import MOVES

GENERATIONS = 5
_CHUNK = 5000  # messages in a frame of the full copy
_WAITING = "waiting.labels"  # of messages that a restore could not find


def generations(folder: Path) -> list[Path]:
    """Oldest first. Number 0 has no full copy, since none could be written when it began."""
    return sorted((folder / BACKUPS).glob(f"{'[0-9]' * 6}-*.labels"))


def _number(path: Path) -> int:
    return int(path.name.partition("-")[0])


def _generation(folder: Path, number: int) -> Path:
    return folder / BACKUPS / f"{number:06}-{time.strftime('%Y-%m-%d')}.labels"


@contextmanager
def following(database: Database) -> Iterator[None]:
    """Around the body of a transaction, whose lock keeps the frames in order."""
    position, accounts = log.latest(database).position, table_rows(database, "accounts")
    if position and not any(map(_number, generations(database.folder))):
        with suppress(TextclfError):  # the next transaction tries again
            renew(database)
    yield
    frame = _changes(database, position)
    has_new_accounts = accounts != table_rows(database, "accounts")
    if frame.through == position and not has_new_accounts:
        return
    try:
        path, start, stop = _append(database, frame, has_new_accounts)
    except OSError:  # the database will have it, and so will the next generation
        return
    try:
        database.run("COMMIT")
    except Exception:
        with suppress(OSError):
            if path.stat().st_size == stop:
                os.truncate(path, start)
        raise


def _append(database: Database, frame: Frame, with_tables: bool) -> tuple[Path, int, int]:
    existing = generations(database.folder)
    if with_tables or not existing:
        frame = frame.with_tables(database)
    if not existing:
        (database.folder / BACKUPS).mkdir(0o700, exist_ok=True)
        existing = [_generation(database.folder, 0 if frame.after else 1)]
    with open(existing[-1], "ab", opener=atomic.private) as file:
        start = file.tell()
        return existing[-1], start, start + file.write(frame.packed())


def _changes(database: Database, after: int) -> Frame:
    ids, places, has_tables = set[int](), list[int](), False
    for name, edits in log.entries_after(database, after):
        if name == LOCATIONS.name:
            places += (edit[0] for edit in edits)
        elif name == LABELS.name or isinstance(FIELDS.get(name), Marks):
            ids.update(edit[0] for edit in edits)
        elif name not in (CONTENTS.name, MOVES.name):
            has_tables = True
    sql = "SELECT message FROM json_each(?) j CROSS JOIN locations l ON l.id = j.value"
    ids.update(id_ for (id_,) in database.rows(sql, listed(places)))
    frame = Frame(after, log.latest(database).position).with_messages(database, sorted(ids))
    return frame.with_tables(database) if has_tables else frame


def full_copy(database: Database) -> Iterator[Frame]:
    """Inside `reading`."""
    position = log.latest(database).position
    blank, last = Frame(position, position), 0
    sql = "SELECT id FROM messages WHERE id > ? ORDER BY id LIMIT ?"
    while ids := [id_ for (id_,) in database.rows(sql, last, _CHUNK)]:
        yield blank.with_messages(database, ids)
        last = ids[-1]
    yield blank.with_tables(database)


def renew_daily(database: Database) -> None:
    """For work that takes long anyway."""
    newest = generations(database.folder)[-1:]
    number = _number(newest[0]) if newest else 0
    if not number or newest != [_generation(database.folder, number)]:
        with suppress(TextclfError):  # the last generation goes on
            renew(database)


def renew(database: Database, alone: bool = False, folder: Path | None = None) -> Path | None:
    """Starts a generation, and drops the oldest, or with `alone` every other backup."""
    folder = folder or database.folder
    if not database.on_disk:
        return None
    try:
        (folder / BACKUPS).mkdir(0o700, exist_ok=True)
        with atomic.drafting(_generation(folder, 0)) as draft:
            with database.reading():
                position, purge = log.latest(database).position, log.last_purge(database)
                draft.file.writelines(frame.packed() for frame in full_copy(database))
            with database.writing():  # only now do the other programs wait
                if purge != log.last_purge(database):
                    return None  # whoever purged starts one
                draft.file.write(_changes(database, position).with_tables(database).packed())
                older = generations(folder)
                path = _generation(folder, max(map(_number, older), default=0) + 1)
                draft.publish(path)
                spared = {path, folder / BACKUPS / _WAITING}
                surplus = {*path.parent.iterdir()} - spared if alone else older[: 1 - GENERATIONS]
                for one in surplus:
                    one.unlink(missing_ok=True)
    except OSError as error:
        raise _failed(folder, error) from error
    return path


def _failed(folder: Path, error: OSError) -> TextclfError:
    return TextclfError(
        f"The backups in {folder / BACKUPS} cannot be used ({error.strerror}); check the disk's"
        " free space and the folder's permissions."
    )


def _frames(path: Path) -> list[Frame | None]:
    try:
        return list(frames(path))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise _failed(path.parents[1], error) from error


def read(folder: Path) -> Kept:
    """All generations in turn, so that an older one tells what a damaged one cannot."""
    kept, series, copy_ends = waiting(folder), list[Frame | None](), list[Frame]()
    has_all_waiting = kept.is_whole
    for path in generations(folder):
        series += (found := _frames(path))
        # A full copy ends with the tables, and makes up for whatever is missing before it.
        end = next((one for one in found if one is None or one.tables), None)
        copy_ends += [end] if end and _number(path) else []
    for frame, later in pairwise([*filter(None, series), None]):
        # A frame is written before its commit. After a kill, the next starts at the same point.
        if frame and not (later and later.after == frame.after < frame.through):
            kept.apply(frame)
            kept.is_whole |= any(frame is end for end in copy_ends)
    # Only a later frame can show that an unreadable one has told nothing new.
    kept.is_whole &= has_all_waiting and any(series[-1:])
    return kept


def waiting(folder: Path) -> Kept:
    kept = Kept()
    for frame in _frames(folder / BACKUPS / _WAITING):
        if frame:
            kept.apply(frame)
        else:
            kept.is_whole = False
    return kept


def set_waiting(folder: Path, kept: Kept) -> None:
    path = folder / BACKUPS / _WAITING
    try:
        if not kept.entries:
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(0o700, exist_ok=True)
        with atomic.drafting(path) as draft:
            draft.file.write(kept.as_frame().packed())
            draft.publish(path)
    except OSError as error:
        raise _failed(folder, error) from error


def stop_waiting_for(folder: Path, digests: Collection[bytes]) -> None:
    kept = waiting(folder)
    if [kept.entries.pop(digest) for digest in kept.entries.keys() & digests]:
        set_waiting(folder, kept)
