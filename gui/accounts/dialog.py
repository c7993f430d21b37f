"""The list of accounts, with each one's state and folders."""

from functools import partial
from operator import methodcaller

from PySide6.QtWidgets import QWidget

from textclf.display import counted
from textclf.gui.accounts.connecting import ConnectDialog
from textclf.gui.accounts.roster import Roster
from textclf.gui.accounts.seeding import SeedDialog
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import row
from textclf.gui.widgets.cells import RIGHT, Cell
from textclf.gui.widgets.dialogs import Dialog, confirm
from textclf.gui.widgets.notices import button
from textclf.gui.widgets.tables import Column, RecordTable
from textclf.progress import Progress
from textclf.workspace import Account, AccountFolder, AccountState, Workspace

_ROLES = {"inbox": "Inbox", "filed": "Filed junk", "junk": "Provider's Junk", "all": "All mail"}
_FOLDERS: list[Column[AccountFolder]] = [
    Column("Folder", lambda one: Cell(one.name, one.name)),
    Column("Role", lambda one: Cell(_ROLES.get(one.role, one.role.capitalize()), muted=True)),
    Column("Messages", lambda one: Cell(f"{one.messages:,}", align=RIGHT), RIGHT),
    Column("Still to fetch", lambda one: Cell(f"{one.waiting:,}", align=RIGHT), RIGHT),
]


class AccountsDialog(Dialog):
    def __init__(self, roster: Roster, parent: QWidget) -> None:
        super().__init__("Accounts", parent)
        self._roster, self._hub = roster, roster.hub
        self._state: AccountState | None = None  # of the current account
        self.table: RecordTable[Account] = RecordTable("Accounts", wide_column=1)
        self.table.when_empty = "No account is connected yet."
        self.folders: RecordTable[AccountFolder] = RecordTable("Folders")
        self.folders.when_empty = "An account's folders are listed once it has synced."
        self.about, self.outcome = plain.label(wrap=True, muted=True), plain.label(wrap=True)
        self.add = button("Co&nnect…", lambda: ConnectDialog(roster, self).open())
        self.edit = button("S&ettings and sign-in…", self._edit)
        self.test = button("&Test", self._test)
        self.sync = button("&Sync now", lambda: roster.sync(self._account.name))
        self.seed = button("&Labels from folders…", self._seed)
        self.remove = button("&Remove…", self._ask_to_remove)
        self._for_one = self.edit, self.test, self.sync, self.seed, self.remove
        buttons = row(self.add, *self._for_one, None)
        parts = self.table, buttons, self.about, self.folders, self.outcome, self.problem
        self.lay_out(*parts, grow=self.folders)
        self.table.setFixedHeight(140)
        self.resize(800, 540)
        self.table.opened.connect(self._edit)
        self.table.selectionModel().currentRowChanged.connect(self._on_chosen)
        roster.changed.connect(self._list)
        self._list()
        roster.reload()

    @property
    def _account(self) -> Account:
        assert self.table.current
        return self.table.current

    def _list(self) -> None:
        accounts, watchers = self._roster.accounts, self._roster.watchers
        chosen = self.table.current.name if self.table.current else ""
        columns: list[Column[Account]] = [
            Column("Name", lambda one: Cell(plain.shortened(one.name, 30), one.name)),
            Column("Address", lambda one: Cell(one.address or "Set up elsewhere", one.address)),
            Column("Filing", lambda one: Cell(_filing(one), muted=True)),
            Column("State", lambda one: Cell(watchers[one.name].status)),
        ]
        self.table.fill(columns, list(accounts.values()))
        self.table.selectRow(list(accounts).index(chosen) if chosen in accounts else 0)
        for one in self._for_one:
            one.setEnabled(bool(accounts))
        if not accounts:
            self.folders.fill(_FOLDERS, [])
            self.about.clear()
            self.complain("")

    def _on_chosen(self) -> None:
        self._state = None
        self.outcome.clear()
        if account := self.table.current:
            self.complain(self._roster.watchers[account.name].problem)
            show = self.while_open(partial(self._describe, account.name))
            # It fails only for an account that has just gone, and then the list follows.
            self._hub.reader.ask(methodcaller("account_state", account.name), show, lambda _: None)

    def _describe(self, name: str, state: AccountState) -> None:
        if self.table.current and self.table.current.name == name:
            self._state = state
            self.folders.fill(_FOLDERS, state.folders)
            text = "Not synced to the end yet."
            if state.synced:
                text = f"Last synced on {state.synced.astimezone():%Y-%m-%d at %H:%M}."
            if state.unfinished_moves:
                text += f" The next sync finishes {counted(state.unfinished_moves, 'move')}."
            self.about.setText(text)

    def _edit(self) -> None:
        if self.table.current:
            ConnectDialog(self._roster, self, self._account).open()

    def _test(self) -> None:
        name = self._account.name
        if not self._account.is_here:
            self._edit()
            return

        def test(workspace: Workspace, progress: Progress) -> str:
            workspace.change_account(workspace.account(name), check=True, progress=progress)
            return f"✓  The connection to {name} works."

        self.complain("")
        self.outcome.setText("Connecting…")
        show, fail = self.while_open(self.outcome.setText), self.while_open(self._fail)
        self.finished.connect(self._roster.clerk.run(test, show, fail).drop)

    def _fail(self, error: Exception) -> None:
        self.outcome.clear()
        self.complain(str(error))

    def _seed(self) -> None:
        if self._state and any(folder.messages for folder in self._state.folders):
            SeedDialog(self._hub, self._account.name, self._state.folders, self).open()
        else:
            self.complain("Labels go to mail that has been fetched; sync the account first.")

    def _ask_to_remove(self) -> None:
        name, unfinished = self._account.name, self._state.unfinished_moves if self._state else 0
        detail = (
            "Its settings and secrets are dropped. Its messages and labels stay, here and in the"
            " mailbox, but its filing can no longer be undone."
        )
        if unfinished:
            detail += (
                f" It has {counted(unfinished, 'unfinished move')}, which could leave a message in"
                " two folders; a sync would finish that."
            )
        remove = partial(self._remove, name, bool(unfinished))
        confirm(self, f"Remove the account “{name}”?", detail, "Remove", remove)

    def _remove(self, name: str, force: bool) -> None:
        roster = self._roster
        roster.watchers[name].stop()
        self.outcome.setText("Removing…")

        def done(_: None) -> None:
            roster.hub.news.emit(f"Removed the account {name}")
            self.while_open(self.outcome.setText)("")
            roster.reload()

        roster.clerk.run(
            lambda space, _: space.remove_account(name, force=force),
            done,
            self.while_open(self._fail),
        )


def _filing(account: Account) -> str:
    return "Automatic" if account.automatic else "When asked" if account.can_file else "Never"
