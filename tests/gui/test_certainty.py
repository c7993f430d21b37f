from random import Random

import pytest
from PySide6.QtWidgets import QPlainTextEdit

from textclf.gui.certainty import why_unsure
from textclf.settings import Settings
from textclf.workspace import ReadOptions


@pytest.fixture
def stock(workspace, tmp_path):
    """Two classes that overlap, so that little is sure."""

    def stock_(bad):
        rng = Random(1)
        rows = [
            f"{' '.join(f'w{rng.randrange(low, low + 60)}x' for _ in range(6))},{label}"
            for label, low in [("good", 0), (bad, 20), ("", 10)] * 80
        ]
        (tmp_path / "texts.csv").write_text("\n".join(["text,label", *rows]))
        workspace.add(tmp_path / "texts.csv", ReadOptions())

    return stock_


@pytest.mark.parametrize(
    ("bad", "advice"),
    [("spam", ["“Check these labels”", "\n• w", "a risk of 1 in "]), ("bad", ["Classes (Ctrl+K)"])],
)
def test_the_window_says_why_little_is_sure(user, workspace, stock, bad, advice):
    stock(bad)
    user.open(workspace.folder)
    user.type("Ctrl+,")
    said = user.dialog.advice.text()
    assert [words for words in advice if words not in said] == []
    assert "textclf" not in said
    user.dialog.reject()
    user.type("Ctrl+3")
    user.click(user.mail.list_pane.advice.details_button)
    assert user.dialog.findChild(QPlainTextEdit).toPlainText() == said


def test_the_advice_goes_with_its_list_and_its_cause(user, workspace, stock):
    stock("spam")
    user.open(workspace.folder)
    advice = user.mail.list_pane.advice
    for key, is_shown in (("Ctrl+3", True), ("Ctrl+5", False), ("Ctrl+3", True)):
        user.type(key)
        assert advice.isVisible() == is_shown
    workspace.configure(Settings(risk=0.4))
    assert not why_unsure(workspace)
    user.until(advice.isHidden)
    user.rest()
    assert advice.isHidden()
