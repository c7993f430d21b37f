from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QPushButton

from tests.gui.user import held_up, table
from textclf.gui.sources.folders import CLASS


@pytest.fixture
def newcomer(user, workspace):
    user.open(workspace.folder)
    return user


def test_an_empty_workspace_says_how_to_start_and_writes_nothing(newcomer, workspace):
    newcomer.type("S", "Ctrl+Z")
    assert newcomer.mail.welcome.isVisible()
    assert not newcomer.view.errors.isVisible()
    assert not workspace.folder.exists()


def test_an_index_brings_its_labels_and_the_list_takes_the_keys(newcomer, workspace, letters):
    (letters / "index").write_text("spam spam/19.eml\nham new/27.eml\n")
    newcomer.pick(letters / "index")
    newcomer.press("Ctrl+O")
    newcomer.confirm()
    assert (
        newcomer.view.importing.report.text.text()
        == "Added 2 messages, 0 already known, 0 updated, 0 skipped, 0 unreadable. Took 2 labels."
        " New classes: ham."
    )
    assert [row["Label"] for row in newcomer.rows()] == ["ham", "spam"]
    newcomer.type("Down", "H")
    assert workspace.status().labels == {"ham": 2}


@pytest.mark.parametrize(
    ("option", "labels"),
    [
        ("as_stated", {}),
        ("from_folders", {"spam": 3, "interesting": 3, "new": 5}),
        ("as_one_class", {"R&D": 11}),
        ("unlabelled", {}),
    ],
)
def test_a_folder_is_labelled_as_chosen(newcomer, workspace, letters, option, labels):
    newcomer.pick(letters)
    newcomer.press("Ctrl+Shift+O")
    newcomer.dialog.class_name.setEditText("R&D")
    newcomer.click(getattr(newcomer.dialog, option))
    newcomer.confirm()
    assert workspace.status().labels == labels
    assert len(newcomer.rows()) == 11


def test_one_class_needs_a_name(newcomer, letters):
    newcomer.drop(letters)
    newcomer.click(newcomer.dialog.as_one_class)
    newcomer.dialog.class_name.setEditText(" ")
    assert not newcomer.dialog.confirm.isEnabled()


def test_dropped_mail_is_copied_and_never_moved(newcomer, letters):
    assert newcomer.drop(letters / "new") == Qt.DropAction.CopyAction
    newcomer.confirm()
    assert len(newcomer.rows()) == 5


def test_every_problem_is_listed_and_the_rest_is_added(newcomer, letters, tmp_path):
    (tmp_path / "loop.eml").symlink_to(Path("loop.eml"))  # unreadable even for root
    newcomer.drop(tmp_path / "missing.eml", tmp_path / "loop.eml", letters / "new")
    newcomer.confirm()
    report = newcomer.view.importing.report
    assert (
        "Added 5 messages, 0 already known, 0 updated, 0 skipped, 2 unreadable."
        in report.text.text()
    )
    newcomer.click(report.details_button)
    problems = report.findChild(QPlainTextEdit).toPlainText()
    assert "missing.eml does not exist" in problems
    assert "loop.eml cannot be read" in problems


def test_an_import_can_be_cancelled(newcomer, workspace, letters):
    importing = newcomer.view.importing
    newcomer.drop(letters)
    add = newcomer.dialog.confirm
    with held_up(newcomer.view.hub.importer):
        newcomer.click(add)
        assert not newcomer.view.undo.isEnabled()
        newcomer.click(importing.progress.cancel_button)
    newcomer.rest()
    assert importing.report.text.text().startswith("Cancelled.")
    assert not importing.progress.isVisible()
    assert workspace.status().messages == 0


def test_an_import_is_undone_and_redone(newcomer, letters):
    newcomer.drop(letters)
    newcomer.click(newcomer.dialog.from_folders)
    newcomer.confirm()
    newcomer.type("Ctrl+Z")
    assert newcomer.mail.welcome.isVisible()
    newcomer.type("Ctrl+Shift+Z")
    assert len(newcomer.rows()) == 11
    assert not newcomer.view.errors.isVisible()


