"""The operations that keep a workspace level with its accounts."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from textclf.corpora.accounts.account import Account
from textclf.corpora.accounts.postbox import INBOX, Postbox, SignInNeeded
from textclf.errors import Cancelled, TextclfError
from textclf.progress import Progress, silent
from textclf.store import accounts, messages
from textclf.store.fields import LABELS, USER, Label
from textclf.store.log import Step
from textclf.triage import destinations, plan, whereabouts
from textclf.triage.journal import Journal
from textclf.triage.placements import Placements
from textclf.workspace.core import Ids
from textclf.workspace.finding.view import INTERESTING
from textclf.workspace.live.fetching import Fetching, SyncReport
from textclf.workspace.live.filing import FILING, Filing
from textclf.workspace.organising import classes
from textclf.workspace.repair import waiting

IDLE_SECONDS = 300.0  # between looks at the other folders, while the server watches the inbox
POLL_SECONDS = 60.0
LOCAL_POLL_SECONDS = 2.0
_FIRST_RETRY, _LAST_RETRY = 15.0, 900.0
_NOT_JUNK = "ham"


def retry_delay(failures: int) -> float:
    """Seconds to wait after so many failed syncs in a row."""
    return float(min(_FIRST_RETRY * 2 ** min(failures - 1, 10), _LAST_RETRY))


class Syncing(Filing):
    def sync(
        self, name: str | None = None, *, settle: bool = True, progress: Progress = silent
    ) -> list[SyncReport]:
        """Fetches from one account or all, and learns corrections. It is no undoable step.

        It changes nothing there, but for unfinished moves and automatic filing. One account's
        failure is in its report. Without `settle`, corrections wait for the next settling.
        """
        reports: list[SyncReport] = []
        for entry in accounts.entries(self._database) if name is None else [self._entry(name)]:
            reports.append(report := SyncReport(entry.name))
            try:
                account = self.account(entry.name)
                job = partial(self._sync, entry, account, report, set(), progress)
                with self._locked(account, progress):
                    self._connected(account, job, progress)
                if settle and (report.called_junk or report.rescued):
                    self.settle(["combined"], progress)
            except Cancelled:
                report.cancelled = True
            except TextclfError as error:
                report.error, report.needs_sign_in = str(error), isinstance(error, SignInNeeded)
            folders = Placements(self._database, entry.id).folders()
            report.waiting = sum(folder.waiting for folder in folders.values())
            report.filing.unfinished = len(Journal(self._database, entry.id).unfinished())
            if report.cancelled:
                break
        return reports

    def _sync(
        self,
        entry: accounts.Entry,
        account: Account,
        report: SyncReport,
        placed: set[int],
        progress: Progress,
        postbox: Postbox,
    ) -> None:
        database = self._database
        if account.can_file:
            self._move(entry, postbox, report.filing, progress)
        step = Step(database, "sync", "Sync", self._actor or "", undoable=False)
        fetching = Fetching(step, entry.id, account, postbox, report, placed)
        fetching.fetch(self._learning, progress)
        waiting.reunite(database)
        if any(shift.after is None for shift in whereabouts.shifts(database, entry.id)):
            fetching.survey(progress)  # it may have moved between the listings of two folders
        with database.writing():
            self._learn_corrections(step, entry.id, report)
            accounts.note_synced(database, entry.id)
        if account.automatic:
            self._file_automatically(entry, postbox, placed, report, progress)

    def _learn_corrections(self, step: Step, account: int, report: SyncReport) -> None:
        database = self._database
        shifts, junk = whereabouts.shifts(database, account), destinations.junk_class(database)
        whereabouts.note_review(database, account, shifts)
        moved = {one.message: one.after for one in shifts if None not in (one.before, one.after)}
        for id_ in messages.absent(database, moved):
            del moved[id_]
        if junk is None or not moved:
            return
        held = {id_: label.class_ for id_, label in LABELS.read(database, moved.keys()).items()}
        wanted = {id_: junk for id_, is_junk in moved.items() if is_junk}
        # A finer good label already says that it is not junk.
        if plain := [id_ for id_ in moved.keys() - wanted if held.get(id_) in (None, junk)]:
            wanted |= dict.fromkeys(plain, classes.ensure(step, [_NOT_JUNK])[_NOT_JUNK])
        step.set(LABELS, {id_: Label(number, USER) for id_, number in wanted.items()})
        whereabouts.hold(database, account, {id_: wanted.get(id_, held.get(id_)) for id_ in moved})
        for id_, is_junk in moved.items():
            (report.called_junk if is_junk else report.rescued).append(id_)

    def _file_automatically(
        self,
        entry: accounts.Entry,
        postbox: Postbox,
        placed: set[int],
        report: SyncReport,
        progress: Progress,
    ) -> None:
        """Labelled mail, and by verdict what this sync has found."""

        def judge(ids: list[int]) -> dict[int, tuple[int, str]]:
            if not placed.isdisjoint(ids):
                self.settle(["combined"], progress)
            return self._sure(progress, placed, ids)

        moves = plan.make(self._database, entry.id, entry.name, judge, False, automatic=True)
        step = self._step(FILING, "File mail")
        with self._database.writing():
            entered = plan.enter(step, entry.id, moves)
        try:
            self._move(entry, postbox, report.filing, progress)
        finally:
            self._close(step, entered, report.filing)

    def noteworthy(self, ids: Ids, progress: Progress = silent) -> list[int]:
        """Those that seem interesting, such as among a sync's `arrived`, for a notice."""
        state = self._learning.state()
        number = classes.number_of(state.classes, INTERESTING)
        asked = np.setdiff1d(ids, messages.absent(self._database, ids)).astype(np.int64)
        if number is None or not len(asked):
            return []
        verdicts = self._learning.verdicts(state, asked, progress)
        return list(asked[verdicts.classes == number].tolist())

    def wait_for_mail(self, name: str, progress: Progress = silent) -> None:
        """Returns when a sync is due: by IDLE where the server has it, else after a while.

        It calls `progress` several times a second, holds no lock, and never fails for the network.
        """
        from textclf.corpora.accounts.opening import await_change

        entry, account = self._entry(name), self.account(name)
        folders = Placements(self._database, entry.id).folders().values()
        stamps = {one.name: (one.validity, one.stamp) for one in folders if one.role == INBOX}
        poll = LOCAL_POLL_SECONDS if account.path else POLL_SECONDS
        await_change(account, stamps, IDLE_SECONDS, poll, progress)

    def watch(
        self, name: str, *, settle: bool = True, progress: Progress = silent
    ) -> Iterator[SyncReport]:
        """Syncs whenever mail comes, and backs off after failures.

        It ends when it is cancelled, or with a report that `needs_sign_in`.
        """
        from textclf.corpora.accounts.opening import pause

        failures = 0
        while True:
            (report,) = self.sync(name, settle=settle, progress=progress)
            yield report
            if report.cancelled or report.needs_sign_in:
                return
            failures = failures + 1 if report.error else 0
            try:
                if failures:
                    pause(retry_delay(failures), "Waiting to reconnect", progress)
                else:
                    self.wait_for_mail(name, progress)
            except Cancelled:
                return
