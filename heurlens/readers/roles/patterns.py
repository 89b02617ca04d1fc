"""Patterns in tidy columns, from which roles are told."""

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints
from heurlens.readers.roles.columns import is_numeric, unevenness


def constant_within(column: pd.Series | Ints, groups: Ints) -> bool:
    codes = pd.factorize(column)[0]
    last = np.zeros(groups.max() + 1, dtype=codes.dtype)
    last[groups] = codes
    return bool((last[groups] == codes).all())


def evenly_spread(column: pd.Series) -> bool:
    """Whether uniform or log-uniform draws could have given these values (Kolmogorov's test at 0.1%)."""
    values = np.sort(column.dropna().to_numpy())
    scales = [values, np.log(values)] if values[0] > 0 else [values]
    return bool(min(map(unevenness, scales)) < 1.95 / np.sqrt(column.nunique()))


def steps(column: pd.Series) -> Ints:
    """A column's levels, or the sixths of its values, as codes."""
    coarse = np.ceil(6 * column.rank(pct=True)) if is_numeric(column) and column.nunique() > 6 else column
    return np.asarray(pd.factorize(coarse, use_na_sentinel=False)[0])
