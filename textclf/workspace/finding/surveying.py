"""The operations that make surveys, and find the last one."""

from functools import cached_property

import numpy as np
import xxhash

from textclf.models.verdicts import Verdicts
from textclf.progress import Progress, part_of, silent
from textclf.settings import Settings
from textclf.sparse import Array
from textclf.store import listing, log
from textclf.store.derived import Derived, Published
from textclf.store.fields import DONE, FLAGGED, LOCATIONS, SKIPPED
from textclf.workspace.core import Core
from textclf.workspace.finding.catalogue import Catalogue
from textclf.workspace.finding.survey import Survey
from textclf.workspace.learned import learning
from textclf.workspace.learned.state import State

FILE_PREFIX = "survey4"  # renumber it whenever a survey would hold other arrays
_BLOCK = 4000  # messages; a cancelled survey keeps whole blocks
_TEACH_NOTHING = {field.name for field in (DONE, FLAGGED, LOCATIONS, SKIPPED)}

Judged = list[tuple[Array, Verdicts]]  # blocks of ids, with their verdicts


class Surveying(Core):
    _catalogue: Catalogue | None = None

    @cached_property
    def _surveys(self) -> dict[str, Survey]:
        return {}

    def _look(self, settings: Settings | None = None) -> tuple[State, Catalogue]:
        with self._database.reading():
            held = self._catalogue
            self._catalogue = held.current() if held else Catalogue(self._database)
            return self._learning.state(settings), self._catalogue

    def last_survey(self, settings: Settings | None = None) -> Survey:
        """The newest that any process has made, however stale, or a blank one. Never waits."""
        return self._last_survey(self._learning.state(settings))

    def survey(
        self,
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        limit: int | None = None,
    ) -> Survey:
        """Judges the messages that have no verdict under the present labels, or `limit` of them.

        Unlabelled messages come first, and of each kind the newest. The others keep their older
        verdicts, and are `pending`. What is done before a cancellation is kept.
        """
        state, catalogue = self._look(settings)
        return self._survey(state, catalogue, catalogue.newest_first, progress, limit)

    def _survey(
        self,
        state: State,
        catalogue: Catalogue,
        ids: Array,
        progress: Progress,
        limit: int | None = None,
        judged: Judged | None = None,
    ) -> Survey:
        """The verdicts that it has to make are also appended to `judged`."""
        last = self._last_survey(state)
        settled_at = self._learning.settled_at(state, progress) if len(ids) else last.settled_at
        survey = last.continued(state, settled_at, catalogue.present, self._holds(last))
        ids = ids[~survey.fresh[ids]]
        ids = ids[np.argsort(~survey.unlabelled[ids], kind="stable")][:limit]
        firsts = range(0, len(ids), _BLOCK)
        try:
            for part, first in enumerate(firsts):
                block = ids[first : first + _BLOCK]
                share = part_of(progress, "Classifying", part, len(firsts))
                verdicts = self._learning.verdicts(state, block, share)
                survey.record(block, verdicts)
                if judged is not None:
                    judged.append((block, verdicts))
        finally:
            if survey.fresh[ids].any():
                name = _name(state.settings)
                self._surveys.clear()
                self._surveys[name] = survey
                Derived(self._database).publish(Published(name, state.mark), survey.arrays())
        return survey

    def _holds(self, survey: Survey) -> bool:
        changed = listing.changed_fields(self._database, survey.mark)
        return changed is not None and changed <= _TEACH_NOTHING

    def _last_survey(self, state: State) -> Survey:
        name, derived, names = _name(state.settings), Derived(self._database), state.setup.names
        found = [Survey.blank()]
        if (held := self._surveys.get(name)) and log.has_passed(self._database, held.mark):
            found.append(held)
        for published in derived.listing(f"{name}@"):
            if published.mark <= state.mark and (arrays := derived.load(published)):
                found.append(Survey.from_arrays(published.mark, arrays))
                break
        best = max(found, key=lambda survey: (survey.mark, survey.settled_at, -survey.pending))
        return best.fitted(len(state.labels), names)


def _name(settings: Settings) -> str:
    recipe = repr((learning.VERSION, settings)).encode()
    return f"{FILE_PREFIX}-{xxhash.xxh3_64_hexdigest(recipe)}"
