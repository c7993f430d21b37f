"""Starts the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from textclf.gui.desktop import ICON
from textclf.gui.window import Window

# Qt asks for the GIL hundreds of times in one repaint, and a busy thread makes each wait so long.
_SWITCH_SECONDS = 0.0002
# An explanation is thousands of objects; at the usual 700, the collector stalls key presses.
_ALLOCATIONS_PER_COLLECTION = 50_000


def start_application() -> QCoreApplication:
    application = QApplication.instance() or QApplication(["textclf"])
    QApplication.setApplicationName("textclf")
    QApplication.setDesktopFileName("textclf")
    QApplication.setWindowIcon(QIcon(str(ICON)))
    QApplication.setStyle("Fusion")
    sys.setswitchinterval(_SWITCH_SECONDS)
    # Ending a lane's process leaves its locks to loky's tracker, which frees them but warns.
    sys.warnoptions.append("ignore:resource_tracker")
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    gc.enable()
    return application


def run(folder: Path | None, *, sample: bool = False) -> int:
    """Opens a folder (None is the default one) or a scratch sample. Returns the exit status."""
    application = start_application()
    window = Window()
    window.alarm.install()
    window.show()
    if sample:
        window.open_sample()
    else:
        window.open_folder(folder)
    # Closing writes the labels first, which dying by the signal would not.
    stops = signal.SIGINT, signal.SIGTERM
    handlers = [
        signal.signal(stop, lambda *_: QTimer.singleShot(0, window.close)) for stop in stops
    ]
    # Python handles a signal only while Python code runs.
    heartbeat = QTimer(window, interval=300)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    status = application.exec()
    for stop, handler in zip(stops, handlers, strict=True):
        signal.signal(stop, handler)
    window.wait()
    return status
