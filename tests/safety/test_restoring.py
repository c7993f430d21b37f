import json
import os
import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

from tests.made_up import mail
from tests.safety.helpers import contents, decided
from textclf.errors import Damaged, TextclfError
from textclf.store import backups
from textclf.store.database import BACKUPS, FILE_NAME
from textclf.workspace import NEW, Account, ReadOptions, Workspace

PAGE = 4096
LONG = " ".join(Random(0).randbytes(4).hex() + str(n * 7919 % 10007) for n in range(9000))


def overwrite(path, start, size):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(Random(start).randbytes(size))


def garble(path, *tables):
    with closing(sqlite3.connect(path)) as connection:
        roots = dict(connection.execute("SELECT name, rootpage FROM sqlite_master"))
    for table in tables:
        overwrite(path, (roots[table] - 1) * PAGE, PAGE)


DAMAGE = {
    "truncated": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "empty": lambda path: path.write_bytes(b""),
    "header": lambda path: overwrite(path, 0, PAGE),
    "pages": lambda path: garble(path, "labels", "classes", "contents", "log", "rules"),
    "deleted": lambda path: path.unlink(),
}


def damage(workspace, kind):
    before = decided(workspace)
    workspace.close()
    DAMAGE[kind](workspace.folder / FILE_NAME)
    return before


def restored(folder):
    report = Workspace.restore(folder)
    with Workspace(folder) as workspace:
        assert workspace.check().problems == []
        return report, decided(workspace)


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_named_left_alone_and_restored(used, run, mailbox, kind):
    before, folder = damage(used, kind), used.folder
    files = contents(folder)
    with pytest.raises(Damaged, match="check --restore"), Workspace() as workspace:
        workspace.label([1], "spam")
    for command in ("status", "list", "check", "undo", "label 1 --as spam", f"add {mailbox}"):
        result = run(*command.split(" ", 1 if command.startswith("add") else -1))
        assert (result.status, result.err.count("\n")) == (1, 1)
        assert "textclf check --restore" in result.err
    assert json.loads(run("check", "--json").out)["sound"] is False
    assert contents(folder) == files

    report = json.loads(run("check", "--restore", "--json").out)
    assert report["problems"] == []
    assert (report["sound"], report["messages"], report["restored"]["missing"]) == (True, 59, 0)
    with Workspace() as workspace:
        assert decided(workspace) == before
    kept = [path.read_bytes() for path in folder.glob(f"damaged/*/{FILE_NAME}")]
    assert kept == ([] if kind == "deleted" else [files[folder / FILE_NAME]])


def test_garbage_that_sqlite_does_not_notice_is_named_too(used, run):
    used.close()
    path = used.folder / FILE_NAME
    path.write_bytes(path.read_bytes().replace(b"sender TEXT", b"sendeq TEXT"))
    assert "check --restore" in run("list").err


@pytest.mark.parametrize("has_backups", [True, False])
def test_texts_without_a_source_are_salvaged(used, mailbox, has_backups):
    used.add_text(LONG, "spam")
    before = damage(used, "header")
    shutil.rmtree(mailbox)
    if not has_backups:
        shutil.rmtree(used.folder / BACKUPS)
    report, after = restored(used.folder)
    assert (after, report.salvaged, report.reread) == (before, 60, 0)


def test_what_is_only_in_the_journal_is_salvaged(used, tmp_path):
    used.add_text("only here", "spam")
    copy = shutil.copytree(used.folder, tmp_path / "copy")
    (copy / FILE_NAME).write_bytes(b"")
    assert restored(copy)[1] == decided(used)


def test_labels_wait_for_a_source_that_is_away(used, mailbox, tmp_path):
    before = damage(used, "deleted")
    mailbox.rename(tmp_path / "away")
    report, (messages, *rest) = restored(used.folder)
    assert (messages, rest) == ({}, list(before[1:]))
    assert (report.missing, report.waiting, report.missing_sources) == (59, 58, [str(mailbox)])
    (tmp_path / "away").rename(mailbox)
    with Workspace() as workspace:
        for _ in range(backups.GENERATIONS + 1):
            assert workspace.check().waiting == 58
        workspace.add(mailbox)
        assert before[0].items() <= decided(workspace)[0].items()
        assert workspace.check().waiting == 0


