"""Compares models on messages or on a table: the choices above, and the results below."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QGridLayout, QWidget

from textclf.display import counted
from textclf.errors import TextclfError
from textclf.gui.backend.hub import Hub
from textclf.gui.evaluation.computed import Computed
from textclf.gui.evaluation.entrants import Entrants, VariantDialog
from textclf.gui.evaluation.protocol import ProtocolChoice
from textclf.gui.evaluation.results import Results, Tuning
from textclf.gui.evaluation.sheets import RowsDialog
from textclf.gui.evaluation.subject import Run, Subject
from textclf.gui.mail.listings import Subset
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import Folding, column, panel, row
from textclf.gui.widgets.notices import Banner, button_for
from textclf.progress import Progress
from textclf.workspace import Workspace, reports
from textclf.workspace.reports import Comparison, Sheet


class Bench(QWidget):
    adopted = Signal(str, object)  # a setting, and its value
    started = Signal()
    finished = Signal()

    def __init__(self, hub: Hub, of_mail: bool) -> None:
        super().__init__()
        self._hub = hub
        self._subject: Subject | None = None
        self._shown: Run | None = None
        self._tuned: dict[str, float] = {}
        self.entrants, self.protocol = Entrants(), ProtocolChoice(of_mail)
        self.results = Results(hub, of_mail)
        self.warnings, self.twins = Banner(), Banner("List them", self._list_twins)
        self.staleness = Banner("Evaluate again", self.evaluate)
        self.notices = column(self.staleness, self.warnings, self.twins)
        content = panel(column(self.notices, self.results, grow=self.results))
        self.outcome = Computed(hub.evaluator, content, "Cannot evaluate")

        run = plain.action("&Evaluate", self, self.evaluate, "F9")
        variant = plain.action("Add a &variant…", self, self._add_variant, "F8")
        self._save = plain.action("Save the &report…", self, self._pick_report, "Ctrl+Shift+S")
        self._adopt = plain.action("&Adopt the best setting", self, self._adopt_shown, "Ctrl+F9")
        corner = plain.action(
            "Only the best &corner", self, self.results.corner.toggle, "Alt+Shift+Z"
        )
        self.menu_actions: list[QAction] = [
            run,
            variant,
            *self.protocol.actions_,
            corner,
            self._adopt,
            self._save,
        ]
        self.run_button, self._save_button = button_for(run), button_for(self._save)
        self.run_button.setDefault(True)
        controls = QGridLayout()
        controls.setContentsMargins(20, 8, 12, 8)
        controls.setSpacing(8)
        controls.setColumnStretch(1, 1)
        controls.addWidget(plain.label("Compare"), 0, 0)
        controls.addLayout(row(self.entrants, button_for(variant), grow=self.entrants), 0, 1)
        by = plain.label("with 0-R by")
        by.setMinimumHeight(self.run_button.sizeHint().height())
        controls.addWidget(by, 1, 0, Qt.AlignmentFlag.AlignTop)
        second = Folding(row(self.protocol), row(None, self._save_button, self.run_button))
        controls.addWidget(second, 1, 1)
        self.setLayout(column(controls, self.outcome, grow=self.outcome))
        self.setFocusProxy(self.run_button)

        self.results.count_chosen.connect(self._list)
        self.results.adopted.connect(self._on_adopted)
        self.results.currentChanged.connect(self._enable_actions)

    def begin(self, subject: Subject, ticked: set[str]) -> None:
        """With other rows, so the results go."""
        self._subject, self._shown, self._tuned = subject, None, {}
        self.entrants.offer(subject, ticked)
        self.results.rest()
        self.outcome.say(
            "How good are the models?",
            f"Tick some and press Evaluate. Each {subject.noun} is judged by a model that has not"
            " seen it.\n0-R, which always gives the same answer, is the figure to beat.",
        )
        self._enable_actions()

    def follow(self, subject: Subject) -> None:
        """With other settings or labels, so the results stay, and are marked as old."""
        self._subject = subject
        if self._shown and self._shown.subject != subject:
            self.staleness.say("These results are from before the latest change.")
        else:
            self.staleness.hide()

    def evaluate(self) -> None:
        assert self._subject
        self.started.emit()
        self.results.rest()
        self._shown = None
        self._enable_actions()
        try:
            if not (entrants := self.entrants.ticked):
                raise TextclfError("Tick at least one model to compare.")
            run = Run(self._subject, entrants, *self.protocol.chosen())
        except TextclfError as error:
            self.outcome.say("Cannot evaluate", str(error))
            return
        self.outcome.say("")
        self.outcome.want(partial(_compare, run, dict(self._tuned)), partial(self._show, run))

    def _show(self, run: Run, comparison: Comparison) -> None:
        assert self._subject
        self._shown = run
        self.results.show_comparison(run, comparison)
        has_twins = comparison.near_duplicates is not None and len(comparison.near_duplicates) > 0
        self.warnings.hide()
        self.twins.hide()
        if comparison.warnings:
            (self.twins if has_twins else self.warnings).say(f"⚠  {' '.join(comparison.warnings)}")
        self.follow(self._subject)
        self._enable_actions()
        self.finished.emit()

    def _enable_actions(self) -> None:
        self._save.setEnabled(bool(self._shown))
        self._save_button.setEnabled(bool(self._shown))
        self._adopt.setEnabled(
            bool(self._shown) and isinstance(self.results.currentWidget(), Tuning)
        )

    def _add_variant(self) -> None:
        assert self._subject
        self.started.emit()
        VariantDialog(self._subject, self.entrants, self).open()

    def _adopt_shown(self) -> None:
        if isinstance(tuning := self.results.currentWidget(), Tuning) and tuning.isVisible():
            tuning.adopt()

    def _on_adopted(self, setting: str, value: float) -> None:
        self._tuned[setting] = value
        self.adopted.emit(setting, value)

    def _list_twins(self) -> None:
        comparison = self.results.comparison
        if comparison and comparison.near_duplicates is not None:
            self._list("With a near-duplicate", comparison.near_duplicates.tolist())

    def _list(self, title: str, ids: list[int]) -> None:
        comparison = self.results.comparison
        assert comparison
        assert self._subject
        if comparison.originals is None:
            self._hub.list_wanted.emit(Subset(title, frozenset(ids)))
            return
        count = counted(len(ids), self._subject.noun)

        def show(sheet: Sheet) -> None:
            RowsDialog(sheet, count, self).open()

        self._hub.errands.submit(lambda _: comparison.listed(title, ids), show, self._hub.report)

    def _pick_report(self) -> None:
        comparison, results = self.results.comparison, self.results
        assert comparison
        assert self._shown
        title = f"Evaluation of {self._shown.subject.name}"
        more, within = results.further_plots, results.precision
        if name := QFileDialog.getSaveFileName(self, "Save the report", "report.html", "*.html")[0]:
            self._hub.errands.submit(
                lambda _: reports.save_report(name, title, comparison, more, within),
                lambda _: self._hub.news.emit(f"Saved the report as {Path(name).name}"),
                self._hub.report,
            )


def _compare(
    run: Run, tuned: Mapping[str, float], workspace: Workspace, progress: Progress
) -> Comparison:
    subject, models = run.subject, run.models()
    if run.test is None:
        comparison = subject.engine(workspace).compare(models, run.plan, progress)
    else:
        comparison = subject.test(workspace, run, progress)
    # A test file is the only one whose rows no sweep has seen.
    if not isinstance(run.test, Path):
        chosen = [
            f"{setting} = {value:g}"
            for setting, value in tuned.items()
            if any(
                setting in subject.uses[one.method] and getattr(model, setting) == value
                for one, model in zip(run.entrants, models, strict=True)
            )
        ]
        comparison = replace(comparison, tuned=chosen)
    # The figures are kept once computed, and that should not happen on the window's thread.
    comparison.as_json()
    return comparison
