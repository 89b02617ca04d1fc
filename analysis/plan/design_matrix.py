"""A plan's design matrix. Each column is a column of the setting times a column of the features."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.mixed.terms import Product, column_name, multiply, products
from heurlens.analysis.plan.basis import Basis
from heurlens.analysis.plan.plan import Effect, Plan
from heurlens.analysis.runs import Runs
from heurlens.design.errors import InputError
from heurlens.design.values import Setting


@dataclass(frozen=True)
class Terms:
    bases: tuple[Basis, ...]
    """Parameters, then moderators, then the baseline's features."""
    of_setting: tuple[Product, ...]
    of_features: tuple[Product, ...]
    pairs: tuple[tuple[int, int], ...]
    """For each coefficient, its positions in `of_setting` and `of_features`."""
    random: tuple[int, ...]
    """The coefficients that vary between instances."""

    @classmethod
    def of(cls, plan: Plan, runs: Runs) -> Terms:
        coded = [(name, plan.codings[name]) for name in plan.parameters + plan.moderators]
        bases = tuple(
            Basis(runs.space[name], coding, bool(runs.table[name].isna().any()))
            for name, coding in (*coded, *plan.baseline.items())
        )
        widths = [len(basis.labels) for basis in bases]
        position = {name: index for index, (name, _) in enumerate(coded)}

        def columns(effects: tuple[Effect, ...]) -> list[Product]:
            return products(([position[name] for name in effect] for effect in effects), widths)

        moderated, same = columns(plan.effects), columns(plan.unmoderated)
        moderators = columns(tuple((name,) for name in plan.moderators))
        baseline = products(zip(range(len(coded), len(bases))), widths)
        of_setting, of_features = ((), *moderated, *same), ((), *moderators, *baseline)
        pairs = [(row, 0) for row in range(len(of_setting))]
        pairs += [(0, column) for column in range(1 + len(moderators), len(of_features))]
        pairs += product(range(1, 1 + len(moderated)), range(1, 1 + len(moderators)))
        varying = {frozenset(column) for column in ((), *columns(plan.random))}
        random = [row for row, column in enumerate(of_setting) if frozenset(column) in varying]
        return cls(bases, of_setting, of_features, tuple(pairs), tuple(random))

    def __getitem__(self, name: str) -> Basis:
        for basis in self.bases:
            if basis.name == name:
                return basis
        raise InputError(f"'{name}' is not in the model; add it to a plan of your own")

    @cached_property
    def columns(self) -> list[Product]:
        return [self.of_setting[row] + self.of_features[column] for row, column in self.pairs]

    @cached_property
    def parts(self) -> list[tuple[tuple[str, str | None], ...]]:
        """Each coefficient as its factors, with a level or None for each."""
        bases = self.bases
        return [tuple((bases[b].name, bases[b].labels[k]) for b, k in column) for column in self.columns]

    @cached_property
    def names(self) -> list[str]:
        return list(map(column_name, self.parts))

    @cached_property
    def marks_gap(self) -> Mask:
        gaps = {(index, len(basis.labels) - 1) for index, basis in enumerate(self.bases) if basis.gaps}
        return np.array([not gaps.isdisjoint(column) for column in self.columns])

    @cached_property
    def conditioned(self) -> Mask:
        """Interactions with a conditional parameter, some of whose combinations cannot occur."""
        parameters = [[self.bases[b].factor for b, _ in self.of_setting[row]] for row, _ in self.pairs]
        return np.array([len(own) > 1 and any(factor.when for factor in own) for own in parameters])

    @cached_property
    def positions(self) -> tuple[Ints, Ints]:
        rows, columns = np.array(self.pairs).T
        return rows, columns

    def setting_rows(self, table: pd.DataFrame, fixed: Setting | None = None) -> Floats:
        """The factors in `fixed` have that value in every row, whatever the table says."""
        return multiply(self.of_setting, self.blocks(self.of_setting, table, fixed), len(table))

    def feature_rows(self, table: pd.DataFrame, fixed: Setting | None = None) -> Floats:
        return multiply(self.of_features, self.blocks(self.of_features, table, fixed), len(table))

    def matrix(self, table: pd.DataFrame) -> Floats:
        rows, columns = self.positions
        return self.setting_rows(table)[:, rows] * self.feature_rows(table)[:, columns]

    def blocks(
        self, columns: tuple[Product, ...], table: pd.DataFrame, fixed: Setting | None = None
    ) -> dict[int, Floats]:
        """The columns of each basis that these products use, by its position."""
        used = {index: self.bases[index] for column in columns for index, _ in column}
        return {
            index: basis.at(fixed[basis.name]) if fixed and basis.name in fixed else basis(table[basis.name])
            for index, basis in used.items()
        }
