"""What names the instances: one column, or several together."""

from collections.abc import Container

import numpy as np
import pandas as pd

from heurlens.analysis.codes import row_codes
from heurlens.analysis.wording import quoted
from heurlens.readers.questions import Doubt
from heurlens.readers.roles import names
from heurlens.readers.roles.columns import (
    as_levels,
    as_numbers,
    constant_within,
    is_crossed,
    is_numeric,
    tidy,
)
from heurlens.readers.roles.dependence import condition_of

_FEWEST_NAMES = 8
_DOMINANT = 0.9
"""A column that explains this share of the cost's variance is more likely a size than a parameter."""


def with_blanks_filled(table: pd.DataFrame, free: list[str], instance: list[str]) -> pd.DataFrame:
    """Fills in an instance's name and features where they are written only once for all its rows."""
    table, last = table.copy(), max(map(table.columns.get_loc, instance))
    for name in table.columns[: last + 1]:
        names_them = name in instance or name in names.SIZE or name in names.CLASS
        if names_them and table[name].isna().mean() >= 1 / 3 and table[name][:1].notna().all():
            table[name] = table[name].ffill()
    groups = pd.Series(row_codes(table[instance].astype(str)), table.index)
    for name in (name for name in free if table[name].hasnans):
        own = (column := tidy(table[name])).groupby(groups)
        if column.nunique() > 1 and own.nunique().max() == 1:
            once = column.notna().equals(~groups.duplicated())
            if once or condition_of(name, table[free].apply(tidy)) is None:  # else the blanks mean inactive
                table[name] = own.transform("first")
    return table


def row_names(table: pd.DataFrame) -> str | None:
    """A first column of text that differs in every row, beside numbers alone, as in a paper's table."""
    first, *others = [tidy(column) for _, column in table.items()] or [None]
    if first is None or is_numeric(first) or not first.is_unique or first.name in names.RUN_NUMBER:
        return None
    return (
        str(first.name) if others and all(2 * each.nunique() >= len(each) for each in others[-2:]) else None
    )


def joined(table: pd.DataFrame, parts: list[str], name: str) -> pd.DataFrame:
    """With one column that names the instances. The other parts stay, and are features."""
    texts = [as_levels(table[part], declared=("NA",)).astype(object) for part in parts]
    return table.assign(**{name: texts[0].str.cat(texts[1:], sep=" ")})


def ask_about_the_instance(
    free: pd.DataFrame, cost: pd.Series, instance: pd.Series | None, before: Container[str]
) -> None:
    """Asks if a column may identify the instances, since as a parameter it would end up in the advice.

    `before` holds the columns to the left of the instance.
    """
    cost = cost.where(np.isfinite(cost))
    logs = np.log(cost) if cost.min() > 0 else cost
    columns = {name: tidy(free[name]) for name in free}
    columns = {name: x for name, x in columns.items() if 1 < x.nunique() <= len(x) / 2 and x.notna().all()}

    def explained(column: pd.Series) -> float:
        return float(logs.groupby(column, observed=True).transform("mean").var() / (logs.var() or 1))

    if instance is None:
        for name, column in columns.items() if len(columns) > 1 else ():
            counts = column.value_counts()
            even = len(counts) >= _FEWEST_NAMES and counts.quantile(0.2) == counts.max()
            if name in names.SIZE or (even and not is_numeric(column) and explained(column) > 0.5):
                raise Doubt(
                    f"Does '{name}' name the instances, or is it a parameter?",
                    {"The instances": {"instance": name}, "A parameter": {"parameters": [name]}},
                )
        return
    codes, numbered = pd.factorize(instance)[0], as_numbers(instance).notna().all()

    def may_name_them(name: str, column: pd.Series) -> bool:
        dominant = is_numeric(column) and not names.is_measured(name) and explained(column) > _DOMINANT
        return name in names.SIZE or (numbered and (name in names.CLASS or dominant))

    if parts := [name for name, x in columns.items() if may_name_them(name, x) and is_crossed(x, codes, 0.5)]:
        # What describes an instance usually stands before its number, and what was varied after it.
        leading = [name for name in columns if name in before and not constant_within(columns[name], codes)]
        wider = list(dict.fromkeys([*leading, *parts]))
        varied = any(name not in wider and not is_numeric(column) for name, column in columns.items())
        readings = {
            f"Yes, with {quoted(each)}": {"instance": [*each, instance.name]}
            for each in ([wider, parts] if varied else [parts])
        }
        raise Doubt(
            f"One '{instance.name}' has several values of {quoted(parts)}. Are those different instances?",
            readings | {"No, they are settings": {"parameters": parts}},
        )
