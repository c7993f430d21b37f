"""The Accounts menu, the strips that go with it, and the state in the status bar.

The dialogs are imported when they are opened, to keep them off the start-up path.
"""

from functools import partial
from operator import methodcaller

from PySide6.QtWidgets import QMenu, QWidget

from textclf.display import counted
from textclf.gui.accounts.arrivals import Arrivals
from textclf.gui.accounts.moving import Moving
from textclf.gui.accounts.roster import Roster
from textclf.gui.accounts.watcher import State, Watcher
from textclf.gui.backend.hub import Hub
from textclf.gui.mail.listings import Subset
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column
from textclf.gui.widgets.notices import Banner, button_for
from textclf.workspace import Destination, SyncReport


class LiveMail(QWidget):
    def __init__(self, hub: Hub, is_scratch: bool) -> None:
        super().__init__()
        self._hub, self._is_scratch = hub, is_scratch
        self._troubled = ""  # the account that `trouble` is about
        self.roster, self.moving, tray_menu = Roster(hub), Moving(hub), QMenu(self)
        self.arrivals = Arrivals(hub, tray_menu)
        self.report, self.trouble = Banner(), Banner("Accounts…", self._manage)
        self.rescue_notice = Banner("See the plan…", partial(self._plan, rescue=True))
        self.seed_notice = Banner("Accounts…", self._manage)
        notices = self.rescue_notice, self.seed_notice, self.arrivals
        self._strips = column(self.moving, self.trouble, self.report, *notices)
        self.setLayout(self._strips)

        tip = "Gmail, Outlook, iCloud, Fastmail, any IMAP server, or a Maildir"
        self.add = plain.action("&Connect an account…", self, self._add, "Ctrl+Shift+A", tip=tip)
        manage = plain.action("&Accounts…", self, self._manage, "Ctrl+Alt+A")
        self.watch = plain.action("&Watch for new mail", self, self._switch, "Ctrl+Shift+W")
        self.watch.setCheckable(True)
        self.watch.setChecked(self.roster.watching)
        sync = plain.action("&Sync now", self, self.roster.sync, "Ctrl+G")
        self._stop = plain.action("Cancel syncing or fili&ng", self, self._cancel, "Ctrl+Shift+G")
        filing = (
            plain.action("&File mail…", self, self._plan, "Ctrl+Shift+F"),
            plain.action("Filing &rules…", self, self._edit_rules, "Ctrl+Alt+F"),
            plain.action("Good mail in &Junk", self, self._find_rescuable, "Ctrl+Alt+J"),
        )
        self._needing_accounts = sync, self._stop, *filing
        self.menu = QMenu("&Accounts", self)
        syncing = sync, self._stop, self.watch, self.arrivals.use_tray
        plain.fill_menu(self.menu, self.add, manage, None, *syncing, None, *filing)
        tray_menu.addActions([sync, self.watch])
        self.indicator = button_for(manage)
        self.indicator.setObjectName("link")

        self.roster.joined.connect(self._follow)
        self.roster.changed.connect(self._show_state)
        hub.changed_elsewhere.connect(self.roster.reload)
        self._show_state()
        self.roster.reload(lambda: self.moving.finish() if self.roster.accounts else None)

    def _may_connect(self) -> bool:
        if self._is_scratch:
            self.report.say("The sample is not kept. Open a workspace of your own for an account.")
        return not self._is_scratch

    def _add(self) -> None:
        from textclf.gui.accounts.connecting import ConnectDialog

        if self._may_connect():
            ConnectDialog(self.roster, self).open()

    def _manage(self) -> None:
        from textclf.gui.accounts.dialog import AccountsDialog

        self.seed_notice.hide()
        if self._may_connect():
            AccountsDialog(self.roster, self).open()

    def _switch(self) -> None:
        self.roster.watch(self.watch.isChecked())

    def _cancel(self) -> None:
        self.moving.lane.stop_all()
        for watcher in self.roster.watchers.values():
            if watcher.state is State.SYNCING:
                watcher.stop()

    def _plan(self, rescue: bool = False) -> None:
        from textclf.gui.accounts.plan import PlanDialog

        self.rescue_notice.hide()
        PlanDialog(self.roster, self, self.moving.file, rescue).open()

    def _edit_rules(self) -> None:
        from textclf.gui.accounts.destinations import DestinationsDialog

        def show(held: dict[str, Destination]) -> None:
            DestinationsDialog(self.roster, held, self).open()

        self._hub.reader.ask(methodcaller("destinations"), show, self._hub.report)

    def _find_rescuable(self) -> None:
        def show(ids: list[int]) -> None:
            self._hub.news.emit(f"Found {counted(len(ids), 'good message')} among the junk")
            if ids:
                self._hub.list_wanted.emit(Subset("Good mail in Junk", frozenset(ids)))
                self.rescue_notice.say(
                    "This mail lies among junk but seems good. Label what you want back; filing"
                    " then rescues it."
                )

        self._hub.news.emit("Looking for good mail among the junk…")
        self._hub.analyst.ask(methodcaller("rescuable"), show, self._hub.report)

    def _follow(self, watcher: Watcher) -> None:
        self._strips.insertWidget(0, watcher.progress)
        watcher.synced.connect(self._on_synced)

    def _on_synced(self, report: SyncReport, asked: bool) -> None:
        name, problems = report.account, report.problems + report.filing.problems
        if name not in self.roster.accounts:
            return
        if report.error:
            # A passing failure shows only in the status bar, since the next try may work.
            if asked or report.needs_sign_in:
                self._troubled = name
                self.trouble.warn(f"{name}: {report.error}")
        elif name == self._troubled:
            self.trouble.hide()
        summary = f"{name}: {report.summary}"
        if (asked and not report.error) or (report.filing.problems and self.report.isHidden()):
            paused = " Sync now goes on from here." * report.cancelled
            if report.added and not self._hub.snapshot.status.labels:
                self.seed_notice.say("The account's folders can give the first labels.")
            text = " ".join([summary + paused, *problems[:1]])
            self.report.say(text, problems if len(problems) > 1 else None, error=bool(problems))
        elif any((report.added, report.called_junk, report.rescued, report.filing.moved)):
            self._hub.news.emit(summary)
        if report.arrived:
            self.arrivals.consider(report.arrived)

    def _show_state(self) -> None:
        watchers = [self.roster.watchers[name] for name in self.roster.accounts]
        for action in self._needing_accounts:
            action.setEnabled(bool(watchers))
        if self._troubled not in self.roster.accounts:
            self.trouble.hide()
        pressing = min(watchers, key=lambda one: list(State).index(one.state), default=None)
        state = pressing.status if pressing else ""
        lines = (f"{one.name}: {one.status}\n{one.problem}".strip() for one in watchers)
        self.indicator.setText(state)
        self.indicator.setAccessibleName(f"Accounts: {state}")
        self.indicator.setToolTip(plain.tooltip("\n".join(lines)))
        self.indicator.setVisible(bool(state))
        self.arrivals.show_state(state)
