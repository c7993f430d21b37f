import io
import os
import shutil
import threading

import pytest

from tests.made_up import mail, write_texts
from textclf.cli import filtering, main
from textclf.workspace import ReadOptions, Workspace

MAIL = mail("hello", "some words").encode()
UNSURE = b"X-Textclf: unsure; no settled model"


@pytest.fixture
def through(capsysbinary, monkeypatch):
    def through(raw):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(raw)))
        assert main(["filter"]) == 0
        return capsysbinary.readouterr().out

    return through


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", MAIL),
        (b"", b""),
        (b"", b"\0\xff no mail, and no end of line"),
        (b"From ana@example.org Mon Mar  3 09:15:00 2025\n", MAIL + b"X-Textclf: in the body"),
        (b" continued\n", MAIL),
        (b"", b"\nX-Textclf: in the body\n"),
        (b"", b"X-Textclf-Other: stays\n" + MAIL),
    ],
)
def test_every_byte_passes(through, tmp_path, before, after):
    assert through(before + after) == before + UNSURE + b"\n" + after
    assert not (tmp_path / "workspace").exists()


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_forged_headers_go(through, newline):
    forged = b"X-Textclf: ham\n" + MAIL.replace(b"Subject", b"x-TEXTCLF : a\n\tb\nSubject")
    expected = UNSURE + b"\n" + MAIL
    assert through(forged.replace(b"\n", newline)) == expected.replace(b"\n", newline)


@pytest.mark.parametrize("raw", [b"Subject: no body\r\n", b"A: b\r\r\nC: d\re\r\n\r\nbody"])
def test_stray_carriage_returns_stay(through, raw):
    assert through(raw) == UNSURE + b"\r\n" + raw
    assert through(b"X-Textclf: ham\r\n" + raw) == UNSURE + b"\r\n" + raw


def test_it_gives_the_verdict_of_classify_and_never_rebuilds(through, filled, tmp_path):
    filled.set_rule("block", "example.com")
    blocked = mail("offer", "w1", sender="sales@example.com").encode()
    assert through(blocked) == b"X-Textclf: spam; rule\n" + blocked
    (tmp_path / "new.eml").write_bytes(MAIL.replace(b"some words", b"w0 w1 w5"))
    ((_, expected),) = filled.classify(tmp_path / "new.eml")
    assert filled.passing_verdict((tmp_path / "new.eml").read_bytes()) == expected
    revision = filled.revision()
    shutil.rmtree(filled.folder / "derived")
    assert through(MAIL) == UNSURE + b"\n" + MAIL
    assert (filled.revision(), (filled.folder / "derived").exists()) == (revision, False)


def test_a_damaged_workspace_or_a_hang_loses_no_mail(through, tmp_path, monkeypatch):
    release = threading.Event()
    with monkeypatch.context() as patch:
        patch.setattr(filtering, "PATIENCE", 0.01)
        patch.setattr(filtering, "_judge", lambda *_: release.wait())
        assert through(MAIL) == b"X-Textclf: unsure\n" + MAIL
        release.set()
    (tmp_path / "workspace").mkdir()
    (tmp_path / "workspace" / "workspace.sqlite").write_bytes(b"not a database" * 100)
    assert through(MAIL) == b"X-Textclf: unsure\n" + MAIL


def test_a_class_name_cannot_break_the_header():
    assert filtering._encoded("špam; x") == "=?utf-8?b?xaFwYW07IHg=?="


def test_a_warning_never_gets_into_the_mail(through, tmp_path, monkeypatch):
    (tmp_path / "workspace").mkdir()
    (tmp_path / "workspace" / "workspace.sqlite").write_bytes(b"not a database" * 100)
    with monkeypatch.context() as patch:
        patch.setattr("sys.stderr", None)
        assert through(MAIL) == b"X-Textclf: unsure\n" + MAIL


def test_a_pause_on_a_non_blocking_pipe_is_not_the_end(capsysbinary, monkeypatch):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    os.write(writing, MAIL[:10])
    threading.Timer(0.5, lambda: (os.write(writing, MAIL[10:]), os.close(writing))).start()
    with os.fdopen(reading) as pipe:
        monkeypatch.setattr("sys.stdin", pipe)
        assert main(["filter"]) == 0
    assert capsysbinary.readouterr().out == UNSURE + b"\n" + MAIL


def test_without_input_it_fails_so_that_the_caller_keeps_the_mail(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    assert main(["filter"]) == 1


def themed(name, number):
    words = " ".join(f"{name}{(number * step) % 40}" for step in range(1, 12))
    return mail(f"{name} {number}", f"{words} only{name}{number}")


def test_bayes_stands_in_after_a_deferred_import(through, workspace, tmp_path):
    texts = {name: [themed(name, n) for n in range(40)] for name in ("spam", "neutral")}
    folder = write_texts(tmp_path / "mail", texts)
    workspace.add(folder, ReadOptions(labels_from_folders=True), settle=False)
    sure = through(themed("spam", 41).encode())
    assert sure.startswith(b"X-Textclf: spam; probability=0.9999; model=bayes\n")
    workspace.label(range(1, 31), None)  # too little good mail is left to show the risk
    verdict = workspace.passing_verdict(themed("spam", 41).encode())
    assert (verdict.label, verdict.confidence > 0.99, verdict.unsure) == ("spam", True, True)


def test_label_commands_alone_lead_to_a_verdict(through, workspace, tmp_path, capsysbinary):
    texts = {name: [themed(name, n) for n in range(40)] for name in ("spam", "neutral")}
    folder = write_texts(tmp_path / "mail", texts)
    for name in texts:
        assert main(["label", *map(str, (folder / name).iterdir()), "--as", name]) == 0
    capsysbinary.readouterr()
    assert workspace.passing_verdict(themed("spam", 41).encode()).model == "combined"
    assert through(themed("neutral", 41).encode()).startswith(b"X-Textclf: neutral; probability=")


def test_a_block_rule_needs_no_model(through, workspace):
    workspace.set_rule("block", "example.org")
    assert through(MAIL) == b"X-Textclf: spam; rule\n" + MAIL


def test_an_import_under_way_takes_no_verdict_away(filled, tmp_path):
    expected = filled.passing_verdict(MAIL)
    (table := tmp_path / "t.csv").write_text("text\n" + "".join(f"some {n}\n" for n in range(300)))
    seen = []

    def progress(stage, done, _):
        if stage == "Reading" and done:
            with Workspace() as other:
                seen.append((other.status().messages, other.passing_verdict(MAIL)))

    filled.add(table, settle=False, progress=progress)
    assert seen[-1] == (360, expected)
