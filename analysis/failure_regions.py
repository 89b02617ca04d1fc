"""Finds the regions of settings where runs fail, which a cost model cannot see and might recommend."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Mask
from heurlens.design.domains import Levels
from heurlens.design.expression import Expression
from heurlens.design.space import Factor, Space
from heurlens.design.syntax import Call, Literal, Name, Node, written_name, written_value
from heurlens.design.values import spell

_CHANCE = 0.001
_MOST_REGIONS = 4
_MOST_CUTS = 20
_RISK = 2
"""A region's runs fail at least this many times as often as the others."""

_SERIOUS = 0.1


class FailureRegion(NamedTuple):
    rule: Expression
    failed: int
    runs: int

    @property
    def serious(self) -> bool:
        """Whether enough of its runs fail for the advice to avoid it."""
        return self.failed >= _SERIOUS * self.runs

    def __str__(self) -> str:
        return f"{self.failed:,} of the {self.runs:,} runs with {self.rule.text}"


class _Condition(NamedTuple):
    text: str
    tree: Node
    holds: Mask


def find_failure_regions(table: pd.DataFrame, space: Space, failed: pd.Series) -> tuple[FailureRegion, ...]:
    """Sequential covering: a rule gains conditions while they significantly separate the failures."""
    fails = failed.to_numpy(dtype=bool)
    if not fails.any():
        return ()
    conditions = [each for factor in space.parameters for each in _conditions(factor, table[factor.name])]
    failure_regions: list[FailureRegion] = []
    left = np.ones(len(table), dtype=bool)
    while conditions and len(failure_regions) < _MOST_REGIONS:
        inside, chosen = left, list[_Condition]()
        while condition := _most_telling(conditions, inside, fails):
            inside = inside & condition.holds
            chosen = [*(each for each in chosen if (condition.holds & ~each.holds).any()), condition]
        if not chosen:
            break
        tree = Call("and", tuple(condition.tree for condition in chosen))
        rule = Expression(" and ".join(condition.text for condition in chosen), tree)
        everywhere = np.logical_and.reduce([condition.holds for condition in chosen])
        failure_regions.append(FailureRegion(rule, int(fails[everywhere].sum()), int(everywhere.sum())))
        left = left & ~inside
    return tuple(failure_regions)


def describe_failure_regions(failure_regions: tuple[FailureRegion, ...], subject: str = "Failures") -> str:
    return f"{subject} depend on the setting: {'; '.join(map(str, failure_regions))}."


def _most_telling(conditions: list[_Condition], inside: Mask, fails: Mask) -> _Condition | None:
    """The most significant condition by Fisher's exact test, if any is significant."""
    from scipy.stats import hypergeom

    runs, failures = inside.sum(), (inside & fails).sum()
    met = np.array([(inside & condition.holds).sum() for condition in conditions])
    failing = np.array([(inside & fails & condition.holds).sum() for condition in conditions])
    risky = failing * (runs - met) >= _RISK * (failures - failing) * met
    logs: Floats = np.where(risky, hypergeom.logsf(failing - 1, runs, failures, met), 0)
    return conditions[int(logs.argmin())] if logs.min() < np.log(_CHANCE / len(conditions)) else None


def _conditions(factor: Factor, column: pd.Series) -> Iterator[_Condition]:
    def condition(relation: str, cell: float | str, holds: pd.Series) -> _Condition:
        value = factor.domain.typed(cell)
        text = f"{written_name(factor.name)} {relation} {written_value(value)}"
        return _Condition(
            text, Call(relation, (Name(factor.name), Literal(value))), holds.to_numpy(dtype=bool)
        )

    if isinstance(factor.domain, Levels):
        names = column.astype(object).map(spell, na_action="ignore")
        yield from (condition("==", name, names == name) for name in factor.domain.names)
        return
    numbers = column.astype(float)
    cuts = np.unique(numbers.dropna())
    if len(cuts) > _MOST_CUTS:
        steps = np.quantile(cuts, np.arange(1, _MOST_CUTS) / _MOST_CUTS)
        cuts = np.unique([factor.domain.typed(float(f"{step:.3g}")) for step in steps])
    for cut in cuts.tolist():
        yield condition(">=", cut, numbers >= cut)
        yield condition("<=", cut, numbers <= cut)
