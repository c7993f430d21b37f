"""Everything that an operation can change, as values that the log can record and put back.

Each field refuses what would lose a label, which matters when one program undoes its step after
another has built on it.
"""

import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple, Protocol

from textclf.store.database import Database, listed
from textclf.store.filing_fields import DESTINATIONS, MOVES

USER, IMPORT = "user", "import"
ALLOW, BLOCK = "allow", "block"


class Label(NamedTuple):
    class_: int | None
    origin: str


class Class(NamedTuple):
    name: str
    key: str  # the letter or digit that labels with it in the window, or ""
    colour: str
    junk: bool


class Field(Protocol):
    name: str

    def read(self, database: Database, targets: Collection[Any]) -> dict[Any, Any]:
        """The targets that have a value other than None."""

    def write(self, database: Database, wanted: Mapping[Any, Any]) -> Collection[Any]:
        """Returns the targets that it changed."""


class Labels:
    name = "label"

    def read(self, database: Database, targets: Collection[int]) -> dict[int, Label]:
        rows = database.rows(
            "SELECT message, class, origin FROM json_each(?) JOIN labels ON message = value",
            listed(targets),
        )
        return {message: Label(class_, origin) for message, class_, origin in rows}

    def write(self, database: Database, wanted: Mapping[int, Label | None]) -> Collection[int]:
        classes = {None, *CLASSES.read(database, None)}
        present = database.rows(
            "SELECT m.id FROM json_each(?) JOIN messages m ON m.id = value WHERE present",
            listed(wanted),
        )
        given = [(id_, *label) for (id_,) in present if (label := wanted[id_])]
        given = [row for row in given if row[1] in classes]
        removed = [(id_,) for id_, label in wanted.items() if label is None]
        database.run_many("INSERT OR REPLACE INTO labels VALUES (?, ?, ?)", given)
        database.run_many("DELETE FROM labels WHERE message = ?", removed)
        return [row[0] for row in given] + [id_ for (id_,) in removed]


class Locations:
    """True for a location that counts. A message is present while it has one."""

    name = "location"

    def read(self, database: Database, targets: Collection[int]) -> dict[int, bool]:
        rows = database.rows(
            "SELECT l.id FROM json_each(?) JOIN locations l ON l.id = value WHERE active",
            listed(targets),
        )
        return {id_: True for (id_,) in rows}

    def write(self, database: Database, wanted: Mapping[int, bool | None]) -> Collection[int]:
        database.run_many(
            "UPDATE locations SET active = ? WHERE id = ?",
            [(bool(active), id_) for id_, active in wanted.items()],
        )
        orphaned = database.rows(
            """UPDATE locations SET active = 1 WHERE id IN (
                SELECT min(l.id) FROM json_each(?) JOIN locations l ON l.id = value
                JOIN labels USING (message)
                WHERE class IS NOT NULL
                AND NOT EXISTS (SELECT 1 FROM locations WHERE message = l.message AND active)
                GROUP BY l.message
            ) RETURNING id""",
            listed(wanted),
        )
        database.run(
            """UPDATE messages
            SET present = EXISTS (SELECT 1 FROM locations WHERE message = messages.id AND active)
            WHERE id IN (SELECT message FROM json_each(?) JOIN locations l ON l.id = value)""",
            listed(wanted),
        )
        return wanted.keys() - {id_ for (id_,) in orphaned}


class Marks:
    """True for the messages that have a mark. Marks teach the models nothing."""

    def __init__(self, name: str) -> None:
        self.name = name

    def ids(self, database: Database) -> list[int]:
        rows = database.rows("SELECT message FROM marks WHERE name = ?", self.name)
        return [id_ for (id_,) in rows]

    def read(self, database: Database, targets: Collection[int]) -> dict[int, bool]:
        rows = database.rows(
            "SELECT message FROM json_each(?) CROSS JOIN marks ON name = ? AND message = value",
            listed(targets),
            self.name,
        )
        return {id_: True for (id_,) in rows}

    def write(self, database: Database, wanted: Mapping[int, bool | None]) -> Collection[int]:
        database.run_many(
            "DELETE FROM marks WHERE name = ? AND message = ?", [(self.name, id_) for id_ in wanted]
        )
        marked = [(self.name, id_) for id_, mark in wanted.items() if mark]
        database.run_many("INSERT INTO marks VALUES (?, ?)", marked)
        return wanted.keys()


