import errno
import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from tests.gui.user import stored_labels
from textclf.gui import mishaps
from textclf.gui.backend import lanes
from textclf.gui.backend.snapshot import Snapshot
from textclf.gui.backend.worker import unreported
from textclf.gui.mail.list_view import MessageList
from textclf.gui.widgets import cells
from textclf.workspace import Workspace

SECRET = "hunter" + "2"


def blow_up(*_, **__):
    password = SECRET
    try:
        {}[password]
    except KeyError as error:
        raise ValueError(f"Dear Ann, {password}") from error


@pytest.fixture
def alarmed(reader, monkeypatch):
    """With the hooks of a real run, in place of pytest's."""
    for module, hook in ((sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook")):
        monkeypatch.setattr(module, hook, getattr(module, hook))
    reader.window.alarm.install()
    return reader


def check_told_and_carrying_on(user, strip, workspace):
    user.until(lambda: strip.isVisible() and "(ValueError)" in strip.text.text())
    logged = mishaps.log_file().read_text("utf-8")
    mishaps.log_file().unlink()
    assert "KeyError" in logged
    assert logged.count("builtins.ValueError") == 1
    assert "in blow_up" in logged
    assert str(mishaps.log_file()) in strip.text.text()
    assert SECRET not in logged + strip.text.text()
    user.select("Tonight")
    user.type("N")
    assert stored_labels(workspace)["Tonight"] == "neutral"


def test_a_fault_in_a_slot(alarmed, stocked, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(MessageList, "move_on", blow_up)
        alarmed.type("S")
    check_told_and_carrying_on(alarmed, alarmed.window.alarm, stocked)


def test_a_fault_after_an_undo_does_not_hold_the_keys(alarmed, stocked, monkeypatch):
    alarmed.type("S")
    with monkeypatch.context() as patch:
        patch.setattr(MessageList, "reveal", blow_up)
        alarmed.type("Ctrl+Z")
    check_told_and_carrying_on(alarmed, alarmed.window.alarm, stocked)


def test_a_fault_in_every_paint_can_be_dismissed(alarmed, stocked, monkeypatch):
    alarm = alarmed.window.alarm
    with monkeypatch.context() as patch:
        patch.setattr(cells, "_write", blow_up)
        alarmed.list.viewport().update()
        alarmed.until(alarm.isVisible)
        alarm.hide()
        alarmed.rest()
        assert alarm.isHidden()
    assert SECRET not in mishaps.log_file().read_text("utf-8")
    mishaps.log_file().unlink()
    alarmed.type("S")
    assert stocked.status().labels["spam"] == 4


def test_a_fault_in_a_stray_thread(alarmed, stocked):
    threading.Thread(target=blow_up).start()
    check_told_and_carrying_on(alarmed, alarmed.window.alarm, stocked)


def test_a_fault_in_a_job_whose_failure_has_no_view(alarmed, stocked):
    alarmed.view.hub.errands.ask(blow_up, print, unreported)
    check_told_and_carrying_on(alarmed, alarmed.window.alarm, stocked)


@pytest.mark.parametrize("worth_a_process", [1000, 0], ids=["thread", "process"])
def test_a_fault_in_a_lane(reader, stocked, monkeypatch, worth_a_process):
    hub = reader.view.hub
    with monkeypatch.context() as patch:
        patch.setattr(lanes, "WORTH_A_PROCESS", worth_a_process)
        hub.finder.ask(lambda _: blow_up(), print, hub.report)
        reader.rest()
    check_told_and_carrying_on(reader, reader.view.errors, stocked)


def test_the_log_rotates(user, monkeypatch):
    monkeypatch.setattr(mishaps, "_LOG_BYTES", 200)
    for number in range(20):
        mishaps.explained(type(f"Fault{number}", (Exception,), {})())
    logs = sorted(mishaps.log_file().parent.iterdir())
    assert [log.suffix for log in logs] == [".log", ".1", ".2", ".3"]
    assert "Fault19" in logs[0].read_text("utf-8")
    logs[0].unlink()


def test_a_log_that_cannot_be_written_is_no_second_fault(user, tmp_path):
    (tmp_path / "state").write_text("a file, where a folder is needed")
    assert "cannot be logged" in str(mishaps.explained(ValueError(SECRET)))


def test_a_label_is_not_called_lost_if_the_disk_fills_after_it(reader, stocked, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Snapshot, "of", full)
    reader.type("S")
    assert "The disk is full; free some space." in reader.view.errors.text.text()
    assert reader.view.unsaved.isHidden()
    assert reader.rows()[0]["Label"] == stored_labels(stocked)["Cheap loans zebra"] == "spam"


@pytest.mark.parametrize(
    ("pragma", "cause"), [("query_only = 1", "permissions"), ("max_page_count = 1", "full")]
)
def test_a_database_that_refuses_a_label_says_why(reader, stocked, monkeypatch, pragma, cause):
    label = Workspace.label

    def hampered(workspace, ids, name):
        workspace._database.rows(f"PRAGMA {pragma}")
        for number in range(300):  # until the pages that are left have filled
            label(workspace, ids, f"{name} {number}")

    monkeypatch.setattr(Workspace, "label", hampered)
    reader.type("S")
    assert cause in reader.view.unsaved.text.text()
    assert reader.rows()[0]["Label"] == "⚠ not saved"


def test_a_workspace_of_a_newer_version_is_refused(user, stocked):
    with closing(sqlite3.connect(stocked.folder / "workspace.sqlite")) as database:
        database.execute("PRAGMA user_version = 999")
    user.window.open_folder(stocked.folder)
    user.until(lambda: "newer textclf" in user.window.placeholder.advice.text())
