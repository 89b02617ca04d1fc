"""Everything that the report of one study is drawn from."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from heurlens.analysis.runs import Runs
from heurlens.design.errors import InputError
from heurlens.design.exhibits import MAIN
from heurlens.design.growth import Round
from heurlens.design.report_options import ReportOptions
from heurlens.design.space import Space

if TYPE_CHECKING:
    from heurlens.analysis.comparison.comparing import Comparison
    from heurlens.analysis.confirmation import Confirmation
    from heurlens.analysis.importance.ablation import Ablation
    from heurlens.analysis.importance.exploration import Exploration
    from heurlens.analysis.importance.result import Importance
    from heurlens.analysis.importance.selection import Selection
    from heurlens.analysis.model.model import Model
    from heurlens.analysis.tuning import Tuning


class Provenance(NamedTuple):
    """How the runs came about, for the methods paragraph."""

    seed: int
    versions: dict[str, str]
    design: dict[str, str]
    """Each distribution, as text."""
    counts: dict[str, int]
    sentences: tuple[str, ...] = ()
    """What was run, on what, and for how long."""


@dataclass(frozen=True, kw_only=True)
class Description:
    """What can be said about the runs before any result."""

    name: str
    title: str
    provenance: Provenance
    notes: list[str] = field(default_factory=list)
    """What the reader must know first."""
    failure_fate: str = ""
    """What becomes of a failed run. Empty if the notes already give an account of the failures."""
    tuning: Tuning | None = None
    cost: str = ""
    """What the cost is, if the problem says."""
    changed: list[str] | None = None
    """The keys in which the study differs from the shipped one of its name; None if there is none."""
    rounds: tuple[Round, ...] = ()
    precision: float | None = None
    written: dict[str, str | bytes] = field(default_factory=dict)

    def files(self) -> dict[str, str | bytes]:
        return self.written


@dataclass(frozen=True, kw_only=True)
class StudyResults(Description):
    options: ReportOptions = field(default_factory=ReportOptions)
    explore: Runs
    confirm: Runs | None = None
    exploration: Exploration
    selection: Selection | None = None
    ablation: Ablation | None = None
    confirmation: Confirmation | None = None
    comparison: Comparison | None = None
    others: list[Confirmation] = field(default_factory=list)
    """The confirmations of the further outcomes."""
    failures: pd.DataFrame = field(default_factory=pd.DataFrame)
    """One row per failed run: split, instance, status, message."""
    picture: dict[str, Any] | None = None
    """A problem's picture of one solution, with its `instance` and `cost`."""

    @property
    def space(self) -> Space:
        return self.explore.space

    @cached_property
    def runs(self) -> Runs:
        return self.explore.joined(self.confirm) if self.confirm else self.explore

    def importance(self, variant: str) -> Importance:
        found = (self.exploration.variants | {MAIN: self.exploration.main}).get(variant)
        if found is None:
            raise InputError(f"the study has no fANOVA named '{variant}'")
        return found

    def model(self, plan: str, *factors: str) -> Model:
        """The fitted model of a plan, which must have these factors."""
        if self.confirmation is None:
            raise InputError("the study has no regression")
        found = (self.confirmation.named | {MAIN: self.confirmation.model}).get(plan)
        if found is None:
            raise InputError(f"no plan named '{plan}' was fitted")
        for name in factors:
            if name not in found.reference:
                raise InputError(f"the plan '{plan}' does not have '{name}'")
        return found

    def selected(self) -> Selection:
        if self.selection is None or self.selection.paths.empty:
            raise InputError("the study has no selection of factors")
        return self.selection
