"""Times syncing and filing, as whole processes: python -m tests.benchmarks.sync [SIZE...]

The same mail lies in a Dovecot on loopback, in a Maildir and in an mbox. The peer of a first sync
is `add`, for IMAP after a bare batched fetch by imaplib.
"""

import imaplib
import os
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from tests.benchmarks.mailboxes import labelled_mboxes
from tests.benchmarks.stopwatch import Row, show, textclf, timed
from tests.corpora.made_up import ENVELOPE, mail, write
from tests.dovecot import PASSWORD, Dovecot, User
from textclf.corpora import Found, scan
from textclf.workspace import Workspace

_BATCH = 500
_LONG_AGO = (10**9, 10**9)  # what has just been written is listed again, in case it still changes


def _entry(raw: bytes) -> bytes:
    return ENVELOPE + raw.replace(b"\nFrom ", b"\n>From ") + b"\n"


def _bare_fetch(user: User, path: Path) -> None:
    with imaplib.IMAP4("127.0.0.1", user.server.port) as client, path.open("wb") as out:
        client.login(user.name, PASSWORD)
        count = int(client.select(readonly=True)[1][0])
        for first in range(1, count + 1, _BATCH):
            _, answers = client.fetch(f"{first}:{min(first + _BATCH - 1, count)}", "(BODY.PEEK[])")
            out.writelines(_entry(one[1]) for one in answers if isinstance(one, tuple))


def _account(kind: str, size: int, scratch: Path, settings: Sequence[object], peer, deliver):
    run = partial(textclf, "--workspace", scratch / kind)
    run("account", "add", "home", *settings)
    yield Row(f"First sync, {kind}", size, run("sync"), "add", timed(peer))
    yield Row(f"Sync with nothing new, {kind}", size, run("sync"))
    deliver(mail("One more"))
    yield Row(f"Sync with one new message, {kind}", size, run("sync"))
    if kind != "mbox":
        with Workspace(scratch / kind) as workspace:
            workspace.label(workspace.ids(), "spam")
        yield Row(f"File every message, {kind}", size, run("file", "--apply", "--json"))
        yield Row(f"Undo that, {kind}", size, run("undo"))


def _rows(user: User, mails: list[bytes], scratch: Path) -> Iterator[Row]:
    size, box, maildir = len(mails), scratch / "all.mbox", scratch / "mail"
    files = {f"cur/{number:06}.example:2,": raw for number, raw in enumerate(mails)}

    def add(name: str, source: Path) -> None:
        textclf("--workspace", scratch / name, "add", source)

    def fetch_and_add() -> None:
        _bare_fetch(user, box)
        add("fetched", box)

    def append(raw: bytes) -> None:
        with box.open("ab") as file:
            file.write(_entry(raw))

    user.contents()  # Dovecot makes the inbox when it is first opened
    write(user.home, files)
    with user.client("INBOX") as client:  # so that neither side pays for Dovecot's first index
        client.fetch(client.search(), ["RFC822.SIZE"])
    settings = ["--host", "127.0.0.1", "--port", user.server.port, "--security", "none"]
    settings += ["--user", user.name, "--password-command", f"echo {PASSWORD}"]
    yield from _account("IMAP", size, scratch, settings, fetch_and_add, user.deliver)

    for path in (write(maildir, files) / "cur", box):
        os.utime(path, _LONG_AGO)
    settings, peer = ["--path", maildir, "--allow-filing"], partial(add, "files", maildir)
    yield from _account(
        "Maildir", size, scratch, settings, peer, lambda raw: write(maildir, {"new/late": raw})
    )
    yield from _account("mbox", size, scratch, ["--path", box], partial(add, "box", box), append)


def measure(sizes: Sequence[int] = (1000, 10_000)) -> list[Row]:
    rows, server = list[Row](), Dovecot()
    try:
        for size in sizes:
            found = (
                one for one in scan(labelled_mboxes(max(size, 20_000))) if isinstance(one, Found)
            )
            mails = [one.raw.partition(b"\n")[2] for one in islice(found, size)]
            with TemporaryDirectory() as scratch, patch.dict(os.environ, TEXTCLF_CONFIG=scratch):
                rows += _rows(server.new_user(), mails, Path(scratch))
    finally:
        server.stop()
    return rows


if __name__ == "__main__":
    show(measure(list(map(int, sys.argv[1:]))) if sys.argv[1:] else measure())