class Classes:
    name = "class"

    def read(self, database: Database, targets: Collection[int] | None) -> dict[int, Class]:
        rows = database.rows("SELECT id, name, key, colour, junk FROM classes WHERE active")
        return {
            id_: Class(name, key, colour, bool(junk))
            for id_, name, key, colour, junk in rows
            if targets is None or id_ in targets
        }

    def write(self, database: Database, wanted: Mapping[int, Class | None]) -> Collection[int]:
        changed = []
        for id_, class_ in wanted.items():
            if class_ is None:
                if database.value("SELECT 1 FROM labels WHERE class = ? LIMIT 1", id_):
                    continue
                database.run("UPDATE classes SET active = 0 WHERE id = ?", id_)
            elif any(
                other.name.casefold() == class_[0].casefold() and other_id != id_
                for other_id, other in self.read(database, None).items()
            ):
                continue
            else:
                database.run("REPLACE INTO classes VALUES (?, ?, ?, ?, ?, 1)", id_, *class_)
            changed.append(id_)
        return changed


class StoredSettings:
    """As JSON text, and only those that the user has set."""

    name = "setting"

    def read(self, database: Database, targets: Collection[str]) -> dict[str, str]:
        rows = database.rows("SELECT name, json FROM settings")
        return {name: text for name, text in rows if name in targets}

    def write(self, database: Database, wanted: Mapping[str, str | None]) -> Collection[str]:
        for name, text in wanted.items():
            database.run("DELETE FROM settings WHERE name = ?", name)
            if text is not None:
                database.run("INSERT INTO settings VALUES (?, ?)", name, text)
        return wanted.keys()

    def values(self, database: Database) -> dict[str, Any]:
        return {name: json.loads(text) for name, text in database.rows("SELECT * FROM settings")}


class Rules:
    """ALLOW or BLOCK, by kind and value."""

    name = "rule"

    def read(self, database: Database, targets: Collection[Any] | None) -> dict[Any, str]:
        rows = database.rows("SELECT kind, value, action FROM rules")
        return {row[:2]: row[2] for row in rows if targets is None or row[:2] in targets}

    def write(self, database: Database, wanted: Mapping[Any, str | None]) -> Collection[Any]:
        database.run_many("DELETE FROM rules WHERE kind = ? AND value = ?", wanted)
        rows = [(*key, action) for key, action in wanted.items() if action]
        database.run_many("INSERT INTO rules VALUES (?, ?, ?)", rows)
        return wanted.keys()


class Contents:
    """A packed message. Steps change only a row's other columns, so nothing derived goes stale."""

    name = "content"

    def read(self, database: Database, targets: Collection[int]) -> dict[int, bytes]:
        sql = "SELECT message, packed FROM json_each(?) CROSS JOIN contents ON message = value"
        return dict(database.rows(sql, listed(targets)))

    def write(self, database: Database, wanted: Mapping[int, bytes]) -> Collection[int]:
        database.run_many("UPDATE contents SET packed = ?2 WHERE message = ?1", wanted.items())
        return wanted.keys()


RULES, CONTENTS = Rules(), Contents()
LABELS, LOCATIONS, CLASSES, SETTINGS = Labels(), Locations(), Classes(), StoredSettings()
DONE = Marks("done")  # cleared from the list of new mail
SKIPPED = Marks("skipped")  # passed over in the labelling queue
FLAGGED = Marks("flagged")  # starred or answered in the user's mail client
REMOVED = Marks("removed")  # by the user, so no sync brings it back
FIELDS: dict[str, Field] = {
    field.name: field
    for field in (
        *(LABELS, LOCATIONS, CLASSES, SETTINGS, RULES, CONTENTS, DESTINATIONS, MOVES),
        *(DONE, SKIPPED, FLAGGED, REMOVED),
    )
}
