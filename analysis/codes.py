"""Rows that agree in some columns get the same number: from 0, in order of appearance."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints


def combination_codes(columns: Iterable[Ints], rows: int) -> Ints:
    """For columns that are codes already."""
    codes = np.zeros(rows, dtype=np.int64)
    for column in columns:
        codes = pd.factorize(codes * (column.max() + 1) + column)[0]
    return codes


def row_codes(table: pd.DataFrame) -> Ints:
    return combination_codes((pd.factorize(column)[0] + 1 for _, column in table.items()), len(table))
