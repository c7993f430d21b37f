"""Imported labels from an account's folders, through a mapping that the user sees first."""

from operator import methodcaller

from PySide6.QtWidgets import QComboBox, QWidget

from textclf.display import counted
from textclf.gui.accounts.grid import grid
from textclf.gui.backend.hub import Hub
from textclf.gui.widgets import plain
from textclf.gui.widgets.dialogs import Dialog
from textclf.workspace import AccountFolder

_NO_LABEL = "(no label)"


class SeedDialog(Dialog):
    def __init__(self, hub: Hub, name: str, folders: list[AccountFolder], parent: QWidget) -> None:
        super().__init__("Labels from folders", parent, "&Import the labels")
        self._hub, self._name = hub, name
        classes = hub.snapshot.status.classes
        known = {one.name.casefold(): one.name for one in classes}
        junk = next((one.name for one in classes if one.junk), _NO_LABEL)
        self.boxes: dict[str, QComboBox] = {}
        lines: list[list[QWidget]] = []
        for folder in sorted(folders, key=lambda one: one.role != "junk"):
            if folder.messages:
                self.boxes[folder.name] = box = QComboBox(editable=True)
                box.setAccessibleName(f"Label for {folder.name}")
                box.addItems([_NO_LABEL, *dict.fromkeys([*known.values(), "ham"])])
                alike = known.get(folder.name.rpartition("/")[2].casefold(), _NO_LABEL)
                box.setCurrentIndex(box.findText(junk if folder.role == "junk" else alike))
                box.currentTextChanged.connect(self._enable)
                count = plain.label(counted(folder.messages, "message"), muted=True)
                lines.append([plain.label(plain.shortened(folder.name, 40)), count, box])
        mapping = grid("Folders and their labels", lines)
        self.lay_out(
            plain.label("Choose a class for each folder, or type a new one.", wrap=True),
            mapping,
            self.problem,
            plain.label(
                "“ham” means only that it is not spam. The labels are marked as imported: your own"
                " stay, they move no mail, and one undo takes them back. A message in several"
                " folders gets the label of the upper one.",
                wrap=True,
                muted=True,
            ),
            grow=mapping,
        )
        self.resize(620, 420)
        self.accepted.connect(self._import)
        self._enable()

    def _mapping(self) -> dict[str, str]:
        chosen = {folder: box.currentText().strip() for folder, box in self.boxes.items()}
        return {folder: name for folder, name in chosen.items() if name not in ("", _NO_LABEL)}

    def _enable(self) -> None:
        mapping = self._mapping()
        self.confirm.setEnabled(bool(mapping))
        is_alone = len({*mapping.values(), *self._hub.snapshot.status.labels}) == 1
        advice = "One class alone teaches nothing. Give another folder another, such as ham."
        self.complain(advice * is_alone)

    def _import(self) -> None:
        self._hub.write(methodcaller("seed_labels", self._name, self._mapping()))
