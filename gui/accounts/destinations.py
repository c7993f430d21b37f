"""Where each class is filed, and which accounts are filed without asking."""

from dataclasses import replace
from functools import partial
from operator import methodcaller

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from textclf.gui.accounts.grid import grid
from textclf.gui.accounts.roster import Roster
from textclf.gui.widgets import plain
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import Dialog, line_edit
from textclf.workspace import Certainty, Destination, Workspace

_WAYS = {"": "Leave it where it is", "folder": "Move it to the folder", "flag": "Give it the flag"}
_HINTS = {"": "", "folder": "Lists/Garden", "flag": "flagged, or a keyword"}
_MOST_LINES = 4  # of accounts, before they scroll


class DestinationsDialog(Dialog):
    def __init__(self, roster: Roster, held: dict[str, Destination], parent: QWidget) -> None:
        super().__init__("Filing rules", parent, "&Save")
        self._roster, hub = roster, roster.hub
        self.rules: dict[str, tuple[QComboBox, QLineEdit]] = {}
        for class_ in hub.snapshot.status.classes:
            self._add_rule(class_.name, held.get(class_.name))
        self._held = self._wanted()
        lines: list[list[QWidget]] = [
            [plain.label(plain.shortened(name, 24)), *controls]
            for name, controls in self.rules.items()
        ]
        rules = grid("Filing by class", lines)
        self.automatic: dict[str, QCheckBox] = {}
        for name, account in roster.accounts.items():
            text = f"File “{plain.shortened(name, 40)}” after each sync, without asking"
            self.automatic[name] = box = QCheckBox(plain.caption(text))
            box.setChecked(account.automatic)
            box.setEnabled(account.can_file)
        boxes = grid("Automatic filing", [[box] for box in self.automatic.values()])
        boxes.setFixedHeight(24 + 28 * min(len(self.automatic), _MOST_LINES))
        self.risk = plain.label("Working out the risk…", wrap=True)
        self.lay_out(
            rules,
            plain.label("Automatic filing", scale=1.15),
            self.risk,
            boxes,
            plain.label(
                "Only your labels, your rules and sure verdicts move mail. The risk is an expected"
                " rate, which you choose under Model, Settings. Nothing is deleted, and Undo moves"
                " mail back.",
                wrap=True,
                muted=True,
            ),
            self.problem,
            grow=rules,
        )
        self.resize(660, 480)
        unknown = self.while_open(lambda error: self.risk.setText(str(error)))
        hub.analyst.ask(methodcaller("certainty"), self.while_open(self._show_risk), unknown)

    def _add_rule(self, name: str, rule: Destination | None) -> None:
        way, target = choice(f"Filing of {name}", _WAYS), line_edit(f"Folder or flag for {name}")
        self.rules[name] = way, target

        def follow() -> None:
            target.setEnabled(bool(way.currentData()))
            target.setPlaceholderText(_HINTS[way.currentData()])

        if rule and (rule.folder or rule.flag):
            way.setCurrentIndex(way.findData("folder" if rule.folder else "flag"))
            target.setText(rule.folder or rule.flag.removeprefix("\\"))
        way.activated.connect(follow)
        follow()

    def _show_risk(self, certainty: Certainty) -> None:
        self.risk.setText(f"{certainty.promise} {certainty.outcome}")

    def _wanted(self) -> dict[str, dict[str, str]]:
        return {
            name: {way.currentData(): target.text().strip()} if way.currentData() else {}
            for name, (way, target) in self.rules.items()
        }

    def accept(self) -> None:
        rules = {name: rule for name, rule in self._wanted().items() if rule != self._held[name]}
        for name, rule in rules.items():
            if not all(rule.values()):
                self.complain(f"Name the {next(iter(rule))} for {name}.")
                return
        automatic = {name: box.isChecked() for name, box in self.automatic.items()}
        self._held |= {name: {"": ""} for name in rules}  # unknown, if the saving fails half way
        self._roster.hub.errands.ask(
            partial(_save, rules, automatic),
            self.while_open(self._finish),
            self.while_open(lambda error: self.complain(str(error))),
        )

    def _finish(self, _: None) -> None:
        self._roster.hub.news.emit("Saved the filing rules")
        self._roster.reload()
        super().accept()


def _save(
    rules: dict[str, dict[str, str]], automatic: dict[str, bool], workspace: Workspace
) -> None:
    for name, rule in rules.items():
        workspace.set_destination(name, **rule)
    for account in workspace.accounts():
        if (wanted := automatic.get(account.name, account.automatic)) != account.automatic:
            workspace.change_account(replace(account, automatic=wanted))
