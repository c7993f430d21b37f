"""What mail clients keep around their messages: profiles, flags, folders and labels."""

from pathlib import Path
from random import Random

import pytest
from compressed_rtf import compress

from tests.corpora.made_up import emlx, mail, mailbox, read, subjects, write
from textclf.corpora import ReadOptions, mbox, parse_message, preview_sources, thunderbird_profiles
from textclf.corpora.outlook import mapi
from textclf.corpora.outlook.mapi import Attachment, Item, Tag
from textclf.corpora.records import SourceFile
from textclf.message import Location

FROM_FOLDERS = ReadOptions(labels_from_folders=True)


def noted(*fields: str) -> bytes:
    return mail("Hello", b"Text\n", *fields)


def from_outlook(item: Item):
    return mapi.found(item, Location("a"), SourceFile("a", "a", 0, ""), ReadOptions())


@pytest.mark.parametrize(
    ("name", "content", "flagged"),
    [
        ("cur/1:2,FS", mail(), True),
        ("cur/1!2,R", mail(), True),
        ("cur/1:2,S", mail(), False),
        ("box", mailbox(noted("X-Mozilla-Status: 0005")), True),
        ("box", mailbox(noted("X-Mozilla-Status: 0001", "X-Mozilla-Status2: 00000006")), False),
        ("box", mailbox(noted("X-Status: A")), True),
        ("box", mailbox(noted("X-Gmail-Labels: Inbox,Starred")), True),
        ("box", mailbox(mail("x", b"X-Status: F\n")), False),
        ("1.eml", noted("X-Mozilla-Status: 0002"), True),
        ("1.emlx", emlx(mail(), 16), True),
        ("1.emlx", emlx(mail(), 1), False),
    ],
)
def test_starred_or_answered_mail_is_flagged(tmp_path: Path, name, content, flagged) -> None:
    assert [item.flagged for item in read(write(tmp_path, {name: content}))[0]] == [flagged]


def test_deleted_mail_is_skipped(tmp_path: Path) -> None:
    files = {"a/cur/1:2,ST": mail(), "a/cur/2": noted("X-Mozilla-Status: 0008")}
    found, problems = read(write(tmp_path, files | {"3.emlx": emlx(mail(), 2)}))
    assert (found, [problem.skipped for problem in problems]) == ([], [True] * 3)


def test_apple_mail_gives_the_message_and_its_mailbox(tmp_path: Path) -> None:
    data = "Work.mbox/0A1B/Data/1"
    files = {f"{data}/Messages/1.emlx": emlx(mail()).replace(b"\n", b"\r\n")}
    files |= {f"{data}/Attachments/1/a.txt": b"Text", "Work.mbox/Info.plist": b"<plist/>"}
    (item,), _ = read(write(tmp_path, files), options=FROM_FOLDERS)
    assert (item.label, item.parse()) == ("Work", parse_message(mail()))


