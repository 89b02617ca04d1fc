"""A plan fitted to runs: what it predicts for any settings on any instance."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.mixed.fit import LEVEL, Fit
from heurlens.analysis.model.grids import FeaturePath, grid, middle, nearest, stretches
from heurlens.analysis.model.intervals import Estimates
from heurlens.analysis.model.surface import Surface
from heurlens.analysis.plan.basis import Basis, numbers
from heurlens.analysis.plan.plan import Plan
from heurlens.analysis.plan.response import percent
from heurlens.design.distributions import read_value
from heurlens.design.errors import located
from heurlens.design.space import Space
from heurlens.design.values import Setting, Value, spell

if TYPE_CHECKING:
    from heurlens.analysis.mixed.checks import Checks

type Features = pd.DataFrame | Mapping[str, Any] | None
_POINTS = 101


def _differ(first: Setting, second: Setting, name: str) -> bool:
    """An inactive parameter does not count as different: the difference is its parent's."""
    values = [setting.get(name, "") for setting in (first, second)]
    return len({spell(value) for value in values if value is not None}) > 1


def _as_table(features: Features) -> pd.DataFrame:
    if isinstance(features, pd.DataFrame):
        return features
    return pd.DataFrame(features if features and any(map(np.ndim, features.values())) else [features or {}])


