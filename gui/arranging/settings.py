"""The risk, and the settings of the models."""

from dataclasses import replace
from functools import partial
from operator import methodcaller

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QComboBox,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from textclf import display
from textclf.errors import TextclfError
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import Newest
from textclf.gui.certainty import LEAST_RISK_ONE_IN, one_in, why_unsure
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import row
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import Dialog, line_edit
from textclf.settings import LARGEST_K, STEMMING_LANGUAGES, Settings, parse_prior
from textclf.workspace import Certainty

_TYPING_MS = 250
_CHOICES = {
    "votes": ("&Votes of kNN", {"closeness": "Weighted by closeness", "majority": "By majority"}),
    "vectors": ("V&ectors of kNN", {"tfidf": "tf-idf", "counts": "Raw counts"}),
    "terms": ("&Learn from", {"all": "Text, headers and links", "body": "Subject and text only"}),
    "stemming": ("S&temming", {"": "None"} | {one: one.title() for one in STEMMING_LANGUAGES}),
}


class SettingsDialog(Dialog):
    def __init__(self, hub: Hub, parent: QWidget) -> None:
        super().__init__("Settings", parent, "Save")
        self._hub, self._asking = hub, Newest()
        self._shown = hub.snapshot.settings
        self.setMinimumWidth(560)
        self.one_in = QSpinBox(minimum=2, maximum=LEAST_RISK_ONE_IN, singleStep=100)
        self.one_in.setGroupSeparatorShown(True)
        self.one_in.setAccessibleName("Risk: one in how many")
        self.outcome = plain.label(wrap=True, muted=True)
        self.outcome.setMinimumHeight(2 * self.fontMetrics().height())
        self.advice = plain.label(wrap=True)
        self.smoothing = line_edit("Smoothing", "0 for none, 1 for Laplace's")
        self.prior = QComboBox(editable=True)
        self.prior.addItems(["counts", "uniform"])
        self.prior.setAccessibleName("Priors")
        self.k = QSpinBox(minimum=1, maximum=LARGEST_K)
        self.k.setAccessibleName("k")
        self.choices = {
            name: choice(plain.uncaptioned(title), titles)
            for name, (title, titles) in _CHOICES.items()
        }

        form = QFormLayout()
        plain.add_field(form, "&Smoothing of Bayes", self.smoothing)
        plain.add_field(form, "&Priors", self.prior)
        form.addRow("", plain.label("counts, uniform, or such as spam=0.2,ham=0.8", muted=True))
        plain.add_field(form, "&k, the number of neighbours", self.k)
        for name, (title, _) in _CHOICES.items():
            plain.add_field(form, title, self.choices[name])
        status = hub.snapshot.status
        junk = next((c.name for c in status.classes if c.junk and c.name in status.labels), None)
        before, after = (
            ("At most 1 good message in", f"called {plain.shortened(junk, 30)}")
            if junk
            else ("At most 1 sure verdict in", "is wrong")
        )
        self.lay_out(
            plain.label("When is a verdict sure?", scale=1.15),
            row(plain.label(before), self.one_in, plain.label(after), None),
            self.outcome,
            self.advice,
            plain.label("The models", scale=1.15),
            form,
            self.problem,
        )
        defaults = self.buttons.addButton(QDialogButtonBox.StandardButton.RestoreDefaults)
        defaults.setAutoDefault(False)
        self.one_in.setFocus()
        defaults.clicked.connect(self._show_defaults)

        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self._ask_certainty)
        self.one_in.valueChanged.connect(lambda: self._pause.start())
        for edit in (self.smoothing, self.prior.findChild(QLineEdit)):
            assert edit is not None
            edit.textChanged.connect(self._check)
        self.finished.connect(self._asking.drop)
        self.accepted.connect(self._save)
        self._show(self._shown)
        self._ask_certainty()

    def _show_defaults(self) -> None:
        self._show(Settings(model=self._shown.model, ignored=self._shown.ignored))

    def _show(self, settings: Settings) -> None:
        self._shown = settings
        self.one_in.setValue(one_in(settings.risk))
        self.smoothing.setText(display.setting(settings.smoothing))
        self.prior.setEditText(display.setting(settings.prior))
        self.k.setValue(settings.k)
        for name, box in self.choices.items():
            box.setCurrentIndex(box.findData(getattr(settings, name) or ""))

    @property
    def _risk(self) -> float:
        untouched = self.one_in.value() == one_in(self._shown.risk)
        return self._shown.risk if untouched else 1 / self.one_in.value()

    def _wanted(self) -> Settings:
        try:
            smoothing = float(self.smoothing.text().replace(",", "."))
        except ValueError:
            raise TextclfError("Smoothing must be a number, such as 0.01.") from None
        return replace(
            self._shown,
            risk=self._risk,
            smoothing=smoothing,
            prior=parse_prior(self.prior.currentText()),
            k=self.k.value(),
            **{name: box.currentData() or None for name, box in self.choices.items()},  # type: ignore[arg-type]
        )

    def _check(self) -> None:
        try:
            self._wanted()
            self.complain("")
        except TextclfError as error:
            self.complain(str(error))
        self.confirm.setEnabled(not self.problem.text())

    def _ask_certainty(self) -> None:
        self.outcome.setText("Working out how much is then sure…")
        self.advice.clear()
        settings = replace(self._hub.snapshot.settings, risk=self._risk)
        show = partial(self._show_certainty, settings)
        self._asking.ask(self._hub.analyst, methodcaller("certainty", settings), show, self._fail)

    def _show_certainty(self, settings: Settings, certainty: Certainty) -> None:
        self.outcome.setText(
            f"{certainty.outcome} The rest is marked unsure. The risk is an expected rate, from"
            " the Combined model's record on your own labels."
        )
        # Afterwards, since it may judge all the good mail.
        job = partial(why_unsure, settings=settings)
        self._asking.ask(self._hub.analyst, job, self._show_advice, self._hub.report)

    def _show_advice(self, advice: list[str]) -> None:
        self.advice.setText("\n".join(advice))
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _fail(self, error: Exception) -> None:
        self.outcome.setText(str(error))

    def _save(self) -> None:
        self._hub.write(methodcaller("configure", self._wanted()))
