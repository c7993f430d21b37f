"""The command that mail passes through on its way to a mailbox."""

import os
import re
import sys
import threading
from argparse import Namespace
from base64 import b64encode
from contextlib import suppress

from textclf.cli.options import command
from textclf.cli.terminal import warn
from textclf.errors import TextclfError, Unsettled
from textclf.workspace import Filtering

PATIENCE = 3.0  # seconds
_UNSURE = "unsure"
_TRY_LATER = 75  # EX_TEMPFAIL: a mail server keeps the message
# What must stay first, and lines that would otherwise continue our header.
_LEAD = re.compile(rb"(?:\xef\xbb\xbf)?(?:>?From (?![ \t]*:).*\n)*+(?:[ \t].*\n)*+")
_BARE_CR = re.compile(rb"\r(?!\n)")
_BLANK_LINE = re.compile(rb"^\r?\n", re.MULTILINE)
_OURS = re.compile(rb"^x-textclf[ \t]*:.*+(?:\n[ \t].*+)*+\n?", re.MULTILINE | re.IGNORECASE)


@command("filter")
def filter_(options: Namespace) -> int:
    """Copy one message from standard input to standard output, with an X-Textclf header."""
    if not (sys.stdin and sys.stdout):
        raise TextclfError("Standard input or output is closed; pipe the message through.")
    if sys.platform != "win32":
        for stream in (sys.stdin, sys.stdout):
            # On a caller's non-blocking pipe, a pause would pass for the end of the message.
            with suppress(OSError, AttributeError):
                os.set_blocking(stream.fileno(), True)
    raw, values = sys.stdin.buffer.read(), [_UNSURE]
    judging = threading.Thread(target=_judge, args=(options, raw, values), daemon=True)
    with suppress(RuntimeError):  # no thread can be started
        judging.start()
        judging.join(PATIENCE)
    try:
        sys.stdout.buffer.writelines(with_header(raw, values[-1]))
        sys.stdout.buffer.flush()
    except OSError as error:
        warn(f"The message could not be written ({error.strerror}); deliver it again.")
        return _TRY_LATER
    return 0


def _judge(options: Namespace, raw: bytes, values: list[str]) -> None:
    try:
        with Filtering(options.workspace) as workspace:
            verdict = workspace.passing_verdict(raw)
            if verdict.unsure and (advice := workspace.junk_advice()):
                warn(advice)
        if verdict.label and not verdict.unsure:
            why = "rule" if verdict.rule else f"probability={min(verdict.confidence, 0.9999):.4f}"
            stand_in = "; model=bayes" * (verdict.model == "bayes" and not verdict.rule)
            values.append(f"{_encoded(verdict.label)}; {why}{stand_in}")
    except Unsettled:
        values.append(f"{_UNSURE}; no settled model")
    except Exception as error:  # the mail matters more than any verdict
        with suppress(OSError):
            warn(f"The message passes without a verdict. {error}")


def _encoded(name: str) -> str:
    is_plain = name.isascii() and name.isprintable() and ";" not in name
    return name if is_plain else f"=?utf-8?b?{b64encode(name.encode()[:600]).decode()}?="


def with_header(raw: bytes, value: str) -> list[bytes | memoryview]:
    lines, newline = raw, b"\n"
    first, _, later = raw.partition(b"\n")
    if (b"\r\r" if later else b"\r") in first.rstrip(b"\r"):
        # Lines end in a bare CR. Read as one line, all of them would go with a forged header.
        lines, newline = _BARE_CR.sub(b"\n", raw), b"\r"
    lead = _LEAD.match(lines)
    start, view = lead.end() if lead else 0, memoryview(raw)
    if lines.endswith(b"\r\n", start, lines.find(b"\n", start) + 1):
        newline = b"\r\n"
    pieces: list[bytes | memoryview] = [view[:start], f"X-Textclf: {value}".encode() + newline]
    rest, view = memoryview(lines)[start:], view[start:]
    blank, kept = _BLANK_LINE.search(rest), 0
    for forged in _OURS.finditer(rest, 0, blank.start() if blank else len(rest)):
        pieces.append(view[kept : forged.start()])
        kept = forged.end()
    return [*pieces, view[kept:]]
