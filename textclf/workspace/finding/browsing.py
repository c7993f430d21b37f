"""The operations that say what a workspace holds, and list its messages."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from textclf.corpora.records import locate
from textclf.display import counted
from textclf.models.base import NO_CLASS
from textclf.models.verdicts import Verdicts
from textclf.progress import Progress, silent
from textclf.settings import Settings
from textclf.sparse import Array
from textclf.store import listing, log, messages
from textclf.store.database import FILE_NAME
from textclf.store.fields import DONE, Class
from textclf.store.messages import Summary
from textclf.workspace.core import Change, Ids, PathLike
from textclf.workspace.finding import likeness, searching, selecting
from textclf.workspace.finding.catalogue import Catalogue
from textclf.workspace.finding.likeness import Likeness
from textclf.workspace.finding.sources import Source
from textclf.workspace.finding.survey import Survey
from textclf.workspace.finding.surveying import Judged, Surveying
from textclf.workspace.finding.view import NEW, TO_LABEL, View
from textclf.workspace.learned.state import State

MOST_ALIKE = 100  # messages; nearly any two share some term
_SHORT_LIST = 1000  # messages, which are sooner judged again than picked from all verdicts


@dataclass(frozen=True)
class Status:
    messages: int
    labels: dict[str, int]  # only the classes that have examples
    unlabelled: int
    classes: list[Class]
    undo: str | None  # the summary of the step that `undo` would take back
    redo: str | None
    undo_kind: str | None  # as in `Change.kind`
    redo_kind: str | None


@dataclass(frozen=True)
class Counts:
    messages: int
    new: int
    to_label: int
    unsure: int
    done: int
    without_guess: int  # unlabelled messages that the survey has no verdict on
    labels: dict[str, int]  # by class
    guesses: dict[str, int]  # of unlabelled messages; a class's view holds these and its labels
    sources: list[Source]


class Browsing(Surveying):
    _likeness: Likeness | None = None

    def _unmap(self) -> None:
        super()._unmap()
        self._likeness = None

    def status(self) -> Status:
        with self._database.reading():
            state, total = self._learning.state(), messages.count(self._database)
            steps = [
                log.next_to_reverse(self._database, redo, self._actor) for redo in (False, True)
            ]
        sizes = np.bincount(state.labels[state.labelled]).tolist()
        labels = {state.setup.names[number]: size for number, size in enumerate(sizes) if size}
        undo, redo = (step.summary if step else None for step in steps)
        kinds = (step.kind if step else None for step in steps)
        classes = list(state.classes.values())
        return Status(total, labels, total - sum(sizes), classes, undo, redo, *kinds)

    def ids(
        self,
        view: View | str = "date",
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        survey: Survey | None = None,
    ) -> Array:
        """The messages of a view, or all of them in one of ORDERS. Ties go newest first.

        A view that needs verdicts takes them from `survey`, however stale, and then waits for no
        model. Without one, it judges just the messages that it needs and no survey has judged.
        """
        view = View(order=view) if isinstance(view, str) else view
        return self._ids(view, *self._look(settings), progress, survey)

    def listed(
        self,
        view: View,
        limit: int | None = None,
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        survey: Survey | None = None,
    ) -> tuple[Array, Verdicts]:
        """The first `ids` of a view with their present verdicts, judging no long list twice."""
        state, catalogue = self._look(settings)
        judged = Judged()
        is_long = limit is None or limit > _SHORT_LIST
        ids = self._ids(view, state, catalogue, progress, survey, judged if is_long else None)[
            :limit
        ]
        rows = np.full(catalogue.size, -1)
        made = np.concatenate([ids[:0], *(block for block, _ in judged)])
        rows[made] = np.arange(len(made))
        rest = ids[rows[ids] < 0]
        rows[rest] = len(made) + np.arange(len(rest))
        judged.append((rest, self._learning.verdicts(state, rest, progress)))
        return ids, Verdicts.join([verdicts for _, verdicts in judged]).take(rows[ids])

    def _ids(
        self,
        view: View,
        state: State,
        catalogue: Catalogue,
        progress: Progress,
        survey: Survey | None,
        judged: Judged | None = None,
    ) -> Array:
        mask = selecting.by_facts(view, state, catalogue)
        if view.search.strip():
            mask &= searching.matches(self._database, state, view.search, progress)
        if view.term is not None:
            mask &= likeness.having(self._learning.index(state, progress), view.term, len(mask))
        ids: Array = catalogue.newest_first[mask[catalogue.newest_first]]

        def verdicts_of(wanted: Array) -> Survey:
            if survey is None:
                return self._survey(state, catalogue, wanted, progress, judged=judged)
            return survey.fitted(catalogue.size, state.setup.names)

        if view.filters_by_verdict:
            guessed = verdicts_of(ids[state.labels[ids] == NO_CLASS])
            ids = ids[selecting.by_verdict(view, state, guessed)[ids]]
        if view.like is not None:
            cosines = self._cosines(view.like, state, catalogue, progress)
            ids = ids[(cosines[ids] > 0) & (ids != view.like)]
            ids = selecting.in_order_of(cosines, ids, falls=True)[:MOST_ALIKE]
            if view.sorting == "similarity":
                return ids if view.falls else ids[::-1]
        if view.sorting == "date" and view.falls and view.like is None:
            return ids
        ranked = verdicts_of(ids) if view.sorts_by_verdict else Survey.blank()
        keys = selecting.sort_keys(view, state, catalogue, ranked)
        return selecting.in_order_of(keys, ids, view.falls)

    def counts(self, survey: Survey | None = None) -> Counts:
        """The sizes of the standard views, with guesses from this survey or the last one."""
        state, catalogue = self._look()
        survey = self._last_survey(state) if survey is None else survey
        survey = survey.fitted(catalogue.size, state.setup.names)
        unlabelled = selecting.by_facts(TO_LABEL, state, catalogue)

        def by_class(numbers: Array) -> dict[str, int]:
            sizes = np.bincount(numbers[numbers != NO_CLASS], minlength=len(state.setup.names))
            return {class_.name: int(sizes[number]) for number, class_ in state.classes.items()}

        return Counts(
            messages=len(catalogue.newest_first),
            new=int(selecting.by_facts(NEW, state, catalogue).sum()),
            to_label=int(unlabelled.sum()),
            unsure=int(survey.unsure[unlabelled].sum()),
            done=int(catalogue.done[catalogue.present].sum()),
            without_guess=int((survey.classes[unlabelled] == NO_CLASS).sum()),
            labels=by_class(state.labels[catalogue.present]),
            guesses=by_class(survey.classes[unlabelled]),
            sources=catalogue.sources,
        )

    def sources(self) -> list[Source]:
        return self._look()[1].sources

    def similarities(
        self, id_: int, ids: Ids, settings: Settings | None = None, progress: Progress = silent
    ) -> list[float]:
        """The cosine of one message with each of some others, as `View.like` ranks them."""
        self._require(ids)
        cosines = self._cosines(id_, *self._look(settings), progress)
        return list(map(float, cosines[np.asarray(ids, np.int64)]))

    def _cosines(self, id_: int, state: State, catalogue: Catalogue, progress: Progress) -> Array:
        self._require([id_])
        held = self._likeness
        if not held or held.settings != state.settings or held.present is not catalogue.present:
            held = self._likeness = Likeness(self._learning, state, catalogue.present, progress)
        return held.cosines(id_)

    def prepare_search(self, progress: Progress = silent) -> None:
        """Indexes new messages now, rather than at the next search."""
        searching.look_up(self._database, self._learning.state(), [], progress)

    def visit(self) -> int:
        """Notes that the user has looked. Returns the highest id at the visit before, or 0."""
        previous = max(listing.visits(self._database), default=0)
        if (highest := messages.last_id(self._database)) > previous:
            listing.record_visit(self._database, highest)
        return previous

    def mark_done(self, ids: Ids, done: bool = True) -> Change | None:
        """Clears messages from New, or puts them back. The models learn nothing from it."""
        self._require(ids)
        if not len(ids):
            return None
        with self._database.writing():
            step = self._step("done", "")
            changed = step.set(DONE, dict.fromkeys(map(int, ids), done or None))
            step.describe(f"Mark {counted(changed, 'message')} as {'' if done else 'not '}done")
        return Change.of(step)

    def done_among(self, ids: Ids) -> set[int]:
        return set(DONE.read(self._database, list(ids)))

    def summaries(self, ids: Ids) -> list[Summary]:
        return messages.summaries(self._database, ids)

    def is_source(self, path: PathLike) -> bool:
        """Whether writing this file would destroy imported mail or the workspace itself."""
        paths = Path(os.path.abspath(path)), Path(path).resolve()  # noqa: PTH100
        is_own = paths[1].parent == self.folder.resolve() and paths[1].name.startswith(FILE_NAME)
        return is_own or any(
            messages.has_location(self._database, locate(str(one)).path) for one in paths
        )
