"""Warnings that the way the data was gathered gives the labels away, with an offer to ignore."""

from operator import methodcaller

from PySide6.QtWidgets import QCheckBox, QWidget
from shiboken6 import isValid

from textclf.gui.backend.hub import Hub
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import column, row
from textclf.gui.widgets.dialogs import Dialog
from textclf.workspace import Leak


class LeaksDialog(Dialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__("Leaks", parent, "Ignore the ticked ones")
        self._hub = hub
        self.boxes: dict[str, QCheckBox] = {}
        self.heading = plain.label("Looking for leaks…", scale=1.15)
        self._rows = column()
        self.lay_out(self.heading, self._rows, None)
        self.confirm.setEnabled(False)
        self.setMinimumWidth(760)
        self.accepted.connect(self._ignore)
        hub.finder.ask(methodcaller("leaks"), self.while_open(self._show), self._fail)

    def _fail(self, error: Exception) -> None:
        if isValid(self):
            self.reject()  # or it would seem to go on looking, in front of the cause
        self._hub.report(error)

    def _show(self, leaks: list[Leak]) -> None:
        found = "These all but separate the classes"
        self.heading.setText(found if leaks else "No term, header or date gives the labels away")
        for leak in leaks:
            text = plain.label(leak.text, wrap=True)
            text.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
            line = row(text, grow=text, gap=16)
            if leak.ignore:
                box = QCheckBox(plain.caption(plain.shortened(leak.ignore, 26)))
                box.setMinimumWidth(200)
                box.setChecked(True)
                self.boxes[leak.ignore] = box
                line.addWidget(box)
            self._rows.addLayout(line)
            text.show()
        self.confirm.setEnabled(bool(self.boxes))
        self.fit()

    def _ignore(self) -> None:
        terms = [term for term, box in self.boxes.items() if box.isChecked()]
        self._hub.write(methodcaller("ignore", terms))
