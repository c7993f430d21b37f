import subprocess
import sys

import pytest

from tests.made_up import mail
from textclf import workspace

LOADED = "import sys; from textclf.cli import main; main(sys.argv[1:]); print(*sys.modules)"
NOT_FOR_ONE_MESSAGE = {"textclf.evaluation", "textclf.triage", "numba", "scipy", "sklearn"}


@pytest.mark.parametrize("command", [["filter"], ["explain", "-"]])
def test_one_message_loads_no_other_operations(filled, command):
    filled.settle()
    line = [sys.executable, "-c", LOADED, "--workspace", filled.folder, *command]
    done = subprocess.run(line, input=mail("hi", "there").encode(), capture_output=True, check=True)
    loaded = set(done.stdout.decode(errors="replace").splitlines()[-1].split())
    assert "textclf.models.combined" in loaded
    assert not loaded & NOT_FOR_ONE_MESSAGE


def test_every_listed_name_can_be_imported():
    assert all(getattr(workspace, name) is not None for name in workspace.__all__)
    assert not hasattr(workspace, "Nothing")
