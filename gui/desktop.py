"""The icon, and the entry in the applications menu. No Qt, so that a command can use it."""

import re
import shutil
import sys
from pathlib import Path

from textclf.errors import TextclfError

ICON = Path(__file__).with_name("icon.svg")
_ENTRY = """\
[Desktop Entry]
Type=Application
Name=textclf
GenericName=Mail triage
Comment=Sort mail and label texts, with the reasons for each verdict
Exec={python} -P -m textclf
Icon=textclf
Terminal=false
Categories=Office;Email;
Keywords=spam;mail;label;classify;
StartupWMClass=textclf
"""


def install() -> Path:
    entry, icon = _places()
    for place in (entry, icon):
        place.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(ICON, icon)
    entry.write_text(_ENTRY.format(python=_quoted(sys.executable)), "utf-8")
    return entry


def remove() -> None:
    for place in _places():
        place.unlink(missing_ok=True)


def _places() -> tuple[Path, Path]:
    import platformdirs

    if sys.platform in ("win32", "darwin"):
        raise TextclfError("This system has no desktop entries; make a shortcut to textclf-window.")
    data = platformdirs.user_data_path()
    return data / "applications/textclf.desktop", data / "icons/hicolor/scalable/apps/textclf.svg"


def _quoted(argument: str) -> str:
    """Escaped once as an argument of Exec, and again as a value in the file."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'
