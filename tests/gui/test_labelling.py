from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from tests.gui.conftest import MAIL
from tests.gui.user import held_up, stored_labels, table
from textclf.errors import TextclfError
from textclf.workspace import Workspace

NEW = MAIL["new"]


def new_labels(workspace):
    return [stored_labels(workspace)[subject] for subject in NEW]


def test_a_key_labels_and_moves_on(reader, stocked):
    assert reader.reading == NEW[0]
    reader.type("S")
    assert reader.reading == NEW[1]
    reader.type("I")
    line = reader.mail.label_bar.lines[0]
    reader.click(line.widgetForAction(line.actions()[2]))
    assert [row["Label"] for row in reader.rows()[:4]] == ["spam", "interesting", "neutral", ""]
    assert new_labels(stocked) == ["spam", "interesting", "neutral", None, None]


def test_a_label_is_learned_at_once(reader):
    reader.select("Comet telescope news")
    reader.type("N")
    assert "neutral" in [row["Class"] for row in table(reader.why.posteriors)]


def test_quick_labels_show_at_once_and_each_lands_on_its_message(reader, stocked):
    with held_up(reader.view.hub.writer):
        reader.press("S", "I", "N", "Down", "I")
        shown = [row["Label"] or None for row in table(reader.list)[:5]]
    reader.rest()
    assert shown == ["spam…", "interesting…", "neutral…", None, "interesting…"]
    saved = [row["Label"] or None for row in reader.rows()[:5]]
    assert saved == new_labels(stocked) == ["spam", "interesting", "neutral", None, "interesting"]


def test_undo_and_redo_go_back_to_the_message(reader, stocked):
    reader.type("S", "I", "Down")
    reader.type("Ctrl+Z")
    assert (reader.reading, new_labels(stocked)[:2]) == (NEW[1], ["spam", None])
    reader.type("Down", "Down", "Ctrl+Shift+Z")
    assert (reader.reading, new_labels(stocked)[:2]) == (NEW[1], ["spam", "interesting"])


def test_a_key_right_after_undo_labels_the_message_that_was_undone(reader, stocked):
    reader.type("S", "S", "Ctrl+Z", "I", "N")
    assert new_labels(stocked) == ["spam", "interesting", "neutral", None, None]


def test_closing_waits_for_every_label(reader, stocked):
    with held_up(reader.view.hub.writer):
        reader.press("S", "S", "Ctrl+Z", "I", "N")
        assert not reader.window.close()
    reader.until(lambda: not reader.window.isVisible())
    assert new_labels(stocked) == ["spam", "interesting", "neutral", None, None]


def test_a_label_that_cannot_be_saved_is_reported_and_stops_the_closing(reader, monkeypatch):
    def refuse(*_):
        raise TextclfError("The disk is full.")

    label = Workspace.label
    monkeypatch.setattr(Workspace, "label", refuse)
    reader.press("S")
    reader.window.close()
    assert reader.rows()[0]["Label"] == "⚠ not saved"
    assert reader.window.isVisible()
    assert "not saved. The disk is full." in reader.view.unsaved.text.text()
    assert reader.view.footer.news.text() == "Not saved"
    reader.type("S")
    assert "2 changes were not saved." in reader.view.unsaved.text.text()
    monkeypatch.setattr(Workspace, "label", label)
    reader.type("Up", "I")
    assert [row["Label"] for row in reader.rows()[:3]] == ["⚠ not saved", "interesting", ""]


def test_a_burst_of_enter_waits_for_each_suggestion(reader, stocked):
    with held_up(reader.view.hub.explainer):
        reader.press("Return", "Return", "Return", "Down", "N")
    reader.until(lambda: not reader.mail.labelling.busy)
    assert new_labels(stocked) == ["spam", "interesting", "spam", None, "neutral"]


def test_keys_that_wait_for_a_suggestion_do_not_follow_a_click_elsewhere(reader, stocked):
    with held_up(reader.view.hub.explainer):
        reader.press("Down", "Down", "Return", "S")
        reader.list.selectRow(4)
    reader.rest()
    assert new_labels(stocked) == [None] * 5
    assert not reader.mail.labelling.busy


def test_long_class_names_stay_on_their_buttons(reader, stocked):
    names = ["billing and payments", "delivery of parcels abroad"]
    for name in names:
        stocked.label(stocked.ids()[:1], name)
    reader.until(lambda: len(reader.view.hub.snapshot.status.classes) == 5)
    reader.rest()
    lines = reader.mail.label_bar.lines
    buttons = [line.widgetForAction(action) for line in lines for action in line.actions()]
    assert [button.text() for button in buttons if button.isVisible()][3:] == [
        *names,
        "Clear",
        "New class…",
    ]
    assert lines[0].toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonTextBesideIcon


def test_a_selection_is_labelled_and_cleared_as_one_step(reader, stocked):
    reader.type("Shift+Down", "Shift+Down", "N")
    assert (reader.reading, new_labels(stocked)) == (NEW[3], ["neutral"] * 3 + [None] * 2)
    reader.type("Ctrl+A", "Backspace")
    assert stocked.status().labels == {}
    reader.type("Ctrl+Z")
    assert stocked.status().labels == {"spam": 3, "interesting": 3, "neutral": 3}


def test_a_commands_changes_appear_and_are_not_the_windows_to_undo(reader, stocked, tmp_path):
    reader.type("Shift+Down")
    (tmp_path / "late.eml").write_text("Subject: Late\nDate: 1 Jan 2021 12:00:00 +0000\n\nHello")
    stocked.label([tmp_path / "late.eml"], "urgent")
    reader.until(lambda: len(table(reader.list)) == 12)
    reader.type("Ctrl+Z", "U")
    assert [row["Label"] for row in reader.rows()[:4]] == ["urgent", "urgent", "urgent", ""]


def test_labels_given_since_the_last_settling_count_on_opening(user, stocked):
    stocked.label(stocked.ids()[1:2], "neutral")
    user.open(stocked.folder)
    assert "neutral" in [row["Class"] for row in table(user.why.posteriors)]


def test_the_last_message_stays_selected_and_home_goes_to_the_first(reader):
    reader.type("End", "N")
    assert reader.reading == MAIL["spam"][-1]
    reader.type("Ctrl+Home")
    assert reader.reading == NEW[0]


def test_keys_do_not_label_from_another_page(reader, stocked):
    reader.type("Ctrl+9", "S")
    assert new_labels(stocked) == [None] * 5


def test_a_ranking_stays_still_until_it_is_asked_for_again(reader):
    reader.choose(reader.mail.list_pane.filters.order, "Interesting first")
    ranked = reader.subjects()
    assert ranked[0] == reader.reading
    assert "comet" in ranked[0].lower()
    reader.select("Win pills")
    reader.type("I")
    assert reader.subjects() == ranked
    reader.type("F5")
    assert reader.subjects() != ranked


def test_the_guess_is_apart_from_the_label_and_names_its_model(reader):
    first = reader.rows()[0]
    assert (first["From"], first["Label"], first["Bayes guess"]) == ("Ann", "", "spam")
    assert first["Date"].startswith("2020-01-2")


def test_a_typed_name_makes_a_class_and_labels_with_it(reader, stocked):
    reader.type("=")
    reader.dialog.findChild(QComboBox).setEditText("Bills")
    reader.confirm()
    reader.type("B")
    assert new_labels(stocked)[:3] == ["Bills", "Bills", None]
