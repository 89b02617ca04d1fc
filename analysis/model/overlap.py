"""The instances on which all values of the parameters can be compared.

If a level has no results on large instances, say, its fitted curve there is only an extrapolation.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Mask
from heurlens.analysis.model.grids import FEW_VALUES, instances_of
from heurlens.analysis.plan.basis import numbers
from heurlens.analysis.runs import Runs
from heurlens.analysis.wording import listed, number
from heurlens.design.experiment_design import FEWEST_IN_A_REGION
from heurlens.design.regression_options import is_numeric
from heurlens.design.space import Factor
from heurlens.design.values import spell

_CHANCE = 1e-6
_CHANCE_IF_CROSSED = 0.01
"""In a crossed design no gap is random, so less evidence is needed that a feature explains it."""


def comparable_instances(runs: Runs) -> tuple[pd.DataFrame, str]:
    """Their features, indexed by their place among all instances; and a sentence if they are not all."""
    instances = instances_of(runs)
    kept, causes = np.ones(len(instances), dtype=bool), list[str]()
    for cause, covered in _gaps(runs, instances):
        if (kept & ~covered).any():
            kept, causes = kept & covered, [*causes, cause]
    if not causes:
        return instances, ""
    if kept.sum() < FEWEST_IN_A_REGION:
        return instances, f"As {listed(causes, 3)}, the curves and the advice are extrapolations."
    scope = (
        f"As {listed(causes, 3)}, the curves and the advice cover only the other {kept.sum():,} instances."
    )
    return instances[kept], scope


def _gaps(runs: Runs, instances: pd.DataFrame) -> Iterator[tuple[str, Mask]]:
    """Each parameter value whose runs cover significantly less than a feature's whole range."""
    # Repeats of a setting with other seeds add no evidence.
    table = runs.table[~pd.DataFrame({"unit": runs.units, "setting": runs.setting_codes}).duplicated()]
    for parameter in runs.space.parameters:
        column = table[parameter.name]
        if column.dtype != "category" and column.nunique() > FEW_VALUES:
            continue
        for feature in runs.space.features:
            known = table[feature.name][column.notna()].dropna()
            for value, seen in known.groupby(column, observed=True):
                share = _among(known, seen, feature).mean()
                if len(seen) * share ** (len(seen) - 1) < (
                    _CHANCE_IF_CROSSED if runs.design.crossed else _CHANCE
                ):
                    beyond = instances[feature.name].dropna()
                    beyond = beyond[~_among(beyond, seen, feature)]
                    where = f"{feature.name} {_outside(seen, beyond, feature)}"
                    cause = f"{parameter.name} = {spell(value)} has no result with {where}"
                    yield cause, ~instances.index.isin(beyond.index)


def _among(values: pd.Series, seen: pd.Series, feature: Factor) -> Mask:
    if not is_numeric(feature):
        return np.asarray(values.isin(seen.unique()))
    x, ends = numbers(values), numbers(seen)
    return np.asarray((ends.min() <= x) & (x <= ends.max()))


def _outside(seen: pd.Series, beyond: pd.Series, feature: Factor) -> str:
    if not is_numeric(feature):
        return f"= {listed(sorted(set(beyond)), 4, 'or')}"
    x, low, high = numbers(beyond), numbers(seen).min(), numbers(seen).max()
    sides = [f"below {number(low, 6)}"] * bool(x.min() < low) + [f"above {number(high, 6)}"] * bool(
        x.max() > high
    )
    return " or ".join(sides)
