"""The form for a new account, or for the settings and sign-in of an old one."""

from dataclasses import replace
from functools import partial
from queue import SimpleQueue

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from textclf.errors import Cancelled, TextclfError
from textclf.gui.accounts.roster import Roster
from textclf.gui.backend.worker import Ticket
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import panel, row
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import Dialog, line_edit
from textclf.gui.widgets.notices import button
from textclf.progress import Progress
from textclf.workspace import PROVIDERS, SIGN_INS, Account, Workspace

_SERVER, _LOCAL = "", "local"
_KINDS = {key: one.title for key, one in PROVIDERS.items()}
_KINDS |= {_SERVER: "Another IMAP server", _LOCAL: "Maildir or mbox on this computer"}
_ADVICE = {key: one.advice for key, one in PROVIDERS.items()}
_ADVICE[_SERVER] = "The server's certificate is always verified."
_ADVICE[_LOCAL] = "A Maildir, an mbox, or a folder of either. An mbox is never written."
_SECURITIES = {"tls": "TLS", "starttls": "STARTTLS", "none": "None (this computer only)"}
_METHODS = {
    "password": "Password or app password",
    "password command": "A command that prints the password",
    "oauth2": "OAuth2 in the browser, with your own client id",
    "oauth2 command": "A command that prints an OAuth2 access token",
}
_TEXTS = {  # by the account's attribute: the caption and a hint
    "name": ("&Name", "Optional, such as home"),
    "user": ("&User", "ana@example.org"),
    "host": ("&Host", "imap.example.org"),
    "ca_file": ("CA fi&le", "Only for a server with a certificate authority of its own"),
    "path": ("&Path", "~/Maildir"),
    "password_command": ("Co&mmand", "pass show mail"),
    "client_id": ("Client &id", ""),
    "authorize_url": ("Authori&ze at", "https://…"),
    "token_url": ("Tok&ens from", "https://…"),
    "scope": ("Sc&ope", ""),
}
_BETWEEN_FOLDERS = "; "


