"""Failure codes ("marks"): numbers, such as -1 or 1e9, that were recorded in place of a result."""

import numpy as np
import pandas as pd

from heurlens.analysis.arrays import Ints
from heurlens.analysis.codes import first_rows, row_codes
from heurlens.analysis.labels import find_column
from heurlens.design.errors import located
from heurlens.design.expression import failure_rule
from heurlens.design.values import Value
from heurlens.readers.roles.columns import as_numbers

_FAR_ABOVE = 10
"""A round cost this many times every other on its instance is a suspected failure code."""
_BEYOND_DOUBT = 100
"""A cost this many times every other in the table is taken for one without asking."""
_FEWEST_OTHERS = 5


def marked(table: pd.DataFrame, failed: Value | None, cost: str) -> tuple[pd.Series, list[str]]:
    """The runs that meet the user's condition, and the columns that it names besides the cost."""
    with located("failed"):
        if (rule := failure_rule(failed, cost)) is None:
            return pd.Series(False, table.index), []
        columns = {
            name: cost if name == "cost" and name not in table else find_column(table, name)
            for name in rule.names
        }
        values = pd.DataFrame(
            {name: as_numbers(table[each]) if each == cost else table[each] for name, each in columns.items()}
        )
        codes = row_codes(values)
        cases = values.iloc[first_rows(codes)].astype(object).to_dict("records")
        return pd.Series(np.array(list(map(rule.holds, cases)))[codes], table.index), sorted(
            set(columns.values()) - {cost}
        )


def suspected_marks(cost: pd.Series, instances: Ints) -> list[float]:
    """The lowest or highest cost, if it looks like a failure code and lies far from the other results."""
    cost, found = cost.where(np.isfinite(cost)), []
    for end in ("max", "min"):
        value = float(cost.agg(end))
        if cost.nunique() > 3 and _lies_apart(value, cost, instances):
            found.append(value)
            cost = cost.mask(cost == value)
    return found


def is_beyond_doubt(mark: float, cost: pd.Series) -> bool:
    """Such as 1e9 among thousands."""
    return bool(abs(mark) > _BEYOND_DOUBT * cost[np.isfinite(cost) & (cost != mark)].abs().max())


def _lies_apart(value: float, cost: pd.Series, instances: Ints) -> bool:
    has_it = cost == value
    recurs, others = len(set(instances[has_it])) > 1, cost.mask(has_it)
    if is_beyond_doubt(value, cost):
        return recurs or _is_round(value)
    if not _is_round(value):
        return False
    # The only negative value is a code, unless it continues a sequence of integers down from 0.
    if value < 0 <= others.min() and (others.min() > value + 1 or (others.dropna() % 1 != 0).any()):
        return True
    beside = others[np.isin(instances, instances[has_it])].groupby(pd.Series(instances, cost.index))
    ranges = beside.agg(["min", "max", "count"]).query("max > min")
    if ranges["count"].sum() < _FEWEST_OTHERS:
        ranges = others.agg(["min", "max"]).to_frame().T
    if value == 0:  # a real gap of 0 has other results near it
        return bool((ranges["min"] > ranges["max"] - ranges["min"]).all())
    return bool((abs(value) > _FAR_ABOVE * ranges[["min", "max"]].abs().max(axis=1)).all())


def _is_round(value: float) -> bool:
    """Such as 0, -1, 1e9, 999999 or the largest integer."""
    size = abs(value)
    return any(float(f"{x:.1g}") == x or np.log2(x) % 1 == 0 for x in (size, size + 1))
