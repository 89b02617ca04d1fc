"""Numbers that a script wrote in place of a result, to mark a failed run."""

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints
from heurlens.readers.roles.columns import MANY_VALUES

_ABOVE = 100
"""Times the size of every other cost."""
_BELOW = 10
"""Standard deviations of the other costs on the instance."""

_RARE = 0.05


def stand_ins(cost: pd.Series, instances: Ints) -> list[float]:
    """Numbers that a script wrote for want of a result: 1e9 among thousands, or 0 among costs near 500."""
    cost = cost.where(np.isfinite(cost))
    values = np.unique(cost.dropna())
    if len(values) <= MANY_VALUES:
        return []
    second = np.sort(np.abs(values))[-2]
    ends = [float(values[0]), float(values[-1])]
    huge = [
        x for x in ends if abs(x) > _ABOVE * second and (_is_round(x) or len(set(instances[cost == x])) > 1)
    ]
    return huge + ends[:1] * _marks_nothing_found(cost.mask(cost.isin(huge)), instances)


def _marks_nothing_found(cost: pd.Series, instances: Ints) -> bool:
    """Whether the least cost is a rare 0 or -1, in a table whose other costs keep well away from it."""
    least = cost.min()
    marked = cost == least
    others = cost.mask(marked).groupby(instances)
    apart = others.min() - least > _BELOW * others.std()
    return bool(least in (0, -1) and marked.mean() <= _RARE and (others.std() > 0).any() and apart.all())


def _is_round(value: float) -> bool:
    """Such as 1e9, 999999 or the largest integer."""
    size = abs(value)
    return any(float(f"{x:.1g}") == x or np.log2(x) % 1 == 0 for x in (size, size + 1))
