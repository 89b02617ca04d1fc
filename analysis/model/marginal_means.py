"""Averages over the other parameters, using only settings that are valid and that the runs can estimate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Mask
from heurlens.analysis.codes import first_rows
from heurlens.analysis.mixed.terms import multiply
from heurlens.analysis.model.grids import with_columns
from heurlens.analysis.model.model import Model
from heurlens.design.values import Setting

_MOST_CASES = 200


@dataclass(frozen=True)
class MarginalMeans:
    model: Model

    def rows(self, choices: Sequence[Setting]) -> Floats:
        """For each choice of a few parameters, the mean of the setting columns; NaN if it is never valid.

        Where possible all choices are averaged over the same settings, so that only the choice differs.
        """
        rows, valid = zip(*map(self._with, choices), strict=True)
        shared = np.logical_and.reduce([mask for mask in valid if mask.any()] or valid)
        masks = [mask & shared if shared.any() else mask for mask in valid]
        return np.array(
            [
                row[mask].mean(axis=0) if mask.any() else row[0] * np.nan
                for row, mask in zip(rows, masks, strict=True)
            ]
        )

    @cached_property
    def features(self) -> Floats:
        return self.model.surface.terms.feature_rows(self.model.instances)

    @cached_property
    def _settings(self) -> pd.DataFrame:
        table = self.model.settings
        # Rules are slow to evaluate, so use fewer settings if there are many distinct cases.
        varied = self._ruled and len(table.drop_duplicates(self._ruled)) > _MOST_CASES
        return table.iloc[:: 1 + len(table) // _MOST_CASES] if varied else table

    @cached_property
    def _ruled(self) -> list[str]:
        """The parameters that conditions and forbidden combinations read."""
        space = self.model.space
        rules = [*space.forbidden, *(factor.when for factor in space.parameters if factor.when)]
        return [name for name in self.model.settings if any(name in rule.names for rule in rules)]

    @cached_property
    def _blocks(self) -> dict[int, Floats]:
        terms = self.model.surface.terms
        return terms.blocks(terms.of_setting, self._settings)

    def _with(self, choice: Setting) -> tuple[Floats, Mask]:
        terms = self.model.surface.terms
        if choice.keys().isdisjoint(self._ruled):
            # Only the chosen columns change. Settings in which one of them is inactive do not count.
            chosen = {
                at: terms.bases[at].at(choice[name])
                for at in self._blocks
                if (name := terms.bases[at].name) in choice
            }
            table, valid = self._settings, np.ones(len(self._settings), dtype=bool)
            rows = multiply(terms.of_setting, self._blocks | chosen, len(table))
        else:
            # An inactive parameter borrows a value, in case the choice switches it on.
            table, valid = self._obeying_rules(with_columns(self._settings.ffill().bfill(), choice))
            rows = terms.setting_rows(table)
        for name in choice:
            valid &= table[name].notna().to_numpy()
        return rows, valid & self.model.surface.can_estimate(rows, self.features)

    def _obeying_rules(self, table: pd.DataFrame) -> tuple[pd.DataFrame, Mask]:
        space = self.model.space
        # The rules are worked out once for each distinct case.
        case = table.groupby(self._ruled, observed=True, sort=False, dropna=False).ngroup().to_numpy()
        examples = table.iloc[first_rows(case)].dropna(axis=1).to_dict("records")
        settings = [
            space.switch_off_inactive(
                {name: space[name].domain.typed(value) for name, value in example.items()}
            )
            for example in examples
        ]
        for name in (factor.name for factor in space.parameters if factor.when):
            table[name] = table[name].where(
                np.array([setting.get(name) is not None for setting in settings])[case]
            )
        return table, np.array([space.allows(setting) for setting in settings])[case]
