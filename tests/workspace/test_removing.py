import pytest
from filelock import FileLock

from tests.made_up import mail
from textclf.errors import TextclfError
from textclf.store import purging
from textclf.store.database import Database
from textclf.workspace import Workspace, read_message

SECRET = "zanzibarquux"


def traces(workspace, *needles):
    files = [path for path in workspace.folder.rglob("*") if path.is_file()]
    return [(path.name, one) for path in files for one in needles if one in path.read_bytes()]


@pytest.fixture
def secret(filled, tmp_path):
    path = tmp_path / f"{SECRET}.eml"
    path.write_text(mail(SECRET, f"{SECRET} w1", f"{SECRET}@example.org"))
    filled.label([path], "spam")
    filled.settle()
    return path


def test_removing_is_undone_with_the_labels(filled, mailbox):
    before = filled.status().labels
    assert filled.remove([1], [mailbox / "spam"]).outcome == "Removed 21 messages"
    assert "spam" not in filled.verdicts([2])[0].posteriors
    filled.undo()
    assert (filled.status().messages, filled.status().labels) == (60, before)


def test_a_message_that_another_source_holds_stays(filled, mailbox, tmp_path):
    (tmp_path / "copy").write_bytes((mailbox / "spam" / "0.txt").read_bytes())
    filled.add(tmp_path / "copy", settle=False)
    filled.remove(sources=[mailbox])
    assert filled.status().labels == {"spam": 1}


@pytest.mark.parametrize("earlier", ["", "remove", "undo"])
def test_forgetting_leaves_no_trace_even_with_another_instance_open(filled, secret, earlier):
    needles = SECRET.encode(), read_message(secret).digest
    with Workspace() as other:
        other.explain(61)
        other.prepare_search()
        stale, state = other._learning, other._learning.state()
        if earlier:
            filled.remove([61]) if earlier == "remove" else filled.undo()
        assert traces(filled, *needles)
        revision = filled.revision()
        assert filled.forget(filled.forgettable(removed=True) if earlier else [61]).messages == [61]
        assert filled.revision() > revision
        assert traces(filled, *needles) == []
        # Work that was under way at the time goes on, and publishes nothing.
        cache = stale.term_cache(state.settings)
        cache._mapped.clear()
        cache.publish()
        assert other.add_text("w1 w2 later", "spam", settle=True).last_id == 62
        assert traces(filled, *needles) == []
    while filled.undo():
        assert 61 not in filled
    while filled.redo():
        assert 61 not in filled
    assert filled.status().messages == 61
    assert filled.add(secret).added == 1


def test_forgetting_a_row_takes_its_earlier_versions(workspace, tmp_path):
    for text in (f"the {SECRET} is here", "the thing is here"):
        (tmp_path / "t.csv").write_text(f"id,text\n1,{text}\n2,another row\n")
        workspace.add(tmp_path / "t.csv", settle=False)
    assert workspace.forget([3]).messages == [1, 3]
    assert traces(workspace, SECRET.encode()) == []


def filtered_by(folder):
    with Workspace(folder) as workspace:
        return workspace.passing_verdict(mail("an offer", "w1 w2").encode()).model


def interrupt_forgetting(workspace):
    with workspace._database.writing():
        purging.blank(workspace._step("forget", "Forget 1 message"), [61])
    workspace.close()
    assert traces(workspace, SECRET.encode())


def test_the_filter_works_after_forgetting_and_finishing_throws_nothing_away(filled, secret):
    filled.forget([61])
    assert filtered_by(filled.folder) == "combined"
    filled.check()
    files = sorted(filled.folder.rglob("*"))
    assert filled.forget([]) is None
    assert sorted(filled.folder.rglob("*")) == files


@pytest.mark.parametrize(
    "work",
    [
        lambda workspace: workspace.label([1], "other"),
        lambda workspace: workspace.set_rule("block", "example.net"),
        lambda workspace: workspace.settle(["bayes"]),
        lambda workspace: workspace.check(),
        lambda workspace: workspace.forget([]),
    ],
)
def test_the_next_writer_finishes_an_interrupted_forget(filled, secret, work):
    interrupt_forgetting(filled)
    with Workspace() as workspace:
        work(workspace)
    assert traces(filled, SECRET.encode(), read_message(secret).digest) == []
    assert filtered_by(filled.folder) == "combined"


def test_a_writer_does_not_wait_for_another_programs_cleaning(filled, secret):
    interrupt_forgetting(filled)
    with FileLock(filled.folder / "forgetting.lock"), Workspace() as workspace:
        workspace.label([1], "other")
    assert traces(filled, SECRET.encode())


def test_cleaning_that_fails_is_named_by_forget_and_fails_no_label(filled, secret, monkeypatch):
    def refuse(_):
        raise TextclfError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Database, "compact", refuse)
        with pytest.raises(TextclfError, match="forget --finish"):
            filled.forget([61])
        with Workspace() as workspace:
            assert workspace.label([1], "other")
        assert filtered_by(filled.folder) == "combined"
    filled.forget([])
    assert traces(filled, SECRET.encode()) == []
