"""The pages and menu entries that stand on their own. Adding one is a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from PySide6.QtWidgets import QWidget

from textclf.gui.backend.hub import Hub
from textclf.gui.term_table import ignore_chosen
from textclf.gui.widgets.tables import copy_table


@dataclass(frozen=True)
class Page:
    """It gets a line in the sidebar and an entry in the Go menu, and is made when first shown."""

    title: str
    key: str
    make: Callable[[Hub], QWidget]
    shows_workspace: bool = True  # if not, Undo and the choice of model are off in it


@dataclass(frozen=True)
class Command:
    menu: str  # "File", "Edit", "Message", "Label", "Model" or "Go"
    text: str
    key: str
    run: Callable[[Hub, QWidget], object]  # given a parent; a dialog that it returns is opened


def _later(place: str) -> Callable[..., Any]:
    """A class or function of the window, which is imported when it is first called."""
    return lambda *arguments: resolve_name(f"textclf.gui.{place}")(*arguments)


def _copy_table(hub: Hub, parent: QWidget) -> None:
    name = copy_table(parent)
    hub.news.emit(f"Copied the table “{name}”" if name else "There is no table to copy")


PAGES = [
    Page("Words", "Ctrl+7", _later("words_page:WordsPage")),
    Page("Progress", "Ctrl+8", _later("progress_page:ProgressPage")),
    Page("Evaluate", "Ctrl+9", _later("evaluation.page:EvaluatePage")),
    Page("Tables", "Ctrl+0", _later("tables.page:TablesPage"), shows_workspace=False),
]

COMMANDS = [
    Command("Edit", "&Copy the table", "Ctrl+Shift+C", _copy_table),
    Command("Label", "&Classes…", "Ctrl+K", _later("arranging.classes:ClassesDialog")),
    Command("Label", "&Rules…", "Ctrl+R", _later("arranging.rules:RulesDialog")),
    Command("Model", "&Ignore the chosen word, or stop", "Ctrl+I", ignore_chosen),
    Command("Model", "Check for &leaks…", "Ctrl+Shift+L", _later("arranging.leaks:LeaksDialog")),
    Command("Model", "&Settings…", "Ctrl+,", _later("arranging.settings:SettingsDialog")),
]
