"""The operations that file live mail, and take that back."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from textclf.corpora.accounts.account import Account
from textclf.corpora.accounts.postbox import FILED, JUNK, Movable, Postbox
from textclf.display import counted
from textclf.errors import Cancelled, TextclfError
from textclf.models.base import NO_CLASS
from textclf.progress import Progress, silent
from textclf.store import accounts, log
from textclf.store.fields import CLASSES, LABELS, USER
from textclf.store.filing_fields import DESTINATIONS, MOVES, Destination
from textclf.store.log import Step
from textclf.triage import destinations, journal, plan
from textclf.triage.journal import Journal
from textclf.triage.mover import FilingReport, Mover
from textclf.triage.placements import Placements
from textclf.triage.plan import PlannedMove
from textclf.workspace.core import Change
from textclf.workspace.editing import Editing
from textclf.workspace.live.accounts import Accounts
from textclf.workspace.organising import classes

FILING = "file"  # the kind of the steps whose undo and redo move mail


class Filing(Accounts, Editing):
    def destinations(self) -> dict[str, Destination]:
        """By class. At first only junk has one."""
        with self._database.reading():
            held, rules = CLASSES.read(self._database, None), destinations.by_class(self._database)
        return {held[number].name: rule for number, rule in rules.items()}

    def set_destination(self, name: str, folder: str = "", flag: str = "") -> Change | None:
        """Gives a class a folder, with "/" between levels, or a flag, or with neither nothing."""
        rule = destinations.checked(folder, flag)
        with self._database.writing():
            held = CLASSES.read(self._database, None)
            number = classes.existing(held, name)
            for other, taken in destinations.by_class(self._database).items():
                is_mixed = held[other].junk != held[number].junk
                if rule.folder and rule.folder == taken.folder and is_mixed:
                    raise TextclfError(f"{rule.folder} is for {held[other].name}; choose another.")
            step = self._step("settings", f"Change the filing of {held[number].name}")
            step.set(DESTINATIONS, {number: rule})
        return Change.of(step)

    def filing_plan(
        self, name: str | None = None, *, rescue: bool = False, progress: Progress = silent
    ) -> list[PlannedMove]:
        """For one account or all, as of the last sync. `rescue` adds the good mail in Junk."""
        chosen = self.accounts() if name is None else [self.account(name)]
        if name is not None and not chosen[0].can_file:
            raise TextclfError(chosen[0].why_not_filed)
        judge = partial(self._sure, progress, None)
        return [
            move
            for one in chosen
            if one.can_file
            for move in plan.make(
                self._database, self._entry(one.name).id, one.name, judge, rescue, automatic=False
            )
        ]

    def _sure(
        self, progress: Progress, among: Collection[int] | None, ids: list[int]
    ) -> dict[int, tuple[int, str]]:
        if not (ids := ids if among is None else [id_ for id_ in ids if id_ in among]):
            return {}
        # Only this model's certainty is calibrated to the risk, and only under the counted prior.
        state = self._learning.state().using(model="combined", prior="counts")
        verdicts = self._learning.verdicts(state, np.array(ids), progress)
        return {
            ids[at]: (int(verdicts.classes[at]), "rule" if verdicts.rulings[at] else "verdict")
            for at in np.flatnonzero(~verdicts.unsure).tolist()
        }

    def rescuable(self, progress: Progress = silent) -> list[int]:
        """What lies among junk in any account but seems good, the least like junk first."""
        database, ids = self._database, set[int]()
        for entry in accounts.entries(database):
            placements = Placements(database, entry.id)
            for folder in placements.folders().values():
                if folder.role in (JUNK, FILED):
                    ids.update(placements.messages(folder.id))
        state = self._learning.state().using(model="combined")
        if not ids or (junk := state.setup.junk) is None:
            return []
        labels = LABELS.read(database, ids).items()
        given = {id_: one.class_ for id_, one in labels if one.origin == USER}
        asked = np.array([id_ for id_ in sorted(ids) if given.get(id_) is None], np.int64)
        verdicts = self._learning.verdicts(state, asked, progress)
        order = np.argsort(verdicts.log_odds(state.setup.names[junk]), kind="stable")
        seems_good = ~np.isin(verdicts.classes[order], (junk, NO_CLASS))
        said_good = sorted(id_ for id_, number in given.items() if number not in (None, junk))
        return [*said_good, *asked[order][seems_good].tolist()]

    def file(self, moves: Sequence[PlannedMove], progress: Progress = silent) -> FilingReport:
        """Carries out all or part of a plan, as one undoable step."""
        report, step, entered = FilingReport(), self._step(FILING, "File mail"), list[int]()

        def job(entry: accounts.Entry, own: list[PlannedMove], postbox: Postbox) -> None:
            # Only once the server answers, so that nothing waits to move unexpectedly later.
            self._move(entry, postbox, report, progress)
            if own:
                with self._database.writing():
                    ids = plan.enter(step, entry.id, own)
                entered.extend(ids)
                report.gone += len(own) - len(ids)
                own.clear()
                self._move(entry, postbox, report, progress)

        for name in dict.fromkeys(move.account for move in moves):
            entry, own = self._entry(name), [move for move in moves if move.account == name]
            if not report.cancelled:
                self._work_on(entry, partial(job, entry, own), report, progress)
        self._close(step, entered, report)
        return report

    def _close(self, step: Step, entered: Collection[int], report: FilingReport) -> None:
        if step.id is None:
            return
        with self._database.writing():
            if report.cancelled:
                report.unfinished -= journal.call_off(self._database, entered)
            if count := len(MOVES.read(self._database, entered)):
                step.describe(f"File {counted(count, 'message')}")
            else:
                log.abandon(step)

    def finish_moves(self, progress: Progress = silent) -> FilingReport:
        """Goes on with whatever the journal holds unfinished. Call it at start; it is cheap."""
        report, waiting = FilingReport(), journal.accounts_with_unfinished(self._database)
        for entry in accounts.entries(self._database):
            if entry.id in waiting and not report.cancelled:
                job = partial(self._move, entry, report=report, progress=progress)
                self._work_on(entry, job, report, progress)
        return report

    def _work_on(
        self, entry: accounts.Entry, job: partial[None], report: FilingReport, progress: Progress
    ) -> None:
        told = len(report.problems)
        try:
            account = self.account(entry.name)
            _require_filing(account)
            with self._locked(account, progress):
                self._connected(account, job, progress)
        except Cancelled:
            report.cancelled = True
        except TextclfError as error:
            report.problems.append(str(error))
        report.problems[told:] = [f"{entry.name}: {text}" for text in report.problems[told:]]
        report.unfinished += len(Journal(self._database, entry.id).unfinished())

    def _move(
        self, entry: accounts.Entry, postbox: Postbox, report: FilingReport, progress: Progress
    ) -> None:
        if isinstance(postbox, Movable):
            Mover(self._database, entry.id, postbox, report, progress).run()

    def undo(self, progress: Progress = silent) -> Change | None:
        """It moves mail back if `status().undo_kind` is FILING."""
        return self._followed(super().undo(), progress)

    def redo(self, progress: Progress = silent) -> Change | None:
        return self._followed(super().redo(), progress)

    def _followed(self, change: Change | None, progress: Progress) -> Change | None:
        if change is None or change.kind != FILING:
            return change
        report = self.finish_moves(progress)
        if report.problems:
            raise TextclfError(f"{report.problems[0]} {report.summary}")
        if report.gone or report.unfinished:
            return replace(change, summary=f"{change.summary} ({report.summary.rstrip('.')})")
        return change


def _require_filing(account: Account) -> None:
    if account.is_here and not account.can_file:
        raise TextclfError(account.why_not_filed)
