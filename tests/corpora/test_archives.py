import bz2
import gzip
import io
import lzma
import tarfile
from pathlib import Path
from random import Random

import pytest

from tests.corpora.made_up import emlx, mail, mailbox, read, subjects, workbook, write, zipped
from textclf.corpora import ReadOptions

FROM_FOLDERS = ReadOptions(labels_from_folders=True)
BOX = mailbox(mail("One"), mail("Two"))


def tarred(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_mailbox_is_the_same_mailbox(tmp_path: Path, pack) -> None:
    write(tmp_path, {"Junk.mbox.gz": pack(BOX), "Junk.mbox": BOX})
    found, _ = read(tmp_path, options=FROM_FOLDERS)
    seen = [(item.raw, item.label, item.location.number) for item in found]
    assert (len(seen), seen[:2]) == (4, seen[2:])


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_is_read_like_a_folder(tmp_path: Path, pack) -> None:
    files = {
        "Mail/Junk.mbox": BOX,
        "Mail/User Settings/Filters.json": b"{}",
        "Maildir/.Work/cur/1:2,F": mail("Three"),
        "Old.mbox/Data/Messages/4.emlx": emlx(mail("Four")),
        "inner.zip": zipped({"Sent.gz": gzip.compress(BOX)}),
        "rows.zip": zipped(
            {"rows.xlsx": workbook({"Sheet": [("text", "label"), ("Hello", "kind")]})}
        ),
        "__MACOSX/._rows.xlsx": b"",
        "scan.pdf": b"%PDF-1.7",
    }
    found, problems = read(write(tmp_path, {"all": pack(files)}), options=FROM_FOLDERS)
    assert [x.label for x in found] == ["Junk", "Junk", "Work", "Old", "Sent", "Sent", "kind"]
    assert [str(x.location) for x in found] == [f"{tmp_path / 'all'}#{n}" for n in range(1, 8)]
    assert [problem.skipped for problem in problems] == [True] * 3
    assert found[2].flagged


def test_a_locked_or_damaged_member_costs_only_itself(tmp_path: Path) -> None:
    packed = bytearray(zipped({"a": mail("A"), "b": mail("B"), "c": mail("C")}))
    packed[packed.index(b"PK\1\2") + 8] |= 1
    packed[packed.index(b"PK\3\4", 1) + 31] = 0xFF
    found, problems = read(write(tmp_path, {"all": bytes(packed)}))
    assert subjects(found) == ["C"]
    assert "password" in problems[0].reason
    assert "damaged" in problems[1].reason


@pytest.mark.parametrize("seed", range(10))
def test_a_download_that_is_cut_short_keeps_its_start_and_says_so(tmp_path: Path, seed) -> None:
    random = Random(seed)
    box = mailbox(*(mail(str(n), random.randbytes(400).hex().encode()) for n in range(200)))
    packed = gzip.compress(box) if seed % 2 else tarred({"box": box})
    cut = packed[: random.randrange(len(packed) // 2, len(packed) - 500)]
    found, problems = read(write(tmp_path, {"cut": cut}))
    assert subjects(found)[:60] == [str(n) for n in range(60)]
    assert problems
    assert all("incomplete" in problem.reason for problem in problems)


def test_an_incomplete_or_empty_zip_is_reported(tmp_path: Path) -> None:
    _, problems = read(write(tmp_path, {"a": zipped({"box": BOX})[:-9], "b": zipped({})}))
    assert [problem.skipped for problem in problems] == [False, True]


@pytest.mark.parametrize("pack", [None, zipped, tarred])
@pytest.mark.parametrize(
    "letters",
    [
        {"a/1.eml": mail()},
        {"a/cur/1": b"Just words"},
        {"a/1.emlx": emlx(mail())},
        {"a/2024.txt.gz": gzip.compress(mailbox(mail()))},
    ],
    ids=lambda letters: next(iter(letters)),
)
def test_tables_among_mail_make_no_classes(tmp_path: Path, pack, letters) -> None:
    if pack is tarred and "a/cur/1" in letters:
        letters = {"a/cur/1": mail()}
    tables = {"b/list.CSV": b"text,label\nHello,kind", "c.json": b'[{"text": "a", "label": "b"}]'}
    files = letters | tables
    found, problems = read(write(tmp_path, {"all": pack(files)} if pack else files))
    assert [item.label for item in found] == [None]
    assert [("among mail" in one.reason, one.skipped) for one in problems] == [(True, True)] * 2


def test_a_table_is_read_if_it_is_named_or_lies_among_texts(tmp_path: Path) -> None:
    table = b"text,label\nHello,kind"
    write(tmp_path, {"a/1.eml": mail(), "a/2.csv": table, "b/1.txt": b"Read me", "b/2.csv": table})
    found, problems = read(tmp_path / "a/2.csv", tmp_path / "b")
    assert ([item.label for item in found], problems) == (["kind", None, "kind"], [])
