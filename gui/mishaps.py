"""Turns any exception into a line for the user, and logs the unexpected ones.

An exception's message and a frame's locals may hold mail or a password, so neither is ever shown
or logged: only types, and places in the code. No Qt here, since the lanes' processes use it too.
"""

import errno
import logging
import sys
import traceback
from contextlib import closing
from pathlib import Path
from threading import Lock

from textclf import __version__
from textclf.errors import Cancelled, Damaged, TextclfError, Unsettled

_LOG_BYTES, _OLD_LOGS = 256 * 1024, 3
_logging = Lock()
_logged: set[str] = set()  # a fault in a paint would otherwise fill the log within seconds


class Bug(TextclfError):
    """Stands for an unexpected exception, which has been logged."""


def log_file() -> Path:
    import platformdirs

    return platformdirs.user_log_path("textclf", appauthor=False) / "window.log"


def explained(error: BaseException) -> Exception:
    """An error whose text is fit to show."""
    if isinstance(error, Damaged):
        return Damaged(str(error).replace(Damaged.WAY_OUT, "choose Restore in the File menu"))
    if isinstance(error, TextclfError | Cancelled | Unsettled):
        return error
    if isinstance(error, MemoryError):
        return TextclfError("There is not enough memory for this; close other programs.")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return TextclfError("The disk is full; free some space.")
    if isinstance(error, OSError) and error.strerror:
        place = error.filename or "Input or output"
        return TextclfError(f"{place}: {error.strerror}; check it and try again.")
    said = f"textclf met an unexpected error ({type(error).__name__}), and carries on."
    try:
        _log(_trace(error))
    except OSError as failure:
        return Bug(f"{said} It cannot be logged ({failure.strerror}).")
    return Bug(f"{said} Please report it with {log_file()}, which holds no mail or passwords.")


def _trace(error: BaseException) -> str:
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return "which led to\n".join(
        f"{type(one).__module__}.{type(one).__qualname__} in\n"
        + "".join(traceback.format_tb(one.__traceback__)).replace(str(Path.home()), "~")
        for one in reversed(chain)
    )


def _log(trace: str) -> None:
    from logging.handlers import RotatingFileHandler

    class Handler(RotatingFileHandler):
        def handleError(self, record: logging.LogRecord) -> None:
            raise  # the usual handling prints the exception's message

    with _logging:
        if trace in _logged:
            return
        log_file().parent.mkdir(parents=True, exist_ok=True)
        # Open only for a moment, since Windows cannot rotate a file that another process holds.
        with closing(Handler(log_file(), "a", _LOG_BYTES, _OLD_LOGS, "utf-8")) as handler:
            versions = f"textclf {__version__}, Python {sys.version.split()[0]}, {sys.platform}"
            handler.setFormatter(logging.Formatter(f"%(asctime)s {versions}\n%(message)s"))
            handler.handle(logging.makeLogRecord({"msg": trace}))
        _logged.add(trace)
