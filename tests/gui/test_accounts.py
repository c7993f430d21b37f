"""The real window against a real Dovecot."""

import logging
import subprocess
import sys
from threading import Event
from urllib.parse import parse_qs, urlsplit

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QSystemTrayIcon,
    QTableView,
)

from tests.accounts.conftest import connect, servers, vault  # noqa: F401
from tests.accounts.helpers import OURS, label, labels, note, places, synced
from tests.accounts.relay import Cut
from tests.dovecot import PASSWORD
from tests.gui.user import table
from textclf.gui.accounts import undoing, watcher
from textclf.workspace import FILING, Workspace

MOVES = r"UID (MOVE|COPY|STORE)"


@pytest.fixture
def dovecot(servers):  # noqa: F811
    return servers()


@pytest.fixture
def box(connect, workspace):  # noqa: F811
    made = connect()
    made.deliver(note("Cheap pills", "cheap pills"), note("Win cash"), note("Lunch"))
    synced(workspace)
    label(workspace, "spam", "Cheap pills", "Win cash")
    return made


def dialogs(user):
    return [one for one in user.window.findChildren(QDialog) if one.isVisible()]


def top(user):
    user.rest()
    return dialogs(user)[-1]


def agree(user):
    user.click(top(user).confirm)
    user.rest()


def state(user):
    return user.view.live.indicator.text()


def fill_in(user, mailbox, password=PASSWORD, trusted=True):
    user.type("Ctrl+Shift+A")
    form = user.dialog
    user.choose(form.kind, "Another IMAP server")
    ca_file = str(mailbox.server.ca_file) * trusted
    for name, text in {"host": "127.0.0.1", "user": mailbox.name, "ca_file": ca_file}.items():
        form.texts[name].setText(text)
    form.port.setValue(mailbox.server.tls_port)
    form.password.setText(password)
    return form


def file_all(user):
    user.type("Ctrl+Shift+F")
    agree(user)


def test_connecting_brings_the_mail_and_only_the_keyring_gets_the_password(
    user,
    workspace,
    dovecot,
    vault,  # noqa: F811
    tmp_path,
    caplog,
):
    caplog.set_level(logging.DEBUG)
    mailbox = dovecot.new_user()
    mailbox.deliver(note("Lunch"))
    caplog.clear()
    workspace.create()
    user.open(workspace.folder)
    assert "Connect an account…" in [one.text() for one in user.mail.findChildren(QPushButton)]
    fill_in(user, mailbox)
    agree(user)
    user.until(lambda: user.view.hub.snapshot.status.messages == 1)
    user.type("Ctrl+5")
    assert (user.subjects(), state(user)) == (["Lunch"], "Watching for mail")
    assert user.sidebar()[mailbox.name] == "1"
    assert list(vault.values()) == [PASSWORD]
    kept = [
        one.read_bytes() for one in tmp_path.rglob("*") if one.is_file() and "shm" not in one.name
    ]
    assert not any(PASSWORD.encode() in content for content in kept)
    assert PASSWORD not in caplog.text

    user.type("Ctrl+Alt+A")
    assert {"Folder": "INBOX", "Role": "Inbox", "Messages": "1", "Still to fetch": "0"} in table(
        user.dialog.folders
    )
    user.click(user.dialog.test)
    assert "works" in user.dialog.outcome.text()
    user.click(user.dialog.remove)
    agree(user)
    assert (workspace.accounts(), vault, state(user)) == ([], {}, "")
    assert workspace.status().messages == 1


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        ({"password": "mistaken"}, "refused the user or password"),
        ({"password": ""}, "Enter the password"),
        ({"trusted": False}, "cannot be trusted"),
    ],
)
def test_a_failed_sign_in_says_why_and_keeps_nothing(reader, stocked, dovecot, wrong, said):
    form = fill_in(reader, dovecot.new_user(), **wrong)
    agree(reader)
    assert said in form.problem.text()
    form.password.setFocus()
    assert (form.confirm.isEnabled(), form.confirm.isDefault()) == (True, True)
    assert stocked.accounts() == []


