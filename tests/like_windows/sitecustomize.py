"""Makes Linux as strict as Windows, in every Python that has this folder on its PYTHONPATH.

textclf's own code finds no POSIX-only module, function or signal. Libraries keep them, since they
have other code for Windows. Nobody can fork, link, delete or replace a file that the process has
open or mapped, or make a file with a name that Windows refuses.
"""

import builtins
import errno
import os
import re
import signal
import sys
from pathlib import Path

POSIX_MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}
POSIX_OS = re.compile(
    r"fork\w*|register_at_fork|gete?[ug]id|[fl]?chown|fchmod|killpg|set[sp]g?id|mkfifo|uname|sysconf"
    r"|sched_\w+|posix_\w+|p(read|write)v?|f?statvfs|fdatasync|sync|lockf|wait[34]|getloadavg"
    r"|O_(DIRECTORY|NOFOLLOW|NONBLOCK|CLOEXEC|SYNC)"
)
POSIX_SIGNAL = re.compile(r"SIG(?!ABRT|FPE|ILL|INT|SEGV|TERM|_)\w+|alarm|[gs]etitimer|pthread_\w+")
REFUSED_IN_NAMES = re.compile(r'[<>:"|?*]|[ .]$')


def _called_by_textclf():
    return sys._getframe(2).f_globals.get("__name__", "").startswith("textclf")


def _hide(module, names):
    hidden = {name: vars(module).pop(name) for name in dir(module) if names.fullmatch(name)}

    def find(name):
        if name not in hidden or _called_by_textclf():
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        return hidden[name]

    module.__getattr__ = find


def _import(name, *arguments, _plain=builtins.__import__, **options):
    if name in POSIX_MODULES and _called_by_textclf():
        raise ModuleNotFoundError(f"No module named {name!r}")
    return _plain(name, *arguments, **options)


def _refuse_if_open(name, folder):
    """A mapping keeps a descriptor, so it counts as open."""
    descriptors = Path("/proc/self/fd")
    path = os.path.realpath(Path("" if folder == -1 else descriptors / str(folder), name))
    if any(os.path.realpath(one) == path for one in descriptors.glob("*")):
        raise PermissionError(errno.EACCES, "The file is being used by a process", path)


def _audit(event, arguments):
    if event in ("os.fork", "os.symlink") and _called_by_textclf():
        raise OSError(errno.ENOSYS, f"Windows has no {event}")
    if event == "os.remove":
        _refuse_if_open(os.fsdecode(arguments[0]), arguments[1])
    elif event == "os.rename":
        _refuse_if_open(os.fsdecode(arguments[0]), arguments[2])
        _refuse_if_open(os.fsdecode(arguments[1]), arguments[3])
    elif event == "open" and not isinstance(arguments[0], int) and arguments[2] & os.O_CREAT:
        path = Path(os.fsdecode(arguments[0]))
        if path.parent.name not in ("cur", "new", "tmp") and REFUSED_IN_NAMES.search(path.name):
            raise OSError(errno.EINVAL, "Invalid argument", str(path))


_hide(os, POSIX_OS)
_hide(signal, POSIX_SIGNAL)
builtins.__import__ = _import
sys.addaudithook(_audit)
