import subprocess
import sys
from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QPalette, QTextDocument
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QPlainTextEdit, QSpinBox, QTableView

from textclf.gui import preferences
from textclf.gui.backend import hub
from textclf.workspace import SAMPLE_NOTICE, is_workspace

MARKUP = "<b>R&D</b><img src=x>"


def show_everything(user):
    for tab in ("Words", "Neighbours"):
        user.tab(tab)
    for keys in (["Ctrl+7"], ["Ctrl+8"], ["Ctrl+9", "Space"]):
        user.type(*keys)


def recent(user):
    return [action.text() for action in user.window.recent_menu.actions()]


def test_new_open_and_recent(reader, stocked, tmp_path):
    other = tmp_path / "Q&A"
    reader.pick(other)
    reader.switch(lambda: reader.press("S", "Ctrl+N"))
    assert is_workspace(other)
    assert reader.mail.welcome.isVisible()
    assert recent(reader) == [str(tmp_path / "Q&&A"), str(stocked.folder)]
    reader.switch(reader.window.recent_menu.actions()[1].trigger)
    reader.type("Ctrl+5")
    reader.type("Down", "I")
    assert [row["Label"] for row in reader.rows()[:2]] == ["spam", "interesting"]
    reader.switch(reader.window.open.trigger)
    assert reader.view.hub.folder == other


def test_a_wrong_folder_is_refused_and_the_workspace_stays(reader, stocked, letters):
    for folder, action, reason in (
        (letters, reader.window.open, "There is no workspace in"),
        (stocked.folder, reader.window.new, "is a workspace already"),
    ):
        reader.pick(folder)
        action.trigger()
        reader.until(lambda reason=reason: reason in reader.view.errors.text.text())
    assert len(reader.rows()) == 11


def test_a_damaged_workspace_is_explained_and_left_alone(user, tmp_path):
    (tmp_path / "workspace.sqlite").write_text("not a database" * 100)
    user.window.open_folder(tmp_path)
    user.until(lambda: "is damaged" in user.window.placeholder.advice.text())
    assert (tmp_path / "workspace.sqlite").read_text() == "not a database" * 100
    assert preferences.recent_workspaces() == []


def test_the_sample_is_a_scratch_copy(user):
    user.switch(user.window.open_sample)
    folder = user.view.hub.folder
    assert SAMPLE_NOTICE in user.window.notice.text.text()
    assert "scratch copy" in user.window.windowTitle()
    assert preferences.recent_workspaces() == []
    needed = user.window.minimumSizeHint()
    assert needed.width() <= 1280
    assert needed.height() <= 680
    user.window.close()
    user.window.wait()
    assert not folder.exists()


def test_the_dark_look_is_applied_and_remembered(reader):
    actions = {action.text(): action for action in reader.window.findChildren(QAction)}
    actions["Dark"].trigger()
    assert QApplication.palette().color(QPalette.ColorRole.Base).lightness() < 64
    assert preferences.appearance() == "dark"


def test_markup_stays_text_everywhere(reader, stocked, tmp_path):
    (tmp_path / "markup.eml").write_text(f"From: {MARKUP}\nSubject: {MARKUP}\n\ncheap {MARKUP}")
    stocked.label([tmp_path / "markup.eml"], MARKUP)
    reader.until(lambda: reader.list.rows.rowCount() == 12)
    reader.select(MARKUP)
    reader.type("B", "Up", "B")
    show_everything(reader)
    assert reader.reading == MARKUP
    assert "<b>R&&D</b><img src=x>" in [one.text() for one in reader.mail.label_bar.menu.actions()]
    assert "R&&D" in reader.view.undo.text()
    labels = reader.window.findChildren(QLabel)
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}

    tips = [action.toolTip() for action in reader.window.findChildren(QAction)]
    for view in reader.window.findChildren(QTableView):
        model, role = view.model(), Qt.ItemDataRole.ToolTipRole
        for at in range(model.columnCount()):
            tips.append(model.headerData(at, Qt.Orientation.Horizontal, role))
            tips += (model.index(row, at).data(role) for row in range(model.rowCount()))
    tips = [tip for tip in tips if tip and "img" in tip and "src" in tip]
    assert len(tips) > 10
    for tip in tips:
        document = QTextDocument()
        document.setHtml(tip)
        assert MARKUP in document.toPlainText()


