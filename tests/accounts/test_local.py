import os
import shutil
from pathlib import Path

import pytest

from tests.accounts.helpers import ENVELOPE, OURS, by_subject, file_all, label, labels, note, synced
from textclf.corpora.accounts import maildirs
from textclf.corpora.accounts.maildirs import Maildirs
from textclf.corpora.accounts.mboxes import Mboxes
from textclf.errors import TextclfError
from textclf.triage import mover
from textclf.triage.journal import Journal
from textclf.workspace import Account, Workspace
from textclf.workspace.live import accounts


def maildir(folder, **files):
    for place in ("cur", "new", "tmp"):
        (folder / place).mkdir(parents=True, exist_ok=True)
    for subject, name in files.items():
        (folder / name).write_text(note(subject))
    return folder


def tree(root):
    mail = (path for path in root.rglob("*") if path.parent.name in ("cur", "new"))
    return sorted(str(path.relative_to(root)) for path in mail)


@pytest.fixture
def root(workspace, tmp_path):
    root = maildir(tmp_path / "Maildir", pills="cur/1.a:2,FS", prize="new/2.b", good="cur/3.c:2,")
    maildir(root / ".Sent", reply="cur/4.d:2,S")
    workspace.add_account(Account("local", path=str(root), allow_filing=True))
    assert synced(workspace).added == 3
    label(workspace, "spam", "pills", "prize")
    return root


def test_a_maildir_is_filed_by_renaming(workspace, root):
    before = tree(root)
    assert file_all(workspace).moved == 2
    assert tree(root)[1:3] == [f".{OURS}/cur/1.a:2,FS", f".{OURS}/new/2.b"]
    assert synced(workspace).known == 0
    workspace.undo()
    assert tree(root) == before


def test_filing_needs_leave(workspace, root):
    plan, before = workspace.filing_plan(), tree(root)
    workspace.change_account(Account("local", path=str(root)))
    assert workspace.filing_plan() == []
    assert "not allowed" in workspace.file(plan).problems[0]
    assert tree(root) == before


def test_flags_that_change_and_moves_by_a_client_are_followed(workspace, root):
    (root / "new/2.b").rename(root / "cur/2.b:2,S")
    file_all(workspace)
    (root / f".{OURS}/cur/2.b:2,S").rename(root / "cur/9.z:2,S")
    (root / "cur/3.c:2,").rename(maildir(root / ".Junk") / "cur/3.c:2,")
    assert synced(workspace).added == 0
    assert labels(workspace) == {"pills": "spam", "prize": "ham", "good": "spam"}


def test_a_file_of_the_same_name_is_never_overwritten(workspace, root):
    maildir(root / f".{OURS}", other="cur/1.a:2,FS")
    file_all(workspace)
    assert len(tree(root)) == 5
    workspace.undo()
    assert "other" in (root / f".{OURS}/cur/1.a:2,FS").read_text()


@pytest.mark.parametrize("step", [(Path, "rename"), (Journal, "arrive")])
def test_a_crash_half_way_is_finished(workspace, root, monkeypatch, step):
    real, calls = getattr(*step), []

    def crash(*arguments):
        calls.append(arguments)
        if step[0] is Journal or len(calls) > 1:
            raise KeyboardInterrupt
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(*step, crash)
        with pytest.raises(KeyboardInterrupt):
            file_all(workspace)
    assert synced(workspace).filing.moved == 2
    assert [name.startswith(f".{OURS}") for name in tree(root)] == [False, True, True, False]


def test_keywords_keep_their_meaning(workspace, root):
    (root / "cur/1.a:2,FS").rename(root / "cur/1.a:2,FSa")
    (root / "dovecot-keywords").write_text("0 $Work\n")
    (maildir(root / f".{OURS}") / "dovecot-keywords").write_text("0 $Home\n")
    report = file_all(workspace)
    assert (report.moved, "keywords" in report.problems[0]) == (1, True)
    (root / f".{OURS}/dovecot-keywords").unlink()
    assert file_all(workspace).moved == 1
    assert (root / f".{OURS}/dovecot-keywords").read_text() == "0 $Work\n"


def test_a_synchronisers_tree_loses_only_the_uid_in_the_name(workspace, tmp_path):
    maildir(tmp_path / "mail/Inbox", pills="cur/1.a,U=7:2,S", nice="new/2.b,U=8")
    workspace.add_account(Account("local", path=str(tmp_path / "mail"), allow_filing=True))
    synced(workspace)
    label(workspace, "spam", "pills")
    label(workspace, "interesting", "nice")
    workspace.set_destination("interesting", flag="flagged")
    file_all(workspace)
    assert tree(tmp_path / "mail") == ["Inbox/cur/2.b,U=8:2,F", f"{OURS}/cur/1.a:2,S"]


def test_an_mbox_is_watched_and_never_written(workspace, tmp_path):
    path, (one, two, three) = tmp_path / "spool", (f"{ENVELOPE}{note(n)}\n" for n in "abc")
    path.write_text(one + two[:-6])
    with pytest.raises(TextclfError, match="never written"):
        workspace.add_account(Account("spool", path=str(path), allow_filing=True))
    workspace.add_account(Account("spool", path=str(path)))
    assert synced(workspace).added == 1
    path.write_text(two + three)
    os.utime(path, (1, 1))
    assert (synced(workspace).known, set(by_subject(workspace))) == (0, {"a", "b", "c"})
    label(workspace, "spam", "b")
    assert (workspace.filing_plan(), path.stat().st_mtime) == ([], 1)