@dataclass(frozen=True, eq=False)
class Model:
    """Costs are the response as given. A factor that a call leaves out is at its `reference`."""

    plan: Plan
    """The frozen plan, minus the terms that these runs could not estimate (see `notes`)."""
    space: Space
    surface: Surface
    instances: pd.DataFrame
    """The features of the fitted instances that statements are about."""
    settings: pd.DataFrame
    """A sample of the runs' settings that includes each parameter's extremes and all its levels."""
    positive: bool
    """Every cost is above zero, so per cent has a meaning."""
    pointwise: float
    """The critical value of a pointwise interval, in standard errors."""
    simultaneous: float
    """The same for a band that holds at all features at once."""
    notes: tuple[str, ...]
    checks: Checks
    wider: Model | None = None
    """The same with the screened parameters added."""

    @property
    def fit(self) -> Fit:
        return self.surface.fit

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """As `fit.table`, but with the findings' jackknife errors, which hold where noise is unequal."""
        estimates = Estimates(self.fit.estimates, np.eye(len(self.fit.estimates)))
        found, errors = self.surface.intervals(estimates, (1 - LEVEL) / 2), self.surface.errors(estimates)
        return self.fit.table[["term", "estimate"]].assign(se=errors, low=found.low, high=found.high)

    @property
    def terms(self) -> list[tuple[tuple[str, str | None], ...]]:
        """For each row of `fit.table`, its factors, each with a level or None."""
        return [part for part, kept in zip(self.surface.terms.parts, self.surface.kept, strict=True) if kept]

    @cached_property
    def reference(self) -> dict[str, Value]:
        """The reference level or centre of each parameter and feature in the model."""
        return {basis.name: basis.origin for basis in reversed(self.surface.terms.bases)}

    def values(self, name: str, points: int = _POINTS) -> list[Value]:
        """The factor's sampled levels, or numbers that span its sampled range."""
        table = self.instances if name in self.instances else self.settings
        return grid(self.surface.terms[name], table[name], points)

    def path(self, feature: str, points: int = _POINTS) -> FeaturePath:
        """The feature values to draw a band over, using only combinations that occur."""
        terms, groups = self.surface.terms, self.space.dependent_features
        tied = {name for group in groups if feature in group for name in group} - {feature}
        partners = [terms[name] for name in self.plan.baseline if name in tied]
        held = [name for name in self.plan.moderators if name in tied]
        return FeaturePath.through(self.instances, terms[feature], partners, held, points)

    def beside(self, feature: str, value: Value) -> dict[str, Value]:
        """The feature at this value, with typical values there of the features that depend on it."""
        terms, groups = self.surface.terms, self.space.dependent_features
        tied = [name for name in self.plan.baseline if any({name, feature} <= set(group) for group in groups)]
        near = nearest(self.instances.dropna(subset=feature), terms[feature], value)
        return dict(zip(tied, middle(near, tied) if tied and len(near) else (), strict=False)) | {
            feature: value
        }

    def predict(self, setting: Setting, features: Features = None) -> pd.DataFrame:
        """`cost` on a typical instance with each row of features, and its bounds."""
        found = pd.DataFrame(self._bounds("cost", self.surface.at(*self._rows(setting, features), log=False)))
        return found.clip(0, 1) if self.surface.is_share else found

    def compare(self, setting: Setting, reference: Setting, features: Features = None) -> pd.DataFrame:
        """The first setting's cost less the second's, as `difference` and `percent`, at these features.

        Each has `_low` and `_high` (pointwise), and `_band_low` and `_band_high` (simultaneous).
        If they differ in a parameter outside the model, the `wider` one answers; failing that, all is NaN.
        """
        outside = (setting.keys() | reference.keys()) - set(self.plan.parameters)
        blind = any(_differ(setting, reference, name) for name in outside)
        if blind and self.wider:
            return self.wider.compare(setting, reference, features)
        first, second = self._rows(setting, features), self._rows(reference, features)
        plain, logs = (self.surface.at(*first, log) - self.surface.at(*second, log) for log in (False, True))
        ratios = {
            name: percent(column) if self.positive else column * np.nan
            for name, column in self._bounds("percent", logs).items()
        }
        table = pd.DataFrame(self._bounds("difference", plain) | ratios)
        return table * np.nan if blind else table

    def thresholds(
        self,
        setting: Setting,
        reference: Setting,
        feature: str,
        pointwise: bool = False,
        extrapolate: bool = False,
    ) -> pd.DataFrame:
        """The ranges of a numeric feature where the first setting's cost is clearly lower or higher.

        `extrapolate` doubles the range upwards, with every other feature at its centre; a range that starts
        beyond the sampled values is marked `extrapolated`.
        """
        points = self.path(feature, 4 * _POINTS).points
        if extrapolate:
            seen = numbers(self.instances[feature].dropna())
            points = pd.DataFrame({feature: np.linspace(seen.min(), seen.max() + np.ptp(seen), 8 * _POINTS)})
        measure = ("percent" if self.positive else "difference") + ("" if pointwise else "_band")
        table, x = self.compare(setting, reference, points), numbers(points[feature])
        rows = [
            (cost, start, end, start > np.nanmax(numbers(self.instances[feature])), pointwise)
            for cost, excess in (("lower", -table[f"{measure}_high"]), ("higher", table[f"{measure}_low"]))
            for start, end in stretches(x, excess.to_numpy())
        ]
        return pd.DataFrame(rows, columns=["cost", "start", "end", "extrapolated", "pointwise"])

    def _rows(self, setting: Setting, features: Features) -> tuple[Floats, Floats]:
        """The setting's columns and the features' columns, for each row of features."""
        table = _as_table(features)
        given = {name: self._checked(name, value) for name, value in setting.items()}
        for name in table.columns.intersection(self.space.names):
            for value in table[name].dropna().unique().tolist():
                self._checked(name, value)
        usual = {factor.name: factor.default for factor in self.space.parameters} | self.reference
        whole = self.space.switch_off_inactive(usual | given)
        # A condition on something that is neither given nor modelled does not switch a parameter off.
        for factor in self.space.parameters:
            if factor.when and not factor.when.names <= given.keys() | self.reference.keys():
                whole[factor.name] = (usual | given)[factor.name]
        terms, fixed = self.surface.terms, {name: value for name, value in whole.items() if name not in table}
        return terms.setting_rows(table, fixed), terms.feature_rows(table, fixed)

    def _checked(self, name: str, value: Value | None) -> Value | None:
        factor = self.space[name]
        if value is None or name not in self.reference or self.surface.terms[name].numeric:
            return value
        with located(name):
            return read_value(value, factor.domain)

    def _bounds(self, name: str, estimates: Estimates) -> dict[str, Floats]:
        value, error = estimates.value, self.surface.errors(estimates)
        columns = {name: value}
        for kind, width in (("", self.pointwise * error), ("_band", self.simultaneous * error)):
            columns |= {f"{name}{kind}_low": value - width, f"{name}{kind}_high": value + width}
        return columns

    def description(self) -> dict[str, Any]:
        """All that `compare` uses, fit for JSON. docs/methods/plan.md gives the arithmetic."""
        surface = self.surface
        names = dict.fromkeys(basis.name for basis in surface.terms.bases)
        values = {name: self._choices(surface.terms[name]) for name in names}
        return {
            "factors": [
                {
                    "name": name,
                    "role": self.space[name].role,
                    "values": choices,
                    "start": choices.index(self.reference[name]),
                }
                for name, choices in values.items()
            ],
            "bases": [
                {
                    "factor": list(names).index(basis.name),
                    "form": basis.coding.form,
                    "origin": basis.origin,
                    "rows": basis(pd.Series(values[basis.name])).tolist(),
                }
                for basis in surface.terms.bases
            ],
            "terms": surface.terms.columns,
            "estimates": surface.coefficients[surface.terms.positions].tolist(),
            "root": (np.eye(len(surface.kept))[:, surface.kept] @ surface.root).tolist(),
            "aliases": surface.aliases.T.tolist(),
            "power": surface.response.power,
            "multiply": surface.response.multiply,
            "positive": self.positive,
            "share": surface.is_share,
            "pointwise": self.pointwise,
            "simultaneous": self.simultaneous,
        }

    def _choices(self, basis: Basis) -> list[Value | None]:
        values: list[Any] = self.values(basis.name)
        values = (
            sorted({*values, basis.origin}) if basis.numeric else list(dict.fromkeys([*values, basis.origin]))
        )
        return values + [None] * basis.gaps
