"""What evaluations of messages and of tables share: plots, the report, and used test sets."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import xxhash

from textclf.evaluation.comparison import Comparison, class_sheet, confusion_sheet
from textclf.evaluation.curves import plots, precision_recall, ranked_classes, reliability, roc
from textclf.evaluation.exhibits import Line, Plot, Sheet, number
from textclf.evaluation.protocols import Plan
from textclf.evaluation.report import Regression
from textclf.evaluation.statistics import rows_needed
from textclf.evaluation.tuning import SWEEPS, Sweep, swept_values, tabulated
from textclf.workspace.core import PathLike

__all__ = [
    "SWEEPS",
    "Comparison",
    "Line",
    "Plan",
    "Plot",
    "Regression",
    "Sheet",
    "Sweep",
    "class_sheet",
    "confusion_sheet",
    "note_use",
    "number",
    "plots",
    "precision_recall",
    "ranked_classes",
    "reliability",
    "roc",
    "rows_needed",
    "save_report",
    "swept_values",
    "tabulated",
]


def save_report(
    path: PathLike,
    title: str,
    comparison: Comparison,
    more: Sequence[Plot] = (),
    within: float = 0.01,
) -> None:
    """Writes one HTML file. `more` are sweeps' plots and learning curves."""
    from textclf.evaluation.html import page

    Path(path).write_text(page(title, comparison, more, within), encoding="utf-8")


def note_use(folder: Path, rows: Iterable[bytes]) -> int:
    """Records a use of the test set with these rows, and says how many came before it."""
    mark, earlier = xxhash.xxh3_128_hexdigest(b"".join(sorted(rows))).encode(), 0
    # A folder that cannot be written must not cost the user a finished evaluation.
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (folder / "used-test-sets").open("a+b") as file:
            file.seek(0)
            earlier = file.read().count(mark)
            file.write(mark + b"\n")
    return earlier
