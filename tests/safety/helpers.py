import subprocess
import sys
import zipfile
from pathlib import Path

from tests.safety import releasing
from textclf.store import messages
from textclf.store.database import FILE_NAME

ROOT = Path(__file__).parents[2]


def decided(workspace):
    """All that the user has decided, by the messages' identity instead of their ids."""
    ids = workspace.ids().tolist()
    done, digests = workspace.done_among(ids), messages.digests(workspace._database, ids)
    held = {
        digest: (one.source, one.given, one.origin, one.id in done)
        for digest, one in zip(digests, workspace.summaries(ids), strict=True)
    }
    return held, workspace.status().classes, workspace.rules(), workspace.settings


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def python(*arguments, **options):
    return subprocess.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, **options)


def unpacked(version, parent):
    """A copy of the stored workspace of a format."""
    with zipfile.ZipFile(releasing.stored(version)) as archive:
        return Path(archive.extract(FILE_NAME, parent / "released")).parent
