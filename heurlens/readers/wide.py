"""Tables as papers print them: a row an instance, and a column of costs for each algorithm."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heurlens.analysis.labels import find_column, fold
from heurlens.design.errors import InputError
from heurlens.readers.roles.columns import as_numbers, is_numeric
from heurlens.readers.roles.outcomes import named_like_outcome
from heurlens.readers.roles.set_aside import named_like_bound

_NEAR = 2
"""Two algorithms' costs on an instance are within this factor, nearly always."""


def lengthened(table: pd.DataFrame, costs: Sequence[str], instance: str | None) -> pd.DataFrame:
    """A row a run, with the columns `algorithm` and `cost`. Failing an instance column, a row is one."""
    names = list(dict.fromkeys(find_column(table, name) for name in costs))
    for taken in {"algorithm", "cost"}.intersection(table).difference(names):
        raise InputError(f"several costs make a new column '{taken}', but there is one; rename it")
    table = table if instance else table.assign(instance=np.arange(len(table)) + 1)
    others = table.drop(columns=names)
    return pd.concat([others.assign(algorithm=name, cost=table[name]) for name in names], ignore_index=True)


def refuse_wide(table: pd.DataFrame, response: str, instance: str | None) -> None:
    """Taken for parameters, the rivals' costs would explain any one of them."""
    if instance is None or not table[instance].is_unique:
        return
    table = table.drop(columns=instance)
    numbers = {
        name: as_numbers(table[name])
        for name in table
        if not named_like_bound(name) and not named_like_outcome(name) and table[name].nunique() > 2
    }
    groups = ([name for name in numbers if _alike(column, numbers[name])] for column in numbers.values())
    rivals = max(groups, key=len, default=[])
    # Two alike may be a size and a cost, beside real parameters.
    others = [
        name for name in table if name not in rivals and (name in numbers or not is_numeric(table[name]))
    ]
    plain = fold(response) in map(fold, rivals) and (len(rivals) > 2 or len(others) < 2)
    if len(rivals) > 1 and (plain or fold(response) not in map(fold, table)):
        raise InputError(
            f"{', '.join(rivals)} look like the costs of an algorithm each; name them all as the cost, as in "
            f"--cost {rivals[0]} --cost {rivals[1]} or response={rivals[:2]}; or else name the parameters"
        )


def _alike(first: pd.Series, second: pd.Series) -> bool:
    ratios = (first / second).dropna()
    return bool(
        len(ratios) > 2 and ratios.between(1 / _NEAR, _NEAR).mean() > 0.9 and first.corr(second) > 0.95
    )
