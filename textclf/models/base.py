"""What every model takes and gives."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self

import numpy as np

from textclf.progress import Progress, silent
from textclf.settings import Settings
from textclf.sparse import Array, Rows
from textclf.terms.sketches import BINS, EMPTY

NO_CLASS = -1


@dataclass(frozen=True)
class Examples:
    """Messages as the models see them.

    A model that scores an example with a class takes it for one that it has learned, and leaves
    it out.
    """

    counts: Rows
    ids: Array
    classes: Array
    hashes: Array  # of the content: they break ties in a way that no order of arrival affects
    sketches: Array  # to find near-duplicates by
    times: Array  # of arrival, or NaN; never learned from
    features: tuple[Rows, ...] = ()  # the margin learner's, by group, if a model needs them
    original: "Examples | None" = None  # what was learned, if this is one edited message

    @classmethod
    def new(cls, counts: Rows, features: tuple[Rows, ...] = ()) -> "Examples":
        """Messages that no model has learned."""
        count = len(counts)
        missing, blank = np.full(count, NO_CLASS), np.full((count, BINS), EMPTY, np.uint16)
        return cls(
            counts,
            missing,
            missing,
            np.zeros(count, np.int64),
            blank,
            np.full(count, np.nan),
            features,
        )

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: Array) -> "Examples":
        return Examples(
            self.counts.take(rows),
            self.ids[rows],
            self.classes[rows],
            self.hashes[rows],
            self.sketches[rows],
            self.times[rows],
            tuple(group.take(rows) for group in self.features),
        )

    def blocks(self, size: int) -> Iterator["Examples"]:
        if 0 < len(self) <= size:
            yield self
            return
        for first in range(0, len(self), size):
            yield self.take(np.arange(first, min(first + size, len(self))))

    def chunks(self, entries: int) -> Iterator[tuple[slice, "Examples"]]:
        """Consecutive blocks with about so many entries of counts."""
        for rows, _ in self.counts.chunks(entries):
            whole = rows == slice(0, len(self))
            yield rows, self if whole else self.take(np.arange(rows.start, rows.stop))

    def without_features(self) -> "Examples":
        return replace(self, features=())

    def labelled(self) -> "Examples":
        has_class = self.classes != NO_CLASS
        return self if has_class.all() else self.take(np.flatnonzero(has_class))

    def unlabelled(self) -> "Examples":
        return self.relabelled(np.full(len(self), NO_CLASS))

    def relabelled(self, classes: Array) -> "Examples":
        original = self.original.relabelled(classes) if self.original else None
        return replace(self, classes=classes, original=original)


@dataclass(frozen=True)
class Setup:
    """The settings, and the classes that they speak of. A class's number indexes `names`."""

    settings: Settings
    names: tuple[str, ...]
    junk: int | None = None

    def with_settings(self, **changes: Any) -> "Setup":
        return replace(self, settings=replace(self.settings, **changes))

    @property
    def ham(self) -> int | None:
        """The class that says "not junk", and no more."""
        folded = [name.casefold() for name in self.names]
        return folded.index("ham") if "ham" in folded and folded.index("ham") != self.junk else None


@dataclass(frozen=True)
class Scores:
    """Natural logarithms, one row per example and one column per class.

    Minus infinity is a probability of zero, and NaN a class that has no examples.
    """

    values: Array
    log_priors: Array
    preference: Array | None = None  # decides between equal scores
    sure_as: Array | None = None  # the class that it is safe to act on, if the model knows


@dataclass(frozen=True)
class Voter:
    id: int
    class_: int
    similarity: float
    share: float


@dataclass(frozen=True)
class Evidence:
    """The scores of one example, split into a base and a weight per term and class."""

    scores: Scores
    base: Array
    weights: Array  # for each entry of the example's counts
    features: list[Array] = field(default_factory=list)  # and for each entry of its features
    witnesses: dict[str, Array] = field(default_factory=dict)  # the same weights, summed by model
    voters: list[Voter] = field(default_factory=list)


class Model(Protocol):
    @classmethod
    def fit(cls, examples: Examples, setup: Setup, progress: Progress = silent) -> Self:
        """The settled model of these examples."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self: ...

    def arrays(self) -> dict[str, Array]:
        """All the state of a model that has just been fitted."""

    def learn(self, examples: Examples, setup: Setup) -> None:
        """A bounded update."""

    def unlearn(self, examples: Examples, setup: Setup) -> None: ...

    def score(self, examples: Examples, setup: Setup) -> Scores: ...

    def explain(self, example: Examples, setup: Setup) -> Evidence: ...


def nested(name: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {f"{name}.{key}": array for key, array in arrays.items()}


def within(arrays: Mapping[str, Array], name: str) -> dict[str, Array]:
    prefix = f"{name}."
    return {key.removeprefix(prefix): one for key, one in arrays.items() if key.startswith(prefix)}


def resized(array: Array, *shape: int) -> Array:
    """A writeable array of at least this shape, with zeros for new ids and classes."""
    if array.shape == shape and array.flags.writeable:
        return array
    grown = np.zeros(shape, array.dtype)
    grown[tuple(map(slice, array.shape))] = array
    return grown


def without_own(per_class: Array, own_classes: Array, amounts: Array | int) -> Array:
    """One row of totals per example, less what the example itself put into its class."""
    is_own = own_classes[:, None] == np.arange(len(per_class))
    totals: Array = per_class - is_own * np.reshape(amounts, (-1, 1))
    return totals
