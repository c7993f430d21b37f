"""The operations that take messages out of a workspace. They never touch a source."""

import os
from collections.abc import Iterable
from pathlib import Path

from textclf.corpora.records import locate
from textclf.display import counted
from textclf.errors import TextclfError
from textclf.progress import Progress, silent
from textclf.store import messages, purging
from textclf.store.fields import LABELS, LOCATIONS, REMOVED
from textclf.store.log import Step
from textclf.workspace.core import Change, Core, Ids, PathLike


class Removing(Core):
    def remove(self, ids: Ids = (), sources: Iterable[PathLike] = ()) -> Change | None:
        """One undoable step. A source's message stays if it has also come from elsewhere."""
        self._require(ids)
        places = messages.locations_of(self._database, ids)
        for source in sources:
            places |= self._locations_in(source, only_active=True)
        if not places:
            return None
        with self._database.writing():
            step = self._step("remove", "")
            gone = withdraw(step, places)
            step.set(REMOVED, dict.fromkeys(map(int, ids), True))
            messages.forget_progress(self._database)
            copies = len(set(places.values())) - len(gone)
            kept = f", keeping {copies:,} that other sources hold" * bool(copies)
            step.describe(f"Remove {counted(len(gone), 'message')}{kept}")
        return Change.of(step)

    def forgettable(
        self, ids: Ids = (), sources: Iterable[PathLike] = (), *, removed: bool = False
    ) -> list[int]:
        """What `forget` should be given: these messages, all that ever came from the sources,
        with `removed` all that are no longer in the workspace, and rows' earlier versions."""
        self._require([id_ for id_ in ids if not 0 < id_ <= messages.last_id(self._database)])
        found = set(map(int, ids))
        for source in sources:
            found.update(self._locations_in(source, only_active=False).values())
        if removed:
            found.update(messages.removed(self._database))
        return messages.with_earlier_versions(self._database, found)

    def forget(
        self, ids: Ids, *, settle: bool = True, progress: Progress = silent
    ) -> Change | None:
        """Purges messages for good, even removed ones. It cannot be undone, so ask first.

        With no ids, it only finishes the cleaning of an earlier call that was interrupted.
        Without `settle`, `filter` has no model until the next settling.
        """
        step = None
        if doomed := self.forgettable(ids):
            with self._database.writing():
                step = self._step("forget", f"Forget {counted(len(doomed), 'message')}")
                purging.blank(step, doomed)
        self._sweep(progress, settle=settle)
        purging.require_no_damaged_copy(self._database)
        return Change(step.kind, step.summary, doomed) if step else None

    def _locations_in(self, source: PathLike, only_active: bool) -> dict[int, int]:
        absolute = Path(source).absolute()
        places: dict[int, int] = {}
        for path in {str(source), str(absolute), os.path.normpath(absolute)}:
            places |= messages.locations_in(self._database, path, locate(path).path, only_active)
        if not places:
            raise TextclfError(f"No message here came from {source}; check the path.")
        return places


def withdraw(step: Step, places: dict[int, int]) -> list[int]:
    """Ends some locations, given with their messages. Returns the messages that had no other."""
    held = messages.locations_of(step.database, set(places.values()))
    staying = {id_ for place, id_ in held.items() if place not in places}
    gone = sorted(set(places.values()) - staying)
    step.set(LABELS, dict.fromkeys(gone))  # first, since a label keeps its message present
    step.set(LOCATIONS, dict.fromkeys(places))
    return gone
