"""The risk as the window words it, and the engine's advice on why little is sure."""

from textclf.settings import Settings
from textclf.workspace import Ways, Workspace

LEAST_RISK_ONE_IN = 1_000_000_000


def one_in(risk: float) -> int:
    return min(round(1 / risk), LEAST_RISK_ONE_IN)


class _Places(Ways):
    def to_doubtful(self) -> str:
        return "“Check these labels”"

    def to_junk_role(self, name: str | None) -> str:
        return "mark it as junk under Classes (Ctrl+K)"

    def to_risk(self, risk: float) -> str:
        return f"a risk of 1 in {one_in(risk):,}"

    def to_message(self, id_: int, label: str, title: str) -> str:
        return f"• {title} ({label})"


def why_unsure(workspace: Workspace, settings: Settings | None = None) -> list[str]:
    """Nothing, if most is sure. It may have to fit the combined model."""
    return workspace.why_unsure(settings, ways=_Places())
