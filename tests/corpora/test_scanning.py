import errno
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path

import pytest

from tests.corpora.made_up import mail, mailbox, read, subjects, write, zipped
from textclf.corpora import ReadOptions, read_message
from textclf.corpora.limits import MAX_MESSAGE_BYTES
from textclf.errors import TextclfError
from textclf.store.database import DERIVED, FILE_NAME

FROM_FOLDERS = ReadOptions(labels_from_folders=True)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and file modes")


def test_folders_are_read_in_natural_order(tmp_path: Path) -> None:
    names = ["2", "10", "a", "B", "part9/1", "part10/1", "part10/deep/1"]
    found, problems = read(write(tmp_path, {name: mail(name) for name in reversed(names)}))
    assert (subjects(found), problems) == (names, [])
    assert pickle.loads(pickle.dumps(found)) == found


def test_locations_are_absolute(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(write(tmp_path, {"spam/a": b""}) / "spam")
    (found,), _ = read(Path(), options=FROM_FOLDERS)
    assert (str(found.location), found.label) == (str(tmp_path / "spam/a"), "spam")
    assert found.parse().text == ""


def test_a_missing_source_does_not_stop_the_rest(tmp_path: Path) -> None:
    found, (problem,) = read(tmp_path / "absent", write(tmp_path, {"a": mail()}) / "a")
    assert len(found) == 1
    assert (problem.reason, problem.skipped) == ("does not exist; check the path", False)


def test_what_may_not_be_read_is_reported(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    write(tmp_path, {"a": mail(), "b": mail(), "c/d": mail()})

    # File modes do not stop root, so the refusal is staged.
    def guarded(call: Callable[..., object]) -> Callable[..., object]:
        def refuse(path: str, *arguments: object) -> object:
            if Path(path).name in ("a", "c"):
                raise PermissionError(errno.EACCES, "Permission denied", path)
            return call(path, *arguments)

        return refuse

    with monkeypatch.context() as patch:
        patch.setattr("builtins.open", guarded(open))
        patch.setattr("os.scandir", guarded(os.scandir))
        found, problems = read(tmp_path)
    assert len(found) == 1
    assert [("permission" in p.reason, p.skipped) for p in problems] == [(True, False)] * 2


def test_a_file_past_the_size_limit_is_refused(tmp_path: Path) -> None:
    os.truncate(write(tmp_path, {"big": mail()}) / "big", MAX_MESSAGE_BYTES + 1)
    _, (problem,) = read(tmp_path)
    assert "256 MB" in problem.reason


@posix_only
def test_links_are_followed_once_and_pipes_are_not_opened(tmp_path: Path) -> None:
    write(tmp_path, {"root/z/1": mail("in"), "outside/1": mail("out")})
    root = tmp_path / "root"
    links = {"alias": "z", "z/loop": "..", "up": "..", "linked": "../outside", "self": "self"}
    for name, target in links.items():
        (root / name).symlink_to(target)
    (tmp_path / "outside/again").symlink_to(".")
    os.mkfifo(root / "pipe")
    found, problems = read(root, options=FROM_FOLDERS)
    assert [item.label for item in found] == ["linked", "z"]
    assert [Path(item.location.path).name for item in problems if not item.skipped] == ["self"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_names_that_are_not_utf8_can_be_stored(tmp_path: Path) -> None:
    write(tmp_path, {os.fsdecode(b"\xe9t\xe9/1"): mail()})
    (found,), _ = read(tmp_path, options=FROM_FOLDERS)
    assert found.label == r"\xe9t\xe9"
    assert found.location.path.encode()


def test_files_of_programs_are_skipped(tmp_path: Path) -> None:
    own = [".DS_Store", ".git/HEAD", "Inbox.msf", FILE_NAME, f"{FILE_NAME}-wal", f"{DERIVED}/a"]
    write(tmp_path, dict.fromkeys(own, b"text") | {"1": mail(), f"x/{DERIVED}/2": mail()})
    found, problems = read(tmp_path)
    assert len(found) == 2
    assert [problem.skipped for problem in problems] == [True] * len(own)
    assert len(read(tmp_path / ".DS_Store")[0]) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7\nplain so far", "PDF"),
        (b"{\\rtf1\\ansi words}", "RTF"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "picture"),
        (zipped({"[Content_Types].xml": b"", "word/document.xml": b""}), "office document"),
        (bytes(range(256)) * 4, "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named(tmp_path: Path, content: bytes, cause: str) -> None:
    _, (met, named) = read(write(tmp_path, {"file.txt": content}), tmp_path / "file.txt")
    assert cause in met.reason
    assert (met.skipped, named.skipped) == (True, False)


@pytest.mark.parametrize(
    "content",
    [b"BMW for sale", "Wide text with no mark".encode("utf-16-le"), mail("x", b"\0" * 99)],
)
def test_text_is_not_taken_for_binary(tmp_path: Path, content: bytes) -> None:
    assert read(write(tmp_path, {"file": content}))[1] == []


def test_maildir_folders_give_their_own_names(tmp_path: Path) -> None:
    quoting = mailbox(mail(), mail())
    names = ["cur/1", "new/2", "tmp/3", "subscriptions", ".Junk/cur/4", ".Work.Entw&APw-rfe/cur/5"]
    root = write(tmp_path / "Inbox", dict.fromkeys(names, quoting))
    found, _ = read(root, root / "cur", root / ".Junk/cur/4", options=FROM_FOLDERS)
    labels = ["Junk", "Entwürfe", "Inbox", "Inbox", "Inbox", "Junk"]
    assert [item.label for item in found] == labels


def test_a_class_may_be_called_new(tmp_path: Path) -> None:
    found, _ = read(write(tmp_path, {"new/1": b"a", "old/1": b"b"}), options=FROM_FOLDERS)
    assert [item.label for item in found] == ["new", "old"]


def test_a_folder_is_read_through_its_index(tmp_path: Path) -> None:
    index = (
        f"spam ../data/3\r\n\r\nham\t..\\data\\a b\r\nham {tmp_path}/data/1\r\nspam gone\r\noops"
    )
    files = {f"data/{name}": mailbox(mail(name)) for name in ("1", "2", "a b")}
    files |= {"data/3": mailbox(mail("3"), mail("quoted")), "full/index": index.encode("utf-8-sig")}
    found, problems = read(write(tmp_path, files | {"partial/index": b"ham ../data/1"}))
    assert subjects(found) == ["2", "3", "a b", "1"]
    assert [item.label for item in found] == [None, "spam", "ham", "ham"]
    assert [problem.reason.split(";")[0] for problem in problems] == [
        "does not exist",
        "line 6 is not LABEL PATH",
    ]


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        (ReadOptions(), ["spam", None]),
        (FROM_FOLDERS, ["spam", "data"]),
        (ReadOptions(label="old"), ["old", "old"]),
        (ReadOptions(unlabelled=True), [None, None]),
    ],
)
def test_options_choose_the_label(tmp_path: Path, options: ReadOptions, labels: list[str]) -> None:
    write(tmp_path, {"index": b"spam data/2", "data/1": b"", "data/2": b""})
    assert [item.label for item in read(tmp_path, options=options)[0]] == labels


def test_an_index_that_lists_no_files_is_text(tmp_path: Path) -> None:
    write(tmp_path, {"index": b"Chapter one\nChapter two"})
    assert read_message(tmp_path / "index").text == "Chapter one\nChapter two"


def test_an_index_whose_files_are_gone_reports_them(tmp_path: Path) -> None:
    found, problems = read(write(tmp_path, {"index": b"spam data/1\nham data/2"}) / "index")
    assert (len(found), len(problems)) == (0, 2)


def test_read_message_wants_exactly_one(tmp_path: Path) -> None:
    write(tmp_path, {"one": mailbox(mail("Only")), "two": mailbox(mail(), mail())})
    assert read_message(tmp_path / "one").subject == "Only"
    for name, cause in [("two", "several"), ("absent", "does not exist"), (".", "folder")]:
        with pytest.raises(TextclfError, match=cause):
            read_message(tmp_path / name)
