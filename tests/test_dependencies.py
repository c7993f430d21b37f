"""The libraries that are imported, declared, locked and documented are the same ones."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PART_OF = {"shiboken6": "pyside6-essentials", "PySide6": "pyside6-essentials"}
ONLY_CAPPED = {"cryptography"}


def name(requirement):
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")


DECLARED = set(map(name, PROJECT["dependencies"]))


def imported_modules():
    for folder in ("textclf", "gui", "corpora"):
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module


def test_the_declared_libraries_are_those_that_are_imported():
    modules = {module.partition(".")[0] for module in imported_modules()}
    owners = packages_distributions()
    libraries = {
        PART_OF.get(module) or name(owners.get(module, [module])[0])
        for module in modules - sys.stdlib_module_names - {"textclf"}
    }
    assert libraries == DECLARED - ONLY_CAPPED


def test_the_manual_says_what_each_is_for():
    page = (ROOT / "docs/installing.md").read_text(encoding="utf-8")
    cells = re.findall(r"(?m)^\| (`.*?) \|", page.partition("## Libraries")[2])
    assert set(map(name, re.findall(r"`(.*?)`", " ".join(cells)))) == DECLARED - ONLY_CAPPED


def test_the_lock_pins_each_and_names_no_location():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", pin) for pin in pins)
    wanted = DECLARED | set(map(name, PROJECT["optional-dependencies"]["dev"]))
    unpinned = wanted - set(map(name, pins))
    assert not unpinned, "regenerate constraints.txt with the command in its header"
