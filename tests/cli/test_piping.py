import csv
import io

import pytest

from tests.made_up import mail


@pytest.fixture
def pipe(monkeypatch, filled):
    monkeypatch.setenv("TEXTCLF_WORKSPACE", str(filled.folder))
    return lambda raw: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(raw)))


@pytest.mark.parametrize("command", ["classify", "explain", "show"])
def test_a_piped_message_is_read_as_its_file_is(records, pipe, tmp_path, command):
    raw = b"From: a@example.org\nContent-Type: text/plain; charset=latin-1\n\nd\xe9j\xe0 vu\n"
    (tmp_path / "one.eml").write_bytes(raw)
    (expected,) = records(command, tmp_path / "one.eml")
    pipe(raw)
    assert records(command, "-") == [expected | ({} if command == "explain" else {"source": "-"})]


def test_a_piped_mailbox_is_numbered(run, records, pipe, tmp_path):
    separator = "From a@example.org Mon Jan  5 10:00:00 2026\n"
    raw = "".join(f"{separator}{mail(subject, 'text')}\n\n" for subject in "ab").encode()
    pipe(raw)
    assert [one["source"] for one in records("classify", "-")] == ["-#1", "-#2"]
    pipe(raw)
    run("classify", "-", "--output", tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["textclf_source"] for row in csv.DictReader(file)] == ["'-#1", "'-#2"]
    pipe(raw)
    assert run("explain", "-").err.startswith("textclf: - holds several messages")


def test_a_piped_text_is_explained_without_the_label_it_was_added_with(run, records, pipe):
    for command in (("add", "-", "--label", "spam"), ("explain", "-")):
        pipe(b"zyzzyva offer\n")
        (result,) = records(*command)
    assert "zyzzyva" in result["ignored"]


@pytest.mark.parametrize(("model", "warns"), [("knn", True), ("margin", True), ("bayes", False)])
def test_a_prior_that_a_model_lacks_is_pointed_out(run, pipe, model, warns):
    result = run("explain", 1, "--model", model, "--prior", "uniform")
    assert (result.status, "has no prior" in result.err) == (0, warns)
