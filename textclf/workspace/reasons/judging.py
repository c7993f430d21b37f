"""The operations that give verdicts and their reasons."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from textclf.corpora import Problem, ReadOptions
from textclf.errors import TextclfError
from textclf.message import Location, Message
from textclf.models.explanation import Explanation
from textclf.models.verdicts import Verdict, Verdicts, judge
from textclf.progress import Progress, silent
from textclf.settings import Settings
from textclf.store.senders import Sender, sender_of
from textclf.workspace.core import Core, Ids, PathLike, as_paths
from textclf.workspace.learned import examples
from textclf.workspace.organising import rules
from textclf.workspace.organising.ways import COMMANDS, Ways
from textclf.workspace.reasons import explaining, flipping, leaks
from textclf.workspace.reasons.certainty import Certainty, certainty, why_unsure
from textclf.workspace.reasons.leaks import Leak
from textclf.workspace.transfer import reading

Kept = TypeVar("Kept")


def _nothing(_: Message) -> None:
    return None


def _digest(
    settings: Settings, keep: Callable[[Message], Kept], batch: list[Message]
) -> tuple[examples.Digested, list[Sender], list[Kept]]:
    return examples.digest(settings, batch), list(map(sender_of, batch)), list(map(keep, batch))


class Judging(Core):
    def verdicts(
        self, ids: Ids, settings: Settings | None = None, progress: Progress = silent
    ) -> Verdicts:
        """Of stored messages. Each labelled one is judged with itself left out."""
        state, ids = self._learning.state(settings), np.asarray(ids, np.int64)
        if len(ids) and not 0 < ids.min() <= ids.max() < len(state.labels):
            self._require(ids)
        return self._learning.verdicts(state, ids, progress)

    def classify(
        self,
        sources: Iterable[PathLike] | PathLike,
        settings: Settings | None = None,
        *,
        options: ReadOptions | None = None,
        on_problem: Callable[[Problem], None] | None = None,
        progress: Progress = silent,
    ) -> Iterator[tuple[Location, Verdict]]:
        """A verdict per message, in input order. Stores nothing.

        Without `on_problem`, a source that cannot be read raises an error.
        """
        for entry, _, verdict in self._classified(
            as_paths(sources), settings, options, on_problem, progress, _nothing
        ):
            yield entry.location, verdict

    def _classified(
        self,
        sources: list[Path],
        settings: Settings | None,
        options: ReadOptions | None,
        on_problem: Callable[[Problem], None] | None,
        progress: Progress,
        keep: Callable[[Message], Kept],
    ) -> Iterator[tuple[reading.Entry, Kept, Verdict]]:
        """`keep` takes from each message, in the workers, what the caller needs of it."""
        learning = self._learning
        state = learning.state(settings)
        model = learning.model(state, progress)
        options = replace(options or ReadOptions(), unlabelled=True)
        work = partial(_digest, state.settings, keep)
        for batch in reading.read(sources, options, work, progress):
            reading.report(batch.problems, on_problem)
            digested, senders, kept = batch.digest
            verdicts = judge(model, learning.outside(state, digested)[0], state.setup)
            verdicts = rules.applied(self._database, verdicts, senders, state.setup)
            yield from zip(batch.entries, kept, verdicts, strict=True)

    def explain(
        self,
        message: int | Message,
        settings: Settings | None = None,
        progress: Progress = silent,
        *,
        flip: bool = False,
    ) -> Explanation:
        """A labelled message is explained with itself left out.

        With `flip`, it also looks for the fewest words whose removal changes the verdict.
        """
        if not isinstance(message, Message | int | np.integer):
            raise TextclfError(
                "Give `explain` an id or a Message; `Message.from_text(text)` makes one of a text."
            )
        id_ = self.find(message) if isinstance(message, Message) else int(message)
        if id_ is not None:
            message = self.message(id_)
        assert isinstance(message, Message)
        state = self._learning.state(settings)
        found = explaining.explain(self._learning, state, message, id_, progress)
        if flip and not found.verdict.rule:
            return replace(
                found, flip=flipping.fewest_words(self._learning, state, message, id_, found)
            )
        return found

    def certainty(self, settings: Settings | None = None, progress: Progress = silent) -> Certainty:
        """How much the combined model is sure of at the chosen risk."""
        return certainty(self._learning, self._learning.state(settings), progress)

    def why_unsure(
        self, settings: Settings | None = None, progress: Progress = silent, ways: Ways = COMMANDS
    ) -> list[str]:
        """Where the combined model is sure of little, lines that name causes and ways out."""
        return why_unsure(self._learning, self._learning.state(settings), progress, ways)

    def leaks(self, settings: Settings | None = None) -> list[Leak]:
        """Terms, headers and dates that all but separate the classes."""
        return leaks.find(self._learning, self._learning.state(settings))
