"""The entry point `textclf-window`, which on Windows starts without a console."""

import os
import sys
from pathlib import Path

from textclf import cli


def main() -> int:
    # Without a console these are None, which libraries that flush or print do not expect.
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    return cli.main()
