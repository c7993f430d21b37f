"""What runs in a lane's own process. It imports no Qt, so that the process starts quickly."""

import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

from textclf.gui.mishaps import explained
from textclf.workspace import Workspace
from textclf.workspace.workers import serve

Result = TypeVar("Result")
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
_NICENESS = 5  # key presses come first


def start(window: int) -> None:
    serve(window)
    if sys.platform != "win32":
        os.nice(_NICENESS)


def answer(folder: Path, waits: bool, call: Callable[[Workspace], Result]) -> Result:
    try:
        return call(_opened(folder, waits))
    except BaseException as error:
        raise explained(error) from None  # here, since its frames do not cross to the window


@cache
def _opened(folder: Path, waits: bool) -> Workspace:
    return Workspace(folder, waits=waits)
