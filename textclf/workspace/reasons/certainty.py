"""What the user's risk means for their own mail."""

import math
from dataclasses import dataclass

import numpy as np

from textclf.display import percent
from textclf.models.base import NO_CLASS
from textclf.models.combined import Combined
from textclf.models.risk import Record
from textclf.progress import Progress
from textclf.store import messages
from textclf.workspace.learned.learning import Learning
from textclf.workspace.learned.state import State
from textclf.workspace.organising import junk
from textclf.workspace.organising.ways import Ways

_FEW = 0.5  # a share of sure verdicts that calls for a reason
_HIGHER_RISKS = (0.01, 0.02, 0.05, 0.1, 0.2)
_NAMED = 3  # messages


@dataclass(frozen=True)
class Certainty:
    risk: float
    junk: str | None  # the junk class, if it has examples
    threshold: float | None  # the posterior that a sure verdict exceeds; None if none can be sure
    share_sure: float  # of the junk, or without it of all verdicts
    examples: int  # that the threshold rests on

    @property
    def promise(self) -> str:
        one_in = f"{1 / self.risk:,.0f}"
        if self.junk is None:
            return f"At most 1 sure verdict in {one_in} is wrong."
        return f"At most 1 good message in {one_in} is surely called {self.junk}."

    @property
    def outcome(self) -> str:
        if self.threshold is None and self.junk is None:
            return "Without labels in a junk class, no verdict is sure yet at this risk."
        if self.threshold is None:
            return "There are too few labels for any such verdict to be sure."
        what = f"of {self.junk}" if self.junk else "of verdicts"
        return f"About {percent(self.share_sure)} {what} is then sure."


def _record(learning: Learning, state: State, progress: Progress) -> Record:
    model = learning.model(state.using(model="combined"), progress)
    assert isinstance(model, Combined)
    return model.record


def certainty(learning: Learning, state: State, progress: Progress) -> Certainty:
    record, risk = _record(learning, state, progress), state.settings.risk
    odds = record.threshold(risk)
    return Certainty(
        risk,
        None if record.junk == NO_CLASS else state.setup.names[record.junk],
        None if math.isinf(odds) else 1 / (1 + math.exp(-odds)),
        record.share_sure(risk),
        round(record.evidence),
    )


def why_unsure(learning: Learning, state: State, progress: Progress, ways: Ways) -> list[str]:
    record, risk = _record(learning, state, progress), state.settings.risk
    if (share := record.share_sure(risk)) >= _FEW:
        return []
    lines = [junk.advice(learning.database, ways)]
    if record.junk != NO_CLASS and math.isfinite(record.threshold(risk)):
        lines += _like_junk(learning, state.using(model="combined"), record.junk, progress, ways)
    shares = {one: record.share_sure(one) for one in _HIGHER_RISKS if one > risk}
    if better := [one for one in shares if shares[one] > share]:
        higher = next((one for one in better if shares[one] >= _FEW), better[-1])
        what = "verdicts" if record.junk == NO_CLASS else state.setup.names[record.junk]
        lines.append(
            f"If more mistakes are acceptable, {ways.to_risk(higher)} makes"
            f" about {percent(shares[higher])} of {what} sure."
        )
    return list(filter(None, lines))


def _like_junk(
    learning: Learning, state: State, junk: int, progress: Progress, ways: Ways
) -> list[str]:
    """Sure junk must outscore nearly all good mail, so one wrong label can hold it back."""
    good, name = state.labelled[state.labels[state.labelled] != junk], state.setup.names[junk]
    odds = learning.verdicts(state, good, progress, ruled=False).log_odds(name)
    first = np.argsort(-odds, kind="stable")[:_NAMED]
    if not len(ids := good[first[odds[first] > 0]]):
        return []
    return [
        f"These are labelled as good but look like {name}. One such label, if it is wrong, keeps"
        f" much {name} unsure; {ways.to_doubtful()} has more.",
        *(
            ways.to_message(one.id, state.setup.names[state.labels[one.id]], one.title[:60])
            for one in messages.summaries(learning.database, ids)
        ),
    ]
