"""The processes whose start `window.start_times` times. Each prints a line when it is there.

python window_start.py empty | usable FOLDER | explained FOLDER
"""

import sys
import time

from PySide6.QtWidgets import QApplication, QMainWindow


def there():
    print(time.process_time(), flush=True)


def empty():
    application = QApplication([])
    window = QMainWindow()
    window.resize(1280, 720)
    window.show()
    application.processEvents()
    there()


def until(condition):
    while not condition():
        QApplication.processEvents()
        time.sleep(0.001)


def usable(window):
    """The list shows its rows, and the label of a key press is on the disk."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest

    messages, written = window.view.mail.list_pane.list, []
    window.view.hub.written.connect(written.append)
    window.activateWindow()
    until(lambda: messages.model().index(0, 1).data() and window.isActiveWindow())
    messages.repaint()
    given = messages.model().index(0, 3).data()
    other = next(one for one in window.view.hub.snapshot.status.classes if one.name != given)
    QTest.keyClick(messages, Qt.Key(ord(other.key.upper())))
    until(lambda: written)
    there()
    window.view.undo.trigger()


def explained(window):
    until(lambda: window.view.mail.explanation.opinions.deciding)
    window.repaint()
    there()


def ours(moment, folder):
    from textclf.cli import main

    def in_place_of_the_event_loop(_):
        (window,) = (one for one in QApplication.topLevelWidgets() if isinstance(one, QMainWindow))
        until(lambda: window.view)
        moment(window)
        until(window.close)
        return 0

    QApplication.exec = in_place_of_the_event_loop
    sys.exit(main(["--workspace", folder]))


if __name__ == "__main__":
    empty() if sys.argv[1] == "empty" else ours(globals()[sys.argv[1]], sys.argv[2])
