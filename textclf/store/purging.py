"""Destroys every trace of some messages in a workspace's folder."""

import os
import shutil
from collections.abc import Collection

from textclf.errors import TextclfError
from textclf.message import Message
from textclf.store import accounts, backups, log, messages, outlines, salvage
from textclf.store.database import DERIVED, Database, listed
from textclf.store.fields import CONTENTS, FIELDS, LABELS, LOCATIONS, Marks
from textclf.store.filing_fields import MOVES
from textclf.store.log import Step
from textclf.store.records import records

_AMONG = "IN (SELECT value FROM json_each(?))"
_LAST_FORGET = """SELECT max(id) FROM purges CROSS JOIN operations ON id = operation
    WHERE kind = 'forget'"""


def blank(step: Step, ids: Collection[int]) -> None:
    """Inside `writing`. The rows stay, because ids are rows of the term index."""
    database, among = step.database, listed(ids)
    backups.stop_waiting_for(database.folder, messages.digests(database, ids))
    outlines.shun(database, accounts.synced(database, ids))
    outlines.purge(database, ids)
    moves = accounts.purge(database, ids)
    (empty,) = records([Message((), ())])
    database.run_many(
        """UPDATE messages SET digest = ?, present = 0, date = NULL, sender = '', subject = '',
        opening = '', key = '', address = '', list_id = '', address_verified = 0,
        list_verified = 0, forgotten = 1 WHERE id = ?""",
        [(os.urandom(len(empty.digest)), id_) for id_ in ids],
    )
    database.run(f"UPDATE contents SET packed = ? WHERE message {_AMONG}", empty.packed, among)
    places = database.rows(
        "UPDATE locations SET source = 0, path = '', number = NULL, active = 0"
        f" WHERE message {_AMONG} RETURNING id",
        among,
    )
    database.run("DELETE FROM sources WHERE id NOT IN (SELECT source FROM locations)")
    for table in ("labels", "marks", "versions"):
        database.run(f"DELETE FROM {table} WHERE message {_AMONG}", among)
    marks = [name for name, field in FIELDS.items() if isinstance(field, Marks)]
    gone = set(ids)
    targets = dict.fromkeys((LABELS.name, CONTENTS.name, *marks), gone)
    log.rewrite_without(
        step, targets | {LOCATIONS.name: {id_ for (id_,) in places}, MOVES.name: moves}
    )


def _last_forget(database: Database) -> int:
    return database.value(_LAST_FORGET) or 0


def is_unswept(database: Database) -> bool:
    """The step of a Forget becomes final only once `sweep` is through."""
    sql = f"SELECT 1 FROM operations WHERE id = ({_LAST_FORGET}) AND state != 'final'"
    return bool(database.value(sql))


def sweep(database: Database, waits: bool = True) -> bool:
    """Removes what blanked rows have left in backups, free pages and derived files.

    Without `waits`, it returns False if another program is doing that.
    """
    from filelock import FileLock, Timeout

    try:
        with FileLock(database.folder / "forgetting.lock", -1 if waits else 0, mode=0o600):
            if is_unswept(database):
                step = _last_forget(database)
                _remove_traces(database)
                with database.writing():
                    database.run("UPDATE operations SET state = 'final' WHERE id = ?", step)
    except Timeout:
        return False
    except OSError as error:
        raise TextclfError(
            f"{database.folder} cannot be cleaned ({error.strerror}); check the disk's free space"
            " and the folder's permissions."
        ) from error
    return True


def _remove_traces(database: Database) -> None:
    shutil.rmtree(database.folder / salvage.STAGING, ignore_errors=True)
    try:
        while not backups.renew(database, alone=True):
            pass  # a text has changed under the copy
        database.compact()
    finally:
        # Only now has every reader of the old rows finished, and with it what it would publish.
        folder = database.folder / DERIVED
        for _ in range(3):  # another program may be writing a file into it
            before = set(folder.glob("*"))
            shutil.rmtree(folder, ignore_errors=True)
            if not (left := before & set(folder.glob("*"))):
                break
    if left:
        raise TextclfError(f"{min(left)} cannot be deleted; close other textclf windows.")


def require_no_damaged_copy(database: Database) -> None:
    if _last_forget(database) and any((aside := database.folder / salvage.FOLDER_NAME).glob("*/*")):
        raise TextclfError(
            f"They are forgotten, but the damaged database in {aside} may hold them; delete it."
        )
