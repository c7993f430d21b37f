"""Uses each feature of the window in turn, and times it until its answer is on show."""

import time
from pathlib import Path
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QFileDialog

from textclf.gui.mail import listings
from textclf.workspace import ORDERS, PROTOCOLS

GROUPS = "lists", "words", "progress", "files", "evaluations", "tables", "bulk"
_TABLE_ROWS = 20_000


class Timing(NamedTuple):
    feature: str
    seconds: float
    longest_pause: float  # seconds in which the window took no key
    longest_work: float  # the same in the GUI thread's CPU time, which other load does not change


def tour(session, scratch, source, only):
    view, hub = session.window.view, session.hub

    def timed(feature, start, *lanes, done=lambda: True):
        """Until the lanes are idle and `done`. The rest of the window may go on working."""
        session.longest_pause = session.longest_work = 0
        started = time.perf_counter()
        start()
        for _ in range(2):  # an answer's paint may ask for more
            session.until(lambda: done() and not any(lane.busy for lane in lanes))
        seconds = time.perf_counter() - started
        assert view.errors.isHidden(), view.errors.text.text()
        return Timing(feature, seconds, session.longest_pause, session.longest_work)

    session.until(lambda: not hub.busy and view.window().isActiveWindow())
    groups = {
        "lists": _lists(view, timed),
        "words": _words(view, timed),
        "progress": _progress(view, timed),
        "files": _files(view, timed, scratch, source),
        "evaluations": _evaluations(view, timed),
        "tables": _tables(view, timed, scratch),
        "bulk": _bulk(view, timed),
    }
    for name in sorted(only, key=GROUPS.index):
        yield from groups[name]


def _press(view, key):
    combination = QKeySequence(key)[0]
    QTest.keyClick(view.mail.list_pane.list, combination.key(), combination.keyboardModifiers())


def _lists(view, timed):
    hub, pane = view.hub, view.mail.list_pane
    lanes = hub.lister, hub.reader, hub.finder
    biggest = max(hub.snapshot.status.labels, key=hub.snapshot.status.labels.get)
    own_lanes = {listings.QUEUE: [hub.planner], listings.SUSPECTS: [hub.analyst]}
    for one in (*listings.STANDARD, listings.of_class(biggest), listings.EVERYTHING):
        waits_for = *lanes, *own_lanes.get(one, ())
        yield timed(f"Show {one.title}", lambda one=one: view.go_to(one), *waits_for)
    for order in (*ORDERS[1:], ORDERS[0]):
        yield timed(f"Sort by {order}", lambda order=order: pane.filters.sort_by(order), *lanes)
    yield timed("Jump to the end", lambda: _press(view, "End"), *lanes, hub.guesser)

    def search(text):
        pane.filters.search.setFocus()
        pane.filters.search.setText(text)
        QTest.keyClick(pane.filters.search, Qt.Key.Key_Return)

    for feature, text in (("First search", "meeting"), ("Search again", '"thank you" -free')):
        yield timed(feature, lambda text=text: search(text), *lanes)
    assert pane.filters.text
    yield timed("More like this", lambda: _press(view, "Ctrl+L"), *lanes)


def _words(view, timed):
    hub = view.hub
    yield timed("Words page", lambda: view.go_to("Words"), hub.finder)
    words, answers = view.page("Words"), []
    words.table.rows.modelReset.connect(lambda: answers.append(True))
    yield timed("Search the words", lambda: words.search.setText("ing"), done=lambda: answers)


def _progress(view, timed):
    yield timed("Progress page", lambda: view.go_to("Progress"), view.hub.plotter)


def _files(view, timed, scratch, source):
    hub = view.hub
    timed("", lambda: view.go_to(listings.EVERYTHING), hub.lister)
    if source:
        yield timed("Import preview", lambda: view.importing.offer([Path(source)]), hub.errands)
        for dialog in view.findChildren(QDialog):
            dialog.reject()
    for suffix in ("csv", "xlsx"):
        answer = str(scratch / f"export.{suffix}"), ""
        with patch.object(QFileDialog, "getSaveFileName", return_value=answer):
            yield timed(f"Export as {suffix}", view.sources.actions()[0].trigger, hub.exporter)


def _run(bench, protocol):
    bench.protocol.box.setCurrentIndex(bench.protocol.box.findData(protocol))
    bench.evaluate()


def _evaluations(view, timed):
    hub = view.hub
    yield timed("Evaluate page", lambda: view.go_to("Evaluate"))
    bench = view.page("Evaluate").bench
    for protocol in PROTOCOLS:
        yield timed(f"Evaluate: {protocol}", lambda one=protocol: _run(bench, one), hub.evaluator)
        assert bench.outcome.ready, bench.outcome.placeholder.advice.text()
    for at in (1, 2, 3):
        title = bench.results.tabText(at)
        yield timed(title, lambda at=at: bench.results.setCurrentIndex(at), hub.errands)


def _tables(view, timed, scratch):
    rng, path, lanes = Random(1), scratch / "table.csv", (view.hub.errands, view.hub.evaluator)
    points = [(rng.gauss(0, 1), rng.gauss(0, 1), rng.choice("abc")) for _ in range(_TABLE_ROWS)]
    lines = [f"{x:.3f},{y:.3f},{kind},{x + y > rng.gauss(0, 1)}\n" for x, y, kind in points]
    path.write_text("".join(["x,y,kind,class\n", *lines]), "utf-8")
    yield timed("Tables page", lambda: view.go_to("Tables"))
    page = view.page("Tables")
    yield timed(f"Open a table of {_TABLE_ROWS:,} rows", lambda: page.open_file(path), *lanes)
    tabs = page.desk.tabs
    for at in range(1, tabs.count() - 1):
        yield timed(f"Table: {tabs.tabText(at)}", lambda at=at: tabs.setCurrentIndex(at), *lanes)
    yield timed("Table: Evaluate", lambda: _run(page.desk.bench, "cv"), *lanes)


def _bulk(view, timed):
    hub = view.hub
    timed("", lambda: view.go_to(listings.EVERYTHING), hub.lister, hub.reader)
    view.window().activateWindow()
    timed("", lambda: None, done=view.window().isActiveWindow)
    yield timed("Select all", lambda: _press(view, "Ctrl+A"))
    key = hub.snapshot.status.classes[0].key
    yield timed("Label all", lambda: _press(view, key), hub.writer)
    assert len(hub.snapshot.status.labels) == 1
    yield timed("Undo that", view.undo.trigger, hub.writer)
