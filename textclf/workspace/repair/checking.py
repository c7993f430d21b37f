"""The operations that verify a workspace and restore it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textclf.display import counted
from textclf.errors import Damaged, TextclfError
from textclf.progress import Progress, silent
from textclf.store import backups, messages, verifying
from textclf.store.derived import Derived
from textclf.workspace.core import PathLike, folder_of, is_workspace
from textclf.workspace.editing import Editing
from textclf.workspace.repair import restoring, waiting
from textclf.workspace.repair.restoring import RestoreReport


@dataclass(frozen=True)
class CheckReport:
    messages: int
    labels: int
    rebuilt: list[str]  # the derived files that were thrown away
    waiting: int  # labels of messages that a restore could not find
    backup: Path | None  # the one that the check has made
    problems: list[str]  # what it could not do, such as write that backup

    @property
    def summary(self) -> str:
        held = f"{counted(self.messages, 'message')} and {counted(self.labels, 'label')}"
        return f"The workspace is sound: {held}."

    @property
    def details(self) -> list[str]:
        lines = {
            f"Replaced {counted(len(self.rebuilt), 'derived file')}.": self.rebuilt,
            f"Waiting for their messages: {counted(self.waiting, 'label')}.": self.waiting,
            f"The labels are backed up in {self.backup}.": self.backup,
        }
        return [line for line, applies in lines.items() if applies]

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"backup": self.backup and str(self.backup)}


class Checking(Editing):
    def check(self, *, rebuild: bool = False, progress: Progress = silent) -> CheckReport:
        """Reads everything, backs up, and makes damaged derived files again, or with `rebuild` all.

        Raises `Damaged` if the database is, as any other call may; then nothing has changed.
        """
        database, backup, problems = self._database, None, []
        _require_workspace(self.folder)
        verifying.verify(database, progress)
        try:
            self._sweep(progress, settle=False)
            waiting.reunite(database)
            backup = backups.renew(database)
        except Damaged:
            raise
        except TextclfError as error:
            problems.append(str(error))
        rebuilt = Derived(database).discard_damaged(everything=rebuild)
        self._learned = None
        self.settle(progress=progress)
        left = backups.waiting(self.folder).entries.values()
        return CheckReport(
            messages.count(database),
            len(messages.labels(database)),
            rebuilt,
            sum(entry.class_ is not None for entry in left),
            backup,
            problems,
        )

    @classmethod
    def restore(
        cls, folder: PathLike | None = None, progress: Progress = silent
    ) -> RestoreReport | None:
        """Replaces a damaged database, and keeps the old file. None if the database is sound.

        Close the folder's workspaces first: they cannot be used afterwards.
        """
        from filelock import FileLock, Timeout

        folder = folder_of(folder)
        _require_workspace(folder)
        try:
            with cls(folder) as workspace:
                verifying.verify(workspace._database, progress)
        except Damaged:
            pass
        else:
            return None
        try:
            with FileLock(folder / "restoring.lock", timeout=0, mode=0o600):
                return restoring.restore(folder, progress)
        except Timeout as error:
            raise TextclfError(f"Another program is restoring {folder}; wait for it.") from error
        except OSError as error:
            raise TextclfError(
                f"The workspace {folder} cannot be restored ({error.strerror}); close other textclf"
                " windows, and check the disk's free space and the folder's permissions."
            ) from error


def _require_workspace(folder: Path) -> None:
    if not is_workspace(folder):
        raise TextclfError(f"There is no workspace in {folder}; name one with --workspace.")
