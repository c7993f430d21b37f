"""Several real processes on one workspace."""

from subprocess import PIPE

from tests.accounts.helpers import note
from tests.cli.test_filter import themed
from tests.made_up import write_texts
from tests.safety.helpers import python
from textclf.workspace import Account, ReadOptions, Workspace

SYNCING = """
import sys
from textclf.workspace import Workspace
with Workspace() as workspace:
    for line in sys.stdin:
        (report,) = workspace.sync()
        print(report.error or report.added, flush=True)
"""
SETTLING = """
import select, sys
from textclf.workspace import Workspace
with Workspace() as workspace:
    while not select.select([sys.stdin], [], [], 0.02)[0]:
        workspace.settle(["combined"])
"""
# Patient, so that a busy machine does not pass for a missing verdict.
FILTERING = """
from textclf.cli import filtering, main
filtering.PATIENCE = 300
raise SystemExit(main(["filter"]))
"""
PIPES = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "text": True}


def test_a_window_a_sync_and_filters_see_each_others_changes(workspace, tmp_path):
    texts = {name: [themed(name, n) for n in range(30)] for name in ("spam", "neutral")}
    workspace.add(write_texts(tmp_path / "mail", texts), ReadOptions(labels_from_folders=True))
    for name in ("cur", "new", "tmp"):
        (tmp_path / "Maildir" / name).mkdir(parents=True)
    workspace.add_account(Account("home", path=str(tmp_path / "Maildir")))
    with (
        python("-c", SYNCING, **PIPES) as sync,
        python("-c", SETTLING, **PIPES) as settling,
        Workspace(actor="window", waits=False) as window,
    ):
        for turn in range(3):
            for number in range(250):
                (tmp_path / f"Maildir/new/{turn}.{number}").write_text(note(f"{turn} {number}"))
            filters = [python("-c", FILTERING, **PIPES) for _ in range(3)]
            print(file=sync.stdin, flush=True)
            window.edit_class(f"junk{turn - 1}" if turn else "spam", name=f"junk{turn}")
            for process in filters:
                process.stdin.write(themed("spam", 41))
                process.stdin.close()
            while any(process.poll() is None for process in filters):
                window.label([1], None)
                window.undo()
                assert window.passing_verdict(themed("spam", 42).encode()).label == f"junk{turn}"
            for process in filters:
                with process:
                    assert process.stderr.read() == ""
                    assert process.stdout.readline().startswith(f"X-Textclf: junk{turn}; prob")
            assert sync.stdout.readline() == "250\n"
            assert window.status().messages == 60 + 250 * (turn + 1)
        assert [process.communicate() for process in (sync, settling)] == [("", "")] * 2
    assert workspace.check().labels == 60
    with Workspace() as fresh:
        assert workspace.explain(1).verdict == fresh.explain(1).verdict
