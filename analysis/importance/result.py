"""The result of one fANOVA."""

from dataclasses import dataclass, field
from html import escape

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints
from heurlens.analysis.importance.forest import Forest, deviation
from heurlens.analysis.importance.grid import FREE, Column
from heurlens.design.domains import Levels
from heurlens.design.errors import InputError, suggest
from heurlens.design.space import Space
from heurlens.design.values import Setting

MAX_POINTS = 100_000
_POINTS_ALONE, _POINTS_TOGETHER = 40, 20


@dataclass(frozen=True, eq=False)
class Importance:
    table: pd.DataFrame
    """One row per effect, largest first: effect, share, low, high, floor, order, clears_floor, active."""
    effects: list[tuple[str, ...]] = field(repr=False)
    """The factors of each row."""
    totals: pd.DataFrame = field(repr=False)
    """The summed shares of each order."""
    oob_r2: float
    """How much of the costs' variance the forest predicts in runs that it did not see."""
    costs: str
    unit: str
    lower_is_better: bool
    cap: float | None
    notes: list[str]
    space: Space = field(repr=False)
    forest: Forest = field(repr=False)

    def predict(self, setting: Setting) -> float:
        """The predicted cost of a setting, averaged over the factors that it leaves out or switches off."""
        self._columns(tuple(name for name in setting if name != "seed"))
        given = self.space.switch_off_inactive(setting)
        # A condition on a factor that is left out is not false, but unknown.
        kept = {name: setting[name] for name in setting if name != "seed" and self._undecided(name, setting)}
        return self._sign * float(self.forest.average(self.forest.grid.points([given | kept])).mean())

    def marginal(self, *names: str) -> pd.DataFrame:
        """The mean prediction, and its spread over the trees, indexed by these factors' values."""
        if not names or len(set(names)) < len(names):
            raise InputError("a marginal is of one factor or more; name each once")
        grid, columns = self.forest.grid, self._columns(names)
        count = _POINTS_ALONE if len(names) == 1 else _POINTS_TOGETHER
        values, cells = zip(*(_ticks(grid.columns[column], count) for column in columns), strict=True)
        if np.prod([len(each) for each in cells], dtype=float) > MAX_POINTS:
            raise InputError(f"this marginal has over {MAX_POINTS:,} points; name fewer factors")
        chosen = np.stack(np.meshgrid(*cells, indexing="ij"), axis=-1).reshape(-1, len(names))
        points = np.full((len(chosen), len(grid.columns)), FREE)
        points[:, columns] = chosen
        trees = self.forest.average(points)
        index = pd.MultiIndex.from_product(values, names=names) if names[1:] else values[0].rename(names[0])
        return pd.DataFrame({"mean": self._sign * trees.mean(axis=0), "sd": deviation(trees)}, index)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"importance": self.table}

    def _repr_html_(self) -> str:
        heading = f"Shares of the variance of {self.unit}. Out-of-bag R² is {self.oob_r2:.2f}."
        return as_html([heading, *self.notes], self.table)

    @property
    def _sign(self) -> int:
        return 1 if self.lower_is_better else -1

    def _columns(self, names: tuple[str, ...]) -> list[int]:
        known = self.forest.grid.names
        for name in names:
            if name not in known:
                raise InputError(f"'{name}' is not a factor of this analysis; {suggest(name, known)}")
        return [known.index(name) for name in names]

    def _undecided(self, name: str, setting: Setting) -> bool:
        when = self.space[name].when
        return when is not None and not when.names <= setting.keys()


def as_html(lines: list[str], table: pd.DataFrame) -> str:
    shown = table.dropna(axis=1, how="all").to_html(index=False, max_rows=40, float_format="{:.4g}".format)
    return "".join(f"<p>{escape(line)}</p>" for line in lines) + str(shown)


def _ticks(column: Column, count: int) -> tuple[pd.Index, Ints]:
    """The values at which to show a factor, and their cells."""
    domain, cells = column.factor.domain, np.arange(len(column.mass))
    if isinstance(domain, Levels):
        return pd.Index(domain.names), cells
    if len(cells) > count:
        cells = np.unique(column.quantiles((np.arange(count) + 0.5) / count))
    return pd.Index(column.values[cells]), cells
