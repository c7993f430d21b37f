"""What an import did. It stays small however many rows go wrong."""

import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from textclf.corpora import Problem
from textclf.corpora.records import Columns
from textclf.display import counted

MOST_LISTED = 1000  # problems, and conflicts
_SHOWN_EACH = 3  # lines for one reason
_SHOWN_CONFLICTS = 20
_SHOWN_CLASSES = 8


class Conflict(NamedTuple):
    """A label in the source that yielded to the user's, or to an earlier copy's."""

    source: str
    id: int
    stated: str | None  # None for a blank cell of an export
    kept: str | None  # None if the user had cleared the label

    def __str__(self) -> str:
        held = f"keeps its label {self.kept}" if self.kept else "stays without a label"
        stated = f"is labelled {self.stated}" if self.stated else "has no label"
        how = f"--as {shlex.quote(self.stated)}" if self.stated else "--clear"
        return (
            f"{self.source} {stated}, but message {self.id} {held}; to change that:"
            f" textclf label {self.id} {how}"
        )


@dataclass
class ImportReport:
    added: int = 0
    known: int = 0  # already in the workspace, or met twice
    updated: int = 0  # rows whose text or other columns have changed
    skipped: int = 0
    unreadable: int = 0
    labelled: int = 0
    corrected: int = 0  # of those labels, the ones that were edited or blanked in an export
    conflicts: int = 0
    namesakes: int = 0  # added rows whose ids belong to the rows of what seems another table
    unrelated: bool = False  # none of its labels was a class of this workspace, which had labels
    cancelled: bool = False  # what was read until then is kept
    last_id: int | None = None  # of the last message that was read
    new_classes: list[str] = field(default_factory=list)
    junk: str | None = None  # the new class that got the junk role
    like_junk: dict[str, str] = field(default_factory=dict)  # other new ones, to the junk class
    columns: list[Columns] = field(default_factory=list)  # of the first tables that differ in them
    problems: list[Problem] = field(default_factory=list)  # the first ones of each reason
    conflict_rows: list[Conflict] = field(default_factory=list)  # the first ones
    reasons: Counter[tuple[str, bool]] = field(default_factory=Counter)  # by reason and `skipped`

    def note(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.skipped += problem.skipped
            self.unreadable += not problem.skipped
            cause = problem.reason, problem.skipped
            if cause in self.reasons or len(self.reasons) < MOST_LISTED:
                self.reasons[cause] += 1
                if len(self.problems) < MOST_LISTED or self.reasons[cause] == 1:
                    self.problems.append(problem)

    def note_conflict(self, conflict: Conflict) -> None:
        self.conflicts += 1
        if self.conflicts <= MOST_LISTED:
            self.conflict_rows.append(conflict)

    def note_columns(self, chosen: Iterable[Columns]) -> None:
        self.columns = list(dict.fromkeys([*self.columns, *chosen]))[:_SHOWN_EACH]

    @property
    def summary(self) -> str:
        counts = {
            "already known": self.known,
            "updated": self.updated,
            "skipped": self.skipped,
            "unreadable": self.unreadable,
        }
        rest = "".join(f", {count:,} {what}" for what, count in counts.items())
        labels = f" Took {counted(self.labelled, 'label')}." * bool(self.labelled)
        labels += f" {self.corrected:,} had been edited in the export." * bool(self.corrected)
        labels += f" {self.conflicts:,} kept their earlier label." * bool(self.conflicts)
        if self.new_classes:
            named = self.new_classes[:_SHOWN_CLASSES] + ["…"] * (
                len(self.new_classes) > _SHOWN_CLASSES
            )
            labels += f" New classes: {', '.join(named)}."
        labels += f" {self.junk} is the junk class." * bool(self.junk)
        added = counted(self.added, "message")
        return f"{'Cancelled. ' * self.cancelled}Added {added}{rest}.{labels}"

    @property
    def details(self) -> list[str]:
        """Why, in lines for people: failures first, and many of one reason as one line."""
        lines = []
        for (reason, skipped), count in sorted(self.reasons.items(), key=lambda one: one[0][1]):
            places = [str(one.location) for one in self.problems if one.reason == reason]
            if count > min(_SHOWN_EACH, len(places)):
                places = [f"{places[0]} (like {counted(count - 1, 'other')})"]
            lines += [f"{'skipped: ' * skipped}{place} {reason}" for place in places]
        if others := self.skipped + self.unreadable - self.reasons.total():
            lines.append(f"{others:,} more were left out for other reasons")
        lines += map(str, self.conflict_rows[:_SHOWN_CONFLICTS])
        if self.conflicts > _SHOWN_CONFLICTS:
            lines.append(f"{self.conflicts - _SHOWN_CONFLICTS:,} more labels were in conflict")
        lines += [
            f"{pair[0]} counts as good mail, since only one class is junk; if it is junk too:"
            f" textclf class merge {shlex.join(pair)}"
            for pair in self.like_junk.items()
        ]
        if self.namesakes:
            lines.append(
                f"{counted(self.namesakes, 'row')} had the id of a quite different text, which was"
                " kept too; to replace such texts, undo, and name the id column with --id-column"
            )
        return lines

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "problems": [
                {"source": str(one.location), "reason": one.reason, "skipped": one.skipped}
                for one in self.problems
            ],
            "columns": [one._asdict() for one in self.columns],
            "conflict_rows": [one._asdict() for one in self.conflict_rows],
            "reasons": [
                {"reason": reason, "skipped": skipped, "count": count}
                for (reason, skipped), count in self.reasons.items()
            ],
        }
