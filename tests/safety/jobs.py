"""Work that is killed half way, and run again to finish it. What it prints is acknowledged."""

import sys
from pathlib import Path
from random import Random

from textclf.store import database
from textclf.workspace import Workspace

NEXT_FORMAT = (
    "CREATE TABLE later (n INTEGER, digest BLOB)",
    "INSERT INTO later SELECT a.id, a.digest FROM messages a, messages b WHERE b.id < 200",
    "ALTER TABLE labels ADD COLUMN note TEXT",
    "ALTER TABLE labels DROP COLUMN note",
)
LABELS = {id_: Random(id_).choice(["spam", "mine", "other"]) for id_ in range(1, 61)}


def importing(folder, acknowledge):
    with Workspace(folder) as workspace:
        workspace.add(folder.parent / "large.csv", settle=False)


def labelling(folder, acknowledge):
    with Workspace(folder) as workspace:
        for id_, name in LABELS.items():
            workspace.label([id_], name)
            acknowledge(id_)


def undoing(folder, acknowledge):
    with Workspace(folder) as workspace:
        while workspace.status().undo_kind == "label":
            workspace.undo()


def rebuilding(folder, acknowledge):
    with Workspace(folder) as workspace:
        workspace.check(rebuild=True)


def migrating(folder, acknowledge):
    assert database.MIGRATIONS[-1] == NEXT_FORMAT
    Workspace(folder).close()


def restoring(folder, acknowledge):
    Workspace.restore(folder)


if __name__ == "__main__":
    if sys.argv[1] == "migrating":
        database.MIGRATIONS.append(NEXT_FORMAT)
    print("ready", flush=True)
    globals()[sys.argv[1]](Path(sys.argv[2]), lambda id_: print(id_, flush=True))
    print("done", flush=True)
