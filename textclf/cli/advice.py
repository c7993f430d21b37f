"""What the commands that print verdicts add when none can be sure."""

from textclf.cli.terminal import warn
from textclf.settings import Settings
from textclf.workspace import Workspace

_EXPECTS_CERTAINTY = 20  # labels, before which unsure verdicts surprise nobody


def warn_if_never_sure(workspace: Workspace, settings: Settings) -> None:
    """Without junk, the default risk takes over a thousand labels, which nobody would guess."""
    if settings.model == "combined" and workspace.junk_advice():
        certainty = workspace.certainty(settings)
        if certainty.threshold is None and certainty.examples >= _EXPECTS_CERTAINTY:
            warn(" ".join([certainty.outcome, *workspace.why_unsure(settings)]))
