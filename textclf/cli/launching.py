"""The commands that open the window."""

import gc
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from textclf.cli.options import command
from textclf.cli.terminal import BOLD, say
from textclf.errors import TextclfError


def _has_display() -> bool:
    named = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, named))


def _open(folder: Path | None, sample: bool) -> int:
    gc.disable()  # starting makes no garbage to speak of, and the window turns it on again
    try:
        from textclf.gui.app import run
    except ImportError as error:
        raise TextclfError(
            f"The window cannot start ({error}); `python3 start.py` installs what is missing."
        ) from error
    return run(folder, sample=sample)


def window(options: Namespace) -> int:
    if not _has_display():
        raise TextclfError("There is no display for the window; see `textclf --help` for commands.")
    return _open(options.workspace, sample=False)


@command("sample")
def sample(options: Namespace) -> int:
    """Open the window on a scratch copy of the built-in sample."""
    if _has_display():
        return _open(None, sample=True)
    from textclf.cli.evaluating import print_evaluation
    from textclf.cli.explaining import print_explanation
    from textclf.workspace import SAMPLE_NOTICE, Workspace, scratch_sample

    say(f"There is no display, so here is the sample in print. {SAMPLE_NOTICE}")
    with scratch_sample() as folder, Workspace(folder) as workspace:
        (newest,) = workspace.summaries(workspace.ids()[:1])
        say()
        say(f"“{newest.title}” from {newest.sender}", BOLD)
        print_explanation(workspace.explain(newest.id, flip=True), limit=12)
        say()
        print_evaluation(workspace.evaluate())
    return 0


def _entry_options(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it out again")


@command("desktop-entry", _entry_options)
def desktop_entry(options: Namespace) -> None:
    """Put textclf, with its icon, in your applications menu (Linux and BSD)."""
    from textclf.gui import desktop

    if options.remove:
        desktop.remove()
        say("textclf is no longer in the applications menu.")
    else:
        say(f"textclf is in the applications menu, through {desktop.install()}.")
