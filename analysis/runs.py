"""A run table together with the meaning of its columns: the input of every analysis."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heurlens.analysis.arrays import Floats, Ints
from heurlens.analysis.codes import row_codes
from heurlens.analysis.failure_regions import FailureRegion
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError, suggest
from heurlens.design.experiment_design import Design
from heurlens.design.space import Factor, Space
from heurlens.design.values import Setting, spell

_A_STUDY = Design()


@dataclass(frozen=True)
class Runs:
    """Build one with `Runs.of`, which makes these hold:

    A factor with levels is a categorical column of their names, in the domain's order; any other is floats.
    NaN means inactive. Instances are text. Every response is finite, and as the user gave it.
    """

    table: pd.DataFrame
    space: Space
    response: str = "cost"
    instance: str | None = "instance"
    maximise: bool = False
    design: Design = _A_STUDY
    dropped: int = 0
    """How many runs were left out for want of a finite response."""

    failure_regions: tuple[FailureRegion, ...] = ()
    """Where runs failed, whether they were then left out or penalised."""

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        space: Space,
        response: str = "cost",
        instance: str | None = "instance",
        maximise: bool = False,
        design: Design = _A_STUDY,
    ) -> "Runs":
        for name in [response, *([instance] if instance else []), *space.names]:
            if name not in table:
                raise InputError(f"the runs have no column '{name}'; {suggest(name, table.columns)}")
        typed = pd.DataFrame({factor.name: _typed(table[factor.name], factor) for factor in space})
        typed[response] = table[response].to_numpy(dtype=float, na_value=np.nan)
        if instance:
            typed[instance] = table[instance].astype(str).to_numpy()
        finite = np.isfinite(typed[response])
        if not finite.any():
            raise InputError(f"no run has a finite '{response}'; name the column that holds the results")
        kept = typed[finite].reset_index(drop=True)
        return cls(kept, space, response, instance, maximise, design, int((~finite).sum()))

    def __len__(self) -> int:
        return len(self.table)

    @property
    def cost(self) -> Floats:
        """The response, negated if it is maximised, so that lower is always better."""
        values: Floats = self.table[self.response].to_numpy(dtype=float)
        return -values if self.maximise else values

    @cached_property
    def instance_codes(self) -> Ints:
        """Each run's instance, numbered from 0 in order of appearance. All 0 without an instance column."""
        return row_codes(self.table[[self.instance] if self.instance else []])

    @property
    def instance_count(self) -> int:
        return int(self.instance_codes.max()) + 1

    @property
    def blocks(self) -> Ints:
        """The groups within which settings are compared: the instances, or else all the runs as one."""
        return self.instance_codes if self.design.blocked else np.zeros(len(self), dtype=np.int64)

    @property
    def units(self) -> Ints:
        """What was sampled independently: the instances, or else the runs on the only one."""
        return self.instance_codes if self.instance_count > 1 else np.arange(len(self))

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def setting_codes(self) -> Ints:
        """Each run's setting, numbered likewise."""
        return row_codes(self.table[[factor.name for factor in self.space.parameters]])

    @property
    def setting_count(self) -> int:
        return int(self.setting_codes.max()) + 1

    @property
    def independent_settings(self) -> int:
        """How many points a parameter's curve rests on."""
        return self.setting_count if self.design.shared_settings else len(self)

    @property
    def settings(self) -> list[Setting]:
        """Each run's setting, as the solver takes it."""
        columns = {factor.name: self.table[factor.name].tolist() for factor in self.space.parameters}
        typed = {
            name: [None if cell != cell else self.space[name].domain.typed(cell) for cell in cells]
            for name, cells in columns.items()
        }
        return [{name: values[row] for name, values in typed.items()} for row in range(len(self))]

    def rows(self, keep: ArrayLike) -> "Runs":
        """The runs at these positions, or under this mask."""
        return replace(self, table=self.table.iloc[np.asarray(keep)].reset_index(drop=True))


def _typed(column: pd.Series, factor: Factor) -> pd.Categorical | Floats:
    if not isinstance(factor.domain, Levels):
        return np.asarray(column.to_numpy(dtype=float, na_value=np.nan))
    codes, values = pd.factorize(column)
    position = {name: index for index, name in enumerate(factor.domain.names)}
    for name in map(spell, values):
        if name not in position:
            raise InputError(f"'{factor.name}' has no level '{name}'; {suggest(name, position)}")
    recoded = np.array([*(position[spell(value)] for value in values), -1])[codes]
    return pd.Categorical.from_codes(recoded, factor.domain.names, ordered=factor.domain.ordered)
