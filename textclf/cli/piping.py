"""Lets a source named - stand for standard input."""

import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from textclf.errors import TextclfError
from textclf.message import Location, Message
from textclf.workspace import read_message

STANDARD_INPUT = "-"


class Piped:
    """Keeps the input in a private file meanwhile, since readers look ahead to tell its format."""

    def __init__(self, sources: Sequence[Path]) -> None:
        self.paths = list(sources)
        self._cleanup = ExitStack()
        self._copy = ""

    def __enter__(self) -> Self:
        if Path(STANDARD_INPUT) not in self.paths:
            return self
        if not sys.stdin:
            raise TextclfError("Standard input is closed; pipe the message in, or name a file.")
        with ExitStack() as cleanup:
            folder = cleanup.enter_context(TemporaryDirectory(prefix="textclf-"))
            copy = Path(folder, "standard input").resolve()
            with copy.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
            self._cleanup, self._copy = cleanup.pop_all(), str(copy)
        self.paths = [copy if path == Path(STANDARD_INPUT) else path for path in self.paths]
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def source(self, location: Location) -> str:
        """As it is printed: - or -#N for what was piped in."""
        return self.reworded(str(location))

    def reworded(self, text: str) -> str:
        return text.replace(self._copy, STANDARD_INPUT) if self._copy else text


def one_message(path: Path) -> Message:
    with Piped([path]) as piped:
        try:
            return read_message(piped.paths[0])
        except TextclfError as error:
            raise TextclfError(piped.reworded(str(error))) from None
