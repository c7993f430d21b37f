"""Brings an account's new mail into the workspace, newest first, through the import pipeline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from textclf.corpora import Found, Problem, ReadOptions
from textclf.corpora.accounts import postbox as roles
from textclf.corpora.accounts.account import Account
from textclf.corpora.accounts.postbox import Folder, Interrupted, Item, Postbox, Refused
from textclf.corpora.limits import MEGABYTE
from textclf.display import counted
from textclf.errors import Cancelled
from textclf.message import Location
from textclf.progress import Progress
from textclf.store import accounts, messages, outlines
from textclf.store.fields import REMOVED
from textclf.store.log import Step
from textclf.triage import destinations, whereabouts
from textclf.triage.mover import FilingReport
from textclf.triage.placements import KnownFolder, Placements
from textclf.workspace.learned.learning import Learning
from textclf.workspace.transfer.importing import Import, Prepared
from textclf.workspace.transfer.reading import Batch, Items

_FIRST_BATCH = 100  # messages
_LISTED_AT_A_TIME = 500
_BATCH_BYTES = 3 * MEGABYTE
_BACKLOG_SHARE = 0.9  # of the budget, so that new mail still arrives once old mail has used it
_ORDER = (roles.INBOX, roles.FILED, roles.JUNK, roles.ORDINARY, roles.ALL)


@dataclass
class SyncReport:
    account: str
    added: int = 0
    known: int = 0  # already in the workspace
    arrived: list[int] = field(default_factory=list)  # new in the inbox since an earlier sync
    called_junk: list[int] = field(default_factory=list)  # by corrections in another client
    rescued: list[int] = field(default_factory=list)
    downloaded: int = 0  # bytes
    waiting: int = 0  # messages that are left for a later sync
    over_budget: bool = False
    filing: FilingReport = field(default_factory=FilingReport)  # automatic, or finished late
    problems: list[str] = field(default_factory=list)  # of single folders and messages
    error: str | None = None  # what ended the sync early
    needs_sign_in: bool = False
    cancelled: bool = False

    @property
    def summary(self) -> str:
        counts = {
            "already known": self.known,
            "learned as junk": len(self.called_junk),
            "learned as not junk": len(self.rescued),
            "moved": self.filing.moved,
            "flagged": self.filing.flagged,
            "wait for tomorrow's budget" if self.over_budget else "still to fetch": self.waiting,
        }
        rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        return f"{'Cancelled. ' * self.cancelled}Added {counted(self.added, 'message')}{rest}."

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"filing": vars(self.filing)}


class _Share(NamedTuple):
    folder: KnownFolder
    keys: list[str]


class Fetching(Import):
    """For one connection. Each batch is committed with its placements, so any other can resume."""

    def __init__(
        self,
        step: Step,
        id_: int,
        account: Account,
        postbox: Postbox,
        report: SyncReport,
        placed: set[int],
    ) -> None:
        """`placed` gathers the messages that are found in a new place."""
        super().__init__(step, ReadOptions())
        self._placed = placed
        self._id, self._account, self._box, self._sync = id_, account, postbox, report
        self._placements = Placements(self._database, id_)
        self._source = Path(account.path or account.address.replace("://", ":"))
        self._flying: dict[Location, tuple[KnownFolder, Item]] = {}
        self._fresh: set[int] = set()  # the folders whose newest mail is being fetched
        self._counted = self._done = self._total = 0
        self._spent = accounts.downloaded(self._database, id_)
        self._told = set(report.problems)  # also on earlier connections
        self._break: BaseException | None = None

    def survey(self, progress: Progress) -> tuple[list[_Share], list[_Share]]:
        """Notes what has gone. Returns what is newer than anything known, and what is older."""
        folders = destinations.with_our_roles(self._database, self._box.folders())
        excluded = tuple(f"{name}/" for name in self._account.excluded)
        folders = [
            Folder(name, roles.LEFT_OUT if f"{name}/".startswith(excluded) else role)
            for name, role in folders
        ]
        if dict(folders) != {name: one.role for name, one in self._placements.folders().items()}:
            with self._database.writing():
                self._placements.set_folders(folders)
        read = [one for one in self._placements.folders().values() if one.role in _ORDER]
        fresh, backlog = [], []
        for at, folder in enumerate(sorted(read, key=lambda one: _ORDER.index(one.role))):
            progress("Looking for mail", at, len(read))
            try:
                opened = self._box.open(folder.name)
                is_same = (opened.validity, opened.stamp) == (folder.validity, folder.stamp)
                if is_same and opened.stamp and not folder.waiting:
                    continue
                keys = self._box.keys()
            except Refused as error:
                self._problem(f"{folder.name}: {error}")
                continue
            with self._database.writing():
                known = self._placements.note_listing(folder, opened, keys)
            newest = list(takewhile(lambda key: key not in known, keys))  # noqa: B023
            if not known and (folder.waiting or opened.validity != folder.validity):
                newest = newest[:_FIRST_BATCH]
            else:
                self._fresh.add(folder.id)
            folder = folder._replace(validity=opened.validity)
            fresh.append(_Share(folder, newest))
            backlog.append(_Share(folder, [k for k in keys[len(newest) :] if k not in known]))
        return fresh, backlog

    def fetch(self, learning: Learning, progress: Progress) -> None:
        fresh, backlog = self.survey(progress)
        self._total = sum(len(share.keys) for share in fresh + backlog)
        budget = self._account.daily_megabytes * MEGABYTE
        # The workers read ahead, so the first batch goes alone to be usable at once.
        first = [share._replace(keys=share.keys[:_FIRST_BATCH]) for share in fresh[:1]]
        fresh[:1] = [share._replace(keys=share.keys[_FIRST_BATCH:]) for share in fresh[:1]]
        try:
            for shares in (first, fresh):
                self._round(learning, shares, budget, progress)
            self._fresh.clear()
            self._round(learning, backlog, budget * _BACKLOG_SHARE, progress)
        finally:
            self._sync.added += self.report.added
            self._sync.known += self.report.known
            if self._box.downloaded > self._counted:
                with self._database.writing():
                    self._count_download()

    def _problem(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self._sync.problems.append(text)

    def _round(
        self, learning: Learning, shares: list[_Share], budget: float, progress: Progress
    ) -> None:
        if not any(share.keys for share in shares):
            return
        labels: list[tuple[KnownFolder, Item]] = []
        self.take(learning, self._batches(shares, budget, labels, progress), progress)
        with self._database.writing():
            for folder, item in labels:
                for id_ in self._placements.by_shared_id(item.shared_id):
                    self._place([(folder, item, id_)])
        if self._break:
            raise self._break
        if self.report.cancelled:
            raise Cancelled

    def _batches(
        self,
        shares: list[_Share],
        budget: float,
        labels: list[tuple[KnownFolder, Item]],
        progress: Progress,
    ) -> Iterator[Items]:
        """A break ends it quietly, so that what has been downloaded is still stored."""
        shared_ids: set[str] = set()
        try:
            for folder, keys in shares:
                try:
                    for items in self._described(folder, keys):
                        wanted = []
                        for item in items:
                            shared = item.shared_id
                            if shared in shared_ids or (shared and self._is_known(shared)):
                                labels.append((folder, item))
                            else:
                                wanted.append(item)
                        shared_ids.update(filter(None, (item.shared_id for item in wanted)))
                        while wanted:
                            progress("Fetching mail", self._done, self._total)
                            if not (count := self._affordable(wanted, budget)):
                                self._sync.over_budget = True
                                return
                            yield self._download(folder, wanted[:count])
                            del wanted[:count]
                except Refused as error:
                    self._problem(f"{folder.name}: {error}")
        except (Interrupted, Cancelled) as error:
            self._break = error

    def _is_known(self, shared_id: str) -> bool:
        return bool(self._placements.by_shared_id(shared_id))

    def _described(self, folder: KnownFolder, keys: list[str]) -> Iterator[list[Item]]:
        if keys and self._box.open(folder.name).validity != folder.validity:
            raise Refused("It has just been rebuilt on the server; sync again.")
        for first in range(0, len(keys), _LISTED_AT_A_TIME):
            items = self._box.describe(keys[first : first + _LISTED_AT_A_TIME])
            if own := [(folder, item, None) for item in items if item.is_own]:
                with self._database.writing():
                    self._place(own)
            yield [item for item in items if not item.is_own]

    def _affordable(self, items: list[Item], budget: float) -> int:
        """How many fit into a batch and the budget. Of a large one, usually little is fetched."""
        left = _BATCH_BYTES if self._account.path else budget - self._spent - self._box.downloaded
        room = min(left, _BATCH_BYTES)
        for count, item in enumerate(items):
            room -= item.size
            if room < 0:
                return count or int(left >= min(item.size, budget / 2))
        return len(items)

    def _download(self, folder: KnownFolder, items: list[Item]) -> Items:
        found: list[tuple[Path, Found | Problem]] = []
        for item, one in self._box.fetch(items):
            if isinstance(one, Found):
                self._flying[one.location] = folder, item
                found.append((self._source, one))
            else:  # it is not placed, so the next sync tries again
                self._problem(f"{one.location} {one.reason}")
        self._done += len(items)
        return Items(found)

    def has_something_to_store(self, batch: Batch[Prepared]) -> bool:
        return bool(batch.entries or batch.problems)  # so an unreadable one is fetched only once

    def store(self, batch: Batch[Prepared]) -> dict[int, int]:
        database, (records, words) = self._database, batch.digest
        ids = messages.identify(database, records)
        absent = messages.absent(database, filter(None, ids))
        removed = whereabouts.seen(database, self._id, absent) | set(REMOVED.read(database, absent))
        shunned = outlines.are_shunned(database, records)
        kept = [
            at for at, id_ in enumerate(ids) if (id_ not in removed if id_ else not shunned[at])
        ]
        entries, digest = [batch.entries[at] for at in kept], ([records[at] for at in kept], words)
        new_rows = super().store(replace(batch, entries=entries, digest=digest))
        found = zip(batch.entries, messages.identify(database, records), strict=True)
        placed = [(*self._flying.pop(entry.location), id_) for entry, id_ in found]
        self._sync.arrived += [
            id_
            for folder, _, id_ in placed
            if id_ in new_rows and folder.role == roles.INBOX and folder.id in self._fresh
        ]
        for problem in batch.problems:
            self._problem(f"{problem.location} {problem.reason}")
            placed.append((*self._flying.pop(problem.location), None))
        self._place(placed)
        self._count_download()
        return {id_: kept[at] for id_, at in new_rows.items()}

    def _place(self, placed: Sequence[tuple[KnownFolder, Item, int | None]]) -> None:
        for folder in dict.fromkeys(one[0] for one in placed):
            self._placements.add_fetched(folder, [one[1:] for one in placed if one[0] == folder])
        self._placed.update(one[2] for one in placed if one[2])

    def _count_download(self) -> None:
        accounts.note_download(self._database, self._id, self._box.downloaded - self._counted)
        self._sync.downloaded += self._box.downloaded - self._counted
        self._counted = self._box.downloaded
