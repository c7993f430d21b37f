"""Whole commands, in processes that have an old code page and are as strict as Windows."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.made_up import mail, write_texts

ROOT = Path(__file__).parents[1]
ELSEWHERE = {
    "PYTHONPATH": os.pathsep.join([str(ROOT / "tests/like_windows"), str(ROOT)]),
    "LC_ALL": "C",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONUTF8": "0",
    "PYTHONIOENCODING": "cp1252",
    "QT_QPA_PLATFORM": "offscreen",
}
OFFER, MEETING = "免费发票 优惠", "明天开会 讨论"


def python(*words, given=b""):
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, input=given, env=os.environ | ELSEWHERE, capture_output=True)


def textclf(*words, given=b""):
    done = python("-m", "textclf", *words, given=given)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="the imitation needs /proc")
@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import fcntl", "ModuleNotFoundError"),
        ("os.fork", "AttributeError"),
        ("signal.SIGKILL", "AttributeError"),
        ("file = open('a', 'w'); os.remove('a')", "PermissionError"),
        ("open('a:b', 'w')", "OSError"),
        ("open('a', 'w').write(chr(233))", "UnicodeEncodeError"),
    ],
)
def test_the_imitation_is_strict(code, error, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = python("-c", f"import os, signal; __name__ = 'textclf.trial'; {code}")
    assert done.stderr.decode().splitlines()[-1].startswith(error)


def test_chinese_mail_from_import_to_forgetting(tmp_path):
    letters = {
        name: [mail(f"{words} {number}", words) for number in range(6)]
        for name, words in (("spam", OFFER), ("neutral", MEETING))
    }
    textclf("add", write_texts(tmp_path / "mail", letters), "--labels-from-folders")
    textclf("add", "-", "--label", "spam", given="发票 café".encode())

    assert len(textclf("list").splitlines()) == 14
    listed = [json.loads(line) for line in textclf("list", "--json").splitlines()]
    assert {f"{OFFER} 0", "发票 café"} < {row["title"] for row in listed}
    assert b"\\u53d1\\u7968" in textclf("explain", 13)
    textclf("explain", 13, "--html", tmp_path / "why.html")
    assert "发票" in (tmp_path / "why.html").read_text(encoding="utf-8")

    letter = mail(OFFER, OFFER).encode()
    header, rest = textclf("filter", given=letter).split(b"\n", 1)
    assert (header[:10], rest) == (b"X-Textclf:", letter)

    textclf("export", tmp_path / "labels.csv")
    with (tmp_path / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        assert sum(MEETING in "".join(row) for row in csv.reader(file)) == 6

    textclf("forget", 13, "--yes")
    stored = (path for path in (tmp_path / "workspace").rglob("*") if path.is_file())
    assert not [path for path in stored if "café".encode() in path.read_bytes()]


def test_a_script_lets_go_of_its_files():
    done = python(
        "-c",
        """
from textclf.workspace import View, Workspace, scratch_sample
with scratch_sample() as folder, Workspace(folder) as workspace:
    for id_ in (1, 2):
        workspace.forget([id_])
        workspace.explain(9), workspace.survey(), workspace.words(), workspace.ids(View(like=9))
assert not folder.exists()
""",
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")


def test_worker_processes_need_no_fork():
    code = "from textclf.workspace.workers import in_order; print(*in_order(abs, range(-9, 0)))"
    assert python("-c", code).stdout.split() == [b"%d" % number for number in range(9, 0, -1)]


def test_the_window_shows_the_sample():
    done = python(ROOT / "tests/watch_the_window.py")
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    assert b"Traceback" not in done.stderr
