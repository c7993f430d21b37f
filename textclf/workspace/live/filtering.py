"""The verdict on one passing message, for mail filters."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from textclf.corpora import parse_message
from textclf.errors import Unsettled
from textclf.message import Message
from textclf.models.base import Examples, Scores
from textclf.models.panel import Trial
from textclf.models.risk import Record
from textclf.models.verdicts import Verdict, Verdicts, judge
from textclf.progress import Progress, silent
from textclf.settings import Settings
from textclf.sparse import Array
from textclf.store.database import Database
from textclf.store.fields import BLOCK
from textclf.store.senders import sender_of
from textclf.terms.index import TermIndex
from textclf.workspace.core import Core
from textclf.workspace.learned import examples
from textclf.workspace.learned.learning import Learning
from textclf.workspace.learned.state import State
from textclf.workspace.organising import junk, rules
from textclf.workspace.reasons.explaining import as_stored

# Twice each, since another program may replace a model's file just as it is being looked for.
_ATTEMPTS = ("combined", "combined", "bayes", "bayes")
_TRIAL = 2000  # labelled messages that show how far Bayes can be trusted
_SMALL = 1000  # labels, up to which the combined model is fitted in about a second
_FEWEST = 20  # labels, before which no verdict is sure
_GROWTH = 0.2  # the share of new labels at which a small workspace is settled again


class _Ready(Learning):
    """Uses the models that are on disk, and fits none."""

    def __init__(self, database: Database) -> None:
        super().__init__(database, waits=False, rebuilds=False)

    def index(self, state: State, progress: Progress = silent) -> TermIndex:
        """The words of unlabelled mail, which a sync may be adding, change no verdict."""
        needed = state.labels[: state.labelled.max(initial=0) + 1]
        return super().index(replace(state, labels=needed), progress)

    def drift(self, state: State) -> int:
        """How many labels have changed since the model was settled."""
        held = self._newest(self._name(state), state)
        return len(state.differences(held.settled_labels) if held else state.labelled)


def _tempered(verdicts: Verdicts, judged: Examples) -> Array:
    """Bayes's scores grow with the length of a message, more than the evidence does."""
    scores: Array = verdicts.scores / np.sqrt(np.maximum(judged.counts.lengths, 1))[:, None]
    return scores


class Filtering(Core):
    def passing_verdict(self, raw: bytes) -> Verdict:
        """By the combined model as last settled, or else by Bayes, with every label since.

        It stores nothing, and raises `Unsettled` where a model would have to be fitted.
        """
        message = parse_message(raw)
        for model in _ATTEMPTS:
            learning = _Ready(self._database)
            # Without smoothing, one rare word would make Bayes certain.
            state = learning.state().using(model=model, smoothing=Settings.smoothing)
            with suppress(Unsettled):
                return self._ruled(self._judged(learning, state, message), state, message)
        blank = np.full((1, len(state.setup.names)), np.nan)
        verdict = self._ruled(Verdicts.decide(Scores(blank, blank), state.setup), state, message)
        if verdict.rule and verdict.rule.action == BLOCK:  # which needs no model
            return verdict
        raise Unsettled

    def _judged(self, learning: Learning, state: State, message: Message) -> Verdicts:
        model = learning.model(state)
        example, _ = learning.outside(state, examples.digest(state.settings, [message]))
        example = as_stored(example, state, self.find(message))
        verdicts = judge(model, example, state.setup)
        if state.settings.model != "bayes":
            return verdicts
        # Bayes is sure of nearly everything, so its own record decides, at the user's risk.
        known = learning.examples(state, state.labelled[:: len(state.labelled) // _TRIAL + 1])
        scores = _tempered(judge(model, known, state.setup), known)
        record = Record.of(Trial(scores, known.classes, np.ones(len(known))), state.setup.junk)
        sure_as = record.sure_as(_tempered(verdicts, example), state.settings.risk)
        return replace(verdicts, unsure=verdicts.unsure | (sure_as != verdicts.classes))

    def _ruled(self, verdicts: Verdicts, state: State, message: Message) -> Verdict:
        return rules.applied(self._database, verdicts, [sender_of(message)], state.setup)[0]

    def junk_advice(self) -> str:
        """What to do if there are labels but none of junk. Otherwise nothing."""
        return junk.advice(self._database)

    def prepare_filter(self, progress: Progress = silent) -> None:
        """After labelling, does the little that keeps a model ready for `passing_verdict`."""
        state = self._learning.state().using(model="combined")
        labelled, drift = len(state.labelled), _Ready(self._database).drift(state)
        if labelled <= _SMALL and drift >= max(_FEWEST, _GROWTH * labelled):
            self._learning.model(state, progress, settled=True)
        elif drift >= _FEWEST:
            self._learning.model(state.using(model="bayes"), progress, settled=True)
