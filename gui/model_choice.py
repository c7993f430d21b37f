"""Which model decides, and the Textbook preset. Both are stored in the workspace."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from textclf.gui.backend.hub import Hub
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import row
from textclf.gui.widgets.choices import add_choices, choice
from textclf.settings import MODELS, Settings


class ModelChoice(QWidget):
    def __init__(self, hub: Hub) -> None:
        super().__init__()
        self._hub = hub
        self.box = choice("The model that decides", MODELS)
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.textbook = plain.action(
            "&Textbook",
            self,
            self._toggle_textbook,
            "Ctrl+T",
            tip="The methods as lectures teach them: Bayes on the words of the text, without"
            " smoothing, as plain products; kNN on counts, by majority",
        )
        self.textbook.setCheckable(True)
        self.menu = QMenu("&Model", self)
        self._entries = add_choices(self.menu, MODELS, self._choose, "Alt+{}")
        self.menu.addSeparator()
        self.menu.addAction(self.textbook)
        self.setLayout(row(None, plain.label("Decided by", muted=True), self.box))
        self.box.activated.connect(lambda: self._choose(self.box.currentData()))
        hub.changed.connect(self._show_stored)
        self._show_stored()

    def set_usable(self, usable: bool) -> None:
        self.setEnabled(usable)
        for one in (self.textbook, *self._entries.values()):
            one.setEnabled(usable)

    def _choose(self, model: str) -> None:
        def change(settings: Settings) -> Settings:
            wanted = replace(settings, model=model)
            if settings.is_textbook and not wanted.is_textbook:
                return replace(_without_textbook(settings), model=model)
            return wanted

        self._store(change)

    def _toggle_textbook(self) -> None:
        self._store(Settings.textbook if self.textbook.isChecked() else _without_textbook)

    def _store(self, change: Callable[[Settings], Settings]) -> None:
        self._hub.write(
            lambda workspace: workspace.configure(change(workspace.settings)),
            lambda _: self._show_stored(),
        )

    def _show_stored(self) -> None:
        settings = self._hub.snapshot.settings
        self.box.setCurrentIndex(self.box.findData(settings.model))
        self._entries[settings.model].setChecked(True)
        self.textbook.setChecked(settings.is_textbook)


def _without_textbook(settings: Settings) -> Settings:
    """The defaults, except for what the preset leaves alone."""
    return Settings(
        prior=settings.prior, k=settings.k, risk=settings.risk, ignored=settings.ignored
    )
