"""The main window: its menus, and the opening and closing of workspaces."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QStackedWidget

from textclf.errors import Damaged, TextclfError
from textclf.gui import desktop, preferences, theme
from textclf.gui.alarm import Alarm
from textclf.gui.backend import opening
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.opening import Opened
from textclf.gui.backend.worker import Worker
from textclf.gui.repair import Repair
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, panel
from textclf.gui.widgets.choices import add_choices
from textclf.gui.widgets.menu_keys import MenuKeys
from textclf.gui.widgets.notices import Banner, Placeholder
from textclf.gui.workspace_view import WorkspaceView
from textclf.workspace import SAMPLE_NOTICE, ReadOptions, default_folder

Then = Callable[[WorkspaceView], None] | None  # what to do once a workspace is open


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.view: WorkspaceView | None = None
        self._opener = Worker("opener", self)
        self._scratch = ExitStack()
        self._closed_hubs: list[Hub] = []  # whose threads may still be running
        self._when_saved: Callable[[], object] | None = None

        self.new = plain.action("&New workspace…", self, self._pick_new, "Ctrl+N")
        self.open = plain.action("Open &workspace…", self, self._pick_existing, "Ctrl+Alt+O")
        self.try_sample = plain.action(
            "Try the &sample",
            self,
            self.open_sample,
            "Ctrl+Shift+N",
            tip="A made-up mailbox to play with; nothing is kept",
        )
        self._quit = plain.action("&Quit", self, self.close, "Ctrl+Q")
        self._file_menu, self._view_menu = QMenu("&File", self), QMenu("&View", self)
        self._help_menu = QMenu("&Help", self)
        self._help_menu.addAction(plain.action("&Keys", self, self._list_keys, "?", "F1"))
        self._help_menu.addAction(
            plain.action("&Add to the applications menu", self, self._add_to_desktop, "Ctrl+Alt+M")
        )
        self.recent_menu = QMenu("&Recent workspaces", self)
        appearances = add_choices(
            self._view_menu, theme.APPEARANCES, self._choose_appearance, "Ctrl+Alt+{}"
        )
        appearances.get(preferences.appearance(), appearances["system"]).setChecked(True)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._apply_theme()

        self.notice, self.alarm = Banner(), Alarm()
        self.alarm.raised.connect(self._offer_a_way_on)
        self.repair = Repair(self._opener)
        self.repair.restore_wanted.connect(self._restore)
        self.repair.ended.connect(self.open_folder)
        self.placeholder = Placeholder(self.open, self.new, self.try_sample)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        strips = self.alarm, self.notice, self.repair
        self.setCentralWidget(panel(column(*strips, self._stack, grow=self._stack)))
        self.place = plain.label(muted=True)
        self.statusBar().addPermanentWidget(self.place)
        self._menu_keys = MenuKeys(self)
        self.menuBar().installEventFilter(self._menu_keys)
        self._fill_menus()
        self.setWindowTitle("textclf")
        self.setAcceptDrops(True)
        if not self.restoreGeometry(preferences.layout("window")):
            self.resize(QSize(1280, 720).boundedTo(self.screen().availableSize()))

    def open_folder(self, folder: Path | None) -> None:
        self._open(opening.any_folder, folder or default_folder())

    def open_sample(self) -> None:
        self._open(lambda _: opening.sample(self._scratch), Path(), "Preparing the sample…")

    def wait(self) -> None:
        """After closing: waits for the threads, and removes scratch copies."""
        self._opener.join()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._postponed(self.close):
            event.ignore()
            return
        preferences.remember_layout("window", self.saveGeometry())
        self._close_view()
        self._opener.close(self._clean_up)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.view and _dropped_paths(event):
            # Never the proposed action: after a move, the file manager would delete the mail.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if self.view and (paths := _dropped_paths(event)):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.view.importing.offer(paths)

    def _list_keys(self) -> None:
        from textclf.gui.keys_dialog import KeysDialog

        KeysDialog(self).open()

    def _add_to_desktop(self) -> None:
        try:
            self.notice.say(f"textclf is in the applications menu, through {desktop.install()}.")
        except TextclfError as error:
            self.notice.warn(str(error))

    def _add_elsewhere(self, sources: list[Path], options: ReadOptions) -> None:
        self._pick_new(lambda view: view.importing.add(sources, options))

    def _pick_new(self, then: Then = None) -> None:
        if name := QFileDialog.getSaveFileName(self, "Name the new workspace's folder")[0]:
            self._open(opening.new, Path(name), "Creating the workspace…", then)

    def _pick_existing(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Open a workspace"):
            self._open_existing(Path(name))

    def _open_existing(self, folder: Path) -> None:
        self._open(opening.existing, folder)

    def _open(
        self,
        find: Callable[[Path], Opened],
        folder: Path,
        activity: str = "Opening the workspace…",
        then: Then = None,
    ) -> None:
        def refuse(error: Exception) -> None:
            self._refuse(error)
            if isinstance(error, Damaged):
                self.repair.note_damage(folder)

        self.repair.give_way()
        self.placeholder.say(activity, offer_actions=False)
        self.statusBar().showMessage(activity)
        self._opener.submit(lambda _: find(folder), partial(self._show, then), refuse)

    def _restore(self, folder: Path) -> None:
        if not self._postponed(partial(self._restore, folder)):
            self._close_view()
            self._fill_menus()
            self.placeholder.say("Restoring the workspace…", offer_actions=False)
            self.repair.restore(folder)

    def _refuse(self, error: Exception) -> None:
        self.statusBar().clearMessage()
        if self.view:
            self.view.errors.warn(str(error))
        else:
            self.placeholder.say("The workspace cannot be opened", str(error))

    def _offer_a_way_on(self) -> None:
        if self.view is None and not self._opener.busy:
            self.placeholder.say("No workspace is open")

    def _show(self, then: Then, opened: Opened) -> None:
        if self._postponed(partial(self._show, then, opened)):
            return
        self._close_view()
        hub = Hub(opened.folder, opened.snapshot, self)
        hub.write_failed.connect(self._stay)
        hub.damaged.connect(partial(self.repair.note_damage, hub.folder))
        self.repair.follow(None if opened.is_sample else hub.folder)
        self.view = WorkspaceView(hub, self.try_sample, remembers=not opened.is_sample)
        self.view.importing.new_workspace_wanted.connect(self._add_elsewhere)
        self.view.mail.labelling.caught_up.connect(self._on_saved)
        self._stack.setCurrentIndex(self._stack.addWidget(self.view))
        self.view.mail.setFocus()
        self.statusBar().clearMessage()
        self.statusBar().addWidget(self.view.footer, 1)
        if opened.is_sample:
            self.repair.report.hide()
            self.notice.say(f"{SAMPLE_NOTICE} This is a scratch copy: nothing done here is kept.")
            name, place = "Sample (scratch copy)", "Scratch copy of the sample"
        else:
            self.notice.hide()
            preferences.remember_workspace(opened.folder)
            name, place = opened.folder.name, str(opened.folder)
        self.setWindowTitle(f"{name} – textclf".replace("[*]", "[*][*]"))
        self.place.setText(self.fontMetrics().elidedText(place, Qt.TextElideMode.ElideMiddle, 220))
        self.place.setToolTip(plain.tooltip(place))
        self._fill_menus()
        if then:
            then(self.view)

    def _postponed(self, leave: Callable[[], object]) -> bool:
        """A workspace is left only when every label has been written."""
        if self.view is None or not self.view.mail.labelling.busy:
            return False
        self._when_saved = leave
        self.statusBar().showMessage("Saving labels…")
        return True

    def _on_saved(self) -> None:
        leave, self._when_saved = self._when_saved, None
        if leave:
            leave()

    def _stay(self) -> None:
        self._when_saved = None  # so that the user sees what was not saved
        self.statusBar().clearMessage()

    def _close_view(self) -> None:
        if self.view is None:
            return
        hub = self.view.hub
        hub.close()
        self.repair.follow(None)
        self._closed_hubs.append(hub)
        self._opener.submit(lambda _: hub.join(), lambda _: self._discard(hub), self._refuse)
        self.statusBar().removeWidget(self.view.footer)
        self.view.footer.deleteLater()
        self._stack.removeWidget(self.view)
        self.view.deleteLater()
        self.view = None

    def _discard(self, hub: Hub) -> None:
        self._closed_hubs.remove(hub)
        hub.deleteLater()

    def _clean_up(self) -> None:
        for hub in self._closed_hubs:
            hub.join()
        self._scratch.close()

    def _fill_menus(self) -> None:
        for old in self.recent_menu.actions():
            self.recent_menu.removeAction(old)
            old.deleteLater()
        for folder in preferences.recent_workspaces():
            reopen = partial(self._open_existing, folder)
            self.recent_menu.addAction(plain.action(plain.caption(str(folder)), self, reopen))
        self.recent_menu.setEnabled(not self.recent_menu.isEmpty())

        self._file_menu.clear()
        menus = dict(self.view.menus) if self.view else {}
        self._file_menu.addActions(menus.pop("File").actions() if menus else [])
        self._file_menu.addSeparator()
        self._file_menu.addActions([self.new, self.open, self.recent_menu.menuAction()])
        self._file_menu.addAction(self.try_sample)
        self._file_menu.addSeparator()
        self._file_menu.addActions([self.repair.check, self.repair.restore_action])
        self._file_menu.addSeparator()
        self._file_menu.addAction(self._quit)
        self.menuBar().clear()
        for menu in (self._file_menu, *menus.values(), self._view_menu, self._help_menu):
            self.menuBar().addMenu(menu)
            menu.installEventFilter(self._menu_keys)

    def _choose_appearance(self, appearance: str) -> None:
        preferences.remember_appearance(appearance)
        self._apply_theme()

    def _apply_theme(self) -> None:
        theme.apply(preferences.appearance(), self)


def _dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
