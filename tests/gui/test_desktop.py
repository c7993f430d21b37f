import configparser
import subprocess
import sys

from textclf.cli import main


def test_the_desktop_entry_is_installed_and_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr(sys, "executable", '/opt/my "100%" $pace/python')
    assert main(["desktop-entry"]) == 0
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(tmp_path / "data/applications/textclf.desktop", "utf-8")
    command = entry["Desktop Entry"]["Exec"]
    assert command == r'"/opt/my \\"100%%\\" \\$pace/python" -P -m textclf'
    assert "<svg" in (tmp_path / "data/icons/hicolor/scalable/apps/textclf.svg").read_text("utf-8")
    assert main(["desktop-entry", "--remove"]) == 0
    assert [one for one in (tmp_path / "data").rglob("*") if one.is_file()] == []


def test_the_windowed_entry_point_needs_no_streams_and_has_an_icon(tmp_path):
    script = f"""
import sys
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from textclf.cli.windowed import main

QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, {str(tmp_path)!r})
application = QApplication([])
QTimer.singleShot(0, application.closeAllWindows)
sys.stdout = sys.stderr = None
status = main()
print(status, application.windowIcon().pixmap(32).width(), file=sys.__stdout__)
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.stdout.strip() == "0 32", ended.stderr