def test_a_table_read_with_options_gets_its_labels_back(workspace, tmp_path):
    (table := tmp_path / "t.csv").write_text(
        "a,b\nshort,a much longer text\ntiny,and another one\n"
    )
    options = ReadOptions(text_columns=("a",), unlabelled=True)
    workspace.add(table, options)
    workspace.label([2], "mine")
    before = damage(workspace, "deleted")
    Workspace.restore()
    with Workspace() as again:
        again.add(table, options)
        assert decided(again) == before


def test_synced_mail_gets_its_labels_back(workspace, tmp_path):
    for name in ("cur", "new", "tmp"):
        (tmp_path / "Maildir" / name).mkdir(parents=True)
    for name in "ab":
        (tmp_path / "Maildir" / "new" / name).write_text(mail(name, "words"))
    workspace.add_account(Account("home", path=str(tmp_path / "Maildir")))
    workspace.sync()
    workspace.label([1], "spam")
    before = damage(workspace, "deleted")
    (tmp_path / "Maildir").rename(tmp_path / "away")
    assert Workspace.restore().waiting == 1
    (tmp_path / "away").rename(tmp_path / "Maildir")
    with Workspace() as again:
        assert again.sync()[0].added == 2
        assert decided(again) == before


def test_what_was_forgotten_is_in_no_backup_and_does_not_return(used):
    used.check()
    digest = used.message(1).digest
    used.forget([1])
    (only,) = (used.folder / BACKUPS).iterdir()
    assert digest not in backups.read(used.folder).entries
    assert backups.generations(used.folder) == [only]
    before = damage(used, "header")
    assert restored(used.folder)[1] == before
    with Workspace() as workspace, pytest.raises(TextclfError, match="damaged database in"):
        workspace.forget([2])


def test_backups_rotate_and_an_older_one_stands_in(used):
    for id_ in range(10, 18):
        used.check()
        used.label([id_], "later")
    generations = backups.generations(used.folder)
    assert len(generations) == backups.GENERATIONS
    overwrite(generations[-1], 100, 50)
    with generations[-1].open("ab") as file:  # a write that was cut short
        file.write(generations[0].read_bytes()[:40])
    used.label([20], "last")
    before = damage(used, "deleted")
    assert restored(used.folder)[1] == before


def test_settling_starts_a_generation_each_day(used, monkeypatch):
    used.settle()
    assert len(backups.generations(used.folder)) == 1
    monkeypatch.setattr(backups.time, "strftime", lambda _: "2099-01-01")
    used.label([7], "spam")
    assert len(backups.generations(used.folder)) == 1
    used.settle()
    used.settle()
    assert len(backups.generations(used.folder)) == 2


def test_a_frame_that_was_never_committed_is_passed_over(used, tmp_path):
    with Workspace(shutil.copytree(used.folder, tmp_path / "killed")) as other:
        other.delete_class("invoices")
    shutil.copytree(other.folder / BACKUPS, used.folder / BACKUPS, dirs_exist_ok=True)
    used.label([7], "spam")
    before = damage(used, "deleted")
    assert restored(used.folder)[1] == before


def test_what_the_backup_missed_is_taken_from_the_remains(used):
    (path,) = backups.generations(used.folder)
    earlier = path.read_bytes()
    used.label([7], "missed")
    path.write_bytes(earlier)
    used.label([8], "spam")
    before = damage(used, "header")
    assert restored(used.folder)[1] == before


def test_a_sound_workspace_keeps_its_history(used):
    files = sorted(path.name for path in used.folder.iterdir())
    assert Workspace.restore() is None
    assert sorted(path.name for path in used.folder.iterdir()) == files
    assert used.undo().kind == "remove"


def test_no_label_goes_into_a_database_that_has_been_replaced(used):
    (used.folder / FILE_NAME).unlink()
    with pytest.raises(TextclfError, match="open it again"):
        used.label([1], "spam")


def test_check_replaces_a_derived_file_that_has_rotted_in_place(used, records):
    used.settle()
    before = used.verdicts([1])[0]
    used.prepare_search()
    rotten = [next((used.folder / "derived").glob(f"{name}*")) for name in ("combined", "search")]
    for path in rotten:
        status = path.stat()
        overwrite(path, 64, 500)
        os.utime(path, (status.st_atime, status.st_mtime))
    (used.folder / "derived" / "left.part").touch()
    assert records("check")[0]["rebuilt"] == [path.name for path in rotten]
    assert records("check")[0]["rebuilt"] == []
    assert not list(used.folder.rglob("*.part"))
    assert records("check", "--rebuild")[0]["rebuilt"]
    with Workspace() as workspace:
        assert workspace.verdicts([1])[0] == before


