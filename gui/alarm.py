"""Shows the exceptions that nothing caught: those of slots, paints and stray threads."""

import sys
import threading
import time

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices

from textclf.gui import mishaps
from textclf.gui.widgets.notices import Banner

_QUIET_SECONDS = 10  # dismissing the strip repaints, and a faulty paint would bring it back


class Alarm(Banner):
    raised = Signal(str)

    def __init__(self) -> None:
        super().__init__("Show the log", _show_log)
        self._last_seen: dict[str, float] = {}
        # Queued, since it may come from any thread, or from the middle of a paint.
        self.raised.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = lambda _, error, __: self._catch(error)
        threading.excepthook = lambda about: self._catch(about.exc_value)
        sys.unraisablehook = lambda about: self._catch(about.exc_value)

    def _catch(self, error: BaseException | None) -> None:
        if error is not None:
            self.raised.emit(str(mishaps.explained(error)))

    def _show(self, text: str) -> None:
        before, self._last_seen[text] = self._last_seen.get(text), time.monotonic()
        if before is None or self._last_seen[text] > before + _QUIET_SECONDS:
            self.warn(text)


def _show_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(mishaps.log_file().parent))
