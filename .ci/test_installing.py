"""Installs textclf in each way that the docs offer, outside the checkout, and runs the sample.

These tests download the libraries, so they are not among those of `start.py test`.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
LOCK = ROOT / "constraints.txt"
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
PLATFORMS = [
    "x86_64-manylinux_2_34",
    "aarch64-manylinux_2_39",
    "x86_64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
]
_NOT_INHERITED = ("PYTHONPATH", "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_IMPORT_EVERYTHING = """
import importlib, pkgutil, textclf
for module in pkgutil.walk_packages(textclf.__path__, "textclf."):
    if module.name != "textclf.__main__":
        importlib.import_module(module.name)
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}

    def run(*command, **variables):
        variables = inherited | {name: str(value) for name, value in variables.items()}
        done = subprocess.run(
            command, cwd=elsewhere, env=variables, capture_output=True, timeout=600
        )
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return done.stdout.decode()

    return run


@pytest.fixture(scope="module")
def uv(run):
    return lambda *words, **variables: run(sys.executable, "-m", "uv", *words, **variables)


@pytest.fixture(scope="module")
def repository(run, tmp_path_factory):
    """The files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository") / "textclf.git"
    run("git", "init", "--bare", folder)
    git = "git", "--git-dir", folder, "--work-tree", ROOT
    run(*git, "add", "--all")
    run(*git, "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", "Test")
    return folder


@pytest.fixture
def windows_checkout(run, repository, tmp_path):
    """As Git for Windows makes it: each symbolic link is a text file that names its target."""
    folder = tmp_path / "my checkout"
    run("git", "clone", "-c", "core.symlinks=false", "-c", "core.autocrlf=true", repository, folder)
    assert (folder / "textclf/gui").is_file()
    return folder


@pytest.fixture
def check(run, repository):
    def check_runs(environment):
        python, textclf = (environment / PROGRAMS / name for name in ("python", "textclf"))
        assert run(textclf, "--version").startswith("textclf ")
        run(environment / PROGRAMS / "textclf-window", "--version")
        if sys.platform == "linux":  # other systems always have a display
            assert "Verdict by Combined" in run(textclf, "sample")
        run(python, ROOT / "tests/watch_the_window.py", QT_QPA_PLATFORM="offscreen")
        run(python, "-c", _IMPORT_EVERYTHING)

    def check_files(environment):
        """Each file of the three source folders is there once, and nothing else."""
        (package,) = environment.glob("**/site-packages/textclf")
        files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
        names = run("git", "--git-dir", repository, "ls-files", "textclf", "gui", "corpora").split()
        expected = {name.removeprefix("textclf/") for name in names} - {"gui", "corpora"}
        assert {path.relative_to(package).as_posix() for path in files} == expected
        assert not {"gui", "corpora", "tests"} & {path.name for path in package.parent.iterdir()}

    def check(environment, editable=False):
        if not editable:
            check_files(environment)
        check_runs(environment)

    return check


def test_pip_installs_a_wheel_built_from_the_sdist(run, uv, check, windows_checkout, tmp_path):
    uv("build", "--python", sys.executable, windows_checkout)  # the sdist, and the wheel from that
    (wheel,) = windows_checkout.glob("dist/*.whl")
    environment = tmp_path / "environment"
    run(sys.executable, "-m", "venv", environment)
    run(environment / PROGRAMS / "pip", "install", "--no-compile", "--constraint", LOCK, wheel)
    check(environment)


def test_uv_installs_from_a_git_url(uv, check, repository, tmp_path):
    options = "--python", sys.executable, "--constraints", LOCK
    folders = {"UV_TOOL_DIR": tmp_path / "tools", "UV_TOOL_BIN_DIR": tmp_path / "bin"}
    uv("tool", "install", *options, f"git+{repository.as_uri()}", **folders)
    check(tmp_path / "tools/textclf")


def test_a_checkout_without_links_runs_in_place(uv, check, windows_checkout, tmp_path):
    environment = tmp_path / "environment"
    uv("venv", "--python", sys.executable, environment)
    options = "--python", environment, "--constraints", LOCK
    uv("pip", "install", *options, "--editable", windows_checkout)
    check(environment, editable=True)


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_lock_is_whole_and_needs_no_compiler(uv, platform, python):
    target = "--python-platform", platform, "--python-version", python, "--only-binary", ":all:"
    wanted = ROOT / "pyproject.toml", "--extra", "dev", "--constraints", LOCK
    plain = "--no-header", "--no-annotate", "--python", sys.executable
    pins = uv("pip", "compile", *wanted, *target, *plain, MACOSX_DEPLOYMENT_TARGET="14.0").split()
    assert pins
    assert set(pins) <= set(LOCK.read_text(encoding="utf-8").split())
