"""Grids of the sampled values and feature combinations, so that predictions do not extrapolate."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats
from heurlens.analysis.codes import first_rows
from heurlens.analysis.plan.basis import Basis, numbers
from heurlens.analysis.runs import Runs
from heurlens.design.domains import Range
from heurlens.design.values import Value

FEW_VALUES = 10
_NEARLY = 0.005


def instances_of(runs: Runs) -> pd.DataFrame:
    """The features, one row per instance."""
    first = first_rows(runs.units)
    return runs.table.iloc[first][[factor.name for factor in runs.space.features]].reset_index(drop=True)


def with_columns(table: pd.DataFrame, columns: Mapping[str, object]) -> pd.DataFrame:
    """Like `assign`, which fails on a column named `self`."""
    table = table.copy()
    for name, values in columns.items():
        table[name] = values
    return table


def rounded(values: Floats, span: float, digits: int = 3) -> Floats:
    """To so many digits of the span, or of a value that is smaller."""
    sizes = np.minimum(np.abs(values), span)
    places = digits - 1 - np.floor(np.log10(np.where(sizes > 0, sizes, 1))).astype(int)
    return np.array([round(float(value), int(place)) for value, place in zip(values, places, strict=True)])


def grid(basis: Basis, seen: pd.Series, points: int) -> list[Value]:
    """The levels that occur, or round numbers that span those seen and never pass them."""
    seen = seen.dropna()
    if not basis.numeric:
        occurring = set(seen)
        return [level for level in basis.levels.names if level in occurring]
    distinct, domain = np.unique(numbers(seen)), basis.factor.domain
    if len(distinct) <= FEW_VALUES:
        return list(distinct.tolist())
    low, high = distinct[0], distinct[-1]
    if not isinstance(domain, Range):
        return list(np.unique(np.quantile(distinct, np.linspace(0, 1, points), method="nearest")).tolist())
    if domain.integer and basis.factor.role == "parameter" and not basis.factor.as_observed:
        # 1 to 10,000 reads better than the 3 to 9,996 that happened to be drawn.
        below, above = domain.cdf([low, high])
        low, high = domain.low if below < _NEARLY else low, domain.high if above > 1 - _NEARLY else high
    geometric = domain.log or (low > 0 and high > 100 * low and np.median(distinct) < (low + high) / 4)
    values = (np.geomspace if geometric else np.linspace)(low, high, points)
    sizes = values if geometric else np.full(points, high - low)
    steps = 10.0 ** (np.ceil(np.log10(sizes)) - (3 if points > FEW_VALUES else 2))
    steps = np.maximum(steps, 1) if domain.integer else steps
    counts = (values / steps).round(6)
    whole = np.concatenate([np.ceil(counts[:1]), counts[1:-1].round(), np.floor(counts[-1:])])
    values = np.array([float(f"{value:.14g}") for value in whole * steps])
    if domain.integer:
        values[[0, -1]] = low, high
    return list(np.unique(values.clip(low, high)).tolist())


@dataclass(frozen=True)
class FeaturePath:
    """Values of one feature, each with values of its dependent features that occur together with it."""

    feature: str
    points: pd.DataFrame
    held: dict[str, Value]
    """The dependent features that stay the same all along. The others move with the feature."""

    @classmethod
    def through(
        cls, instances: pd.DataFrame, basis: Basis, partners: list[Basis], held: list[str], points: int
    ) -> FeaturePath:
        name = basis.name
        pool = instances[instances[name].notna()]
        section = _longest_section(pool, basis, held)
        pool = pool if section is None else section
        table = pd.DataFrame({name: grid(basis, pool[name], points)})
        if partners:
            keys = [partner.name for partner in partners]
            middles = pd.DataFrame(
                [middle(nearest(pool, basis, value), keys) for value in table[name]], columns=keys
            )
            for partner in partners:
                column = middles[partner.name]
                table[partner.name] = numbers(column) if partner.numeric else column.to_numpy()
        return cls(name, table, {} if section is None else {key: table[key].tolist()[0] for key in held})


def _longest_section(pool: pd.DataFrame, basis: Basis, held: list[str]) -> pd.DataFrame | None:
    """Instances with equal values of the held features that span over half of this feature's range."""
    if not held:
        return None

    def reach(part: pd.DataFrame) -> float:
        seen = part[basis.name]
        return float(np.ptp(numbers(seen)) if basis.numeric else seen.nunique() - 1)

    sections = [part for _, part in pool.groupby(held, observed=True) if len(part) > 1]
    longest = max(map(reach, sections), default=0)
    if longest <= reach(pool) / 2:
        return None
    sections = [part for part in sections if reach(part) == longest]
    return sections[len(sections) // 2]


def middle(instances: pd.DataFrame, keys: list[str]) -> list[Value]:
    return list(instances.sort_values(keys, kind="stable")[keys].iloc[len(instances) // 2])


def nearest(pool: pd.DataFrame, basis: Basis, value: Value) -> pd.DataFrame:
    if not basis.numeric:
        return pool[pool[basis.name] == value]
    distance = np.abs(numbers(pool[basis.name]) - float(value))
    return pool[distance <= np.sort(distance)[len(pool) // 20]]


def stretches(x: Floats, excess: Floats) -> list[tuple[float, float]]:
    """Where `excess` is above zero, read linearly between the points."""
    above = np.concatenate([[False], excess > 0, [False]])
    starts, ends = np.flatnonzero(above[1:] & ~above[:-1]), np.flatnonzero(above[:-1] & ~above[1:]) - 1

    def edge(inside: int, outside: int) -> float:
        if not 0 <= outside < len(x) or not np.isfinite(excess[outside]):
            return float(x[inside])
        return float(np.interp(0, excess[[outside, inside]], x[[outside, inside]]))

    return [
        (edge(start, start - 1), edge(end, end + 1))
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]
