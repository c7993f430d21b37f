"""Other projects' sample files, read in place and compared with the results that they expect."""

import json
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.corpora.made_up import read
from tests.shared_data import corpus
from textclf.corpora import parse_message, preview_sources, read_message

# The samples in which a text differs from the one that mail-parser expects, and why.
OTHERWISE = {
    "malformed/012": "an outer boundary also ends an inner multipart that was left open",
    "malformed/020": "text before the first boundary is not shown",
    "malformed/021": "text before the first boundary is not shown",
    "thirdparty/002": "a word after the padding is kept as text, where garbage is expected",
}
MAILBOX_SIZES = {
    "content-length.mbox.txt": 29,
    "issue1189.mbox.txt": 4,
    "simple.mbox.txt": 3,
    "unmunged.mbox.txt": 2,
    "small.gmail.mbox": 6,
    "messages.mbox": 3,
    "movemailspool": 3,
    "mbox_mboxrd": 2,
    "mbox_modern": 2,
    "mbox_unquoted": 2,
    "testPST.pst": 7,
    "testPST_variousBodyTypes.pst": 4,
    "dist-list.pst": 0,
    "passworded.pst": 0,
    "not-a-MSG-file.msg": 0,
}


def samples(pattern: str) -> list[Path]:
    found = sorted(path for path in corpus("formats").glob(pattern) if path.is_file())
    assert found
    return found


def squeezed(text: str) -> str:
    return "".join(text.replace("\0", "").split())


def expected_texts(message: dict) -> Iterator[str]:
    for number, part in enumerate(message["parts"]):
        ((kind, content),) = part["body"].items()
        if kind == "Message":
            yield from expected_texts(content)
        elif kind in ("Text", "Html") and number in message["text_body"] + message["html_body"]:
            yield content


def test_every_file_is_read_or_refused_with_a_cause() -> None:
    for path in samples("**/*"):
        found, problems = read(path)
        messages = [item.parse() for item in found]
        assert messages or problems, path
        if path.suffix == ".json" or "summary" in path.name or "Attachments" in path.parts:
            continue  # not samples of mail
        assert len(messages) == MAILBOX_SIZES.get(path.name, 1), path
        if path.name == "not-a-MSG-file.msg":
            assert "picture, not mail" in problems[0].reason
            continue
        assert all(problem.skipped for problem in problems), path
        if path.suffix in (".msg", ".pst", ".emlx"):
            assert all(m.sender and m.subject and "\ufffd" not in m.text for m in messages), path
            assert all(m.text or "encrypted" in path.name for m in messages), path


@pytest.mark.parametrize(("suffix", "ending"), [(".json", b"\n"), (".crlf.json", b"\r\n")])
def test_mime_samples_give_the_expected_subjects_and_texts(suffix: str, ending: bytes) -> None:
    differing = set()
    for path in samples("mime/*/*.eml"):
        expected = json.loads(path.with_suffix(suffix).read_bytes())
        message = parse_message(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", ending))
        values = [h["value"] for h in expected["parts"][0]["headers"] if h["name"] == "subject"]
        subject = "".join(value["Text"] for value in values if "Text" in value)
        assert squeezed(message.subject) == squeezed(subject), path
        text = squeezed("".join(part.text for part in message.parts))
        if not all(squeezed(wanted) in text for wanted in expected_texts(expected)):
            differing.add(f"{path.parent.name}/{path.stem}")
    # Converting this one's line endings garbled its UTF-16, which is expected to stay garbled.
    converted = {"thirdparty/005"} if ending == b"\r\n" else set()
    assert differing == OTHERWISE.keys() | converted


@pytest.mark.parametrize("name", ["content-length", "issue1189"])
def test_mailboxes_are_cut_at_the_expected_offsets(name: str) -> None:
    folder = corpus("formats") / "mimekit/mbox"
    found, _ = read(folder / f"{name}.mbox.txt")
    system = "dos" if found[0].raw.partition(b"\n")[0].endswith(b"\r") else "unix"
    expected = json.loads((folder / f"{name}.{system}-offsets.json").read_bytes())
    starts = [sum(item.size for item in found[:number]) for number in range(len(found))]
    assert starts == [message["mboxMarkerOffset"] for message in expected]
    summaries = [item.parse() for item in read(folder / f"{name}-summary.txt")[0]]
    for item, summary in zip(found, summaries, strict=True):
        assert item.parse().subject == summary.subject


def test_emlx_files_agree_with_their_conversions() -> None:
    for path in samples("emlx/*/expected_results/*.eml"):
        (source,) = samples(f"emlx/*/input/Messages/{path.stem}.*")
        ours, theirs = read_message(source), read_message(path)
        assert (ours.subject, ours.sender, ours.text) == (
            theirs.subject,
            theirs.sender,
            theirs.text,
        )
        assert [p.filename for p in ours.parts] == [p.filename for p in theirs.parts]


def test_outlook_files_give_their_forwarded_mail_and_their_folders() -> None:
    nested = read_message(samples("msg/*/nested*")[0])
    assert "text/rfc822-headers" in [part.content_type for part in nested.parts]
    assert [
        folder.messages for folder in preview_sources(samples("pst/*/*Types.pst")[:1]).folders
    ] == [4]