def test_folders_become_the_classes_that_the_user_types(newcomer, workspace, letters):
    newcomer.drop(letters)
    assert "unlabelled" in newcomer.dialog.as_stated.text()
    folders = newcomer.dialog.folders
    assert folders.classes == {"interesting": "interesting", "new": "new", "spam": "spam"}
    folders.item(0, CLASS).setText("astronomy")
    folders.item(1, CLASS).setText("")
    newcomer.confirm()
    assert workspace.status().labels == {"astronomy": 3, "spam": 3}


def test_an_ambiguous_table_is_asked_about_before_it_is_read(newcomer, workspace, tmp_path):
    rows = (
        f"how do I fix number {n},please turn part {n} off,{'ab'[n % 2]},{'xyz'[n % 3]}\n"
        for n in range(12)
    )
    (tmp_path / "tickets.csv").write_text("asked,replied,team,tier\n" + "".join(rows))
    newcomer.drop(tmp_path / "tickets.csv")
    dialog = newcomer.dialog
    assert "Which holds the text: asked or replied?" in dialog.problem.text()
    dialog.columns.text.item(0).setCheckState(Qt.CheckState.Checked)
    assert "Which holds the label: team or tier?" in newcomer.dialog.problem.text()
    assert not dialog.confirm.isEnabled()
    newcomer.choose(dialog.columns.label, "tier")
    assert list(table(dialog.columns.rows)[0])[:2] == ["Text: asked", "Label: tier"]
    newcomer.confirm()
    assert workspace.status().labels == dict.fromkeys("xyz", 4)
    assert newcomer.reading.startswith("how do I fix")


def test_unrelated_classes_are_offered_a_new_workspace(reader, stocked, tmp_path):
    (tmp_path / "reviews.csv").write_text("text,label\nvery good film,pro\nvery bad film,con\n")
    reader.drop(tmp_path / "reviews.csv")
    reader.confirm()
    reader.pick(tmp_path / "reviews")
    reader.switch(reader.dialog.confirm.click)
    assert reader.view.hub.snapshot.status.labels == {"pro": 1, "con": 1}
    assert stocked.status().messages == 11


def test_thunderbirds_profile_is_found(newcomer, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    mail = tmp_path / ".thunderbird" / "one" / "Mail"
    mail.mkdir(parents=True)
    (mail / "Inbox").write_text("From - Mon Mar  3 09:15:00 2025\nSubject: Hello\n\nText\n")
    (tmp_path / ".thunderbird" / "profiles.ini").write_text("[Profile0]\nPath=one\n")
    newcomer.type("Ctrl+Shift+T")
    newcomer.confirm()
    assert newcomer.subjects() == ["Hello"]


def test_pasted_text_is_added_and_explained(reader):
    QApplication.clipboard().setText("cheap cash today")
    reader.type("Ctrl+V")
    reader.confirm()
    assert (reader.reading, reader.why.headline.text()) == ("cheap cash today", "Bayes says spam")


def test_a_leak_is_warned_of_and_ignored_on_request(newcomer, workspace, tmp_path):
    for name, header in (("good", "X-Exporter: old\n"), ("bad", "")):
        (tmp_path / "in" / name).mkdir(parents=True)
        for at in range(60):
            (tmp_path / "in" / name / f"{at}.eml").write_text(f"{header}Subject: Hi\n\n{name}{at}")
    newcomer.drop(tmp_path / "in")
    newcomer.click(newcomer.dialog.from_folders)
    newcomer.confirm()
    banner = newcomer.view.importing.leaks
    assert "x-exporter" in banner.text.text()
    newcomer.click(banner.findChild(QPushButton))
    newcomer.confirm()
    assert "x-exporter:*" in workspace.settings.ignored


def test_a_list_is_exported_but_never_over_an_unconfirmed_file(reader, tmp_path):
    reader.go_to("new")
    reader.pick(tmp_path / "out")
    reader.type("Ctrl+Shift+E")
    assert reader.view.sources.report.text.text().startswith("Wrote 5 rows")
    written = (tmp_path / "out.csv").read_bytes()
    reader.type("Ctrl+E")
    assert "exists" in reader.view.sources.report.text.text()
    assert (tmp_path / "out.csv").read_bytes() == written
