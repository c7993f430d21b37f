"""The verdicts of all messages as arrays by id, from which lists and counts follow at once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from textclf.display import counted
from textclf.models.base import NO_CLASS
from textclf.models.verdicts import Verdicts, log_odds, softmax
from textclf.sparse import Array
from textclf.store.log import Mark
from textclf.workspace.learned.state import State

# The arrays of a survey, and what each holds for a message without a verdict.
_BLANKS: dict[str, np.generic] = {
    "classes": np.int16(NO_CLASS),
    "confidence": np.float64("nan"),
    "unsure": np.False_,
    "by_rule": np.False_,
    "odds": np.float32("nan"),
    "fresh": np.False_,
    "present": np.False_,
    "unlabelled": np.False_,
}


class Guess(NamedTuple):
    label: str
    confidence: float
    unsure: bool
    by_rule: bool = False

    @property
    def unverified(self) -> bool:
        """A rule allows a sender whom the mail server did not confirm, which must be shown."""
        return self.by_rule and self.unsure


class Move(NamedTuple):
    label: str
    ids: tuple[int, ...]

    @property
    def summary(self) -> str:
        return f"{counted(len(self.ids), 'message')} moved to {self.label}"


@dataclass(frozen=True, eq=False)
class Survey:
    """Never changed once it has been handed out, so threads and processes may share it."""

    mark: Mark
    settled_at: int  # of the model that judged
    names: tuple[str, ...]  # by class number
    classes: Array
    confidence: Array
    unsure: Array
    by_rule: Array
    # The model's log odds of each class against the rest, which do not saturate as posteriors do.
    odds: Array  # NaN where it has no opinion
    fresh: Array  # judged under the labels at `mark`, not carried over from an earlier survey
    present: Array
    unlabelled: Array

    @classmethod
    def blank(cls) -> "Survey":
        arrays = {name: np.full(0, blank) for name, blank in _BLANKS.items()}
        return cls(Mark(), 0, (), **arrays | {"odds": arrays["odds"].reshape(0, 0)})

    @classmethod
    def from_arrays(cls, mark: Mark, arrays: Mapping[str, Array]) -> "Survey":
        by_id = {name: arrays[name] for name in _BLANKS}
        return cls(mark, int(arrays["settled_at"][0]), (), **by_id)

    def arrays(self) -> dict[str, Array]:
        by_id = {name: getattr(self, name) for name in _BLANKS}
        return by_id | {"settled_at": np.array([self.settled_at])}

    def __len__(self) -> int:
        return len(self.classes)

    @property
    def revision(self) -> int:
        return self.mark.position

    @property
    def pending(self) -> int:
        """How many messages have an older verdict, or none."""
        return int(np.count_nonzero(self.present & ~self.fresh))

    def guess(self, id_: int) -> Guess | None:
        if not 0 <= id_ < len(self) or self.classes[id_] == NO_CLASS:
            return None
        name = self.names[self.classes[id_]]
        flags = bool(self.unsure[id_]), bool(self.by_rule[id_])
        return Guess(name, float(self.confidence[id_]), *flags)

    def odds_for(self, number: int, junk: int | None) -> Array:
        """What a list ranks by. Blocked mail comes last but as junk, and NaN is no verdict yet."""
        odds = self.odds[:, number]
        is_blocked = self.by_rule & (self.classes == junk) & (number != junk)
        return np.where(is_blocked | (np.isnan(odds) & (self.classes != NO_CLASS)), -np.inf, odds)

    def moves_since(self, earlier: "Survey") -> list[Move]:
        """The unlabelled messages whose guess has changed, by new class, the most first."""
        both = slice(min(len(self), len(earlier)))
        now, then = self.classes[both], earlier.classes[both]
        moved = (now != then) & (now != NO_CLASS) & (then != NO_CLASS)
        ids = np.flatnonzero(moved & self.unlabelled[both] & earlier.unlabelled[both])
        moves = (
            Move(self.names[number], tuple(ids[now[ids] == number].tolist()))
            for number in np.unique(now[ids])
        )
        return sorted(moves, key=lambda move: -len(move.ids))

    def fitted(self, size: int, names: tuple[str, ...], copy: bool = False) -> "Survey":
        """For so many ids and these classes. New messages and deleted classes have no verdict."""
        if size == len(self) and names == self.names and not copy:
            return self
        arrays = {}
        for name in _BLANKS:
            old = getattr(self, name)
            arrays[name] = np.full((size, len(names))[: old.ndim], _BLANKS[name])
            shared = tuple(map(slice, map(min, old.shape, arrays[name].shape)))
            arrays[name][shared] = old[shared]
        gone = ~np.isin(arrays["classes"], np.flatnonzero(list(map(bool, names))))
        for name in ("classes", "confidence", "unsure"):
            arrays[name][gone] = _BLANKS[name]
        return Survey(self.mark, self.settled_at, names, **arrays)

    def continued(self, state: State, settled_at: int, present: Array, holds: bool) -> "Survey":
        """A copy to `record` in. Unless its verdicts still hold, they all await new ones."""
        copy = self.fitted(len(present), state.setup.names, copy=True)
        return replace(
            copy,
            mark=state.mark,
            settled_at=settled_at,
            fresh=copy.fresh & (holds and settled_at == self.settled_at),
            present=present,
            unlabelled=present & (state.labels == NO_CLASS),
        )

    def record(self, ids: Array, verdicts: Verdicts) -> None:
        judged = verdicts.classes != NO_CLASS
        self.classes[ids], self.fresh[ids] = verdicts.classes, True
        self.unsure[ids] = verdicts.unsure & judged
        shares = verdicts.posteriors[np.arange(len(ids)), verdicts.classes]
        self.confidence[ids] = np.where(judged, shares, np.nan)
        self.odds[ids] = _all_log_odds(verdicts.scores)
        self.by_rule[ids] = verdicts.rulings.astype(bool)


def _all_log_odds(scores: Array) -> Array:
    """`log_odds` for every class, in time that is linear in their number."""
    logs = np.where(np.isnan(scores), -np.inf, scores)
    rows, best, shares = np.arange(len(logs)), logs.argmax(1), softmax(logs)
    with np.errstate(divide="ignore", invalid="ignore"):
        odds: Array = logs - logs.max(1, keepdims=True) + np.log(shares.max(1, keepdims=True))
        odds -= np.log1p(-shares)
    odds[rows, best] = log_odds(scores, best)  # the only share that may round to 1
    odds[logs == -np.inf] = -np.inf
    odds[np.isnan(scores)] = np.nan
    return odds
