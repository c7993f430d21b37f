"""A disk that is full, and a folder that is read-only."""

import json
import os
import resource
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.safety.helpers import contents, decided
from textclf.errors import TextclfError
from textclf.workspace import Workspace

NOBODY = 65534
READING = ("status", "list", "explain 1", "words", "class", "sources", "evaluate --model bayes")
WRITING = ("label 7 --as other", "undo", "rule block example.net", "forget 1 --yes", "check")


@contextmanager
def no_file_beyond(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def read_only(folder):
    """Root may write anywhere, so it steps down meanwhile."""
    user, paths = os.geteuid(), [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444)
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)
        for path in paths:
            path.chmod(0o700 if path.is_dir() else 0o600)


@pytest.fixture
def shared(used, monkeypatch):
    """A closed copy, in a folder that anyone may enter."""
    used.settle()
    used.close()
    with tempfile.TemporaryDirectory() as parent:
        Path(parent).chmod(0o755)
        monkeypatch.setenv("TEXTCLF_WORKSPACE", str(Path(parent, "workspace")))
        yield shutil.copytree(used.folder, Path(parent, "workspace"))


def lasting(folder):
    files = contents(folder).items()
    return {path: data for path, data in files if not path.name.endswith(("-shm", "-wal"))}


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_reading_works_and_writing_names_the_cause(shared, run, fault):
    expected = [run(*command.split(), "--json") for command in READING[:-1]]
    assert [run(*command.split()).status for command in (READING[-1], "check")] == [0, 0]
    before = lasting(shared)
    with no_file_beyond(0) if fault == "full" else read_only(shared):
        read = [run(*command.split(), "--json") for command in READING]
        refused = [run(*command.split()) for command in WRITING]
        with Workspace() as workspace, pytest.raises(TextclfError) as error:
            workspace.label([7], "other")
    assert read[:-1] == expected
    assert json.loads(read[-1].out)["n"] == 58
    for result in refused:
        assert (result.status, result.err.count("\n")) == (1, 1)
    for line in (str(error.value), *(result.err for result in refused)):
        assert ("space" if fault == "full" else "permissions") in line
    assert lasting(shared) == before


def test_a_reader_of_a_read_only_folder_follows_it_once_it_is_writable(shared):
    with read_only(shared):
        reader = Workspace()
    with reader, Workspace() as writer:
        writer.label([7], "other")
        assert reader.summaries([7])[0].given == "other"
        reader.label([8], "other")
        assert writer.status().labels["other"] == 2


def test_an_import_that_fills_the_disk_is_finished_later(used, tmp_path):
    (table := tmp_path / "t.csv").write_text("text\n" + "".join(f"row {n}\n" for n in range(4500)))
    before = decided(used)
    used.close()
    with Workspace() as workspace:
        with no_file_beyond(1 << 20), pytest.raises(TextclfError, match="free space"):
            workspace.add(table, settle=False)
        assert before[0].items() < decided(workspace)[0].items()
        workspace.add(table, settle=False)
        assert workspace.check().messages == 59 + 4500


def test_a_step_that_the_disk_refused_is_not_in_the_backup(used):
    before = contents(used.folder / "backups")
    with no_file_beyond(50_000), pytest.raises(TextclfError, match="free space"):
        used.delete_class("invoices")
    assert contents(used.folder / "backups") == before


def test_a_restore_that_fills_the_disk_changes_nothing(used):
    used.close()
    (used.folder / "workspace.sqlite").write_bytes(b"garbage" * 1000)
    before = contents(used.folder)
    with no_file_beyond(50_000), pytest.raises(TextclfError, match="free space"):
        Workspace.restore()
    assert before.items() <= contents(used.folder).items()
    assert Workspace.restore().reread == 59


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_an_index_that_is_up_to_date_is_searched_without_writing(shared, run, fault):
    expected = run("list", "--search", "w1", "--json")
    assert expected.out
    with no_file_beyond(0) if fault == "full" else read_only(shared):
        assert run("list", "--search", "w1", "--json") == expected
