"""Times each reader on a small and a large input: python -m tests.benchmarks.readers [READER...]

"Read" finds and parses every message from Python, in one process, beside what a script would use.
"Add" is the whole process of `textclf add --defer`.
"""

import csv
import email
import gzip
import io
import json
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache
from mailbox import Maildir, mbox
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from python_calamine import CalamineWorkbook

from tests.benchmarks.stopwatch import Row, show, textclf, timed
from tests.corpora.made_up import emlx, mail, mailbox, workbook, write, zipped
from tests.shared_data import corpus
from textclf.corpora import Found, scan

Files = dict[str, bytes]


@cache
def texts(count: int, words: int) -> list[str]:
    random = Random(1)
    vocabulary = ["".join(random.choices("etaoinshré", k=5)) for _ in range(5000)]
    vocabulary += ["so,"] * 200 + ["end.\n"] * (400 if words > 100 else 0)
    return [" ".join(random.choices(vocabulary, k=words)) for _ in range(count)]


def mails(count: int) -> list[bytes]:
    charset = "Content-Type: text/plain; charset=utf-8"
    return [mail(str(n), text.encode(), charset) for n, text in enumerate(texts(count, 300))]


def rows(count: int) -> list[tuple[object, ...]]:
    return [(n, text, f"class {n % 3}") for n, text in enumerate(texts(count, 20))]


HEADER = ("number", "text", "label")


def delimited(count: int) -> Files:
    text = io.StringIO()
    csv.writer(text).writerows([HEADER, *rows(count)])
    return {"table": text.getvalue().encode()}


def objects(count: int) -> list[dict[str, object]]:
    return [dict(zip(HEADER, row, strict=True)) for row in rows(count)]


def numbered(pattern: str, contents: list[bytes]) -> Files:
    return {pattern.format(number): content for number, content in enumerate(contents)}


def copies(pattern: str, count: int) -> Files:
    """Nothing here can write Outlook's formats, so public samples are repeated."""
    samples = [path.read_bytes() for path in sorted(corpus("formats").glob(pattern))]
    return numbered("{}", [samples[number % len(samples)] for number in range(count)])


def tarred(files: Files) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def indexed(count: int) -> Files:
    index = "".join(f"class{number % 3} data/{number}\n" for number in range(count))
    return numbered("data/{}", mails(count)) | {"index": index.encode()}


def body(message: email.message.Message) -> str:
    return message.get_payload(decode=True).decode()


def by_email(source: Path) -> list[str]:
    return [body(email.message_from_bytes(path.read_bytes())) for path in source.glob("**/*[0-9]*")]


def by_mbox(source: Path) -> list[str]:
    with closing(mbox(source / "box")) as box:
        return list(map(body, box))


def by_maildir(source: Path) -> list[str]:
    (source / "new").mkdir()
    return list(map(body, Maildir(source)))


def by_zipfile(source: Path) -> list[str]:
    with zipfile.ZipFile(source / "all") as archive:
        return [body(email.message_from_bytes(archive.read(one))) for one in archive.infolist()]


def by_csv(source: Path) -> list[dict[str, str]]:
    with (source / "table").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def by_json(source: Path) -> object:
    return json.loads((source / "table").read_bytes())


def by_calamine(source: Path) -> object:
    with (source / "table").open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


class Reader(NamedTuple):
    build: Callable[[int], Files]
    large: int
    peer: Callable[[Path], object] | None = None


READERS = {
    "mbox": Reader(lambda n: {"box": mailbox(*mails(n))}, 10_000, by_mbox),
    "mbox.gz": Reader(lambda n: {"box": gzip.compress(mailbox(*mails(n)), 1)}, 10_000),
    "eml": Reader(lambda n: numbered("{}.eml", mails(n)), 10_000, by_email),
    "Maildir": Reader(lambda n: numbered("cur/{}", mails(n)), 10_000, by_maildir),
    "index": Reader(indexed, 10_000, by_email),
    "zip": Reader(lambda n: {"all": zipped(numbered("{}.eml", mails(n)))}, 10_000, by_zipfile),
    "tar.gz": Reader(lambda n: {"all": tarred(numbered("{}.eml", mails(n)))}, 10_000),
    "emlx": Reader(lambda n: numbered("{}.emlx", list(map(emlx, mails(n)))), 10_000),
    "msg": Reader(lambda n: copies("msg/*/simple*.msg", n), 300),
    "pst": Reader(lambda n: copies("pst/tika/*Types.pst", n), 100),
    "text": Reader(lambda n: numbered("{}.txt", list(map(str.encode, texts(n, 300)))), 10_000),
    "CSV": Reader(delimited, 50_000, by_csv),
    "JSON": Reader(lambda n: {"table": json.dumps(objects(n)).encode()}, 50_000, by_json),
    "JSONL": Reader(lambda n: {"table": "\n".join(map(json.dumps, objects(n))).encode()}, 50_000),
    "xlsx": Reader(lambda n: {"table": workbook({"A": [HEADER, *rows(n)]})}, 50_000, by_calamine),
}


def read(source: Path, found: list[int]) -> None:
    found += (len(item.parse().text) for item in scan([source]) if isinstance(item, Found))


def _rows(name: str, scratch: Path) -> Iterator[Row]:
    build, large, peer = READERS[name]
    read(write(scratch / "first", build(2)), [])  # loads the reader's libraries
    for size in (large // 10, large):
        source, found = write(scratch / str(size), build(size)), []
        ours = timed(read, source, found)
        beside = (peer.__name__.removeprefix("by_"), timed(peer, source)) if peer else ()
        yield Row(f"Read {name}", len(found), ours, *beside)
    adding = textclf("--workspace", scratch / "workspace", "add", "--defer", source)
    yield Row(f"Add {name}", len(found), adding)


def measure(names: tuple[str, ...] = tuple(READERS)) -> list[Row]:
    found: list[Row] = []
    for name in names:
        with TemporaryDirectory() as scratch:
            found += _rows(name, Path(scratch))
    return found


if __name__ == "__main__":
    show(measure(tuple(sys.argv[1:] or READERS)))
