"""One factor as columns of a design matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.mixed.terms import natural_spline
from heurlens.design.domains import Levels
from heurlens.design.regression_options import Coding
from heurlens.design.space import Factor
from heurlens.design.values import Value, spell

_FORMS: dict[str | None, Callable[[Floats], Floats]] = {
    "linear": np.positive,
    "log": np.log,
    "sqrt": np.sqrt,
    "reciprocal": np.reciprocal,
    "square": np.square,
}


def numbers(values: pd.Series) -> Floats:
    """A numeric factor's values, which a table of runs may hold as the names of levels."""
    return np.asarray(values.astype(float))


@dataclass(frozen=True)
class Basis:
    """Every column is zero at the centre or reference, and where the factor has no value."""

    factor: Factor
    coding: Coding
    gaps: bool = False
    """Whether it is inactive or missing in some runs. If so, the last column indicates those runs."""

    @property
    def name(self) -> str:
        return self.factor.name

    @property
    def numeric(self) -> bool:
        return self.coding.form not in ("levels", "members")

    @property
    def levels(self) -> Levels:
        return cast(Levels, self.factor.domain)

    @cached_property
    def origin(self) -> str | float:
        if self.coding.form == "members":
            return self.levels.names[-1]
        return cast(str | float, self.coding.centre if self.numeric else self.coding.reference)

    @cached_property
    def labels(self) -> list[str | None]:
        """What stands in brackets after the name, for each column."""
        labels: list[str | None]
        if self.numeric:
            labels = [None, *(f"bend {bend + 1}" for bend in range(len(self.coding.knots) - 2))]
        elif self.coding.form == "members":
            labels = [f"without {member}" for member in self.levels.members]
        else:
            labels = [level for level in self.levels.names if level != self.coding.reference]
        return labels + ["missing" if self.factor.role == "feature" else "inactive"] * self.gaps

    def __call__(self, values: pd.Series) -> Floats:
        """(n, columns)"""
        absent = values.isna().to_numpy()
        if self.numeric:
            centre = np.array([self.origin], dtype=float)
            columns = self._curve(np.where(absent, centre, numbers(values))) - self._curve(centre)
        else:
            codes, seen = pd.factorize(values.astype(object))
            columns = np.array([self._level(spell(level)) for level in (*seen, self.origin)], dtype=float)[
                codes
            ]
        return np.column_stack([columns, absent]) if self.gaps else columns

    def at(self, value: Value | None) -> Floats:
        """(1, columns). It is kept, since a figure asks for the same few values many times."""
        if (key := (type(value), value)) not in self._rows:
            self._rows[key] = self(pd.Series([value]))
        return self._rows[key]

    @cached_property
    def _rows(self) -> dict[object, Floats]:
        return {}

    def _level(self, level: str) -> list[bool]:
        if self.coding.form == "members":
            present = self.levels.members_of(level)
            return [member not in present for member in self.levels.members]
        return [level == other for other in self.levels.names if other != self.coding.reference]

    def _scale(self, x: Floats) -> Floats:
        if self.coding.form == "signed_cube_root":
            return np.asarray(np.cbrt(x - float(self.origin)))
        return _FORMS[self.coding.form](x)

    def _curve(self, x: Floats) -> Floats:
        """A line; then, for each inner knot, how far the spline departs from it there."""
        scaled = self._scale(x)
        if not self.coding.knots:
            return scaled[:, None]
        knots = np.sort(self._scale(np.array(self.coding.knots, dtype=float)))
        return np.column_stack([scaled, natural_spline(self.name, scaled, knots).values[:, :-1]])
