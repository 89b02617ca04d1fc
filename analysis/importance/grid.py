"""Each factor's values as numbered cells with a probability each. Trees split between cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from operator import is_not
from typing import NamedTuple

import numpy as np

from heurlens.analysis.arrays import Floats, Ints, Mask
from heurlens.analysis.codes import first_rows
from heurlens.analysis.runs import Runs
from heurlens.design.distributions import read_value
from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError, located
from heurlens.design.space import Factor
from heurlens.design.values import Setting, Value, spell

MAX_LEVELS = 10_000
CELLS = 1024
"""The most cells of an axis. Beyond it, numbers are binned and feature combinations sampled."""
FREE = -1
"""In place of a cell: average over this factor."""


@dataclass(frozen=True)
class Column:
    factor: Factor
    mass: Floats
    """The probability of each cell."""
    cuts: Floats
    """The numbers between neighbouring cells. A level is its own cell."""
    values: Floats
    """A number that occurs in each cell."""

    @property
    def nominal(self) -> bool:
        return isinstance(self.factor.domain, Levels) and not self.factor.domain.ordered

    def cell(self, value: Value | None) -> int:
        """A number past the range falls in the nearest cell."""
        domain = self.factor.domain
        if value is None or value != value or len(self.mass) == 1:
            return FREE
        with located(self.factor.name):
            if isinstance(domain, Levels):
                return domain.names.index(spell(read_value(value, domain)))
            return int(np.searchsorted(self.cuts, float(read_value(value, Range(-np.inf, np.inf)))))

    def remembered_cell(self, value: Value | None) -> int:
        """`cell` with a cache, since the settings on an ablation's path share most of their values."""
        if (key := (type(value), value)) not in self._cells:
            self._cells[key] = self.cell(value)
        return self._cells[key]

    @cached_property
    def _cells(self) -> dict[object, int]:
        return {}

    @property
    def median(self) -> Value:
        domain, cell = self.factor.domain, int(self.quantiles(np.array([0.5]))[0])
        if isinstance(domain, Levels):
            return domain.values[cell]
        return domain.typed(self.values[cell])

    def quantiles(self, shares: Floats) -> Ints:
        """The cells below which these shares of the probability lie."""
        return np.searchsorted(np.cumsum(self.mass)[:-1], shares, side="right")


class Axis(NamedTuple):
    """One factor of the fANOVA, or several dependent ones whose combinations are its cells."""

    name: str
    columns: tuple[int, ...]
    cells: Ints
    """Each column's cell in each of the axis's cells: (columns, cells)."""
    mass: Floats


class Layout(NamedTuple):
    """A grid as the kernels read it."""

    nominal: Mask
    joint: Mask
    axis: Ints
    cell: Ints
    """(columns, cells of the axis)."""
    size: Ints
    edges: Floats
    """The probability below each cell: (axes, cells + 1)."""


@dataclass(frozen=True)
class Grid:
    columns: tuple[Column, ...]
    axes: tuple[Axis, ...]

    @property
    def names(self) -> list[str]:
        return [column.factor.name for column in self.columns]

    @cached_property
    def layout(self) -> Layout:
        size = np.array([len(axis.mass) for axis in self.axes])
        edges = np.ones((len(self.axes), size.max() + 1))
        cell = np.zeros((len(self.columns), size.max()), dtype=np.int64)
        home = np.zeros(len(self.columns), dtype=np.int64)
        for index, axis in enumerate(self.axes):
            edges[index, : size[index]] = np.append(0, np.cumsum(axis.mass)[:-1]).clip(max=1)
            cell[list(axis.columns), : size[index]] = axis.cells
            home[list(axis.columns)] = index
        nominal = np.array([column.nominal for column in self.columns])
        return Layout(nominal, np.bincount(home)[home] > 1, home, cell, size, edges)

    def points(self, settings: Sequence[Setting]) -> Ints:
        """(settings, columns); a factor that a setting lacks is free."""
        points = np.empty((len(settings), len(self.columns)), dtype=np.int64)
        names, point = self.names, [FREE] * len(self.columns)
        before: list[Value | None] = [None] * len(names)
        for row, setting in enumerate(settings):
            values = list(map(setting.get, names))
            # Only what differs from the setting before is looked up. On an ablation's path that is little.
            for place in compress(range(len(names)), map(is_not, values, before, strict=True)):
                point[place] = self.columns[place].remembered_cell(values[place])
            points[row], before = point, values
        return points


