"""How advice tells the user to do something."""

import shlex


class Ways:
    """These name commands. An interface with places of its own overrides them."""

    def to_doubtful(self) -> str:
        return "`textclf list --order doubtful`"

    def to_junk_role(self, name: str | None) -> str:
        return f"run `textclf class set {shlex.quote(name or 'NAME')} --junk`"

    def to_risk(self, risk: float) -> str:
        return f"`textclf settings --risk {100 * risk:g}%`"

    def to_message(self, id_: int, label: str, title: str) -> str:
        return f"  {id_} ({label}): {title}"


COMMANDS = Ways()
