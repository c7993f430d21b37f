"""How the model has improved with the labels, and whether it still does."""

from dataclasses import dataclass, replace

import numpy as np

from textclf.display import counted, percent
from textclf.evaluation.report import Evaluation
from textclf.models.base import NO_CLASS, Examples, Model, Setup
from textclf.models.verdicts import judge
from textclf.progress import Progress, part_of
from textclf.sparse import Array

_FIRST, _POINTS = 10, 8
_SETTLED = 0.01  # of the verdicts, changed by the latest labels
_FEWEST_LABELS = 50
_FEWEST_RANDOM = 5


@dataclass(frozen=True)
class Point:
    labels: int
    accuracy: float | None  # on the random share, once there is one
    interval: tuple[float, float] | None
    changed: float | None  # the share of verdicts that differ from the previous point's


@dataclass(frozen=True)
class Curve:
    points: list[Point]
    random_labels: int

    @property
    def has_levelled_off(self) -> bool:
        changed = self.points[-1].changed if self.points else None
        return (
            changed is not None and changed < _SETTLED and self.points[-1].labels >= _FEWEST_LABELS
        )

    @property
    def advice(self) -> str:
        if len(self.points) < 2 or (last := self.points[-1]).changed is None:
            return "Keep labelling: it is too early to tell how much more will help."
        latest = counted(last.labels - self.points[-2].labels, "label")
        verdict = "More labels have stopped helping" if self.has_levelled_off else "Keep labelling"
        if not self.has_levelled_off and last.changed < _SETTLED:
            return f"Keep labelling: it takes {_FEWEST_LABELS} labels to tell if more will help."
        return f"{verdict}: the last {latest} changed {percent(last.changed)} of the verdicts."

    @property
    def estimate(self) -> str:
        if not self.points or (interval := self.points[-1].interval) is None:
            return "The accuracy will show once more of the queue's random picks have labels."
        return (
            f"About {percent(self.points[-1].accuracy)} right ({percent(interval[0])} to"
            f" {percent(interval[1])}), by {counted(self.random_labels, 'label')} drawn at random."
        )


def learning_curve(
    model_type: type[Model],
    labelled: Examples,
    random: Array,
    watched: Examples,
    setup: Setup,
    progress: Progress,
) -> Curve:
    """`labelled` is in the order of labelling, and `random` gives its rows that chance picked.

    The queue's other picks are the hardest messages, so the accuracy on them would say little.
    """
    count = len(labelled)
    step = max(_FIRST, count // _POINTS)
    sizes = np.arange(count, _FIRST - 1, -step)[::-1]
    fair, points, before = labelled.take(random), [], None
    for done, size in enumerate(sizes.tolist()):
        share = part_of(progress, "Drawing the learning curve", done, len(sizes))
        model = model_type.fit(labelled.take(np.arange(size)), setup, share)
        accuracy = interval = None
        if len(random) >= _FEWEST_RANDOM:
            asked = replace(fair, classes=np.where(random < size, fair.classes, NO_CLASS))
            result = Evaluation(
                "loo", "", setup, fair.ids, fair.classes, judge(model, asked, setup)
            )
            accuracy, interval = result.accuracy, result.interval
        called = judge(model, watched, setup).classes
        comparable = (
            before is not None and len(called) and len(np.unique(labelled.classes[:size])) > 1
        )
        points.append(
            Point(
                size, accuracy, interval, float((called != before).mean()) if comparable else None
            )
        )
        before = called
    return Curve(points, len(random))
