"""Where a newcomer would be stuck or misled, the output names the cause and the way out."""

import io

import pytest

from tests.made_up import mail, write_archive
from textclf.errors import TextclfError

JUNK = mail("prize", " ".join(f"prize{n}" for n in range(40)))


def junk_classes(records):
    return [one["name"] for one in records("status")[0]["classes"] if one["junk"]]


@pytest.fixture
def filtered(run, monkeypatch):
    def filtered():
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(JUNK.encode())))
        return run("filter")

    return filtered


@pytest.fixture
def maildir(run, tmp_path):
    for place in ("cur", "new", "tmp"):
        (tmp_path / "Maildir" / place).mkdir(parents=True)
    (tmp_path / "Maildir/new/1").write_text(JUNK)
    run("account", "add", "home", "--path", tmp_path / "Maildir")
    run("sync")


@pytest.mark.parametrize("name", ["Junk", "Junk E-mail", "Bulk Mail", "Courrier indésirable"])
def test_a_junk_folder_gets_the_role_in_the_same_step(run, records, tmp_path, name):
    added = run("add", write_archive(tmp_path / "old", name, 3), "--labels-from-folders", "--defer")
    assert f"{name} is the junk class." in added.out
    assert junk_classes(records) == [name]
    keys = {one["name"]: one["key"] for one in records("status")[0]["classes"]}
    assert (keys["interesting"], keys["neutral"]) == ("I", "N")
    assert "spam" not in keys
    run("undo")
    assert junk_classes(records) == ["spam"]


def test_an_unused_spam_class_gives_way_but_a_used_one_does_not(run, records, workspace, tmp_path):
    workspace.add_text(mail("lunch", "at noon"), "neutral")
    workspace.add_text(mail("plans", "for today"), "interesting")
    run("add", write_archive(tmp_path / "a", "Junk", 3), "--labels-from-folders", "--defer")
    assert "spam" not in [one.name for one in workspace.status().classes]
    second = run(
        "add", write_archive(tmp_path / "b", "Bulk", 9), "--labels-from-folders", "--defer"
    )
    assert "class merge Bulk Junk" in second.err
    assert junk_classes(records) == ["Junk"]


def test_rows_called_bulk_are_no_junk_and_their_columns_are_named(run, records, tmp_path):
    rows = [f"We need {n} more of these,{'bulk' if n % 2 else 'single'}\n" for n in range(12)]
    (path := tmp_path / "orders.csv").write_text("".join(["Description,Size\n", *rows]))
    said = run("add", path, "--defer").out
    assert "text from Description, labels from Size." in said
    assert "--unlabelled" in said
    assert junk_classes(records) == []
    (report,) = records("add", path, "--defer", "--unlabelled")
    assert report["columns"] == [{"text": ["Description"], "label": None, "id": None}]


def test_a_table_without_labels_says_how_to_name_them(run, records, tmp_path):
    rows = [f"Order {n} has not come yet,{'NZ' if n % 2 else 'PE'},{n}.5\n" for n in range(12)]
    (path := tmp_path / "orders.csv").write_text("".join(["Text,Country,Price\n", *rows]))
    assert "name it with --label-column" in run("add", path, "--defer").out
    assert not records("status")[0]["labels"]
    assert "--label-column" not in run("add", path, "--defer", "--unlabelled").out
    run("add", path, "--defer", "--label-column", "country")
    assert records("status")[0]["labels"] == {"NZ": 6, "PE": 6}


def test_the_lack_of_a_junk_class_is_named(run, filtered, maildir, tmp_path):
    run("add", write_archive(tmp_path / "old"), "--labels-from-folders")
    assert filtered().out.startswith("X-Textclf: Junk;")
    barred = run("file")
    assert "account set home --allow-filing" in barred.err
    assert "nothing to file" not in barred.out
    run("account", "set", "home", "--allow-filing")
    assert "1 message would be filed" in run("file").out
    run("class", "set", "Junk", "--no-junk")
    for command in ("settings", "file", "list", "evaluate --folds 2"):
        result = run(*command.split())
        assert "class set Junk --junk" in result.out + result.err
        assert "settings --risk 2%" in result.out + result.err
    assert "--risk" in run("classify", tmp_path / "Maildir").err
    assert "class set Junk --junk" in filtered().err
    assert "of verdicts is then sure" in run("settings", "--risk", "2%").out


def test_the_good_label_that_keeps_junk_unsure_is_named(run, workspace, tmp_path):
    run("add", write_archive(tmp_path / "old"), "--labels-from-folders")
    assert "doubtful" not in run("settings").out
    wrong = workspace.add_text(JUNK, "Archive").last_id
    said = run("settings").out
    assert f"{wrong} (Archive): prize" in said
    assert "list --order doubtful" in said


def test_figures_on_a_few_chosen_labels_say_what_they_cover(run, records, mailbox, tmp_path):
    run("add", mailbox, "--defer")
    run("label", 1, 2, 3, "--as", "spam")
    run("label", 58, 59, 60, "--as", "neutral")
    evaluate, page = ("evaluate", "--model", "bayes"), tmp_path / "report.html"
    assert "`textclf curve`" in run(*evaluate, "--report", page).out
    assert "cover only the labelled messages" in page.read_text(encoding="utf-8")
    run("add", mailbox, "--defer", "--labels-from-folders")
    assert records(*evaluate)[0]["notes"] == []


def test_neighbours_beyond_k_and_a_k_beyond_the_rows_are_explained(run, tmp_path):
    (path := tmp_path / "weather.csv").write_text(run("lesson", "weather", "--csv").out)
    query = "--query", "sunny, cool, high, windy"
    five = run("table", path, "--k", 5, *query)
    assert ("Only the first 5 rows can vote" in five.out, five.err) == (True, "")
    assert "only 14 rows" in run("table", path, "--k", 500, *query).err
    assert "only 14 rows" in run("table", path, "--k", 500).out


def test_a_script_may_label_one_id_and_is_told_how_to_explain_a_text(filled):
    assert filled.label(3, "x").messages == [3]
    with pytest.raises(TextclfError, match="from_text"):
        filled.explain("some text")
