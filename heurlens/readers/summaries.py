"""Finds summary rows, such as totals and averages, anywhere in a table."""

import re

import numpy as np
import pandas as pd

from heurlens.analysis.labels import fold
from heurlens.readers.features import instance_column
from heurlens.readers.roles.columns import as_numbers

_LABEL = re.compile(
    r"(sum|min|max|minimum|maximum|std|sd|count|all|ø)[.:]?|(#|nb |number of ).*\D|"
    r"((grand|overall|geometric|geo\.?) ?)?(totals?|subtotal|mean|average|avg|median|overall|wins|"
    r"summe|gesamt|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio|totale|totaal|"
    r"gemiddelde)([ .:(].*)?"
)


def summary_rows(table: pd.DataFrame) -> pd.Series:
    """Marks the summary rows. A label such as `Average` can also be a level, so more evidence is needed."""
    blank = table.isna() | table.isin([""])
    instance, found = instance_column(table), pd.Series(False, table.index)
    for name, column in table.select_dtypes(exclude="number").items():
        words = (cell for cell in column.dropna().astype(str).unique().tolist() if not cell[:1].isdigit())
        labels = [cell for cell in words if _LABEL.fullmatch(fold(cell))]
        if 0 < (labelled := column.isin(labels)).sum() <= len(table) / 2:
            lacking = blank.loc[:, ~blank[~labelled].any()]
            alone = name == table.columns[0] and not column[labelled].duplicated().any()
            if (
                name == instance
                or (alone and labelled.is_monotonic_increasing)
                or _are_means(table, labelled, instance)
            ):
                found |= labelled
            # A failed run lacks its cost, but not its instance.
            found |= labelled & (lacking[instance] if instance in lacking else lacking.sum(axis=1) > 1)
    # At the foot of the table, an incomplete row with a phrase for an instance is a summary.
    if instance:
        phrase = table[instance].astype(str).str.contains(" ") | found
        foot = phrase[::-1].cummin()[::-1]
        if not (phrase & ~foot & ~found).any() and foot.sum() < len(table) / 2:
            gaps = blank.loc[:, ~blank[~foot].any()].any(axis=1)
            found |= foot & gaps & ~table[instance].duplicated(keep=False)
    return found


def _are_means(table: pd.DataFrame, labelled: pd.Series, instance: str | None) -> bool:
    """Whether in some column each of these rows holds the mean of its instance's other rows, as rounded."""
    for _, column in table.drop(columns=instance).items() if instance else ():
        others = as_numbers(column).mask(labelled).groupby(table[instance])
        off, spread = (as_numbers(column) - others.transform("mean")).abs(), others.transform("std")
        if (spread[labelled] > 0).any() and np.all(off[labelled] <= spread[labelled] / 20):
            return True
    return False
