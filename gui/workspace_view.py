"""Everything in the window that belongs to one workspace."""

from functools import partial
from operator import methodcaller

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QMenu, QSizePolicy, QStackedWidget, QToolBar, QWidget

from textclf.gui import preferences, registry
from textclf.gui.accounts.live_mail import LiveMail
from textclf.gui.backend.hub import Hub
from textclf.gui.footer import Footer
from textclf.gui.mail import listings
from textclf.gui.mail.listings import Subset
from textclf.gui.mail.page import MailPage
from textclf.gui.model_choice import ModelChoice
from textclf.gui.sidebar import Sidebar, Target
from textclf.gui.sources.importing import Importing
from textclf.gui.sources.source_menu import SourceMenu
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, row
from textclf.gui.widgets.notices import Banner

_NARROWEST_SEARCH, _WIDEST_SEARCH = 150, 300


class WorkspaceView(QWidget):
    def __init__(self, hub: Hub, try_sample: QAction, remembers: bool) -> None:
        """With `remembers`, a labelling session that is left open is taken up next time."""
        super().__init__()
        self.hub, self._remembers = hub, remembers
        self.errors, self.footer, self.importing = Banner(), Footer(hub), Importing(hub)
        self.unsaved, self._unsaved_count = Banner(), 0
        self.live = LiveMail(hub, is_scratch=not remembers)
        self.footer.append(self.live.indicator)
        first = listings.QUEUE if preferences.in_session(hub.folder) else listings.HOME
        self.mail = MailPage(hub, first, [self.live.add, *self.importing.ways_to_add, try_sample])
        self._list_pane = self.mail.list_pane
        self.model_choice, self.sources = ModelChoice(hub), SourceMenu(hub, self._list_pane)
        self.undo = plain.action("Undo", self, self.mail.labelling.undo, "Ctrl+Z")
        self.redo = plain.action("Redo", self, self.mail.labelling.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        self.sidebar = Sidebar(hub, self.live.roster, [page.title for page in registry.PAGES])
        self._pages: dict[str, QWidget] = {}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.mail)
        body = row(self.sidebar, self._stack, grow=self._stack, gap=0)
        strips = (
            self.unsaved,
            self.errors,
            self.importing,
            self.sources.progress,
            self.sources.report,
        )
        self.setLayout(column(self._toolbar(), *strips, self.live, body, grow=body))

        self.menus = self._make_menus()
        for menu in self.menus.values():
            menu.addSeparator()
        for command in registry.COMMANDS:
            self.menus[command.menu].addAction(self._action(command))

        self.sidebar.chosen.connect(self.go_to)
        self.sidebar.lists.customContextMenuRequested.connect(self._offer_source_menu)
        self.sidebar.lists.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._list_pane.listing_changed.connect(self._on_listing)
        self._list_pane.filters.search.textEdited.connect(self._show_mail)
        self.mail.labelling.went_back.connect(self._show_mail)
        self.mail.labelling.would_move_mail.connect(self.live.moving.offer)
        self.mail.labelling.made_good.connect(self._count_off_unsaved)
        hub.list_wanted.connect(self.go_to)
        hub.failed.connect(self.errors.warn)
        hub.write_failed.connect(self._warn_unsaved)
        self._stack.currentChanged.connect(self._describe_history)
        for signal in (hub.changed, hub.importer.idle, self.importing.started):
            signal.connect(self._describe_history)
        self._describe_history()
        self._on_listing()
        hub.errands.ask(methodcaller("visit"), lambda _: None, hub.report)

    def page(self, title: str) -> QWidget:
        if title not in self._pages:
            make = next(page.make for page in registry.PAGES if page.title == title)
            self._pages[title] = make(self.hub)
            self._stack.addWidget(self._pages[title])
        return self._pages[title]

    def go_to(self, target: Target | Subset) -> None:
        if isinstance(target, str):
            self._stack.setCurrentWidget(self.page(target))
            self.sidebar.point_at(target)
            self.page(target).setFocus()
        else:
            self._list_pane.show_listing(target.listing if isinstance(target, Subset) else target)
            self._show_mail()
            self.mail.setFocus()

    def _warn_unsaved(self, cause: str) -> None:
        """In a strip of its own, which the failures that follow from the same cause leave alone."""
        if self.unsaved.isHidden():
            self._unsaved_count = 0
            self.mail.labelling.refused.clear()
        count = self._unsaved_count = self._unsaved_count + 1
        lost = f"{count:,} changes were" if count > 1 else "The change was"
        self.unsaved.warn(f"{lost} not saved. {cause}")
        if self.errors.text.text().endswith(cause):
            self.errors.hide()

    def _count_off_unsaved(self) -> None:
        self._unsaved_count -= 1
        if not self._unsaved_count:
            self.unsaved.hide()

    def _show_mail(self) -> None:
        if self._stack.currentWidget() is not self.mail:
            searching = self._list_pane.filters.search.hasFocus()
            self._stack.setCurrentWidget(self.mail)
            self.sidebar.point_at(self._list_pane.shown)
            (self._list_pane.filters.search if searching else self.mail).setFocus()

    def _on_listing(self) -> None:
        if self._stack.currentWidget() is self.mail:
            self.sidebar.point_at(self._list_pane.shown)
        if self._remembers and not self._list_pane.listing.is_detour:
            preferences.remember_session(self.hub.folder, self._list_pane.listing == listings.QUEUE)

    def _action(self, command: registry.Command) -> QAction:
        def run() -> None:
            if isinstance(made := command.run(self.hub, self), QDialog):
                made.open()

        return plain.action(command.text, self, run, command.key)

    def _make_menus(self) -> dict[str, QMenu]:
        file, edit, go = QMenu("&File", self), QMenu("&Edit", self), QMenu("&Go", self)
        pane, search = self._list_pane, plain.action("&Search", self, self._search, "Ctrl+F", "/")
        plain.fill_menu(file, *self.importing.ways_to_add, None, *self.sources.actions())
        plain.fill_menu(edit, self.undo, self.redo, None, search, pane.leave)
        places: list[tuple[Target, str, str]] = [
            *((one, one.title, one.key) for one in listings.STANDARD),
            *((page.title, page.title, page.key) for page in registry.PAGES),
        ]
        plain.fill_menu(
            go,
            *(plain.action(text, self, partial(self.go_to, one), key) for one, text, key in places),
            plain.action("&Next in the sidebar", self, partial(self.sidebar.step, 1), "Alt+Down"),
            plain.action(
                "&Previous in the sidebar", self, partial(self.sidebar.step, -1), "Alt+Up"
            ),
            *(None, self.footer.show_moves, self.mail.back, pane.refresh),
            pane.filters.menu.menuAction(),
        )
        self.model_choice.menu.addAction(self.mail.explanation.next_tab)
        menus = file, edit, self.mail.menu, self.mail.label_bar.menu, self.model_choice.menu, go
        return {plain.uncaptioned(menu.title()): menu for menu in (*menus, self.live.menu)}

    def _toolbar(self) -> QToolBar:
        toolbar = QToolBar("Workspace")
        toolbar.setObjectName("main")
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        toolbar.addActions(self.importing.ways_to_add[:2])
        toolbar.addSeparator()
        toolbar.addActions([self.undo, self.redo])
        toolbar.addSeparator()
        search = self._list_pane.filters.search
        search.setMinimumWidth(_NARROWEST_SEARCH)
        search.setMaximumWidth(_WIDEST_SEARCH)
        toolbar.addWidget(search)
        self.model_choice.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(self.model_choice)
        toolbar.addAction(self.model_choice.textbook)
        return toolbar

    def _search(self) -> None:
        self._list_pane.filters.search.setFocus()
        self._list_pane.filters.search.selectAll()
        self.hub.finder.ask(methodcaller("prepare_search"), lambda _: None, self.hub.report)

    def _offer_source_menu(self, at: QPoint) -> None:
        lines = self.sidebar.lists
        if (row_ := lines.rowAt(at.y())) >= 0:
            lines.chosen.emit(row_, 0)
            self.sources.popup(lines.viewport().mapToGlobal(at))

    def _describe_history(self) -> None:
        status, current = self.hub.snapshot.status, self._stack.currentWidget()
        # Elsewhere they would seem to be about what is on show, and change the mail unseen.
        apply = all(
            page.shows_workspace
            for page in registry.PAGES
            if self._pages.get(page.title) is current
        )
        self.model_choice.set_usable(apply)
        for action, verb, step in (
            (self.undo, "Undo", status.undo),
            (self.redo, "Redo", status.redo),
        ):
            text = f"{verb}: {step}" if step else verb
            action.setText(plain.caption(plain.shortened(text, 60)))
            action.setIconText(verb)
            action.setToolTip(plain.tooltip(text if step else f"Nothing to {verb.lower()}"))
            # Enabled even with no step, which may be on its way to the writer. An import is a
            # step that is still growing, so it is cancelled rather than undone.
            action.setEnabled(apply and not self.hub.importer.busy)
