"""A lane for work that talks to a server, which may stay silent for minutes."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from threading import Event, Thread

from textclf.errors import Cancelled
from textclf.gui.backend.hub import Hub
from textclf.gui.backend.lanes import ACTOR, Job, Lane
from textclf.gui.backend.worker import Failed, Result, Ticket
from textclf.progress import Progress, silent
from textclf.workspace import Workspace

_TICK = 0.06  # seconds
_GRACE_TICKS = 50  # for a cancelled job to end with a report of its own
_CLOSING_TICKS = 3


class NetworkLane(Lane):
    """A cancelled job that hangs is left behind, on a thread that does not hold up the exit.

    That is safe because syncing and filing survive being killed at any point.
    """

    def __init__(self, name: str, hub: Hub) -> None:
        super().__init__(name, hub.folder, hub)
        hub.attach(self)

    def run(
        self,
        job: Job[Result],
        done: Callable[[Result], None],
        failed: Failed,
        watch: Progress = silent,
    ) -> Ticket:
        return self.submit(partial(self._attend, job), done, failed, watch)

    def _attend(self, job: Job[Result], progress: Progress) -> Result:
        outcome: Future[Result] = Future()
        folder, stopping, latest = self._folder, Event(), ("Connecting", 0, 0)

        def note(stage: str, done: int, total: int) -> None:
            nonlocal latest
            if stopping.is_set():
                raise Cancelled
            latest = stage, done, total

        def work() -> None:
            try:
                with Workspace(folder, actor=ACTOR) as workspace:
                    result = job(workspace, note)
                outcome.set_result(result)
            except BaseException as error:
                outcome.set_exception(error)

        Thread(target=work, name="textclf-network", daemon=True).start()
        overdue = 0
        while not wait([outcome], _TICK).done:
            try:
                progress(*latest)
            except Cancelled:
                stopping.set()
                overdue += 1
                if overdue > (_CLOSING_TICKS if self._closed else _GRACE_TICKS):
                    raise
        return outcome.result()


class WaitingLane(NetworkLane):
    """Waiting for mail is not work under way."""

    @property
    def busy(self) -> bool:
        return False