def test_oauth2_opens_the_providers_page_and_can_be_given_up(reader, stocked, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    reader.type("Ctrl+Shift+A")
    form = reader.dialog
    reader.choose(form.kind, "Outlook")
    assert not form.password.isVisible()
    form.texts["user"].setText("ana@example.org")
    agree(reader)
    assert "client id" in form.problem.text()
    form.texts["client_id"].setText("mine")
    reader.click(form.confirm)
    reader.until(lambda: opened)
    assert parse_qs(urlsplit(opened[0]).query)["client_id"] == ["mine"]
    assert form.copy_page.isVisible()
    form.reject()
    reader.rest()
    assert stocked.accounts() == []


def test_a_maildir_is_watched_and_filed_only_once_that_is_allowed(reader, stocked, tmp_path):
    for part in ("cur", "new", "tmp"):
        (tmp_path / "Maildir" / part).mkdir(parents=True)
    (tmp_path / "Maildir/new/1.host").write_text(note("Local offer"))
    reader.type("Ctrl+Shift+A")
    reader.choose(reader.dialog.kind, "Maildir or mbox on this computer")
    reader.dialog.texts["path"].setText(str(tmp_path / "Maildir"))
    agree(reader)
    label(stocked, "spam", "Local offer")
    reader.type("Ctrl+Shift+F")
    assert "No account allows filing" in reader.dialog.table.when_empty
    reader.dialog.reject()
    reader.type("Ctrl+Alt+A")
    reader.click(reader.dialog.edit)
    top(reader).allow_filing.setChecked(True)
    agree(reader)
    reader.dialog.reject()
    file_all(reader)
    assert [OURS in str(one) for one in (tmp_path / "Maildir").rglob("1.host*")] == [True]


def test_filing_shows_the_plan_and_undo_and_redo_ask_first(user, workspace, box):
    user.open(workspace.folder)
    before = places(box)
    user.type("Ctrl+Shift+F")
    plan = user.dialog.table
    assert {(one["Subject"], one["Action"]) for one in table(plan)} == {
        (subject, f"Move to {OURS}") for subject in ("Cheap pills", "Win cash")
    }
    user.click_cell(plan, [one["Subject"] for one in table(plan)].index("Win cash"), 0)
    user.click(user.dialog.leave_out)
    assert not user.dialog.confirm.isDefault()
    assert places(box) == before
    agree(user)
    filed = before | {"Cheap pills": OURS}
    assert places(box) == filed

    for key, now, then in (("Ctrl+Z", filed, before), ("Ctrl+Y", before, filed)):
        sent = len(box.relay.sent(MOVES))
        user.type(key, key, key)
        (question,) = dialogs(user)
        question.reject()
        user.type("Ctrl+G")
        assert (places(box), len(box.relay.sent(MOVES))) == (now, sent)
        user.type(key)
        agree(user)
        assert places(box) == then


def test_undo_asks_also_when_it_was_typed_ahead_and_refuses_another_step(user, workspace, box):
    user.open(workspace.folder)
    file_all(user)
    user.select("Lunch")
    user.type("N", "Ctrl+Z", "Ctrl+Z")
    assert "Lunch" not in labels(workspace)
    with Workspace(workspace.folder, actor="window") as other:
        label(other, "neutral", "Lunch")
    agree(user)
    assert "nothing was moved" in user.view.live.moving.report.text.text()
    assert (places(box)["Win cash"], labels(workspace)["Lunch"]) == (OURS, "neutral")


def test_filing_that_slips_in_before_an_undo_stays_as_it_is(workspace, box, monkeypatch):
    undo, held = workspace.undo, []

    def late(progress):
        workspace.file(workspace.filing_plan())
        return undo(progress)

    monkeypatch.setattr(workspace, "undo", late)
    assert undoing.reverse_unless_filing(False, held.append, workspace) is None
    synced(workspace)
    assert (held, places(box)["Win cash"]) == ([(False, "File 2 messages")], OURS)
    assert workspace.status().undo_kind == FILING


def test_moves_that_were_cut_off_are_finished_at_the_start(user, workspace, box):
    def cut(command):
        if command.startswith("UID MOVE"):
            raise Cut

    box.relay.before = cut
    assert workspace.file(workspace.filing_plan()).unfinished == 2
    box.relay.before = lambda command: None
    user.open(workspace.folder)
    assert places(box) == {"Cheap pills": OURS, "Win cash": OURS, "Lunch": "INBOX"}


def test_a_flag_per_class_and_automatic_filing_as_an_opt_in(user, workspace, box):
    label(workspace, "interesting", "Lunch")
    user.open(workspace.folder)
    user.type("Ctrl+Alt+F")
    rules = user.dialog
    assert "At most 1 good message in" in rules.risk.text()
    assert not rules.automatic["home"].isChecked()
    way, target = rules.rules["interesting"]
    user.choose(way, "Give it the flag")
    target.setText("two words")
    rules.automatic["home"].setChecked(True)
    agree(user)
    assert "A flag is" in rules.problem.text()
    assert not workspace.account("home").automatic
    target.setText("flagged")
    agree(user)
    user.type("Ctrl+G")
    assert box.contents() == [
        ("Cheap pills", OURS, ""),
        ("Lunch", "INBOX", "\\Flagged"),
        ("Win cash", OURS, ""),
    ]
    user.type("Ctrl+Z")
    assert user.dialog.confirm.text() == "Move the mail back"


def test_folders_seed_labels_through_a_mapping(user, workspace, box):
    box.deliver(note("Loans"), folder="Unwanted")
    box.deliver(note("Roses"), folder="Garden")
    user.open(workspace.folder)
    user.type("Ctrl+Alt+A")
    user.click(user.dialog.seed)
    boxes = top(user).boxes
    offered = {folder: one.currentText() for folder, one in boxes.items()}
    assert offered == {"Unwanted": "spam", "Garden": "(no label)", "INBOX": "(no label)"}
    boxes["Garden"].setEditText("garden")
    assert "Loans" not in labels(workspace)
    agree(user)
    assert labels(workspace).items() >= {"Loans": "spam", "Roses": "garden"}.items()


def test_good_mail_is_rescued_from_junk(user, workspace, box):
    box.deliver(note("Roses"), folder="Unwanted")
    synced(workspace)
    label(workspace, "neutral", "Roses")
    user.open(workspace.folder)
    user.type("Ctrl+Alt+J")
    assert user.subjects() == ["Roses"]
    user.click(user.view.live.rescue_notice.findChildren(QPushButton)[0])
    agree(user)
    assert places(box)["Roses"] == "INBOX"


@pytest.mark.qt_log_ignore("systemTrayWindowChanged", "does not support")  # offscreen has no tray
def test_interesting_mail_gets_a_notice_in_plain_text(user, stocked, box, monkeypatch):
    told = []
    monkeypatch.setattr(QSystemTrayIcon, "showMessage", lambda _, *parts: told.append(parts[:2]))
    user.open(stocked.folder)
    user.type("Ctrl+Alt+I")
    user.until(lambda: box.relay.sent("IDLE"))
    box.deliver(note("<b>Comet</b> telescope", "comet telescope comet"))
    notice = user.view.live.arrivals
    user.until(notice.isVisible)
    assert "<b>Comet</b> telescope" in notice.text.text()
    assert told == [("ana@example.org: <b>Comet</b> telescope", "1 interesting message arrived")]
    user.click(notice.findChildren(QPushButton)[0])
    assert user.subjects() == ["<b>Comet</b> telescope"]


def test_failures_show_and_back_off_until_the_server_answers(user, workspace, box, monkeypatch):
    def cut(command):
        raise Cut

    delays = []
    monkeypatch.setattr(watcher, "retry_delay", lambda failures: delays.append(failures) or 0.2)
    box.relay.before = cut
    user.open(workspace.folder)
    user.until(lambda: len(delays) >= 2 and "Sync failed; next try at" in state(user))
    assert delays[:2] == [1, 2]
    box.relay.before = lambda command: None
    user.until(lambda: state(user) == "Watching for mail")


def test_a_refused_password_is_not_tried_again(user, workspace, connect):  # noqa: F811
    mailbox = connect(password_command="echo mistaken")
    user.open(workspace.folder)
    assert state(user) == "⚠ Sign-in needed"
    assert "refused the user or password" in user.view.live.trouble.text.text()
    assert len(mailbox.relay.sent("LOGIN")) == 1


def test_the_first_batch_is_usable_and_a_sync_can_be_cancelled(user, workspace, connect):  # noqa: F811
    mailbox, released = connect(), Event()
    mailbox.deliver(*(note(f"Letter {number}") for number in range(130)))

    def hold(command):
        if len(mailbox.relay.sent(r"UID FETCH .*BODY\.PEEK\[\]")) > 1:
            released.wait(60)

    mailbox.relay.before = hold
    user.window.open_folder(workspace.folder)
    user.until(lambda: user.view and user.view.hub.snapshot.status.messages == 100)
    strip = user.view.live.roster.watchers["home"].progress
    user.until(strip.isVisible)
    user.click(strip.cancel_button)
    user.until(lambda: state(user) == "Not watching")
    released.set()
    user.type("Ctrl+G")
    assert (workspace.status().messages, state(user)) == (130, "Watching for mail")


def test_closing_does_not_wait_for_a_silent_server(user, workspace, box):
    asked, released, answered = Event(), Event(), Event()

    def hold(command):
        asked.set()
        released.wait(60)
        answered.set()

    box.relay.before = hold
    user.window.open_folder(workspace.folder)
    user.until(asked.is_set)
    user.window.close()
    user.window.wait()
    assert not answered.is_set()
    released.set()


def test_the_dialogs_fit_and_name_their_controls(user, workspace, box):
    user.open(workspace.folder)
    for key in ("Ctrl+Shift+A", "Ctrl+Alt+A", "Ctrl+Shift+F", "Ctrl+Alt+F"):
        user.type(key)
        dialog = user.dialog
        if key == "Ctrl+Shift+A":
            user.choose(dialog.kind, "Another IMAP server")
            user.choose(dialog.method, "OAuth2 in the browser, with your own client id")
        for kind in (QTableView, QComboBox, QSpinBox, QLineEdit):
            controls = [one for one in dialog.findChildren(kind) if not one.objectName()]
            assert all(one.accessibleName() for one in controls)
        assert {one.textFormat() for one in dialog.findChildren(QLabel)} == {
            Qt.TextFormat.PlainText
        }
        assert dialog.height() <= 680
        assert dialog.width() <= 1240
        dialog.reject()


def test_a_window_without_accounts_imports_no_network_library(stocked, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    script = """
import sys, pathlib
from textclf.gui.app import Window, start_application
application, window = start_application(), Window()
window.open_folder(pathlib.Path(sys.argv[1]))
while not window.view or window.view.hub.busy:
    application.processEvents()
window.close()
window.wait()
print({"imaplib", "imapclient", "keyring", "authlib"} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", script, stocked.folder], capture_output=True)
    assert result.stdout.strip() == b"set()"
