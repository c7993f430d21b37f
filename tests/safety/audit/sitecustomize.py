"""On PYTHONPATH, it notes every process's start, and each use of the network."""

import os
import sys

_NETWORK = ("socket.", "urllib.", "http.", "webbrowser.", "smtplib.", "imaplib.open", "ftplib.")
_HARMLESS = ("socket.gethostname",)


def _note(line):
    with open(os.environ["TEXTCLF_AUDIT"], "a", encoding="utf-8") as file:  # noqa: PTH123
        file.write(f"{line}\n")


def _hook(event, arguments):
    if event == "socket.__new__" and arguments[1] == 1:  # AF_UNIX, as between our processes
        return
    if event.startswith(_NETWORK) and event not in _HARMLESS:
        _note(f"{event} {[one for one in arguments if isinstance(one, str | int | tuple)]}")
        if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
            raise OSError("The tests reach no other host.")


_note(f"started {' '.join(sys.orig_argv[1:3])!r}")
sys.addaudithook(_hook)
