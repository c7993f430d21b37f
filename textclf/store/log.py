"""The log of operations. It grows until a purge: undoing a step appends the opposite edits."""

import os
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgpack

from textclf.errors import Damaged
from textclf.store.database import Database, listed
from textclf.store.fields import FIELDS, Field

Edit = tuple[Any, Any, Any]  # target, before, after


class Mark(NamedTuple):
    """A point in one workspace's history."""

    position: int = 0
    token: int = 0


@dataclass
class Step:
    """One undoable operation. It enters the log with its first edit, or not at all."""

    database: Database
    kind: str
    summary: str
    actor: str
    id: int | None = None
    turn: int = 0
    touched: dict[str, list[Any]] = field(default_factory=dict)  # targets, by field name
    undoable: bool = True  # if not, undo passes over it, and redo goes on after it

    def set(self, field_: Field, wanted: Mapping[Any, Any]) -> int:
        """Inside `writing`. Returns how many targets changed."""
        current = field_.read(self.database, wanted.keys())
        differing = {key: value for key, value in wanted.items() if current.get(key) != value}
        changed = field_.write(self.database, differing) if differing else ()
        self.record(field_, [(key, current.get(key), wanted[key]) for key in changed])
        return len(changed)

    def record(self, field_: Field, edits: Sequence[Edit]) -> None:
        """Logs edits that have been made in the same transaction."""
        if not edits:
            return
        # A long import that another program undoes half way goes on as a new step.
        if self.id is None or self.turn != self.database.value(
            "SELECT turn FROM operations WHERE id = ?", self.id
        ):
            self._begin()
        self._append(field_.name, edits)

    def _append(self, name: str, edits: Sequence[Edit]) -> None:
        self.database.run(
            "INSERT INTO log (token, operation, turn, field, edits) VALUES (?, ?, ?, ?, ?)",
            _token(),
            self.id,
            self.turn,
            name,
            msgpack.packb(edits),
        )
        self.touched.setdefault(name, []).extend(edit[0] for edit in edits)

    def _begin(self) -> None:
        if self.undoable:
            self.database.run("UPDATE operations SET state = 'abandoned' WHERE state = 'undone'")
        self.turn = 0
        self.id = self.database.run(
            "INSERT INTO operations VALUES (NULL, ?, ?, ?, ?, ?, 0)",
            self.kind,
            self.summary,
            self.actor,
            int(time.time()),
            "done" if self.undoable else "final",
        )

    def describe(self, summary: str) -> None:
        self.summary = summary
        self.database.run("UPDATE operations SET summary = ? WHERE id = ?", summary, self.id)


def abandon(step: Step) -> None:
    """For a step that has turned out to change nothing."""
    sql = "UPDATE operations SET state = 'abandoned' WHERE id = ? AND state = 'done'"
    step.database.run(sql, step.id)


def _token() -> int:
    return int.from_bytes(os.urandom(7))


def rewrite_without(step: Step, targets: Mapping[str, Container[Any]]) -> None:
    """Drops the edits of some targets, by field name, as a step that cannot be undone."""
    database, has_edits = step.database, set()
    for position, operation, name in database.rows("SELECT position, operation, field FROM log"):
        edits = _edits(database.value("SELECT edits FROM log WHERE position = ?", position))
        if kept := [edit for edit in edits if edit[0] not in targets.get(name, ())]:
            has_edits.add(operation)
        database.run("UPDATE log SET edits = ? WHERE position = ?", msgpack.packb(kept), position)
    outdate_derived(step)
    database.run(
        "UPDATE operations SET state = 'abandoned'"
        " WHERE id NOT IN (SELECT value FROM json_each(?))",
        listed(has_edits),
    )
    database.run("DELETE FROM progress")


def outdate_derived(step: Step) -> None:
    """For a change to stored texts. Every row gets a new token, so no earlier file is believed."""
    step.database.run("UPDATE log SET token = random() & 0xFFFFFFFFFFFFFF")
    step._begin()
    step._append(step.kind, [])
    step.database.run("INSERT INTO purges VALUES (?)", step.id)


def last_purge(database: Database) -> int:
    """Whoever sees this change must drop all that it has derived, and publish none of it."""
    return database.value("SELECT max(operation) FROM purges") or 0


def next_to_reverse(database: Database, redo: bool, actor: str | None) -> Step | None:
    """The step that undo or redo would take, among one actor's steps or everyone's."""
    rows = database.rows(
        "SELECT kind, summary, actor, id, turn FROM operations"
        f" WHERE state = ? AND actor = coalesce(?, actor) ORDER BY id {'' if redo else 'DESC'}"
        " LIMIT 1",
        "undone" if redo else "done",
        actor,
    )
    return Step(database, *rows[0]) if rows else None


def reverse(step: Step) -> None:
    """Takes back the step's latest turn, except where a later step has changed the same thing."""
    database = step.database
    entries = database.rows(
        "SELECT field, edits FROM log WHERE operation = ? AND turn = ? ORDER BY position DESC",
        step.id,
        step.turn,
    )
    step.turn += 1
    state = "undone" if step.turn % 2 else "done"
    database.run(
        "UPDATE operations SET state = ?, turn = ? WHERE id = ?", state, step.turn, step.id
    )
    database.run("DELETE FROM progress")  # what an unfinished import stored may be going
    for name, packed in entries:
        edits = _edits(packed)
        current = FIELDS[name].read(database, {edit[0] for edit in edits})
        wanted = {target: before for target, before, after in edits if current.get(target) == after}
        step.set(FIELDS[name], wanted)


def _edits(packed: bytes) -> tuple[Edit, ...]:
    try:
        edits: tuple[Edit, ...] = msgpack.unpackb(packed, use_list=False)
    except (ValueError, TypeError) as error:
        raise Damaged(f"The workspace's log is damaged; {Damaged.WAY_OUT}.") from error
    return edits


def latest(database: Database) -> Mark:
    rows = database.rows("SELECT position, token FROM log ORDER BY position DESC LIMIT 1")
    return Mark(*rows[0]) if rows else Mark()


def has_passed(database: Database, mark: Mark) -> bool:
    token = database.value("SELECT token FROM log WHERE position = ?", mark.position)
    return bool(token == mark.token)


def edits_since(database: Database, mark: Mark, field_: Field) -> Iterator[Edit]:
    for (packed,) in database.rows(
        "SELECT edits FROM log WHERE position > ? AND field = ? ORDER BY position",
        mark.position,
        field_.name,
    ):
        yield from _edits(packed)


def entries_after(database: Database, position: int) -> Iterator[tuple[str, tuple[Edit, ...]]]:
    """Each one's field and edits, read one at a time."""
    sql = "SELECT position, field, edits FROM log WHERE position > ? ORDER BY position LIMIT 1"
    while rows := database.rows(sql, position):
        position, name, packed = rows[0]
        yield name, _edits(packed)
