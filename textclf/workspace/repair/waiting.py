"""Gives messages the labels and marks that a backup holds for them."""

from collections.abc import Mapping
from itertools import islice

from textclf.store import backups, messages
from textclf.store.backup_files import Entry
from textclf.store.database import Database
from textclf.store.fields import CLASSES, FIELDS, LABELS, USER, Label
from textclf.store.log import Step
from textclf.workspace.organising import classes

_BATCH = 5000  # messages


def step_of(database: Database) -> Step:
    return Step(database, "restore", "Restore from a backup", "", undoable=False)


def give(step: Step, entries: Mapping[int, Entry]) -> None:
    """Inside `writing`. What the user has said since then stays."""
    database = step.database
    held = LABELS.read(database, entries.keys())
    labels = {
        id_: Label(entry.class_, entry.origin)
        for id_, entry in entries.items()
        if entry.origin and not (id_ in held and held[id_].origin == USER)
    }
    names = dict(database.rows("SELECT id, name FROM classes"))
    gone = {label.class_ for label in labels.values()} - {None, *CLASSES.read(database, None)}
    wanted = {number: names.get(number, f"class {number}") for number in gone}
    made = classes.ensure(step, wanted.values())
    for id_, (number, origin) in labels.items():
        if number in gone:
            labels[id_] = Label(made[wanted[number]], origin)
    step.set(LABELS, labels)
    for name in FIELDS.keys() & {name for entry in entries.values() for name in entry.marks}:
        step.set(FIELDS[name], {id_: True for id_, one in entries.items() if name in one.marks})


def reunite(database: Database) -> None:
    """After messages have arrived: a restore may have left labels that wait for them."""
    entries, arrived = backups.waiting(database.folder).entries, list[bytes]()
    step, pending = step_of(database), iter(entries)
    while digests := list(islice(pending, _BATCH)):
        if ids := messages.ids_of(database, digests):
            found = messages.digests(database, ids)
            with database.writing():
                give(step, {id_: entries[one] for id_, one in zip(ids, found, strict=True)})
            arrived += found
    if arrived:
        with database.writing():  # for its lock
            backups.stop_waiting_for(database.folder, arrived)
