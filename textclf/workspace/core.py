"""What all operations on a workspace share."""

import os
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from textclf.errors import TextclfError
from textclf.message import Message
from textclf.progress import Progress, silent
from textclf.settings import Settings
from textclf.sparse import Array
from textclf.store import backups, log, messages, verifying
from textclf.store.database import FILE_NAME, Database, was_used
from textclf.store.fields import LABELS
from textclf.store.log import Step
from textclf.store.records import records, unpack
from textclf.workspace.learned.learning import Learning

PathLike = str | os.PathLike[str]
Ids = Sequence[int] | Array

_PAST = {"Forget": "Forgot", "Give": "Gave", "Label": "Labelled", "Make": "Made"}
_PAST |= {"Bring": "Brought", "Put": "Put", "Set": "Set", "Skip": "Skipped", "Stop": "Stopped"}


def default_folder() -> Path:
    if folder := os.environ.get("TEXTCLF_WORKSPACE"):
        return Path(folder)
    import platformdirs

    return platformdirs.user_data_path("textclf", appauthor=False) / "workspace"


def folder_of(folder: PathLike | None) -> Path:
    return Path(default_folder() if folder is None else folder).expanduser().absolute()


def is_workspace(folder: PathLike) -> bool:
    """Also one that has lost its database, and can be restored."""
    return (Path(folder) / FILE_NAME).is_file() or was_used(Path(folder))


@dataclass(frozen=True)
class Change:
    """What an operation did."""

    kind: str  # "label", "import", "settings", "class", "rule", "remove", "forget" and so on
    summary: str  # starts with a verb in the imperative: "Label 3 messages as spam"
    messages: list[int]  # whose label changed

    @property
    def outcome(self) -> str:
        """The summary as news: "Labelled 3 messages as spam"."""
        verb, space, rest = self.summary.partition(" ")
        return _PAST.get(verb, f"{verb.removesuffix('e')}ed") + space + rest

    @classmethod
    def of(cls, step: Step) -> "Change | None":
        relabelled = step.touched.get(LABELS.name, [])
        return None if step.id is None else cls(step.kind, step.summary, relabelled)


class Core:
    def __init__(
        self, folder: PathLike | None = None, *, actor: str | None = None, waits: bool = True
    ) -> None:
        """An `actor` undoes only its own steps.

        With `waits` off, answers come from bounded updates, and a call that would have to wait
        for settling raises `Unsettled`.
        """
        self.folder = folder_of(folder)
        self._actor = actor
        self._database = Database(self.folder, backups.following)
        self._waits = waits
        self._learned: tuple[int, Learning] | None = None
        self._failed_sweep = 0  # the purge after which this instance could not clean up

    @property
    def _learning(self) -> Learning:
        """Starts afresh after anyone's purge, since the models hold the words that must go."""
        purge = log.last_purge(self._database)
        if self._learned is None or self._learned[0] != purge:
            self._learned = purge, Learning(self._database, self._waits)
        return self._learned[1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            # SQLite hands out some garbled rows without complaint, and they fail further on.
            if isinstance(error, ValueError | TypeError | LookupError | sqlite3.Error):
                verifying.verify_structure(self._database)
            elif error is None and self._database.has_written:
                self._finish_forgetting()
        finally:
            self.close()

    def close(self) -> None:
        self._unmap()
        self._database.close()

    def _unmap(self) -> None:
        """Lets go of the derived files, which Windows cannot delete while they are mapped."""
        self._learned = None

    def _sweep(self, progress: Progress, *, settle: bool = True, waits: bool = True) -> None:
        """Removes the traces of forgotten messages, and replaces the model that `filter` needs."""
        from textclf.store import purging

        if not purging.is_unswept(self._database):
            return
        self._unmap()
        progress("Cleaning", 0, 0)
        failure = None
        try:
            settle &= purging.sweep(self._database, waits)
        except TextclfError as error:
            failure, self._failed_sweep = error, log.last_purge(self._database)
        if settle:  # a sweep that fails has deleted the models too
            state = self._learning.state().using(model="combined")
            self._learning.model(state, progress, settled=True)
        if failure:
            advice = "Traces remain until you run `textclf forget --finish`."
            raise type(failure)(f"{failure} {advice}") from failure

    def _finish_forgetting(self, progress: Progress = silent) -> None:
        """After a Forget that was interrupted. Its failure must not fail the work in hand."""
        with suppress(TextclfError):
            if self._failed_sweep != log.last_purge(self._database):
                self._sweep(progress, waits=False)

    def create(self) -> None:
        """Makes the folder now, rather than at the first write."""
        self._database.create()

    def _step(self, kind: str, summary: str) -> Step:
        return Step(self._database, kind, summary, self._actor or "")

    @property
    def settings(self) -> Settings:
        return self._learning.state().settings

    def revision(self) -> int:
        """Grows with every change, whoever makes it. Cheap enough to poll."""
        return log.latest(self._database).position

    def message(self, id_: int) -> Message:
        self._require([id_])
        return unpack(messages.packed(self._database, [id_]))[0]

    def find(self, message: Message) -> int | None:
        """The id of the stored copy, if there is one."""
        (id_,) = messages.identify(self._database, records([message]))
        return id_ if id_ and id_ in self else None

    def __contains__(self, id_: int) -> bool:
        return not messages.absent(self._database, [id_])

    def _require(self, ids: Ids) -> None:
        if missing := messages.absent(self._database, ids):
            raise TextclfError(f"There is no message {missing[0]}; `textclf list` shows the ids.")


def as_paths(sources: Iterable[PathLike] | PathLike) -> list[Path]:
    return list(map(as_path, [sources] if isinstance(sources, str | os.PathLike) else sources))


def as_path(source: PathLike) -> Path:
    if source == "":  # as from an unset variable; Path would take it for the current folder
        raise TextclfError("A path is empty; name a file or a folder.")
    return Path(source)
