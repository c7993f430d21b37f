"""A table with the settings that its methods have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textclf.gui.evaluation.subject import Entrant, Run, Subject
from textclf.progress import Progress
from textclf.workspace import Workspace
from textclf.workspace.reports import Comparison
from textclf.workspace.tables import TABLE_CHOICES, Lab, TableSettings

_SEARCH = ("k", "metric", "scaling", "index", "leaf_size")


@dataclass(frozen=True)
class TableSubject(Subject):
    noun = "row"
    uses: ClassVar[Mapping[str, Sequence[str]]] = {
        **dict.fromkeys(("zero-r", "one-r"), ()),
        "bayes": ("smoothing", "zero", "prior"),
        **dict.fromkeys(("knn", "ib1", "ib2"), (*_SEARCH, "votes")),
        **dict.fromkeys(("ib3", "ib4"), (*_SEARCH, "votes", "seed")),
        "lwr": _SEARCH,
    }
    choices = TABLE_CHOICES

    lab: Lab

    @property
    def settings(self) -> TableSettings:
        """Of the method in use."""
        return self.model(Entrant(self.method))

    @property
    def searches(self) -> bool:
        return "k" in self.uses[self.method]

    def engine(self, workspace: Workspace) -> Lab:
        return self.lab

    def model(self, entrant: Entrant) -> TableSettings:
        values = {**self.values, **entrant.own}
        values["k"] = values["k"] or None
        used = {name: values[name] for name in self.uses[entrant.method]}
        return TableSettings(entrant.method, **used)

    @classmethod
    def method_with(cls, setting: str, preferred: str) -> str:
        if setting in cls.uses[preferred]:
            return preferred
        return "knn" if setting == "k" else "bayes"

    def swept(self, setting: str) -> TableSettings:
        return self.model(Entrant(self.method_with(setting, self.method)))

    def test(self, workspace: Workspace, run: Run, progress: Progress) -> Comparison:
        assert run.test is not None
        return self.lab.compare_on(run.test, run.models(), progress)
