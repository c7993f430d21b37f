#!/usr/bin/env python3
"""Set textclf up in .venv, then run it. Needs nothing but Python 3.11 or later.

python3 start.py                  open the built-in sample
python3 start.py open             open your own workspace
python3 start.py test [ARGS]      run the tests; ARGS go to pytest
python3 start.py COMMAND [ARGS]   run any textclf command
"""

import compileall
import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple, NoReturn

# Keep the syntax of this file within Python 3.6, so that old versions get as far as this message.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"textclf needs Python 3.11 or later, and this is {sys.version.split()[0]}. "
        "Install a newer one (https://www.python.org/downloads/) and run start.py with it."
    )

ROOT = Path(__file__).resolve().parent
WINDOWS = os.name == "nt"
PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


class Need(NamedTuple):
    """Something that the system must supply, and its package under each package manager."""

    name: str
    apt: str
    dnf: str
    pacman: str
    zypper: str


def library(soname: str, apt: str, pacman: str) -> Need:
    """Describe a shared library. RPM systems find its package from the file's name."""
    capability = f"{soname}()(64bit)"
    return Need(soname, apt, capability, pacman, capability)


# What PySide6's wheels link to and do not bundle (readelf -d), less the C and C++ runtimes and
# the compression libraries that package managers themselves depend on.
QT_LIBRARIES = [
    library("libEGL.so.1", "libegl1", "libglvnd"),
    library("libGL.so.1", "libgl1", "libglvnd"),
    library("libX11.so.6", "libx11-6", "libx11"),
    library("libdbus-1.so.3", "libdbus-1-3", "dbus"),
    library("libfontconfig.so.1", "libfontconfig1", "fontconfig"),
    library("libfreetype.so.6", "libfreetype6", "freetype2"),
    library("libglib-2.0.so.0", "libglib2.0-0", "glib2"),
    library("libgthread-2.0.so.0", "libglib2.0-0", "glib2"),
    library("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon"),
]
PLATFORM_LIBRARIES = {
    "wayland": [
        library("libwayland-client.so.0", "libwayland-client0", "wayland"),
        library("libwayland-cursor.so.0", "libwayland-cursor0", "wayland"),
    ],
    "xcb": [
        library("libX11-xcb.so.1", "libx11-xcb1", "libx11"),
        library("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor"),
        library("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm"),
        library("libxcb-image.so.0", "libxcb-image0", "xcb-util-image"),
        library("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms"),
        library("libxcb-randr.so.0", "libxcb-randr0", "libxcb"),
        library("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil"),
        library("libxcb-render.so.0", "libxcb-render0", "libxcb"),
        library("libxcb-shape.so.0", "libxcb-shape0", "libxcb"),
        library("libxcb-shm.so.0", "libxcb-shm0", "libxcb"),
        library("libxcb-sync.so.1", "libxcb-sync1", "libxcb"),
        library("libxcb-util.so.1", "libxcb-util1", "xcb-util"),
        library("libxcb-xfixes.so.0", "libxcb-xfixes0", "libxcb"),
        library("libxcb-xkb.so.1", "libxcb-xkb1", "libxcb"),
        library("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11"),
    ],
}
FONT = Need("a font", "fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu", "dejavu-fonts")
ENSUREPIP = Need(
    "Python's ensurepip module",
    apt=f"python{PYTHON_VERSION}-venv",
    dnf=f"python{PYTHON_VERSION}",
    pacman="python",
    zypper=f"python{PYTHON_VERSION.replace('.', '')}-base",
)


def say(text: str) -> None:
    """Report progress, leaving standard output to the command."""
    print(text, file=sys.stderr, flush=True)


def succeeds(command: list[str]) -> bool:
    """Run a set-up step, leaving standard input and output to the command."""
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, cwd=ROOT) == 0


def opens_window(arguments: list[str]) -> bool:
    """Is the command `sample`, or absent? Only those two open the window."""
    words = iter(arguments)
    for word in words:
        if word == "--workspace":
            next(words, None)
        elif word != "sample" and not word.startswith("--workspace="):
            return False
    return True


def qt_platform(arguments: list[str]) -> str:
    """Name the Qt platform that these arguments will use, or "" if they will not load Qt."""
    if arguments[:1] == ["test"]:
        return "offscreen"
    if not opens_window(arguments):
        return ""
    if os.environ.get("QT_QPA_PLATFORM"):
        return os.environ["QT_QPA_PLATFORM"].split(";")[0]
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    return "xcb" if os.environ.get("DISPLAY") else ""


def can_load(soname: str) -> bool:
    try:
        ctypes.CDLL(soname)
    except OSError:
        return False
    return True


def has_font() -> bool:
    """Ask fontconfig, as Qt will. Without a font Qt starts, but draws no text."""
    if not can_load("libfontconfig.so.1"):
        return False
    get_fonts = ctypes.CDLL("libfontconfig.so.1").FcConfigGetFonts
    get_fonts.restype = ctypes.POINTER(ctypes.c_int)  # an FcFontSet starts with its size
    system_fonts = get_fonts(None, 0)
    return bool(system_fonts and system_fonts[0])


def missing_needs(platform: str, new_environment: bool) -> list[Need]:
    """List what Linux lacks. On Windows and macOS, Python and the wheels bring everything."""
    missing: list[Need] = []
    if sys.platform == "linux":
        if new_environment and importlib.util.find_spec("ensurepip") is None:
            missing.append(ENSUREPIP)
        if platform:
            libraries = QT_LIBRARIES + PLATFORM_LIBRARIES.get(platform, [])
            missing += [need for need in libraries if not can_load(need.name)]
            if not has_font():
                missing.append(FONT)
    return missing


