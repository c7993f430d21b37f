"""Real processes, killed at seeded moments. Set TEXTCLF_KILLS for a longer run."""

import os
import shutil
import time
from random import Random
from subprocess import PIPE

import numpy as np
import pytest

from tests.safety import jobs
from tests.safety.helpers import decided, python
from textclf.progress import silent
from textclf.store import atomic, backups, database, verifying
from textclf.store.backup_files import Kept
from textclf.workspace import Workspace

KILLS = int(os.environ.get("TEXTCLF_KILLS", 3))  # per job
JOBS = ["importing", "labelling", "undoing", "rebuilding", "migrating", "restoring"]


def write_table(path, rows, seed):
    rng = Random(seed)
    labels = (rng.choice(["spam", "neutral"]) for _ in range(rows))
    lines = (
        f"{one}{rng.randrange(50)} w{rng.randrange(500)} n{seed}x{at},{one}\n"
        for at, one in enumerate(labels)
    )
    path.write_text("text,label\n" + "".join(lines))
    return path


def prepare(job, folder):
    if job == "importing":
        write_table(folder.parent / "large.csv", 6100, 1)  # enough batches for workers
        return
    with Workspace(folder) as workspace:
        workspace.add(write_table(folder.parent / "small.csv", 200, 2), settle=False)
        for first in range(1, 40 if job in ("undoing", "restoring") else 0):
            workspace.label(range(first, first + 100), f"class {first % 3}")
    if job == "restoring":
        with (folder / database.FILE_NAME).open("r+b") as file:
            file.write(bytes(100))


def run(job, folder, kill_after=None):
    """The seconds that it ran, and what it printed."""
    with python("-m", "tests.safety.jobs", job, folder, stdout=PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        started, lines = time.monotonic(), []
        if kill_after is not None:
            time.sleep(kill_after)
            process.kill()
        for line in process.stdout:
            lines.append(line.strip())
            if line == "done\n":
                break
        return time.monotonic() - started, lines


def outcome(folder, model):
    with Workspace(folder) as workspace:
        database_, whole = workspace._database, Kept()
        verifying.verify(database_, silent)
        for frame in backups.full_copy(database_):
            whole.apply(frame)
        assert backups.read(folder).entries == whole.entries
        settings = workspace._learning.state().using(model=model).settings
        return decided(workspace), workspace.verdicts(np.arange(1, 50), settings).scores


@pytest.mark.parametrize("job", JOBS)
def test_after_a_kill_finishing_equals_a_clean_run(job, tmp_path, monkeypatch, record_property):
    start, model = tmp_path / "start", "combined" if job == "rebuilding" else "bayes"
    prepare(job, start)
    if job == "migrating":
        monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, jobs.NEXT_FORMAT])

    def copy():
        shutil.rmtree(folder := tmp_path / "copy", ignore_errors=True)
        return shutil.copytree(start, folder) if start.exists() else folder

    duration, lines = run(job, folder := copy())
    assert lines[-1] == "done"
    clean, scores = outcome(folder, model)
    rng, interrupted = Random(job), 0
    for _ in range(KILLS):
        _, lines = run(job, folder := copy(), rng.uniform(0, duration))
        interrupted += "done" not in lines
        if job != "restoring":
            with Workspace(folder) as workspace:
                ids = [int(line) for line in lines if line.isdecimal()]
                given = {one.id: one.given for one in workspace.summaries(ids)}
                assert given == {id_: jobs.LABELS[id_] for id_ in ids}
        # In a new process, as the clean run was: loops compiled in this one round differently.
        assert run(job, folder)[1][-1] == "done"
        finished, again = outcome(folder, model)
        assert finished == clean
        np.testing.assert_allclose(again, scores, rtol=1e-9)
    record_property("interrupted", interrupted)


def test_drafts_of_killed_writers_do_not_pile_up(filled):
    left = [filled.folder / name / f"left{atomic.UNFINISHED}" for name in ("derived", "backups")]
    for path in left:
        path.touch()
        os.utime(path, (0, time.time() - 600))
    (busy := left[0].with_stem("busy")).touch()
    filled.label([1], "mine")
    filled.settle()
    backups.renew(filled._database)
    assert list(filled.folder.rglob(f"*{atomic.UNFINISHED}")) == [busy]
