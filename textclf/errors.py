"""Failures that are the user's to resolve, as opposed to bugs."""


class TextclfError(Exception):
    """Its text is one line that names the cause and the way out."""


class Damaged(TextclfError):
    """The workspace's database cannot be trusted. `Workspace.restore` makes a new one."""

    WAY_OUT = "run `textclf check --restore`"


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


class Unsettled(Exception):
    """A workspace that was told not to wait needs `settle` before it can answer."""
