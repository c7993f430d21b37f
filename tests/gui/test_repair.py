import sqlite3
from contextlib import closing

from PySide6.QtWidgets import QDialog, QPushButton

from tests.gui.user import stored_labels
from textclf.workspace import Workspace


def restore(user):
    def accept():
        (offer,) = (one for one in buttons(user.window.repair.offer) if one.text() == "Restore…")
        user.click(offer)
        user.click(
            next(one for one in user.window.findChildren(QDialog) if one.isVisible()).confirm
        )
        user.until(lambda: user.view)

    user.until(user.window.repair.offer.isVisible)
    user.switch(accept)


def buttons(strip):
    return strip.findChildren(QPushButton)


def test_a_sound_workspace_is_checked_and_a_restore_leaves_it_alone(reader, stocked):
    report = reader.window.repair.report
    reader.press("Ctrl+Alt+K")
    reader.until(report.isVisible)
    assert report.text.text().startswith("The workspace is sound: 11 messages and 6 labels.")
    reader.press("S", "Ctrl+Alt+B")
    dialog = reader.dialog
    reader.switch(lambda: (reader.click(dialog.confirm), reader.until(lambda: reader.view)))
    assert "left as it is" in report.text.text()
    assert reader.view.hub.snapshot.status.labels["spam"] == 4


def test_a_workspace_that_will_not_open_is_restored(user, stocked):
    before = stored_labels(stocked)
    stocked.close()
    (stocked.folder / "workspace.sqlite").write_text("not a database" * 100)
    user.window.open_folder(stocked.folder)
    user.until(lambda: "choose Restore in the File menu" in user.window.placeholder.advice.text())
    restore(user)
    assert "Restored 11 messages and 6 labels." in user.window.repair.report.text.text()
    assert user.window.repair.offer.isHidden()
    with Workspace(stocked.folder) as restored:
        assert stored_labels(restored) == before


def test_damage_that_shows_after_opening_is_restored(user, stocked):
    before, file = stored_labels(stocked), stocked.folder / "workspace.sqlite"
    stocked.close()
    with closing(sqlite3.connect(file)) as database:
        (size,) = database.execute("PRAGMA page_size").fetchone()
        asked = "SELECT rootpage FROM sqlite_master WHERE name = 'sources'"
        (page,) = database.execute(asked).fetchone()
    with file.open("r+b") as opened:
        opened.seek(size * (page - 1))
        opened.write(b"\xff" * size)
    user.switch(lambda: user.window.open_folder(stocked.folder))
    restore(user)
    user.type("Ctrl+5")
    assert {row["Subject"]: row["Label"] or None for row in user.rows()} == before
