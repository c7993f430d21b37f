"""k nearest neighbours by the cosine of term vectors."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from textclf.models.ball_tree import BallTree, Nearest
from textclf.models.base import NO_CLASS, Evidence, Examples, Scores, Setup, Voter, resized
from textclf.models.priors import log_priors
from textclf.progress import Progress, silent
from textclf.sparse import Array, Rows


@dataclass
class Neighbours:
    tree: BallTree
    # Smoothed idf at the last settling: the live one would move every point at each label.
    # The last value serves all terms beyond it, which no example had.
    idf: Array
    classes: Array  # by id
    sizes: Array  # examples per class

    @classmethod
    def fit(cls, examples: Examples, setup: Setup, progress: Progress = silent) -> "Neighbours":
        """Examples without a class count towards the idf only."""
        used, counted = examples.counts.frequencies()
        frequencies = np.zeros(used.max(initial=-1) + 2)
        frequencies[used] = counted
        idf = np.log((1 + len(examples)) / (1 + frequencies)) + 1
        model = cls(BallTree(), idf.astype(np.float32), np.empty(0, np.int16), np.empty(0, int))
        model.learn(examples.without_features().labelled(), setup, progress)
        return model

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Neighbours":
        return cls(BallTree.from_arrays(arrays), arrays["idf"], arrays["classes"], arrays["sizes"])

    def arrays(self) -> dict[str, Array]:
        return self.tree.arrays() | {"idf": self.idf, "classes": self.classes, "sizes": self.sizes}

    def vectors(self, counts: Rows, setup: Setup) -> Rows:
        def weights(block: Rows) -> Array:
            if setup.settings.vectors != "tfidf":
                return block.values
            logs = np.log(block.values, dtype=np.float32)
            weighted: Array = (1 + logs) * self.idf.take(block.columns, mode="clip")
            return weighted

        return counts.with_values(counts.by_entry(weights, np.float32))

    def learn(self, examples: Examples, setup: Setup, progress: Progress = silent) -> None:
        vectors = self.vectors(examples.counts, setup)
        self.tree.insert(vectors, examples.ids, examples.hashes, progress)
        self.classes = resized(
            self.classes, max(len(self.classes), examples.ids.max(initial=0) + 1)
        )
        self.classes[examples.ids] = examples.classes
        self._resize(examples, setup, 1)

    def unlearn(self, examples: Examples, setup: Setup) -> None:
        self.tree.remove(examples.ids)
        self._resize(examples, setup, -1)

    def _resize(self, examples: Examples, setup: Setup, sign: int) -> None:
        change = np.bincount(examples.classes, minlength=len(setup.names))
        self.sizes = resized(self.sizes, len(setup.names)) + sign * change

    def nearest(self, examples: Examples, setup: Setup, families: Array | None = None) -> Nearest:
        """With `families`, a number by id, an example's whole family is left out with it."""
        own = examples.ids if families is None else families[examples.ids]
        skipped = np.where(examples.classes == NO_CLASS, -1, own)
        return self.tree.search(
            self.vectors(examples.counts, setup), setup.settings.k, skipped, families
        )

    def votes(self, examples: Examples, setup: Setup, families: Array | None = None) -> Array:
        """Each class's share of the vote."""
        nearest = self.nearest(examples, setup, families)
        return self._by_class(nearest, vote_shares(nearest, setup), len(setup.names))

    def _by_class(self, nearest: Nearest, amounts: Array, classes: int) -> Array:
        totals = np.zeros((len(amounts), classes))
        rows, places = np.nonzero(nearest.ids >= 0)
        np.add.at(totals, (rows, self.classes[nearest.ids[rows, places]]), amounts[rows, places])
        return totals

    def _scores(self, examples: Examples, nearest: Nearest, shares: Array, setup: Setup) -> Scores:
        priors = log_priors(self.sizes, examples.classes, setup)
        with np.errstate(divide="ignore"):
            values = np.log(self._by_class(nearest, shares, len(setup.names)))
        values[np.isnan(priors)] = np.nan
        closeness = self._by_class(nearest, nearest.similarities, len(setup.names))
        return Scores(values, priors, closeness)

    def score(self, examples: Examples, setup: Setup) -> Scores:
        nearest = self.nearest(examples, setup)
        return self._scores(examples, nearest, vote_shares(nearest, setup), setup)

    def explain(self, example: Examples, setup: Setup) -> Evidence:
        """Each vote is divided among the terms by their parts of that neighbour's similarity."""
        nearest = self.nearest(example, setup)
        shares = vote_shares(nearest, setup)
        query = self.vectors(example.counts, setup)
        weights = np.zeros((len(query.columns), len(setup.names)))
        voters = [
            Voter(int(id_), int(self.classes[id_]), float(similarity), float(share))
            for id_, similarity, share in zip(
                nearest.ids[0], nearest.similarities[0], shares[0], strict=True
            )
            if id_ >= 0
        ]
        for voter in voters:
            products = self.tree.weights(voter.id, query.columns) * query.values
            weights[:, voter.class_] += voter.share * products / products.sum()
        scores = self._scores(example, nearest, shares, setup)
        return Evidence(scores, np.zeros(len(setup.names)), weights, voters=voters)


def vote_shares(nearest: Nearest, setup: Setup) -> Array:
    """Each neighbour's part of the vote: equal, or by 1 / distance, where copies decide alone."""
    votes = (nearest.ids >= 0).astype(float)
    if setup.settings.votes == "closeness":
        copies = nearest.similarities == 1
        distances = np.where(copies, 1, 1 - nearest.similarities)
        votes = np.where(copies.any(1, keepdims=True), copies, votes / distances)
    shares: Array = votes / np.maximum(votes.sum(1, keepdims=True), 1)
    return shares
