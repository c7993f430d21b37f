import subprocess
import sys
from pathlib import Path

from textclf.store.fields import DONE

ROOT = Path(__file__).parents[2]


def decided(workspace):
    """All that the user has decided, by the messages' identity instead of their ids."""
    done = set(DONE.ids(workspace._database))
    messages = {
        workspace.message(one.id).digest: (one.source, one.given, one.origin, one.id in done)
        for one in workspace.summaries(workspace.ids())
    }
    return messages, workspace.status().classes, workspace.rules(), workspace.settings


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def python(*arguments, **options):
    return subprocess.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, **options)