def test_item_models_keep_qts_rules(reader, stocked, qtmodeltester):
    stocked.ignore("today")
    reader.until(lambda: reader.view.hub.snapshot.settings.ignored)
    show_everything(reader)
    for view in reader.window.findChildren(QTableView):
        assert view.model().rowCount()
        qtmodeltester.check(view.model())
    reader.type("Ctrl+2")
    reader.type("S", "Ctrl+T")


def test_run_starts_without_the_slow_libraries_and_ends_on_a_signal(tmp_path):
    script = f"""
import signal, sys
from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication
from textclf.gui.app import run

QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, {str(tmp_path)!r})
application = QApplication([])
QTimer.singleShot(0, lambda: signal.raise_signal(signal.SIGINT))
status = run(None)
print(status, sorted({{"numba", "scipy", "sklearn", "nltk"}} & set(sys.modules)))
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.stdout.strip() == "0 []", ended.stderr


def test_every_menu_entry_has_a_key_of_its_own_that_the_list_of_keys_shows(reader):
    def entries(menu):
        for action in menu.actions():
            if action.menu() is None and not action.isSeparator():
                yield action
            elif action.menu() not in (None, reader.window.recent_menu):
                yield from entries(action.menu())

    actions = list(entries(reader.window.menuBar()))
    assert [action.text() for action in actions if not action.shortcuts()] == []
    keys = Counter(key.toString() for action in actions for key in action.shortcuts())
    assert [key for key, uses in keys.items() if uses > 1] == []
    reader.type("?")
    assert len([line for line in reader.dialog.lines if line.keys]) == len(actions)


def test_every_control_has_an_accessible_name_and_every_dialog_fits(reader, letters):
    show_everything(reader)
    reader.type("Ctrl+5")
    reader.drop(letters)
    for key in ("Ctrl+K", "Ctrl+R", "Ctrl+,", "Ctrl+V", "Ctrl+5"):
        for kind in (QTableView, QComboBox, QPlainTextEdit, QSpinBox):
            assert all(one.accessibleName() for one in reader.window.findChildren(kind))
        assert {one.textFormat() for one in reader.window.findChildren(QLabel)} == {
            Qt.TextFormat.PlainText
        }
        assert reader.dialog.height() <= 680
        reader.dialog.reject()
        reader.type(key)


def test_html_mail_is_shown_as_text_and_loads_nothing(reader, stocked, tmp_path):
    picture = tmp_path / "local.png"
    reader.window.grab().save(str(picture))
    stocked.add_text(
        f'Subject: Rich\nContent-Type: text/html\n\n<h1>cheap</h1><img src="{picture}">'
        f'<a href="https://example.org">&lt;img src="{picture}"&gt;</a>'
    )
    reader.until(lambda: reader.list.rows.rowCount() == 12)
    reader.select("Rich")
    document = reader.mail.message.text.document()
    assert f'<img src="{picture}">' in document.toPlainText()
    assert not [one for one in document.allFormats() if one.isImageFormat()]
    assert "href" not in document.toHtml()


def test_the_tab_and_the_columns_are_remembered(reader, stocked):
    reader.type("F2")
    reader.list.setColumnWidth(0, 200)
    reader.open(stocked.folder)
    assert (reader.why.words.isVisible(), reader.list.columnWidth(0)) == (True, 200)


def test_a_large_workspace_is_indexed_before_its_first_search(user, stocked, monkeypatch):
    monkeypatch.setattr(hub, "WORTH_A_PROCESS", 10)
    monkeypatch.setattr(hub, "INDEX_AFTER_MS", 10)
    assert not list(stocked.folder.glob("derived/search*"))
    user.open(stocked.folder)
    assert list(stocked.folder.glob("derived/search*"))
