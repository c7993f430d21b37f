"""A method's settings. Only those that the chosen method uses are shown."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QLocale, Signal
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from textclf.display import setting
from textclf.gui.widgets import plain
from textclf.gui.widgets.choices import choice
from textclf.settings import LARGEST_K, parse_prior

_FIELDS = {
    "smoothing": ("Smoothing", "Added to every count. 1 is Laplace's rule, and 0 is none."),
    "zero": ("For zero", "Without smoothing, this small number stands in for a probability of 0."),
    "prior": ("Priors", "counts, uniform, or your own, such as yes=0.2,no=0.8"),
    "k": ("k", "How many neighbours are asked"),
    "metric": ("Distance", ""),
    "scaling": ("Scaling", "Of numeric attributes, by the training rows' minimum and maximum"),
    "votes": ("Votes", ""),
    "vectors": ("Vectors", "How terms are weighed"),
    "terms": ("Terms", ""),
    "index": ("Index", "All find the same neighbours, but compute more or fewer distances."),
    "leaf_size": ("Leaf size", "The most rows in a leaf of the tree"),
    "seed": ("Seed", "Of the order in which the rows are met"),
}
_WORDS = {
    **{"range": "To 0..1", "closeness": "By closeness", "tfidf": "tf-idf", "scan": "Full scan"},
    **{"kd-tree": "k-d tree", "ball-tree": "Ball tree", "body": "Subject and text only"},
}
_RANGES = {"k": (1, LARGEST_K), "leaf_size": (1, 100_000), "seed": (0, 999_999)}
Field = QComboBox | QSpinBox | QDoubleSpinBox


def spin(
    name: str, low: int, high: int, value: int, prefix: str = "", suffix: str = ""
) -> QSpinBox:
    box = QSpinBox(minimum=low, maximum=high, value=value, prefix=prefix, suffix=suffix)
    box.setKeyboardTracking(False)
    box.setAccessibleName(name)
    return box


class Decimal(QDoubleSpinBox):
    """Without trailing zeros."""

    def __init__(self, name: str, low: float, high: float, step: float) -> None:
        super().__init__(decimals=9, minimum=low, maximum=high, singleStep=step)
        self.setLocale(QLocale.c())
        self.setKeyboardTracking(False)
        self.setAccessibleName(name)

    def textFromValue(self, value: float) -> str:
        return f"{value:.9f}".rstrip("0").rstrip(".")


class SettingsForm(QWidget):
    changed = Signal()

    def __init__(
        self, uses: Mapping[str, Sequence[str]], choices: Mapping[str, Sequence[Any]]
    ) -> None:
        """`uses` has the settings of each method."""
        super().__init__()
        self._uses = uses
        self.form = QFormLayout(self)
        self.form.setContentsMargins(0, 0, 0, 0)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.method = choice("Method", {})
        plain.add_field(self.form, "Method", self.method)
        self.method.activated.connect(self._on_changed)
        self.fields: dict[str, Field] = {}
        for name, (title, tip) in _FIELDS.items():
            if any(name in used for used in uses.values()):
                field = self.fields[name] = self._field(name, title, choices.get(name))
                field.setToolTip(plain.tooltip(tip))
                plain.add_field(self.form, title, field)
        for field in (self.method, *self.fields.values()):
            field.setMinimumWidth(100)

    def _field(self, name: str, title: str, values: Sequence[str] | None) -> Field:
        if values or name == "prior":
            box = choice(title, {one: _WORDS.get(one, one.capitalize()) for one in values or ()})
            if not values:
                box.setEditable(True)
                box.addItems(["counts", "uniform"])
                edit = box.lineEdit()
                assert edit is not None
                edit.editingFinished.connect(partial(self._on_typed, edit))
            box.activated.connect(self._on_changed)
            return box
        number: QSpinBox | QDoubleSpinBox
        if name in _RANGES:
            number = spin(title, *_RANGES[name], 1)
        else:
            number = Decimal(title, 0, *((0.5, 0.001) if name == "zero" else (1e9, 0.5)))
        number.valueChanged.connect(self._on_changed)
        return number

    def fill(
        self, methods: Mapping[str, str], method: str, values: Mapping[str, Any] | None
    ) -> None:
        """Without `values`, the settings stay, but for priors, which may name other classes."""
        self.blockSignals(True)
        self.method.clear()
        for key, title in methods.items():
            self.method.addItem(title, key)
        self.method.setCurrentIndex(max(self.method.findData(method), 0))
        for name, value in (values or {"prior": "counts"}).items():
            if name in self.fields:
                self.put(name, value)
        self.blockSignals(False)

    def put(self, name: str, value: Any) -> None:
        field = self.fields[name]
        field.blockSignals(True)
        if isinstance(field, QComboBox) and field.isEditable():
            field.setCurrentText(setting(value))
        elif isinstance(field, QComboBox):
            field.setCurrentIndex(field.findData(value))
        else:
            field.setValue(value)
        field.blockSignals(False)
        self._on_changed()

    def values(self) -> dict[str, Any]:
        """Of all methods. A prior that cannot be read raises `TextclfError`."""
        return {name: _value(field) for name, field in self.fields.items()}

    def _on_typed(self, edit: QLineEdit) -> None:
        """The box itself reports a new text on Enter, but not when the focus leaves it."""
        if edit.isModified():
            edit.setModified(False)
            self._on_changed()

    def _on_changed(self) -> None:
        used = set(self._uses[self.method.currentData()])
        if "index" in used and _value(self.fields["index"]) == "scan":
            used.remove("leaf_size")
        if "zero" in used and _value(self.fields["smoothing"]):
            used.remove("zero")
        for name, field in self.fields.items():
            self.form.setRowVisible(field, name in used)
        self.changed.emit()


def _value(field: Field) -> Any:
    if not isinstance(field, QComboBox):
        return field.value()
    return parse_prior(field.currentText()) if field.isEditable() else field.currentData()
