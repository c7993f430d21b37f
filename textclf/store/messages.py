"""Stores and finds messages."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from textclf.message import Location
from textclf.sparse import Array
from textclf.store import outlines
from textclf.store.database import Database, listed
from textclf.store.fields import CONTENTS, LOCATIONS
from textclf.store.log import Step, outdate_derived
from textclf.store.records import Record
from textclf.store.senders import Sender

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Summary:
    """A message as a list shows it."""

    id: int
    source: str
    subject: str
    title: str  # the subject, or else the first words
    sender: str
    date: datetime | None
    given: str | None  # its label
    origin: str | None  # of the label: "user" or "import"

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"date": self.date and self.date.isoformat()}


class Arrival(NamedTuple):
    record: Record
    source: Path  # what the user chose to import
    location: Location


class Stored(NamedTuple):
    ids: list[int]  # of each arrival
    first_seen: list[int]  # the arrivals that made a new row, in the order of their ids
    added: int  # those, and the ones whose earlier import had been undone


def store(step: Step, arrivals: Sequence[Arrival]) -> Stored:
    database = step.database
    digests = outlines.stored_digests(database, [arrival.record for arrival in arrivals])
    known = _by_digest(database, digests)
    ids_by_digest = {digest: id_ for digest, id_, _ in known}
    ids, newest = [], last_id(database)
    first_seen: list[int] = []
    for at, digest in enumerate(digests):
        id_ = ids_by_digest.setdefault(digest, newest + len(first_seen) + 1)
        if id_ > newest + len(first_seen):
            first_seen.append(at)
        ids.append(id_)
    new = [(ids[at], arrivals[at].record) for at in first_seen]
    database.run_many(
        "INSERT INTO messages VALUES (?, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
        [
            (id_, r.digest, r.date, r.sender, r.subject, r.opening, r.key, *r.origin)
            for id_, r in new
        ],
    )
    database.run_many(
        "INSERT INTO contents VALUES (?, ?)", [(id_, record.packed) for id_, record in new]
    )
    completed = _complete(database, ids, arrivals) if known else []
    outlines.note(database, new + completed)
    revived = [(id_,) for _, id_, present in known if not present]
    database.run_many("UPDATE messages SET present = 1 WHERE id = ?", revived)
    _locate(step, ids, arrivals, [id_ for _, id_, _ in known])
    return Stored(ids, first_seen, len(first_seen) + len(revived))


def _complete(
    database: Database, ids: list[int], arrivals: Sequence[Arrival]
) -> list[tuple[int, Record]]:
    """Mail that first came as a row of an export has no headers until the mail itself arrives."""
    pairs = zip(ids, (arrival.record for arrival in arrivals), strict=True)
    mail = {id_: record for id_, record in pairs if record.sender or record.subject}
    bare = database.rows(
        "SELECT m.id FROM json_each(?) CROSS JOIN messages m ON m.id = value"
        " WHERE sender = '' AND subject = ''",
        listed(mail),
    )
    completed = [(id_, mail[id_]) for (id_,) in bare]
    if completed:
        database.run_many(
            "UPDATE messages SET (date, sender, subject, opening, address, list_id,"
            " address_verified, list_verified) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
            [(r.date, r.sender, r.subject, r.opening, *r.origin, id_) for id_, r in completed],
        )
        CONTENTS.write(database, {id_: record.packed for id_, record in completed})
        outdate_derived(Step(database, "complete", "Complete exported mail", "", undoable=False))
    return completed


def identify(database: Database, records: Sequence[Record]) -> list[int | None]:
    """The id under which each is stored, even if it has been removed."""
    digests = outlines.stored_digests(database, records)
    ids = {digest: id_ for digest, id_, _ in _by_digest(database, digests)}
    return [ids.get(digest) for digest in digests]


def _by_digest(database: Database, digests: Sequence[bytes]) -> list[tuple[bytes, int, bool]]:
    places = ",".join("?" * len(digests))
    sql = f"SELECT digest, id, present FROM messages WHERE digest IN ({places})"
    return database.rows(sql, *digests)


def _locate(step: Step, ids: list[int], arrivals: Sequence[Arrival], known: list[int]) -> None:
    database = step.database
    seen = set(
        database.rows(
            "SELECT message, l.path, number FROM json_each(?) JOIN locations l ON message = value"
            " WHERE active",
            listed(known),
        )
    )
    sources = {source: _source_id(database, source) for source in {one.source for one in arrivals}}
    first = (database.value("SELECT max(id) FROM locations") or 0) + 1
    rows: list[tuple[object, ...]] = []
    for id_, arrival in zip(ids, arrivals, strict=True):
        place = id_, *arrival.location
        if place not in seen:
            seen.add(place)
            rows.append((first + len(rows), sources[arrival.source], *place))
    database.run_many(
        "INSERT INTO locations (id, source, message, path, number, active) VALUES (?,?,?,?,?,1)",
        rows,
    )
    step.record(LOCATIONS, [(row[0], None, True) for row in rows])


def _source_id(database: Database, source: Path) -> int:
    database.run("INSERT OR IGNORE INTO sources (path) VALUES (?)", os.fsencode(source))
    return int(database.value("SELECT id FROM sources WHERE path = ?", os.fsencode(source)))


def last_id(database: Database) -> int:
    return database.value("SELECT max(id) FROM messages") or 0


def count(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM messages WHERE present"))


def ids_of(database: Database, digests: Sequence[bytes]) -> list[int]:
    """Of those that are present."""
    return [id_ for _, id_, present in _by_digest(database, digests) if present]


def has_location(database: Database, path: str) -> bool:
    return bool(database.value("SELECT 1 FROM locations WHERE path = ?", path))


def locations_of(database: Database, ids: Iterable[int]) -> dict[int, int]:
    """The active locations of some messages, each with its message."""
    sql = "SELECT l.id, message FROM json_each(?) CROSS JOIN locations l ON message = value"
    return dict(database.rows(f"{sql} WHERE active", listed(ids)))


def locations_in(database: Database, source: str, path: str, only_active: bool) -> dict[int, int]:
    """Those that were imported from a source, or lie at or below its path."""
    rows = database.rows(
        """SELECT id, message FROM locations WHERE active >= ?1 AND source AND (
            source IN (SELECT id FROM sources WHERE path = ?2)
            OR path = ?3 OR substr(path, 1, length(?4)) = ?4
        )""",
        only_active,
        os.fsencode(source),
        path,
        path + os.sep,
    )
    return dict(rows)


def removed(database: Database) -> list[int]:
    rows = database.rows("SELECT id FROM messages WHERE NOT present AND NOT forgotten")
    return [id_ for (id_,) in rows]


def with_earlier_versions(database: Database, ids: Iterable[int]) -> list[int]:
    """Those that are not forgotten yet, and the rows that they have replaced."""
    rows = database.rows(
        """WITH RECURSIVE line (id) AS (
            SELECT value FROM json_each(?)
            UNION SELECT replaced FROM line JOIN versions ON message = line.id
            JOIN messages m ON m.id = replaced WHERE NOT present
        )
        SELECT id FROM line CROSS JOIN messages USING (id) WHERE NOT forgotten ORDER BY id""",
        listed(ids),
    )
    return [id_ for (id_,) in rows]


class Version(NamedTuple):
    id: int
    digest: bytes
    path: str


def by_key(database: Database, keys: Sequence[str]) -> dict[str, list[Version]]:
    """The present rows that have these ids in their tables."""
    found: dict[str, list[Version]] = {}
    for key, *version in database.rows(
        """SELECT m.key, m.id, digest, l.path FROM json_each(?) j
        CROSS JOIN messages m ON m.key = j.value AND m.key != ''
        CROSS JOIN locations l ON message = m.id WHERE active""",
        json.dumps(keys),
    ):
        found.setdefault(key, []).append(Version(*version))
    return found


def note_versions(database: Database, heirs: Mapping[int, int]) -> None:
    database.run_many("INSERT OR IGNORE INTO versions VALUES (?2, ?1)", heirs.items())


def note_progress(database: Database, fingerprint: bytes, labelled: Iterable[int]) -> None:
    database.run("REPLACE INTO progress VALUES (?, ?)", fingerprint, listed(labelled))


def progress_of(database: Database, fingerprint: bytes) -> list[int] | None:
    """The messages that a batch labelled, if it is stored."""
    labelled = database.value("SELECT labelled FROM progress WHERE fingerprint = ?", fingerprint)
    return None if labelled is None else list(json.loads(labelled))


def forget_progress(database: Database) -> None:
    database.run("DELETE FROM progress")


def senders(database: Database, ids: Iterable[int]) -> Iterator[Sender]:
    yield from map(
        Sender._make,
        database.rows(
            "SELECT address, list_id, address_verified, list_verified"
            " FROM json_each(?) j CROSS JOIN messages m ON m.id = j.value",
            listed(ids),
        ),
    )


def absent(database: Database, ids: Iterable[int]) -> list[int]:
    rows = database.rows(
        "SELECT value FROM json_each(?) LEFT JOIN messages m ON m.id = value"
        " WHERE NOT coalesce(present, 0)",
        listed(ids),
    )
    return [id_ for (id_,) in rows]


def newest_first(database: Database) -> Array:
    rows = database.rows("SELECT id FROM messages WHERE present ORDER BY date DESC, id")
    return np.fromiter((id_ for (id_,) in rows), np.int64, len(rows))


def _column(database: Database, table: str, column: str, ids: Iterable[int]) -> list[Any]:
    sql = f"SELECT {column} FROM json_each(?) j CROSS JOIN {table} t ON t.rowid = j.value"
    return [value for (value,) in database.rows(sql, listed(ids))]


def packed(database: Database, ids: Iterable[int]) -> list[bytes]:
    return _column(database, "contents", "packed", ids)


def times(database: Database, ids: Iterable[int]) -> Array:
    """Unix times, or NaN."""
    return np.array(_column(database, "messages", "date", ids), float)


def digests(database: Database, ids: Iterable[int]) -> list[bytes]:
    return _column(database, "messages", "digest", ids)


def hashes(database: Database, ids: Iterable[int]) -> Array:
    """The first 64 bits of each digest."""
    return np.frombuffer(b"".join(digests(database, ids)), "<i8")[::2].copy()


def labels(database: Database) -> list[tuple[int, int]]:
    return database.rows("SELECT message, class FROM labels WHERE class IS NOT NULL")


def summaries(database: Database, ids: Iterable[int]) -> list[Summary]:
    rows = database.rows(
        """SELECT m.id, l.path, l.number, subject, opening, sender, date, c.name, origin
        FROM json_each(?) j CROSS JOIN messages m ON m.id = j.value
        JOIN locations l ON l.id = (
            SELECT id FROM locations WHERE message = m.id ORDER BY active DESC, id LIMIT 1
        )
        LEFT JOIN labels ON labels.message = m.id LEFT JOIN classes c ON c.id = class""",
        listed(ids),
    )
    return [
        Summary(
            id_,
            str(Location(path, number)),
            subject,
            subject or opening,
            sender,
            None if date is None else _EPOCH + timedelta(seconds=date),
            given,
            origin if given else None,
        )
        for id_, path, number, subject, opening, sender, date, given, origin in rows
    ]
