"""start.py decides rightly what to set up. Nothing here installs anything or uses the network."""

import ast
import os
import re
import subprocess
from pathlib import Path

import pytest

import start

EGL = start.QT_LIBRARIES[0]


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "a checkout"
    root.mkdir()
    (root / "pyproject.toml").write_text("[project]\n")
    (root / "constraints.txt").write_text("numpy==2\n")
    return root


@pytest.fixture
def set_up(monkeypatch):
    """Run the set-up with stand-ins for venv and pip, and give the steps that it took."""

    def run(root, command="status", pip_works=True):
        environment = start.Environment(root)
        steps = []

        def create(folder, **options):
            assert options["clear"]
            steps.append("venv")
            environment.stamp.unlink(missing_ok=True)
            environment.program("python").parent.mkdir(parents=True, exist_ok=True)
            for name in ("python", "pip", "textclf"):
                environment.program(name).touch()

        def pip(words):
            assert "constraints.txt" in words
            steps.append(words[-1])
            return pip_works

        monkeypatch.setattr(start.venv, "create", create)
        monkeypatch.setattr(start, "succeeds", pip)
        monkeypatch.setattr(start, "missing_needs", lambda *_: [])
        start.set_up(environment, [command])
        return steps

    return run


def test_each_step_is_taken_once(checkout, set_up):
    assert set_up(checkout) == ["venv", "."]
    assert set_up(checkout) == []
    assert set_up(checkout, "test") == [".[dev]"]
    assert set_up(checkout, "test") == []
    assert set_up(checkout) == []


@pytest.mark.parametrize("name", ["pyproject.toml", "constraints.txt"])
def test_a_changed_recipe_is_installed_in_place(checkout, set_up, name):
    set_up(checkout)
    (checkout / name).write_text("changed")
    assert set_up(checkout) == ["."]


def test_a_moved_environment_is_remade(checkout, set_up):
    set_up(checkout)
    assert set_up(checkout.rename(checkout.with_name("déplacé"))) == ["venv", "."]


def test_a_damaged_environment_is_remade(checkout, set_up):
    set_up(checkout)
    start.Environment(checkout).program("python").unlink()
    assert set_up(checkout) == ["venv", "."]


def test_a_half_made_environment_is_remade(checkout, set_up):
    with pytest.raises(SystemExit, match="installation failed"):
        set_up(checkout, pip_works=False)
    assert set_up(checkout) == ["venv", "."]


def test_failing_to_add_the_test_tools_leaves_the_program_working(checkout, set_up):
    set_up(checkout)
    with pytest.raises(SystemExit):
        set_up(checkout, "test", pip_works=False)
    assert set_up(checkout) == []


@pytest.mark.skipif(os.name == "nt", reason="making links needs a privilege")
def test_a_linked_environment_is_not_cleared(checkout, set_up, tmp_path):
    (checkout / ".venv").symlink_to(tmp_path)
    with pytest.raises(SystemExit, match="is a link"):
        set_up(checkout)


@pytest.mark.parametrize(
    ("arguments", "variables", "platform"),
    [
        ("test -x", {"DISPLAY": ":0"}, "offscreen"),
        ("sample", {}, ""),
        ("sample", {"DISPLAY": ":0"}, "xcb"),
        ("sample", {"DISPLAY": ":0", "WAYLAND_DISPLAY": "wayland-0"}, "wayland"),
        ("sample", {"WAYLAND_DISPLAY": "wayland-0", "QT_QPA_PLATFORM": "xcb"}, "xcb"),
        ("", {"DISPLAY": ":0"}, "xcb"),
        ("--workspace mail", {"DISPLAY": ":0"}, "xcb"),
        ("--workspace=mail", {"DISPLAY": ":0"}, "xcb"),
        ("--workspace mail status", {"DISPLAY": ":0"}, ""),
        ("add sample", {"DISPLAY": ":0"}, ""),
        ("--help", {"DISPLAY": ":0"}, ""),
    ],
)
def test_qt_is_required_only_where_it_is_used(monkeypatch, arguments, variables, platform):
    monkeypatch.setattr(os, "environ", variables)
    found = start.qt_platform(arguments.split())
    monkeypatch.undo()
    assert found == platform


@pytest.mark.parametrize(
    ("manager", "line"),
    [
        ("apt-get", "sudo apt-get install -y --no-install-recommends fonts-dejavu-core libegl1"),
        ("dnf", "sudo dnf install -y dejavu-sans-fonts 'libEGL.so.1()(64bit)'"),
        ("pacman", "sudo pacman -S --needed --noconfirm libglvnd ttf-dejavu"),
        ("zypper", "sudo zypper install -y dejavu-fonts 'libEGL.so.1()(64bit)'"),
        ("unknown", "with your package manager"),
    ],
)
def test_without_root_the_line_is_printed(monkeypatch, manager, line):
    monkeypatch.setattr(start.shutil, "which", lambda name: name in (manager, "sudo"))
    monkeypatch.setattr(start, "root_prefix", lambda: None)
    monkeypatch.setattr(start, "succeeds", lambda _: pytest.fail("nothing may run"))
    with pytest.raises(SystemExit, match=re.escape(line)):
        start.install_needs([EGL, start.FONT])


def test_with_root_the_packages_are_installed_even_if_the_update_fails(monkeypatch):
    ran = []

    def run(command):
        ran.append(command)
        return "update" not in command

    monkeypatch.setattr(start.shutil, "which", lambda name: name == "apt-get")
    monkeypatch.setattr(start, "root_prefix", lambda: ["sudo", "-n"])
    monkeypatch.setattr(start, "succeeds", run)
    start.install_needs([EGL])
    assert [(command[0], command[-1]) for command in ran] == [
        ("sudo", "update"),
        ("sudo", "libegl1"),
    ]


@pytest.mark.parametrize(
    ("given", "passed"),
    [([], ["sample"]), (["open"], []), (["add", "my mail.mbox"], ["add", "my mail.mbox"])],
)
def test_commands_run_in_the_callers_directory(monkeypatch, tmp_path, given, passed):
    ran = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(start.sys, "argv", ["start.py", *given])
    monkeypatch.setattr(start, "set_up", lambda *_: None)
    monkeypatch.setattr(start, "hand_over", lambda command: ran.append((command[1:], Path.cwd())))
    start.main()
    assert ran == [(passed, tmp_path)]


def test_an_old_python_is_told_so():
    source = Path(start.__file__).read_text(encoding="utf-8")
    ast.parse(source, feature_version=(3, 6))
    pretend = "import runpy, sys; sys.version_info = (3, 10); runpy.run_path(sys.argv[1])"
    command = [start.sys.executable, "-c", pretend, start.__file__]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("textclf needs Python 3.11 or later")
