"""What can be done with the selected messages, apart from labelling them."""

from collections.abc import Callable
from operator import methodcaller
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from textclf.display import counted
from textclf.gui.backend.hub import Hub
from textclf.gui.mail.listings import Listing
from textclf.gui.widgets import plain
from textclf.gui.widgets.dialogs import confirm
from textclf.workspace import MailFile, View, Workspace


def open_original(hub: Hub, id_: int) -> None:
    def find(workspace: Workspace) -> str | MailFile:
        return workspace.webmail_link(id_) or workspace.mail_file(id_)

    def launch(found: str | MailFile) -> None:
        is_link = isinstance(found, str)
        url = QUrl(found) if isinstance(found, str) else QUrl.fromLocalFile(found.path)
        if not QDesktopServices.openUrl(url):
            kind = "links" if is_link else ".eml files"
            hub.failed.emit(f"No program opens {kind}; choose one in your system's settings.")
        elif isinstance(found, MailFile) and found.rebuilt:
            hub.news.emit("Opened a copy of the stored text, which has no attachments")

    hub.errands.ask(find, launch, hub.report)


def list_alike(hub: Hub, id_: int, title: str) -> None:
    name = f"Like “{plain.shortened(title, 24)}”"
    hub.list_wanted.emit(Listing(name, View(like=id_), "None shares a word.", is_detour=True))


def save_explanation(hub: Hub, id_: int, parent: QWidget) -> None:
    name = QFileDialog.getSaveFileName(
        parent, "Save the explanation", "explanation.html", "Web page (*.html)"
    )[0]
    if name:
        saving = methodcaller("save_explanation", id_, Path(name))
        hub.errands.ask(saving, lambda _: hub.news.emit(f"Saved {name}"), hub.report)


def forget(hub: Hub, parent: QWidget, find: Callable[[Workspace], list[int]]) -> None:
    """Asks first, with the true number."""

    def ask(ids: list[int]) -> None:
        if not ids:
            hub.news.emit("There is nothing to forget")
            return
        purged = "It and its label go" if len(ids) == 1 else "They and their labels go"
        confirm(
            parent,
            f"Forget {counted(len(ids), 'message')} for good?",
            f"{purged} from this workspace, and from its index, vocabulary, log and backups."
            " This cannot be undone. Your own files are not touched.",
            "Forget",
            lambda: hub.write(methodcaller("forget", ids, settle=False)),
        )

    hub.errands.ask(find, ask, hub.report)
