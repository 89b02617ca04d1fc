"""Finds a table's columns from the names that a user types."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from heurlens.design.errors import InputError, suggest

Declared = Iterable[str] | Mapping[str, Any] | None
"""Names, or names with a distribution each, written as in a study (None: as observed)."""


def fold(name: object) -> str:
    return unicodedata.normalize("NFKC", str(name)).strip().casefold()


def find_column(table: pd.DataFrame, name: object) -> str:
    """The column of this name, in any letter case and any Unicode form."""
    if str(name) in table:
        return str(name)
    matches = [str(column) for column in table if fold(column) == fold(name)]
    if len(matches) != 1:
        titled = sum(str(column).startswith("Unnamed: ") for column in table) > 1
        mend = (
            "pandas took a title for the header, so pass the file's path"
            if titled
            else suggest(name, table.columns)
        )
        raise InputError(f"the runs have no column '{name}'; {mend}")
    return matches[0]


def with_plain_labels(table: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"the runs are a {type(table).__name__}; give a DataFrame with one row per run")
    if table.empty:
        raise InputError("the table holds no runs; give one row per run")
    table = table.rename(columns=str)
    named_index = [name for name in table.index.names if name is not None and name not in table]
    table = (table.reset_index(named_index) if named_index else table).reset_index(drop=True)
    for name in table.columns[table.columns.duplicated()]:
        raise InputError(f"two columns are named '{name}'; rename one")
    return table


def by_column(table: pd.DataFrame, declared: Declared) -> dict[str, Any]:
    names = [declared] if isinstance(declared, str) else () if declared is None else declared
    written = names if isinstance(names, Mapping) else dict.fromkeys(names)
    return {find_column(table, name): distribution for name, distribution in written.items()}


def words(name: object) -> str:
    """`runTime (s)` as `run time s`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()))
