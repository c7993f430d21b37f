"""Brings the mail level with the journal.

An original is expunged only just after its copy has been seen, and only by its own UID.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from textclf.corpora.accounts.postbox import (
    DELETED,
    LEFT_OUT,
    Item,
    Movable,
    Opened,
    Refused,
)
from textclf.display import counted
from textclf.progress import Progress
from textclf.store.database import Database
from textclf.triage import destinations, tracing
from textclf.triage.journal import Journal, Trip
from textclf.triage.placements import Placements

_AT_A_TIME = 500  # messages
_MOST_ROUNDS = 5
_NO_SAFE_WAY = (
    "The server has neither MOVE nor UIDPLUS, so a move could expunge other mail;"
    " give the class a flag instead of a folder."
)


@dataclass
class FilingReport:
    moved: int = 0
    flagged: int = 0
    gone: int = 0  # moved, deleted, flagged or relabelled meanwhile, and left alone
    unfinished: int = 0  # in the journal; the next sync, filing or undo goes on with them
    problems: list[str] = field(default_factory=list)
    cancelled: bool = False

    @property
    def summary(self) -> str:
        counts = {"flagged": self.flagged, "left alone since they had changed": self.gone}
        rest = "".join(f", {count:,} {what}" for what, count in counts.items() if count)
        later = f" The next sync finishes {self.unfinished:,} more." * bool(self.unfinished)
        return (
            f"{'Cancelled. ' * self.cancelled}Moved {counted(self.moved, 'message')}{rest}.{later}"
        )


class Mover:
    """For one connection. Whatever interrupts it, a new one can go on from the journal."""

    def __init__(
        self,
        database: Database,
        account: int,
        postbox: Movable,
        report: FilingReport,
        progress: Progress,
    ) -> None:
        self._database, self._box, self._report = database, postbox, report
        self._journal, self._placements = Journal(database, account), Placements(database, account)
        self._progress = progress
        self._roles: dict[str, str] = {}
        self._stuck: set[int] = set()
        self._sent: set[tuple[int, bool]] = set()
        self._done = self._total = 0

    def run(self) -> None:
        while trips := self._next_route():
            try:
                self._take(trips)
            except Refused as error:
                self._give_up({trip.id for trip in trips}, error)

    def _next_route(self) -> list[Trip]:
        """The first trip and those that share its route, unless their message has one before."""
        trips = [trip for trip in self._journal.unfinished() if trip.id not in self._stuck]
        self._total = self._done + len(trips)
        chosen, behind = [], set()
        for trip in trips:
            if trip.route != trips[0].route:
                behind.add(trip.message)
            elif trip.message not in behind:
                chosen.append(trip)
        return chosen

    def _give_up(self, ids: set[int], error: Refused) -> None:
        """A refused undo stays in the journal, since the user could not ask for it again."""
        self._stuck |= ids
        left = [trip for trip in self._journal.unfinished() if trip.id in ids]
        self._journal.drop([trip for trip in left if not (trip.under_way or trip.is_return)])
        where = f" in {left[0].source}" if left else ""
        self._report.problems.append(f"{counted(len(left), 'message')} stayed{where}. {error}")

    def _leave_alone(self, trips: Sequence[Trip]) -> None:
        if trips:
            self._journal.drop(trips, hold=True)
            self._report.gone += len(trips)

    def _take(self, trips: list[Trip]) -> None:
        first = trips[0]
        self._roles = dict(self._box.folders())
        if first.source not in self._roles:
            self._leave_alone(trips)
        elif overruled := self._journal.overruled(trips):
            self._leave_alone(list(overruled))
        elif first.under_way and not first.flag:
            self._resolve([t for t in trips if t.under_way], [t for t in trips if not t.under_way])
        else:
            if not first.flag:
                self._prepare(first.target)
            trips = self._located(trips)
            # Each round lists a Maildir again, so the number of rounds must not grow with it.
            step = max(_AT_A_TIME, len(trips) // _MOST_ROUNDS if self._box.is_atomic else 0)
            for at in range(0, len(trips), step):
                self._progress("Filing", self._done, self._total)
                (self._flag if first.flag else self._send)(some := trips[at : at + step])
                self._done += len(some)

    def _prepare(self, target: str) -> None:
        if not (self._box.moves_at_once or self._box.can_expunge):
            raise Refused(_NO_SAFE_WAY)
        if target not in self._roles:
            self._box.create(target)
        folders = destinations.with_our_roles(self._database, self._box.folders())
        self._roles = dict(folders)
        if target not in self._roles:
            raise Refused(f"The server does not list {target} by that name; choose another.")
        if self._roles[target] == LEFT_OUT:
            raise Refused(f"Mail is never filed into {target}; choose another folder.")
        with self._database.writing():
            self._placements.add_folder(target, self._roles[target])

    def _located(self, trips: list[Trip]) -> list[Trip]:
        """With keys that hold now. A key from another UIDVALIDITY is never used."""
        validity = self._box.open(trips[0].source).validity
        found = tracing.by_key(self._box, {t: t.key for t in trips if t.validity == validity})
        taken = {item.key for item in found.values()}
        lost = [trip for trip in trips if trip not in found]
        known = self._placements.folders().get(trips[0].source)
        if known and known.validity == validity:
            # It has been away and back since, or a sync has found it under the new UIDVALIDITY.
            keys = self._placements.keys_by_message(known.id, (trip.message for trip in lost))
            choices = {id_: self._box.describe(sorted(set(keys[id_]) - taken)) for id_ in keys}
            found |= tracing.share_out(lost, choices)
        stale = [trip for trip in lost if trip not in found and trip.validity != validity]
        taken = {item.key for item in found.values()}
        found |= tracing.by_content(self._database, self._box, stale, without=taken)
        self._leave_alone([trip for trip in trips if trip not in found])
        return [trip._replace(validity=validity, key=item.key) for trip, item in found.items()]

    def _at_hand(self, trips: Sequence[Trip]) -> tuple[Opened, dict[Trip, Item]]:
        """Opens their folder for writing. If UIDVALIDITY has changed, they wait for a new round."""
        opened = self._box.open(trips[0].source, writable=True)
        if opened.validity != trips[0].validity:
            self._count_try(trips)
            return opened, {}
        found = tracing.by_key(self._box, {trip: trip.key for trip in trips})
        live = {trip: item for trip, item in found.items() if DELETED not in item.flags}
        self._leave_alone([trip for trip in trips if trip not in live])
        return opened, live

    def _count_try(self, trips: Sequence[Trip]) -> None:
        tries = {(trip.id, trip.is_return) for trip in trips}
        if tries & self._sent:
            raise Refused("The server did not do as it was asked; try again later.")
        self._sent |= tries

    def _flag(self, trips: Sequence[Trip]) -> None:
        opened, items = self._at_hand(trips)
        flag, on = trips[0].flag, not trips[0].is_return
        if on:  # an undo must not take away a flag that was there before
            has_it = (t for t, item in items.items() if flag.lower() in map(str.lower, item.flags))
            self._leave_alone(theirs := [trip for trip in has_it if not trip.under_way])
            for trip in theirs:
                del items[trip]
        started = self._journal.set_out(list(items), opened)
        try:
            self._box.set_flags([trip.key for trip in items], [flag], on)
        except Refused:
            self._journal.turn_back(started)
            raise
        self._journal.arrive(items, opened.validity)
        self._report.flagged += len(items)

    def _send(self, trips: Sequence[Trip]) -> None:
        there = self._box.open(trips[0].target)
        _, items = self._at_hand(trips)
        if not items:
            return
        self._count_try(list(items))
        started = self._journal.set_out(list(items), there)
        try:
            new_keys = self._box.transfer([trip.key for trip in started], trips[0].target)
        except Refused:
            self._resolve(started)  # a refused MOVE may have moved some
            raise
        self._resolve([trip._replace(copy=new_keys.get(trip.key, "")) for trip in started])

    def _resolve(self, trips: list[Trip], waiting: Sequence[Trip] = ()) -> None:
        """Looks at both ends of trips that are under way, and ends each on one side."""
        there, copies = self._copies(trips)
        validity = self._box.open(trips[0].source).validity
        if all(trip.validity == validity for trip in trips):
            originals = tracing.by_key(self._box, {trip: trip.key for trip in trips})
        else:  # twins that have not set out must not be taken for originals
            originals = tracing.by_content(self._database, self._box, [*waiting, *trips])
        copies = tracing.paired(originals, copies)
        arrived, both, unmoved, gone = {}, {}, [], []
        for trip in trips:
            original, copy = originals.get(trip), copies.get(trip)
            if original is None:
                if copy:
                    arrived[trip] = copy
                else:
                    gone.append(trip)
                continue
            trip = trip._replace(validity=validity, key=original.key)
            if copy and not self._box.is_atomic:
                both[trip._replace(copy=copy.key, target_validity=there)] = original, copy
            else:
                unmoved.append(trip)
        self._arrive(arrived, there)
        # The user has taken a copy elsewhere. The original may carry our \Deleted.
        self._restore(taken := [trip for trip in unmoved if trip.copy])
        self._leave_alone(gone + taken)
        self._journal.turn_back([trip for trip in unmoved if not trip.copy])
        if both:
            self._keep_one(both)

    def _copies(self, trips: list[Trip]) -> tuple[int, dict[Trip, Item]]:
        if trips[0].target not in self._roles:
            return 0, {}
        validity = self._box.open(trips[0].target).validity
        is_valid = all(trip.target_validity == validity for trip in trips)
        told = {trip: trip.copy for trip in trips if trip.copy and is_valid}
        # Copies get their UIDs in the order of their originals'.
        untold = sorted(set(trips) - told.keys(), key=lambda trip: (len(trip.key), trip.key))
        first_key = min(trip.target_next_key for trip in trips) if is_valid else 0
        found = tracing.by_content(self._database, self._box, untold, first_key, set(told.values()))
        return validity, found | tracing.by_key(self._box, told)

    def _arrive(self, arrived: Mapping[Trip, Item], validity: int) -> None:
        self._journal.arrive(arrived, validity)
        self._report.moved += len(arrived)

    def _open_unchanged(self, folder: str, validity: int) -> None:
        if self._box.open(folder, writable=True).validity != validity:
            raise Refused(f"{folder} has just been rebuilt on the server; sync again.")

    def _restore(self, trips: Sequence[Trip]) -> None:
        if trips:
            self._open_unchanged(trips[0].source, trips[0].validity)
            self._box.set_flags([trip.key for trip in trips], [DELETED], on=False)

    def _keep_one(self, both: dict[Trip, tuple[Item, Item]]) -> None:
        trips, first = list(both), next(iter(both))
        if not self._box.can_expunge:
            self._journal.drop(trips, hold=True)
            raise Refused(f"The server also left copies in {first.target}; delete those there.")
        self._journal.save(trips)
        if dying := [trip for trip in trips if DELETED in both[trip][1].flags]:
            self._roll_back(dying)
            self._leave_alone(dying)
            return  # the others come round again
        for trip, (original, copy) in both.items():
            if added := original.flags - copy.flags - {DELETED}:  # read since the copy was made
                self._open_unchanged(first.target, first.target_validity)
                self._box.set_flags([trip.copy], added, on=True)
        refusal = Refused("The server lets nothing leave that folder; check its rights.")
        try:
            self._open_unchanged(first.source, first.validity)
            self._box.expunge([trip.key for trip in trips])
        except Refused as error:
            refusal = error
            if self._box.open(first.source).validity != first.validity:
                raise
        staying = tracing.by_key(self._box, {trip: trip.key for trip in trips})
        self._arrive({t: both[t][1] for t in trips if t not in staying}, first.target_validity)
        if staying:
            self._roll_back(list(staying), [t for t in staying if DELETED in staying[t].flags])
            self._journal.turn_back(list(staying))
            raise refusal

    def _roll_back(self, trips: list[Trip], marked: list[Trip] | None = None) -> None:
        """Removes our own copies, of originals that have just been seen."""
        self._restore(trips if marked is None else marked)
        # Another client's EXPUNGE may have taken an original while it was marked.
        safe = tracing.by_key(self._box, {trip: trip.key for trip in trips})
        if len(safe) < len(trips) or any(DELETED in item.flags for item in safe.values()):
            raise Refused("The server did not restore the originals; sync again later.")
        self._open_unchanged(trips[0].target, trips[0].target_validity)
        self._box.expunge([trip.copy for trip in trips])
