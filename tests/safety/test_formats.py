import hashlib
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.safety import releasing
from tests.safety.helpers import contents, decided, unpacked
from textclf.errors import TextclfError
from textclf.store import backups, database
from textclf.store.database import BACKUPS, FILE_NAME
from textclf.store.fields import FIELDS
from textclf.store.schema import MIGRATIONS
from textclf.workspace import Workspace

VERSIONS = range(1, len(MIGRATIONS) + 1)
RELEASED = ["5612efb15ed2482ef49615eb3fdf50b9738d845035a67160586057544d8b8684"]
NEXT = ("ALTER TABLE labels ADD COLUMN note TEXT", "UPDATE labels SET note = origin")


def query(file, sql):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(sql).fetchall()


def dump(file):
    with closing(sqlite3.connect(file)) as connection:
        return [*connection.execute("PRAGMA user_version"), *connection.iterdump()]


def test_no_released_migration_has_changed():
    assert [hashlib.sha256(repr(one).encode()).hexdigest() for one in MIGRATIONS] == RELEASED


@pytest.mark.parametrize("version", VERSIONS)
def test_each_format_has_a_stored_workspace_that_uses_all_of_it(version, tmp_path):
    file = unpacked(version, tmp_path) / FILE_NAME
    assert query(file, "PRAGMA user_version") == [(version,)]
    tables = [name for (name,) in query(file, "SELECT name FROM sqlite_master WHERE type='table'")]
    assert [name for name in tables if not query(file, f"SELECT 1 FROM {name}")] == []
    if version == len(MIGRATIONS):
        assert FIELDS.keys() - {name for (name,) in query(file, "SELECT field FROM log")} == set()


@pytest.mark.parametrize("version", VERSIONS)
def test_a_stored_workspace_opens_whole_with_its_history(version, tmp_path):
    folder = unpacked(version, tmp_path)
    with Workspace(folder) as workspace:
        assert workspace.check().problems == []
        assert workspace.explain(1).verdict.label
    with zipfile.ZipFile(releasing.stored(version)) as archive:
        assert releasing.story(folder) == json.loads(archive.read("story.json"))


@pytest.mark.parametrize("labelled_since", [False, True])
def test_one_from_before_the_backups_is_restored_from_its_pages(tmp_path, labelled_since):
    with Workspace(unpacked(1, tmp_path)) as workspace:
        if labelled_since:
            workspace.label([1], "later")
        before = decided(workspace)
    with (workspace.folder / FILE_NAME).open("r+b") as file:
        file.write(bytes(100))
    Workspace.restore(workspace.folder)
    with Workspace(workspace.folder) as workspace:
        assert decided(workspace) == before


def test_a_migration_backs_up_first_and_happens_whole_or_not_at_all(tmp_path, monkeypatch):
    folder = unpacked(len(MIGRATIONS), tmp_path)
    before = dump(folder / FILE_NAME)
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, (*NEXT, "SELECT no_such_thing")])
    with pytest.raises(sqlite3.OperationalError):
        Workspace(folder)
    assert dump(folder / FILE_NAME) == before
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, NEXT])
    with Workspace(folder) as workspace:
        assert query(folder / FILE_NAME, "SELECT * FROM labels WHERE note IS NULL") == []
        (copy,) = (folder / BACKUPS).iterdir()
        assert dump(copy) == before
        workspace.forget([1])
    assert not copy.exists()


def test_a_newer_format_is_named_and_left_alone(filled, run):
    filled.close()
    query(filled.folder / FILE_NAME, "PRAGMA user_version = 999")
    before = contents(filled.folder)
    for command in ("status", "label 1 --as spam", "check", "check --restore", "forget --finish"):
        result = run(*command.split())
        assert (result.status, result.err.count("\n")) == (1, 1)
        assert "needs a newer textclf" in result.err
    with pytest.raises(TextclfError, match="needs a newer textclf"):
        Workspace.restore()
    assert contents(filled.folder) == before


def test_the_first_change_to_one_from_before_the_backups_makes_a_full_copy(tmp_path):
    workspace = Workspace(unpacked(1, tmp_path))
    workspace.label([1], "later")
    kept = backups.read(workspace.folder)
    assert kept.is_whole
    assert decided(workspace)[0].keys() <= kept.entries.keys()
    workspace.close()
