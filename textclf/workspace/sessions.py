"""The operations of a labelling session. All of its state follows from the labels and marks."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from textclf.display import counted
from textclf.labelling import queue
from textclf.labelling.curve import Curve, learning_curve
from textclf.labelling.doubts import most_doubtful_first
from textclf.models.base import NO_CLASS
from textclf.models.catalogue import MODEL_TYPES
from textclf.models.duplicates import NEAR, likeness
from textclf.progress import Progress, silent
from textclf.settings import Settings
from textclf.sparse import Array
from textclf.store import log, messages, sampling
from textclf.store.fields import FLAGGED, LABELS, SKIPPED, USER
from textclf.workspace.core import Change
from textclf.workspace.finding.survey import Survey
from textclf.workspace.finding.surveying import Surveying
from textclf.workspace.finding.view import INTERESTING, View
from textclf.workspace.learned.state import State
from textclf.workspace.organising import classes

SESSION_ORDERS = ("next", "doubtful")
_POOL = 3000  # the newest messages, and as many others, that the queue chooses among
_RANDOM = 2000
_ANSWERED = 0.8  # of a shuffle's first messages, for those to pass as a random sample
_ENOUGH_INTERESTING = 20  # labels, after which the model finds candidates better than stars do
_WATCHED = 1000


@dataclass(frozen=True)
class Pick:
    id: int
    reason: str  # a key of REASONS

    @property
    def why(self) -> str:
        return queue.REASONS.get(self.reason, "You skipped it, or labelled a near-duplicate.")


def _most_doubtful_first(state: State, survey: Survey) -> Array:
    ids = state.labelled
    return most_doubtful_first(ids, survey.odds, state.labels[ids], state.setup)


class Sessions(Surveying):
    def queue(
        self,
        limit: int | None = None,
        settings: Settings | None = None,
        progress: Progress = silent,
    ) -> list[Pick]:
        """What to label next. Near-duplicates and skipped messages wait until the end."""
        learning, state = self._learning, self._learning.state(settings)
        labelled = state.labelled
        # Another stretch of a large collection gets its turn with every few labels.
        start = hashlib.sha256(b"%d" % (len(labelled) // 10)).digest()
        skipped = SKIPPED.ids(self._database)

        def open_among(ids: Array) -> Array:
            ids = ids[ids < len(state.labels)]
            return np.setdiff1d(ids[state.labels[ids] == NO_CLASS], skipped, assume_unique=True)

        without_label = np.flatnonzero(state.labels == NO_CLASS)
        unlabelled = sampling.unlabelled(self._database, without_label, _POOL, start)
        most_random = (limit or _RANDOM) // 5 + 2
        random = open_among(sampling.shuffled(self._database, _RANDOM))[:most_random]
        flagged = open_among(self._flagged(state))[:_ENOUGH_INTERESTING]
        ids = np.unique(np.concatenate([open_among(unlabelled), random, flagged]))
        gaps = None
        if len(labelled) >= queue.COVERING_LABELS:
            gaps = queue.gaps(learning.verdicts(state, ids, progress).scores)
        plain = state.using(model="bayes")
        pool = queue.Pool(
            learning.examples(plain, ids),
            gaps,
            np.searchsorted(ids, flagged),
            np.searchsorted(ids, random),
        )
        found = queue.picks(pool, learning.examples(plain, labelled[-_POOL:]), len(labelled))
        picks = [Pick(int(ids[row]), reason) for row, reason in islice(found, limit)]
        return picks or [Pick(id_, "left over") for id_ in unlabelled[:limit].tolist()]

    def _flagged(self, state: State) -> Array:
        """Newest first, while the interesting class needs examples."""
        interesting = classes.number_of(state.classes, INTERESTING)
        if interesting is None or (state.labels == interesting).sum() >= _ENOUGH_INTERESTING:
            return np.empty(0, np.int64)
        marked = FLAGGED.ids(self._database)
        ids = np.setdiff1d(marked, messages.absent(self._database, marked)).astype(np.int64)
        return ids[np.argsort(-messages.times(self._database, ids.tolist()), kind="stable")]

    def skip(self, ids: Iterable[int], skipped: bool = True) -> Change | None:
        """Takes messages out of the queue, or puts them back, as an undoable step."""
        ids = list(map(int, ids))
        self._require(ids)
        with self._database.writing():
            step = self._step(
                "skip", f"{'Skip' if skipped else 'Unskip'} {counted(len(ids), 'message')}"
            )
            step.set(SKIPPED, dict.fromkeys(ids, skipped or None))
        return Change.of(step)

    def near_duplicates(self, id_: int) -> list[int]:
        """The other messages without a label that have nearly the same words."""
        self._require([id_])
        state = self._learning.state()
        index = self._learning.index(state)
        others = np.flatnonzero(state.labels[1:] == NO_CLASS)  # rows of the index
        own = index.sketches(np.array([id_ - 1]))
        near = others[likeness(index.sketches(others), own) >= NEAR] + 1
        return sorted(set(near.tolist()) - {id_, *messages.absent(self._database, near)})

    def doubtful(self, settings: Settings | None = None, progress: Progress = silent) -> Array:
        """The labelled messages, those whose label is the most likely to be wrong first."""
        state, catalogue = self._look(settings)
        return _most_doubtful_first(state, self._survey(state, catalogue, state.labelled, progress))

    def doubtful_by_last_survey(self) -> Array:
        """As `doubtful`, from verdicts that may be stale. Judges only if some are missing."""
        state = self._learning.state()
        survey = self._last_survey(state)
        if (survey.classes[state.labelled] == NO_CLASS).any():
            return self.doubtful()
        return _most_doubtful_first(state, survey)

    def session_view(
        self,
        order: str,
        view: View,
        limit: int | None = None,
        settings: Settings | None = None,
        progress: Progress = silent,
    ) -> View:
        """A view narrowed to the queue or to the labelled messages, in one of SESSION_ORDERS."""
        if order == "doubtful":
            return view.where(among=self.doubtful(settings, progress))
        picks = self.queue(limit if view == View() else None, settings, progress)
        return view.where(among=[pick.id for pick in picks])

    def learning_curve(
        self, settings: Settings | None = None, progress: Progress = silent
    ) -> Curve:
        """Refits the model on the first so many labels, for a few numbers of labels."""
        learning, state = self._learning, self._learning.state(settings)
        ids = self._in_order_of_labelling(state)
        shuffled = sampling.shuffled(self._database, _RANDOM + _WATCHED)
        shuffled = shuffled[shuffled < len(state.labels)]
        asked = shuffled[~np.isin(shuffled, SKIPPED.ids(self._database))][:_RANDOM]
        has_label = state.labels[asked] != NO_CLASS
        answered = np.cumsum(has_label) >= _ANSWERED * np.arange(1, len(asked) + 1)
        sample = asked[: np.flatnonzero(answered).max(initial=-1) + 1]
        watched = shuffled[state.labels[shuffled] == NO_CLASS][:_WATCHED]
        return learning_curve(
            MODEL_TYPES[state.settings.model],
            learning.examples(state, ids, progress=progress),
            np.flatnonzero(np.isin(ids, sample)),
            learning.examples(state, watched),
            state.setup,
            progress,
        )

    def _in_order_of_labelling(self, state: State) -> Array:
        edited = [id_ for id_, _, _ in log.edits_since(self._database, log.Mark(), LABELS)]
        turn = np.zeros(max(len(state.labels), max(edited, default=0) + 1), np.int64)
        turn[edited] = np.arange(len(edited))
        # An import labels class after class, which no person would.
        ids = state.labelled
        given = LABELS.read(self._database, ids.tolist())
        imported = np.isin(ids, [id_ for id_, label in given.items() if label.origin != USER])
        hashes = messages.hashes(self._database, ids.tolist())
        return ids[np.lexsort((hashes, np.where(imported, -1, turn[ids])))]
