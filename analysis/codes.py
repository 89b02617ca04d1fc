"""Integer codes for groups of rows: equal rows share a code, numbered from 0 in order of appearance."""

from collections.abc import Iterable
from itertools import pairwise
from typing import cast

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Floats, Ints, Mask


def combination_codes(columns: Iterable[Ints], rows: int) -> Ints:
    """For columns that are codes already."""
    codes = np.zeros(rows, dtype=np.int64)
    for column in columns:
        codes = pd.factorize(codes * (column.max() + 1) + column)[0]
        if codes[-1] == rows - 1:  # all rows differ already
            break
    return codes


def row_codes(table: pd.DataFrame) -> Ints:
    return combination_codes((pd.factorize(column)[0] + 1 for _, column in table.items()), len(table))


def first_rows(codes: Ints) -> Ints:
    """For each code in rising order, the first row that has it."""
    return np.unique(codes, return_index=True)[1]


def rows_by_code(codes: Ints) -> list[Ints]:
    return blocks_of(np.argsort(codes, kind="stable"), np.bincount(codes))


def blocks_of[Rows: np.ndarray](rows: Rows, sizes: Ints) -> list[Rows]:
    """Consecutive blocks of these sizes. `np.split` takes several times as long."""
    return [cast(Rows, rows[start:stop]) for start, stop in pairwise([0, *np.cumsum(sizes).tolist()])]


def constant_within(matrix: Floats, codes: Ints) -> Mask:
    """For each column, whether rows with the same code agree in it."""
    return np.asarray((matrix[first_rows(codes)][codes] == matrix).all(axis=0))


def sums_within(values: Floats, codes: Ints, weights: Floats | None = None) -> Floats:
    """For each code, the sum of its rows of a vector or a matrix."""
    from scipy.sparse import csr_array

    weights = np.ones(len(codes)) if weights is None else weights
    return np.asarray(csr_array((weights, (codes, np.arange(len(codes))))) @ values)


def centred_within(values: Floats, codes: Ints, weights: Floats | None = None) -> Floats:
    """A vector or a matrix, less the mean of the rows with the same code."""
    shares = (1.0 if weights is None else weights) / np.bincount(codes, weights)[codes]
    return np.asarray(values - sums_within(values, codes, shares).take(codes, axis=0))
