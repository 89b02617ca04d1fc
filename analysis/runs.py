"""A run table together with the meaning of its columns: the input of every analysis."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import row_codes
from heurlens.analysis.failure_regions import FailureRegion
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError, suggest
from heurlens.design.experiment_design import Design
from heurlens.design.space import Factor, Space
from heurlens.design.values import Setting, Value, spell

_A_STUDY = Design()
_FEW_NUMBERS = 10
_CENSORED = "(censored)"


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
    """How many runs were left out because their response was not finite."""

    failure_regions: tuple[FailureRegion, ...] = ()
    """Where runs failed, whether they were then left out or penalised."""
    family_of: Mapping[str, str] = field(default_factory=dict)
    """Each instance's family, if some are near-copies of others."""
    unit: str = ""
    """The response's unit, if the user gave one."""
    penalised: bool = False
    """Some responses are penalties that stand for failed runs."""

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        space: Space,
        response: str = "cost",
        instance: str | None = "instance",
        maximise: bool = False,
        design: Design = _A_STUDY,
        censored: ArrayLike = False,
    ) -> Runs:
        """A `censored` run was stopped: its response is a time, and the true one is longer."""
        for name in [response, *([instance] if instance else []), *space.names]:
            if name not in table:
                raise InputError(f"the runs have no column '{name}'; {suggest(name, table.columns)}")
        typed = pd.DataFrame({factor.name: _typed(table[factor.name], factor) for factor in space})
        typed[response] = table[response].to_numpy(dtype=float, na_value=np.nan)
        if instance:
            typed[instance] = table[instance].astype(str).to_numpy()
        if np.any(censored):
            typed[_CENSORED] = np.asarray(censored, dtype=float)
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

    @property
    def censored(self) -> Mask:
        return (
            np.asarray(self.table[_CENSORED] == 1)
            if _CENSORED in self.table
            else np.zeros(len(self), dtype=bool)
        )

    @property
    def label(self) -> str:
        """What a sentence calls the response."""
        if self.censored.any():
            return f"capped {self.true_name}"
        return f"penalised {self.response}" if self.penalised and not self.is_yes_no else self.response

    @property
    def true_name(self) -> str:
        """The name of the uncensored response: without its penalties, a PAR10 score is a time."""
        return "time" if re.fullmatch(r"par[ _-]?\d+", self.response, re.IGNORECASE) else self.response

    @cached_property
    def is_yes_no(self) -> bool:
        return bool(self.table[self.response].isin([0, 1]).all()) and not self.censored.any()

    @cached_property
    def instance_codes(self) -> Ints:
        """Each run's instance, numbered from 0 in order of appearance. All 0 without an instance column.

        An instance in another context, such as at another budget, has another number but the same family.
        """
        contexts = [factor.name for factor in self.space.contexts]
        return row_codes(self.table[[self.instance, *contexts] if self.instance else contexts])

    @property
    def instance_count(self) -> int:
        return int(self.instance_codes.max()) + 1

    @property
    def distinct_instances(self) -> int:
        """The number of instances, counting each once however many contexts it has."""
        return int(self.table[self.instance].nunique()) if self.instance else 1

    @property
    def blocks(self) -> Ints:
        """The groups within which settings are compared: the instances, or else all the runs as one."""
        return self.instance_codes if self.design.blocked else np.zeros(len(self), dtype=np.int64)

    @property
    def units(self) -> Ints:
        """Each run's instance; or, if there is only one, the run itself."""
        return self.instance_codes if self.instance_count > 1 else np.arange(len(self))

    @property
    def unit_count(self) -> int:
        return int(self.units.max()) + 1

    @cached_property
    def families(self) -> Ints:
        """Each run's family, or else its unit: the clusters that standard errors treat as independent."""
        if self.distinct_instances == 1:
            return np.arange(len(self))
        names = self.table[self.instance]
        return np.asarray(pd.factorize(names.map(self.family_of) if self.family_of else names, sort=True)[0])

    @property
    def independent_instances(self) -> Ints:
        """Each run's family or instance. All 0 if there is only one instance."""
        return self.families if self.family_of or self.space.contexts else self.instance_codes

    @property
    def family_count(self) -> int:
        return int(self.families.max()) + 1

    @cached_property
    def setting_codes(self) -> Ints:
        """Each run's setting, numbered likewise."""
        return row_codes(self.table[[factor.name for factor in self.space.parameters]])

    @property
    def setting_count(self) -> int:
        return int(self.setting_codes.max()) + 1

    @property
    def independent_settings(self) -> int:
        """The effective sample size for estimating a parameter's effect."""
        return self.setting_count if self.design.shared_settings else len(self)

    @property
    def settings(self) -> list[Setting]:
        """Each run's setting, as the solver takes it."""
        typed = {
            f.name: [None if cell != cell else f.domain.typed(cell) for cell in self.table[f.name].tolist()]
            for f in self.space.parameters
        }
        return [{name: values[row] for name, values in typed.items()} for row in range(len(self))]

    def middling(self, factor: Factor) -> Value | None:
        """A value that was run: the median number, the full set, or the commonest level."""
        seen, domain = self.table[factor.name].dropna(), factor.domain
        if seen.empty:
            return None
        if isinstance(domain, Levels):
            full = domain.members and (seen == domain.names[-1]).any()
            return domain.typed(domain.names[-1] if full else seen.value_counts(sort=False).idxmax())
        middle = float(seen.quantile(0.5, interpolation="lower"))
        short = float(f"{middle:.2g}")
        return domain.typed(
            short if seen.nunique() > _FEW_NUMBERS and seen.min() < short < seen.max() else middle
        )

    def unsampled(self, setting: Setting) -> list[str]:
        """The active parameters whose values in this setting lie outside what was sampled."""

        def inside(factor: Factor, value: Value | None) -> bool:
            domain = factor.domain
            if value is None:
                return not factor.default_adapts or not self.space.is_active(factor, setting)
            if isinstance(domain, Levels):
                return bool((self.table[factor.name] == spell(value)).any())
            return not isinstance(value, str) and domain.low <= value <= domain.high

        return [
            factor.name for factor in self.space.parameters if not inside(factor, setting.get(factor.name))
        ]

    def joined(self, other: Runs) -> Runs:
        """These runs and those of another split."""
        regions = {region.rule.text: region for region in (*self.failure_regions, *other.failure_regions)}
        return replace(
            self,
            table=pd.concat([self.table, other.table], ignore_index=True),
            dropped=self.dropped + other.dropped,
            penalised=self.penalised or other.penalised,
            failure_regions=tuple(regions.values()),
            family_of={**self.family_of, **other.family_of},
        )

    def censored_at(self, cutoff: float) -> Runs:
        """As if every run had been stopped at this time."""
        times = self.table[self.response]
        table = self.table.assign(**{_CENSORED: 1.0 * (self.censored | (times >= cutoff))})
        table[self.response] = times.clip(upper=cutoff)
        return replace(self, table=table)

    def solved(self, name: str) -> Runs:
        """With another response: whether a run ended before its cut-off."""
        table = self.table.assign(**{name: 1.0 - self.censored}).drop(columns=_CENSORED, errors="ignore")
        return replace(self, table=table, response=name, maximise=True, unit="", penalised=False)

    def rows(self, keep: ArrayLike) -> Runs:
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
