from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QToolBar, QToolTip

from tests.gui.user import stored_labels
from textclf.errors import TextclfError
from textclf.gui.explanation import wording
from textclf.workspace import Workspace
from textclf.workspace.tables import LESSONS


def test_a_class_is_typed_at_once_and_an_empty_name_is_not_taken(reader, stocked):
    bar, title = reader.mail.label_bar, reader.subjects()[0]
    assert any(bar.by_name in line.actions() for line in bar.lines if line.isVisible())
    reader.type("=")
    dialog = reader.dialog
    assert dialog.focusWidget() is dialog.findChild(QComboBox)
    for typed in ("", " ", "Bills"):
        assert dialog.isVisible()
        QTest.keyClicks(dialog.focusWidget(), typed)
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)
    reader.rest()
    assert stored_labels(stocked)[title] == "Bills"
    assert reader.view.unsaved.isHidden()


def test_a_letter_that_is_no_key_leaves_the_selection_alone(reader):
    reader.rows()
    before = reader.list.current_id
    reader.type("W")
    assert reader.list.current_id == before


def test_keys_stay_in_an_open_menu(reader, stocked):
    before = reader.list.current_id, stored_labels(stocked)
    reader.press()
    reader.window.menuBar().setActiveAction(reader.view.menus["Edit"].menuAction())
    for key, menu in ((Qt.Key.Key_Right, "Message"), (Qt.Key.Key_Right, "Label")):
        QTest.keyClick(QApplication.activePopupWidget(), key)
        assert QApplication.activePopupWidget() is reader.view.menus[menu]
        for other in (Qt.Key.Key_I, Qt.Key.Key_Delete):
            QTest.keyClick(QApplication.activePopupWidget(), other)
    QApplication.activePopupWidget().close()
    reader.rest()
    assert (reader.list.current_id, stored_labels(stocked)) == before


def test_not_saved_goes_when_every_such_row_is_labelled(reader, monkeypatch):
    def refuse(*_):
        raise TextclfError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Workspace, "label", refuse)
        reader.type("S", "S")
    reader.type("S", "Home", "S")
    assert reader.view.unsaved.isVisible()
    reader.type("S")
    assert reader.view.unsaved.isHidden()


def test_a_failed_search_for_leaks_ends_its_dialog(reader, monkeypatch):
    def refuse(*_):
        raise TextclfError("The disk is full.")

    monkeypatch.setattr(Workspace, "leaks", refuse)
    reader.type("Ctrl+Shift+L")
    assert "The disk is full." in reader.view.errors.text.text()
    assert QApplication.activeModalWidget() is None


def test_a_report_replaces_the_last_but_not_a_warning(reader):
    first, second = reader.view.importing.report, reader.view.sources.report
    first.say("Added")
    second.warn("Not written")
    assert first.isHidden()
    first.say("Added")
    assert first.isVisible()
    assert second.isVisible()


def test_a_report_stays_with_its_workspace(reader, tmp_path):
    reader.press("Ctrl+Alt+K")
    reader.until(reader.window.repair.report.isVisible)
    reader.open(tmp_path / "other")
    assert reader.window.repair.report.isHidden()


def test_enter_opens_a_worked_example(reader):
    reader.view.go_to("Tables")
    reader.rest()
    page, (name, lesson) = reader.view.page("Tables"), list(LESSONS.items())[1]
    page.gallery.cards[name].setFocus()
    reader.type("Return")
    assert page.title.text() == lesson.title


def test_a_high_estimate_that_is_unsure_says_why(stocked):
    found = stocked.explain(stocked.ids()[0])
    shares = dict.fromkeys(found.verdict.posteriors, 0.001) | {found.verdict.label: 0.999}
    verdict = replace(found.verdict, model="combined", unsure=True, posteriors=shares)
    said = wording.remarks(replace(found, verdict=verdict))
    assert said.startswith("Rated 99.9%, but not yet proven safe")


def test_a_small_window_shows_all_the_posteriors(reader):
    reader.choose(reader.view.model_choice.findChild(QComboBox), "Combined")
    reader.until(lambda: len(reader.why.posteriors.rows.columns) == 4)
    reader.window.resize(900, 620)
    reader.rest()
    table = reader.why.posteriors
    assert reader.window.width() == 900
    assert table.horizontalHeader().length() <= table.viewport().width()
    assert table.verticalHeader().length() <= table.viewport().height()
    assert reader.list.horizontalHeader().length() <= reader.list.viewport().width()


def test_no_page_widens_a_small_window(reader):
    reader.window.resize(900, 620)
    for title in ("Words", "Progress", "Evaluate", "Tables"):
        reader.view.go_to(title)
        reader.rest()
    for name in LESSONS:
        reader.view.page("Tables").open_lesson(name)
        reader.rest()
    assert reader.window.size().toTuple() == (900, 620)


def test_no_button_is_pushed_out_of_its_bar(reader):
    for width in range(900, 1200, 6):
        reader.window.resize(width, 620)
        reader.rest()
        for bar in filter(QToolBar.isVisible, reader.view.findChildren(QToolBar)):
            hidden = [one.text() for one in bar.actions() if bar.widgetForAction(one).isHidden()]
            assert not hidden, width


def test_a_line_that_is_cut_short_is_whole_in_its_tooltip(reader):
    line = reader.mail.message.legend
    line.setText("<b>long " * 50)
    QApplication.sendEvent(line, QHelpEvent(QEvent.Type.ToolTip, QPoint(), QPoint()))
    assert QToolTip.text().count("&lt;b&gt;long") == 50
    QToolTip.hideText()
