import os

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import pytest
from PySide6.QtCore import QSettings

from tests.gui.user import User
from textclf.gui import mishaps
from textclf.gui.backend import hub
from textclf.settings import Settings
from textclf.workspace import ReadOptions

# The offscreen platform warns of each window feature that it lacks.
_OFFSCREEN_WARNINGS = "This plugin does not support"

MAIL = {
    "spam": ["Cheap pills today", "Win cash today", "Cheap cash loans"],
    "interesting": ["Comet seen tonight", "Telescope for the comet", "Pills for the telescope"],
    "new": ["Cheap loans zebra", "Comet telescope news", "Lunch plans", "Win pills", "Tonight"],
}


def pytest_collection_modifyitems(items):
    for item in items:
        if "user" in item.fixturenames:
            item.add_marker(pytest.mark.qt_log_ignore(_OFFSCREEN_WARNINGS))


@pytest.fixture
def user(qtbot, qapp, tmp_path, monkeypatch):
    QSettings.setPath(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "preferences")
    )
    monkeypatch.setattr(hub, "POLL_MS", 50)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))  # for the lanes' processes
    monkeypatch.setattr(mishaps, "log_file", lambda: tmp_path / "state/textclf/log/window.log")
    monkeypatch.setattr(mishaps, "_logged", set())
    qapp.setStyle("Fusion")
    made = User(qtbot, monkeypatch)
    yield made
    made.leave()
    assert not mishaps.log_file().exists(), mishaps.log_file().read_text("utf-8")


@pytest.fixture
def letters(tmp_path):
    """A folder per key of MAIL. The unlabelled mail is the newest, in the order given."""
    day = 28
    for name, subjects in reversed(MAIL.items()):
        (tmp_path / "letters" / name).mkdir(parents=True)
        for subject in subjects:
            day -= 1
            (tmp_path / "letters" / name / f"{day}.eml").write_text(
                f"From: Ann <ann@example.org>\nSubject: {subject}\n"
                f"Date: {day} Jan 2020 12:00:00 +0000\n\n{subject}\n"
            )
    return tmp_path / "letters"


@pytest.fixture
def stocked(workspace, letters):
    workspace.configure(Settings(model="bayes"))
    for name in ("spam", "interesting"):
        workspace.add(letters / name, ReadOptions(label=name), settle=False)
    workspace.add(letters / "new", settle=False)
    workspace.settle(["bayes", "knn"])
    return workspace


@pytest.fixture
def reader(user, stocked):
    """A user with the stocked workspace open."""
    user.open(stocked.folder)
    return user
