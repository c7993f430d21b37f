"""Nothing touches the network but the user's own accounts, in any of the program's processes."""

import json
import os
import socket
from pathlib import Path
from subprocess import PIPE, STDOUT

import pytest

from tests.accounts.conftest import connect, servers  # noqa: F401
from tests.made_up import mail, write_texts
from tests.safety.helpers import python
from textclf.workspace import ReadOptions

PAGE = """<!DOCTYPE html SYSTEM "{host}/a.dtd"><link rel=stylesheet href="{host}/a.css">
<meta http-equiv=refresh content="0;url={host}/next"><script src="{host}/a.js"></script>
<body background="{host}/b.png">Running offers {n} <img src="{host}/{n}.gif">
<a href="{host}/click">https://shop.example.org/{n}</a><iframe src="{host}/f"></iframe>"""
COMMANDS = """
import json, sys
from textclf.cli import main
for command in json.loads(sys.argv[1]):
    assert main(command) == 0, command
"""
WINDOW = """
import sys
from pathlib import Path
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot
from tests.gui.user import User
qt_api.set_qt_api("pyside6")
app, folder = QApplication([]), Path(sys.argv[1])
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "own"))
user = User(QtBot(None), None)
user.open(folder / "workspace")
for key in ("Down", "S", "Down", "N", "Ctrl+Z"):
    user.type(key)
    assert "Running offers" in user.mail.message.text.toPlainText()
    user.window.grab()
for at in range(user.why.tabs.count()):
    user.tab(user.why.tabs.tabText(at))
    user.window.grab()
user.leave()
"""


@pytest.fixture
def linked(tmp_path):
    """Mail full of links. Qt's sockets pass no audit hook, so some lead to a listener here."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        hosts = "https://images.example.com", f"http://127.0.0.1:{listener.getsockname()[1]}"

        def one(n):
            body = "".join(PAGE.format(host=host, n=n) for host in hosts)
            headers = {"Content_Type": "text/html", "List_Unsubscribe": f"<{hosts[1]}/stop>"}
            return mail(f"<img src='{hosts[1]}/s.png'> {n}", body, **headers)

        texts = {"spam": map(one, range(6)), "neutral": map(one, range(6, 12))}
        yield write_texts(tmp_path / "mail", texts)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.fixture
def audited(tmp_path):
    def audited(*arguments, given=""):
        """The processes that started, and what they did on the network."""
        paths = [str(Path(__file__).with_name("audit")), os.environ.get("PYTHONPATH", "")]
        own = {"PYTHONPATH": os.pathsep.join(paths), "TEXTCLF_AUDIT": str(tmp_path / "audit")}
        environment = os.environ | own | {"QT_QPA_PLATFORM": "offscreen"}
        pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": STDOUT, "text": True}
        with python("-c", *arguments, env=environment, **pipes) as process:
            output, _ = process.communicate(given)
        assert process.returncode == 0, output[-2000:]
        lines = (tmp_path / "audit").read_text("utf-8").splitlines()
        started = [line for line in lines if line.startswith("started")]
        return started, [line for line in lines if line not in started]

    return audited


def test_no_command_or_worker_uses_it(audited, linked, tmp_path):
    one, table = linked / "spam" / "0.txt", tmp_path / "t.csv"
    table.write_text("text\n" + "".join(f"see http://example.net/{n}\n" for n in range(6100)))
    commands = [
        ["settings", "--stemming", "english"],
        ["add", linked, "--labels-from-folders"],
        ["classify", table, "--model", "bayes", "--output", tmp_path / "out.csv"],
        *(["show", linked], ["list", "--search", "offers"], ["words"], ["status"], ["evaluate"]),
        *(["explain", one, "--html", tmp_path / "why.html"], ["export", tmp_path / "all.xlsx"]),
        *(["label", one, "--as", "other"], ["undo"], ["filter"], ["check"]),
    ]
    started, uses = audited(COMMANDS, json.dumps(commands, default=str), given=one.read_text())
    assert any("popen_loky" in line for line in started)
    assert uses == []


def test_the_window_does_not_use_it(audited, linked, workspace, tmp_path):
    workspace.add(linked, ReadOptions(labels_from_folders=True))
    assert audited(WINDOW, tmp_path)[1] == []


def test_a_sync_reaches_only_the_account(audited, linked, connect, workspace):  # noqa: F811
    user = connect()
    user.deliver((linked / "spam" / "0.txt").read_text())
    _, uses = audited(COMMANDS, json.dumps([["sync"], ["explain", "1"]]))
    reached = [line for line in uses if not line.startswith("socket.__new__")]
    assert any(line.startswith("socket.connect") for line in reached)
    assert [line for line in reached if f"'127.0.0.1', {user.relay.port}" not in line] == []
