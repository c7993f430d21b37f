"""Times the window with the default model: start-up, key presses, and each feature.

python -m tests.benchmarks.window [--messages N ...] [--presses N] [--keep FOLDER]
python -m tests.benchmarks.window --workspace FOLDER [--source PATH] [--only GROUP ...]

Nine in ten messages have a label. Without a display, set QT_QPA_PLATFORM=offscreen.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QSettings, Qt, QTimer
from PySide6.QtTest import QTest

from tests.benchmarks.mailboxes import labelled_mboxes
from tests.benchmarks.window_features import GROUPS, tour
from textclf.gui.app import start_application
from textclf.gui.mail import listings
from textclf.gui.window import Window
from textclf.workspace import ReadOptions, Workspace

_READING_SECONDS = 0.4  # between presses: a very quick reader
_HURRIED_SECONDS = 0.0
_STARTER = Path(__file__).with_name("window_start.py")


def prepared(folder, size):
    if not folder.exists():
        with Workspace(folder.with_suffix(".part")) as workspace:
            options = ReadOptions(labels_from_folders=True)
            workspace.add(labelled_mboxes(size), options, settle=False)
            workspace.label(workspace.ids()[::10], None)
            workspace.settle()
        workspace.folder.rename(folder)
    with Workspace(folder) as workspace:
        workspace.settle()  # a kept one may be from another version
    return folder


def start_time(moment, *folder, runs=5):
    """The median seconds from starting a process to a moment of `window_start.py`."""
    has_display = os.environ.get("DISPLAY") or sys.platform != "linux"
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        environment = {"QT_QPA_PLATFORM": "" if has_display else "offscreen", **os.environ}
        environment["XDG_CONFIG_HOME"] = scratch
        for _ in range(runs + 1):  # the first fills the caches
            started, command = time.perf_counter(), [sys.executable, _STARTER, moment, *folder]
            with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
                assert process.stdout.readline(), "the window did not start"
                times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def start_times(workspace_folder):
    """Seconds until our window is usable, and until an empty PySide6 window shows.

    Usable means that the list shows its rows and that a key's label is on the disk. The label is
    undone afterwards.
    """
    return start_time("usable", workspace_folder), start_time("empty")


def feature_times(workspace_folder, source=None, only=GROUPS):
    """A `Timing` for each feature, on a copy. `source` is a file or folder to preview.

    At 75,000 messages the groups "progress", "files" and "evaluations" take many minutes.
    """
    with tempfile.TemporaryDirectory() as scratch:
        _start_qt(scratch)
        session = Session(shutil.copytree(workspace_folder, Path(scratch, "copy")))
        try:
            return list(tour(session, Path(scratch), source, only))
        finally:
            session.close()


def _start_qt(scratch):
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
    start_application().setQuitOnLastWindowClosed(False)


class Session:
    def __init__(self, folder):
        self.window = Window()
        self.window.show()
        self.window.activateWindow()
        self.window.open_folder(folder)
        self.until(lambda: self.window.view)
        self.mail, self.hub = self.window.view.mail, self.window.view.hub
        self.opinions = self.mail.explanation.opinions
        self.shown = self.learned = None
        self.opinions.changed.connect(self._on_shown)
        self.opinions.complete.connect(self._on_complete)
        self.longest_pause, self._beat = 0, time.perf_counter()
        self.longest_work, self._worked = 0, time.thread_time()
        self._heart = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._heart.timeout.connect(self._on_beat)
        self._heart.start()

    def _on_beat(self):
        now = time.perf_counter()
        self.longest_pause, self._beat = max(self.longest_pause, now - self._beat), now
        now = time.thread_time()
        self.longest_work, self._worked = max(self.longest_work, now - self._worked), now

    def _on_shown(self):
        if self.opinions.deciding:
            QTimer.singleShot(0, partial(self._note_painted, "shown"))

    def _on_complete(self):
        if not self.hub.writer.busy:
            QTimer.singleShot(0, partial(self._note_painted, "learned"))

    def _note_painted(self, moment):
        for pending in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
            QCoreApplication.sendPostedEvents(None, pending)
        setattr(self, moment, getattr(self, moment) or time.perf_counter())

    def until(self, condition):
        loop, timer = QEventLoop(), QTimer(interval=2)
        timer.timeout.connect(lambda: condition() and loop.quit())
        timer.start()
        loop.exec()

    def label(self, listing, presses, pause):
        """Seconds from each key to the painted explanation, and to one that has learned it."""
        if listing != self.mail.list_pane.listing:  # starting over would repeat labels in vain
            self.window.view.go_to(listing)
        self.until(lambda: self.opinions.deciding)
        self.longest_pause, shown, learned = 0, [], []
        for press in range(presses):
            rested = time.perf_counter() + pause
            messages = self.mail.list_pane.list
            self.until(lambda: time.perf_counter() > rested and messages.next_id)  # noqa: B023
            self.shown = self.learned = None
            started = time.perf_counter()
            QTest.keyClick(messages, "sin"[press % 3])
            self.until(lambda: self.shown and self.learned)
            shown.append(self.shown - started)
            learned.append(self.learned - started)
        return shown, learned

    def close(self):
        self.window.close()
        self.until(lambda: not self.window.isVisible())
        self.window.wait()
        self._heart.stop()


def _spread(times):
    return f"{1000 * statistics.median(times):.0f} ({1000 * max(times):.0f})"


def report(folder, presses, source, only):
    usable, empty = start_times(folder)
    print(
        f"Usable after {usable:.2f} s, {usable / empty:.1f} times an empty window's {empty:.2f} s."
    )
    print(f"The first explanation shows after {start_time('explained', folder):.2f} s.\n")
    print("| Feature | Seconds | Longest pause, ms | The GUI thread's own work in one, ms |")
    for feature, seconds, pause, work in feature_times(folder, source, only):
        print(f"| {feature} | {seconds:.2f} | {1000 * pause:.0f} | {1000 * work:.0f} |")
    print("\n| List | Pause between keys | Shown, ms (worst) | Learned, ms | Longest pause |")
    session = Session(folder)
    for listing, pause in (
        (listings.EVERYTHING, _READING_SECONDS),
        (listings.EVERYTHING, _HURRIED_SECONDS),
        (listings.QUEUE, _READING_SECONDS),
    ):
        if listing != listings.QUEUE or session.hub.snapshot.status.unlabelled > presses:
            shown, learned = session.label(listing, presses, pause)
            figures = _spread(shown), _spread(learned), f"{1000 * session.longest_pause:.0f} ms"
            print(f"| {listing.title} | {pause} s | {' | '.join(figures)} |", flush=True)
    session.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, nargs="+", default=[6_046, 75_000])
    parser.add_argument("--presses", type=int, default=30)
    parser.add_argument("--keep", type=Path, help="where to keep the workspaces for another run")
    parser.add_argument("--workspace", type=Path, help="time a copy of this one instead")
    parser.add_argument("--source", type=Path, help="mail for the import preview")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS, help="features")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        _start_qt(scratch)
        if options.workspace:
            copy = shutil.copytree(options.workspace, Path(scratch, "copy"))
            report(copy, options.presses, options.source, options.only)
            return
        for size in options.messages:
            kept = prepared((options.keep or Path(scratch)) / f"workspace-{size}", size)
            print(f"\n{size:,} messages")
            copy = shutil.copytree(kept, Path(scratch, f"copy-{size}"))
            source = options.source or labelled_mboxes(size)[0].parent
            report(copy, options.presses, source, options.only)


if __name__ == "__main__":
    main()
