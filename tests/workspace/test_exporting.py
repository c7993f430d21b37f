import csv
import json

import pytest
from python_calamine import CalamineWorkbook

from tests.made_up import mail
from textclf.errors import Cancelled, TextclfError
from textclf.settings import Settings
from textclf.workspace import ReadOptions, Workspace

BAYES = Settings(model="bayes")
TEXTS = [
    "=1+1",
    "'=quoted",
    "-5",
    "@you; =2",
    'a "b",\nc',
    "<r>x</r>",
    "日本語 😀",
    "twice",
    "twice",
]
FORMATS = pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])


def labels(workspace):
    return [one.given for one in workspace.summaries(sorted(workspace.ids()))]


@pytest.fixture
def table(workspace, tmp_path):
    with (tmp_path / "in.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(text, ["+", "-1", ""][n % 3], "=x", "-3") for n, text in enumerate(TEXTS)]
        csv.writer(file).writerows([("text", "label", "note", "note"), *rows])
    workspace.add(tmp_path / "in.csv", settle=False)
    return tmp_path / "in.csv"


@FORMATS
def test_an_export_is_read_back_as_it_was(workspace, table, tmp_path, suffix):
    for text in (mail("hi", "there"), mail("", ""), "bell \x07 " + "😀 long" * 9000):
        workspace.add_text(text, "+")
    workspace.label([1], None)
    workspace.label([2], "=mine")
    before, path = labels(workspace), tmp_path / f"out.{suffix}"
    assert len(workspace.export(path).notes) == {"jsonl": 0, "csv": 1, "xlsx": 2}[suffix]
    report = workspace.add(path, settle=False)
    assert (report.known, report.details, labels(workspace)) == (12, [], before)
    with Workspace(tmp_path / "new") as new:
        new.add(path, settle=False)
        assert labels(new) == before
        assert [new.message(n + 1).text for n in range(len(TEXTS))] == TEXTS
        assert new.message(1).columns[2:] == (("note", "=x"), ("note (2)", "-3"))
        new.export(tmp_path / "again.csv")
    assert workspace.add(tmp_path / "again.csv", settle=False).known == 12


def test_mail_added_after_its_export_is_whole_again(filled, mailbox, tmp_path):
    filled.export(tmp_path / "out.csv")
    with Workspace(tmp_path / "new") as new, Workspace(tmp_path / "new") as other:
        new.add(tmp_path / "out.csv")
        other.verdicts([1])
        report = new.add(mailbox, ReadOptions(unlabelled=True))
        assert (report.added, report.known) == (0, 60)
        for id_ in filled.ids().tolist()[::7]:
            twin = new.find(filled.message(id_))
            assert new.message(twin) == filled.message(id_)
            assert new.summaries([twin])[0].sender == filled.summaries([id_])[0].sender
            for reader in (new, other):
                scores = reader.explain(twin, BAYES).verdict.scores
                assert scores == pytest.approx(filled.explain(id_, BAYES).verdict.scores)
        new.undo()
        assert len(new.ids()) == 60
        assert not new.check().problems


@FORMATS
def test_a_verdict_is_never_read_as_a_label(filled, mailbox, tmp_path, suffix):
    filled.classify_to(tmp_path / f"out.{suffix}", mailbox)
    with Workspace(tmp_path / "new") as new:
        report = new.add(tmp_path / f"out.{suffix}", settle=False)
    assert (report.added, report.labelled) == (60, 0)


def test_formulas_stay_text(workspace, table, tmp_path):
    workspace.export(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["textclf_text"] for row in rows[:3]] == ["'=1+1", "''=quoted", "'-5"]
    assert (rows[0]["note"], rows[0]["note (2)"]) == ("'=x", "-3")
    workspace.export(tmp_path / "out.xlsx")
    with CalamineWorkbook.from_path(tmp_path / "out.xlsx") as book:
        assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][0] == "=1+1"


def test_verdicts_are_out_of_sample(filled, tmp_path):
    filled.export(tmp_path / "out.jsonl", [7])
    row = json.loads((tmp_path / "out.jsonl").read_text())
    assert row["textclf_p(spam)"] == pytest.approx(filled.explain(7).verdict.posteriors["spam"])


