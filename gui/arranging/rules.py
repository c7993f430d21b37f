"""Always-allow and always-block rules."""

from functools import partial
from operator import methodcaller

from PySide6.QtWidgets import QWidget

from textclf.gui.backend.hub import Hub
from textclf.gui.widgets import plain
from textclf.gui.widgets.boxes import row
from textclf.gui.widgets.cells import Cell
from textclf.gui.widgets.choices import choice
from textclf.gui.widgets.dialogs import Dialog, line_edit
from textclf.gui.widgets.notices import button
from textclf.gui.widgets.tables import Column, RecordTable
from textclf.workspace import Rule

_KINDS = {"address": "Address", "domain": "Domain", "list": "Mailing list"}
_COLUMNS: list[Column[Rule]] = [
    Column("Sender", lambda rule: Cell(rule.value, rule.value)),
    Column("Kind", lambda rule: Cell(_KINDS[rule.kind], muted=True)),
    Column("Rule", lambda rule: Cell(f"always {rule.action}")),
]


class RulesDialog(Dialog):
    def __init__(self, hub: Hub, parent: QWidget, id_: int | None = None) -> None:
        """A message's id fills in its sender."""
        super().__init__("Rules", parent)
        self._hub = hub
        self._offered: dict[str, str] = {}
        self.kind, self.value = choice("Kind", _KINDS), line_edit("Sender", "ana@example.org")
        self.allow = button("Always &allow", partial(self._add, "allow"))
        self.block = button("Always &block", partial(self._add, "block"))
        self.table: RecordTable[Rule] = RecordTable("Rules")
        self.table.when_empty = "No rules yet."
        self.remove = button("&Remove the rule", self._remove)
        self.lay_out(
            row(self.kind, self.value, self.allow, self.block, grow=self.value),
            plain.label(
                "A rule overrules the model, and the explanation names it. Allowed mail whose"
                " sender your mail server did not confirm comes with a warning.",
                wrap=True,
                muted=True,
            ),
            self.table,
            row(self.remove, None),
            self.problem,
            grow=self.table,
        )
        self.resize(680, 420)
        self.kind.activated.connect(self._fill_in)
        hub.write_failed.connect(self.complain)
        hub.changed.connect(self._load)
        self._load()
        if id_ is not None:
            hub.reader.ask(
                methodcaller("rule_choices", id_), self.while_open(self._offer), hub.report
            )

    def _offer(self, offered: dict[str, str]) -> None:
        self._offered = offered
        self._fill_in()

    def _fill_in(self) -> None:
        self.value.setText(self._offered.get(self.kind.currentData(), self.value.text()))

    def _load(self) -> None:
        self.complain("")
        show = self.while_open(partial(self.table.fill, _COLUMNS))
        self._hub.reader.ask(methodcaller("rules"), show, self._hub.report)

    def _add(self, action: str) -> None:
        self._hub.write(
            methodcaller("set_rule", action, self.value.text(), self.kind.currentData())
        )

    def _remove(self) -> None:
        if rule := self.table.current:
            self._hub.write(methodcaller("set_rule", None, rule.value, rule.kind))