def lay_out(
    runs: Runs,
    factors: Sequence[Factor],
    rng: np.random.Generator,
    uniform: bool = False,
    groups: Sequence[Sequence[str]] = (),
) -> tuple[Grid, Ints]:
    """The grid, and each run's cells: (columns, runs). Columns are sorted by name."""
    factors = sorted(factors, key=lambda factor: factor.name)
    # A feature counts once per instance, however many runs that has.
    once = first_rows(runs.instance_codes) if runs.instance else np.arange(len(runs))
    columns, cells = zip(*(_column(runs, factor, once, uniform, rng) for factor in factors), strict=True)
    names, table = [factor.name for factor in factors], np.array(cells)
    joint = [_joint_axis(sorted(group), names, table[:, once], rng) for group in groups]
    taken = {index for axis in joint for index in axis.columns}
    single = [
        Axis(name, (index,), np.arange(len(column.mass))[None], column.mass)
        for index, (name, column) in enumerate(zip(names, columns, strict=True))
        if index not in taken
    ]
    return Grid(columns, tuple(sorted([*single, *joint], key=lambda axis: axis.name))), table


def _column(
    runs: Runs, factor: Factor, once: Ints, uniform: bool, rng: np.random.Generator
) -> tuple[Column, Ints]:
    series, domain = runs.table[factor.name], factor.domain
    active = series.notna().to_numpy()
    if isinstance(domain, Levels):
        count = len(domain.values)
        if count > MAX_LEVELS:
            raise InputError(f"'{factor.name}' has over {MAX_LEVELS:,} levels; merge some, or leave it out")
        column = Column(factor, np.full(count, 1 / count), np.empty(0), np.empty(0))
        cells = series.cat.codes.to_numpy().astype(np.int64)
    else:
        cuts, values = _cut(series.to_numpy()[active], domain)
        # Undeclared whole numbers such as 0, 2, 4 mark out a range, whose ends are not widened.
        integer = domain.integer and not (factor.as_observed and (np.diff(values) > 1).all())
        scale = Range(domain.low, domain.high, integer) if uniform else domain
        column = Column(factor, np.diff(scale.cdf(cuts), prepend=0, append=1), cuts, values)
        cells = np.searchsorted(cuts, series.to_numpy())
    seen = cells[once][active[once]] if factor.role == "feature" else cells[active]
    if factor.as_observed and not uniform and len(seen):
        column = replace(column, mass=np.bincount(seen, minlength=len(column.mass)) / len(seen))
    # Fill inactive values at random: a constant would reveal the parent's value to the forest.
    draws = rng.random((~active).sum())
    if runs.design.tuned and factor.role == "parameter":
        # A tuner repeats its settings. Their runs share a draw, or the forest would split on it to fit noise.
        draws = draws[np.unique(runs.setting_codes[~active], return_inverse=True)[1]]
    cells[~active] = column.quantiles(draws) if active.any() else 0
    return column, cells


def _cut(numbers: Floats, domain: Range) -> tuple[Floats, Floats]:
    distinct = np.unique(numbers) if len(numbers) else np.array([domain.low])
    starts = np.linspace(0, len(distinct), min(CELLS, len(distinct)), endpoint=False).astype(int)
    below, above = distinct[starts[1:] - 1], distinct[starts[1:]]
    cuts = np.sqrt(below) * np.sqrt(above) if domain.log else below / 2 + above / 2
    return (np.round(2 * cuts) / 2 if domain.integer else cuts), distinct[starts]


def _joint_axis(group: list[str], names: list[str], instances: Ints, rng: np.random.Generator) -> Axis:
    columns = tuple(map(names.index, group))
    cells, counts = np.unique(instances[list(columns)], axis=1, return_counts=True)
    if len(counts) > CELLS:
        kept = np.sort(rng.choice(len(counts), CELLS, replace=False))
        cells, counts = cells[:, kept], counts[kept]
    return Axis("+".join(group), columns, cells, counts / counts.sum())