class ConnectDialog(Dialog):
    def __init__(self, roster: Roster, parent: QWidget, old: Account | None = None) -> None:
        self._old = old if old and old.is_here else None
        if self._old:
            super().__init__("Account settings", parent, "&Test and save")
        else:
            super().__init__("Connect an account", parent, "&Test and connect")
        self._roster, self._ticket, self._page = roster, Ticket(), ""
        self._pages: SimpleQueue[str] = SimpleQueue()
        self.confirm.setAutoDefault(False)  # or it stops being the default with the focus
        self._make_fields()
        self.advice, self.activity = plain.label(wrap=True, muted=True), plain.label(wrap=True)
        self.copy_page = button("Copy the sign-in address", self._copy_page)
        self.copy_page.hide()
        self._fields = panel(self._form)
        busy = row(self.activity, self.copy_page, grow=self.activity)
        self.lay_out(self._fields, self.advice, None, busy, self.problem)
        self._fill(old or Account("", next(iter(PROVIDERS))))
        self.kind.activated.connect(self._offer_methods)
        self.method.activated.connect(self._show_fields)
        self.finished.connect(lambda: self._ticket.drop())
        self.resize(640, 470)

    def _make_fields(self) -> None:
        self.kind, self.method = choice("Kind of account", _KINDS), choice("Sign in with", {})
        self.security = choice("Security", _SECURITIES)
        self.texts = {
            name: line_edit(plain.uncaptioned(title), hint)
            for name, (title, hint) in _TEXTS.items()
        }
        self.password = line_edit("Password", "Unchanged" if self._old else "")
        self.client_secret = line_edit("Client secret", "If your app has one")
        for secret in (self.password, self.client_secret):
            secret.setEchoMode(QLineEdit.EchoMode.Password)
        self.port = QSpinBox(maximum=65535)
        self.port.setSpecialValueText("Usual port")
        self.port.setAccessibleName("Port")
        self.budget = QSpinBox(minimum=1, maximum=1_000_000, suffix=" MB a day")
        self.budget.setAccessibleName("Download at most")
        self.excluded = line_edit("Folders to leave out", "Folders, if any: Lists/Old; Receipts")
        self.allow_filing = QCheckBox("Allo&w filing, which moves files within a Maildir")
        self.again = QCheckBox("Si&gn in again in the browser")
        beside: dict[str, list[QWidget]] = {
            "host": [self.port, self.security],
            "ca_file": [button("Choose…", partial(self._pick_file, "ca_file"))],
            "path": [
                button("Folder…", self._pick_folder),
                button("File…", partial(self._pick_file, "path")),
            ],
        }
        self._form, self._lines = QFormLayout(), dict[str, QWidget]()
        self._form.setContentsMargins(0, 0, 0, 0)
        fields: dict[str, tuple[str, QWidget]] = {
            **{name: (_TEXTS[name][0], edit) for name, edit in self.texts.items()},
            "kind": ("&Kind", self.kind),
            "method": ("&Sign in with", self.method),
            "password": ("&Password", self.password),
            "client_secret": ("Client sec&ret", self.client_secret),
            "again": ("", self.again),
            "allow_filing": ("", self.allow_filing),
            "excluded": ("Lea&ve out", self.excluded),
            "budget": ("&Download at most", self.budget),
        }
        for name in (
            *("kind", "host", "ca_file", "user", "path", "allow_filing", "method", "password"),
            *("password_command", "client_id", "client_secret", "authorize_url", "token_url"),
            *("scope", "again", "name", "excluded", "budget"),
        ):
            title, field = fields[name]
            line = panel(row(field, *beside.get(name, ()), grow=field))
            caption = plain.label(title)
            caption.setBuddy(field)
            self._lines[name] = line
            self._form.addRow(caption, line)

    def _fill(self, account: Account) -> None:
        self.kind.setCurrentIndex(self.kind.findData(_LOCAL if account.path else account.provider))
        for name, edit in self.texts.items():
            edit.setText(getattr(account, name))
        self.security.setCurrentIndex(self.security.findData(account.security))
        self.port.setValue(account.port)
        self.budget.setValue(account.daily_megabytes)
        self.excluded.setText(_BETWEEN_FOLDERS.join(account.excluded))
        self.allow_filing.setChecked(account.allow_filing)
        self._offer_methods()
        if self._old:
            method = account.sign_in + " command" * bool(account.password_command)
            self.method.setCurrentIndex(self.method.findData(method))
            self._show_fields()
            # Another address is another account.
            for name in ("kind", "name", "user", "path"):
                self._lines[name].setEnabled(False)
            self.texts["host"].setEnabled(False)

    def _offer_methods(self) -> None:
        preset = PROVIDERS.get(self.kind.currentData())
        self.method.clear()
        for method, title in _METHODS.items():
            if method.split()[0] in (preset.sign_ins if preset else SIGN_INS):
                self.method.addItem(title, method)
        self._show_fields()

    def _wanted_fields(self) -> set[str]:
        kind, method = self.kind.currentData(), self.method.currentData()
        if kind == _LOCAL:
            return {"kind", "name", "excluded", "path", "allow_filing"}
        wanted = {"kind", "name", "excluded", "user", "method", "budget"}
        if kind == _SERVER:
            wanted |= {"host", "ca_file"}
        if method != "oauth2":
            return wanted | {"password" if method == "password" else "password_command"}
        if kind == _SERVER:
            wanted |= {"authorize_url", "token_url", "scope"}
        return wanted | {"client_id", "client_secret"} | ({"again"} if self._old else set())

    def _show_fields(self) -> None:
        wanted = self._wanted_fields()
        for name in sorted(self._lines, key=wanted.__contains__):  # hiding first, lest it grow
            self._form.setRowVisible(self._lines[name], name in wanted)
        kept = " Passwords and tokens go only to the system's keyring." * ("method" in wanted)
        self.advice.setText(
            f"{_ADVICE[self.kind.currentData()]}{kept} No mail moves until you file it."
        )
        self.complain("")

    def _pick_file(self, field: str) -> None:
        if name := QFileDialog.getOpenFileName(self, "Choose a file")[0]:
            self.texts[field].setText(name)

    def _pick_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Choose a Maildir, or a folder of mail"):
            self.texts["path"].setText(name)

    def _account(self) -> Account:
        """What a hidden field holds is left out."""
        wanted, kind = self._wanted_fields(), self.kind.currentData()
        texts = {name: edit.text().strip() for name, edit in self.texts.items() if name in wanted}
        for name in ("path", "host", "user", "password_command"):
            if name in wanted and not texts[name]:
                self.texts[name].setFocus()
                raise TextclfError(f"Enter the {self.texts[name].accessibleName().lower()}.")
        texts["name"] = texts["name"] or texts.get("user") or "Local mail"
        account = replace(self._old or Account(""), password_command="")
        account = replace(account, **texts)  # type: ignore[arg-type]
        if self.excluded.isModified() or not self._old:
            folders = (one.strip() for one in self.excluded.text().split(";"))
            account = replace(account, excluded=tuple(filter(None, folders)))
        if kind == _LOCAL:
            allowed = self.allow_filing.isChecked()
            return replace(account, allow_filing=allowed, automatic=account.automatic and allowed)
        if kind == _SERVER:
            account = replace(account, port=self.port.value(), security=self.security.currentData())
        sign_in = self.method.currentData().split()[0]
        return replace(account, provider=kind, sign_in=sign_in, daily_megabytes=self.budget.value())

    def accept(self) -> None:
        """Closes only once the sign-in has worked."""
        wanted, old = self._wanted_fields(), self._old
        try:
            account = self._account().completed()
            if "password" in wanted and not (old or self.password.text()):
                self.password.setFocus()
                raise TextclfError("Enter the password.")
        except TextclfError as error:
            self.complain(str(error))
            return
        secret = self.password.text() if "password" in wanted else ""
        browse = None
        if "client_id" in wanted:
            secret = self.client_secret.text()
            is_same = old and (old.sign_in, old.client_id) == ("oauth2", account.client_id)
            if secret or self.again.isChecked() or not is_same:
                browse = self._pages.put

        def sign_in(workspace: Workspace, progress: Progress) -> Account:
            keep = workspace.change_account if old else workspace.add_account
            kept = keep(account, secret or None, browse=browse, check=True, progress=progress)
            try:
                progress("Connected", 0, 0)
            except Cancelled:
                if not old:  # the server answered only after the user had given up
                    workspace.remove_account(kept.name)
                raise
            return kept

        self.complain("")
        self._set_busy(True)
        self._ticket = self._roster.clerk.run(sign_in, self._finish, self._fail, self._advance)

    def _set_busy(self, busy: bool) -> None:
        self._fields.setEnabled(not busy)
        self.confirm.setEnabled(not busy)
        self.activity.setText("Connecting…" * busy)
        self.copy_page.hide()
        if not busy:
            self.confirm.setFocus()

    def _advance(self, stage: str, done: int, total: int) -> None:
        self.activity.setText(f"{stage}…")
        if not self._pages.empty():
            self._page = self._pages.get()
            self.copy_page.show()
            if not QDesktopServices.openUrl(QUrl(self._page)):
                self.complain("No browser opened; copy the address into one on this computer.")

    def _copy_page(self) -> None:
        QApplication.clipboard().setText(self._page)

    def _fail(self, error: Exception) -> None:
        self._set_busy(False)
        self.complain(str(error))

    def _finish(self, account: Account) -> None:
        self._roster.sync(account.name)
        super().accept()
