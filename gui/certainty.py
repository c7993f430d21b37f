"""The risk as the window words it, and the engine's advice on why little is sure."""

import re
from collections.abc import Callable

from textclf.settings import Settings
from textclf.workspace import Workspace

LEAST_RISK_ONE_IN = 1_000_000_000
# The engine names commands and ids, where the window has places. A listed message comes first, so
# that its subject is never taken for advice.
_WORDINGS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"^  \d+ \((.*?)\): (.*)": r"• \2 (\1)",
    r"run `textclf class set .* --junk`": "mark it as junk under Classes (Ctrl+K)",
    r"`textclf list --order doubtful`": "“Check these labels”",
    r"`textclf settings --risk ([\d.]+)%`": (
        lambda found: f"a risk of 1 in {one_in(float(found[1]) / 100):,}"
    ),
}


def one_in(risk: float) -> int:
    return min(round(1 / risk), LEAST_RISK_ONE_IN)


def why_unsure(workspace: Workspace, settings: Settings | None = None) -> list[str]:
    """Nothing, if most is sure. It may have to fit the combined model."""
    return [_reworded(line) for line in workspace.why_unsure(settings)]


def _reworded(line: str) -> str:
    for pattern, wording in _WORDINGS.items():
        if re.search(pattern, line):
            return re.sub(pattern, wording, line)
    return line