def test_no_source_and_no_earlier_file_is_lost(workspace, table, tmp_path):
    def cancel(stage, done, total):
        if stage == "Writing":
            raise Cancelled

    (tmp_path / "link.csv").symlink_to(table)
    (other := tmp_path / "other.csv").write_text("text\nhello\n")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    for name in ("in.csv", "link.csv", "out.txt", "missing/out.csv"):
        with pytest.raises(TextclfError):
            workspace.export(tmp_path / name)
    with pytest.raises(TextclfError):
        workspace.classify_to(other, other)
    with pytest.raises(Cancelled):
        workspace.export(other, progress=cancel)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before


def edit(path, by_id):
    """Types into the label cells of an export, by message id."""
    if path.suffix == ".xlsx":
        with CalamineWorkbook.from_path(path) as book:
            rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    elif path.suffix == ".jsonl":
        lines = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
        rows = [list(lines[0]), *(list(line.values()) for line in lines)]
    else:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.reader(file))
    for id_, label in by_id.items():
        rows[id_][rows[0].index("textclf_label")] = label
    return saved(path, rows)


def saved(path, rows):
    with path.with_name("edited.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path.with_name("edited.csv")


@pytest.fixture
def five(workspace):
    for number in range(5):
        workspace.add_text(f"text number {number}")
    workspace.label([1, 2, 3, 4], "spam")
    return workspace


def class_names(workspace):
    return {one.name for one in workspace.status().classes}


@FORMATS
def test_edited_and_blanked_labels_are_the_users_corrections(five, tmp_path, suffix):
    five.export(path := tmp_path / f"out.{suffix}")
    edited = edit(path, {1: "bills", 2: "", 3: " Spam", 5: "neutral"})
    report = five.add(edited, settle=False)
    assert labels(five) == ["bills", None, "spam", "spam", "neutral"]
    assert (report.corrected, report.details, report.unrelated) == (3, [], False)
    assert five.add(edited, settle=False).labelled == 0
    assert five.add(path, settle=False).conflicts == 2  # the unedited file is stale now
    assert labels(five) == ["bills", None, "spam", "spam", "neutral"]
    five.undo()
    five.undo()
    assert labels(five) == ["spam"] * 4 + [None]


def test_a_later_label_outranks_an_edit_and_no_class_is_left_empty(five, tmp_path):
    five.export(path := tmp_path / "out.csv")
    five.label([1, 2], "neutral")
    report = five.add(edit(path, {1: "bills", 2: ""}), settle=False)
    assert labels(five)[:2] == ["neutral", "neutral"]
    assert "bills" not in class_names(five)
    assert [line.rpartition(": ")[2] for line in report.details] == [
        "textclf label 1 --as bills",
        "textclf label 2 --clear",
    ]


def test_a_stale_export_does_not_override_a_later_import(workspace, tmp_path):
    workspace.add_text("some words", "spam")
    workspace.export(path := tmp_path / "out.csv")
    workspace.add_text("some words", "neutral")
    assert (workspace.add(path, settle=False).conflicts, labels(workspace)) == (1, ["neutral"])


@pytest.mark.parametrize(
    "options",
    [ReadOptions(unlabelled=True), ReadOptions("x"), ReadOptions(label_column="textclf_unsure")],
)
def test_labels_from_elsewhere_are_no_edits(five, tmp_path, options):
    five.export(path := tmp_path / "out.csv")
    assert five.add(path, options, settle=False).corrected == 0
    assert labels(five)[:4] == ["spam"] * 4


def test_what_a_spreadsheet_does_to_a_number_is_no_edit(five, tmp_path):
    five.label([1], "007")
    five.export(path := tmp_path / "out.csv")
    five.add(edit(path, {1: "7"}), settle=False)
    assert labels(five)[0] == "007"


def test_without_its_marks_an_export_only_reports_differences(five, tmp_path):
    five.export(path := tmp_path / "out.csv")
    with edit(path, {1: "bills", 2: ""}).open(newline="", encoding="utf-8") as file:
        rows = [row[:-1] for row in csv.reader(file)]
    assert five.add(saved(path, rows), settle=False).conflicts == 2
    assert (labels(five)[:2], "bills" in class_names(five)) == (["spam", "spam"], False)


def test_edits_are_read_under_a_restyled_header(five, tmp_path):
    five.export(path := tmp_path / "out.csv")
    with edit(path, {1: "bills"}).open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    five.add(
        saved(path, [[name.replace("_", " ").title() for name in header], *rows]), settle=False
    )
    assert labels(five)[0] == "bills"
