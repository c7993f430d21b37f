from tests.gui.user import held_up, stored_labels
from tests.made_up import write_mailbox
from textclf.gui.mail import session
from textclf.settings import Settings
from textclf.workspace import ReadOptions


def test_the_queue_says_why_and_takes_accept_skip_and_back(reader, stocked):
    first = stocked.queue(20)[0]
    reader.type("Ctrl+2")
    assert (reader.list.current_id, reader.mail.session.reason.text()) == (first.id, first.why)
    title, guess = reader.reading, stocked.explain(first.id).verdict.label
    reader.type("Return")
    assert stored_labels(stocked)[title] == guess
    skipped = reader.list.current_id
    reader.type("Right")
    assert skipped not in [pick.id for pick in stocked.queue()]
    reader.type("Left", "Left")
    assert reader.reading == title


def test_keys_wait_for_neither_the_queue_nor_the_next_explanation(reader):
    reader.type("Ctrl+2")
    hub, coming = reader.view.hub, reader.subjects()
    with held_up(hub.planner), held_up(hub.explainer), held_up(hub.reader), held_up(hub.writer):
        reader.press("S")
        assert reader.reading == coming[1]
        assert reader.why.opinions.deciding
    reader.rest()


def test_near_duplicates_take_the_label_only_on_request(user, workspace, tmp_path):
    words = " ".join(f"word{chr(97 + at % 26)}{chr(97 + at // 26)}" for at in range(80))
    for ending in ("one", "two", "three"):
        workspace.add_text(f"{words} {ending}")
    user.open(workspace.folder)
    user.type("Ctrl+2")
    assert user.mail.session.twins_box.text() == "With its 2 near-duplicates"
    user.type("S")
    assert workspace.status().labels == {"spam": 1}
    user.type("Ctrl+Z")
    user.type("Ctrl+D", "S")
    assert workspace.status().labels == {"spam": 3}


def test_a_session_is_taken_up_after_a_restart(reader, stocked):
    reader.type("Ctrl+2")
    passed = reader.subjects()[:2]
    reader.type("S", "Right")
    reader.switch(lambda: reader.window.open_folder(stocked.folder))
    assert reader.mail.session.isVisible()
    assert not set(passed) & set(reader.subjects())


def test_with_many_labels_a_session_leaves_the_curve_to_the_progress_page(reader, monkeypatch):
    monkeypatch.setattr(session, "_MOST_FOR_A_CURVE", 5)
    reader.type("Ctrl+2")
    assert reader.mail.session.advice.text().startswith("Progress says")
    reader.type("Ctrl+8")
    assert "Label more" in reader.view.page("Progress").accuracy.accessibleDescription()


def test_the_learning_curve_is_the_engines(user, workspace, tmp_path):
    workspace.configure(Settings(model="bayes"))
    workspace.add(write_mailbox(tmp_path / "mail"), ReadOptions(labels_from_folders=True))
    user.open(workspace.folder)
    user.type("Ctrl+8")
    page, curve = user.view.page("Progress"), workspace.learning_curve()
    assert (page.advice.text(), page.estimate.text()) == (curve.advice, curve.estimate)
    assert page.accuracy.series[0].points == [(one.labels, one.accuracy) for one in curve.points]
    assert not page.grab().isNull()
