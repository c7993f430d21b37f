import pytest

from tests.made_up import mail
from textclf.errors import Cancelled
from textclf.store.fields import FLAGGED
from textclf.workspace import ReadOptions
from textclf.workspace.transfer import reading


@pytest.fixture
def add(workspace, tmp_path):
    def add(name, *rows, **options):
        (tmp_path / name).write_text("\n".join(["id,text,label,state", *rows]))
        return workspace.add(tmp_path / name, ReadOptions(**options), settle=False)

    return add


def rows(workspace):
    found = [(workspace.message(one.id), one.given) for one in workspace.summaries(workspace.ids())]
    return sorted((message.text, given, dict(message.columns)["state"]) for message, given in found)


def test_a_later_export_updates_its_rows_in_one_step(workspace, add):
    add(
        "a.csv", "1,printer is broken,bug,open", "2,pay my bill,money,open", "3,hello you,chat,open"
    )
    workspace.label([1], "mine")
    before = rows(workspace)
    report = add(
        "b.csv",
        "1,now the scanner,bug,open",
        "2,pay my bill,money,shut",
        "3,hello you,chat,open",
        "4,new one,bug,open",
    )
    assert (report.added, report.known, report.updated) == (1, 1, 2)
    assert [(one.source[-7:], one.kept) for one in report.conflict_rows] == [("b.csv#1", "mine")]
    after = rows(workspace)
    assert after[2:] == [("now the scanner", "mine", "open"), ("pay my bill", "money", "shut")]
    workspace.undo()
    assert rows(workspace) == before
    workspace.redo()
    assert rows(workspace) == after


@pytest.mark.parametrize(
    ("text", "id_column", "updated"),
    [("lovely film", None, 0), ("lovely film", "id", 1), ("my printer is broken again", None, 1)],
)
def test_another_table_with_the_same_ids_replaces_nothing(add, text, id_column, updated):
    add("a.csv", "1,printer is broken,bug,open")
    report = add("b.csv", f"1,{text},bug,open", id_column=id_column)
    assert (report.updated, report.namesakes) == (updated, 1 - updated)


def test_equal_reasons_are_one_line(add):
    report = add("a.csv", "0,some text,bug,open", *(f"{n},,bug,open" for n in range(1, 3001)))
    assert report.summary.startswith("Added 1 message, 0 already known, 0 updated, 3,000 skipped")
    assert len(report.problems) == 1000
    (line,) = report.details
    assert "(like 2,999 others) is a row without text" in line


@pytest.mark.parametrize(("undone", "parsed"), [(False, 35), (True, 60)])
def test_a_resumed_import_parses_only_the_rest(workspace, mailbox, monkeypatch, undone, parsed):
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    monkeypatch.setattr(reading, "_BATCH_MESSAGES", 25)
    workspace.add(mailbox, progress=cancel)
    if undone:
        workspace.undo()
    seen, parse = [], reading.parse_content
    monkeypatch.setattr(reading, "parse_content", lambda raw: seen.append(raw) or parse(raw))
    report = workspace.add(mailbox, settle=False)
    assert (len(seen), report.added, report.known) == (parsed, parsed, 60 - parsed)


def test_starred_mail_is_flagged(workspace, tmp_path):
    for name in ("cur/a:2,S", "cur/b:2,FS", "new/c"):
        (path := tmp_path / "maildir" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(mail(name, "text"))
    workspace.add(tmp_path / "maildir", settle=False)
    assert [workspace.message(one).subject for one in FLAGGED.ids(workspace._database)] == [
        "cur/b:2,FS"
    ]


def test_piped_mail_is_read_in_its_own_charset(workspace):
    raw = "From: a@example.org\nContent-Type: text/plain; charset=koi8-r\n\nпривет".encode("koi8-r")
    assert workspace.message(workspace.add_text(raw).last_id).text == "привет"
