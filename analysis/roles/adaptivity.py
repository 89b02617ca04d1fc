"""Whether the settings in a plain table were chosen by looking at the costs, as a tuner chooses them."""

import numpy as np
import pandas as pd

from heurlens.analysis.roles.columns import MANY_VALUES, is_numeric
from heurlens.analysis.roles.patterns import evenly_spread
from heurlens.analysis.runs import Runs

_CONVINCING = 3.1
"""A correlation's z-score that chance passes once in a thousand."""


def sign_of_tuning(runs: Runs) -> str | None:
    """What gives a tuner away, if anything. The order of the rows is not used."""
    parameters = runs.table[[factor.name for factor in runs.space.parameters]]
    settings = runs.setting_codes
    by_instance = pd.Series(runs.cost).groupby(runs.instance_codes)
    standing = ((by_instance.rank() - 0.5) / by_instance.transform("size")).groupby(settings).mean()
    counts = pd.Series(settings).value_counts().sort_index()
    if counts.max() > 2 * counts.min() and _z_score(-counts, standing) > _CONVINCING:
        return "better settings were run more often"
    distinct = parameters.groupby(settings).first()
    ranges = [
        name for name in distinct if is_numeric(distinct[name]) and distinct[name].nunique() > MANY_VALUES
    ]
    crowded = [name for name in ranges if _crowds_where_good(distinct[name].dropna(), standing)]
    if crowded and len(crowded) >= len(ranges) / 3:
        return "settings crowd where the cost is best"
    return None


def _crowds_where_good(column: pd.Series, standing: pd.Series) -> bool:
    if evenly_spread(column):
        return False
    values = column.sort_values()
    reach = max(2, len(values) // 20)
    scales = [values, np.log(values)] if values.iloc[0] > 0 else [values]
    room = [scale.shift(-reach) - scale.shift(reach) for scale in scales]
    return min(_z_score(gaps.dropna(), standing) for gaps in room) > _CONVINCING


def _z_score(column: pd.Series, standing: pd.Series) -> float:
    """Of Spearman's correlation."""
    first, second = column.rank(), standing[column.index].rank()
    if first.nunique() < 2 or second.nunique() < 2:
        return 0.0
    return float(first.corr(second) * np.sqrt(len(first) - 1))
