"""The README and the manual say what the product does. tests/examples.py has the rules."""

import re
import shutil
import socket
from pathlib import Path
from unittest import mock

import pytest

from tests import examples
from tests.made_up import mail, write_archive, write_mailbox
from textclf.cli import main
from textclf.workspace import ReadOptions, Workspace, scratch_sample

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A reader's folder: the sample as the workspace, and the files that the examples name."""
    folder = tmp_path_factory.mktemp("desk")
    with scratch_sample() as sample:
        shutil.copytree(sample, folder / "workspace")
    with Workspace(folder / "workspace") as workspace:
        workspace.add(write_mailbox(folder / "earlier", 3), ReadOptions(label="ham"))
    write_mailbox(folder / "archive", 12, seed=1)
    write_mailbox(folder / "held-back", 12, seed=2)
    write_archive(folder / "old-mail")
    for place in ("cur", "new", "tmp"):
        (folder / "Maildir" / place).mkdir(parents=True)
    tickets = [f"{'My parcel is late' if n % 2 else 'The bill is wrong'} {n}\n" for n in range(30)]
    plants = [f"{n % 7 + n % 2 * 4},{n % 5},{'fern' if n % 2 else 'moss'}\n" for n in range(40)]
    files = {
        "message.eml": mail("Lunch", "Shall we meet at noon?"),
        "new.csv": "text\nClaim your prize today\nShall we meet at noon\n",
        "tickets.csv": "".join(["text\n", *tickets]),
        "Maildir/new/1": mail("prize", " ".join(f"prize{n}" for n in range(40))),
        "plants.csv": "".join(["length,width,kind\n", *plants]),
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    return folder


@pytest.fixture
def at_the_desk(desk, tmp_path, monkeypatch):
    shutil.copytree(desk, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(tmp_path))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("it needs a network"))


@every_page
def test_the_examples_run(page, at_the_desk):
    examples.run_page(text(page))


def test_the_recipe_for_an_archive_files_the_junk(at_the_desk):
    """Commands on accounts are otherwise only parsed."""
    blocks = examples.blocks(text(ROOT / "docs/accounts.md"))
    (recipe,) = (block.text for block in blocks if "old-mail" in block.text)
    with mock.patch.object(examples, "_ONLY_PARSED", set()):
        printed = "".join(map(examples.run_line, recipe.splitlines()))
    assert "Junk is the junk class." in printed
    assert "Moved 1 message." in printed
    assert not any(Path("Maildir/new").iterdir())


@pytest.mark.parametrize(
    "block",
    [
        "sh\ntextclf explain 9999",
        "sh parsed\ntextclf list --no-such-option",
        "\ntextclf account add home --no-such-option",
        "sh\npython -m tests.benchmarks.accuracy --no-such-option",
        "sh\nno-such-program",
        "console\n$ textclf undo\nSomething else.",
        "python\nassert False",
    ],
)
def test_a_wrong_example_is_noticed(block, at_the_desk):
    with pytest.raises((AssertionError, SystemExit, pytest.fail.Exception)):
        examples.run_page(f"```{block}\n```\n")


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", examples.prose(text(page)))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        yield (page.parent / name).resolve() if name else page, anchor


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target.name}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {target for target, _ in links(PAGES[0])} == set()


@pytest.fixture
def help_of(capsys):
    def help_of(*command):
        with pytest.raises(SystemExit, match="0"):
            main([*command, "--help"])
        return capsys.readouterr().out

    return help_of


def test_every_command_is_in_the_manual(help_of):
    commands = set(re.findall(r"(?m)^    ([a-z][\w-]*)", help_of()))
    assert {"add", "filter"} < commands
    assert commands - set(re.findall(r"`([\w-]+)", text(ROOT / "docs/commands.md"))) == set()


def test_the_options_that_the_manual_names_exist():
    sources = "".join(
        text(path)
        for folder in ("textclf/cli", "tests/benchmarks")
        for path in (ROOT / folder).rglob("*.py")
    )
    for page in PAGES:
        spans = re.findall(r"`((?:textclf |--|[a-z]+ --)[^`]*)`", examples.prose(text(page)))
        ours = " ".join(span for span in spans if span.split()[0] not in ("pip", "pipx", "uv"))
        # argparse makes --help, and --no-X for a switch.
        named = set(re.findall(r"--(?:no-)?([a-z][\w-]*)", ours)) - {"help"}
        missing = {name for name in named if not re.search(f'"(--(no-)?)?{name}"', sources)}
        assert missing == set(), page.name


def test_the_methods_that_the_manual_names_exist():
    named = set(re.findall(r"[` ](\w+)\(", examples.prose(text(ROOT / "docs/python.md"))))
    assert {"add", "explain"} < named
    assert {name for name in named if name.islower() and not hasattr(Workspace, name)} == set()


@every_page
def test_nothing_is_installed_by_a_name_that_is_not_ours_on_pypi(page):
    assert not re.search(r"(?<!un)install +textclf\b", text(page))
