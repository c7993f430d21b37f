"""Tells of interesting mail: in the window, and through the tray icon if that is on."""

from operator import methodcaller

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from textclf.display import counted
from textclf.gui import preferences
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.worker import unreported
from textclf.gui.desktop import ICON
from textclf.gui.mail.listings import Subset
from textclf.gui.widgets import plain
from textclf.gui.widgets.notices import Banner
from textclf.workspace import Summary

_TRAY = "tray"  # the name of the preference


class Arrivals(Banner):
    def __init__(self, hub: Hub, tray_menu: QMenu) -> None:
        super().__init__("Show", lambda: self._list())
        self._hub, self._tray_menu = hub, tray_menu
        self._ids: set[int] = set()  # since the notice appeared
        self.tray: QSystemTrayIcon | None = None
        self._state = ""
        self.use_tray = plain.action("Tray &icon and notices", self, self._switch, "Ctrl+Alt+I")
        self.use_tray.setCheckable(True)
        self.use_tray.setChecked(bool(preferences.number(_TRAY, 0)))
        tray_menu.addAction(plain.action("Show the window", self, self._come_forward))

    def consider(self, ids: list[int]) -> None:
        def look_up(chosen: list[int]) -> None:
            if chosen:
                self._hub.reader.ask(methodcaller("summaries", chosen), self._tell, unreported)

        self._hub.analyst.ask(methodcaller("noteworthy", ids), look_up, unreported)

    def show_state(self, state: str) -> None:
        """Empty without accounts. It holds nobody's text, since some trays read markup."""
        if state and self.use_tray.isChecked() and self.tray is None:
            self.tray = QSystemTrayIcon(QIcon(str(ICON)), self)
            self.tray.setContextMenu(self._tray_menu)
            self.tray.activated.connect(self._on_tray)
            self.tray.messageClicked.connect(self._list)
        if self.tray:
            self.tray.setToolTip(f"textclf: {state}")
            self.tray.setVisible(bool(state) and self.use_tray.isChecked())
        self._state = state

    def _switch(self) -> None:
        preferences.remember_number(_TRAY, int(self.use_tray.isChecked()))
        if self.use_tray.isChecked() and not QSystemTrayIcon.isSystemTrayAvailable():
            self._hub.news.emit("This desktop has no tray; notices appear in the window")
        self.show_state(self._state)

    def _tell(self, summaries: list[Summary]) -> None:
        if not summaries:
            return
        self._ids = {one.id for one in summaries} | (set() if self.isHidden() else self._ids)
        first, news = summaries[0], f"{counted(len(self._ids), 'interesting message')} arrived"
        about = f"{plain.shortened(first.sender, 50)}: {plain.shortened(first.title, 100)}"
        about = " ".join(about.split())
        self.say(f"{news}. {about}")
        if self.tray and self.tray.isVisible():
            # Desktops read markup in a notice's body, but not in its title.
            self.tray.showMessage(about, news, self.tray.icon())

    def _list(self) -> None:
        self.hide()
        self._come_forward()
        self._hub.list_wanted.emit(Subset("Interesting arrivals", frozenset(self._ids)))

    def _on_tray(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self._come_forward()

    def _come_forward(self) -> None:
        window = self.window()
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.activateWindow()