def test_a_move_between_thunderbirds_folders_teaches(workspace, tmp_path):
    (folder := tmp_path / "Local Folders").mkdir()
    flagged = f"{ENVELOPE}X-Mozilla-Status: %s\n{note('pills')}\n"
    for name, text in {
        "Inbox": flagged % "0000",
        "Junk": "",
        "Inbox.msf": "",
        "Junk.msf": "",
    }.items():
        (folder / name).write_text(text)
    workspace.add_account(Account("bird", path=str(folder)))
    synced(workspace)
    (folder / "Inbox").write_text(flagged % "0008")
    (folder / "Junk").write_text(flagged % "0001")
    synced(workspace)
    assert labels(workspace) == {"pills": "spam"}


def test_a_missing_path_fails_alone(workspace, root, tmp_path):
    with pytest.raises(TextclfError, match="does not exist"):
        workspace.add_account(Account("gone", path=str(tmp_path / "gone")))
    workspace.add_account(Account("gone", path=str(tmp_path / "gone")), check=False)
    assert [bool(report.error) for report in workspace.sync()] == [False, True]


def test_a_flag_never_overwrites_a_namesake(tmp_path):
    postbox = Maildirs(maildir(tmp_path / "mail", one="cur/1.a:2,"))
    postbox.open("INBOX")
    keys = postbox.keys()
    maildir(tmp_path / "mail", other="cur/1.a:2,F")
    with pytest.raises(TextclfError, match="namesake"):
        postbox.set_flags(keys, ["\\Flagged"], on=True)
    assert tree(tmp_path / "mail") == ["cur/1.a:2,", "cur/1.a:2,F"]


def test_forget_keeps_a_hash_only_of_an_accounts_mail(workspace, root, tmp_path):
    (tmp_path / "private.eml").write_text(note("private"))
    workspace.add(tmp_path / "private.eml", settle=False)
    for subject, hashes in (("private", 0), ("good", 1)):
        workspace.forget([by_subject(workspace)[subject].id])
        assert workspace._database.value("SELECT count(*) FROM unwanted") == hashes


def test_a_copy_of_the_workspace_waits_its_turn(workspace, root, tmp_path, monkeypatch):
    monkeypatch.setattr(accounts, "LOCK_SECONDS", 0.2)
    shutil.copytree(workspace.folder, tmp_path / "copy")
    errors = []

    def progress(stage, *_):
        if stage == "Connecting":
            with Workspace(tmp_path / "copy") as copy:
                errors.extend(file_all(copy).problems)

    assert workspace.file(workspace.filing_plan(), progress).moved == 2
    assert "Another textclf" in errors[0]


def test_removing_an_account_from_a_copy_leaves_it_to_the_original(workspace, root, tmp_path):
    workspace.change_account(Account("local", path=str(root)))
    shutil.copytree(workspace.folder, tmp_path / "copy")
    with Workspace(tmp_path / "copy") as copy:
        copy.remove_account("local")
        assert copy.accounts() == []
    assert synced(workspace).added == 0
    workspace.remove_account("local")
    assert not list((tmp_path / "config").rglob("*.json"))


@pytest.mark.parametrize(
    ("folder", "cause"), [("C:/spam", "leave out"), ("a.b", "leave out"), ("lists/x", "Lists")]
)
def test_a_new_folder_needs_a_name_that_any_system_takes(workspace, root, folder, cause):
    maildir(root / ".Lists")
    workspace.set_destination("spam", folder)
    before = sorted(root.rglob("*"))
    assert cause in file_all(workspace).problems[0]
    assert sorted(root.rglob("*")) == before


@pytest.mark.parametrize("mark", [";", "!", "\uf03a"])
def test_names_without_colons_keep_their_flags(workspace, tmp_path, mark):
    root = maildir(tmp_path / "Maildir", pills=f"cur/1.a{mark}2,S", gone=f"cur/2.b{mark}2,T")
    workspace.add_account(Account("local", path=str(root), allow_filing=True))
    assert synced(workspace).added == 1
    label(workspace, "spam", "pills")
    workspace.set_destination("spam", flag="flagged")
    file_all(workspace)
    assert (root / f"cur/1.a{mark}2,FS").exists()


def test_filing_more_mail_lists_a_maildir_no_more_often(workspace, tmp_path, monkeypatch):
    root = maildir(tmp_path / "Maildir", **{f"note {at}": f"cur/{at}.a:2," for at in range(60)})
    workspace.add_account(Account("local", path=str(root), allow_filing=True))
    synced(workspace)
    workspace.label(workspace.ids(), "spam")
    listed, files = [], maildirs._files
    monkeypatch.setattr(mover, "_AT_A_TIME", 1)
    monkeypatch.setattr(maildirs, "_files", lambda folder: listed.append(folder) or files(folder))
    assert file_all(workspace).moved == 60
    assert len(listed) < 30


def test_an_mbox_that_goes_during_a_sync_is_reported(workspace, tmp_path, monkeypatch):
    (box := tmp_path / "Inbox").write_text(ENVELOPE + note("one") + "\n")
    workspace.add_account(Account("local", path=str(box)))
    describe = Mboxes.describe
    monkeypatch.setattr(Mboxes, "describe", lambda *given: box.unlink() or describe(*given))
    (report,) = workspace.sync()
    assert "does not exist" in report.problems[0]
