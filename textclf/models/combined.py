"""The default model: a calibrated sum of the three witnesses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from textclf.models.base import NO_CLASS, Evidence, Examples, Scores, Setup, nested, within
from textclf.models.margin import Margin
from textclf.models.panel import Panel
from textclf.models.priors import chosen_priors
from textclf.models.risk import Record
from textclf.models.verdicts import most_probable, softmax
from textclf.progress import Progress, silent
from textclf.sparse import Array


def ham_is_coarse(sizes: Array, setup: Setup) -> bool:
    """Whether the good mail has finer classes, so that ham only says "not junk".

    One finer class is not enough: with no rival, it would claim all good mail.
    """
    finer = set(np.flatnonzero(sizes).tolist()) - {setup.junk, setup.ham}
    return setup.ham is not None and sizes[setup.ham] > 0 and len(finer) > 1


@dataclass
class Combined:
    """`main` divides the classes. Where ham is coarse, `gate` first tells junk from the rest."""

    main: Panel
    gate: Panel | None
    record: Record
    coarse: bool

    @classmethod
    def fit(cls, examples: Examples, setup: Setup, progress: Progress = silent) -> "Combined":
        sizes = np.bincount(examples.classes, minlength=len(setup.names))
        coarse = ham_is_coarse(sizes, setup)
        gated = coarse and setup.junk is not None and sizes[setup.junk] > 0
        margins = [
            Margin.fit_with_folds(_for_main(examples, setup, coarse, gated), setup, progress)
        ]
        if gated:
            margins.append(Margin.fit_with_folds(_for_gate(examples, setup), setup, progress))
        examples = examples.without_features()  # they take more memory than all that follows
        asked, gate = _for_main(examples, setup, coarse, gated), None
        main, trial = Panel.fit(asked, *margins[0], setup, progress)
        if gated:
            gate, trial = Panel.fit(_for_gate(examples, setup), *margins[1], setup, progress)
        return cls(main, gate, Record.of(trial, setup.junk), coarse)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Combined":
        gate = Panel.from_arrays(part) if (part := within(arrays, "gate")) else None
        main, record = Panel.from_arrays(within(arrays, "main")), within(arrays, "record")
        return cls(main, gate, Record.from_arrays(record), bool(arrays["coarse"][0]))

    def arrays(self) -> dict[str, Array]:
        arrays = nested("main", self.main.arrays()) | nested("record", self.record.arrays())
        gate = nested("gate", self.gate.arrays()) if self.gate else {}
        return arrays | gate | {"coarse": np.array([self.coarse])}

    @staticmethod
    def witness_arrays(arrays: Mapping[str, Array], name: str) -> dict[str, Array]:
        """Those of a witness, if it is the very model that would be fitted alone."""
        return {} if arrays["coarse"][0] else within(arrays, f"main.{name}")

    def _questions(self, examples: Examples, setup: Setup) -> Iterator[tuple[Panel, Examples]]:
        yield self.main, _for_main(examples, setup, self.coarse, self.gate is not None)
        if self.gate:
            yield self.gate, _for_gate(examples, setup)

    def learn(self, examples: Examples, setup: Setup) -> None:
        for panel, asked in self._questions(examples, setup):
            panel.learn(asked.labelled(), setup)

    def unlearn(self, examples: Examples, setup: Setup) -> None:
        for panel, asked in self._questions(examples, setup):
            panel.unlearn(asked.labelled(), setup)

    def score(self, examples: Examples, setup: Setup) -> Scores:
        scores = [panel.score(asked, setup) for panel, asked in self._questions(examples, setup)]
        return self._joined(scores, setup)

    def _joined(self, scores: list[Scores], setup: Setup) -> Scores:
        values, priors = (
            _behind_gate([getattr(one, part) for one in scores], setup)
            for part in ("values", "log_priors")
        )
        sure_as = self.record.sure_as(values, setup.settings.risk)
        if setup.settings.prior != "counts":
            # Calibrated posteriors hold for the counted prior; Bayes's rule swaps in another.
            shares = softmax(priors)
            priors = chosen_priors(shares, setup)
            values = values + priors - np.log(np.where(shares > 0, shares, 1))
        return Scores(values, priors, sure_as=sure_as)

    def explain(self, example: Examples, setup: Setup) -> Evidence:
        found = [panel.explain(asked, setup) for panel, asked in self._questions(example, setup)]
        scores = self._joined([evidence.scores for evidence in found], setup)
        evidence = found[0]
        if self.gate:
            # Junk's score is its odds plus the log of the others' sum. That logarithm is their
            # scores weighted by their shares, plus an entropy that goes into the base.
            shares, gate = softmax(evidence.scores.values[0]), found[1]

            def with_junk(main: Array, gated: Array) -> Array:
                weights = main.copy()
                weights[..., setup.junk] = (
                    main @ shares + gated[..., setup.junk] - gated[..., setup.ham]
                )
                return weights

            evidence = replace(
                gate
                if most_probable(scores.values)[0] == setup.junk
                else evidence,  # for its voters
                weights=with_junk(evidence.weights, gate.weights),
                features=list(map(with_junk, evidence.features, gate.features)),
                witnesses={
                    name: with_junk(part, gate.witnesses[name])
                    for name, part in evidence.witnesses.items()
                },
            )
        return replace(
            evidence, scores=scores, base=scores.values[0] - sum(evidence.witnesses.values())
        )


def _for_main(examples: Examples, setup: Setup, coarse: bool, gated: bool) -> Examples:
    classes = examples.classes
    passed = (coarse & (classes == setup.ham)) | (gated & (classes == setup.junk))
    return examples.relabelled(np.where(passed, NO_CLASS, classes))


def _for_gate(examples: Examples, setup: Setup) -> Examples:
    is_good = (examples.classes != NO_CLASS) & (examples.classes != setup.junk)
    return examples.relabelled(np.where(is_good, setup.ham or 0, examples.classes))


def _behind_gate(logs: list[Array], setup: Setup) -> Array:
    """The main panel's logarithms, with one for junk that gives it the gate's probability."""
    if len(logs) == 1:
        return logs[0]
    main, gate = logs
    joined = main.copy()
    rest = np.logaddexp.reduce(np.where(np.isnan(main), -np.inf, main), axis=1)
    odds = gate[:, setup.junk] - np.nan_to_num(gate[:, setup.ham])
    joined[:, setup.junk] = odds + np.where(np.isfinite(rest), rest, 0)
    return joined
