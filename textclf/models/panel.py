"""The three witnesses on one question, and the weights that join them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from textclf.models.base import Evidence, Examples, Scores, Setup, nested, resized, within
from textclf.models.bayes import Bayes
from textclf.models.fusion import WITNESSES, fit_fusion
from textclf.models.margin import Margin
from textclf.models.margin_solver import Folds
from textclf.models.neighbours import Neighbours
from textclf.models.periods import shared_period
from textclf.models.priors import log_priors
from textclf.models.threads import side_by_side
from textclf.progress import Progress
from textclf.sparse import Array, Rows

_SAMPLE = 10_000  # examples that calibrate
_SMOOTHING = 0.05  # fixed, since the fitted weights suit one value, and 0 would veto classes


@dataclass(frozen=True)
class Trial:
    """Out-of-sample scores of the examples that stand for future mail."""

    scores: Array
    classes: Array
    importance: Array  # a family of near-duplicates counts as one example


@dataclass
class Panel:
    margin: Margin
    bayes: Bayes
    knn: Neighbours
    weights: Array  # of the witnesses
    offsets: Array  # by class; they hold what the witnesses miss of the prior
    prior_shift: Array  # from the counted prior to that of the period that all classes cover

    @classmethod
    def fit(
        cls, examples: Examples, margin: Margin, folds: Folds, setup: Setup, progress: Progress
    ) -> tuple["Panel", Trial]:
        """Examples without a class only tell which terms are common."""
        setup, taught, classes = _counted(setup), examples.labelled(), len(setup.names)
        family = folds.family
        current = shared_period(taught.times, taught.classes == setup.junk)
        importance = current / np.maximum(np.bincount(family, current), 1)[family]
        mix = np.bincount(taught.classes, importance, classes)
        prior_shift = np.log(np.maximum(mix, 1) / np.maximum(margin.sizes, 1))
        chosen = np.flatnonzero(current)
        chosen = np.sort(chosen[np.argsort(taught.hashes[chosen], kind="stable")[:_SAMPLE]])
        sample = taught.take(chosen)

        fit_bayes = partial(_bayes_with_folds, taught, folds.fold, chosen)
        with side_by_side(fit_bayes, [setup]) as fitted:
            knn = Neighbours.fit(examples, setup, progress)
            progress("Calibrating", 0, 1)
            family_by_id = np.zeros(taught.ids.max(initial=0) + 1, np.int64)
            family_by_id[taught.ids] = family
            votes = knn.votes(sample, setup, family_by_id)
            bayes, scores = next(fitted)
        inputs = np.stack([folds.held_out[chosen], scores, votes], axis=2)
        weights, offsets = fit_fusion(inputs, sample.classes, importance[chosen])
        trial = Trial(inputs @ weights + offsets, sample.classes, importance[chosen])
        return cls(margin, bayes, knn, weights, offsets, prior_shift), trial

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Panel":
        return cls(
            Margin.from_arrays(within(arrays, "margin")),
            Bayes.from_arrays(within(arrays, "bayes")),
            Neighbours.from_arrays(within(arrays, "knn")),
            *(arrays[name] for name in ("weights", "offsets", "prior_shift")),
        )

    def arrays(self) -> dict[str, Array]:
        arrays = {"weights": self.weights, "offsets": self.offsets, "prior_shift": self.prior_shift}
        for name in WITNESSES:
            arrays |= nested(name, getattr(self, name).arrays())
        return arrays

    def learn(self, examples: Examples, setup: Setup) -> None:
        for witness in (self.margin, self.bayes, self.knn):
            witness.learn(examples, setup)

    def unlearn(self, examples: Examples, setup: Setup) -> None:
        for witness in (self.margin, self.bayes, self.knn):
            witness.unlearn(examples, setup)

    def log_priors(self, examples: Examples, setup: Setup) -> Array:
        shifted = log_priors(self.bayes.sizes, examples.classes, _counted(setup))
        shifted += resized(self.prior_shift, len(setup.names))
        total = np.nansum(np.exp(shifted), axis=1, keepdims=True)
        normalised: Array = shifted - np.log(np.where(total > 0, total, 1))
        return normalised

    def _base(self, priors: Array) -> Array:
        return np.where(np.isnan(priors), np.nan, resized(self.offsets, priors.shape[1]))

    def score(self, examples: Examples, setup: Setup) -> Scores:
        priors = self.log_priors(examples, setup)
        values = self._base(priors) + self.weights[0] * self.margin.margins(
            examples, len(setup.names)
        )
        if self.weights[1]:
            values += self.weights[1] * _bayes_scores(self.bayes, examples, setup)
        if self.weights[2]:
            values += self.weights[2] * self.knn.votes(examples, setup)
        return Scores(values, priors)

    def explain(self, example: Examples, setup: Setup) -> Evidence:
        priors = self.log_priors(example, setup)
        features = [self.weights[0] * part for part in self.margin.split(example, len(setup.names))]
        bayes = self.weights[1] * _bayes_weights(self.bayes, example, setup)
        votes = self.knn.explain(example, setup)
        knn = self.weights[2] * votes.weights
        sums = (np.concatenate(features).sum(0), bayes.sum(0), knn.sum(0))
        base = self._base(priors)
        witnesses = dict(zip(WITNESSES, sums, strict=True))
        scores = Scores(base + sum(sums), priors)
        return Evidence(scores, base[0], bayes + knn, features, witnesses, votes.voters)


def _counted(setup: Setup) -> Setup:
    return setup.with_settings(prior="counts")


def _damped(rows: Rows, known: Array) -> Array:
    """Each term once, over the root of their number: words are far from independent."""
    return rows.spread(1 / np.sqrt(np.maximum(rows.sums(known), 1)))


def _centred(bayes: Bayes, by_class: Array) -> Array:
    present = resized(bayes.sizes, by_class.shape[1]) > 0
    centred: Array = by_class - (by_class @ present / max(present.sum(), 1))[:, None]
    return centred


def _bayes_weights(bayes: Bayes, example: Examples, setup: Setup) -> Array:
    smoothed = setup.with_settings(smoothing=_SMOOTHING)
    return _centred(bayes, bayes.weights(example, smoothed, _damped))


def _bayes_scores(bayes: Bayes, examples: Examples, setup: Setup) -> Array:
    smoothed = setup.with_settings(smoothing=_SMOOTHING)
    return _centred(bayes, bayes.sums(examples, smoothed, _damped))


def _bayes_with_folds(
    taught: Examples, fold_of: Array, chosen: Array, setup: Setup
) -> tuple[Bayes, Array]:
    """The model of all examples, and the chosen ones' scores without their folds."""
    bayes, scores = Bayes.fit(taught, setup), np.zeros((len(chosen), len(setup.names)))
    for fold in np.unique(fold_of[chosen]):
        rows = np.flatnonzero(fold_of[chosen] == fold)
        without = bayes.without(taught.take(np.flatnonzero(fold_of == fold)), setup)
        found = _bayes_scores(without, taught.take(chosen[rows]).unlabelled(), setup)
        scores[rows] = np.where(without.sizes, found, np.nan)
    return bayes, scores
