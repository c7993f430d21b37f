"""Runs `textclf sample`, and closes the window once it lists messages. Fails if it never does."""

import os
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from textclf.cli import main
from textclf.gui.mail.list_view import MessageList

PATIENCE_MS = 180_000
listed = []


def look():
    for view in QApplication.allWidgets():
        if isinstance(view, MessageList) and view.isVisible() and view.model().rowCount():
            listed.append(view.model().rowCount())
            view.window().close()


application = QApplication([])
QTimer(application, interval=200, timeout=look).start()
QTimer.singleShot(PATIENCE_MS, lambda: os._exit(2))
sys.exit(main(["sample"]) or not listed)
