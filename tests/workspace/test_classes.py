import pytest

from tests.made_up import mail, write_texts
from textclf.errors import TextclfError
from textclf.settings import Settings
from textclf.workspace import ReadOptions

BY_FOLDER = ReadOptions(labels_from_folders=True)


def held(workspace):
    return workspace.status().classes, workspace.status().labels, workspace.settings


def keys(workspace):
    return {one.name: one.key for one in workspace.status().classes}


@pytest.mark.parametrize(
    ("edit", "outcome", "prior"),
    [
        (
            lambda w: w.edit_class("SPAM", name="junk"),
            "Renamed spam to junk",
            {"junk": 0.5, "neutral": 0.25},
        ),
        (lambda w: w.merge_classes("neutral", "spam"), "Merged neutral into spam", {"spam": 0.75}),
        (
            lambda w: w.delete_class("spam"),
            "Deleted the class spam and its 20 labels",
            {"neutral": 0.25},
        ),
        (lambda w: w.add_class("work", key="s"), "Added the class work", None),
        (lambda w: w.edit_class("neutral", junk=True), "Made neutral the junk class", None),
        (lambda w: w.edit_class("spam", colour="#112233"), "Recoloured spam", None),
    ],
)
def test_an_edit_of_the_classes_is_one_step(filled, edit, outcome, prior):
    filled.configure(Settings(model="bayes", prior={"Spam": 0.5, "neutral": 0.25}))
    before = held(filled)
    assert edit(filled).outcome == outcome
    after = held(filled)
    assert filled.settings.prior == (prior or before[2].prior)
    assert set(filled.verdicts([1])[0].posteriors) == set(after[1])
    assert sum(one.junk for one in after[0]) <= 1
    assert len({one.key for one in after[0]}) == len(after[0])
    assert filled.status().undo_kind == "class"
    filled.undo()
    assert held(filled) == before != after
    filled.redo()
    assert held(filled) == after


@pytest.mark.parametrize(
    "change", [{"name": "Neutral"}, {"name": "x", "key": "?"}, {"colour": "red"}]
)
def test_a_bad_edit_changes_nothing(filled, change):
    before = held(filled)
    with pytest.raises(TextclfError):
        filled.edit_class("spam", **change)
    assert held(filled) == before


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (("sport", "news"), {"sport": "S", "news": "N"}),
        (("bad", "neutral"), {"bad": "B", "neutral": "N"}),
        (("ham",), {"spam": "S", "interesting": "I", "neutral": "N", "ham": "H"}),
    ],
)
def test_unused_defaults_step_aside(workspace, tmp_path, names, expected):
    workspace.add(
        write_texts(tmp_path / "t", {name: [name] for name in names}), BY_FOLDER, settle=False
    )
    assert keys(workspace) == expected
    workspace.undo()
    assert keys(workspace) == {"spam": "S", "interesting": "I", "neutral": "N"}


def test_a_first_label_on_mail_keeps_the_defaults(workspace):
    workspace.label([workspace.add_text(mail("hi", "there")).last_id], "work")
    assert "spam" in keys(workspace)


def test_unrelated_labels_are_known_beforehand(filled, tmp_path):
    other = write_texts(tmp_path / "other", {"billing": ["pay"]})
    assert filled.unrelated_labels(write_texts(tmp_path / "h", {"ham": ["hi"]}), BY_FOLDER) == []
    assert filled.unrelated_labels(other, BY_FOLDER) == ["billing"]
    assert filled.add(other, BY_FOLDER, settle=False).unrelated


def test_composed_and_separate_accents_name_one_class(workspace):
    workspace.add_text("one", "Entwu\u0308rfe")
    workspace.add_text("two", "Entwürfe")
    assert [one.given for one in workspace.summaries([1, 2])] == ["Entwürfe"] * 2