def install_commands(needs: list[Need]) -> list[list[str]]:
    """Give the commands with which root installs these; none for an unknown package manager."""
    if shutil.which("apt-get"):
        install = ["apt-get", "install", "-y", "--no-install-recommends"]
        return [["apt-get", "update"], install + sorted({need.apt for need in needs})]
    if shutil.which("dnf"):
        return [["dnf", "install", "-y", *sorted({need.dnf for need in needs})]]
    if shutil.which("pacman"):
        install = ["pacman", "-S", "--needed", "--noconfirm"]
        return [install + sorted({need.pacman for need in needs})]
    if shutil.which("zypper"):
        return [["zypper", "install", "-y", *sorted({need.zypper for need in needs})]]
    return []


def root_prefix() -> list[str] | None:
    """Give the words that run a command as root with no password, or None if there are none."""
    if sys.platform != "win32" and os.geteuid() == 0:
        return []
    if shutil.which("sudo"):
        probe = subprocess.run(["sudo", "-n", "true"], capture_output=True)
        if probe.returncode == 0:
            return ["sudo", "-n"]
    return None


def install_needs(needs: list[Need]) -> None:
    """Install system packages if allowed, else stop with the line that does."""
    say(f"textclf needs, and this system lacks: {', '.join(need.name for need in needs)}.")
    commands = install_commands(needs)
    if not commands:
        sys.exit("Install them with your package manager, then start again.")
    prefix = root_prefix()
    if prefix is not None:
        say(f"Installing them: {shlex.join(commands[-1])}")
        unattended = [*prefix, "env", "DEBIAN_FRONTEND=noninteractive"]
        # Only the last result counts: one unreachable repository fails `apt-get update`.
        results = [succeeds(unattended + command) for command in commands]
        if results[-1]:
            return
    sudo = ["sudo"] if prefix != [] and shutil.which("sudo") else []
    line = "; ".join(shlex.join(sudo + command) for command in commands)
    sys.exit(f"Run this{'' if sudo else ' as root'}, then start again:\n\n    {line}\n")


class Environment:
    """A checkout's .venv. Its stamp, written last, says where, from what and how it was made."""

    def __init__(self, root: Path) -> None:
        self.folder = root / ".venv"
        self.stamp = self.folder / "textclf-stamp"
        self.lock = root / "constraints.txt"
        # A virtual environment holds absolute paths and serves one minor version of Python.
        self.home = f"{str(root)!a} {PYTHON_VERSION}"
        recipe = (root / "pyproject.toml").read_bytes() + self.lock.read_bytes()
        self.recipe = hashlib.sha256(recipe).hexdigest()

    def program(self, name: str) -> Path:
        return self.folder / (f"Scripts/{name}.exe" if WINDOWS else f"bin/{name}")

    def read_stamp(self) -> list[str]:
        try:
            return self.stamp.read_text(encoding="ascii", errors="replace").splitlines()
        except OSError:
            return []

    def is_sound(self) -> bool:
        """Was it finished, in this place and for this Python, and are its programs still there?"""
        programs = [self.program(name) for name in ("python", "pip", "textclf")]
        return self.home in self.read_stamp() and all(path.exists() for path in programs)

    def is_current(self, dev: bool) -> bool:
        stamp = self.read_stamp()
        return self.recipe in stamp and (not dev or "dev" in stamp)

    def create(self) -> None:
        if self.folder.is_symlink():
            sys.exit(f"{self.folder} is a link to another environment. Remove it and start again.")
        say(f"Making {self.folder}")
        venv.create(self.folder, clear=True, symlinks=not WINDOWS, with_pip=True)

    def install(self, dev: bool) -> None:
        say("Installing textclf and its libraries. This needs the network, once.")
        pip = [str(self.program("python")), "-m", "pip", "--disable-pip-version-check", "install"]
        project = ".[dev]" if dev else "."
        if not succeeds([*pip, "--constraint", self.lock.name, "--editable", project]):
            sys.exit(
                "The installation failed; pip says why above. Start again to retry. If a pinned "
                f"version has no build for this system, remove its line from {self.lock.name}."
            )
        # pip compiles libraries but not a checkout, and some systems forbid Python to do it later.
        for package in ("textclf", "gui", "corpora"):
            compileall.compile_dir(self.lock.with_name(package), quiet=2)
        lines = [self.home, self.recipe, "dev" if dev else "run"]
        self.stamp.write_text("\n".join(lines), encoding="ascii")


def set_up(environment: Environment, arguments: list[str]) -> None:
    """Do whatever is still to be done before these arguments can run."""
    dev = arguments[:1] == ["test"]
    new_environment = not environment.is_sound()
    needs = missing_needs(qt_platform(arguments), new_environment)
    if needs:
        install_needs(needs)
    if new_environment:
        environment.create()
    if not environment.is_current(dev):
        environment.install(dev)


def hand_over(command: list[str]) -> NoReturn:
    """Become the command, so that signals and the exit status are its own."""
    if not WINDOWS:
        os.execv(command[0], command)
    sys.exit(subprocess.call(command))  # exec on Windows would give the prompt back too soon


def main() -> None:
    arguments = sys.argv[1:] or ["sample"]
    if arguments[0] == "open":  # which for textclf itself is no command at all
        del arguments[0]
    try:
        environment = Environment(ROOT)
        set_up(environment, arguments)
        if arguments[:1] == ["test"]:
            os.chdir(ROOT)
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
            python = [str(environment.program("python")), "-X", "warn_default_encoding"]
            hand_over([*python, "-m", "pytest", *arguments[1:]])
        hand_over([str(environment.program("textclf")), *arguments])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"textclf could not be set up: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