@pytest.mark.parametrize("place", [".thunderbird", "Library/Thunderbird", "Roaming/Thunderbird"])
def test_thunderbird_is_found_and_only_its_mail_is_read(tmp_path, monkeypatch, place) -> None:
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setenv("APPDATA", str(tmp_path / "Roaming"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    assert thunderbird_profiles() == []
    listing = f"[Profile0]\nPath={tmp_path}/far\n[Profile1]\nPath=Profiles/a\n[Profile2]\nPath=no\n"
    own = {"prefs.js": b"x", "logins.json": b'{"a": "b"}', "cache2/1": mail("Cached")}
    own |= {"Mail/Local/Inbox.sbd/v1.2": mailbox(mail()), "Mail/Local/Inbox.sbd/v1.2.msf": b""}
    root = write(tmp_path / place, {f"Profiles/a/{name}": data for name, data in own.items()})
    write(root, {"profiles.ini": f"{listing}[Install1]\nDefault=Profiles/a\n".encode()})
    write(tmp_path, {"far/ImapMail/host/INBOX": b""})
    assert thunderbird_profiles() == [root / "Profiles/a", tmp_path / "far"]
    assert [item.label for item in read(root, options=FROM_FOLDERS)[0]] == ["v1.2"]


def test_the_user_sees_and_edits_the_classes_of_folders_and_labels(tmp_path: Path) -> None:
    labels = ["Inbox,Work,Unread", "Inbox,Starred", "Trips"]
    files = {"all.mbox": mailbox(*(noted(f"X-Gmail-Labels: {names}") for names in labels))}
    write(tmp_path, files | {f"Junk/{number}": mail() for number in range(40)})
    seen = preview_sources([tmp_path])
    assert (seen.table, seen.complete) == (None, True)
    assert set(seen.folders) == {
        *[("Work", "Work", 1), ("Inbox", "Inbox", 2), ("Trips", "Trips", 1)],
        *[("Unread", None, 1), ("Starred", None, 1), ("Junk", "Junk", 40)],
    }
    edited = ReadOptions(folder_classes={"Work": None, "Starred": "interesting", "Junk": "spam"})
    found, _ = read(tmp_path, options=edited)
    assert [item.label for item in found[:4]] == ["Inbox", "interesting", "Trips", "spam"]


def test_a_table_is_previewed_with_its_choice_or_its_candidates(tmp_path: Path) -> None:
    write(tmp_path, {"a.csv": b"id,ask,reply,label\n1,Where is it now,It is on its way,late\n"})
    table = preview_sources([tmp_path / "a.csv"]).table
    assert (table.text_columns, table.text_candidates) == ((), ("ask", "reply"))
    assert (table.label_column, table.id_column, table.rows[0][3]) == ("label", "id", "late")
    table = preview_sources([tmp_path / "a.csv"], ReadOptions(text_columns=("2",))).table
    assert (table.text_columns, table.problem) == (("ask",), "")
    assert "does not exist" in preview_sources([tmp_path / "absent"]).problems[0].reason


@pytest.mark.parametrize("seed", range(10))
def test_a_right_content_length_protects_a_body_and_a_wrong_one_is_ignored(tmp_path, seed) -> None:
    random = Random(seed)
    body = b"See:\n\n" + mailbox(mail("Quoted", b"x\n" * random.choice([1, 50_000])))
    right = mail("Right", body, f"Content-Length: {len(body)}")
    wrong = mail("Wrong", b"Text\n", f"Content-Length: {random.choice([1, 30, 10**6])}")
    box = mailbox(right, wrong, mail("Plain"), right)
    assert subjects(read(write(tmp_path, {"box": box}))[0]) == ["Right", "Wrong", "Plain", "Right"]
    step = random.randrange(100, 9000)
    blocks = [box[at : at + step] for at in range(0, len(box), step)]
    assert list(mbox.split(blocks)) == list(mbox.split([box]))


def test_an_outlook_item_without_headers_is_given_some() -> None:
    properties = {
        Tag.SUBJECT: "\x01\x05Re: Привет".encode("cp1251"),
        Tag.MESSAGE_CODE_PAGE: 1251,
        Tag.SENDER_NAME: "Ana",
        Tag.SENDER_ADDRESS: "/O=FIRM/CN=ANA",
        Tag.SENDER_SMTP_ADDRESS: "ana@example.org",
        Tag.SUBMIT_TIME: 116_444_736_000_000_000,
        Tag.COMPRESSED_RTF: compress(rb"{\rtf1\ansi Caf\'e9 at six}"),
        Tag.LAST_VERB: 102,
    }
    forwarded = Attachment({}, Item({Tag.SUBJECT: "Old", Tag.BODY: "Inner words"}))
    found = from_outlook(Item(properties, (), [Attachment({Tag.FILENAME: "é.pdf"}), forwarded]))
    message = found.parse()
    assert (message.subject, message.sender) == ("Re: Привет", '"Ana" <ana@example.org>')
    assert (message.date.year, message.parts[1].filename, found.flagged) == (1970, "é.pdf", True)
    assert message.text == "Café at six\n\nSubject: Old\n\nInner words"


def test_a_damaged_outlook_body_leaves_the_message() -> None:
    item = Item({Tag.SUBJECT: "Kept", Tag.COMPRESSED_RTF: b"not compressed RTF at all"})
    assert from_outlook(item).parse().subject == "Kept"


@pytest.mark.parametrize("start", [b"!BDN\1\2\3\4SM\x17\0", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0"])
def test_an_outlook_file_that_is_cut_short_is_called_damaged(tmp_path: Path, start: bytes) -> None:
    _, (problem,) = read(write(tmp_path, {"file": start}))
    assert ("damaged" in problem.reason, problem.skipped) == (True, False)


@pytest.mark.parametrize(
    ("text", "real", "label"),
    [
        ("明天上午九点在会议室开会，请大家准时参加。", "gb2312", "utf-8"),
        ("明天上午九点在会议室开会，请大家准时参加。", "gb2312", "iso-8859-1"),
        ("Завтра утром состоится собрание нашего отдела.", "cp1251", "iso-8859-1"),
        ("Le café est déjà réservé pour la réunion.", "utf-8", "iso-8859-1"),
        ("Le café est déjà réservé pour la réunion.", "cp1252", "utf-8"),
        ("Hääyö ja ääää ······ ÅÄÖ", "cp1252", "iso-8859-1"),
    ],
)
def test_a_charset_that_the_bytes_contradict_is_corrected(text: str, real: str, label: str) -> None:
    raw = mail("x", text.encode(real), f"Content-Type: text/plain; charset={label}")
    assert parse_message(raw).text == text


def test_a_preview_samples_every_mailbox_and_says_which_hold_more(tmp_path, monkeypatch):
    monkeypatch.setattr("textclf.corpora.previews._READ_MESSAGES", 5)
    sizes = {"a": 3, "b": 150, "c": 40}
    write(tmp_path, {f"{name}.mbox": mailbox(*[mail()] * size) for name, size in sizes.items()})
    seen = preview_sources([tmp_path])
    assert {one.name: one.messages for one in seen.folders} == {"a": 3, "b": 100, "c": 40}
    assert seen.unfinished == {"b"}
