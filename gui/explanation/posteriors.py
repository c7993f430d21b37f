"""The models' posteriors side by side."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent

from textclf import display
from textclf.gui.backend.snapshot import Snapshot
from textclf.gui.widgets.cells import RIGHT, Cell, Look
from textclf.gui.widgets.tables import Column, RecordTable
from textclf.settings import MODELS
from textclf.workspace import Explanation, Verdict

_MOST_ROWS = 4
_BAR, _NARROWEST_BAR, _NARROWEST_NAME = 92, 74, 84


class PosteriorTable(RecordTable[str]):
    def __init__(self) -> None:
        super().__init__("Posteriors", narrowest=_NARROWEST_NAME)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.make_passive()

    def show_opinions(self, opinions: Mapping[str, Explanation | None], snapshot: Snapshot) -> None:
        """The first model decides. One that has not answered yet has None."""
        deciding = next(iter(opinions.values()))
        assert deciding is not None
        keys = {class_.name: class_.key for class_ in snapshot.status.classes}
        columns: list[Column[str]] = [
            Column(
                "Class",
                lambda name: Cell(
                    name, name, Look.DOT, snapshot.colour(name), key=keys.get(name, "")
                ),
            )
        ]
        for model, opinion in opinions.items():
            verdict = opinion.verdict if opinion else None
            if model == "bayes" and snapshot.settings.is_textbook:
                tip = "The prior times P(word | class) for every known word"
                columns.append(Column("Bayes product", partial(_product, verdict), RIGHT, tip))
            role = "which decides" if opinion is deciding else "for comparison"
            tip = f"The posteriors of {MODELS[model]}, {role}"
            columns.append(Column(MODELS[model], partial(_bar, verdict, snapshot), RIGHT, tip))
        self.fill(columns, deciding.verdict.ranking)
        self.fit_height(_MOST_ROWS)

    def fit_columns(self) -> None:
        """The bars narrow with the pane, which stays wide enough for all of them."""
        bars = range(1, len(self.rows.columns))
        needs = [max(_NARROWEST_BAR, self.horizontalHeader().sectionSizeHint(at)) for at in bars]
        scrolls = len(self.rows.records) > _MOST_ROWS
        edges = 2 * self.frameWidth() + scrolls * self.verticalScrollBar().sizeHint().width()
        self.setMinimumWidth(_NARROWEST_NAME + sum(needs) + edges)
        spare = max(0, self.viewport().width() - _NARROWEST_NAME - sum(needs))
        for at, need in zip(bars, needs, strict=True):
            self.setColumnWidth(at, min(max(need, _BAR), need + spare // len(needs)))
        self._take_up_slack()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()


def _bar(verdict: Verdict | None, snapshot: Snapshot, name: str) -> Cell:
    if verdict is None:
        return Cell("learning…", align=RIGHT, muted=True)
    share, colour = verdict.posteriors.get(name), snapshot.colour(name)
    chosen = name == verdict.label
    return Cell(display.percent(share), "", Look.BAR, colour, share or 0, RIGHT, bold=chosen)


def _product(verdict: Verdict | None, name: str) -> Cell:
    if verdict is None or name not in verdict.scores:
        return Cell()
    return Cell(display.product(verdict.scores[name]), align=RIGHT)
