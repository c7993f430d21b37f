"""How a file is to be read, for when the guesses are wrong or it cannot be read without help."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from textclf.gui.widgets import plain
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import Dialog, line_edit
from textclf.workspace.tables import TableOptions

_HEADERS = {"Guess": None, "Holds the names": True, "Is data": False}


class ReadingDialog(Dialog):
    def __init__(
        self,
        name: str,
        options: TableOptions,
        read: Callable[[TableOptions], None],
        parent: QWidget,
    ) -> None:
        super().__init__("Reading options", parent, "Read")
        self._options = options
        self.header = choice("First row", {title: title for title in _HEADERS})
        self.header.setCurrentIndex(list(_HEADERS.values()).index(options.header))
        self.decimal = choice("Decimal mark", {"": "Guess", ".": "Point: 1.5", ",": "Comma: 1,5"})
        self.decimal.setCurrentIndex(self.decimal.findData(options.decimal or ""))
        self.sheet = line_edit("Sheet", "the largest one of a workbook")
        self.target = line_edit("Target", "a name or a number; the last column if empty")
        self.missing = line_edit("Also missing", "such as -999; not known")
        self.nominal = line_edit("Nominal columns", "names or numbers, such as 2; postcode")
        self.exact = QCheckBox("Exact spelling: Red and RED are two values")
        self.exact.setChecked(options.exact)
        self.sheet.setText(options.sheet or "")
        self.target.setText(options.target or "")
        self.missing.setText("; ".join(options.missing))
        # On show, so that a mistyped name can be put right when the dialog comes back.
        kinds = options.kinds or {}
        self._listed = [one for one in kinds if kinds[one] == "nominal" and _parts(one) == [one]]
        self.nominal.setText("; ".join(self._listed))
        form = QFormLayout()
        for field in (
            self.header,
            self.decimal,
            self.sheet,
            self.target,
            self.missing,
            self.nominal,
        ):
            plain.add_field(form, field.accessibleName(), field)
        self.lay_out(plain.label(name, wrap=True, scale=1.15), self.problem, form, self.exact)
        self.setMinimumWidth(540)
        self.accepted.connect(lambda: read(self._chosen()))

    def _chosen(self) -> TableOptions:
        before, target = self._options, self.target.text().strip() or None
        header, sheet = _HEADERS[self.header.currentData()], self.sheet.text().strip() or None
        kinds = {one: kind for one, kind in (before.kinds or {}).items() if one not in self._listed}
        nominal = _parts(self.nominal.text())
        if (header, sheet) != (before.header, before.sheet):
            # The columns will have other names.
            kinds, target = {}, None if target == before.target else target
            nominal = [] if nominal == self._listed else nominal
        return replace(
            before,
            header=header,
            sheet=sheet,
            target=target,
            decimal=self.decimal.currentData() or None,
            missing=_parts(self.missing.text()),
            kinds=kinds | dict.fromkeys(nominal, "nominal"),
            exact=self.exact.isChecked(),
        )


def _parts(text: str) -> list[str]:
    return [part.strip() for part in text.split(";") if part.strip()]