@pytest.mark.parametrize("is_full_copy", [False, True])
def test_wherever_the_only_backup_is_damaged_a_loss_is_noticed(used, is_full_copy):
    if is_full_copy:
        backups.renew(used._database, alone=True)
    (path,) = backups.generations(used.folder)
    sound, whole, losses = path.read_bytes(), backups.read(used.folder), 0
    assert whole.is_whole
    for at in range(0, len(sound), 7):
        path.write_bytes(sound[:at] + bytes(7) + sound[at + 7 :])
        kept = backups.read(used.folder)
        if (kept.entries, kept.tables) != (whole.entries, whole.tables):
            losses += 1
            assert not kept.is_whole
    assert losses > 100


def test_a_restore_from_part_of_a_backup_says_so_and_names_the_sources(used, run, mailbox):
    (path,) = backups.generations(used.folder)
    overwrite(path, 100, 50)
    damage(used, "deleted")
    result = run("check", "--restore", "--json")
    report = json.loads(result.out)
    assert (result.status, report["restored"]["sources_to_add"]) == (1, [str(mailbox)])
    (problem,) = report["problems"]
    assert "unreadable" in problem
    assert str(mailbox) in result.err


def test_a_torn_write_or_damage_that_an_older_backup_covers_is_no_loss(used):
    used.check()
    older, newer = backups.generations(used.folder)
    with newer.open("ab") as file:
        file.write(older.read_bytes()[:40])
    used.label([7], "later")
    for path in (older, newer):
        sound = path.read_bytes()
        overwrite(path, 100, 50)
        assert backups.read(used.folder).is_whole
        path.write_bytes(sound)


@pytest.mark.parametrize("kind", ["deleted", "empty"])
def test_a_database_that_is_lost_with_no_backup_is_named_and_replaced(used, run, mailbox, kind):
    damage(used, kind)
    shutil.rmtree(used.folder / BACKUPS)
    files = contents(used.folder)
    for command in (["status"], ["add", mailbox]):
        assert "has lost its database" in run(*command).err
    assert contents(used.folder) == files
    result = run("check", "--restore")
    assert (result.status, "unreadable or missing" in result.err) == (1, True)
    assert run("add", mailbox).status == 0


@pytest.mark.parametrize("was_interrupted", [False, True])
def test_folders_that_only_have_our_names_are_no_lost_workspace(tmp_path, was_interrupted):
    for name in (BACKUPS, "derived"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "notes.txt").write_text("mine")
    if was_interrupted:
        (tmp_path / FILE_NAME).touch()
    with Workspace(tmp_path) as workspace:
        assert workspace.add_text("some words").added == 1


def test_no_empty_database_is_made_in_place_of_one_that_was_lost_meanwhile(workspace):
    with Workspace() as other:
        other.add_text("some words", "spam")
    (workspace.folder / FILE_NAME).unlink()
    with pytest.raises(Damaged):
        workspace.create()
    assert not (workspace.folder / FILE_NAME).exists()


def dated_mbox(path, *months):
    with path.open("a") as file:
        for month in months:
            date = f"1 {month} 2020 12:00:00 +0000"
            file.write(f"From a Wed Jan  1 12:00:00 2020\n{mail(month, month, Date=date)}\n")
    return path


@pytest.mark.parametrize(
    ("kind", "later"), [*((kind, "later") for kind in DAMAGE), ("header", "first")]
)
def test_untriaged_mail_stays_in_new(workspace, tmp_path, kind, later):
    def new(space):
        return {one.title for one in space.summaries(space.ids(NEW))}

    workspace.add(dated_mbox(tmp_path / "first", "Jan", "Mar"), settle=False)
    workspace.visit()
    workspace.add(dated_mbox(tmp_path / later, "Jun", "Sep"), settle=False)
    assert new(workspace) == {"Mar", "Jun", "Sep"}
    damage(workspace, kind)
    Workspace.restore(workspace.folder)
    with Workspace(workspace.folder) as again:
        assert new(again) == {"Mar", "Jun", "Sep"}
